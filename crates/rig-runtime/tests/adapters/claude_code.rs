use rig_host::process;
use rig_model::{Builtin, Content, Policy, Rules};
use rig_runtime::{Activity, Holder, Identity};
use serde_json::{Value, json};

use crate::bench::{Bench, TOKEN, agent, file_of, settings, skill, token, values};

const RUNTIME: &str = "claude-code";

#[test]
fn all_settings_arrive_in_one_file() {
    let mut bench = Bench::new(RUNTIME).with_args(&["--settings", "mine.json"]);
    bench.write(
        "mine.json",
        json!({"hooks": {"SessionStart": ["mine"]}, "disableAgentView": false}).to_string(),
    );
    bench.give(
        "shared",
        "base",
        settings("claude_settings_fragment", r#"{"permissions":{"deny":["WebFetch"]}}"#),
    );
    bench.seat.permissions.rules =
        Some(Rules { deny: vec!["Bash(rm:*)".to_owned()], ..Rules::default() });

    let merged: Value = serde_json::from_str(&file_of(&bench.launch(), "--settings")).unwrap();
    assert_eq!(merged["permissions"]["deny"], json!(["WebFetch", "Bash(rm:*)"]));
    assert_eq!(merged["permissions"]["allow"], json!(["mcp__rig"]));
    assert_eq!(merged["hooks"]["SessionStart"][0], "mine");
    assert_eq!(
        merged["hooks"]["SessionStart"][1]["hooks"][0]["command"],
        "exec '/opt/my rig/rig' __hook"
    );
    assert_eq!(merged["disableAgentView"], true);
}

#[test]
fn only_a_policy_sets_a_mode_and_args_cannot_override_it() {
    let mut bench = Bench::new(RUNTIME);
    assert!(values(&bench.launch(), "--permission-mode").is_empty());
    bench.seat.permissions.policy = Some(Policy::Builtin(Builtin::Locked));
    assert_eq!(values(&bench.launch(), "--permission-mode"), ["dontAsk"]);
    assert!(
        bench.with_args(&["--dangerously-skip-permissions"]).refusal().contains("would override")
    );
}

#[test]
fn a_policy_that_asks_outranks_allow_rules() {
    let mut bench = Bench::new(RUNTIME);
    bench.seat.permissions.policy = Some(Policy::Ask);
    let given: Value = serde_json::from_str(&file_of(&bench.launch(), "--settings")).unwrap();
    assert_eq!(
        given["permissions"]["ask"],
        json!(["Bash", "Edit", "Monitor", "NotebookEdit", "Write"])
    );
    assert_eq!(given["sandbox"]["autoAllowBashIfSandboxed"], false);
}

#[test]
fn with_hooks_off_the_note_joins_the_role() {
    let mut bench = Bench::new(RUNTIME);
    bench.note = Some("You start afresh.");
    assert_eq!(bench.launch().context.as_deref(), bench.note);

    bench.write(".claude/settings.json", r#"{"disableAllHooks": true}"#);
    let launch = bench.launch();
    assert_eq!(launch.context, None);
    assert_eq!(file_of(&launch, "--append-system-prompt-file"), "You review.\n\nYou start afresh.");
    assert!(!file_of(&launch, "--settings").contains("disableAllHooks"));
}

#[test]
fn an_id_with_a_twin_is_resumed_by_its_path() {
    let mut bench = Bench::new(RUNTIME);
    let file = bench.write(format!(".claude/projects/a/{TOKEN}.jsonl"), "{}");
    bench.resumes = Some(file.clone());
    assert_eq!(values(&bench.launch(), "--resume"), [TOKEN]);
    bench.write(format!(".claude/projects/b/{TOKEN}.jsonl"), "");
    assert_eq!(values(&bench.launch(), "--resume"), [file.to_str().unwrap()]);
}

#[test]
fn clashing_resources_all_stay_reachable() {
    let mut bench = Bench::new(RUNTIME);
    for source in ["one", "two"] {
        let text = format!("---\ntools: Read, Bash(a, b)\n---\nBe {source}.");
        bench.give(source, "lint", skill(source));
        bench.give(source, "critic", Content::Subagent { description: source.to_owned(), text });
        bench.give(source, "db", Content::McpServer { definition: json!({"command": source}) });
    }
    let launch = bench.launch();
    let read =
        |plugin: &str| std::fs::read_to_string(format!("{plugin}/skills/lint/SKILL.md")).unwrap();
    assert_eq!(
        values(&launch, "--plugin-dir").into_iter().map(read).collect::<Vec<_>>(),
        ["one", "two"]
    );
    assert!(file_of(&launch, "--append-system-prompt-file").contains("`lint`, use `two:lint`"));

    let agents: Value = serde_json::from_str(values(&launch, "--agents")[0]).unwrap();
    let critic =
        json!({"description": "two", "prompt": "Be two.", "tools": ["Read", "Bash(a, b)"]});
    assert_eq!(agents, json!({"critic": critic}));
    let mcp: Value = serde_json::from_str(&file_of(&launch, "--mcp-config")).unwrap();
    assert_eq!(
        ["db", "one_db", "two_db"].map(|name| mcp["mcpServers"][name]["command"].clone()),
        ["two", "one", "two"]
    );
}

#[test]
fn only_the_entry_of_that_very_process_proves_a_session() {
    let bench = Bench::new(RUNTIME);
    let me = process::current();
    let register = |started: u64, status: Option<&str>| {
        let start = started.to_string();
        let entry =
            json!({"pid": me.pid, "procStart": start, "sessionId": TOKEN, "status": status});
        bench.write(format!(".claude/sessions/{}.json", me.pid), entry.to_string());
        (bench.observe(None), agent(RUNTIME).holder(&bench.config_dir(), &token()))
    };

    let (stale, holder) = register(me.started - 1, Some("idle"));
    assert!(matches!(stale.identity, Identity::Unknown(_)));
    assert_eq!(holder, Holder::Nobody);
    let (at_picker, _) = register(me.started, None);
    assert!(matches!(at_picker.identity, Identity::Unknown(_)));
    let (live, holder) = register(me.started, Some("shell"));
    assert!(matches!(live.identity, Identity::Proven { token, .. } if token.as_str() == TOKEN));
    assert_eq!((live.activity, holder), (Activity::Idle, Holder::Process(Some(me.pid))));
}

#[test]
fn trust_does_not_reach_into_a_nested_repository() {
    let bench = Bench::new(RUNTIME);
    let home = &bench.seat.cwd;
    bench.write(
        ".claude.json",
        json!({"projects": {home.to_str().unwrap(): {"hasTrustDialogAccepted": true}}}).to_string(),
    );
    bench.write("nested/.git/HEAD", "");
    assert!(agent(RUNTIME).is_folder_trusted(&bench.env, &home.join("plain")));
    assert!(!agent(RUNTIME).is_folder_trusted(&bench.env, &home.join("nested")));
}

#[test]
fn a_conversation_that_was_given_a_mode_gets_what_the_users_settings_give() {
    let mut bench = Bench::new(RUNTIME);
    bench.resumes = Some(bench.write("kept.jsonl", "{}"));
    let mode = |bench: &Bench| values(&bench.launch(), "--permission-mode").join(" ");
    let choose = |bench: &Bench, file: &str, mode: &str| {
        bench.write(file, format!(r#"{{"permissions": {{"defaultMode": "{mode}"}}}}"#))
    };
    assert_eq!(mode(&bench), "");
    bench.was_given_mode = true;
    assert_eq!(mode(&bench), "auto");
    choose(&bench, ".claude/settings.json", "plan");
    assert_eq!(mode(&bench), "plan");
    choose(&bench, ".claude/settings.local.json", "bypassPermissions");
    assert_eq!(mode(&bench), "manual");
    assert_eq!(mode(&bench.with_args(&["--permission-mode", "dontAsk"])), "dontAsk");
}
