//! Whatever a runtime loads is read: older forms, other kinds of prompt, and files that have moved.

use std::fs;
use std::path::Path;

use rig_history::discover;
use serde_json::{Value, json};

use crate::fixture::*;

/// By Claude Code 2.1.30, which gives no reason for the end of a reply.
const OLDER_CLAUDE: Sample =
    Sample { runtime: "claude-code", id: "76f937be-f896-4261-abca-2a8495794c35" };
/// Commands, a skill, an image and a paste in `/srv/old`, and then `/cd` to `/srv/new`.
const MOVED_CLAUDE: Sample =
    Sample { runtime: "claude-code", id: "300a2ae4-f2ae-48ef-97b2-0919c9378ded" };
/// Forked and rewound in Codex 0.110, and then given a turn in the pinned Codex.
const OLDER_CODEX: Sample = Sample { runtime: "codex", id: "01a2cb22-04ef-71a0-9967-40aec2b99de3" };
const OLDER_CODEX_PROMPTS: [&str; 5] =
    ["what is this", "<b>x</b> PATCH: q.txt", "in fork", "kept", "PATCH: z.txt"];

/// The first prompt of the fixture's conversation, if it is listed for `project`.
fn listed(fixture: &Fixture, project: &str) -> Option<String> {
    let conversation = &fixture.conversation;
    let found = discover(conversation.format, &conversation.config_dir, Path::new(project));
    let found = found.into_iter().find(|it| it.token == conversation.token)?;
    Some(found.first_prompt?.unredacted().to_owned())
}

fn records(fixture: &Fixture) -> Vec<Value> {
    fixture.text().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn write_records(fixture: &Fixture, records: &[Value]) {
    fixture.write(records.iter().map(|record| format!("{record}\n")).collect::<String>());
}

/// Whether the last turn is open, if the file ends with the last line that holds `text`.
fn is_open_after(fixture: &Fixture, text: &str) -> bool {
    let last = fixture.lines.iter().rposition(|line| line.contains(text)).unwrap();
    fixture.write(fixture.lines[..=last].concat());
    fixture.assert_intact().digest.turn_is_open
}

#[test]
fn a_prompt_reads_as_it_was_typed_and_the_context_holds_it_as_it_is_sent() {
    let fixture = Fixture::new(MOVED_CLAUDE);
    let typed = [
        "/greet the heron",
        "/sk",
        "[Image #1]",
        "!echo hi",
        "a\nb\nc\nd\ne",
        "/init",
        "after move",
    ];
    assert_eq!(prompts(&fixture.messages_on_disk()), typed);
    assert_eq!(prompts(&fixture.check().digest.latest).last(), typed.last());
    let mut context = Vec::new();
    fixture.conversation.context(&fixture.baseline, into(&mut context)).unwrap();
    let sent = prompts(&context);
    assert!(sent[0].starts_with("<command-message>greet<"), "{sent:?}");
    assert_eq!((sent.len(), sent[2]), (typed.len(), typed[2]));
}

#[test]
fn what_an_editor_or_a_skill_adds_is_no_part_of_a_prompt() {
    let text = |text: &str| json!({"type": "text", "text": text});
    let image = json!({"type": "image", "data": "AAAA"});
    let skill = "<skill name=\"sk\" location=\"/s/SKILL.md\">\nA body\n</skill>\n\ndo it";
    let request = "# Context from my IDE setup:\n\n## Open tabs:\n- a.rs\n\n## My request for Codex:\ndo it\n";
    let fixtures = Fixture::plain();
    let [claude, codex, pi] = &fixtures;
    for (fixture, content, typed) in [
        (claude, json!([text("<ide_opened_file>a.rs</ide_opened_file>"), text("do it")]), "do it"),
        (claude, json!([image]), "[Image]"),
        (codex, json!([text(request)]), "do it"),
        (pi, json!([text(skill)]), "/skill:sk do it"),
        (pi, json!([text(""), image]), "[Image]"),
    ] {
        fixture.write(fixture.lines.concat());
        let mut records = records(fixture);
        let first = &mut records[fixture.line_of("alpha")];
        let body = if first.get("payload").is_some() { "payload" } else { "message" };
        first[body]["content"] = content;
        write_records(fixture, &records);
        assert_eq!(listed(fixture, "/srv/shop").unwrap(), typed);
    }
}

#[test]
fn a_moved_conversation_is_listed_where_it_began_and_where_it_is() {
    let fixture = Fixture::new(MOVED_CLAUDE);
    for is_used_since in [true, false] {
        if !is_used_since {
            fixture.write(fixture.lines[..fixture.line_of("after move")].concat());
        }
        for project in ["/srv/old", "/srv/new"] {
            assert_eq!(listed(&fixture, project).unwrap(), "/greet the heron");
        }
        assert_eq!(listed(&fixture, "/srv-new"), None);
    }
}

#[test]
fn an_older_claude_code_turn_is_cut_off_only_if_it_was() {
    let fixture = Fixture::new(OLDER_CLAUDE);
    assert_eq!(listed(&fixture, "/srv/old").unwrap(), "/greet the heron");
    assert!(!is_open_after(&fixture, "Tool finished."));
    for last in ["Greet the heron warmly\\n", "RUNBASH", "\"tool_use\"", "\"tool_result\""] {
        assert!(is_open_after(&fixture, last), "{last}");
    }
}

#[test]
fn a_shell_command_awaits_a_reply_only_in_a_version_that_gives_one() {
    let mut fixture = Fixture::new(MOVED_CLAUDE);
    let output = "\"content\":\"<bash-stdout>";
    assert!(is_open_after(&fixture, output));
    fixture.lines.iter_mut().for_each(|line| *line = line.replace("turnOrigin", "other"));
    assert!(!is_open_after(&fixture, output));
}

#[test]
fn an_older_codex_fork_holds_neither_rewound_turns_nor_notes_as_prompts() {
    let mut fixture = Fixture::recorded(OLDER_CODEX);
    assert_eq!(listed(&fixture, "/srv/old").unwrap(), OLDER_CODEX_PROMPTS[0]);
    assert_eq!(prompts(&fixture.messages_on_disk()), OLDER_CODEX_PROMPTS);
    assert!(fixture.assert_intact().digest.touched_files.contains_key(Path::new("/srv/old/z.txt")));

    fixture.write(fixture.lines[..fixture.line_of("kept")].concat());
    fixture.restore();
    assert_eq!(fixture.text(), fixture.lines.concat());
}

#[test]
fn a_migration_that_drops_rewound_turns_loses_nothing() {
    let fixture = Fixture::recorded(OLDER_CODEX);
    fixture.write(include_str!("../fixtures/codex-migrated.jsonl"));
    fixture.assert_intact();
    assert_eq!(prompts(&fixture.messages_on_disk()), OLDER_CODEX_PROMPTS);
}

#[test]
fn a_rewind_may_take_back_several_turns_or_all() {
    for (turns, left) in [(3, 2), (9, 0)] {
        let fixture = Fixture::new(OLDER_CODEX);
        let payload = json!({"type": "thread_rolled_back", "num_turns": turns});
        fixture.append(&format!(
            "{}\n",
            json!({"timestamp": "", "type": "event_msg", "payload": payload})
        ));
        assert_eq!(prompts(&fixture.messages_on_disk()), OLDER_CODEX_PROMPTS[..left]);
    }
}

#[test]
fn a_codex_thread_that_records_no_turns_is_cut_off_only_if_it_was() {
    let mut fixture = Fixture::new(OLDER_CODEX);
    fixture.lines.truncate(fixture.line_of("in fork"));
    fixture.lines.retain(|line| !line.contains("\"task_"));
    fixture.lines.iter_mut().for_each(|line| *line = line.replace(",\"phase\":null", ""));
    assert!(!is_open_after(&fixture, "TOOL DONE"));
    assert!(is_open_after(&fixture, "\"user_message\""));
    assert!(is_open_after(&fixture, "\"function_call\""));
}

#[test]
fn a_rollout_is_found_compressed_archived_or_in_no_days_folder() {
    for (folder, suffix) in
        [("sessions", ""), ("sessions/2026/12/31", ".zst"), ("archived_sessions", "")]
    {
        let fixture = Fixture::new(OLDER_CODEX);
        let folder = fixture.conversation.config_dir.join(folder);
        let moved = folder.join(format!("{}{suffix}", fixture.file.file_name().unwrap().display()));
        let bytes = fixture.text().into_bytes();
        let bytes = if suffix.is_empty() { bytes } else { zstd::encode_all(&*bytes, 0).unwrap() };
        fs::create_dir_all(folder).unwrap();
        fs::write(&moved, bytes).unwrap();
        fixture.delete();
        assert_eq!(listed(&fixture, "/srv/old").unwrap(), OLDER_CODEX_PROMPTS[0]);
        assert_eq!(fixture.assert_intact().file, Some(moved));
    }
}

#[test]
fn an_older_pi_session_is_read_repaired_and_upgraded() {
    let context = |fixture: &Fixture| {
        let mut context = Vec::new();
        fixture.conversation.context(&fixture.baseline, into(&mut context)).unwrap();
        context
    };
    for version in [1, 2] {
        let mut fixture = Fixture::new(PI);
        let (messages, sent) = (fixture.messages_on_disk(), context(&fixture));
        let mut older = records(&fixture);
        let ids: Vec<_> = older.iter().map(|record| record["id"].clone()).collect();
        older[0]["version"] = version.into();
        older[3]["message"]["role"] = "hookMessage".into();
        for record in older[1..].iter_mut().filter(|_| version == 1) {
            let record = record.as_object_mut().unwrap();
            record.retain(|key, _| key != "id" && key != "parentId");
            if let Some(kept) = record.remove("firstKeptEntryId") {
                record.insert(
                    "firstKeptEntryIndex".into(),
                    ids.iter().position(|id| *id == kept).into(),
                );
            }
        }
        write_records(&fixture, &older);
        let original = fixture.text();
        assert_eq!(listed(&fixture, "/srv/shop").unwrap(), "alpha");
        fixture.record();
        fixture.delete();
        fixture.restore();
        assert!(fixture.assert_intact().is_outdated);

        let upgrade = fixture.conversation.upgrade(&mut fixture.baseline).unwrap().unwrap();
        assert_eq!(fs::read_to_string(upgrade.set_aside.unwrap()).unwrap(), original);
        assert!(!fixture.assert_intact().is_outdated);
        assert_eq!(records(&fixture)[3]["message"]["role"], "custom");
        assert_eq!((fixture.messages_on_disk(), context(&fixture)), (messages, sent));
    }
}
