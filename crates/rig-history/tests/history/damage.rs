//! Each way in which a file is lost or spoilt, with and without a vault to put it back from.

use std::fs;

use rig_history::Condition;
use rig_model::{Explain, RepairKind};

use crate::desk::*;

type Damage = fn(&Desk);

fn replace_line(desk: &Desk, number: usize, text: &str) {
    desk.write([&desk.lines[..number].concat(), text, &desk.lines[number + 1..].concat()].concat());
}

/// Those that show in the file alone.
const EVIDENT: &[(&str, Damage)] = &[
    ("garbage", |desk| desk.write(b"\xff\xfe not json\n\x01\n")),
    ("head removed", |desk| desk.write(desk.lines[desk.line_of("bravo")..].concat())),
    ("line corrupt", |desk| replace_line(desk, desk.line_of("bravo"), "{\"x\":#\n")),
    ("line removed", |desk| replace_line(desk, desk.line_of("bravo"), "")),
    ("line zeroed", |desk| replace_line(desk, desk.line_of("bravo"), "\0\0\0\0\0\0")),
];

/// Those that only a record can show.
const SILENT: &[(&str, Damage)] = &[
    ("deleted", Desk::delete),
    ("folder removed", |desk| fs::remove_dir_all(&desk.conversation.config_dir).unwrap()),
    ("emptied", |desk| desk.write("")),
    ("header only", |desk| desk.write(&desk.lines[0])),
    ("cut at a line", |desk| desk.write(desk.lines[..desk.line_of("bravo")].concat())),
    ("cut in a line", |desk| {
        let end = desk.lines[..desk.line_of("bravo")].concat().len() + 50;
        desk.write(&desk.text()[..end]);
    }),
    ("message edited", |desk| desk.write(desk.text().replace("\"bravo\"", "\"bravi\""))),
    ("result edited", |desk| {
        desk.write(desk.text().replace("out1\"", "outX\"").replace("hi\\n", "ho\\n"))
    }),
    ("turns skipped", |desk| {
        let (format, bravo) = (desk.conversation.format, desk.line_of("bravo"));
        let line = format.relink(&desk.lines[bravo], &desk.lines[desk.line_of("alpha")]);
        replace_line(desk, bravo, &line.unwrap());
    }),
];

fn each_damage(damages: &[&[(&str, Damage)]], test: impl Fn(Desk, Damage)) {
    for (name, damage) in damages.concat() {
        for desk in Desk::plain() {
            println!("{name}: {}", desk.file.display());
            test(desk, damage);
        }
    }
}

#[test]
fn every_damage_is_found_and_put_right_byte_for_byte() {
    for is_seen_by_recorder in [false, true] {
        each_damage(&[EVIDENT, SILENT], |mut desk, damage| {
            desk.record();
            let (messages, tally) = (desk.messages_on_disk(), desk.baseline.tally().clone());
            damage(&desk);
            let damaged = fs::read(&desk.file).ok().filter(|bytes| !bytes.is_empty());
            if is_seen_by_recorder {
                desk.record();
            }
            assert_eq!(desk.loss().recorded_messages, Some(messages.len()));
            assert_eq!(desk.check().digest.latest, messages);

            let repair = desk.restore().remove(0);
            assert_eq!(
                repair.kind,
                damaged.as_ref().map_or(RepairKind::Restored, |_| RepairKind::Mended)
            );
            assert_eq!(repair.set_aside.map(|aside| fs::read(aside).unwrap()), damaged);
            assert_eq!((desk.text(), desk.baseline.tally()), (desk.lines.concat(), &tally));
        });
    }
}

#[test]
fn with_the_vault_gone_too_nothing_passes() {
    each_damage(&[EVIDENT, SILENT], |mut desk, damage| {
        desk.record();
        fs::remove_dir_all(&desk.conversation.vault).unwrap();
        damage(&desk);
        desk.record();
        assert!(!desk.check().is_restorable);
        assert_eq!(desk.conversation.repair(&mut desk.baseline).unwrap(), []);
        assert!(desk.loss().detail.ends_with("the vault's copy is damaged or gone"));
    });
}

#[test]
fn a_broken_chain_is_found_without_any_record() {
    each_damage(&[EVIDENT], |desk, damage| {
        damage(&desk);
        assert_eq!(desk.loss().recorded_messages, None);
    });
}

#[test]
fn a_loss_says_how_much_is_left_and_once_accepted_is_a_caveat() {
    for is_cut in [true, false] {
        for mut desk in Desk::plain() {
            desk.record();
            let (all, bravo) = (desk.messages_on_disk().len(), desk.line_of("bravo"));
            fs::remove_dir_all(&desk.conversation.vault).unwrap();
            if is_cut {
                desk.write(desk.lines[..bravo].concat());
            } else {
                replace_line(&desk, bravo, "");
            }
            let left = if is_cut { all - 2 } else { all - 1 };
            assert_eq!(
                (desk.loss().surviving_messages, desk.loss().recorded_messages),
                (left, Some(all))
            );

            assert!(desk.check().can_open);
            desk.conversation.accept_loss(&mut desk.baseline).unwrap();
            assert_eq!(desk.messages_on_disk().len(), left);
            desk.append(
                &desk.prompt_after(if is_cut { bravo - 1 } else { desk.lines.len() - 1 }, "next"),
            );
            desk.record();
            assert!(desk.assert_intact().caveats[0].starts_with("a loss was accepted"));

            desk.delete();
            desk.restore();
            assert_eq!(prompts(&desk.messages_on_disk()).last(), Some(&"next"));
        }
    }
}

#[test]
fn whichever_lines_are_lost_what_was_said_to_survive_does() {
    for sample in [CLAUDE, PI] {
        let (count, mut losses) = (Desk::new(sample).lines.len(), 0);
        for (first, second) in (1..count).flat_map(|first| [(first, first), (first, first + 3)]) {
            let mut desk = Desk::new(sample);
            let lines = desk.lines.iter().enumerate();
            let left = lines.filter(|it| it.0 != first && it.0 != second).map(|it| it.1.as_str());
            desk.write(left.collect::<String>());
            desk.record();
            desk.conversation.repair(&mut desk.baseline).unwrap();
            let Condition::Damaged(loss) = desk.check().condition else { continue };
            println!("{}: lines {first} and {second}: {loss}", sample.runtime);
            assert_ne!(loss.recorded_messages, Some(loss.surviving_messages));

            desk.conversation.accept_loss(&mut desk.baseline).unwrap();
            let finding = desk.assert_intact();
            assert!(finding.caveats.iter().any(|it| it.starts_with("a loss was accepted")));
            assert!(finding.digest.message_count >= loss.surviving_messages);
            losses += 1;
        }
        assert!(losses >= 5, "only {losses} in {}", sample.runtime);
    }
}

#[test]
fn a_bridge_leaves_out_a_result_whose_call_is_lost() {
    let [.., mut desk] = Desk::plain();
    let call = desk.line_of("run echo hi") + 1;
    replace_line(&desk, call, "");
    desk.conversation.accept_loss(&mut desk.baseline).unwrap();
    let record = |line: &str| serde_json::from_str::<serde_json::Value>(line).unwrap();
    let reply = record(desk.text().lines().nth(call + 1).unwrap());
    assert_eq!(reply["message"]["content"][0]["text"], "TOOL DONE");
    assert_eq!(reply["parentId"], record(&desk.lines[call - 1])["id"]);
}

#[test]
fn a_loss_cannot_be_accepted_where_the_runtime_would_refuse_the_file() {
    let [_, codex, pi] = Desk::plain();
    for mut desk in [codex, pi] {
        replace_line(&desk, 0, "{\n");
        assert!(!desk.check().can_open);
        assert_eq!(
            desk.conversation.accept_loss(&mut desk.baseline).unwrap_err().code(),
            "history_damaged"
        );
    }
}

#[test]
fn every_file_that_a_codex_fork_continues_is_checked_and_put_back() {
    for (number, keeps) in (0..3).flat_map(|number| [(number, None), (number, Some(3000))]) {
        let mut desk = Desk::recorded(CODEX_FORK);
        let (messages, file) =
            (desk.messages_on_disk(), files_in(&desk.conversation.config_dir).remove(number));
        match keeps {
            Some(length) => fs::write(&file, &fs::read(&file).unwrap()[..length]).unwrap(),
            None => fs::remove_file(file).unwrap(),
        }
        desk.loss();
        desk.restore();
        assert_eq!(desk.messages_on_disk(), messages);
    }
}

#[test]
fn a_lost_rewind_segment_does_not_fall_back_on_the_older_one() {
    let mut desk = Desk::recorded(CODEX);
    desk.delete();
    desk.record();
    assert!(matches!(desk.check().condition, Condition::Missing(_)));
    desk.restore();
    assert_eq!(desk.check().file, Some(desk.file));
}

#[test]
fn a_compaction_cut_off_before_its_summary_is_undone() {
    let mut desk = Desk::new(CLAUDE);
    let boundary = desk.lines.iter().position(|line| line.contains("compact_boundary")).unwrap();
    desk.write(desk.lines[..=boundary].concat());
    desk.record();
    assert_eq!(desk.loss().surviving_messages, 0);
    desk.restore();
    assert_eq!(desk.text(), desk.lines[..boundary].concat());
}

#[test]
fn a_leaf_left_on_a_rewound_branch_is_moved_to_the_newest() {
    let mut desk = Desk::new(CLAUDE);
    let charlie = desk.line_of("charlie");
    let stale = desk.conversation.format.point_at(&desk.lines[charlie - 1]).unwrap();
    desk.write([&*desk.lines[..charlie].concat(), &stale, &desk.lines[charlie]].concat());
    desk.record();
    assert!(desk.loss().detail.contains("another branch"));
    desk.restore();
    assert_eq!(prompts(&desk.messages_on_disk()).last(), Some(&"charlie"));
}

#[test]
fn a_lost_side_file_is_a_caveat_and_is_put_back() {
    let mut desk = Desk::recorded(CLAUDE);
    let files = files_in(&desk.file.with_extension(""));
    let read_all = || Vec::from_iter(files.iter().map(|file| fs::read(file).unwrap()));
    let before = read_all();
    fs::write(&files[0], &before[0][..500]).unwrap();
    fs::remove_file(&files[2]).unwrap();
    desk.record();
    let finding = desk.check();
    assert_eq!(finding.condition, Condition::Intact);
    assert!(
        finding.caveats.contains(&"gone or cut: 2 files of subagents or tool results".to_owned())
    );
    desk.restore();
    assert_eq!(read_all(), before);
}

#[test]
fn a_side_file_that_was_only_there_to_be_renamed_is_not_missed() {
    let mut desk = Desk::recorded(CLAUDE);
    let draft = desk.file.with_extension("").join("agent-1.meta.json.tmp.9f");
    fs::write(&draft, "{}\n").unwrap();
    desk.record();
    fs::rename(&draft, draft.with_file_name("agent-1.meta.json")).unwrap();
    desk.record();
    assert!(!desk.check().is_repairable);
}
