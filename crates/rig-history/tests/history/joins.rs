//! A file that lost records and then grew: no turn from before or after may be lost.

use std::fs;
use std::io::Write;

use rig_history::Recorder;
use rig_model::RepairKind;

use crate::desk::*;

#[test]
fn a_tail_written_after_a_deletion_or_a_cut_is_joined() {
    for (keeps, is_recorded) in
        [None, Some(0), Some(2500)].into_iter().flat_map(|it| [(it, true), (it, false)])
    {
        for mut desk in Desk::plain() {
            let (messages, bravo) = (desk.messages_on_disk(), desk.line_of("bravo"));
            let (head, tail) = (desk.lines[..bravo].concat(), desk.lines[bravo..].concat());
            desk.write(&head);
            desk.record();
            keeps.map_or_else(|| desk.delete(), |length| desk.write(&head[..length]));
            desk.append(&tail);
            if is_recorded {
                desk.record();
                assert!(desk.baseline.divergence().is_some());
                assert_eq!(desk.baseline.tally().messages, messages.len());
                desk.delete();
            }
            desk.loss();
            assert_eq!(desk.restore()[0].kind, RepairKind::Joined);
            assert_eq!(desk.messages_on_disk(), messages);
            assert_eq!(desk.baseline.tally().messages, messages.len());
        }
    }
}

#[test]
fn turns_taken_from_a_cut_copy_come_after_the_turns_that_it_lacked() {
    for is_recorded in [true, false] {
        for mut desk in Desk::plain() {
            desk.record();
            let before = desk.messages_on_disk();
            desk.lines.truncate(desk.line_of("bravo"));
            for text in ["late", "later"] {
                desk.lines.push(desk.prompt_after(desk.lines.len() - 1, text));
                desk.write(desk.lines.concat());
                if is_recorded && text == "late" {
                    desk.record();
                }
            }
            assert_eq!(desk.loss().surviving_messages, before.len());
            desk.restore();
            assert_eq!(
                prompts(&desk.messages_on_disk()),
                [prompts(&before), vec!["late", "later"]].concat()
            );
        }
    }
}

#[test]
fn a_turn_that_neither_the_vault_nor_the_tail_has_stays_a_loss() {
    for mut desk in Desk::plain() {
        desk.write(desk.lines[..desk.line_of("bravo")].concat());
        desk.record();
        desk.write(desk.prompt_after(desk.lines.len() - 1, "tail"));
        assert!(!desk.check().is_restorable);
        desk.conversation.repair(&mut desk.baseline).unwrap();
        assert_eq!(desk.loss().detail, "the chain of records is broken");
        assert!(!desk.check().is_repairable && desk.text().contains("\"tail\""));
    }
}

#[test]
fn a_file_deleted_or_replaced_under_its_writer_is_still_recorded() {
    for is_replaced in [false, true] {
        let [_, mut desk, _] = Desk::plain();
        let (head, tail) = desk.lines.split_at(desk.line_of("bravo"));
        desk.write(head.concat());
        let mut writer = fs::File::options().append(true).open(&desk.file).unwrap();
        let mut recorder = Recorder::new(desk.conversation.clone());
        recorder.record(&mut desk.baseline).unwrap();
        desk.delete();
        if is_replaced {
            desk.write(head.concat());
        }
        recorder.record(&mut desk.baseline).unwrap();
        for line in tail {
            writer.write_all(line.as_bytes()).unwrap();
            assert!(recorder.record(&mut desk.baseline).unwrap());
        }
        assert!(desk.baseline.divergence().is_some());
        desk.restore();
        assert_eq!(desk.text(), desk.lines.concat());
    }
}

#[test]
fn a_turn_newer_than_the_vault_outlives_the_repair_of_an_older_one() {
    for mut desk in Desk::plain() {
        desk.record();
        let next = desk.prompt_after(desk.lines.len() - 1, "next");
        desk.write(desk.text().replacen("\"alpha\"", "\"alpha", 1) + &next);
        desk.restore();
        assert_eq!(desk.text(), desk.lines.concat() + &next);
    }
}
