//! Counts how often each name came up.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

#[derive(Default, Serialize)]
pub struct NameCounts(pub BTreeMap<&'static str, usize>);

impl NameCounts {
    pub fn of(names: impl Iterator<Item = &'static str>) -> Self {
        let mut counts = Self::default();
        names.for_each(|name| counts.add(name));
        counts
    }

    pub fn add(&mut self, name: &'static str) {
        *self.0.entry(name).or_default() += 1;
    }
}

impl fmt::Display for NameCounts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts: Vec<_> = self.0.iter().map(|(name, count)| format!("{count} {name}")).collect();
        f.write_str(&if counts.is_empty() { "none".into() } else { counts.join(", ") })
    }
}
