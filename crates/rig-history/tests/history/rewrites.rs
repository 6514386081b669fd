//! Changes that are no damage: a runtime's own rewrite, a format that we cannot read, a person's edit.

use std::fs;

use rig_history::Condition;
use rig_model::RepairKind;
use serde_json::Value;

use crate::desk::*;

fn each_record(text: &str, mut change: impl FnMut(&mut serde_json::Map<String, Value>)) -> String {
    let line = |line| {
        let mut record = serde_json::from_str(line).unwrap();
        change(&mut record);
        format!("{}\n", Value::Object(record))
    };
    text.lines().map(line).collect()
}

/// A recorded Codex thread from before its records were numbered. `lines` is its migrated form.
fn unnumbered_thread() -> Desk {
    let [_, mut desk, _] = Desk::plain();
    desk.write(each_record(&desk.text(), |record| drop(record.remove("ordinal"))));
    desk.record();
    desk
}

#[track_caller]
fn assert_left_alone(desk: &mut Desk) {
    let before = desk.text();
    assert_eq!(desk.conversation.repair(&mut desk.baseline).unwrap(), []);
    assert_eq!(desk.text(), before);
}

#[test]
fn a_migrated_thread_has_each_message_once() {
    for is_seen_by_recorder in [false, true] {
        let mut desk = unnumbered_thread();
        let messages = desk.assert_intact().digest.latest;
        assert!(prompts(&messages).contains(&"bravo"));
        desk.write(desk.lines.concat());
        if is_seen_by_recorder {
            desk.record();
        }
        assert_eq!(desk.assert_intact().digest.latest, messages);
        assert_left_alone(&mut desk);

        desk.delete();
        desk.restore();
        assert_eq!(desk.text(), desk.lines.concat());
    }
}

#[test]
fn a_rewrite_that_has_lost_messages_is_a_loss_and_is_not_joined() {
    for is_seen_by_recorder in [false, true] {
        let mut desk = unnumbered_thread();
        desk.write(desk.lines[..desk.line_of("bravo")].concat());
        if is_seen_by_recorder {
            desk.record();
        }
        assert_left_alone(&mut desk);
        desk.loss();
    }
}

#[test]
fn an_unnumbered_thread_is_repaired_and_its_corrupt_line_is_a_gap() {
    let mut desk = unnumbered_thread();
    let whole = desk.text();
    desk.write(whole.replace("\"bravo\"", "\0"));
    let vault = std::mem::replace(&mut desk.conversation.vault, desk.root.path().join("none"));
    let unrecorded = desk.conversation.check(&Default::default()).unwrap();
    assert!(matches!(unrecorded.condition, Condition::Damaged(_)));
    desk.conversation.vault = vault;
    desk.restore();
    assert_eq!(desk.text(), whole);
}

#[test]
fn records_with_new_ids_and_times_are_not_added_to_their_originals() {
    for mut desk in Desk::plain() {
        desk.record();
        let count = desk.messages_on_disk().len();
        desk.write(each_record(&desk.text(), |record| {
            let is_header = record.get("type").is_some_and(|kind| kind == "session");
            for key in ["uuid", "parentUuid", "leafUuid", "id", "parentId", "timestamp"] {
                if let Some(Value::String(text)) = record.get_mut(key).filter(|_| !is_header) {
                    text.insert(0, '1');
                }
            }
        }));
        assert_left_alone(&mut desk);
        assert_eq!(desk.assert_intact().digest.message_count, count);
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
        for mut desk in Desk::plain() {
            desk.record();
            desk.write(each_record(&desk.text(), format));
            assert_left_alone(&mut desk);
            assert_eq!(desk.check().condition, Condition::UnknownFormat);
        }
    }
}

#[test]
fn an_edit_that_is_taken_as_it_is_stays_and_the_vaults_copy_is_kept_aside() {
    for mut desk in Desk::plain() {
        desk.record();
        let edited = desk.lines[..desk.line_of("bravo")].concat();
        desk.write(&edited);
        let repairs = desk.conversation.take_as_is(&mut desk.baseline).unwrap();
        assert_eq!(Vec::from_iter(repairs.iter().map(|it| it.kind)), [RepairKind::TakenAsIs]);
        let aside = repairs[0].set_aside.as_ref().unwrap();
        assert_eq!(fs::read_to_string(aside).unwrap(), desk.lines.concat());
        desk.assert_intact();

        desk.delete();
        desk.restore();
        assert_eq!(desk.text(), edited);
    }
}

#[test]
fn a_checked_file_stays_in_place_only_while_it_is_appended_to() {
    type Change = fn(&Desk);
    let changes: [(bool, Change); 4] = [
        (true, |desk| desk.append("{}\n")),
        (false, |desk| desk.write(desk.text().replacen("alpha", "alphb", 1))),
        (false, |desk| desk.write(&desk.lines[0])),
        (false, |desk| {
            fs::copy(&desk.file, desk.root.path().join("copy")).unwrap();
            fs::rename(desk.root.path().join("copy"), &desk.file).unwrap();
        }),
    ];
    for (is_in_place, change) in changes {
        let [desk, ..] = Desk::plain();
        let checked = desk.check().checked.remove(0);
        assert!(checked.is_in_place().unwrap());
        // A file's time is as coarse as the kernel's tick.
        let modified = || fs::metadata(&desk.file).unwrap().modified().unwrap();
        let before = modified();
        while modified() == before {
            desk.write(desk.lines.concat());
        }
        change(&desk);
        assert_eq!(checked.is_in_place().unwrap(), is_in_place);
    }
}
