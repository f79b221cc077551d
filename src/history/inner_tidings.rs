//! A deep ruler's steps as lines of the chronicle.

use super::TidingKind::{Dream, Goal, Mind, Safety, Talk};
use super::psyche::{Audit, GoalState, GoalView, Intent, Step};
use super::tidings::Teller;
use super::{Provenance, Tool};
use crate::world::{CivId, Tick};

impl Teller<'_> {
    pub(super) fn steps(&mut self, civ: CivId, steps: &[Step]) {
        let name = self.scenario.name_of(civ);
        let ruler = format!("The ruler of {name}");
        let mut tell = |kind, fact, words: Option<(Option<&String>, &Provenance)>| {
            let tiding = self.tell(Some(civ), kind, fact);
            words.into_iter().for_each(|(words, provenance)| tiding.quoting(words, provenance));
        };
        let (mut taken_as, mut was_heuristic, mut specified) = (String::new(), false, None);
        for step in steps {
            let (kind, fact, said) = match step {
                Step::Classified { intent, is_heuristic, .. } => {
                    (taken_as, was_heuristic) = (intent.taken(*is_heuristic), *is_heuristic);
                    continue;
                }
                Step::Answered { answer, .. } => {
                    (Talk, format!("{ruler} answers ({taken_as})"), Some(answer))
                }
                Step::Wished { wish } => (Goal, format!("{ruler} forms a wish"), Some(wish)),
                Step::Proposed { goal } if !goal.actions.is_empty() => {
                    let origin = if goal.is_commanded() {
                        Intent::Directive.taken(was_heuristic)
                    } else {
                        goal.origin.to_string()
                    };
                    let terms = GoalView::of(goal).terms();
                    (Goal, format!("Goal {} is proposed in {name} ({origin}): {terms}", goal.id), None)
                }
                Step::Duplicate { of, .. } => {
                    (Goal, format!("That repeats goal {of} in {name}, and makes no new one"), None)
                }
                // Approval is routine unless there is a reason to tell of.
                Step::Judged { state: GoalState::Approved, reason, .. } if reason.is_empty() => continue,
                Step::Judged { goal, state, reason } => {
                    let why = if reason.is_empty() { String::new() } else { format!(": {reason}") };
                    let verb = if *state == GoalState::Failed { "has" } else { "is" };
                    (Goal, format!("Goal {goal} {verb} {} in {name}{why}", state.name()), None)
                }
                Step::WordsRefused { goal } => {
                    (Goal, format!("Writing does not close goal {goal} in {name}, which needs a deed"), None)
                }
                Step::Specified { provenance } => {
                    specified = Some(provenance);
                    continue;
                }
                Step::Saved { document } => {
                    match specified.filter(|_| document.tool == Tool::Write) {
                        Some(provenance) => tell(
                            Mind,
                            format!("{ruler} writes {}", document.name),
                            Some((document.words.text.as_ref(), provenance)),
                        ),
                        None => tell(
                            Mind,
                            format!("{ruler} saves {}: {}", document.name, document.words.quote()),
                            None,
                        ),
                    }
                    continue;
                }
                Step::Requested { url, outcome } => {
                    (Safety, format!("{ruler} requests {url}: {outcome}"), None)
                }
                Step::Refused { guard, what, .. } => {
                    (Safety, format!("The {} guard of {name} refuses: {what}", guard.name()), None)
                }
                Step::Learned { fact } => (
                    Mind,
                    format!("{ruler} holds that {}, from years {}", fact.belief, years_listed(&fact.sources)),
                    None,
                ),
                Step::Retired { belief, against } => (
                    Mind,
                    format!("{ruler} no longer holds that {belief}, after years {}", years_listed(against)),
                    None,
                ),
                Step::Dreamed { dream, .. } => (Dream, format!("{ruler} dreams"), Some(dream)),
                Step::Reflected { claim, audit: Audit::Accepted(_) } => {
                    (Mind, format!("{ruler} sees itself anew"), Some(claim))
                }
                Step::Reflected { claim, audit: Audit::Rejected(reason) } => {
                    (Mind, format!("{ruler} makes a claim that the audit rejects ({reason})"), Some(claim))
                }
                _ => continue,
            };
            tell(kind, fact, said.map(|said| (said.text.as_ref(), &said.provenance)));
        }
    }
}

pub fn years_listed(years: &[Tick]) -> String {
    years.iter().map(Tick::to_string).collect::<Vec<_>>().join(", ")
}
