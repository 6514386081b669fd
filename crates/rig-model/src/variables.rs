//! Which names an environment variable may have.

/// `rig` sets these for each seat, so neither a spec nor `--env` may.
pub const RESERVED_VARIABLES: [&str; 3] = ["RIG_HOME", "RIG_NAME", "RIG_SEAT"];

pub fn is_variable_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit()) && text.chars().all(is_variable_character)
}

pub fn is_variable_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}
