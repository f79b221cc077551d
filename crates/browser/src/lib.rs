//! The WebAssembly module that `web/viewer/main.js` drives. The page fetches and sends, and passes JSON in and
//! out. On any other target this crate is empty.

#![cfg(target_family = "wasm")]

mod remote_engine;

use std::cell::{Cell, RefCell};

use gilded_void_core::history::{HistoryIndex, PieceNeeded, PiecewiseLog};
use gilded_void_core::world::Tick;
use gilded_void_sound::Mixer;
use gilded_void_view::{Access, CanvasOptions, CanvasReport, Settings, WorldLink, show_in_canvas};
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use self::remote_engine::RemoteEngine;

thread_local! {
    static MIXER: RefCell<Mixer> = RefCell::new(Mixer::new(0));
    /// Of the latest frame, until the page takes it.
    static REPORT: RefCell<Option<CanvasReport>> = const { RefCell::new(None) };
    /// The mixer keeps every cue until it is played, so it gets none before the page can play it.
    static IS_HEARD: Cell<bool> = const { Cell::new(false) };
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct StartOptions {
    canvas: String,
    year: Option<Tick>,
    is_paused: bool,
    is_live: bool,
    may_command: bool,
    /// As they were stored, which may be by another release.
    settings: serde_json::Value,
}

#[wasm_bindgen]
pub struct Viewer {
    log: PiecewiseLog,
    /// Until `start`.
    link: Option<WorldLink>,
    engine: Option<RemoteEngine>,
}

fn js_error(error: impl Into<anyhow::Error>) -> JsError {
    JsError::new(&format!("{:#}", error.into()))
}

#[wasm_bindgen]
impl Viewer {
    #[wasm_bindgen(constructor)]
    pub fn new(index: &str) -> Result<Self, JsError> {
        let index: HistoryIndex = serde_json::from_str(index)?;
        MIXER.set(Mixer::new(index.founding.seed));
        Ok(Self { log: PiecewiseLog::new(index).map_err(js_error)?, link: None, engine: None })
    }

    /// Reads the latest year. Returns false if that needs a piece first.
    pub fn open(&mut self) -> Result<bool, JsError> {
        let mut link = match WorldLink::read_only(Box::new(self.log.clone()), Tick::LAST) {
            Err(error) if error.is::<PieceNeeded>() => return Ok(false),
            link => link.map_err(js_error)?,
        };
        self.engine = Some(RemoteEngine::connect(&mut link, self.log.clone()));
        self.link = Some(link);
        Ok(true)
    }

    pub fn start(&mut self, options: &str) -> Result<(), JsError> {
        let options: StartOptions = serde_json::from_str(options)?;
        let link = self.link.take().ok_or(JsError::new("the history is not open"))?;
        let access = if options.may_command { Access::RemoteArchitect } else { Access::RemoteWatcher };
        let settings =
            serde_json::from_value(options.settings).map_err(Into::into).and_then(Settings::checked);
        show_in_canvas(
            WorldLink { access, is_recording: !options.is_live, ..link },
            CanvasOptions {
                canvas: options.canvas,
                settings: settings.unwrap_or_default(),
                year: options.year,
                is_paused: options.is_paused,
            },
            |message| {
                MIXER.with_borrow_mut(
                    |mixer| if IS_HEARD.get() { mixer.apply(message) } else { Default::default() },
                )
            },
            |report| REPORT.set(Some(report)),
        );
        Ok(())
    }

    #[wasm_bindgen(js_name = neededPiece)]
    pub fn needed_piece(&self) -> Option<u32> {
        self.log.needed().map(|PieceNeeded(number)| number)
    }

    #[wasm_bindgen(js_name = addPiece)]
    pub fn add_piece(&self, piece: &str) -> Result<(), JsError> {
        self.log.add(serde_json::from_str(piece)?).map_err(js_error)
    }

    /// The latest frame's report as JSON, if a frame has been drawn since the last call.
    #[wasm_bindgen(js_name = takeReport)]
    pub fn take_report(&self) -> Result<Option<String>, JsError> {
        Ok(REPORT.take().as_ref().map(serde_json::to_string).transpose()?)
    }

    /// Fills a buffer of interleaved stereo samples, at 48 kHz.
    #[wasm_bindgen(js_name = renderSound)]
    pub fn render_sound(&self, samples: &mut [f32]) {
        IS_HEARD.set(true);
        MIXER.with_borrow_mut(|mixer| mixer.render(samples));
    }
}

/// For a running world. Each is a method of `RemoteEngine`.
#[wasm_bindgen]
impl Viewer {
    fn engine(&mut self) -> Result<&mut RemoteEngine, JsError> {
        self.engine.as_mut().ok_or(JsError::new("the history is not open"))
    }

    /// The number of the last event that has arrived, or nothing while earlier ones still wait for a frame.
    pub fn seq(&mut self) -> Result<Option<f64>, JsError> {
        Ok(self.engine()?.seq().map(|seq| seq as f64))
    }

    #[wasm_bindgen(js_name = addEvents)]
    pub fn add_events(&mut self, page: &str) -> Result<(), JsError> {
        self.engine()?.add_events(page).map_err(js_error)
    }

    #[wasm_bindgen(js_name = setState)]
    pub fn set_state(&mut self, state: &str) -> Result<(), JsError> {
        self.engine()?.set_state(state).map_err(js_error)
    }

    #[wasm_bindgen(js_name = setConnected)]
    pub fn set_connected(&mut self, is_connected: bool) -> Result<(), JsError> {
        self.engine().map(|engine| engine.set_connected(is_connected))
    }

    #[wasm_bindgen(js_name = takeCommand)]
    pub fn take_command(&mut self) -> Result<Option<String>, JsError> {
        Ok(self.engine()?.take_command().map(|command| command.to_string()))
    }

    #[wasm_bindgen(js_name = answerCommand)]
    pub fn answer_command(&mut self, id: Option<u32>, error: Option<String>) -> Result<(), JsError> {
        self.engine().map(|engine| engine.answer_command(id, error))
    }
}
