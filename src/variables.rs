//! Settings from the environment.

/// A variable's value without stray spaces, unless that leaves nothing.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}
