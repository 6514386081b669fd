//! One pass over a conversation's files, set beside what is on record of them.

use rig_home::crash_point;

use crate::baseline::AcceptedLoss;
use crate::chain::Fault;
use crate::compare::{Comparison, compare};
use crate::conversation::Part;
use crate::lineage::Lineage;
use crate::lines::{Extent, LiveFile};
use crate::pack::Pack;
use crate::reading::{Reader, Reading};
use crate::vault::{Held, Ledger, sound_packs};
use crate::{Baseline, CheckedFile, Conversation, Result};

/// How one part compares with its record.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Standing {
    /// It begins with the recorded bytes, or none were recorded.
    pub(crate) is_as_recorded: bool,
    /// All that was recorded can be had, from the vault or from what is left of it and the file.
    pub(crate) is_vault_sound: bool,
    /// The vault ends in a torn copy of lines that the file does not have either.
    pub(crate) lacks_torn_lines: bool,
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
    pub(crate) checked: Vec<CheckedFile>,
    is_another_conversation: bool,
}

impl Conversation {
    pub(crate) fn survey(&self, baseline: &Baseline) -> Result<Survey> {
        let ledger = self.ledger(baseline)?;
        let parts = self.parts(&ledger)?;
        let mut best = Lineage::on_disk(self.format, &parts);
        let (mut reader, mut standings) = (Reader::new(self.format), Vec::new());
        let mut checked = Vec::new();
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
            let Verified { is_as_recorded, read: extent, packs } = read.and(verified)?;
            reader.end_file();
            let live = source.part.live.as_ref();
            checked.extend(
                live.map(|file| CheckedFile { file: file.clone(), extent: extent.clone() }),
            );
            let mut is_vault_sound = packs.is_some();
            match packs {
                _ if is_as_recorded => {}
                Some(packs) => source.packs = packs,
                None => {
                    let salvage = self.salvage(editions, live)?;
                    (source.packs, is_vault_sound) = (salvage.packs, salvage.is_whole);
                }
            }
            let lacks_torn_lines = match editions {
                [Held { edition, pack: Some(pack) }] if extent.length <= edition.extent.length => {
                    pack.ends_in_torn_lines()?
                }
                _ => false,
            };
            standings.push(Standing {
                is_as_recorded,
                is_vault_sound,
                lacks_torn_lines,
                is_reachable,
            });
        }
        crash_point("check.read");
        let on_disk = reader.finish();
        let mut comparison = compare_if_it_differs(&mut best)?;
        let gains = |it: &Comparison| {
            it.expected.surviving().message_count > on_disk.surviving().message_count
        };
        // Fragments of a damaged vault take the place of a file only if they hold more than it does.
        if standings.iter().any(Standing::is_beyond_help) && !comparison.as_ref().is_some_and(gains)
        {
            for (source, standing) in best.sources.iter_mut().zip(&standings) {
                if standing.is_beyond_help() {
                    source.packs.clear();
                }
            }
            comparison = compare_if_it_differs(&mut best)?;
        }
        let is_another_conversation =
            self.format.grammar().has_header && on_disk.token.as_ref() != Some(&self.token);
        Ok(Survey {
            ledger,
            standings,
            best,
            on_disk,
            comparison,
            checked,
            is_another_conversation,
        })
    }
}

impl Standing {
    /// It is not as recorded, and the vault cannot give back all that it held.
    pub(crate) fn is_beyond_help(&self) -> bool {
        !self.is_as_recorded && !self.is_vault_sound
    }
}

fn compare_if_it_differs(best: &mut Lineage) -> Result<Option<Comparison>> {
    let differs = best.sources.iter().any(|source| !source.packs.is_empty());
    differs.then(|| compare(best)).transpose()
}

struct Verified {
    is_as_recorded: bool,
    /// Of the whole file.
    read: Extent,
    /// `None` unless they are all sound.
    packs: Option<Vec<Pack>>,
}

fn verify(part: &Part, editions: &[Held]) -> Result<Verified> {
    let recorded = editions.first().map(|held| held.edition.extent.clone()).unwrap_or_default();
    let mut read = Extent::default();
    let mut lines = part.live.as_ref().map(LiveFile::lines).transpose()?;
    lines.iter_mut().try_for_each(|lines| lines.extend(&mut read, recorded.length))?;
    let is_as_recorded = editions.len() <= 1 && read == recorded;
    lines.iter_mut().try_for_each(|lines| lines.extend(&mut read, u64::MAX))?;
    Ok(Verified { is_as_recorded, read, packs: sound_packs(editions)? })
}

/// Whether a part begins with its recorded bytes, or none were recorded.
pub(crate) fn is_as_recorded(part: &Part, editions: &[Held]) -> Result<bool> {
    match (editions, &part.live) {
        ([], _) => Ok(true),
        ([only], Some(live)) => live.starts_with(&only.edition.extent),
        _ => Ok(false),
    }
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
        let may_mend = !self.is_split() && !expected.is_strange() && self.may_be_written();
        self.new_faults(expected).find(|it| may_mend && expected.can_mend(*it))
    }

    /// Whether a repair may write over the files: they are gone, or we can read both them and the
    /// vault's copy, and the two are one line of records.
    pub(crate) fn may_be_written(&self) -> bool {
        let expected = self.expected();
        let is_readable = !self.on_disk.is_in_unknown_format() && !expected.is_strange();
        let is_rewritten = self.comparison.as_ref().is_some_and(|it| it.is_rewritten);
        !expected.repeats_messages && (self.is_gone() || is_readable && !is_rewritten)
    }

    /// Whether its main file is gone or empty.
    pub(crate) fn is_gone(&self) -> bool {
        let main = self.parts().last().and_then(|main| main.live.as_ref());
        main.is_none_or(|live| live.stamp.length == 0)
    }

    /// Whether the runtime went on, past what is written, in a way that nobody could count.
    pub(crate) fn has_unknown_loss(&self) -> bool {
        self.ledger.witnessed.has_unknown_loss
            || self.standings.iter().any(|it| it.lacks_torn_lines)
    }

    /// Whether the runtime will load turns that a person had rewound.
    pub(crate) fn undoes_rewind(&self) -> bool {
        let Reading { records, branch, .. } = self.expected();
        self.ledger.witnessed.rewound_at == Some(*records)
            && branch.holds(records.saturating_sub(1))
    }

    pub(crate) fn can_open(&self) -> bool {
        self.standings.iter().all(|standing| standing.is_reachable)
            && self.on_disk.records > 0
            && !self.on_disk.lacks_header
            && !self.is_another_conversation
    }
}
