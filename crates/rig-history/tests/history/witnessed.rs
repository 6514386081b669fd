//! What a launcher saw, and no file shows.

use rig_history::{Baseline, Condition, Unconfirmed};
use rig_model::UnixMillis;

use crate::desk::*;

fn close(desk: &mut Desk, evidence: &Unconfirmed) {
    desk.conversation.close_launch(&mut desk.baseline, evidence).unwrap();
    desk.record();
}

fn turn_at(time: UnixMillis) -> Unconfirmed {
    Unconfirmed { began: vec![time], ..Unconfirmed::default() }
}

#[test]
fn a_turn_in_the_file_alone_is_no_loss() {
    for mut desk in Desk::plain() {
        desk.record();
        let last = desk.baseline.tally().last_record_at.unwrap();
        desk.baseline = Baseline::default();
        desk.conversation.vault = desk.root.path().join("empty");
        close(&mut desk, &turn_at(last));
        desk.assert_intact();
    }
}

#[test]
fn a_turn_lost_with_its_process_is_not_made_up_for_by_another_process() {
    for mut desk in Desk::plain() {
        desk.record();
        close(&mut desk, &turn_at(UnixMillis(i64::MAX)));
        desk.append(&desk.prompt_after(desk.lines.len() - 1, "by hand"));
        desk.record();
        desk.baseline = Baseline::default();
        assert_eq!(desk.loss().detail, "the runtime did not write its last turns");
        desk.conversation.accept_loss(&mut desk.baseline).unwrap();
        desk.assert_intact();
    }
}

#[test]
fn a_conversation_whose_first_turn_was_lost_was_used() {
    let failed_write = Unconfirmed { has_failed_write: true, ..Unconfirmed::default() };
    for evidence in [turn_at(UnixMillis(i64::MAX)), failed_write] {
        for has_file in [true, false] {
            let mut desk = Desk::new(CLAUDE_CLEARED);
            if !has_file {
                desk.delete();
            }
            assert_eq!(desk.check().condition, Condition::NeverUsed);
            close(&mut desk, &evidence);
            desk.loss();
        }
    }
}

#[test]
fn a_deletion_is_remembered_until_the_conversation_is_put_back() {
    let mut desk = Desk::recorded(CODEX);
    desk.delete();
    close(&mut desk, &Unconfirmed { is_deleted: true, ..Unconfirmed::default() });
    desk.baseline = Baseline::default();
    assert!(desk.check().is_deleted);
    desk.restore();
    desk.delete();
    assert!(!desk.check().is_deleted);
}

#[test]
fn a_rewind_is_undone_only_until_the_next_record() {
    let [mut desk, ..] = Desk::plain();
    desk.record();
    close(&mut desk, &Unconfirmed { is_rewound: true, ..Unconfirmed::default() });
    assert!(desk.assert_intact().undoes_rewind);
    desk.append(&desk.prompt_after(desk.line_of("bravo") - 1, "instead"));
    assert!(!desk.assert_intact().undoes_rewind);
}
