//! Reads environment variables.

/// A variable's trimmed value, or `None` if it is unset or blank.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// A variable that holds a path. No shell has expanded a leading `~` if it came from `.env`.
pub fn path_variable(name: &str) -> Option<std::path::PathBuf> {
    let path = std::path::PathBuf::from(variable(name)?);
    let in_home = path.strip_prefix("~").ok().and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    Some(in_home.unwrap_or(path))
}
