//! Words over the island: each ruler's order above its capital, and a dream or a citizen's whisper.

use bevy_egui::egui::text::LayoutJob;
use bevy_egui::egui::{
    Align2, Area, Context, FontId, Id, LayerId, Order, Pos2, Rect, Stroke, TextFormat, pos2,
};

use super::{Board, Layout, fonts, theme};
use crate::history::{Provenance, RealmYear};
use crate::text::{clip, reading_seconds};
use crate::view::palette::ink;
use crate::world::{CivId, Tick};

const WIDTH: f32 = 250.0;
const LONGEST: usize = 220;
/// In less height the island is so small that the captions would hide it, and each other.
const LEAST_ROOM: f32 = 280.0;

/// A caption outlasts its year when years go by faster than it can be read.
pub struct Caption {
    tick: Tick,
    heading: String,
    words: Option<String>,
    provenance: Provenance,
    read_by: f64,
}

impl Caption {
    fn of(tick: Tick, record: &RealmYear, now: f64) -> Self {
        let decision = &record.decision;
        let answers =
            if record.laws.iter().any(|law| law.tick == tick) { ", in answer to the law" } else { "" };
        let (heading, words, provenance) = match &record.fall {
            Some(fall) => (
                format!("fallen to {}", fall.ancestor.cause.name()),
                &fall.ancestor.narrative,
                &fall.provenance,
            ),
            None => (format!("{}{answers}", decision.heading()), &decision.text, &decision.provenance),
        };
        let words = words.as_deref().map(|words| clip(words, LONGEST));
        let read_by = now
            + f64::from(reading_seconds(&heading) + reading_seconds(words.as_deref().unwrap_or_default()));
        Self {
            tick,
            heading: format!("Year {tick} · {heading}"),
            words,
            provenance: provenance.clone(),
            read_by,
        }
    }
}

pub fn show(ctx: &Context, board: &mut Board, layout: &Layout) {
    if board.stories.twin.is_some() {
        return name_the_islands(ctx, board);
    }
    if layout.room.height() < LEAST_ROOM {
        return;
    }
    for civ in board.story().scenario().civs() {
        renew(ctx, board, civ);
        if let Some(keep) = board.landmarks.keeps[civ.index()].filter(|keep| layout.room.contains(*keep)) {
            order(ctx, board, civ, keep, layout.room);
        }
        if let Some(citizen) =
            board.landmarks.citizens[civ.index()].filter(|citizen| layout.room.contains(*citizen))
        {
            whisper(ctx, board, civ, citizen, layout.room);
        }
    }
}

fn renew(ctx: &Context, board: &mut Board, civ: CivId) {
    let (now, year) = (ctx.input(|input| input.time), board.story().shown().year.as_ref());
    let caption = &mut board.desk.captions[civ.index()];
    let Some(year) = year else { return *caption = None };
    let is_being_read =
        |caption: &Caption| board.stories.is_playing() && caption.tick < year.tick && now < caption.read_by;
    if !caption.as_ref().is_some_and(|caption| caption.tick == year.tick || is_being_read(caption)) {
        *caption = Some(Caption::of(year.tick, year.realm(civ), now));
    }
}

fn order(ctx: &Context, board: &mut Board, civ: CivId, keep: Pos2, room: Rect) {
    let Some(caption) = &board.desk.captions[civ.index()] else { return };
    let mut job = LayoutJob::default();
    job.append(
        &format!("{}\n", caption.heading),
        0.0,
        TextFormat::simple(FontId::proportional(11.0), ink::realm(civ)),
    );
    theme::quote(&mut job, caption.words.as_deref(), &caption.provenance, FontId::new(15.0, fonts::serif()));
    // It stands off toward the rim, which leaves the throne and the crown in view.
    let outward = (keep.x - room.center().x).signum() * WIDTH * 0.1;
    let (bubble, clicked) = bubble(
        ctx,
        Id::new(("order", civ)),
        pos2(keep.x + outward, keep.y - room.height() * 0.17),
        Align2::CENTER_BOTTOM,
        job,
        room,
    );
    tether(ctx, pos2(keep.x.clamp(bubble.left(), bubble.right()), bubble.bottom()), keep, civ);
    if clicked {
        board.desk.inspected = Some(caption.provenance.clone());
    }
}

fn whisper(ctx: &Context, board: &mut Board, civ: CivId, citizen: Pos2, room: Rect) {
    let moment = board.story().shown();
    let dream = moment.year.as_ref().and_then(|year| year.realm(civ).dream());
    let echo = moment.narration.as_ref().and_then(|narration| narration.realms[civ.index()].echo.as_ref());
    let (speaker, color, said) = match (dream, echo) {
        (Some(dream), _) => ("The ruler dreams: ".into(), ink::DREAD, dream),
        (None, Some(echo)) => (format!("{}, {}: ", echo.citizen, echo.trade), ink::realm(civ), &echo.words),
        (None, None) => return,
    };
    let mut job = LayoutJob::default();
    job.append(&speaker, 0.0, TextFormat::simple(FontId::new(14.0, fonts::serif()), color));
    let words = said.text.as_deref().map(|words| clip(words, LONGEST * 2 / 3));
    theme::quote(&mut job, words.as_deref(), &said.provenance, FontId::new(14.0, fonts::italic()));
    let (bubble, clicked) = bubble(
        ctx,
        Id::new(("whisper", civ)),
        pos2(citizen.x, citizen.y + room.height() * 0.17),
        Align2::CENTER_TOP,
        job,
        room,
    );
    let source = board.landmarks.keeps[civ.index()].filter(|_| dream.is_some()).unwrap_or(citizen);
    tether(ctx, pos2(source.x.clamp(bubble.left(), bubble.right()), bubble.top()), source, civ);
    if clicked {
        board.desk.inspected = Some(said.provenance.clone());
    }
}

fn bubble(ctx: &Context, id: Id, at: Pos2, pivot: Align2, job: LayoutJob, room: Rect) -> (Rect, bool) {
    let area = Area::new(id).pivot(pivot).fixed_pos(at).constrain_to(room.shrink(2.0)).fade_in(false).show(
        ctx,
        |ui| {
            ui.set_max_width(WIDTH);
            theme::glass()
                .fill(ink::GLASS.gamma_multiply(0.97))
                .stroke(Stroke::NONE)
                .show(ui, |ui| theme::link(ui, job).clicked())
                .inner
        },
    );
    (area.response.rect, area.inner)
}

fn tether(ctx: &Context, from: Pos2, to: Pos2, civ: CivId) {
    ctx.layer_painter(LayerId::background())
        .line_segment([from, to], Stroke::new(1.0, ink::realm(civ).gamma_multiply(0.45)));
}

fn name_the_islands(ctx: &Context, board: &Board) {
    let painter = ctx.layer_painter(LayerId::new(Order::Background, Id::new("island names")));
    for (is_twin, sky) in [false, true].into_iter().zip(board.landmarks.skies) {
        if let (Some(story), Some(sky)) = (board.stories.get(is_twin), sky) {
            let name =
                format!("{}, year {}", if is_twin { "What if" } else { "As it was" }, story.shown().tick());
            painter.text(sky, Align2::CENTER_BOTTOM, name, FontId::new(19.0, fonts::serif()), ink::GOLD);
        }
    }
}
