//! Copies one file's new lines into the vault. It never changes what the vault already holds.

use rig_model::Tally;
use rig_runtime::Record;

use crate::baseline::Edition;
use crate::compare::compare;
use crate::conversation::{Part, base_in};
use crate::lines::{Extent, LiveFile, parse};
use crate::pack::PackWriter;
use crate::reading::count;
use crate::vault::{Held, Ledger, sound_packs};
use crate::{Conversation, Result};

pub(crate) struct Copier<'a> {
    pub(crate) conversation: &'a Conversation,
    pub(crate) ledger: &'a mut Ledger,
    /// `part` and, before it, those that it continues.
    pub(crate) parts: &'a [Part],
    pub(crate) part: &'a Part,
    pub(crate) see: &'a mut dyn FnMut(&Record),
}

impl Copier<'_> {
    /// Copies what `live` has gained. `false` if it is not the recorded file any more.
    pub(crate) fn go_on(&mut self, live: &LiveFile) -> Result<bool> {
        match self.ledger.editions(&self.part.id) {
            [] => self.begin(live, |_| {})?,
            [.., Held { edition, pack: Some(pack) }] if live.continues(&edition.extent)? => {
                let (mut edition, pack) = (edition.clone(), pack.clone());
                let file = self.part.file.clone().unwrap_or_else(|| edition.file.clone());
                let has_moved = std::mem::replace(&mut edition.file, file) != edition.file;
                let writer = has_moved.then(|| PackWriter::append(&pack)).transpose()?;
                self.copy(live, edition, writer, || PackWriter::append(&pack), false)?;
            }
            [Held { edition, pack: None }]
                if edition.stands_alone && live.starts_with(&edition.extent)? =>
            {
                self.begin(live, |_| {})?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// For a file that was cut, changed or made anew.
    pub(crate) fn begin_again(&mut self, live: &LiveFile) -> Result<()> {
        let format = self.conversation.format;
        let part = Part { live: Some(live.clone()), ..self.part.clone() };
        let parts = [&self.parts[..self.parts.len() - 1], &[part]].concat();
        let editions = self.ledger.editions(&self.part.id);
        let mut tally = editions.last().map(|held| held.edition.tally.clone()).unwrap_or_default();
        if sound_packs(editions)?.is_some() {
            let mut best = self.conversation.best_lineage(self.ledger, &parts)?;
            let comparison = compare(&mut best)?;
            // A later part counts on the bytes of this one being where they were.
            if comparison.is_whole && self.part.limit.is_none() {
                return self.begin(live, |_| {});
            }
            let joined =
                best.sources.last().map(|source| source.each_line(format, &mut |_| Ok(())));
            if joined.transpose()?.is_some_and(|joined| joined.added == 0)
                && !comparison.is_rewritten
            {
                return Ok(());
            }
            tally = comparison.expected.tally;
        }
        let Some(edition) = self.edition(tally) else { return Ok(()) };
        let path = self.conversation.pack_path(edition.number, &edition.part);
        let edition = Edition { stands_alone: false, ..edition };
        self.copy(live, edition, None, || PackWriter::create(&path), true)
    }

    /// Makes `live`, as it is, the part's only edition in use. The earlier ones stay in the vault.
    pub(crate) fn begin(
        &mut self,
        live: &LiveFile,
        adjust: impl FnOnce(&mut Edition),
    ) -> Result<()> {
        let earlier =
            self.conversation.best_lineage(self.ledger, &self.parts[..self.parts.len() - 1])?;
        let Some(mut edition) = self.edition(earlier.read()?.tally) else { return Ok(()) };
        adjust(&mut edition);
        let path = self.conversation.pack_path(edition.number, &edition.part);
        self.copy(live, edition, None, || PackWriter::create(&path), false)
    }

    fn edition(&self, tally: Tally) -> Option<Edition> {
        let last = self.ledger.newest(&self.part.id).map(|held| &held.edition);
        Some(Edition {
            part: self.part.id.clone(),
            number: self.ledger.next_number(),
            stands_alone: true,
            file: self.part.file.clone()?,
            extent: Extent::default(),
            base: last.and_then(|last| last.base.clone()),
            tally,
            accepted: last.and_then(|last| last.accepted.clone()),
            witnessed: self.ledger.witnessed,
        })
    }

    /// Writes nothing unless there is a line to add or `writer` is given. `is_counted` if the edition's
    /// tally already has those lines.
    fn copy(
        &mut self,
        live: &LiveFile,
        mut edition: Edition,
        mut writer: Option<PackWriter>,
        open: impl Fn() -> Result<PackWriter>,
        is_counted: bool,
    ) -> Result<()> {
        // The rest of a file that was forked from is another conversation's.
        let limit = self.part.limit.filter(|_| !self.conversation.owns(&edition.file));
        let mut lines = live.lines_from(edition.extent.length)?;
        while limit.is_none_or(|limit| edition.extent.length < limit)
            && let Some(line) = lines.next()?
        {
            if let Some(record) = parse(self.conversation.format, line) {
                edition.base = edition.base.take().or_else(|| base_in(&record.facts));
                if !is_counted {
                    count(&mut edition.tally, &record);
                }
                (self.see)(&record);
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
            self.ledger.enter(edition, pack);
        }
        Ok(())
    }
}
