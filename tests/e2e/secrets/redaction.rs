//! No secret gets from one seat to another, or leaves in an export unsaid.

use std::fs;

use rig_lab::{Runtime, each_runtime, files_under};
use serde_json::json;

use crate::support::absent_team::{DONE, absent_team, mail_of, queue_in};
use crate::support::mcp::McpClient;
use crate::support::{TULIP, rig_in, tool_results, words};

each_runtime!(
    a_secret_that_an_agent_printed_stays_in_its_conversation,
    a_secret_in_a_call_that_a_crash_cuts_off_is_neither_shown_nor_stored
);

/// Every planted value holds the word `planted`.
#[track_caller]
fn assert_redacted(text: &str) {
    assert!(text.contains("[REDACTED]") && !text.contains("planted"), "{text}");
}

fn a_secret_that_an_agent_printed_stays_in_its_conversation(runtime: Runtime) {
    let lab = crate::lab();
    // Longer than a line of the pane, so that the runtime wraps it.
    let long = format!("planted.{}", "planted,".repeat(40));
    lab.set_secret("DB", &long);
    lab.set_secret("UNSEEN", "planted-and-never-read");
    lab.spec(&[
        format!(r#"id: a, runtime: {runtime}, env: {{DB: "${{secret:DB}}"}}"#),
        "id: b, runtime: terminal, command: sleep 3600".to_owned(),
    ]);
    lab.up();
    lab.say("dev.a", TULIP);
    assert_eq!(lab.json(&words("export team clean.rig")).ok().json()["secrets"], json!([]));

    // The secret is only in a tool's result, and in no message.
    assert!(tool_results(&lab.say("dev.a", "RUN: printenv DB")).contains(&long));
    let refusal = lab.json(&words("export team team.rig")).refused("holds_secrets");
    assert!(refusal["message"].as_str().unwrap().ends_with(": DB"), "{refusal}");
    assert!(!lab.project().join("team.rig").exists());

    lab.say("dev.a", &format!("keep {long} safe"));
    lab.json(&words("secret rm DB")).ok();
    let mut b = McpClient::of(&lab, "b");
    assert!(lab.json(&["capture", "dev.a"]).ok().stdout.contains("planted"));
    assert_redacted(&b.answer("capture", json!({"seat": "dev.a", "lines": 500})).to_string());
    assert_redacted(&b.answer("transcript", json!({"seat": "dev.a"})).to_string());
    assert_redacted(&rig_in(&lab, "dev-b@team", &["transcript", "dev.a"]).ok().stdout);
    let guess = json!({"seat": "dev.a", "grep": "keep plan"});
    assert_eq!(b.answer("transcript", guess)["messages"], json!([]));

    let exported = lab.json(&words("export team team.rig --with-secrets")).ok().json();
    assert_eq!(exported["secrets"], json!(["DB"]));
}

fn a_secret_in_a_call_that_a_crash_cuts_off_is_neither_shown_nor_stored(runtime: Runtime) {
    let lab = crate::lab();
    lab.set_secret("DB", "planted-in-the-store");
    let team =
        |policy: &str| lab.spec(&[format!("id: a, runtime: {runtime}, restore_policy: {policy}")]);
    team("resume_if_possible");
    lab.up();
    lab.say("dev.a", TULIP);
    lab.leave_running("dev.a", "sleep 600; echo planted-in-the-store");
    lab.crash();
    assert_redacted(&lab.rig(&["up"]).ok().stdout);
    lab.down();
    // The note for a new conversation quotes the old one's last messages.
    team("checkpoint_only");
    assert!(!lab.up().stdout.contains("planted"));
    let sent = &lab.probe("dev.a").request.body;
    assert!(sent.contains("echo [REDACTED]") && !sent.contains("planted-in"));
    lab.down();

    let mut files = files_under(&lab.rig_home());
    files.retain(|file| !file.starts_with(lab.rig_home().join("vault")));
    for file in files {
        assert!(!lab.read(&file).contains("planted"), "{file:?}");
    }
}

#[test]
fn the_inbox_shows_a_seat_no_secret_of_a_teammates_mail_and_no_other_rigs_mail() {
    let lab = absent_team();
    lab.set_secret("DB", "planted-in-the-store");
    lab.json(&["send", "dev.b", "use planted-in-the-store", "--wait", "0"]);
    assert!(rig_in(&lab, "dev-b@team", &["inbox"]).ok().stdout.contains("planted"));
    assert_redacted(&rig_in(&lab, "dev-a@team", &["inbox", "dev.b"]).ok().stdout);
    let as_id = ["send", "dev.b", "hello", "--id", "planted-in-the-store"];
    assert_redacted(&rig_in(&lab, "dev-a@team", &as_id).exits(2).stdout);

    lab.spec_at("other.yaml", "other", &["id: x, runtime: terminal, command: sleep 3600"]);
    lab.json(&words("up other.yaml")).ok();
    for command in ["inbox dev-b@team", "inbox --rig team"] {
        rig_in(&lab, "dev-x@other", &words(command)).refused("not_permitted");
    }
}

#[test]
fn every_kind_of_secret_is_hidden_from_a_teammate_also_once_it_is_replaced() {
    let mut lab = crate::lab();
    lab.set_env("SHELL_TOKEN", "/planted/in+the+shell");
    lab.set_secret("DB", "planted-in-the-store");
    lab.spec_at("other.yaml", "other", &["id: x, runtime: terminal, command: sleep 3600"]);
    lab.json(&words("up other.yaml --env THEIRS=planted-in-another-rig")).ok();
    lab.write("theirs", "planted-in-another-rig\n");
    let team = |literal: &str| {
        let env = format!(r#"env: {{DB: "${{secret:DB}}", OWN_KEY: {literal}}}"#);
        let command = "echo $DB, $OWN_KEY, $FLAG, $SHELL_TOKEN, $(cat theirs), end; sleep 3600";
        // A seat whose HOME is another still finds the key.
        let reader = "id: b, runtime: terminal, env: {HOME: /nowhere}, command: sleep 3600";
        lab.spec(&[
            format!("id: a, runtime: terminal, {env}, command: '{command}'"),
            reader.into(),
        ]);
    };
    team("planted-in-the-spec");
    lab.json(&words("up --env FLAG=/planted-by-flag")).ok();
    lab.pane("dev.a").wait_for("planted-in-another-rig, end");
    let capture = || {
        let command = lab.command(&["capture", "dev.a"]).in_seat("dev-b@team");
        command.env("HOME", "/nowhere").run().ok().stdout
    };
    let expected = "[REDACTED], ".repeat(5) + "end\n";
    assert_eq!(capture(), expected);

    lab.set_secret("DB", "the-next-value");
    team("the-next-literal");
    lab.command(&words("up --unset FLAG")).env("SHELL_TOKEN", "the-next-token").run().ok();
    assert_eq!(capture(), expected);
}

#[test]
fn what_a_seat_sends_or_queues_is_redacted_before_it_is_stored() {
    let lab = absent_team();
    lab.set_secret("DB", "planted-in-the-store");
    let (mut a, text) = (McpClient::of(&lab, "a"), "use planted-in-the-store");
    assert_eq!(a.answer("send", json!({"to": "dev.b", "text": text, "wait": 0}))["redacted"], true);
    rig_in(&lab, "dev-a@team", &["broadcast", text, "--wait", "0"]);
    a.answer(
        "queue_create",
        json!({"to": "dev.a", "body": text, "summary": text, "tags": ["planted-in-the-store"]}),
    );
    a.answer("queue_update", json!({"id": "q-1", "blockedOn": text, "note": text}));
    a.answer("queue_handoff", json!({"id": "q-1", "to": "dev.b", "note": text}));
    let close = words("update q-2 --state done --closure-reason escalation --closure-target");
    queue_in(&lab, "b", &[&close[..], &[text]].concat()).ok();

    assert_eq!(mail_of(&lab, "b")[..2], ["use [REDACTED]"; 2]);
    assert_redacted(&lab.json(&words("queue show q-2")).ok().stdout);
    for file in files_under(&lab.rig_home()) {
        assert!(!lab.read(&file).contains("planted"), "{file:?}");
    }

    // What the operator gives to one seat reaches that seat alone.
    lab.json(&["queue", "create", "--to", "dev.b", "--body", text]).ok();
    assert_eq!(queue_in(&lab, "b", &["show", "q-3"]).ok().json()["body"], text);
    assert_redacted(&queue_in(&lab, "a", &["show", "q-3"]).ok().stdout);
    assert_redacted(&queue_in(&lab, "a", &["list", "--full"]).ok().stdout);
    lab.json(&words("queue create --to dev.a --body wait")).ok();
    a.answer("queue_update", json!({"id": "q-4", "blockedOn": "q-3"}));
    lab.json(&[&words("queue update q-3")[..], &DONE].concat()).ok();
    assert_redacted(mail_of(&lab, "a").last().unwrap());
    lab.json(&["queue", "create", "--to", "dev.b", "--body", text]).ok();
    queue_in(&lab, "b", &words("handoff q-5 --to dev.c")).ok();
    assert_redacted(&queue_in(&lab, "c", &["show", "q-6"]).ok().stdout);
}

#[test]
fn ordinary_words_and_code_in_a_seats_mail_stay_whole() {
    let lab = absent_team();
    let settings = "env: {POSTGRES_PASSWORD: postgres, AUTH_PROVIDER: github}";
    lab.spec_at("other.yaml", "other", &[format!("id: x, runtime: terminal, {settings}")]);
    lab.json(&words("up other.yaml --env NODE_ENV=production")).ok();
    let text = "From github to production: postgres://{user}:{password}@db CSRF_TOKEN=get_token()";
    assert_eq!(
        rig_in(&lab, "dev-a@team", &["send", "dev.b", text, "--wait", "0"]).json()["redacted"],
        false
    );
    assert_eq!(mail_of(&lab, "b"), [text]);
}

#[test]
fn a_credential_that_starts_with_a_slash_is_in_no_packet() {
    let mut lab = crate::lab();
    lab.set_env("AWS_SECRET_ACCESS_KEY", "/planted/in+the+shell");
    lab.team(Runtime::PI, &["a"]);
    lab.json(&words("up --env FLAG=/planted-by-flag")).ok();
    lab.say("dev.a", "keep /planted/in+the+shell and /planted-by-flag safe");
    lab.crash();
    lab.up().expect_seat("dev.a", "resumed");
    let files = files_under(&lab.rig_home().join("receipts"));
    assert_redacted(&files.iter().map(|file| lab.read(file)).collect::<String>());
}

#[test]
fn a_receipt_is_redacted_of_what_became_a_secret_later() {
    let lab = absent_team();
    lab.stand_in("claude", "echo planted-on-the-screen; exit 1");
    lab.json(&["up"]).exits(1);
    lab.set_secret("LATE", "planted-on-the-screen");
    assert_redacted(
        &McpClient::of(&lab, "b").answer("receipt", json!({"seat": "dev.a"})).to_string(),
    );
    for command in ["ps", "events"] {
        assert_redacted(&lab.command(&[command]).in_seat("dev-b@team").run().ok().stdout);
    }
}

/// As in a home from before the database recorded which secrets each seat was given.
#[test]
fn with_no_account_of_it_a_running_seats_secret_is_known_from_its_launch() {
    let lab = crate::lab();
    lab.set_secret("DB", "planted-in-the-store");
    let env = r#"env: {URL: "at ${secret:DB}!"}"#;
    lab.spec(&[format!("id: a, runtime: terminal, {env}, command: echo $URL; sleep 3600")]);
    lab.up();
    lab.pane("dev.a").wait_for("!");
    lab.json(&words("secret reset --force")).ok();
    let captured = rig_in(&lab, "dev-a@team", &["capture", "dev.a"]).ok().json();
    assert_eq!(captured["content"], "at [REDACTED]!");
}

#[test]
fn a_replaced_secret_stays_hidden_after_the_loss_of_the_database() {
    let lab = crate::lab();
    lab.spec(&["id: a, runtime: terminal, command: echo planted-in-the-store; sleep 3600"]);
    lab.up();
    lab.pane("dev.a").wait_for("planted");
    lab.set_secret("DB", "planted-in-the-store");
    lab.set_secret("DB", "the-next-value");
    fs::remove_file(lab.rig_home().join("rig.db")).unwrap();
    lab.json(&words("state rebuild")).ok();
    assert_redacted(&rig_in(&lab, "dev-a@team", &["capture", "dev.a"]).ok().stdout);
}
