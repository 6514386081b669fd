//! One pass over a conversation's files, set beside what is on record of them.

use crate::baseline::AcceptedLoss;
use crate::chain::Fault;
use crate::compare::{Comparison, compare};
use crate::conversation::Part;
use crate::lineage::Lineage;
use crate::lines::Extent;
use crate::pack::Pack;
use crate::reading::{Reader, Reading};
use crate::vault::{Held, Ledger, sound_packs};
use crate::{Baseline, Conversation, Result};

/// How one part compares with its record.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Standing {
    /// It begins with the recorded bytes, or none were recorded.
    pub(crate) is_as_recorded: bool,
    pub(crate) is_vault_sound: bool,
    /// It is there, and a line ends where the next part takes over.
    pub(crate) is_reachable: bool,
}

/// All that was seen. Judging it needs no I/O.
pub(crate) struct Survey {
    pub(crate) ledger: Ledger,
    pub(crate) standings: Vec<Standing>,
    /// Reads the conversation as it should be.
    pub(crate) best: Lineage,
    pub(crate) on_disk: Reading,
    /// Made when the vault holds a part that is not as recorded.
    pub(crate) comparison: Option<Comparison>,
    is_another_conversation: bool,
}

impl Conversation {
    pub(crate) fn survey(&self, baseline: &Baseline) -> Result<Survey> {
        let ledger = self.ledger(baseline)?;
        let parts = self.parts(&ledger)?;
        let mut best = Lineage::on_disk(self.format, &parts);
        let (mut reader, mut standings) = (Reader::new(self.format), Vec::new());
        for source in &mut best.sources {
            let editions = ledger.editions(&source.part.id);
            let mut is_reachable = source.part.limit.is_none() && source.part.live.is_some();
            let (read, verified) = std::thread::scope(|scope| {
                // Hashing takes half as long as parsing, and needs nothing from it.
                let verifying = scope.spawn(|| verify(&source.part, editions));
                let mut length = 0;
                let read = source.each_line(self.format, &mut |line| {
                    length += line.len() as u64;
                    is_reachable |= source.part.limit == Some(length);
                    if source.part.limit.is_none_or(|limit| length <= limit) {
                        reader.push(line);
                    }
                    Ok(())
                });
                (read, verifying.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            });
            let (is_as_recorded, packs) = read.and(verified)?;
            reader.end_file();
            standings.push(Standing {
                is_as_recorded,
                is_vault_sound: packs.is_some(),
                is_reachable,
            });
            source.packs = packs.filter(|_| !is_as_recorded).unwrap_or_default();
        }
        let on_disk = reader.finish();
        let differs = best.sources.iter().any(|source| !source.packs.is_empty());
        let comparison =
            differs.then(|| compare(&best, &Lineage::on_disk(self.format, &parts))).transpose()?;
        let is_another_conversation =
            self.format.grammar().has_header && on_disk.token.as_ref() != Some(&self.token);
        Ok(Survey { ledger, standings, best, on_disk, comparison, is_another_conversation })
    }
}

/// Whether a part begins with its recorded bytes, and its packs if they are all sound.
fn verify(part: &Part, editions: &[Held]) -> Result<(bool, Option<Vec<Pack>>)> {
    let is_as_recorded = match (editions, &part.live) {
        ([], _) => true,
        ([Held { edition, .. }], Some(live)) => {
            live.lines()?.extent_to(edition.extent.length)? == edition.extent
        }
        ([Held { edition, .. }], None) => edition.extent == Extent::default(),
        _ => false,
    };
    Ok((is_as_recorded, sound_packs(editions)?))
}

impl Survey {
    pub(crate) fn parts(&self) -> impl DoubleEndedIterator<Item = &Part> {
        self.best.sources.iter().map(|source| &source.part)
    }

    pub(crate) fn expected(&self) -> &Reading {
        self.comparison.as_ref().map_or(&self.on_disk, |comparison| &comparison.expected)
    }

    pub(crate) fn accepted(&self) -> impl Iterator<Item = &AcceptedLoss> {
        self.parts().filter_map(|part| self.ledger.newest(&part.id)?.edition.accepted.as_ref())
    }

    pub(crate) fn new_faults<'a>(
        &'a self,
        reading: &'a Reading,
    ) -> impl Iterator<Item = Fault> + 'a {
        let is_new = |fault: &Fault| self.accepted().all(|loss| !loss.faults.contains(&fault.id()));
        reading.branch.faults.iter().copied().filter(is_new)
    }

    pub(crate) fn unwritten_turns(&self) -> usize {
        self.ledger.witnessed.unwritten(&self.expected().tally)
    }

    /// Whether two processes have taken turns, and those of one would not be loaded.
    pub(crate) fn is_split(&self) -> bool {
        let (shared, stray) =
            (self.ledger.witnessed.shared_from, self.expected().branch.stray_prompt);
        shared.is_some() && stray >= shared
    }

    /// The first fault that a repair may mend. Which of two processes' branches counts is not ours to say.
    pub(crate) fn mendable_fault(&self) -> Option<Fault> {
        let expected = self.expected();
        self.new_faults(expected).find(|it| expected.can_mend(*it) && !self.is_split())
    }

    pub(crate) fn can_open(&self) -> bool {
        self.standings.iter().all(|standing| standing.is_reachable)
            && self.on_disk.records > 0
            && !self.on_disk.lacks_header
            && !self.is_another_conversation
    }
}
