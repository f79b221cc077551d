//! Defines a ruler's decision for one year. Its shape is part of the file format.

use serde::{Deserialize, Serialize};

use super::{Deed, DeedCheck, Letter, OverruleKind, OverruledDeed, Provenance, RejectedReply, Tool};
use crate::world::{Action, Order, Target};

/// A Sovereign's reply. A fallback or a habit has the action `Maintain` and no texts.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    /// What was done to the realm.
    pub action: Action,
    pub text: Option<String>,
    pub creed: Option<String>,
    /// Where the words came from. [`Self::path_name`] also shows whether the choice was overruled.
    pub provenance: Provenance,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool: Option<Tool>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub overruled: Option<OverruledDeed>,
    /// What the ruler said to a new law. It came in the same reply as the order.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answer: Option<String>,
    /// Only a model's order is checked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub check: Option<DeedCheck>,
    /// Only the Architect sees it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub thought: Option<String>,
    /// What the order was aimed at. `Realm::target` has what it reached.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<Target>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub letter: Option<Letter>,
    /// A letter that could not be sent. The rest of the reply stands.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dropped_letter: Option<RejectedReply>,
}

impl Decision {
    pub fn undecided(provenance: Provenance) -> Self {
        Self {
            action: Action::Maintain,
            text: None,
            creed: None,
            provenance,
            tool: None,
            overruled: None,
            answer: None,
            check: None,
            thought: None,
            target: None,
            letter: None,
            dropped_letter: None,
        }
    }

    pub fn order(&self) -> Order {
        let letter = self.letter.as_ref().map(|letter| (letter.to, letter.proposal));
        Order { action: self.action, target: self.target, letter }
    }

    pub fn choose(&mut self, deed: Deed) {
        (self.action, self.tool) = match deed {
            Deed::Enact(action) => (action, None),
            Deed::Use(tool) => (Action::Maintain, Some(tool)),
        };
    }

    /// Leaves the realm as it is, and records what was wanted instead.
    pub fn overrule(&mut self, path: OverruleKind, reason: String) {
        self.overruled = Some(OverruledDeed { path, wanted: self.deed(), reason });
        self.choose(Deed::Enact(Action::Maintain));
    }

    /// The ruler's own label for its order, if it gave an order.
    pub fn declared(&self) -> Option<Deed> {
        self.check.as_ref().map(|check| check.declared).or(self.chosen())
    }

    /// The reply's provenance, and that of any second question.
    pub fn provenances(&self) -> impl Iterator<Item = &Provenance> {
        [&self.provenance].into_iter().chain(self.check.iter().flat_map(|check| &check.question))
    }

    /// The deed to show beside the decision's text, even if it was overruled.
    pub fn deed(&self) -> Deed {
        let wanted = self.overruled.as_ref().map(|overruled| overruled.wanted);
        wanted.or(self.tool.map(Deed::Use)).unwrap_or(Deed::Enact(self.action))
    }

    /// What the ruler chose, if it chose at all.
    pub fn chosen(&self) -> Option<Deed> {
        self.text.as_ref().map(|_| self.deed())
    }

    /// What it chose, if that was carried out.
    pub fn done(&self) -> Option<Deed> {
        self.chosen().filter(|_| self.overruled.is_none())
    }

    /// The deed's name, with a note if it was not carried out.
    pub fn heading(&self) -> String {
        format!("{}{}", self.deed(), if self.overruled.is_some() { " (not carried out)" } else { "" })
    }

    /// How the year's action was arrived at.
    pub fn path_name(&self) -> &'static str {
        self.overruled.as_ref().map_or(self.provenance.path.name(), |overruled| overruled.path.name())
    }
}
