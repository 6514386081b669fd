//! Each refusal names its cause and the next step, and changes nothing.

use rig_lab::{Lab, Run};

use super::*;

/// Both streams and the exit status, as a person sees them.
fn seen(lab: &Lab, arguments: &[&str]) -> String {
    let Run { code, stdout, stderr, .. } = lab.rig(arguments);
    let text = format!("$ rig {}\n{stderr}{stdout}[exit {code}]\n", arguments.join(" "));
    text.replace(lab.root().to_str().unwrap(), "")
}

#[test]
fn a_bad_spec_gives_every_problem_and_leaves_no_trace() {
    let lab = crate::lab();
    lab.spec(&[
        "id: a, runtime: claud",
        "id: b, runtime: terminal, comand: ls",
        "id: b, runtime: terminal",
    ]);
    insta::assert_snapshot!(seen(&lab, &["up"]));
    lab.json(&["up"]).refused("invalid_spec");
    lab.json(&["spec", "validate", "rig.yaml"]).refused("invalid_spec");
    assert!(!lab.rig_home().exists());
}

#[test]
fn a_plan_changes_nothing() {
    let lab = crate::lab();
    lab.spec(&[SH, "id: lost, runtime: terminal, cwd: nowhere"]);
    let plan = lab.json(&["up", "--plan"]).ok();
    assert_eq!(
        (&plan.node("dev.sh")["intent"], &plan.node("dev.lost")["intent"]),
        (&"fresh".into(), &"fail".into())
    );
    assert_eq!(lab.json(&["ps"]).ok().json(), serde_json::json!([]));
    assert!(!lab.rig_home().exists());
}

#[test]
fn a_day_with_terminals_reads_well() {
    let lab = crate::lab();
    lab.spec(&[SH, "id: web, runtime: terminal, command: echo no port; exit 3"]);
    let commands: [&[&str]; 12] = [
        &["up"],
        &["ps"],
        &["capture", "dev.web"],
        &["capture", "dev.wb"],
        &["transcript", "dev.sh"],
        &["reconcile", "dev.sh"],
        &["reconcile", "dev.web"],
        &["up", "--resume", "dev.sh=abc"],
        &["down", "taem"],
        &["down"],
        &["restore", "99"],
        &["start"],
    ];
    insta::assert_snapshot!(commands.map(|command| seen(&lab, command)).join("\n"));
}

#[test]
fn with_json_even_a_usage_error_is_a_document() {
    let error = crate::lab().json(&["up", "--env", "no-equals-sign"]).refused("usage");
    assert!(error["message"].as_str().unwrap().contains("NAME=VALUE"), "{error}");
}

#[test]
fn a_newer_database_is_refused_and_left_alone() {
    let lab = crate::lab();
    lab.spec(&[SH]);
    lab.up();
    lab.down();
    database(&lab).pragma_update(None, "user_version", 999).unwrap();
    let before = std::fs::read(lab.rig_home().join("rig.db")).unwrap();
    lab.json(&["up"]).refused("database_newer");
    lab.json(&["ps"]).refused("database_newer");
    assert!(std::fs::read(lab.rig_home().join("rig.db")).unwrap() == before);
}

#[test]
fn name_and_folder_flags_are_remembered() {
    let lab = crate::lab();
    lab.spec(&[SH]);
    let folder = lab.write("elsewhere/file", "").parent().unwrap().to_owned();
    lab.json(&["up", "--name", "second", "--cwd", "elsewhere"]).ok();
    lab.down();
    assert_eq!(lab.up().json()["rigName"], "second");
    assert_eq!(lab.seat("dev.sh").text("cwd"), folder.to_str().unwrap());
}

#[test]
fn tracing_goes_to_stderr_only_when_asked_for() {
    let lab = crate::lab();
    lab.spec(&[SH]);
    assert_eq!(lab.up().stderr, "");
    assert!(lab.json(&["-v", "up"]).ok().stderr.contains("DEBUG"));
    assert!(lab.command(&["down"]).env("RIG_LOG", "debug").run().ok().stderr.contains("DEBUG"));
}
