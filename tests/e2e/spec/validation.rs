//! A spec that is not valid, or whose seats cannot be launched.

use serde_json::{Value, json};

use crate::support::SLEEPING_SH;

#[test]
fn a_bad_spec_gives_every_problem_and_leaves_no_trace() {
    let lab = crate::lab();
    lab.spec(&[
        "id: a, runtime: claud",
        "id: b, runtime: terminal, comand: ls",
        "id: b, runtime: terminal",
    ]);
    insta::assert_snapshot!(lab.rig(&["up"]), @r"
    $ rig up
    [stderr]
    error: the spec has 3 problems
    rig.yaml:5:26: unknown runtime `claud`; did you mean `claude-code`?
    rig.yaml:6:36: unknown member key `comand`; did you mean `command`?
    rig.yaml:7:14: there is already a seat `dev.b`
    hint: Nothing was changed. Fix the spec; `rig spec validate FILE` checks it.
    [exit 2]
    ");
    lab.json(&["up"]).refused("invalid_spec");
    lab.json(&["spec", "validate", "rig.yaml"]).refused("invalid_spec");
    assert!(!lab.rig_home().exists());
}

#[test]
fn validate_and_plan_name_each_seat_that_up_refuses_in_the_same_words() {
    let lab = crate::lab();
    lab.uninstall("pi");
    lab.write("rules.yaml", "deny: Bash");
    let refused = [
        "id: rules, runtime: codex, permission_policy: rules.yaml",
        "id: policy, permission_policy: gone.md",
        "id: other-key, runtime: codex, claude_mcp: none",
        "id: profile, runtime: codex, codex_config_profile: gone",
        "id: args, args: [--continue]",
        "id: secret, env: {KEY: '${secret:UNSET}'}",
        "id: folder, cwd: nowhere",
        "id: worktree, worktree: true, cwd: ../home",
        "id: program, runtime: pi",
        "id: wrapper, runtime: terminal, launch_wrapper: [no-such-wrapper]",
    ];
    lab.spec(&[&refused[..], &[SLEEPING_SH]].concat());
    let validated = lab.json(&["spec", "validate"]).exits(1).json();
    let plan = lab.json(&["up", "--plan"]).exits(1);
    assert!(!lab.rig_home().exists());
    let up = lab.json(&["up"]).exits(1);
    let named = validated["refused"].as_array().unwrap();
    assert_eq!(named.len(), refused.len(), "{validated}");
    for seat in named {
        let why = |it: &Value| (it["reason"].clone(), it["detail"].clone());
        let id = seat["logicalId"].as_str().unwrap();
        assert_eq!([why(&plan.node(id)), why(&up.node(id))], [why(seat), why(seat)]);
    }
}

#[test]
fn validate_goes_by_what_the_rig_remembers_and_also_checks_running_seats() {
    let lab = crate::lab();
    let member = format!("{SLEEPING_SH}, cwd: nowhere, env: {{KEY: '${{secret:KEY}}'}}");
    lab.spec(&[&member]);
    lab.set_secret("KEY", "a long enough value");
    lab.json(&["up", "--cwd", "."]).ok();
    assert_eq!(lab.json(&["spec", "validate"]).ok().json()["refused"], json!([]));

    // Another project of the same name has no part in that.
    lab.spec_at("../copy/rig.yaml", "team", &[&member]);
    let copy = lab.json(&["spec", "validate", "../copy"]).exits(1).json();
    assert_eq!(copy["refused"][0]["reason"], "folder_missing");

    lab.spec(&[format!("{member}, launch_wrapper: [no-such-wrapper]")]);
    assert!(lab.rig(&["spec", "validate"]).exits(1).stdout.contains("no-such-wrapper"));

    let without_home = lab.command(&["spec", "validate"]).env_remove("HOME").env_remove("RIG_HOME");
    assert!(without_home.run().ok().stderr.contains("was not checked"));
}
