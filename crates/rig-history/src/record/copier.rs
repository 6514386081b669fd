//! Copies one file's new lines into the vault. It never changes what the vault already holds.

use rig_model::ConversationTotals;
use rig_runtime::Record;

use crate::baseline::Edition;
use crate::conversation::{Conversation, Part};
use crate::error::Result;
use crate::file::extent::Extent;
use crate::file::lines::parse_line;
use crate::file::live::LiveFile;
use crate::locate::base_file_in;
use crate::merge::compare::compare;
use crate::scan::totals::add_to_totals;
use crate::vault::index::{IndexEntry, VaultIndex, intact_packs};
use crate::vault::pack::PackWriter;

pub(crate) struct Copier<'a> {
    pub(crate) conversation: &'a Conversation,
    pub(crate) index: &'a mut VaultIndex,
    /// `part` and, before it, those that it continues.
    pub(crate) parts: &'a [Part],
    pub(crate) part: &'a Part,
    pub(crate) on_record: &'a mut dyn FnMut(&Record),
}

impl Copier<'_> {
    /// Copies the lines that `live` has gained. `false` if it is no longer the recorded file.
    pub(crate) fn copy_new_lines(&mut self, live: &LiveFile) -> Result<bool> {
        match self.index.editions(&self.part.id) {
            [] => self.start_edition(live, |_| {})?,
            [.., IndexEntry { edition, pack: Some(pack) }]
                if live.continues(&edition.extent)? =>
            {
                let (mut edition, pack) = (edition.clone(), pack.clone());
                let file = self.part.file.clone().unwrap_or_else(|| edition.file.clone());
                let has_moved = std::mem::replace(&mut edition.file, file) != edition.file;
                let writer = if has_moved { Some(PackWriter::append(&pack)?) } else { None };
                self.copy(live, edition, writer, || PackWriter::append(&pack), false)?;
            }
            [IndexEntry { edition, pack: None }]
                if edition.stands_alone && live.starts_with(&edition.extent)? =>
            {
                self.start_edition(live, |_| {})?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Starts a new edition for a file that was cut, changed or recreated, if it has anything new.
    pub(crate) fn copy_diverged_file(&mut self, live: &LiveFile) -> Result<()> {
        let format = self.conversation.format;
        let part = Part { live: Some(live.clone()), ..self.part.clone() };
        let parts = [&self.parts[..self.parts.len() - 1], &[part]].concat();
        let editions = self.index.editions(&self.part.id);
        let mut totals =
            editions.last().map(|entry| entry.edition.totals.clone()).unwrap_or_default();
        if intact_packs(editions)?.is_some() {
            let mut best = self.conversation.best_view(self.index, &parts)?;
            let comparison = compare(&mut best)?;
            // A later part depends on this one's byte offsets, so only the main part is replaced.
            if comparison.is_whole && self.part.limit.is_none() {
                return self.start_edition(live, |_| {});
            }
            let joined =
                best.sources.last().map(|source| source.each_line(format, &mut |_| Ok(())));
            if joined.transpose()?.is_some_and(|joined| joined.added == 0)
                && !comparison.is_rewritten
            {
                return Ok(());
            }
            totals = comparison.expected.totals;
        }
        let Some(edition) = self.new_edition(totals) else { return Ok(()) };
        let path = self.conversation.pack_path(edition.number, &edition.part);
        let edition = Edition { stands_alone: false, ..edition };
        self.copy(live, edition, None, || PackWriter::create(&path), true)
    }

    /// Makes `live`, as it is, the part's only edition in use. The earlier ones stay in the vault.
    pub(crate) fn start_edition(
        &mut self,
        live: &LiveFile,
        adjust: impl FnOnce(&mut Edition),
    ) -> Result<()> {
        let earlier =
            self.conversation.best_view(self.index, &self.parts[..self.parts.len() - 1])?;
        let Some(mut edition) = self.new_edition(earlier.read()?.totals) else { return Ok(()) };
        adjust(&mut edition);
        let path = self.conversation.pack_path(edition.number, &edition.part);
        self.copy(live, edition, None, || PackWriter::create(&path), false)
    }

    fn new_edition(&self, totals: ConversationTotals) -> Option<Edition> {
        let last = self.index.newest(&self.part.id).map(|entry| &entry.edition);
        Some(Edition {
            part: self.part.id.clone(),
            number: self.index.next_number(),
            stands_alone: true,
            file: self.part.file.clone()?,
            extent: Extent::default(),
            base: last.and_then(|last| last.base.clone()),
            totals,
            accepted: last.and_then(|last| last.accepted.clone()),
            observed: self.index.observed,
        })
    }

    /// Writes nothing unless there is a line to add or `writer` is given. `is_counted` says that
    /// the edition's totals already include the new lines.
    fn copy(
        &mut self,
        live: &LiveFile,
        mut edition: Edition,
        mut writer: Option<PackWriter>,
        open: impl Fn() -> Result<PackWriter>,
        is_counted: bool,
    ) -> Result<()> {
        // The rest of a file that was forked from is another conversation's.
        let limit = if self.conversation.owns(&edition.file) { None } else { self.part.limit };
        let mut lines = live.lines_from(edition.extent.length)?;
        while limit.is_none_or(|limit| edition.extent.length < limit)
            && let Some(line) = lines.next()?
        {
            if let Some(record) = parse_line(self.conversation.format, line) {
                edition.base = edition.base.take().or_else(|| base_file_in(&record.facts));
                if !is_counted {
                    add_to_totals(&mut edition.totals, &record);
                }
                (self.on_record)(&record);
            }
            edition.extent.push(line);
            let writer = match &mut writer {
                Some(writer) => writer,
                None => writer.insert(open()?),
            };
            writer.push(line, &edition)?;
        }
        if let Some(writer) = writer {
            let pack = writer.finish(&edition)?;
            self.index.insert(edition, pack);
        }
        Ok(())
    }
}
