//! A conversation, and which of the runtime's files are its own.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rig_model::Token;
use rig_runtime::{BaseFile, Fact, Transcripts};

use crate::lines::{LiveFile, parse};
use crate::vault::Ledger;
use crate::{Baseline, Result};

#[derive(Clone)]
pub struct Conversation {
    pub format: &'static dyn Transcripts,
    pub token: Token,
    /// The runtime's.
    pub config_dir: PathBuf,
    /// This conversation's own folder in the vault.
    pub vault: PathBuf,
}

/// One of the files that the runtime loads.
#[derive(Debug, Clone)]
pub(crate) struct Part {
    pub(crate) id: Token,
    /// Where it is, or else where it was; relative. `None` if it was never seen.
    pub(crate) file: Option<PathBuf>,
    pub(crate) live: Option<LiveFile>,
    /// How much of it a later part continues. `None` for the main part.
    pub(crate) limit: Option<u64>,
}

impl Part {
    pub(crate) fn name(&self) -> String {
        match self.file.as_deref().and_then(Path::file_name) {
            Some(name) => name.to_string_lossy().into_owned(),
            None => format!("the file of {}", self.id),
        }
    }
}

impl Conversation {
    /// The files that the runtime loads, oldest first. The last is the main part.
    pub(crate) fn parts(&self, ledger: &Ledger) -> Result<Vec<Part>> {
        let Some(main) = self.main_part(ledger) else { return Ok(Vec::new()) };
        self.parts_up_to(ledger, main)
    }

    pub(crate) fn parts_up_to(&self, ledger: &Ledger, main: Token) -> Result<Vec<Part>> {
        self.with_bases(ledger, self.locate(ledger, main, None)?)
    }

    pub(crate) fn with_bases(&self, ledger: &Ledger, main: Part) -> Result<Vec<Part>> {
        let mut parts = vec![main];
        while let Some(base) = self.base_of(ledger, &parts[0])?
            && parts.iter().all(|part| part.id != base.part)
        {
            parts.insert(0, self.locate(ledger, base.part, Some(base.length))?);
        }
        Ok(parts)
    }

    pub(crate) fn owns(&self, file: &Path) -> bool {
        self.format.owner(file).is_some_and(|owner| owner.token == self.token)
    }

    pub(crate) fn baseline_of(&self, ledger: &Ledger) -> Result<Baseline> {
        self.baseline_with(ledger, &self.parts(ledger)?)
    }

    pub(crate) fn baseline_with(&self, ledger: &Ledger, parts: &[Part]) -> Result<Baseline> {
        let editions = ledger.all().cloned().collect();
        let mut divergence = None;
        for part in parts {
            let problem = match (ledger.editions(&part.id), &part.live) {
                ([], _) => continue,
                (_, None) => "was deleted",
                ([only], Some(live)) if live.continues(&only.edition.extent)? => continue,
                _ => "has lost records",
            };
            divergence = Some(format!("{} {problem}", part.name()));
        }
        let main = parts.iter().rfind(|part| ledger.newest(&part.id).is_some());
        let (main, witnessed) = (main.map(|part| part.id.clone()), ledger.witnessed);
        Ok(Baseline { editions, main, divergence, witnessed })
    }

    /// The newest of the conversation's own parts, on disk or on record.
    fn main_part(&self, ledger: &Ledger) -> Option<Token> {
        let mut files: Vec<_> = ledger.all().map(|edition| edition.file.clone()).collect();
        if files.is_empty() || self.format.grammar().is_linear {
            files.extend(self.format.files(&self.config_dir, &self.token));
        }
        let owners = files.iter().filter_map(|file| self.format.owner(file));
        let own: BTreeSet<_> =
            owners.filter(|it| it.token == self.token).map(|it| it.part).collect();
        // Ids sort by time, but clocks jump: a part that another continues is never the newest.
        let is_continued = |part: &Token| {
            ledger.all().any(|it| it.base.as_ref().is_some_and(|base| base.part == *part))
        };
        own.into_iter().max_by_key(|part| !is_continued(part))
    }

    fn locate(&self, ledger: &Ledger, id: Token, limit: Option<u64>) -> Result<Part> {
        let recorded = ledger.newest(&id).map(|held| &held.edition);
        let mut part = Part { file: recorded.map(|it| it.file.clone()), live: None, id, limit };
        if let Some(file) = &part.file {
            part.live = LiveFile::open(&self.config_dir.join(file))?;
        }
        if part.live.is_some() {
            return Ok(part);
        }
        for file in self.format.files(&self.config_dir, &part.id) {
            let is_same_part = self.format.owner(&file).is_some_and(|owner| owner.part == part.id);
            let Some(live) = LiveFile::open(&self.config_dir.join(&file))?.filter(|_| is_same_part)
            else {
                continue;
            };
            // A file elsewhere may be ours, moved or compressed, or a twin that only shares the id.
            let is_ours = match recorded {
                Some(edition) => {
                    self.format.grammar().is_linear || live.continues(&edition.extent)?
                }
                None => true,
            };
            if is_ours
                && part.live.as_ref().is_none_or(|best| best.stamp.length < live.stamp.length)
            {
                (part.file, part.live) = (Some(file), Some(live));
            }
        }
        Ok(part)
    }

    /// Another file of `part` that begins with all that is on record, and has more than ours.
    pub(crate) fn longer_copy(&self, ledger: &Ledger, part: &Part) -> Result<Option<PathBuf>> {
        let (Some(recorded), Some(ours)) = (ledger.newest(&part.id), &part.live) else {
            return Ok(None);
        };
        if self.format.grammar().is_linear {
            return Ok(None);
        }
        for file in self.format.files(&self.config_dir, &part.id) {
            if let Some(copy) = LiveFile::open(&self.config_dir.join(file))?
                && copy.stamp.length > ours.stamp.length
                && copy.path != ours.path
                && copy.continues(&recorded.edition.extent)?
            {
                return Ok(Some(copy.path));
            }
        }
        Ok(None)
    }

    fn base_of(&self, ledger: &Ledger, part: &Part) -> Result<Option<BaseFile>> {
        if let Some(first) = ledger.editions(&part.id).first() {
            return Ok(first.edition.base.clone());
        }
        let Some(live) = &part.live else { return Ok(None) };
        Ok(self.header(live)?.and_then(|header| base_in(&header)))
    }

    pub(crate) fn header(&self, live: &LiveFile) -> Result<Option<Vec<Fact>>> {
        let first = live.lines()?.next()?.and_then(|line| parse(self.format, line));
        Ok(first.filter(|first| first.is_header()).map(|header| header.facts))
    }
}

pub(crate) fn base_in(facts: &[Fact]) -> Option<BaseFile> {
    facts.iter().find_map(|fact| match fact {
        Fact::Header { base } => base.clone(),
        _ => None,
    })
}
