//! Reads environment variables.

/// A variable's trimmed value, or `None` if it is unset or blank.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}
