//! Finding prompts, conversations and formats.

use std::fs;
use std::path::Path;

use rig_history::{Delivery, LooseFile, Mark, discover};
use rig_model::Explain;

use crate::desk::*;

#[test]
fn a_prompt_is_found_after_the_mark_and_a_reply_that_quotes_it_is_not() {
    for mut desk in Desk::plain() {
        let (conversation, mark) = (desk.conversation.clone(), desk.conversation.mark().unwrap());
        let find = |needle, mark| conversation.find_prompt(needle, mark).unwrap();
        let beginning = Mark::default();
        assert_eq!(
            (find("bravo", &beginning), find("bravo", &mark)),
            (Delivery::Sent, Delivery::Absent)
        );
        assert_eq!(find("SEEN[1]", &beginning), Delivery::Absent);

        desk.append(&desk.prompt_after(desk.lines.len() - 1, "[rig m-7] é"));
        assert_eq!(find("[rig m-7] é", &mark), Delivery::Sent);
        desk.record();
        desk.delete();
        assert_eq!(find("m-7", &mark), Delivery::Sent);
    }
}

#[test]
fn a_queued_prompt_is_sent_only_once_a_turn_absorbs_it() {
    let desk = Desk::new(CLAUDE);
    let find = |needle| desk.conversation.find_prompt(needle, &Mark::default()).unwrap();
    assert_eq!((find("task-id"), find("out1")), (Delivery::Absent, Delivery::Absent));
    desk.append("{\"type\":\"queue-operation\",\"operation\":\"enqueue\",\"content\":\"m-7\"}\n");
    assert_eq!(find("m-7"), Delivery::Queued);
    let attachment =
        r#""attachment":{"type":"queued_command","prompt":"m-7","commandMode":"prompt"}"#;
    desk.append(&format!(
        "{{\"parentUuid\":\"a\",\"uuid\":\"b\",\"type\":\"attachment\",{attachment}}}\n"
    ));
    assert_eq!(find("m-7"), Delivery::Sent);
}

#[test]
fn a_projects_conversations_are_listed_once_each() {
    for (sample, expected) in [
        (CLAUDE, vec![(CLAUDE.token, "alpha"), (CLAUDE_FORK.token, "delta")]),
        (CODEX, vec![(CODEX.token, "alpha"), (CODEX_FORK.token, "echo")]),
        (PI, vec![(PI.token, "alpha")]),
    ] {
        let desk = Desk::new(sample);
        let list = |project| {
            discover(desk.conversation.format, &desk.conversation.config_dir, Path::new(project))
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
        let desk = Desk::new(sample);
        let (loose, mut messages) = (LooseFile::open(&desk.file).unwrap(), Vec::new());
        loose.messages(into(&mut messages)).unwrap();
        assert!(loose.is_whole);
        assert_eq!(messages, desk.messages_on_disk());

        let copy = desk.root.path().join("saved.txt");
        fs::copy(&desk.file, &copy).unwrap();
        let loose = LooseFile::open(&copy).unwrap();
        assert_eq!((loose.runtime, loose.token), (sample.runtime, Some(desk.conversation.token)));
        assert_eq!(loose.is_whole, sample.runtime != "codex");

        fs::write(&copy, "{\"a\":1}\n").unwrap();
        assert_eq!(LooseFile::open(&copy).err().unwrap().code(), "not_a_transcript");
    }
}
