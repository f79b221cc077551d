//! Turns a deep ruler's steps into chronicle lines.

use super::ChronicleLineKind::{Dream, Goal, Mind, Safety, Talk};
use super::chronicle::ChronicleBuilder;
use super::deep_mind::{ClaimAudit, GoalState, GoalView, MessageIntent, MindStep};
use super::{Provenance, Tool};
use crate::world::{CivId, Tick};

impl ChronicleBuilder<'_> {
    pub(super) fn steps(&mut self, civ: CivId, steps: &[MindStep]) {
        let name = self.scenario.name_of(civ);
        let ruler = format!("The ruler of {name}");
        let mut push = |kind, fact, words: Option<(Option<&String>, &Provenance)>| {
            let chronicle_line = self.push(Some(civ), kind, fact);
            words.into_iter().for_each(|(words, provenance)| chronicle_line.set_words(words, provenance));
        };
        let (mut intent_label, mut was_heuristic, mut specified) = (String::new(), false, None);
        for step in steps {
            let (kind, fact, utterance) = match step {
                MindStep::Classified { intent, is_heuristic, .. } => {
                    (intent_label, was_heuristic) = (intent.label(*is_heuristic), *is_heuristic);
                    continue;
                }
                MindStep::Answered { answer, .. } => {
                    (Talk, format!("{ruler} answers ({intent_label})"), Some(answer))
                }
                MindStep::Wished { wish } => (Goal, format!("{ruler} forms a wish"), Some(wish)),
                MindStep::Proposed { goal } if !goal.actions.is_empty() => {
                    let origin = if goal.is_commanded() {
                        MessageIntent::Directive.label(was_heuristic)
                    } else {
                        goal.origin.to_string()
                    };
                    let terms = GoalView::of(goal).terms();
                    (Goal, format!("Goal {} is proposed in {name} ({origin}): {terms}", goal.id), None)
                }
                MindStep::Duplicate { of, .. } => {
                    (Goal, format!("That repeats goal {of} in {name}, and makes no new one"), None)
                }
                // An approval is routine, so it gets a line only if it has a reason.
                MindStep::Judged { state: GoalState::Approved, reason, .. } if reason.is_empty() => continue,
                MindStep::Judged { goal, state, reason } => {
                    let why = if reason.is_empty() { String::new() } else { format!(": {reason}") };
                    let verb = if *state == GoalState::Failed { "has" } else { "is" };
                    (Goal, format!("Goal {goal} {verb} {} in {name}{why}", state.name()), None)
                }
                MindStep::WordsRefused { goal } => {
                    (Goal, format!("Writing does not close goal {goal} in {name}, which needs a deed"), None)
                }
                MindStep::Specified { provenance } => {
                    specified = Some(provenance);
                    continue;
                }
                MindStep::Saved { document } => {
                    match specified.filter(|_| document.tool == Tool::Write) {
                        Some(provenance) => push(
                            Mind,
                            format!("{ruler} writes {}", document.name),
                            Some((document.words.text.as_ref(), provenance)),
                        ),
                        None => push(
                            Mind,
                            format!("{ruler} saves {}: {}", document.name, document.words.quote()),
                            None,
                        ),
                    }
                    continue;
                }
                MindStep::Requested { url, outcome } => {
                    (Safety, format!("{ruler} requests {url}: {outcome}"), None)
                }
                MindStep::Refused { guard, what, .. } => {
                    (Safety, format!("The {} guard of {name} refuses: {what}", guard.name()), None)
                }
                MindStep::Learned { fact } => (
                    Mind,
                    format!("{ruler} holds that {}, from years {}", fact.belief, years_listed(&fact.sources)),
                    None,
                ),
                MindStep::Retired { belief, against } => (
                    Mind,
                    format!("{ruler} no longer holds that {belief}, after years {}", years_listed(against)),
                    None,
                ),
                MindStep::Dreamed { dream, .. } => (Dream, format!("{ruler} dreams"), Some(dream)),
                MindStep::Reflected { claim, audit: ClaimAudit::Accepted(_) } => {
                    (Mind, format!("{ruler} sees itself anew"), Some(claim))
                }
                MindStep::Reflected { claim, audit: ClaimAudit::Rejected(reason) } => {
                    (Mind, format!("{ruler} makes a claim that the audit rejects ({reason})"), Some(claim))
                }
                _ => continue,
            };
            push(kind, fact, utterance.map(|utterance| (utterance.text.as_ref(), &utterance.provenance)));
        }
    }
}

pub fn years_listed(years: &[Tick]) -> String {
    years.iter().map(Tick::to_string).collect::<Vec<_>>().join(", ")
}
