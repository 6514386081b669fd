//! What a launcher saw, and no file shows.

use rig_history::{HistoryBaseline, HistoryCondition, UnconfirmedTurns};
use rig_model::UnixMillis;

use crate::fixture::*;

fn close(fixture: &mut Fixture, evidence: &UnconfirmedTurns) {
    fixture.conversation.close_launch(&mut fixture.baseline, evidence).unwrap();
    fixture.record();
}

fn turn_at(time: UnixMillis) -> UnconfirmedTurns {
    UnconfirmedTurns { began: vec![time], ..UnconfirmedTurns::default() }
}

#[test]
fn a_turn_in_the_file_alone_is_no_loss() {
    for mut fixture in Fixture::plain() {
        fixture.record();
        let last = fixture.baseline.totals().last_record_at.unwrap();
        fixture.baseline = HistoryBaseline::default();
        fixture.conversation.vault = fixture.root.path().join("empty");
        close(&mut fixture, &turn_at(last));
        fixture.assert_intact();
    }
}

#[test]
fn a_turn_lost_with_its_process_is_not_made_up_for_by_another_process() {
    for mut fixture in Fixture::plain() {
        fixture.record();
        close(&mut fixture, &turn_at(UnixMillis(i64::MAX)));
        fixture.append(&fixture.prompt_after(fixture.lines.len() - 1, "by hand"));
        fixture.record();
        fixture.baseline = HistoryBaseline::default();
        assert_eq!(fixture.loss().detail, "the runtime did not write its last turns");
        fixture.conversation.accept_loss(&mut fixture.baseline).unwrap();
        fixture.assert_intact();
    }
}

#[test]
fn a_conversation_whose_first_turn_was_lost_was_used() {
    let failed_write = UnconfirmedTurns { has_failed_write: true, ..UnconfirmedTurns::default() };
    for evidence in [turn_at(UnixMillis(i64::MAX)), failed_write] {
        for has_file in [true, false] {
            let mut fixture = Fixture::new(CLAUDE_CLEARED);
            if !has_file {
                fixture.delete();
            }
            assert_eq!(fixture.check().condition, HistoryCondition::NeverUsed);
            close(&mut fixture, &evidence);
            fixture.loss();
        }
    }
}

#[test]
fn a_deletion_is_remembered_until_the_conversation_is_put_back() {
    let mut fixture = Fixture::recorded(CODEX);
    fixture.delete();
    close(&mut fixture, &UnconfirmedTurns { is_deleted: true, ..UnconfirmedTurns::default() });
    fixture.baseline = HistoryBaseline::default();
    assert!(fixture.check().is_deleted);
    fixture.restore();
    fixture.delete();
    assert!(!fixture.check().is_deleted);
}

#[test]
fn a_rewind_is_undone_only_until_the_next_record() {
    let [mut fixture, ..] = Fixture::plain();
    fixture.record();
    close(&mut fixture, &UnconfirmedTurns { is_rewound: true, ..UnconfirmedTurns::default() });
    assert!(fixture.assert_intact().undoes_rewind);
    fixture.append(&fixture.prompt_after(fixture.line_of("bravo") - 1, "instead"));
    assert!(!fixture.assert_intact().undoes_rewind);
}
