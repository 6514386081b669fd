//! What every error owes the user: a stable code and the next step.

/// An error that can reach a person or a script.
pub trait Explain: std::error::Error {
    /// The `error.code` of `--json` output, in snake case. Scripts rely on it.
    fn code(&self) -> &'static str;

    /// What to do next, as a sentence that holds the command where there is one.
    fn hint(&self) -> String;
}

/// The known name that `typed` most resembles, if any is close enough to be a slip.
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    known
        .into_iter()
        .map(|name| (strsim::jaro_winkler(&typed, &name.to_lowercase()), name))
        .filter(|(likeness, _)| *likeness > 0.7)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_finds_its_name_and_a_stranger_finds_none() {
        let known = ["runtime", "restore_policy", "model"];
        assert_eq!(nearest("runtmie", known), Some("runtime"));
        assert_eq!(nearest("zebra", known), None);
    }
}
