//! Judges an inspection: the conversation's condition, its loss and the caveats. Does no I/O.

use rig_model::{Check, ConversationTotals, Loss, counted};

use crate::check::inspection::FilesRead;
use crate::conversation::Part;
use crate::merge::compare::Comparison;
use crate::scan::chain::ChainFault;

pub const UNDONE_REWIND: &str =
    "the runtime had not saved the last rewind or Esc, so the rewound turns are back";

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum HistoryCondition {
    Intact,
    /// No prompt is in any file or on record. There may be no file at all.
    NeverUsed,
    Missing(Loss),
    Damaged(Loss),
    /// The bytes are as recorded, but we cannot tell what the runtime will make of them.
    UnknownFormat,
}

impl FilesRead {
    pub(crate) fn needs_putting_back(&self) -> bool {
        let is_damaged = self.comparison.as_ref().is_some_and(|comparison| {
            !comparison.is_whole
                || !self.can_open()
                || self.new_faults(&self.on_disk).next().is_some()
        });
        is_damaged && self.may_be_written()
    }

    pub(super) fn messages_after_repair(&self) -> Option<usize> {
        let expected = self.expected();
        let could_open = self.has_every_part() && expected.records > 0 && !expected.lacks_header;
        if self.needs_putting_back() && could_open {
            Some(expected.surviving().message_count)
        } else {
            None
        }
    }

    fn has_every_part(&self) -> bool {
        let mut parts = self.best.sources.iter().zip(&self.statuses);
        parts.all(|(source, it)| it.is_reachable || !source.packs.is_empty())
    }

    pub(super) fn is_deleted(&self) -> bool {
        self.index.observed.is_deleted && self.is_gone()
    }

    /// A part that differs from its baseline, and that the vault cannot give back in full.
    pub(crate) fn unrecoverable_part(&self) -> Option<&Part> {
        let mut parts = self.parts().zip(&self.statuses);
        parts.find(|(_, it)| it.is_unrecoverable()).map(|(part, _)| part)
    }

    pub(super) fn would_pass_after_repair(&self) -> bool {
        let expected = self.expected();
        let mut faults = self.new_faults(expected).peekable();
        (self.needs_putting_back() || faults.peek().is_some())
            && faults.all(|fault| expected.can_mend(fault))
            && self.unwritten_turns() == 0
            && !self.is_split()
            && self.unrecoverable_part().is_none()
            && self.has_every_part()
            && self.may_be_written()
            && !self.has_unknown_loss()
            && (is_used(&expected.totals) || expected.overview.is_compacted)
            && !expected.lacks_header
            && !expected.has_unknown_records()
    }

    /// Whether a new baseline would hide no loss in the files. A loss that the launcher observed is
    /// carried over to it, and so does not count.
    pub(crate) fn are_files_intact(&mut self) -> bool {
        let observed = std::mem::take(&mut self.index.observed);
        let is_intact = self.condition() == HistoryCondition::Intact;
        self.index.observed = observed;
        is_intact
    }

    pub(crate) fn condition(&self) -> HistoryCondition {
        let (on_disk, expected) = (&self.on_disk, self.expected());
        let has_record = !self.index.parts.is_empty();
        let recorded = self.index.all().map(|edition| &edition.totals);
        let was_used = recorded.chain([&on_disk.totals, &expected.totals]).any(is_used);
        let has_unknown_records = expected.has_unknown_records();
        let is_as_recorded = self.statuses.iter().all(|status| status.is_as_recorded);
        let may_hide_prompt = has_unknown_records
            || self.unwritten_turns() > 0
            || self.has_unknown_loss()
            || expected.corrupt_lines > 0
            || expected.branch.compaction.is_some()
            || self.new_faults(expected).next().is_some()
            || self.index.unreadable.is_some()
            || self.statuses.len() > 1 && !self.can_open();
        if !was_used && !may_hide_prompt {
            return HistoryCondition::NeverUsed;
        }
        let gone =
            self.parts().find(|part| part.live.as_ref().is_none_or(|it| it.stamp.length == 0));
        if gone.is_some() || self.statuses.is_empty() {
            let name = gone.map_or_else(|| "the transcript".to_owned(), Part::name);
            let problem = if self.is_deleted() {
                "it was deleted in its runtime".to_owned()
            } else if !was_used && (self.unwritten_turns() > 0 || self.has_unknown_loss()) {
                "the runtime did not write any of its turns".to_owned()
            } else {
                format!("{name} is gone or empty")
            };
            return HistoryCondition::Missing(self.loss(problem));
        }
        if has_unknown_records && is_as_recorded || on_disk.is_in_unknown_format() {
            return HistoryCondition::UnknownFormat;
        }
        let changed = self.parts().zip(&self.statuses).find(|(_, it)| !it.is_as_recorded);
        let changed = changed.map(|(part, _)| format!("{} was cut or changed", part.name()));
        let is_short = self.comparison.as_ref().is_some_and(|it| it.lost_records > 0);
        let problem = match self.new_faults(on_disk).next() {
            _ if is_short
                || has_unknown_records && !is_as_recorded
                || self.unrecoverable_part().is_some() =>
            {
                changed.as_deref().unwrap_or_default()
            }
            _ if !self.can_open() => "the runtime cannot open what is left",
            Some(ChainFault::Gap { .. }) => "the chain of records is broken",
            _ if self.is_split() => {
                "two processes took turns in it, and only the branch of one would be loaded"
            }
            _ if self.unwritten_turns() > 0 => "the runtime did not write its last turns",
            _ if self.has_unknown_loss() => {
                "the runtime may have gone on after the last record that reached the disk"
            }
            Some(ChainFault::NoSummary { .. }) => "a compaction was cut off before its summary",
            Some(ChainFault::WrongBranch { .. }) => {
                "the runtime would load another branch than the newest"
            }
            None if !has_record && on_disk.ends_in_corruption => "the last record does not parse",
            None if has_unknown_records => return HistoryCondition::UnknownFormat,
            None => return HistoryCondition::Intact,
        };
        HistoryCondition::Damaged(self.loss(problem.to_owned()))
    }

    fn loss(&self, mut detail: String) -> Loss {
        let main = self.parts().rev().find_map(|part| self.index.newest(&part.id));
        let counted_messages = main.map(|entry| entry.edition.totals.messages);
        let is_summary_lost =
            self.new_faults(&self.on_disk).any(|it| matches!(it, ChainFault::NoSummary { .. }));
        let (surviving, recorded) = match &self.comparison {
            Some(it)
                if self.unrecoverable_part().is_none() && it.expected.branch.faults.is_empty() =>
            {
                let (all, bridged) = (it.expected.branch.message_count, &self.on_disk.bridged);
                // The comparison knows only what would be loaded before a gap is bridged.
                let surviving =
                    bridged.as_ref().map_or(it.surviving_messages, |it| it.message_count.min(all));
                (surviving, Some(all))
            }
            _ => (
                self.on_disk.surviving().message_count,
                counted_messages.map(|it| it.max(self.expected().totals.messages)),
            ),
        };
        if self.unrecoverable_part().is_some() || self.index.unreadable.is_some() {
            detail.push_str(", and the vault's copy is damaged or gone");
        }
        let surviving_messages = if self.can_open() && !is_summary_lost { surviving } else { 0 };
        // At least a reply for each turn, and a prompt for each but one that is open.
        let unwritten =
            (self.unwritten_turns() * 2).saturating_sub(self.expected().totals.turn_is_open.into());
        // Messages that were lost before they were ever written cannot be counted.
        let is_counted =
            |all: &usize| *all > surviving_messages || !self.expected().branch.has_gap();
        let recorded = if self.has_unknown_loss() { None } else { recorded };
        let recorded_messages = recorded.map(|it| it + unwritten).filter(is_counted);
        Loss { surviving_messages, recorded_messages, detail }
    }

    pub(super) fn caveats(&self) -> Vec<String> {
        let unreadable = self.on_disk.torn_lines + self.on_disk.corrupt_lines;
        let is_unreadable = self.on_disk.is_in_unknown_format();
        let is_kept = |it: &Comparison| it.lost_records == 0 && !it.expected.has_unknown_records();
        let is_rewritten = self.comparison.as_ref().is_some_and(is_kept);
        let is_vault_damaged = self.statuses.iter().any(|status| !status.is_vault_intact);
        let mut caveats = Vec::new();
        if self.index.parts.is_empty() && !self.statuses.is_empty() {
            caveats.push("baseline: none".to_owned());
        }
        if unreadable > 0 {
            let lines = counted(unreadable, "torn or unreadable line");
            caveats.push(format!("the runtime will skip {lines}"));
        }
        if is_rewritten {
            caveats.push("the transcript was rewritten, and every message survives".to_owned());
        }
        if is_unreadable && self.comparison.is_some() {
            caveats.push("the transcript has changed and cannot be compared with the vault's copy, which is kept".to_owned());
        }
        if self.undoes_rewind() {
            caveats.push(UNDONE_REWIND.to_owned());
        }
        if is_vault_damaged || self.index.unreadable.is_some() {
            caveats.push("the vault's copy is damaged or gone".to_owned());
        }
        if self.expected().overview.is_compacted {
            caveats.push("compacted: the model holds a summary of the earlier messages".to_owned());
        }
        caveats.extend(self.accepted().map(|loss| format!("a loss was accepted: {}", loss.detail)));
        caveats
    }

    pub(super) fn check(&self, condition: &HistoryCondition, caveats: &[String]) -> Check {
        match condition {
            HistoryCondition::Intact => {
                let messages = counted(self.on_disk.branch.message_count, "message");
                let seen = [format!("{messages} in an unbroken chain")];
                Check::passed([&seen, caveats].concat().join("; "))
            }
            HistoryCondition::NeverUsed => Check::not_applicable("no prompt was ever seen"),
            HistoryCondition::Missing(loss) | HistoryCondition::Damaged(loss) => {
                Check::failed(loss.to_string())
            }
            HistoryCondition::UnknownFormat => Check::unknown(
                "the transcript is in a format that this version of `rig` does not know",
            ),
        }
    }
}

/// A slash command can start a turn that has no prompt and no words, only calls.
fn is_used(totals: &ConversationTotals) -> bool {
    totals.messages > 0 || totals.total_tokens > 0
}
