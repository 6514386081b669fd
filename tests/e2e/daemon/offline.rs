//! A machine that boots with no network.

use std::fs;

use rig_lab::{Lab, Runtime, checkout};
use serde_json::json;

use crate::support::daemon::{daemon_status_when, events_of, start_daemon, wait_for_event};
use crate::support::scripted::ScriptedTeam;
use crate::support::{A, B, TULIP};

/// The lab's proxy lets no request through, so only a set-up that needs the network is wanted.
fn comes_back_when_it_can_start(runtime: Runtime, cut_off: impl Fn(&Lab)) {
    let lab = crate::lab();
    lab.team(runtime, &["a"]);
    lab.up();
    lab.say(A, TULIP);
    lab.crash();
    cut_off(&lab);
    start_daemon(&lab, 1);
    assert_eq!(wait_for_event(&lab, A, "restart_scheduled", 1)["reason"], "offline");

    lab.trust(&[&lab.project()]);
    lab.seat_when(A, "it is resumed", |seat| seat["restoreOutcome"] == "resumed");
    assert_eq!(lab.remembered_prompts(A), [TULIP]);
}

#[test]
fn codex_with_a_chatgpt_login_waits_for_its_backend() {
    comes_back_when_it_can_start(Runtime::CODEX, |lab| {
        // Unsigned, and with these claims: an account of the plan `plus`, and an expiry in 2096.
        let token = "eyJhbGciOiJub25lIn0.eyJleHAiOjQwMDAwMDAwMDAsImh0dHBzOi8vYXBpLm9wZW5haS5jb20vYXV0aCI6eyJjaGF0Z3B0X3BsYW5fdHlwZSI6InBsdXMiLCJjaGF0Z3B0X2FjY291bnRfaWQiOiJtYWRlLXVwIn19.x";
        let tokens = json!({"id_token": token, "access_token": token, "refresh_token": "made-up", "account_id": "made-up"});
        let login = json!({"auth_mode": "chatgpt", "tokens": tokens, "last_refresh": jiff::Timestamp::now()});
        lab.write("../home/.codex/auth.json", login.to_string());
        let settings = lab.read("../home/.codex/config.toml");
        let settings = settings.replace("wire_api", "requires_openai_auth = true\nwire_api");
        lab.write("../home/.codex/config.toml", settings);
    });
}

#[test]
fn claude_code_that_checks_its_connection_waits_for_it() {
    comes_back_when_it_can_start(Runtime::CLAUDE_CODE, |lab| {
        // It checks only in its first run, and not if it is given a token.
        lab.write("../home/.claude.json", "{}");
        let script = r#"grep -q '"hasCompletedOnboarding": *true' ~/.claude.json || unset ANTHROPIC_AUTH_TOKEN
                        exec "$real" "$@""#;
        lab.stand_in("claude", script);
    });
}

#[test]
fn only_a_seat_with_no_network_is_tried_for_ever_and_its_tries_leave_little() {
    let team = ScriptedTeam::running();
    team.crash();
    let offline = team.write("../home/offline", "");
    let script = checkout().join("tests/e2e/support/scripted/agent.sh");
    team.stand_in(
        "claude",
        &format!(
            r#"case $RIG_SEAT in
                 dev?b*) [ -e ~/tried ] && echo broken && exit 1; touch ~/tried ;;
               esac
               [ -n "$RIG_SEAT" ] && [ -e ~/offline ] && echo Unable to connect to Anthropic services && exit 1
               exec bash '{}' "$@""#,
            script.display()
        ),
    );
    start_daemon(&team, 200);
    assert_eq!(wait_for_event(&team, B, "restart_withheld", 1)["reason"], "crash_loop");

    let kept = || {
        let snapshots = team.json(&["snapshot", "list"]).ok().json().as_array().unwrap().len();
        [fs::read_dir(team.rig_home().join("receipts/team")).unwrap().count(), snapshots]
    };
    let before = kept();
    wait_for_event(&team, A, "restart_begun", events_of(&team, A, "restart_begun").len() + 8);
    let after = kept();
    // A try is on record before the one that it repeats is dropped.
    assert!((0..2).all(|it| after[it] <= before[it] + 3), "{before:?} grew to {after:?}");
    daemon_status_when(&team, "it waits", |status| status["seats"][0]["reason"] == "offline");
    let alerts = events_of(&team, A, "seat_not_resumed");
    assert_eq!(alerts.len(), 1);
    assert!(alerts[0]["detail"].as_str().unwrap().contains("Unable to connect"), "{alerts:?}");

    fs::remove_file(offline).unwrap();
    team.seat_when(A, "it is resumed", |seat| seat["restoreOutcome"] == "resumed");
    team.json(&["receipt", "verify", A]).ok();
}
