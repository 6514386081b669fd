//! `rig doctor`.

use std::fs;

use rig_lab::{Lab, Run, Runtime, files_under};

use super::SLEEPER;
use crate::lab;

/// Asserts a check's result, and that its detail or remedy holds `text`.
#[track_caller]
fn expect(run: &Run, check: &str, result: &str, text: &str) {
    let report = run.json();
    let found = report["checks"].as_array().unwrap().iter().find(|it| it["check"] == check);
    let holds = found.is_some_and(|it| {
        it["result"] == result
            && it["remedy"].is_null() == (result == "ok")
            && it.to_string().contains(text)
    });
    assert!(holds, "expected {check} to be {result}, with {text:?}\n{run}");
}

fn without_agents() -> Lab {
    let lab = lab();
    Runtime::ALL.iter().for_each(|runtime| lab.uninstall(runtime.program()));
    lab
}

#[test]
fn the_real_runtimes_are_asked_and_nothing_is_created_or_spent() {
    let lab = lab();
    let run = lab.json(&["doctor"]).ok();
    for runtime in Runtime::ALL {
        expect(&run, &runtime.to_string(), "ok", "as tested");
        expect(&run, &format!("{runtime}.login"), "ok", "credentials");
    }
    expect(&run, "spec", "note", "rig init");
    assert!(!lab.rig_home().exists() && !lab.home().join(".config/rig").exists());
    assert!(lab.model().exchanges().is_empty());
}

#[test]
fn a_fault_is_a_problem_only_if_the_team_needs_what_has_it() {
    let lab = without_agents();
    expect(&lab.json(&["doctor"]).exits(1), "runtimes", "problem", "npm install -g");

    lab.stand_in(
        "claude",
        r#"[ "$1" = --version ] && echo '9.0.1 (Claude Code)' || echo '{"loggedIn": false}'"#,
    );
    lab.stand_in("pi", "echo 'node: not found' >&2; exit 127");
    lab.spec(&[format!("id: a, {SLEEPER}")]);
    let run =
        lab.command(&["doctor", "--json"]).env("CLAUDE_CODE_SKIP_PROMPT_HISTORY", "1").run().ok();
    expect(&run, "claude-code", "note", "9.0.1");
    expect(&run, "claude-code.login", "note", "claude auth login");
    expect(&run, "codex", "ok", "not needed");
    expect(&run, "transcripts", "note", "unset CLAUDE_CODE_SKIP_PROMPT_HISTORY");

    lab.trust(&[]);
    lab.stand_in("tmux", "echo 'tmux 3.1c'");
    lab.spec(&[
        "id: a, runtime: claude-code",
        "id: b, runtime: claude-code, env: {CLAUDE_CODE_SKIP_PROMPT_HISTORY: '1'}",
        "id: c, runtime: codex",
        "id: d, runtime: pi, cwd: gone",
    ]);
    let run = lab.json(&["doctor"]).exits(1);
    expect(&run, "tmux", "problem", "3.2 or newer");
    expect(&run, "claude-code.login", "problem", "claude auth login");
    expect(&run, "codex", "problem", "npm install -g @openai/codex");
    expect(&run, "pi", "problem", "node: not found");
    expect(&run, "transcripts", "problem", "dev.b");
    expect(&run, "spec", "problem", "dev.d");
    expect(&run, "trust", "note", "rig up --trust");
}

#[test]
fn damaged_state_is_named_and_left_as_it_is() {
    let lab = without_agents();
    lab.spec(&[format!("id: a, {SLEEPER}")]);
    lab.up();
    expect(&lab.json(&["doctor"]).ok(), "tmux", "ok", "1 pane");
    lab.down();
    let doctor = |code| {
        let contents = || {
            let files = [lab.rig_home(), lab.home().join(".config")].map(|it| files_under(&it));
            Vec::from_iter(files.concat().into_iter().map(|path| (fs::read(&path).unwrap(), path)))
        };
        let before = contents();
        let run = lab.json(&["doctor"]).exits(code);
        assert!(before == contents(), "doctor changed a file");
        run
    };
    expect(&doctor(0), "key", "ok", "opens");

    fs::remove_file(lab.home().join(".config/rig/key")).unwrap();
    lab.write("../home/.config/rig/config.toml", "[retension]\n");
    lab.write("rig.yaml", "name: team\npods:\n  - id: dev\n    membres: []\n");
    let run = doctor(1);
    expect(&run, "key", "problem", "Put the key back");
    expect(&run, "config", "problem", "did you mean retention");
    expect(&run, "spec", "problem", "rig.yaml:4:5");

    fs::write(lab.rig_home().join("rig.db"), "not a database, though long enough".repeat(9))
        .unwrap();
    expect(&doctor(1), "database", "problem", "rig state rebuild");
    fs::remove_file(lab.rig_home().join("rig.db")).unwrap();
    expect(&doctor(1), "database", "problem", "missing");
}

#[test]
fn a_secret_that_the_spec_or_an_alert_needs_is_asked_for() {
    let lab = without_agents();
    lab.spec(&["id: a, runtime: terminal, env: {KEY: '${secret:TOKEN}'}"]);
    lab.write("../home/.config/rig/config.toml", "[alerts]\nwebhook = '${secret:TOKEN}'\n");
    let run = lab.json(&["doctor"]).exits(1);
    for check in ["spec", "config"] {
        expect(&run, check, "problem", "rig secret set TOKEN");
    }
    lab.command(&["secret", "set", "TOKEN"]).stdin("made up").run().ok();
    let run = lab.json(&["doctor"]);
    expect(&run, "spec", "ok", "1 seat");
    expect(&run, "config", "ok", "config.toml");
}
