//! Finds which of the runtime's files belong to a conversation.

use std::collections::BTreeSet;
use std::path::PathBuf;

use rig_model::ConversationId;
use rig_runtime::{BaseFile, Fact};

use crate::baseline::HistoryBaseline;
use crate::conversation::{Conversation, Part};
use crate::error::Result;
use crate::file::lines::parse_line;
use crate::file::live::LiveFile;
use crate::vault::index::VaultIndex;

impl Conversation {
    /// The files that the runtime loads, oldest first. The last is the main part.
    pub(crate) fn parts(&self, index: &VaultIndex) -> Result<Vec<Part>> {
        let Some(main) = self.main_part(index) else { return Ok(Vec::new()) };
        self.parts_up_to(index, main)
    }

    pub(crate) fn parts_up_to(
        &self,
        index: &VaultIndex,
        main: ConversationId,
    ) -> Result<Vec<Part>> {
        self.with_bases(index, self.locate(index, main, None)?)
    }

    pub(crate) fn with_bases(&self, index: &VaultIndex, main: Part) -> Result<Vec<Part>> {
        let mut parts = vec![main];
        while let Some(base) = self.base_of(index, &parts[0])?
            && parts.iter().all(|part| part.id != base.part)
        {
            parts.insert(0, self.locate(index, base.part, Some(base.length))?);
        }
        Ok(parts)
    }

    pub(crate) fn baseline_of(&self, index: &VaultIndex) -> Result<HistoryBaseline> {
        self.baseline_with(index, &self.parts(index)?)
    }

    pub(crate) fn baseline_with(
        &self,
        index: &VaultIndex,
        parts: &[Part],
    ) -> Result<HistoryBaseline> {
        let editions = index.all().cloned().collect();
        let mut divergence = None;
        for part in parts {
            let problem = match (index.editions(&part.id), &part.live) {
                ([], _) => continue,
                (_, None) => "was deleted",
                ([only], Some(live)) if live.continues(&only.edition.extent)? => continue,
                _ => "has lost records",
            };
            divergence = Some(format!("{} {problem}", part.name()));
        }
        let main = parts.iter().rfind(|part| index.newest(&part.id).is_some());
        let (main, observed) = (main.map(|part| part.id.clone()), index.observed);
        Ok(HistoryBaseline { editions, main, divergence, observed })
    }

    /// The newest of the conversation's own parts, on disk or on record.
    fn main_part(&self, index: &VaultIndex) -> Option<ConversationId> {
        let mut files: Vec<_> = index.all().map(|edition| edition.file.clone()).collect();
        if files.is_empty() || self.format.grammar().is_linear {
            files.extend(self.format.files(&self.config_dir, &self.token));
        }
        let owners = files.iter().filter_map(|file| self.format.owner(file));
        let own: BTreeSet<_> =
            owners.filter(|it| it.token == self.token).map(|it| it.part).collect();
        // Ids sort by time, but clocks jump: a part that another continues is never the newest.
        let is_continued = |part: &ConversationId| {
            index.all().any(|it| it.base.as_ref().is_some_and(|base| base.part == *part))
        };
        own.into_iter().max_by_key(|part| !is_continued(part))
    }

    fn locate(&self, index: &VaultIndex, id: ConversationId, limit: Option<u64>) -> Result<Part> {
        let recorded = index.newest(&id).map(|entry| &entry.edition);
        let mut part = Part { file: recorded.map(|it| it.file.clone()), live: None, id, limit };
        if let Some(file) = &part.file {
            part.live = LiveFile::open(&self.config_dir.join(file))?;
        }
        if part.live.is_some() {
            return Ok(part);
        }
        for file in self.format.files(&self.config_dir, &part.id) {
            let is_same_part = self.format.owner(&file).is_some_and(|owner| owner.part == part.id);
            let Some(live) = LiveFile::open(&self.config_dir.join(&file))? else { continue };
            if !is_same_part {
                continue;
            }
            // A file elsewhere may be ours, moved or compressed, or another that only shares the
            // id.
            let is_ours = match recorded {
                Some(edition) => {
                    self.format.grammar().is_linear || live.continues(&edition.extent)?
                }
                None => true,
            };
            if is_ours
                && part.live.as_ref().is_none_or(|best| best.stamp.length < live.stamp.length)
            {
                part.file = Some(file);
                part.live = Some(live);
            }
        }
        Ok(part)
    }

    /// Another file of `part` that begins with all that is on record, and has more than ours.
    pub(crate) fn longer_copy(&self, index: &VaultIndex, part: &Part) -> Result<Option<PathBuf>> {
        let (Some(recorded), Some(ours)) = (index.newest(&part.id), &part.live) else {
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

    fn base_of(&self, index: &VaultIndex, part: &Part) -> Result<Option<BaseFile>> {
        if let Some(first) = index.editions(&part.id).first() {
            return Ok(first.edition.base.clone());
        }
        let Some(live) = &part.live else { return Ok(None) };
        Ok(self.header(live)?.and_then(|header| base_file_in(&header)))
    }

    pub(crate) fn header(&self, live: &LiveFile) -> Result<Option<Vec<Fact>>> {
        let first = live.lines()?.next()?.and_then(|line| parse_line(self.format, line));
        Ok(first.filter(|first| first.is_header()).map(|header| header.facts))
    }
}

pub(crate) fn base_file_in(facts: &[Fact]) -> Option<BaseFile> {
    facts.iter().find_map(|fact| match fact {
        Fact::Header { base } => base.clone(),
        _ => None,
    })
}
