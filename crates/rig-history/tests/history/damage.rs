//! Each way in which a file is lost or spoilt, with and without a vault to put it back from.

use std::fs;

use rig_history::HistoryCondition;
use rig_model::{Explain, RepairKind};

use crate::fixture::*;

type Damage = fn(&Fixture);

fn replace_line(fixture: &Fixture, number: usize, text: &str) {
    fixture.write(
        [&fixture.lines[..number].concat(), text, &fixture.lines[number + 1..].concat()].concat(),
    );
}

/// Those that show in the file alone.
const EVIDENT: &[(&str, Damage)] = &[
    ("garbage", |fixture| fixture.write(b"\xff\xfe not json\n\x01\n")),
    ("head removed", |fixture| fixture.write(fixture.lines[fixture.line_of("bravo")..].concat())),
    ("line corrupt", |fixture| replace_line(fixture, fixture.line_of("bravo"), "{\"x\":#\n")),
    ("line removed", |fixture| replace_line(fixture, fixture.line_of("bravo"), "")),
    ("line zeroed", |fixture| replace_line(fixture, fixture.line_of("bravo"), "\0\0\0\0\0\0")),
];

/// Those that only a record can show.
const SILENT: &[(&str, Damage)] = &[
    ("deleted", Fixture::delete),
    ("folder removed", |fixture| fs::remove_dir_all(&fixture.conversation.config_dir).unwrap()),
    ("emptied", |fixture| fixture.write("")),
    ("header only", |fixture| fixture.write(&fixture.lines[0])),
    ("cut at a line", |fixture| fixture.write(fixture.lines[..fixture.line_of("bravo")].concat())),
    ("cut in a line", |fixture| {
        let end = fixture.lines[..fixture.line_of("bravo")].concat().len() + 50;
        fixture.write(&fixture.text()[..end]);
    }),
    ("message edited", |fixture| fixture.write(fixture.text().replace("\"bravo\"", "\"bravi\""))),
    ("result edited", |fixture| {
        fixture.write(fixture.text().replace("out1\"", "outX\"").replace("hi\\n", "ho\\n"))
    }),
    ("turns skipped", |fixture| {
        let (format, bravo) = (fixture.conversation.format, fixture.line_of("bravo"));
        let line = format.relink(&fixture.lines[bravo], &fixture.lines[fixture.line_of("alpha")]);
        replace_line(fixture, bravo, &line.unwrap());
    }),
];

fn each_damage(damages: &[&[(&str, Damage)]], test: impl Fn(Fixture, Damage)) {
    for (name, damage) in damages.concat() {
        for fixture in Fixture::plain() {
            println!("{name}: {}", fixture.file.display());
            test(fixture, damage);
        }
    }
}

#[test]
fn every_damage_is_found_and_put_right_byte_for_byte() {
    for is_seen_by_recorder in [false, true] {
        each_damage(&[EVIDENT, SILENT], |mut fixture, damage| {
            fixture.record();
            let (messages, totals) =
                (fixture.messages_on_disk(), fixture.baseline.totals().clone());
            damage(&fixture);
            let damaged = fs::read(&fixture.file).ok().filter(|bytes| !bytes.is_empty());
            if is_seen_by_recorder {
                fixture.record();
            }
            assert_eq!(fixture.loss().recorded_messages, Some(messages.len()));
            assert_eq!(fixture.check().digest.latest, messages);

            let repair = fixture.restore().remove(0);
            assert_eq!(
                repair.kind,
                damaged.as_ref().map_or(RepairKind::Restored, |_| RepairKind::Mended)
            );
            assert_eq!(repair.set_aside.map(|aside| fs::read(aside).unwrap()), damaged);
            assert_eq!(
                (fixture.text(), fixture.baseline.totals()),
                (fixture.lines.concat(), &totals)
            );
        });
    }
}

#[test]
fn with_the_vault_gone_too_nothing_passes() {
    each_damage(&[EVIDENT, SILENT], |mut fixture, damage| {
        fixture.record();
        fs::remove_dir_all(&fixture.conversation.vault).unwrap();
        damage(&fixture);
        fixture.record();
        assert!(!fixture.check().is_restorable);
        assert_eq!(fixture.conversation.repair(&mut fixture.baseline).unwrap(), []);
        assert!(fixture.loss().detail.ends_with("the vault's copy is damaged or gone"));
    });
}

#[test]
fn a_broken_chain_is_found_without_any_record() {
    each_damage(&[EVIDENT], |fixture, damage| {
        damage(&fixture);
        assert_eq!(fixture.loss().recorded_messages, None);
    });
}

#[test]
fn a_loss_says_how_much_is_left_and_once_accepted_is_a_caveat() {
    for is_cut in [true, false] {
        for mut fixture in Fixture::plain() {
            fixture.record();
            let (all, bravo) = (fixture.messages_on_disk().len(), fixture.line_of("bravo"));
            fs::remove_dir_all(&fixture.conversation.vault).unwrap();
            if is_cut {
                fixture.write(fixture.lines[..bravo].concat());
            } else {
                replace_line(&fixture, bravo, "");
            }
            let left = if is_cut { all - 2 } else { all - 1 };
            assert_eq!(
                (fixture.loss().surviving_messages, fixture.loss().recorded_messages),
                (left, Some(all))
            );

            assert!(fixture.check().can_open);
            fixture.conversation.accept_loss(&mut fixture.baseline).unwrap();
            assert_eq!(fixture.messages_on_disk().len(), left);
            fixture.append(
                &fixture
                    .prompt_after(if is_cut { bravo - 1 } else { fixture.lines.len() - 1 }, "next"),
            );
            fixture.record();
            assert!(fixture.assert_intact().caveats[0].starts_with("a loss was accepted"));

            fixture.delete();
            fixture.restore();
            assert_eq!(prompts(&fixture.messages_on_disk()).last(), Some(&"next"));
        }
    }
}

#[test]
fn whichever_lines_are_lost_what_was_said_to_survive_does() {
    for sample in [CLAUDE, PI] {
        let (count, mut losses) = (Fixture::new(sample).lines.len(), 0);
        for (first, second) in (1..count).flat_map(|first| [(first, first), (first, first + 3)]) {
            let mut fixture = Fixture::new(sample);
            let lines = fixture.lines.iter().enumerate();
            let left = lines.filter(|it| it.0 != first && it.0 != second).map(|it| it.1.as_str());
            fixture.write(left.collect::<String>());
            fixture.record();
            fixture.conversation.repair(&mut fixture.baseline).unwrap();
            let HistoryCondition::Damaged(loss) = fixture.check().condition else { continue };
            println!("{}: lines {first} and {second}: {loss}", sample.runtime);
            assert_ne!(loss.recorded_messages, Some(loss.surviving_messages));

            fixture.conversation.accept_loss(&mut fixture.baseline).unwrap();
            let report = fixture.assert_intact();
            assert!(report.caveats.iter().any(|it| it.starts_with("a loss was accepted")));
            assert!(report.digest.message_count >= loss.surviving_messages);
            losses += 1;
        }
        assert!(losses >= 5, "only {losses} in {}", sample.runtime);
    }
}

#[test]
fn a_bridge_leaves_out_a_result_whose_call_is_lost() {
    let [.., mut fixture] = Fixture::plain();
    let call = fixture.line_of("run echo hi") + 1;
    replace_line(&fixture, call, "");
    fixture.conversation.accept_loss(&mut fixture.baseline).unwrap();
    let record = |line: &str| serde_json::from_str::<serde_json::Value>(line).unwrap();
    let reply = record(fixture.text().lines().nth(call + 1).unwrap());
    assert_eq!(reply["message"]["content"][0]["text"], "TOOL DONE");
    assert_eq!(reply["parentId"], record(&fixture.lines[call - 1])["id"]);
}

#[test]
fn a_loss_cannot_be_accepted_where_the_runtime_would_refuse_the_file() {
    let [_, codex, pi] = Fixture::plain();
    for mut fixture in [codex, pi] {
        replace_line(&fixture, 0, "{\n");
        assert!(!fixture.check().can_open);
        assert_eq!(
            fixture.conversation.accept_loss(&mut fixture.baseline).unwrap_err().code(),
            "history_damaged"
        );
    }
}

#[test]
fn every_file_that_a_codex_fork_continues_is_checked_and_put_back() {
    for (number, keeps) in (0..3).flat_map(|number| [(number, None), (number, Some(3000))]) {
        let mut fixture = Fixture::recorded(CODEX_FORK);
        let (messages, file) =
            (fixture.messages_on_disk(), files_in(&fixture.conversation.config_dir).remove(number));
        match keeps {
            Some(length) => fs::write(&file, &fs::read(&file).unwrap()[..length]).unwrap(),
            None => fs::remove_file(file).unwrap(),
        }
        fixture.loss();
        fixture.restore();
        assert_eq!(fixture.messages_on_disk(), messages);
    }
}

#[test]
fn a_lost_rewind_segment_does_not_fall_back_on_the_older_one() {
    let mut fixture = Fixture::recorded(CODEX);
    fixture.delete();
    fixture.record();
    assert!(matches!(fixture.check().condition, HistoryCondition::Missing(_)));
    fixture.restore();
    assert_eq!(fixture.check().file, Some(fixture.file));
}

#[test]
fn a_compaction_cut_off_before_its_summary_is_undone() {
    let mut fixture = Fixture::new(CLAUDE);
    let boundary = fixture.lines.iter().position(|line| line.contains("compact_boundary")).unwrap();
    fixture.write(fixture.lines[..=boundary].concat());
    fixture.record();
    assert_eq!(fixture.loss().surviving_messages, 0);
    fixture.restore();
    assert_eq!(fixture.text(), fixture.lines[..boundary].concat());
}

#[test]
fn a_leaf_left_on_a_rewound_branch_is_moved_to_the_newest() {
    let mut fixture = Fixture::new(CLAUDE);
    let charlie = fixture.line_of("charlie");
    let stale = fixture.conversation.format.point_at(&fixture.lines[charlie - 1]).unwrap();
    fixture.write([&*fixture.lines[..charlie].concat(), &stale, &fixture.lines[charlie]].concat());
    fixture.record();
    assert!(fixture.loss().detail.contains("another branch"));
    fixture.restore();
    assert_eq!(prompts(&fixture.messages_on_disk()).last(), Some(&"charlie"));
}

#[test]
fn a_lost_side_file_is_a_caveat_and_is_put_back() {
    let mut fixture = Fixture::recorded(CLAUDE);
    let files = files_in(&fixture.file.with_extension(""));
    let read_all = || Vec::from_iter(files.iter().map(|file| fs::read(file).unwrap()));
    let before = read_all();
    fs::write(&files[0], &before[0][..500]).unwrap();
    fs::remove_file(&files[2]).unwrap();
    fixture.record();
    let report = fixture.check();
    assert_eq!(report.condition, HistoryCondition::Intact);
    assert!(
        report.caveats.contains(&"gone or cut: 2 files of subagents or tool results".to_owned())
    );
    fixture.restore();
    assert_eq!(read_all(), before);
}

#[test]
fn a_side_file_that_was_only_there_to_be_renamed_is_not_missed() {
    let mut fixture = Fixture::recorded(CLAUDE);
    let staged = fixture.file.with_extension("").join("agent-1.meta.json.tmp.9f");
    fs::write(&staged, "{}\n").unwrap();
    fixture.record();
    fs::rename(&staged, staged.with_file_name("agent-1.meta.json")).unwrap();
    fixture.record();
    assert!(!fixture.check().is_repairable);
}
