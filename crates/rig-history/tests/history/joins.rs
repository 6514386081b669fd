//! A file that lost records and then grew: no turn from before or after may be lost.

use std::fs;
use std::io::Write;

use rig_history::Recorder;
use rig_model::RepairKind;

use crate::fixture::*;

#[test]
fn a_tail_written_after_a_deletion_or_a_cut_is_joined() {
    for (keeps, is_recorded) in
        [None, Some(0), Some(2500)].into_iter().flat_map(|it| [(it, true), (it, false)])
    {
        for mut fixture in Fixture::plain() {
            let (messages, bravo) = (fixture.messages_on_disk(), fixture.line_of("bravo"));
            let (head, tail) = (fixture.lines[..bravo].concat(), fixture.lines[bravo..].concat());
            fixture.write(&head);
            fixture.record();
            keeps.map_or_else(|| fixture.delete(), |length| fixture.write(&head[..length]));
            fixture.append(&tail);
            if is_recorded {
                fixture.record();
                assert!(fixture.baseline.divergence().is_some());
                assert_eq!(fixture.baseline.totals().messages, messages.len());
                fixture.delete();
            }
            fixture.loss();
            assert_eq!(fixture.restore()[0].kind, RepairKind::Joined);
            assert_eq!(fixture.messages_on_disk(), messages);
            assert_eq!(fixture.baseline.totals().messages, messages.len());
        }
    }
}

#[test]
fn turns_taken_from_a_cut_copy_come_after_the_turns_that_it_lacked() {
    for is_recorded in [true, false] {
        for mut fixture in Fixture::plain() {
            fixture.record();
            let before = fixture.messages_on_disk();
            fixture.lines.truncate(fixture.line_of("bravo"));
            for text in ["late", "later"] {
                fixture.lines.push(fixture.prompt_after(fixture.lines.len() - 1, text));
                fixture.write(fixture.lines.concat());
                if is_recorded && text == "late" {
                    fixture.record();
                }
            }
            assert_eq!(fixture.loss().surviving_messages, before.len());
            fixture.restore();
            assert_eq!(
                prompts(&fixture.messages_on_disk()),
                [prompts(&before), vec!["late", "later"]].concat()
            );
        }
    }
}

#[test]
fn a_turn_that_neither_the_vault_nor_the_tail_has_stays_a_loss() {
    for mut fixture in Fixture::plain() {
        fixture.write(fixture.lines[..fixture.line_of("bravo")].concat());
        fixture.record();
        fixture.write(fixture.prompt_after(fixture.lines.len() - 1, "tail"));
        assert!(!fixture.check().is_restorable);
        fixture.conversation.repair(&mut fixture.baseline).unwrap();
        assert_eq!(fixture.loss().detail, "the chain of records is broken");
        assert!(!fixture.check().is_repairable && fixture.text().contains("\"tail\""));
    }
}

#[test]
fn a_file_deleted_or_replaced_under_its_writer_is_still_recorded() {
    for is_replaced in [false, true] {
        let [_, mut fixture, _] = Fixture::plain();
        let (head, tail) = fixture.lines.split_at(fixture.line_of("bravo"));
        fixture.write(head.concat());
        let mut writer = fs::File::options().append(true).open(&fixture.file).unwrap();
        let mut recorder = Recorder::new(fixture.conversation.clone());
        recorder.record(&mut fixture.baseline).unwrap();
        fixture.delete();
        if is_replaced {
            fixture.write(head.concat());
        }
        recorder.record(&mut fixture.baseline).unwrap();
        for line in tail {
            writer.write_all(line.as_bytes()).unwrap();
            assert!(recorder.record(&mut fixture.baseline).unwrap());
        }
        assert!(fixture.baseline.divergence().is_some());
        fixture.restore();
        assert_eq!(fixture.text(), fixture.lines.concat());
    }
}

#[test]
fn a_turn_newer_than_the_vault_outlives_the_repair_of_an_older_one() {
    for mut fixture in Fixture::plain() {
        fixture.record();
        let next = fixture.prompt_after(fixture.lines.len() - 1, "next");
        fixture.write(fixture.text().replacen("\"alpha\"", "\"alpha", 1) + &next);
        fixture.restore();
        assert_eq!(fixture.text(), fixture.lines.concat() + &next);
    }
}
