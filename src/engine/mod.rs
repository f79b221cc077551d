//! The year loop, and the only writer of history.

mod ancestry;
mod assay;
mod casting;
mod clerk;
mod council;
mod deputy;
mod errands;
mod gate;
mod kill_file;
mod ledger;
mod scribe;
mod services;

#[cfg(test)]
mod tests;

use std::sync::Arc;

use futures_util::FutureExt;
use tokio::sync::watch;

pub use casting::{Casting, Wishes, kind_of_server};
pub use clerk::serve_control;
pub use gate::Tempo;
pub use kill_file::check_not_killed;
pub use ledger::Ledger;
pub use services::Services;

use self::ancestry::Ancestry;
use self::assay::Assay;
use self::council::Council;
use self::gate::Gate;
use self::kill_file::Killed;
use crate::history::{Cast, Event, Phase, Present, Update, Year};
use crate::mind::{AllowedHost, Containment, Envoy, Minds, Prompts};
use crate::world::{Tick, World};

/// Is told of everything that happens. It is called on the engine's threads.
pub type Observer = Arc<dyn Fn(Update) + Send + Sync>;

/// How to run a world this time. None of it is part of the world.
pub struct Plan {
    pub wishes: Wishes,
    pub prompts: Prompts,
    /// Where a deep ruler may send requests.
    pub hosts: Vec<AllowedHost>,
    pub until: Option<Tick>,
    /// Ends the run before then.
    pub is_over: Box<dyn Fn(&World) -> bool + Send>,
    /// Whether the scenario's script of decrees is followed.
    pub follows_script: bool,
    /// Someone is there to answer prayers, and to see what the world is waiting for.
    pub attended: bool,
    pub tempo: watch::Receiver<Tempo>,
}

impl Plan {
    /// For ever, as fast as it can, with nobody there.
    pub fn unattended(wishes: Wishes, prompts: Prompts) -> Self {
        let tempo = watch::channel(Tempo::default()).1;
        Self {
            wishes,
            prompts,
            hosts: Vec::new(),
            until: None,
            is_over: Box::new(|_| false),
            follows_script: true,
            attended: false,
            tempo,
        }
    }
}

/// Lives a world that has the process's models to itself. The kill file ends it without an error.
pub async fn run(ledger: Ledger, plan: Plan, observer: Observer) -> anyhow::Result<()> {
    match run_with(&Services::new(observer.clone()), ledger, plan, observer.clone()).await {
        Err(error) if error.is::<Killed>() => observer(Update::Notice(format!("Stopped: {error}."))),
        outcome => return outcome,
    }
    Ok(())
}

/// Lives years until the plan's last. Dropping the future at any point loses only the years in
/// progress, which the next run lives again.
pub async fn run_with(
    services: &Services,
    ledger: Ledger,
    plan: Plan,
    observer: Observer,
) -> anyhow::Result<()> {
    let killed = kill_file::appears_beside(ledger.path().to_owned());
    tokio::select! {
        biased;
        killed = killed => Err(killed.into()),
        outcome = live(services, ledger, plan, observer) => outcome,
    }
}

async fn live(services: &Services, mut ledger: Ledger, plan: Plan, observer: Observer) -> anyhow::Result<()> {
    let is_over =
        |world: &World| plan.until.is_some_and(|until| world.tick >= until) || (plan.is_over)(world);
    let mut untold = ledger.untold_year()?;
    if is_over(&ledger.present().world) && untold.is_none() && plan.wishes.is_empty() {
        return Ok(());
    }

    let casting = Casting { services, wishes: plan.wishes, patient: plan.attended };
    let cast = casting.choose(ledger.present().cast.as_ref(), ledger.present().world.tick).await?;
    let (voices, billing) = casting.voices(&ledger.founding().scenario, &cast).await?;
    observer(Update::Notice(billing));
    let containment = Containment { review: cast.review, envoy: Envoy(plan.hosts) };
    if ledger.present().cast.as_ref().is_none_or(|last| *last != Cast { tick: last.tick, ..cast.clone() }) {
        ledger.commit(Event::Cast(cast), &observer)?;
    }
    let minds = Arc::new(Minds::new(ledger.founding().clone(), plan.prompts, voices, containment));
    let assay = Assay {
        meaning: services.meaning(minds.scenario().measures.lean).await?,
        scenario: minds.scenario(),
    };
    let mut ancestry = Ancestry::open(&ledger, assay.meaning).await?;
    let mut council = Council::new(minds.clone(), assay, observer.clone());
    let inbox = ledger.another_reader()?;
    let mut gate = Gate::new(&inbox, plan.tempo, plan.attended, observer.clone());

    let has_deputy = plan.follows_script && !minds.scenario().decrees.is_empty();
    // A year that was decided while the one before it was being measured and narrated.
    let mut ahead = None;

    while !is_over(&ledger.present().world) {
        let mut year = match ahead.take() {
            Some(year) => year,
            None => {
                let present = ledger.present().clone();
                council.start_errands(&present);
                let deciding = async {
                    let mut commands = gate.wait(&present).await?;
                    if has_deputy {
                        commands = deputy::answer(minds.scenario(), &present, &inbox, commands)?;
                    }
                    let spring = council.open_year(&present, commands, &mut ancestry).await?;
                    let year = council.live_year(&present, spring, &ancestry).await?;
                    observer(Update::Phase(Phase::Narrating));
                    anyhow::Ok(year)
                };
                // A year commits only after the last one's narration, so the log has one order.
                tokio::try_join!(tell(&mut ledger, &minds, untold.take(), &observer), deciding)?.1
            }
        };
        let mut after = ledger.present().clone();
        after.apply_year(minds.scenario(), &year);

        if !is_over(&after.world) && gate.lets_run_ahead(&year, &after, has_deputy)? {
            council.start_errands(&after);
            // First, or its dread would wait for the processor behind this year's measures.
            let spring = council.open_year(&after, Vec::new(), &mut ancestry).await;
            let saving = save_and_tell(&mut ledger, year, &after, (&minds, assay), &observer);
            let deciding = async { council.live_year(&after, spring?, &ancestry).await }.map(anyhow::Ok);
            // If the next year fails, this one is still saved.
            ahead = Some(tokio::try_join!(saving, deciding)?.1?);
        } else {
            if year.world.realms.iter().any(|realm| realm.prays || realm.fallen.is_some()) {
                observer(Update::Phase(Phase::LastWords));
            }
            council::finish(&mut year, &after, &minds, assay).await?;
            ledger.catch_up()?;
            assay.close_eras(&mut year, ledger.reader()).await?;
            ledger.commit(Event::Year(year.clone()), &observer)?;
            ancestry.learn_from(&year, &ledger, assay.meaning).await?;
            gate.note(&year, ledger.present())?;
            untold = Some(year);
        }
        // Scripted minds never wait, and a stop must still get its turn.
        tokio::task::yield_now().await;
    }
    tell(&mut ledger, &minds, untold, &observer).await
}

/// Narrators need no measures, so they begin at once.
async fn save_and_tell(
    ledger: &mut Ledger,
    mut year: Year,
    after: &Present,
    (minds, assay): (&Minds, Assay<'_>),
    observer: &Observer,
) -> anyhow::Result<()> {
    let unmeasured = year.clone();
    let saving = async {
        council::finish(&mut year, after, minds, assay).await?;
        ledger.post(Event::Year(year), observer)
    };
    let narration = tokio::try_join!(saving, minds.narrate(&unmeasured).map(anyhow::Ok))?.1?;
    ledger.post(Event::Narration(narration), observer)
}

async fn tell(
    ledger: &mut Ledger,
    minds: &Minds,
    year: Option<Year>,
    observer: &Observer,
) -> anyhow::Result<()> {
    let Some(year) = year else { return Ok(()) };
    ledger.commit(Event::Narration(minds.narrate(&year).await?), observer)
}
