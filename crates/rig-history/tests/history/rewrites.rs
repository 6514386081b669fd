//! Changes that are no damage: a runtime's own rewrite, a format that we cannot read, a person's edit.

use std::fs;

use rig_history::HistoryCondition;
use rig_model::RepairKind;
use serde_json::Value;

use crate::fixture::*;

fn each_record(text: &str, mut change: impl FnMut(&mut serde_json::Map<String, Value>)) -> String {
    let line = |line| {
        let mut record = serde_json::from_str(line).unwrap();
        change(&mut record);
        format!("{}\n", Value::Object(record))
    };
    text.lines().map(line).collect()
}

/// A recorded Codex thread from before its records were numbered. `lines` is its migrated form.
fn unnumbered_thread() -> Fixture {
    let [_, mut fixture, _] = Fixture::plain();
    fixture.write(each_record(&fixture.text(), |record| drop(record.remove("ordinal"))));
    fixture.record();
    fixture
}

#[track_caller]
fn assert_left_alone(fixture: &mut Fixture) {
    let before = fixture.text();
    assert_eq!(fixture.conversation.repair(&mut fixture.baseline).unwrap(), []);
    assert_eq!(fixture.text(), before);
}

#[test]
fn a_migrated_thread_has_each_message_once() {
    for is_seen_by_recorder in [false, true] {
        let mut fixture = unnumbered_thread();
        let messages = fixture.assert_intact().digest.latest;
        assert!(prompts(&messages).contains(&"bravo"));
        fixture.write(fixture.lines.concat());
        if is_seen_by_recorder {
            fixture.record();
        }
        assert_eq!(fixture.assert_intact().digest.latest, messages);
        assert_left_alone(&mut fixture);

        fixture.delete();
        fixture.restore();
        assert_eq!(fixture.text(), fixture.lines.concat());
    }
}

#[test]
fn a_rewrite_that_has_lost_messages_is_a_loss_and_is_not_joined() {
    for is_seen_by_recorder in [false, true] {
        let mut fixture = unnumbered_thread();
        fixture.write(fixture.lines[..fixture.line_of("bravo")].concat());
        if is_seen_by_recorder {
            fixture.record();
        }
        assert_left_alone(&mut fixture);
        fixture.loss();
    }
}

#[test]
fn an_unnumbered_thread_is_repaired_and_its_corrupt_line_is_a_gap() {
    let mut fixture = unnumbered_thread();
    let whole = fixture.text();
    fixture.write(whole.replace("\"bravo\"", "\0"));
    let vault =
        std::mem::replace(&mut fixture.conversation.vault, fixture.root.path().join("none"));
    let unrecorded = fixture.conversation.check(&Default::default()).unwrap();
    assert!(matches!(unrecorded.condition, HistoryCondition::Damaged(_)));
    fixture.conversation.vault = vault;
    fixture.restore();
    assert_eq!(fixture.text(), whole);
}

#[test]
fn records_with_new_ids_and_times_are_not_added_to_their_originals() {
    for mut fixture in Fixture::plain() {
        fixture.record();
        let count = fixture.messages_on_disk().len();
        fixture.write(each_record(&fixture.text(), |record| {
            let is_header = record.get("type").is_some_and(|kind| kind == "session");
            for key in ["uuid", "parentUuid", "leafUuid", "id", "parentId", "timestamp"] {
                if let Some(Value::String(text)) = record.get_mut(key).filter(|_| !is_header) {
                    text.insert(0, '1');
                }
            }
        }));
        assert_left_alone(&mut fixture);
        assert_eq!(fixture.assert_intact().digest.message_count, count);
    }
}

#[test]
fn a_file_in_an_unknown_format_is_never_written() {
    let formats: [fn(&mut serde_json::Map<String, Value>); 2] = [
        |record| *record = [("v9".to_owned(), Value::Object(record.clone()))].into_iter().collect(),
        |record| {
            let body =
                record.iter_mut().find(|(key, _)| ["message", "payload"].contains(&key.as_str()));
            if let Some(content) = body.and_then(|(_, body)| body.get_mut("content")) {
                *content = 9.into();
            }
        },
    ];
    for format in formats {
        for mut fixture in Fixture::plain() {
            fixture.record();
            fixture.write(each_record(&fixture.text(), format));
            assert_left_alone(&mut fixture);
            assert_eq!(fixture.check().condition, HistoryCondition::UnknownFormat);
        }
    }
}

#[test]
fn an_edit_that_is_taken_as_it_is_stays_and_the_vaults_copy_is_kept_aside() {
    for mut fixture in Fixture::plain() {
        fixture.record();
        let edited = fixture.lines[..fixture.line_of("bravo")].concat();
        fixture.write(&edited);
        let repairs = fixture.conversation.take_as_is(&mut fixture.baseline).unwrap();
        assert_eq!(Vec::from_iter(repairs.iter().map(|it| it.kind)), [RepairKind::TakenAsIs]);
        let aside = repairs[0].set_aside.as_ref().unwrap();
        assert_eq!(fs::read_to_string(aside).unwrap(), fixture.lines.concat());
        fixture.assert_intact();

        fixture.delete();
        fixture.restore();
        assert_eq!(fixture.text(), edited);
    }
}

#[test]
fn a_checked_file_stays_in_place_only_while_it_is_appended_to() {
    type Change = fn(&Fixture);
    let changes: [(bool, Change); 4] = [
        (true, |fixture| fixture.append("{}\n")),
        (false, |fixture| fixture.write(fixture.text().replacen("alpha", "alphb", 1))),
        (false, |fixture| fixture.write(&fixture.lines[0])),
        (false, |fixture| {
            fs::copy(&fixture.file, fixture.root.path().join("copy")).unwrap();
            fs::rename(fixture.root.path().join("copy"), &fixture.file).unwrap();
        }),
    ];
    for (is_in_place, change) in changes {
        let [fixture, ..] = Fixture::plain();
        let checked = fixture.check().checked.remove(0);
        assert!(checked.is_in_place().unwrap());
        // A file's time is as coarse as the kernel's tick.
        let modified = || fs::metadata(&fixture.file).unwrap().modified().unwrap();
        let before = modified();
        while modified() == before {
            fixture.write(fixture.lines.concat());
        }
        change(&fixture);
        assert_eq!(checked.is_in_place().unwrap(), is_in_place);
    }
}
