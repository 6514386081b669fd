//! The history check: would a message that we recorded be missing from what the model is sent?

use std::path::PathBuf;

use rig_model::{Check, Digest, Fingerprint, Loss, Tally, counted};

use crate::baseline::Edition;
use crate::chain::Fault;
use crate::compare::Comparison;
use crate::conversation::Part;
use crate::survey::Survey;
use crate::{Baseline, CheckedFile, Conversation, Result};

pub const UNDONE_REWIND: &str =
    "the runtime had not saved the last rewind or Esc, so the rewound turns are back";

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Condition {
    Intact,
    /// No prompt is in any file or on record. There may be no file at all.
    NeverUsed,
    Missing(Loss),
    Damaged(Loss),
    /// The bytes are as recorded, but we cannot tell what the runtime will make of them.
    UnknownFormat,
}

#[derive(Debug, Clone)]
pub struct Finding {
    pub condition: Condition,
    pub check: Check,
    pub caveats: Vec<String>,
    /// The file that the runtime must load; absolute. `None` if it is not there.
    pub file: Option<PathBuf>,
    /// The folder that the conversation last worked in.
    pub folder: Option<PathBuf>,
    /// A copy of the file, under another project, in which the conversation has gone further.
    pub longer_copy: Option<PathBuf>,
    /// Of the conversation as it should be, where the vault can tell.
    pub digest: Digest,
    pub fingerprints: Vec<Fingerprint>,
    /// Whether [`Conversation::repair`] has anything to do.
    pub is_repairable: bool,
    /// Whether the runtime could open what is there, as [`Conversation::accept_loss`] needs.
    pub can_open: bool,
    /// How many messages it would load once the files are put back, if they are to be and it could
    /// then open them.
    pub messages_after_repair: Option<usize>,
    /// A person deleted it in its runtime, so it is put back only on request.
    pub is_deleted: bool,
    /// A person rewound it, and the runtime will load the rewound turns again.
    pub undoes_rewind: bool,
    /// The files as they were read.
    pub checked: Vec<CheckedFile>,
    /// Whether the check would pass after a repair, or passes now.
    pub is_restorable: bool,
}

impl Conversation {
    /// Changes nothing.
    pub fn check(&self, baseline: &Baseline) -> Result<Finding> {
        let survey = self.survey(baseline)?;
        let (condition, mut caveats) = (survey.condition(), survey.caveats());
        let main = survey.parts().last();
        let lost_sides = self.lost_side_files(main)?.len();
        if lost_sides > 0 {
            caveats.push(format!(
                "gone or cut: {} of subagents or tool results",
                counted(lost_sides, "file")
            ));
        }
        let digest = survey.best.digest(survey.expected())?;
        let is_vault_damaged =
            survey.standings.iter().any(|it| it.is_as_recorded && !it.is_vault_sound);
        let is_mendable = survey.mendable_fault().is_some();
        Ok(Finding {
            check: survey.check(&condition, &caveats),
            is_repairable: condition != Condition::NeverUsed
                && (survey.needs_putting_back()
                    || is_mendable
                    || is_vault_damaged
                    || lost_sides > 0),
            is_restorable: condition == Condition::Intact || survey.would_pass_after_repair(),
            can_open: survey.can_open(),
            messages_after_repair: survey.messages_after_repair(),
            is_deleted: survey.is_deleted(),
            undoes_rewind: survey.undoes_rewind(),
            checked: survey.checked.clone(),
            folder: survey.expected().folder.clone(),
            longer_copy: main.map_or(Ok(None), |main| self.longer_copy(&survey.ledger, main))?,
            file: main.and_then(|main| Some(main.live.as_ref()?.path.clone())),
            fingerprints: survey.ledger.all().map(Edition::fingerprint).collect(),
            condition,
            caveats,
            digest,
        })
    }
}

impl Survey {
    pub(crate) fn needs_putting_back(&self) -> bool {
        let is_spoilt = self.comparison.as_ref().is_some_and(|comparison| {
            !comparison.is_whole
                || !self.can_open()
                || self.new_faults(&self.on_disk).next().is_some()
        });
        is_spoilt && self.may_be_written()
    }

    fn messages_after_repair(&self) -> Option<usize> {
        let expected = self.expected();
        let could_open = self.has_every_part() && expected.records > 0 && !expected.lacks_header;
        (self.needs_putting_back() && could_open).then(|| expected.surviving().message_count)
    }

    fn has_every_part(&self) -> bool {
        let mut parts = self.best.sources.iter().zip(&self.standings);
        parts.all(|(source, it)| it.is_reachable || !source.packs.is_empty())
    }

    fn is_deleted(&self) -> bool {
        self.ledger.witnessed.is_deleted && self.is_gone()
    }

    /// A part that is not as recorded, and of which the vault cannot say what it held.
    pub(crate) fn beyond_help(&self) -> Option<&Part> {
        let mut parts = self.parts().zip(&self.standings);
        parts.find(|(_, it)| it.is_beyond_help()).map(|(part, _)| part)
    }

    fn would_pass_after_repair(&self) -> bool {
        let expected = self.expected();
        let mut faults = self.new_faults(expected).peekable();
        (self.needs_putting_back() || faults.peek().is_some())
            && faults.all(|fault| expected.can_mend(fault))
            && self.unwritten_turns() == 0
            && !self.is_split()
            && self.beyond_help().is_none()
            && self.has_every_part()
            && self.may_be_written()
            && !self.has_unknown_loss()
            && (is_used(&expected.tally) || expected.digest.is_compacted)
            && !expected.lacks_header
            && !expected.is_strange()
    }

    pub(crate) fn condition(&self) -> Condition {
        let (on_disk, expected) = (&self.on_disk, self.expected());
        let has_record = !self.ledger.parts.is_empty();
        let recorded = self.ledger.all().map(|edition| &edition.tally);
        let was_used = recorded.chain([&on_disk.tally, &expected.tally]).any(is_used);
        let is_strange = expected.is_strange();
        let is_as_recorded = self.standings.iter().all(|standing| standing.is_as_recorded);
        let may_hide_prompt = is_strange
            || self.unwritten_turns() > 0
            || self.has_unknown_loss()
            || expected.corrupt_lines > 0
            || expected.branch.compaction.is_some()
            || self.new_faults(expected).next().is_some()
            || self.ledger.unreadable.is_some()
            || self.standings.len() > 1 && !self.can_open();
        if !was_used && !may_hide_prompt {
            return Condition::NeverUsed;
        }
        let gone =
            self.parts().find(|part| part.live.as_ref().is_none_or(|it| it.stamp.length == 0));
        if gone.is_some() || self.standings.is_empty() {
            let name = gone.map_or_else(|| "the transcript".to_owned(), Part::name);
            let problem = if self.is_deleted() {
                "it was deleted in its runtime".to_owned()
            } else if !was_used && (self.unwritten_turns() > 0 || self.has_unknown_loss()) {
                "the runtime did not write any of its turns".to_owned()
            } else {
                format!("{name} is gone or empty")
            };
            return Condition::Missing(self.loss(problem));
        }
        if is_strange && is_as_recorded || on_disk.is_in_unknown_format() {
            return Condition::UnknownFormat;
        }
        let changed = self.parts().zip(&self.standings).find(|(_, it)| !it.is_as_recorded);
        let changed = changed.map(|(part, _)| format!("{} was cut or changed", part.name()));
        let is_short = self.comparison.as_ref().is_some_and(|it| it.lost_records > 0);
        let problem = match self.new_faults(on_disk).next() {
            _ if is_short || is_strange && !is_as_recorded || self.beyond_help().is_some() => {
                changed.as_deref().unwrap_or_default()
            }
            _ if !self.can_open() => "the runtime cannot open what is left",
            Some(Fault::Gap { .. }) => "the chain of records is broken",
            _ if self.is_split() => {
                "two processes took turns in it, and only the branch of one would be loaded"
            }
            _ if self.unwritten_turns() > 0 => "the runtime did not write its last turns",
            _ if self.has_unknown_loss() => {
                "the runtime may have gone on after the last record that reached the disk"
            }
            Some(Fault::NoSummary { .. }) => "a compaction was cut off before its summary",
            Some(Fault::Misled { .. }) => "the runtime would load another branch than the newest",
            None if !has_record && on_disk.ends_in_corruption => "the last record does not parse",
            None if is_strange => return Condition::UnknownFormat,
            None => return Condition::Intact,
        };
        Condition::Damaged(self.loss(problem.to_owned()))
    }

    fn loss(&self, mut detail: String) -> Loss {
        let main = self.parts().rev().find_map(|part| self.ledger.newest(&part.id));
        let tallied = main.map(|held| held.edition.tally.messages);
        let is_summary_lost =
            self.new_faults(&self.on_disk).any(|it| matches!(it, Fault::NoSummary { .. }));
        let (surviving, recorded) = match &self.comparison {
            Some(it) if self.beyond_help().is_none() && it.expected.branch.faults.is_empty() => {
                let (all, bridged) = (it.expected.branch.message_count, &self.on_disk.bridged);
                // The comparison knows only what would be loaded before a gap is bridged.
                let surviving =
                    bridged.as_ref().map_or(it.surviving_messages, |it| it.message_count.min(all));
                (surviving, Some(all))
            }
            _ => (
                self.on_disk.surviving().message_count,
                tallied.map(|it| it.max(self.expected().tally.messages)),
            ),
        };
        if self.beyond_help().is_some() || self.ledger.unreadable.is_some() {
            detail.push_str(", and the vault's copy is damaged or gone");
        }
        let surviving_messages = if self.can_open() && !is_summary_lost { surviving } else { 0 };
        // At least a reply for each turn, and a prompt for each but one that is open.
        let unwritten =
            (self.unwritten_turns() * 2).saturating_sub(self.expected().tally.turn_is_open.into());
        // What fell into a gap before it was ever written is on no record.
        let is_counted =
            |all: &usize| *all > surviving_messages || !self.expected().branch.has_gap();
        let recorded = if self.has_unknown_loss() { None } else { recorded };
        let recorded_messages = recorded.map(|it| it + unwritten).filter(is_counted);
        Loss { surviving_messages, recorded_messages, detail }
    }

    fn caveats(&self) -> Vec<String> {
        let unreadable = self.on_disk.torn_lines + self.on_disk.corrupt_lines;
        let is_unreadable = self.on_disk.is_in_unknown_format();
        let is_kept = |it: &Comparison| it.lost_records == 0 && !it.expected.is_strange();
        let is_rewritten = self.comparison.as_ref().is_some_and(is_kept);
        let is_vault_damaged = self.standings.iter().any(|standing| !standing.is_vault_sound);
        let caveats = [
            (
                self.ledger.parts.is_empty() && !self.standings.is_empty(),
                "baseline: none".to_owned(),
            ),
            (
                unreadable > 0,
                format!("the runtime will skip {}", counted(unreadable, "torn or unreadable line")),
            ),
            (is_rewritten, "the transcript was rewritten, and every message survives".to_owned()),
            (
                is_unreadable && self.comparison.is_some(),
                "the transcript has changed and cannot be compared with the vault's copy, which is kept".to_owned(),
            ),
            (self.undoes_rewind(), UNDONE_REWIND.to_owned()),
            (
                is_vault_damaged || self.ledger.unreadable.is_some(),
                "the vault's copy is damaged or gone".to_owned(),
            ),
            (
                self.expected().digest.is_compacted,
                "compacted: the model holds a summary of the earlier messages".to_owned(),
            ),
        ];
        let caveats = caveats.into_iter().filter_map(|(holds, caveat)| holds.then_some(caveat));
        caveats
            .chain(self.accepted().map(|loss| format!("a loss was accepted: {}", loss.detail)))
            .collect()
    }

    fn check(&self, condition: &Condition, caveats: &[String]) -> Check {
        match condition {
            Condition::Intact => {
                let messages = counted(self.on_disk.branch.message_count, "message");
                let seen = [format!("{messages} in an unbroken chain")];
                Check::passed([&seen, caveats].concat().join("; "))
            }
            Condition::NeverUsed => Check::not_applicable("no prompt was ever seen"),
            Condition::Missing(loss) | Condition::Damaged(loss) => Check::failed(loss.to_string()),
            Condition::UnknownFormat => Check::unknown(
                "the transcript is in a format that this version of `rig` does not know",
            ),
        }
    }
}

/// A slash command can start a turn that has no prompt and no words, only calls.
fn is_used(tally: &Tally) -> bool {
    tally.messages > 0 || tally.total_tokens > 0
}
