//! Merges studies of several models that share seeds. Each model keeps its own verdicts, and its runs become
//! arms whose baseline is the first model's.

use std::path::PathBuf;

use gilded_void_text::short_model_name;
use serde::Serialize;

use super::collection::RunCollection;
use super::contents::Report;
use super::verdict::Hypothesis;
use crate::protocol::StudyDesign;

#[derive(Serialize)]
pub struct ModelVerdicts {
    model: String,
    hypotheses: Vec<Hypothesis>,
}

/// The verdicts are empty unless two models have run the same condition with the same seed.
pub fn gather(studies: &[PathBuf]) -> anyhow::Result<(RunCollection, Vec<ModelVerdicts>)> {
    let (whole, mut by_model) = (RunCollection::gather(studies)?, Vec::<(String, Vec<PathBuf>)>::new());
    for study in studies {
        let model = StudyDesign::saved_in(study)?.pop().map(|design| design.model).unwrap_or_default();
        match by_model.iter_mut().find(|(known, _)| *known == model) {
            Some((_, folders)) => folders.push(study.clone()),
            None => by_model.push((model, vec![study.clone()])),
        }
    }
    // A model with no finished run has nothing to compare.
    let collections =
        by_model.iter().filter_map(|(model, folders)| Some((model, RunCollection::gather(folders).ok()?)));
    let collections: Vec<_> = collections.collect();
    if collections.iter().map(|(_, it)| it.runs.len()).sum::<usize>() == whole.runs.len() {
        return Ok((whole, Vec::new()));
    }
    let (mut merged, mut verdicts) = (None::<RunCollection>, Vec::<ModelVerdicts>::new());
    for (model, mut own) in collections {
        let short =
            Some(short_model_name(model)).filter(|short| verdicts.iter().all(|it| it.model != *short));
        let model = short.unwrap_or_else(|| model.clone());
        let Report { mut hypotheses, further, probes, .. } = Report::of(&own);
        hypotheses.extend(further.into_iter().chain(probes.into_iter().flat_map(|probes| probes.hypotheses)));
        let of_model = |name: &String| format!("{name} on {model}");
        match &mut merged {
            None => merged = Some(own),
            Some(merged) => {
                for run in &mut own.runs {
                    (run.scenario.baseline, run.id.condition) =
                        (run.id.condition.clone(), of_model(&run.id.condition));
                }
                merged.runs.append(&mut own.runs);
                merged.folders.append(&mut own.folders);
                merged.problems.missing.extend(own.problems.missing.iter().map(of_model));
                merged.problems.duplicated.extend(own.problems.duplicated.iter().map(of_model));
            }
        }
        verdicts.push(ModelVerdicts { model, hypotheses });
    }
    Ok((merged.unwrap_or(whole), verdicts))
}
