//! Which secrets an archive would carry inside its conversations.

use std::collections::BTreeSet;
use std::path::Path;

use rig_model::Redactor;

use crate::environment::Credentials;
use crate::error::Result;

pub(super) struct SecretSearch {
    /// Matches any of them, so that the many lines with none are skipped quickly.
    any: Redactor,
    each: Vec<(String, Redactor)>,
}

impl SecretSearch {
    pub(super) fn new(credentials: &Credentials) -> Self {
        let each =
            credentials.named().map(|(name, value)| (name.to_owned(), Redactor::new([value])));
        let any = Redactor::new(credentials.named().map(|(_, value)| value));
        Self { any, each: each.collect() }
    }

    /// The names of those in a pack: in messages, tool calls and results, and in rewound turns.
    pub(super) fn names_in(&self, pack: &Path) -> Result<BTreeSet<String>> {
        let mut names = BTreeSet::new();
        rig_history::each_packed_line(pack, |line| {
            let line = String::from_utf8_lossy(line);
            if self.any.finds_value(&line) {
                let held = self.each.iter().filter(|(_, value)| value.finds_value(&line));
                names.extend(held.map(|(name, _)| name.clone()));
            }
        })?;
        Ok(names)
    }
}
