//! Decides what check 1 means for a seat that is to resume. Does no I/O.

use std::path::Path;

use rig_history::{HistoryCondition, HistoryReport};
use rig_model::{ConversationId, DecisionReason, FreshReason, counted};

use super::history::can_accept_loss;
use crate::up::plan::{Choice, Step};

pub(super) struct HistoryFacts<'a> {
    pub report: &'a HistoryReport,
    pub config_dir: &'a Path,
    /// Whether rig's own record allows that the conversation never had a prompt. A missing
    /// transcript alone cannot show that.
    pub may_be_unused: bool,
}

/// Whether to put the conversation back from the vault. What a person has deleted or edited is
/// theirs, until they ask for it.
pub(super) fn wants_repair(choice: &Choice, report: &HistoryReport) -> bool {
    let is_asked_for = choice.resume.is_some() || choice.accept_loss;
    report.is_repairable && !choice.as_is && (!report.is_deleted || is_asked_for)
}

pub(super) fn step_after_check(
    token: ConversationId,
    choice: &Choice,
    facts: &HistoryFacts<'_>,
) -> Step {
    let report = facts.report;
    let is_loss_accepted =
        (choice.accept_loss && can_accept_loss(report)) || (choice.as_is && report.can_open);
    match &report.condition {
        HistoryCondition::Intact | HistoryCondition::UnknownFormat => Step::Resume(token),
        HistoryCondition::NeverUsed if facts.may_be_unused && choice.resume.is_none() => {
            Step::Fresh { because: FreshReason::NeverUsed, replaces: None }
        }
        HistoryCondition::NeverUsed => Step::ask(
            DecisionReason::HistoryMissing,
            format!(
                "there is no transcript of conversation {token} in {}",
                facts.config_dir.display()
            ),
        ),
        HistoryCondition::Missing(_) | HistoryCondition::Damaged(_) if is_loss_accepted => {
            Step::Resume(token)
        }
        HistoryCondition::Damaged(loss) if choice.as_is => Step::ask(
            DecisionReason::HistoryDamaged,
            format!("its runtime could not open the files as they are; {loss}"),
        ),
        HistoryCondition::Missing(loss) if report.is_deleted => Step::Ask {
            reason: DecisionReason::HistoryMissing,
            detail: format!(
                "conversation {token} was deleted in its runtime; the vault has {}",
                loss.recorded_messages
                    .map_or_else(|| "a copy".to_owned(), |it| counted(it, "message"))
            ),
            candidates: vec![token],
        },
        HistoryCondition::Missing(loss) => {
            Step::ask(DecisionReason::HistoryMissing, loss.to_string())
        }
        HistoryCondition::Damaged(loss) => {
            Step::ask(DecisionReason::HistoryDamaged, loss.to_string())
        }
    }
}

#[cfg(test)]
mod tests {
    use rig_model::{Check, Loss};

    use super::*;

    struct Given {
        report: HistoryReport,
        choice: Choice,
        may_be_unused: bool,
    }

    type Change = fn(&mut Given);

    fn loss() -> Loss {
        Loss { surviving_messages: 1, recorded_messages: Some(4), detail: String::new() }
    }

    fn token() -> ConversationId {
        "old".parse().unwrap()
    }

    const UNKNOWN_FORMAT: Change = |it| it.report.condition = HistoryCondition::UnknownFormat;
    const NEVER_USED: Change = |it| it.report.condition = HistoryCondition::NeverUsed;
    const MISSING: Change = |it| it.report.condition = HistoryCondition::Missing(loss());
    const DAMAGED: Change = |it| it.report.condition = HistoryCondition::Damaged(loss());
    const DELETED: Change = |it| it.report.is_deleted = true;
    const CAN_OPEN: Change = |it| it.report.can_open = true;
    const REPAIRABLE: Change = |it| it.report.is_repairable = true;
    const OPENS_AFTER_REPAIR: Change = |it| it.report.messages_after_repair = Some(2);
    const MAY_BE_UNUSED: Change = |it| it.may_be_unused = true;
    const NAMED: Change = |it| it.choice.resume = Some(token());
    const ACCEPT_LOSS: Change = |it| it.choice.accept_loss = true;
    const AS_IS: Change = |it| it.choice.as_is = true;

    /// An intact conversation and no choice, after `changes`.
    fn given(changes: &[Change]) -> Given {
        let report = HistoryReport {
            is_outdated: false,
            condition: HistoryCondition::Intact,
            check: Check::unknown(""),
            caveats: Vec::new(),
            file: None,
            folder: None,
            longer_copy: None,
            digest: Default::default(),
            fingerprints: Vec::new(),
            is_repairable: false,
            can_open: false,
            messages_after_repair: None,
            is_deleted: false,
            undoes_rewind: false,
            checked: Vec::new(),
            is_restorable: false,
        };
        let mut given = Given { report, choice: Choice::default(), may_be_unused: false };
        changes.iter().for_each(|change| change(&mut given));
        given
    }

    #[test]
    fn a_loss_is_resumed_only_if_it_is_accepted_and_the_rest_opens() {
        let resume = Step::Resume(token());
        let unused = Step::Fresh { because: FreshReason::NeverUsed, replaces: None };
        let missing = Step::ask(DecisionReason::HistoryMissing, String::new());
        let damaged = Step::ask(DecisionReason::HistoryDamaged, String::new());
        let deleted = Step::Ask {
            reason: DecisionReason::HistoryMissing,
            detail: String::new(),
            candidates: vec![token()],
        };
        let table: &[(&[Change], &Step)] = &[
            (&[], &resume),
            (&[UNKNOWN_FORMAT], &resume),
            (&[NEVER_USED, MAY_BE_UNUSED], &unused),
            (&[NEVER_USED, MAY_BE_UNUSED, NAMED], &missing),
            (&[NEVER_USED], &missing),
            (&[MISSING, MAY_BE_UNUSED], &missing),
            (&[MISSING, ACCEPT_LOSS], &missing),
            (&[MISSING, ACCEPT_LOSS, OPENS_AFTER_REPAIR], &resume),
            (&[MISSING, DELETED], &deleted),
            (&[DAMAGED, CAN_OPEN], &damaged),
            (&[DAMAGED, CAN_OPEN, NAMED], &damaged),
            (&[DAMAGED, CAN_OPEN, ACCEPT_LOSS], &resume),
            (&[DAMAGED, CAN_OPEN, AS_IS], &resume),
            (&[DAMAGED, OPENS_AFTER_REPAIR, AS_IS], &damaged),
        ];
        for (row, &(changes, expected)) in table.iter().enumerate() {
            let Given { report, choice, may_be_unused } = given(changes);
            let facts = HistoryFacts { report: &report, config_dir: Path::new("/"), may_be_unused };
            let mut step = step_after_check(token(), &choice, &facts);
            if let Step::Ask { detail, .. } = &mut step {
                detail.clear();
            }
            assert_eq!(step, *expected, "row {row}");
        }
    }

    #[test]
    fn what_a_person_deleted_or_edited_is_not_repaired_unasked() {
        let table: &[(&[Change], bool)] = &[
            (&[], false),
            (&[REPAIRABLE], true),
            (&[REPAIRABLE, AS_IS], false),
            (&[REPAIRABLE, DELETED], false),
            (&[REPAIRABLE, DELETED, NAMED], true),
            (&[REPAIRABLE, DELETED, ACCEPT_LOSS], true),
        ];
        for (row, &(changes, expected)) in table.iter().enumerate() {
            let Given { report, choice, .. } = given(changes);
            assert_eq!(wants_repair(&choice, &report), expected, "row {row}");
        }
    }
}
