//! What runtimes do in normal use raises no alarm and needs no repair.

use std::fs;
use std::path::Path;

use rig_history::Condition;
use rig_model::TurnError;

use crate::desk::*;

#[test]
fn a_conversation_is_intact_after_every_line_that_its_runtime_wrote() {
    for sample in [CLAUDE, CLAUDE_FORK, CODEX, CODEX_FORK, PI] {
        let mut desk = Desk::new(sample);
        desk.write("");
        for line in desk.lines.clone() {
            desk.append(&line);
            desk.record();
            let finding = desk.check();
            let is_half_done = line.contains("compact_boundary")
                || sample.token == CLAUDE_FORK.token && desk.baseline.tally().messages == 0;
            match finding.condition {
                Condition::NeverUsed => assert_eq!(desk.baseline.tally().messages, 0),
                Condition::Intact => assert!(!finding.is_repairable, "{line}"),
                other => assert!(is_half_done, "{other:?} after {line}"),
            }
            assert_eq!(desk.baseline.divergence(), None);
        }
        desk.assert_intact();
    }
}

#[test]
fn the_live_branch_leaves_out_what_was_rewound_and_the_runtimes_own_notes() {
    let claude = ["alpha", "PARALLEL", "PREAD", "SUBAGENT", "RUNBASH seq 1 40000"];
    let claude_rest = ["RUNWRITE /srv/shop/n.txt", "ERR400", "SLOW9", "bravo", "charlie", "delta"];
    let codex = ["alpha", "RUN: echo hi", "PATCH: p.txt", "ERR401", "bravo", "charlie", "delta"];
    let pi = ["alpha", "run echo hi", "patch q.txt", "err401", "bravo", "charlie", "delta"];
    for (sample, expected, written, unanswered) in [
        (CLAUDE, [&claude[..], &claude_rest, &["RUNBASH sleep 60"]].concat(), "n.txt", "sleep 60"),
        (CODEX_FORK, [&codex[..], &["echo", "RUN: sleep 60"]].concat(), "p.txt", "sleep 60"),
        (PI, [&pi[..], &["RUN: sleep 9"]].concat(), "q.txt", "sleep 9"),
    ] {
        let desk = Desk::recorded(sample);
        let digest = desk.assert_intact().digest;
        assert_eq!(prompts(&digest.latest), expected);
        assert_eq!(digest.latest, desk.messages_on_disk());
        assert!(digest.is_compacted && desk.baseline.tally().turn_is_open);
        assert_eq!(
            Vec::from_iter(digest.touched_files),
            [(Path::new("/srv/shop").join(written), 1)]
        );
        assert_eq!(
            Vec::from_iter(digest.unanswered.iter().map(|call| call.input.unredacted())),
            [unanswered]
        );
    }
}

#[test]
fn the_context_is_the_summary_what_was_kept_and_what_came_since() {
    for sample in [CLAUDE, CLAUDE_FORK, CODEX, PI] {
        let (desk, mut context) = (Desk::recorded(sample), Vec::new());
        desk.conversation.context(&desk.baseline, into(&mut context)).unwrap();
        let prompts = prompts(&context);
        assert!(prompts.contains(&"delta") && !prompts.contains(&"alpha"), "{prompts:?}");
        assert!(prompts.iter().any(|summary| summary.len() > 100), "{prompts:?}");
    }
}

#[test]
fn a_failed_turn_is_tallied_until_the_next_one() {
    for (sample, error) in [(CLAUDE, TurnError::Other), (PI, TurnError::LoginLost)] {
        let mut desk = Desk::new(sample);
        let failure = desk
            .lines
            .iter()
            .position(|it| it.contains("API Error") || it.contains("errorMessage"));
        let (failed, later) = desk.lines.split_at(failure.unwrap() + 1);
        let later = later.concat();
        desk.write(failed.concat());
        desk.record();
        assert_eq!(
            (desk.baseline.tally().last_error, desk.baseline.tally().turn_is_open),
            (Some(error), false)
        );
        desk.append(&later);
        desk.record();
        assert_eq!(desk.baseline.tally().last_error, None);
    }
}

#[test]
fn a_conversation_without_a_prompt_was_never_used() {
    let cleared = Desk::recorded(CLAUDE_CLEARED);
    assert_eq!(cleared.check().condition, Condition::NeverUsed);
    for desk in Desk::plain() {
        desk.delete();
        assert_eq!((desk.check().condition, desk.check().file), (Condition::NeverUsed, None));
    }
}

#[test]
fn a_torn_line_is_a_caveat_also_once_the_runtime_has_gone_on_after_it() {
    for mut desk in Desk::plain() {
        desk.record();
        let next = desk.prompt_after(desk.lines.len() - 1, "next");
        desk.append(&next[..40]);
        assert!(!desk.record());
        assert_eq!(
            desk.assert_intact().caveats,
            ["the runtime will skip 1 torn or unreadable line"]
        );
        desk.append(&format!("\n{next}\0\0\0\0"));
        desk.record();
        assert_eq!(prompts(&desk.assert_intact().digest.latest).last(), Some(&"next"));
    }
}

#[test]
fn half_a_surrogate_pair_is_no_damage() {
    let [mut desk, ..] = Desk::plain();
    desk.write(desk.text().replace("\"bravo\"", r#""bravo\ud83d""#));
    desk.record();
    assert_eq!(prompts(&desk.assert_intact().digest.latest).last(), Some(&"bravo\u{fffd}"));
}

#[test]
fn a_file_that_was_respelt_keeps_every_message() {
    for mut desk in Desk::plain() {
        desk.record();
        let receipt = desk.check().fingerprints;
        desk.write(desk.text().replace("}\n", ", \"migrated\": true}\n"));
        assert_eq!(
            desk.assert_intact().caveats,
            ["the transcript was rewritten, and every message survives"]
        );
        desk.record();
        assert!(desk.assert_intact().caveats.is_empty() && desk.baseline.divergence().is_none());
        assert!(desk.conversation.vault_holds(&receipt).unwrap());
    }
}

#[test]
fn codex_may_compress_and_archive_its_files() {
    let mut desk = Desk::recorded(CODEX_FORK);
    let archive = desk.conversation.config_dir.join("archived_sessions");
    fs::create_dir(&archive).unwrap();
    for file in files_in(&desk.conversation.config_dir) {
        let packed = zstd::encode_all(fs::File::open(&file).unwrap(), 1).unwrap();
        fs::write(archive.join(file.file_name().unwrap()).with_extension("jsonl.zst"), packed)
            .unwrap();
        fs::remove_file(file).unwrap();
    }
    let packed = desk.assert_intact().file.unwrap();
    desk.record();
    assert_eq!(desk.baseline.divergence(), None);
    assert_eq!(desk.conversation.config_dir.join(desk.baseline.main_file().unwrap()), packed);

    fs::write(&packed, &fs::read(&packed).unwrap()[..900]).unwrap();
    desk.restore();
    assert_eq!(fs::read_to_string(packed.with_extension("")).unwrap(), desk.lines.concat());
}

#[test]
fn a_twin_under_another_project_is_never_taken_for_the_conversation() {
    for mut desk in [Desk::recorded(CLAUDE), Desk::recorded(PI)] {
        let twin =
            desk.file.parent().unwrap().with_file_name("-a").join(desk.file.file_name().unwrap());
        let other = desk.lines[..desk.line_of("alpha") + 1].concat().replace("alpha", "twin");
        fs::create_dir(twin.parent().unwrap()).unwrap();
        fs::write(&twin, &other).unwrap();
        assert_eq!(desk.assert_intact().file.as_ref(), Some(&desk.file));

        desk.delete();
        desk.record();
        assert!(matches!(desk.check().condition, Condition::Missing(_)));
        desk.restore();
        assert_eq!((desk.text(), fs::read_to_string(twin).unwrap()), (desk.lines.concat(), other));
    }
}

#[test]
fn claude_codes_leaf_may_be_a_parallel_call_or_a_chosen_earlier_turn() {
    let [desk, ..] = Desk::plain();
    let all = desk.messages_on_disk();
    let pointer = |text: &str| {
        let leaf = desk.lines.iter().find(|line| line.contains(text)).unwrap();
        desk.conversation.format.point_at(leaf).unwrap()
    };
    desk.append(&pointer("\"content\":\"out2\""));
    assert_eq!(desk.assert_intact().digest.latest, all);
    desk.append(&pointer("SEEN[1]").replace('}', ",\"explicit\":true}"));
    assert_eq!(prompts(&desk.assert_intact().digest.latest), ["alpha"]);
}

#[test]
fn a_digest_has_the_last_messages_of_the_branch_after_a_long_rewind() {
    let [mut desk, ..] = Desk::plain();
    let (fork, before) = (desk.lines.len() - 1, desk.messages_on_disk());
    for turn in 0..300 {
        desk.lines.push(desk.prompt_after(desk.lines.len() - 1, &format!("turn-{turn}")));
    }
    desk.write(desk.lines.concat());
    let digest = desk.assert_intact().digest;
    assert_eq!((digest.latest.len(), digest.latest[119].text.unredacted()), (120, "turn-299"));
    desk.append(&desk.prompt_after(fork, "again"));
    assert_eq!(desk.assert_intact().digest.latest[..before.len()], before);
}

#[test]
fn recorded_bytes_in_a_new_format_are_unknown_and_neither_damaged_nor_unused() {
    for mut desk in Desk::plain() {
        desk.write("{\"kind\":\"turn\",\"words\":\"alpha\"}\n");
        desk.record();
        assert_eq!(desk.check().condition, Condition::UnknownFormat);
        desk.delete();
        desk.conversation.repair(&mut desk.baseline).unwrap();
        assert_eq!(desk.check().condition, Condition::UnknownFormat);
    }
}
