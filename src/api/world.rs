//! Opens, founds, reads and runs a world file.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use anyhow::ensure;
use gilded_void_core::history::{Event, EventLog, Founding};
use gilded_void_core::world::Tick;
use gilded_void_core::world::scenario::{BackendKind, ModelChoice};
use gilded_void_engine::mind::{CustomRuler, PromptTemplates};
use gilded_void_engine::{self as engine, ModelOptions, RunOptions, SharedModels, WorldLog, load_scenario};
use gilded_void_store::{Reader, WorldFile, WorldLock};

use super::ruler::RulerProxy;
use super::{Error, Ruler, Year};

/// A world file. It can be read while another process runs it.
pub struct World {
    reader: Reader,
    file: WorldFile,
    founding: Founding,
}

impl World {
    /// Opens a world that exists.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        WorldFile::existing(path.as_ref()).and_then(Self::read).map_err(Error)
    }

    /// Founds a world. It fails if the file exists.
    ///
    /// `scenario` is a built-in name, such as `default` or `calm`, or the path of a TOML file.
    pub fn found(path: impl AsRef<Path>, scenario: impl AsRef<Path>, seed: u64) -> Result<Self, Error> {
        let path = path.as_ref();
        let check_free = || {
            let is_free = WorldFile::find(path)?.is_none();
            ensure!(is_free, "{} is already a world. Open it, or choose another file", path.display());
            Ok(())
        };
        let found = || {
            let founding = Founding::new(seed, load_scenario(scenario.as_ref())?, Vec::new());
            // The first check leaves no lock file beside a file that is not ours.
            check_free()?;
            let lock = WorldLock::acquire(path)?;
            check_free()?;
            Self::read(lock.found(&founding, None, None)?.0)
        };
        found().map_err(Error)
    }

    /// The seed, which settles the weather of every year.
    pub fn seed(&self) -> u64 {
        self.founding.seed
    }

    /// The version of the rules that the world was founded under, and keeps.
    pub fn rules_version(&self) -> u32 {
        self.founding.rules.into()
    }

    /// Every finished year, oldest first. It reads one year at a time, needs no model, and ends after an error.
    pub fn years(&self) -> impl Iterator<Item = Result<Year, Error>> {
        let mut next = Some(Tick(1));
        std::iter::from_fn(move || {
            let tick = next.take()?;
            let year = self.year(tick).map_err(Error).transpose()?;
            next = year.is_ok().then(|| tick.next());
            Some(year)
        })
    }

    /// Runs the world with `ruler` until it has `until` years, and blocks until then.
    ///
    /// The ruler gives the orders, and the built-in `steward` script writes all other text. Each finished year
    /// is saved, so after an error or a kill, call this again to go on.
    ///
    /// - A model that the scenario names for a realm keeps its place. If its server goes down, the run waits.
    /// - In a realm with a deep mind, the ruler is not asked in years of habit, and can be overruled.
    /// - The first run on a machine downloads the two models that measure drift and lean, about 0.5 GB.
    pub fn run(&self, ruler: &mut dyn Ruler, until: u32) -> Result<(), Error> {
        let (file, until) = (&self.file, Tick(until));
        // With no year to run, the world must not record a change of ruler.
        if self.reader.present().map_err(Error)?.narrated >= until {
            return Ok(());
        }
        let (proxy, calls) = RulerProxy::new(ruler.name()).map_err(Error)?;
        std::thread::scope(|scope| {
            let engine = scope.spawn(move || run_to_year(file, Arc::new(proxy), until));
            calls.into_iter().for_each(|call| call.answer(ruler));
            engine.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).map_err(Error)
        })
    }

    fn read(file: WorldFile) -> anyhow::Result<Self> {
        let reader = Reader::open(&file)?;
        Ok(Self { founding: reader.founding()?, reader, file })
    }

    fn year(&self, tick: Tick) -> anyhow::Result<Option<Year>> {
        let (mut year, mut narration) = (None, None);
        for (_, event) in self.reader.events_between(tick, tick)? {
            match event {
                Event::Year(logged) => year = Some(logged),
                Event::Narration(logged) => narration = Some(logged),
                Event::Founded(_) | Event::Cast(_) => {}
            }
        }
        Ok(year.map(|year| Year::new(&self.founding.scenario, &year, narration.as_ref())))
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World").field("path", &self.file.path()).finish_non_exhaustive()
    }
}

fn run_to_year(file: &WorldFile, ruler: Arc<dyn CustomRuler>, until: Tick) -> anyhow::Result<()> {
    let sovereign = ModelChoice {
        backend: Some(BackendKind::Scripted),
        model: Some(ruler.name().into()),
        ..ModelChoice::default()
    };
    let models = ModelOptions {
        sovereign,
        custom_ruler: Some(ruler),
        has_scripted_narrators: true,
        ..ModelOptions::default()
    };
    let options =
        RunOptions { until: Some(until), ..RunOptions::unattended(models, PromptTemplates::load(None)?) };
    let log = WorldLog::open(file.clone(), WorldLock::acquire(file.path())?)?;
    let shared_models = SharedModels::new(Arc::new(drop));
    tokio::runtime::Runtime::new()?.block_on(engine::run_with(&shared_models, log, options, Arc::new(drop)))
}
