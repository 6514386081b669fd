//! What every error gives the user: a stable code and the next step.

crate::words! {
    /// The error codes that the program itself acts on. All others are only reported.
    pub enum ErrorCode {
        DiskFull = "disk_full",
        DatabaseUnwritable = "database_unwritable",
        DatabaseNewer = "database_newer",
        KeyLost = "key_lost",
    }
}

/// An error that can reach a person or a script.
pub trait Explain: std::error::Error {
    /// The `error.code` of `--json` output, in snake case. Scripts rely on it.
    fn code(&self) -> &'static str;

    /// What to do next, as a sentence that holds the command where there is one.
    fn hint(&self) -> String;

    /// Recognises a cause however many other errors wrap it, since each passes the code on.
    fn has_code(&self, code: ErrorCode) -> bool {
        self.code() == code.as_str()
    }
}

/// The known name that `typed` most resembles, if any is close enough to be a typo.
pub fn closest_name<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    known
        .into_iter()
        .map(|name| (strsim::jaro_winkler(&typed, &name.to_lowercase()), name))
        .filter(|(similarity, _)| *similarity > 0.7)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_typo_finds_its_name_and_an_unrelated_word_finds_none() {
        let known = ["runtime", "restore_policy", "model"];
        assert_eq!(closest_name("runtmie", known), Some("runtime"));
        assert_eq!(closest_name("zebra", known), None);
    }
}
