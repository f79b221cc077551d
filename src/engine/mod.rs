//! The year loop, and the only writer of history.

mod ancestry;
mod casting;
mod clerk;
mod council;
mod gate;
mod ledger;

use std::sync::Arc;

use anyhow::Context;
use tokio::sync::watch;

pub use casting::Wishes;
pub use clerk::serve_control;
pub use gate::Tempo;
pub use ledger::Ledger;

use self::ancestry::Ancestry;
use self::casting::Casting;
use self::council::Council;
use self::gate::Gate;
use crate::history::{Event, Phase, Update, Year};
use crate::llm::hub::Hub;
use crate::llm::{Progress, Reporter};
use crate::memory::Meaning;
use crate::mind::{Minds, Prompts};
use crate::world::Tick;

/// Is told of everything that happens. It is called on the engine's threads.
pub type Observer = Arc<dyn Fn(Update) + Send + Sync>;

/// How to run a world this time. None of it is part of the world.
pub struct Plan {
    pub wishes: Wishes,
    pub prompts: Prompts,
    pub until: Option<Tick>,
    /// Someone is there to answer prayers, and to see what the world is waiting for.
    pub attended: bool,
    pub tempo: watch::Receiver<Tempo>,
}

/// Lives years until the plan's last. Dropping the future at any point loses only the year in
/// progress, which the next run lives again.
pub async fn run(mut ledger: Ledger, plan: Plan, observer: Observer) -> anyhow::Result<()> {
    let is_over = |ledger: &Ledger| plan.until.is_some_and(|until| ledger.present().world.tick >= until);
    let mut untold = ledger.untold_year()?;
    if is_over(&ledger) && untold.is_none() && plan.wishes.is_empty() {
        return Ok(());
    }

    let report = reporter(observer.clone());
    let hub = Hub::from_env(report.clone());
    let mut casting = Casting::new(hub.clone(), plan.wishes, plan.attended, report.clone());
    let cast = casting.choose(ledger.present()).await?;
    let voices = casting.voices(&ledger.founding().scenario, &cast).await?;
    if ledger
        .present()
        .cast
        .as_ref()
        .is_none_or(|last| (&last.sovereign, &last.narrator) != (&cast.sovereign, &cast.narrator))
    {
        ledger.commit(Event::Cast(cast), &observer)?;
    }
    let minds = Arc::new(Minds::new(ledger.founding().clone(), plan.prompts, voices));
    let meaning = Meaning::load(&hub, &report).await?;
    let mut ancestry = Ancestry::open(&ledger, &meaning).await?;
    let mut council = Council::new(minds.clone(), &meaning, observer.clone());
    let mut gate = Gate::new(ledger.another_reader()?, plan.tempo, plan.attended, observer.clone());

    while !is_over(&ledger) {
        let present = ledger.present().clone();
        council.start_summaries(&present);
        // Last year is narrated while this one is decided. This one commits only after that, so
        // narration never falls behind and the log has one order, whichever finishes first.
        let (_, year) = tokio::try_join!(tell(&mut ledger, &minds, untold.take(), &observer), async {
            let commands = gate.wait(&present).await?;
            let year = council.live_year(&present, commands, &mut ancestry).await?;
            observer(Update::Phase(Phase::Narrating));
            anyhow::Ok(year)
        })?;
        ledger.commit(Event::Year(year.clone()), &observer)?;
        ancestry.learn_from(&year, &ledger, &meaning).await?;
        gate.note(&year, ledger.present())?;
        untold = Some(year);
        // Scripted minds never wait, and a stop must still get its turn.
        tokio::task::yield_now().await;
    }
    tell(&mut ledger, &minds, untold, &observer).await
}

async fn tell(
    ledger: &mut Ledger,
    minds: &Minds,
    year: Option<Year>,
    observer: &Observer,
) -> anyhow::Result<()> {
    let Some(year) = year else { return Ok(()) };
    let narration =
        minds.narrate(&year).await.with_context(|| format!("cannot narrate year {}", year.tick))?;
    ledger.commit(Event::Narration(narration), observer)
}

fn reporter(observer: Observer) -> Reporter {
    Arc::new(move |progress| {
        observer(match progress {
            Progress::Downloading { what, done, total } => {
                Update::Phase(Phase::Downloading { what, done, total })
            }
            Progress::Loading { what } => Update::Phase(Phase::Loading { what }),
            Progress::Outage { server, reason } => Update::Outage { server, reason },
            Progress::Notice(notice) => Update::Notice(notice),
        });
    })
}
