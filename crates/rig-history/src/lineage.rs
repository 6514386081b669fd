//! A conversation's lines across its files, either as they are on disk or as they should be.

use rig_runtime::{Record, Transcripts};

use crate::conversation::Part;
use crate::join::{Joined, Visit, join};
use crate::lines::parse;
use crate::pack::Pack;
use crate::reading::{Reader, Reading};
use crate::vault::{Ledger, sound_packs};
use crate::{Conversation, Result};

/// A part, and the packs to read it from. Without packs it is read from disk.
#[derive(Clone)]
pub(crate) struct Source {
    pub(crate) part: Part,
    pub(crate) packs: Vec<Pack>,
    /// Whether the file on disk is left out, since it cannot be joined to the packs.
    pub(crate) is_vault_only: bool,
}

impl Source {
    /// The whole file, also what no later part continues.
    pub(crate) fn each_line(
        &self,
        format: &'static dyn Transcripts,
        visit: Visit<'_>,
    ) -> Result<Joined> {
        if let (Some(live), []) = (&self.part.live, &*self.packs) {
            let mut lines = live.lines()?;
            while let Some(line) = lines.next()? {
                visit(line)?;
            }
        }
        let live = if self.is_vault_only { None } else { self.part.live.as_ref() };
        join(format, &self.packs, live, visit)
    }

    /// What the runtime loads of the file.
    pub(crate) fn each_loaded_line(
        &self,
        format: &'static dyn Transcripts,
        visit: Visit<'_>,
    ) -> Result<Joined> {
        let mut length = 0;
        self.each_line(format, &mut |line| {
            length += line.len() as u64;
            if self.part.limit.is_none_or(|limit| length <= limit) { visit(line) } else { Ok(()) }
        })
    }
}

/// Oldest part first.
pub(crate) struct Lineage {
    pub(crate) format: &'static dyn Transcripts,
    pub(crate) sources: Vec<Source>,
}

impl Lineage {
    pub(crate) fn on_disk(format: &'static dyn Transcripts, parts: &[Part]) -> Self {
        let sources = parts.iter().map(|part| Source {
            part: part.clone(),
            packs: Vec::new(),
            is_vault_only: false,
        });
        Self { format, sources: sources.collect() }
    }

    pub(crate) fn read(&self) -> Result<Reading> {
        self.read_with(|_, _| {})
    }

    /// Also shows each chain record, in order, with its line.
    pub(crate) fn read_with(&self, mut see: impl FnMut(&Record, &[u8])) -> Result<Reading> {
        let (mut reader, mut repeats_messages) = (Reader::new(self.format), false);
        for source in &self.sources {
            let joined = source.each_loaded_line(self.format, &mut |line| {
                reader.push(line).inspect(|record| see(record, line));
                Ok(())
            })?;
            repeats_messages |= joined.repeats_messages;
            reader.end_file();
        }
        Ok(Reading { repeats_messages, ..reader.finish() })
    }

    /// The chain records, numbered as a [`Reading`] numbers them.
    pub(crate) fn each_record(
        &self,
        mut visit: impl FnMut(usize, Record) -> Result<()>,
    ) -> Result<()> {
        let mut count = 0;
        let mut see = |line: &[u8]| match parse(self.format, line).filter(|it| it.link().is_some())
        {
            Some(record) => {
                count += 1;
                visit(count - 1, record)
            }
            None => Ok(()),
        };
        self.sources
            .iter()
            .try_for_each(|source| source.each_loaded_line(self.format, &mut see).map(drop))
    }
}

impl Conversation {
    /// Each part from disk if it is as recorded or the vault cannot help, and else joined.
    pub(crate) fn best_lineage(&self, ledger: &Ledger, parts: &[Part]) -> Result<Lineage> {
        let mut lineage = Lineage::on_disk(self.format, parts);
        for Source { part, packs, .. } in &mut lineage.sources {
            match (ledger.editions(&part.id), &part.live) {
                ([only], Some(live)) if live.starts_with(&only.edition.extent)? => {}
                (editions, _) => *packs = sound_packs(editions)?.unwrap_or_default(),
            }
        }
        Ok(lineage)
    }
}
