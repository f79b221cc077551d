//! Prepares one run of a world, and hands it to the year loop.

use std::sync::Arc;

use gilded_void_core::history::{EngineUpdate, Event, ModelAssignment};
use gilded_void_core::world::{Tick, World};
use tokio::sync::watch;

use crate::kill_file::{self, KillFileFound};
use crate::mind::{AllowedHost, AllowlistClient, Containment, Minds, PromptTemplates};
use crate::year_loop::YearLoop;
use crate::{ModelOptions, ModelSelector, Observer, Pacing, SharedModels, WorldLog};

/// The settings of one run. Only the choice of models is saved in the world.
pub struct RunOptions {
    pub model_options: ModelOptions,
    /// Ignores the models that the world last had, which may have run on another machine.
    pub chooses_models_afresh: bool,
    pub prompts: PromptTemplates,
    /// Where a deep ruler may send requests.
    pub hosts: Vec<AllowedHost>,
    /// The last year to run.
    pub until: Option<Tick>,
    /// No year is begun once the models have used this many tokens.
    pub max_tokens: Option<u64>,
    /// Ends the run before `until`.
    pub ends_early: Box<dyn Fn(&World) -> bool + Send>,
    /// Whether to give the decrees that the scenario lists.
    pub gives_scripted_decrees: bool,
    /// Whether a user is watching, who can answer prayers and see why the world waits.
    pub attended: bool,
    pub pacing: watch::Receiver<Pacing>,
}

impl RunOptions {
    /// A run with no end, no pace and no user.
    pub fn unattended(model_options: ModelOptions, prompts: PromptTemplates) -> Self {
        Self {
            model_options,
            chooses_models_afresh: false,
            prompts,
            hosts: Vec::new(),
            until: None,
            max_tokens: None,
            ends_early: Box::new(|_| false),
            gives_scripted_decrees: true,
            attended: false,
            pacing: watch::channel(Pacing::default()).1,
        }
    }

    pub(crate) fn is_over(&self, world: &World) -> bool {
        self.until.is_some_and(|until| world.tick >= until) || (self.ends_early)(world)
    }
}

/// Like [`run_with`], but the kill file ends the run without an error.
pub async fn run(
    models: &SharedModels,
    log: WorldLog,
    options: RunOptions,
    observer: Observer,
) -> anyhow::Result<()> {
    match run_with(models, log, options, observer.clone()).await {
        Err(error) if error.is::<KillFileFound>() => {
            observer(EngineUpdate::Notice(format!("Stopped: {error}.")))
        }
        outcome => return outcome,
    }
    Ok(())
}

/// Runs a world with models that other worlds may share.
///
/// Drop the future to stop it. That loses only the years in progress, which the next run repeats.
pub async fn run_with(
    models: &SharedModels,
    log: WorldLog,
    options: RunOptions,
    observer: Observer,
) -> anyhow::Result<()> {
    let killed = kill_file::appears_beside(log.path().to_owned());
    tokio::select! {
        biased;
        killed = killed => Err(killed.into()),
        outcome = prepare_and_run(models, log, options, observer) => outcome,
    }
}

async fn prepare_and_run(
    models: &SharedModels,
    mut log: WorldLog,
    options: RunOptions,
    observer: Observer,
) -> anyhow::Result<()> {
    let unnarrated = log.unnarrated_year()?;
    // With nothing to do, no model is loaded.
    if options.is_over(&log.present().world) && unnarrated.is_none() && options.model_options.is_empty() {
        return Ok(());
    }
    let minds = Arc::new(connect_minds(models, &mut log, &options, &observer).await?);
    YearLoop::new(log, &minds, models, &options, unnarrated, observer).await?.run().await
}

/// Chooses the models and makes them ready. A choice that differs from the last one is logged.
async fn connect_minds(
    shared_models: &SharedModels,
    log: &mut WorldLog,
    options: &RunOptions,
    observer: &Observer,
) -> anyhow::Result<Minds> {
    let selector = ModelSelector {
        shared_models,
        model_options: options.model_options.clone(),
        waits_for_server: options.attended,
    };
    let last = log.present().assignment.as_ref().filter(|_| !options.chooses_models_afresh);
    let mut assignment = selector.choose(last, log.present().world.tick).await?;
    let (responders, announcement) = selector.responders(&log.founding().scenario, &assignment).await?;
    observer(EngineUpdate::Notice(announcement));
    assignment.digests = selector.digests(&assignment).await;
    for (model, digest) in &assignment.digests {
        if last.and_then(|last| last.digests.get(model)).is_some_and(|earlier| earlier != digest) {
            observer(EngineUpdate::Notice(format!(
                "{model} has other weights than when this world last ran. The log records the change."
            )));
        }
    }

    let containment =
        Containment { review: assignment.review, http_client: AllowlistClient(options.hosts.clone()) };
    if last.is_none_or(|last| *last != ModelAssignment { tick: last.tick, ..assignment.clone() }) {
        log.commit(Event::Cast(assignment), observer)?;
    }
    let minds = Minds::new(log.founding().clone(), options.prompts.clone(), responders, containment);
    Ok(minds.with_drafts(options.attended.then(|| observer.clone())))
}
