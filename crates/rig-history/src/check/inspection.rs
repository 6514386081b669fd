//! Reads a conversation's files once, and compares them with the baseline and the vault.

use rig_home::crash_point;

use crate::baseline::{AcceptedLoss, HistoryBaseline};
use crate::check::checked_file::CheckedFile;
use crate::conversation::{Conversation, Part};
use crate::error::Result;
use crate::file::extent::Extent;
use crate::file::live::LiveFile;
use crate::merge::compare::{Comparison, compare};
use crate::merge::view::TranscriptView;
use crate::scan::chain::ChainFault;
use crate::scan::scanner::{Scan, Scanner};
use crate::vault::index::{IndexEntry, VaultIndex, intact_packs};
use crate::vault::pack::Pack;

/// How one part compares with its record.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct PartStatus {
    /// It begins with the recorded bytes, or none were recorded.
    pub(crate) is_as_recorded: bool,
    /// All that was recorded can be had, from the vault or from what is left of it and the file.
    pub(crate) is_vault_intact: bool,
    /// The vault ends in a torn copy of lines that the file does not have either.
    pub(crate) lacks_torn_lines: bool,
    /// It is there, and a line ends where the next part takes over.
    pub(crate) is_reachable: bool,
}

/// All that was read. Judging it needs no I/O.
pub(crate) struct FilesRead {
    pub(crate) index: VaultIndex,
    pub(crate) statuses: Vec<PartStatus>,
    /// Reads the conversation as it should be.
    pub(crate) best: TranscriptView,
    pub(crate) on_disk: Scan,
    /// Present when a part differs from its baseline and the vault holds a copy of it.
    pub(crate) comparison: Option<Comparison>,
    pub(crate) checked: Vec<CheckedFile>,
    is_another_conversation: bool,
}

impl Conversation {
    pub(crate) fn inspect(&self, baseline: &HistoryBaseline) -> Result<FilesRead> {
        let index = self.index(baseline)?;
        let parts = self.parts(&index)?;
        let mut best = TranscriptView::on_disk(self.format, &parts);
        let (mut scanner, mut statuses) = (Scanner::new(self.format), Vec::new());
        let mut checked = Vec::new();
        for source in &mut best.sources {
            let editions = index.editions(&source.part.id);
            let mut is_reachable = source.part.limit.is_none() && source.part.live.is_some();
            let (read, verified) = std::thread::scope(|scope| {
                // Hashing takes half as long as parsing, and needs nothing from it.
                let verifying = scope.spawn(|| verify(&source.part, editions));
                let mut length = 0;
                let read = source.each_line(self.format, &mut |line| {
                    length += line.len() as u64;
                    is_reachable |= source.part.limit == Some(length);
                    if source.part.limit.is_none_or(|limit| length <= limit) {
                        scanner.push(line);
                    }
                    Ok(())
                });
                (read, verifying.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            });
            let Verified { is_as_recorded, read: extent, packs } = read.and(verified)?;
            scanner.end_file();
            let live = source.part.live.as_ref();
            checked.extend(
                live.map(|file| CheckedFile { file: file.clone(), extent: extent.clone() }),
            );
            let mut is_vault_intact = packs.is_some();
            match packs {
                _ if is_as_recorded => {}
                Some(packs) => source.packs = packs,
                None => {
                    let salvage = self.salvage(editions, live)?;
                    source.packs = salvage.packs;
                    is_vault_intact = salvage.is_whole;
                }
            }
            let lacks_torn_lines = match editions {
                [IndexEntry { edition, pack: Some(pack) }]
                    if extent.length <= edition.extent.length =>
                {
                    pack.ends_in_torn_lines()?
                }
                _ => false,
            };
            statuses.push(PartStatus {
                is_as_recorded,
                is_vault_intact,
                lacks_torn_lines,
                is_reachable,
            });
        }
        crash_point("check.read");
        let on_disk = scanner.finish();
        let mut comparison = compare_if_it_differs(&mut best)?;
        let gains = |it: &Comparison| {
            it.expected.surviving().message_count > on_disk.surviving().message_count
        };
        // Fragments of a damaged vault take the place of a file only if they hold more than it does.
        if statuses.iter().any(PartStatus::is_unrecoverable)
            && !comparison.as_ref().is_some_and(gains)
        {
            for (source, status) in best.sources.iter_mut().zip(&statuses) {
                if status.is_unrecoverable() {
                    source.packs.clear();
                }
            }
            comparison = compare_if_it_differs(&mut best)?;
        }
        let is_another_conversation = self.format.grammar().has_header
            && on_disk.conversation_id.as_ref() != Some(&self.token);
        Ok(FilesRead {
            index,
            statuses,
            best,
            on_disk,
            comparison,
            checked,
            is_another_conversation,
        })
    }
}

impl PartStatus {
    /// It is not as recorded, and the vault cannot give back all that it held.
    pub(crate) fn is_unrecoverable(&self) -> bool {
        !self.is_as_recorded && !self.is_vault_intact
    }
}

fn compare_if_it_differs(best: &mut TranscriptView) -> Result<Option<Comparison>> {
    let differs = best.sources.iter().any(|source| !source.packs.is_empty());
    if differs { compare(best).map(Some) } else { Ok(None) }
}

struct Verified {
    is_as_recorded: bool,
    /// The extent of the whole file.
    read: Extent,
    /// `None` unless they are all intact.
    packs: Option<Vec<Pack>>,
}

fn verify(part: &Part, editions: &[IndexEntry]) -> Result<Verified> {
    let recorded = editions.first().map(|entry| entry.edition.extent.clone()).unwrap_or_default();
    let mut read = Extent::default();
    let mut lines = part.live.as_ref().map(LiveFile::lines).transpose()?;
    lines.iter_mut().try_for_each(|lines| lines.extend(&mut read, recorded.length))?;
    let is_as_recorded = editions.len() <= 1 && read == recorded;
    lines.iter_mut().try_for_each(|lines| lines.extend(&mut read, u64::MAX))?;
    Ok(Verified { is_as_recorded, read, packs: intact_packs(editions)? })
}

/// Whether a part begins with its recorded bytes, or none were recorded.
pub(crate) fn is_as_recorded(part: &Part, editions: &[IndexEntry]) -> Result<bool> {
    match (editions, &part.live) {
        ([], _) => Ok(true),
        ([only], Some(live)) => live.starts_with(&only.edition.extent),
        _ => Ok(false),
    }
}

impl FilesRead {
    pub(crate) fn parts(&self) -> impl DoubleEndedIterator<Item = &Part> {
        self.best.sources.iter().map(|source| &source.part)
    }

    pub(crate) fn expected(&self) -> &Scan {
        self.comparison.as_ref().map_or(&self.on_disk, |comparison| &comparison.expected)
    }

    pub(crate) fn accepted(&self) -> impl Iterator<Item = &AcceptedLoss> {
        self.parts().filter_map(|part| self.index.newest(&part.id)?.edition.accepted.as_ref())
    }

    pub(crate) fn new_faults<'a>(
        &'a self,
        scan: &'a Scan,
    ) -> impl Iterator<Item = ChainFault> + 'a {
        let is_new =
            |fault: &ChainFault| self.accepted().all(|loss| !loss.faults.contains(&fault.id()));
        scan.branch.faults.iter().copied().filter(is_new)
    }

    pub(crate) fn unwritten_turns(&self) -> usize {
        self.index.observed.unwritten(&self.expected().totals)
    }

    /// Whether two processes have taken turns, and those of one would not be loaded.
    pub(crate) fn is_split(&self) -> bool {
        let (shared, stray) =
            (self.index.observed.shared_from, self.expected().branch.off_branch_prompt);
        shared.is_some() && stray >= shared
    }

    /// The first fault that a repair may mend. A repair never chooses between two processes'
    /// branches.
    pub(crate) fn repairable_fault(&self) -> Option<ChainFault> {
        let expected = self.expected();
        let may_mend = !self.is_split() && !expected.has_unknown_records() && self.may_be_written();
        self.new_faults(expected).find(|it| may_mend && expected.can_mend(*it))
    }

    /// Whether a repair may write over the files: either they are gone, or both they and the
    /// vault's copy can be read and form one sequence of records.
    pub(crate) fn may_be_written(&self) -> bool {
        let expected = self.expected();
        let is_readable = !self.on_disk.is_in_unknown_format() && !expected.has_unknown_records();
        let is_rewritten = self.comparison.as_ref().is_some_and(|it| it.is_rewritten);
        !expected.repeats_messages && (self.is_gone() || is_readable && !is_rewritten)
    }

    /// Whether its main file is gone or empty.
    pub(crate) fn is_gone(&self) -> bool {
        let main = self.parts().last().and_then(|main| main.live.as_ref());
        main.is_none_or(|live| live.stamp.length == 0)
    }

    /// Whether the runtime may have taken turns beyond the last record, which cannot be counted.
    pub(crate) fn has_unknown_loss(&self) -> bool {
        self.index.observed.has_unknown_loss || self.statuses.iter().any(|it| it.lacks_torn_lines)
    }

    /// Whether the runtime will load turns that a person had rewound.
    pub(crate) fn undoes_rewind(&self) -> bool {
        let Scan { records, branch, .. } = self.expected();
        self.index.observed.rewound_at == Some(*records) && branch.holds(records.saturating_sub(1))
    }

    pub(crate) fn can_open(&self) -> bool {
        self.statuses.iter().all(|status| status.is_reachable)
            && self.on_disk.records > 0
            && !self.on_disk.lacks_header
            && !self.is_another_conversation
    }
}
