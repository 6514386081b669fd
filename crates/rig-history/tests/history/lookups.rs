//! Finding prompts, conversations and formats.

use std::fs;
use std::path::Path;

use rig_history::{PromptStatus, StandaloneTranscript, TranscriptPosition, discover};
use rig_model::Explain;

use crate::fixture::*;

#[test]
fn a_prompt_is_found_after_the_mark_and_a_reply_that_quotes_it_is_not() {
    for mut fixture in Fixture::plain() {
        let (conversation, mark) =
            (fixture.conversation.clone(), fixture.conversation.end_position().unwrap());
        let find = |needle, mark| conversation.find_prompt(needle, mark).unwrap();
        let beginning = TranscriptPosition::default();
        assert_eq!(
            (find("bravo", &beginning), find("bravo", &mark)),
            (PromptStatus::Sent, PromptStatus::Absent)
        );
        assert_eq!(find("SEEN[1]", &beginning), PromptStatus::Absent);

        fixture.append(&fixture.prompt_after(fixture.lines.len() - 1, "[rig m-7] é"));
        assert_eq!(find("[rig m-7] é", &mark), PromptStatus::Sent);
        fixture.record();
        fixture.delete();
        assert_eq!(find("m-7", &mark), PromptStatus::Sent);
    }
}

#[test]
fn a_queued_prompt_is_sent_only_once_a_turn_absorbs_it() {
    let fixture = Fixture::new(CLAUDE);
    let find =
        |needle| fixture.conversation.find_prompt(needle, &TranscriptPosition::default()).unwrap();
    assert_eq!((find("task-id"), find("out1")), (PromptStatus::Absent, PromptStatus::Absent));
    fixture
        .append("{\"type\":\"queue-operation\",\"operation\":\"enqueue\",\"content\":\"m-7\"}\n");
    assert_eq!(find("m-7"), PromptStatus::Queued);
    let attachment =
        r#""attachment":{"type":"queued_command","prompt":"m-7","commandMode":"prompt"}"#;
    fixture.append(&format!(
        "{{\"parentUuid\":\"a\",\"uuid\":\"b\",\"type\":\"attachment\",{attachment}}}\n"
    ));
    assert_eq!(find("m-7"), PromptStatus::Sent);
}

#[test]
fn a_projects_conversations_are_listed_once_each() {
    for (sample, expected) in [
        (CLAUDE, vec![(CLAUDE.id, "alpha"), (CLAUDE_FORK.id, "delta")]),
        (CODEX, vec![(CODEX.id, "alpha"), (CODEX_FORK.id, "echo")]),
        (PI, vec![(PI.id, "alpha")]),
    ] {
        let fixture = Fixture::new(sample);
        let list = |project| {
            discover(
                fixture.conversation.format,
                &fixture.conversation.config_dir,
                Path::new(project),
            )
        };
        let found = list("/srv/shop");
        let mut found = Vec::from_iter(
            found
                .iter()
                .map(|it| (it.token.as_str(), it.first_prompt.as_ref().unwrap().unredacted())),
        );
        found.sort_unstable();
        assert_eq!(found, expected);
        // Its slug is the same.
        assert_eq!(list("/srv-shop"), []);
    }
}

#[test]
fn a_loose_file_is_recognised_under_any_name() {
    for sample in [CLAUDE, CODEX_FORK, PI] {
        let fixture = Fixture::new(sample);
        let (loose, mut messages) =
            (StandaloneTranscript::open(&fixture.file).unwrap(), Vec::new());
        loose.messages(into(&mut messages)).unwrap();
        assert!(loose.is_whole);
        assert_eq!(messages, fixture.messages_on_disk());

        let copy = fixture.root.path().join("saved.txt");
        fs::copy(&fixture.file, &copy).unwrap();
        let loose = StandaloneTranscript::open(&copy).unwrap();
        assert_eq!(
            (loose.runtime, loose.token),
            (sample.runtime, Some(fixture.conversation.token))
        );
        assert_eq!(loose.is_whole, sample.runtime != "codex");

        fs::write(&copy, "{\"a\":1}\n").unwrap();
        assert_eq!(StandaloneTranscript::open(&copy).err().unwrap().code(), "not_a_transcript");
    }
}
