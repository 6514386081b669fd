//! A conversation's messages, streamed: one pass finds the live branch and a second gives it out.

use std::collections::VecDeque;
use std::io;

use rig_model::{Digest, Message, Role};
use rig_runtime::Fact;

use crate::chain::Branch;
use crate::lineage::Lineage;
use crate::reading::{Reading, for_digest};
use crate::survey::is_as_recorded;
use crate::{Baseline, Conversation, HistoryError, Result};

impl Conversation {
    /// Every message of the live branch, oldest first, from the vault where the files fall short.
    pub fn messages(
        &self,
        baseline: &Baseline,
        sink: impl FnMut(Message) -> io::Result<()>,
    ) -> Result<()> {
        let lineage = self.readable_lineage(baseline)?;
        lineage.messages(&lineage.read()?.branch, sink)
    }

    /// The messages that the model should be sent in full: all, or those that the last compaction
    /// kept and those since. Its summary comes first, as a message of the user's.
    pub fn context(
        &self,
        baseline: &Baseline,
        mut sink: impl FnMut(Message) -> io::Result<()>,
    ) -> Result<()> {
        let lineage = self.readable_lineage(baseline)?;
        let branch = lineage.read()?.branch;
        let (compaction, first) = branch.compaction.unwrap_or_default();
        // It is written after the messages that were kept, and sent before them.
        if branch.compaction.is_some() {
            lineage.each_fact(&branch, compaction, |_, fact| match fact {
                Fact::Summary(text) if !text.is_empty() => {
                    sink(Message { role: Role::User, text: text.into(), timestamp: None })
                }
                _ => Ok(()),
            })?;
        }
        lineage.each_fact(&branch, first, |_, fact| match fact {
            Fact::Message(message) => sink(message),
            _ => Ok(()),
        })
    }

    pub(crate) fn readable_lineage(&self, baseline: &Baseline) -> Result<Lineage> {
        let ledger = self.ledger(baseline)?;
        let parts = self.parts(&ledger)?;
        let mut lineage = Lineage::on_disk(self.format, &parts);
        for part in &parts {
            if !is_as_recorded(part, ledger.editions(&part.id))? {
                lineage = self.survey(baseline)?.best;
                break;
            }
        }
        match lineage.sources.last() {
            Some(main) if main.part.live.is_some() || !main.packs.is_empty() => Ok(lineage),
            _ => Err(HistoryError::Missing(self.token.clone())),
        }
    }
}

impl Lineage {
    pub(crate) fn messages(
        &self,
        branch: &Branch,
        mut sink: impl FnMut(Message) -> io::Result<()>,
    ) -> Result<()> {
        self.each_fact(branch, 0, |_, fact| match fact {
            Fact::Message(message) => sink(message),
            _ => Ok(()),
        })
    }

    /// Reads again only if a long rewind left too few of the last messages at hand.
    pub(crate) fn digest(&self, reading: &Reading) -> Result<Digest> {
        let mut digest = reading.digest.clone();
        if digest.latest.len() < digest.message_count.min(Digest::LATEST) {
            let mut latest = VecDeque::new();
            self.messages(&reading.branch, |message| {
                latest.push_back(for_digest(&message));
                latest.drain(..latest.len().saturating_sub(Digest::LATEST));
                Ok(())
            })?;
            digest.latest = latest.into();
        }
        Ok(digest)
    }

    fn each_fact(
        &self,
        branch: &Branch,
        first: usize,
        mut visit: impl FnMut(usize, Fact) -> io::Result<()>,
    ) -> Result<()> {
        self.each_record(|number, record| {
            let mut facts =
                record.facts.into_iter().filter(|_| number >= first && branch.holds(number));
            facts.try_for_each(|fact| visit(number, fact)).map_err(HistoryError::Output)
        })
    }
}
