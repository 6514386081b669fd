//! What `policy.js` says of a call, asked through the Node that runs Pi. No call is carried out.

use std::process::Command;

use rig_model::Policy;
use serde_json::{Value, json};

use crate::bench::Bench;

const NODE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../.cache/bin/node");
const JUDGE: &str = r#"
import { readFileSync } from "node:fs";
import { judge } from "./policy.js";
const policy = JSON.parse(readFileSync("pi-policy.json", "utf8"));
for (const [tool, text] of JSON.parse(process.argv[2])) {
  console.log(judge(policy, tool, { command: text, path: text }, policy.folder));
}"#;

/// Each call is a tool, its command or path, and the verdict.
fn assert_verdicts(rules: Value, calls: &[(&str, &str, &str)]) {
    let mut bench = Bench::new("pi");
    bench.seat.permissions.policy = Some(Policy::Rules(serde_json::from_value(rules).unwrap()));
    bench.launch();
    bench.write("run/package.json", r#"{"type": "module"}"#);
    let output = Command::new(NODE)
        .arg(bench.write("run/judge.js", JUDGE))
        .arg(json!(calls).to_string())
        .current_dir(bench.seat.cwd.join("run"))
        .env_clear()
        .envs(&bench.env.0)
        .output()
        .expect("the pinned Node is in .cache/bin");
    assert!(output.status.success(), "{output:?}");
    let verdicts = String::from_utf8(output.stdout).unwrap();
    let found: Vec<_> =
        calls.iter().zip(verdicts.lines()).map(|(call, it)| (call.0, call.1, it)).collect();
    assert_eq!(found, calls);
}

fn all_commands_but(deny: &[&str]) -> Value {
    json!({"allow": ["Bash"], "ask": [], "deny": deny})
}

#[test]
fn a_restricted_command_is_matched_generously() {
    assert_verdicts(
        all_commands_but(&[
            "Bash(rm -rf /tmp/:*)",
            "Bash(curl https://:*)",
            "Bash(git push:*)",
            "Bash(su:*)",
        ]),
        &[
            ("bash", "rm -rf /tmp/x", "deny"),
            ("bash", "curl -s https://localhost", "deny"),
            ("bash", "(git -C . \\\n push)", "deny"),
            ("bash", "rm -rf build", "allow"),
            ("bash", "git status; echo push", "allow"),
            ("bash", "sum a", "allow"),
        ],
    );
    assert_verdicts(
        all_commands_but(&["Bash(rm -rf:*)"]),
        &[
            ("bash", "rm -rfv x", "deny"),
            ("bash", "rm -f x -r", "deny"),
            ("bash", "rm -f x", "allow"),
        ],
    );
}

#[test]
fn an_allow_rule_is_matched_strictly() {
    assert_verdicts(
        json!({"allow": ["Bash(git log:*)", "Edit(../shared/**)"], "ask": ["mcp__rig__send"], "deny": []}),
        &[
            ("bash", "git log -1", "allow"),
            ("bash", "git -C . log", "ask"),
            ("bash", "git logs", "ask"),
            ("write", "../shared/x", "allow"),
            ("write", "shared/x", "ask"),
            ("mcp__rig__send", "", "ask"),
            ("mcp__rig__whoami", "", "allow"),
        ],
    );
}

#[test]
fn a_rule_can_name_a_whole_folder() {
    for rule in ["Read(.)", "Read(./)", "Read(/)"] {
        assert_verdicts(all_commands_but(&[rule]), &[("read", "a/b", "deny"), ("ls", ".", "deny")]);
    }
    let rules = json!({"allow": ["Edit(.)"], "ask": [], "deny": []});
    assert_verdicts(rules, &[("write", "a", "allow"), ("write", "../a", "ask")]);
}

#[test]
fn a_command_that_could_reach_a_guarded_path_asks() {
    assert_verdicts(
        all_commands_but(&["Read(~/.ssh/**)", "Read(secrets/**)"]),
        &[
            ("bash", "cat $HOME/.ssh/id_rsa", "ask"),
            ("bash", "cat sec{r,}ets/a", "ask"),
            ("bash", "grep -r KEY .", "ask"),
            ("bash", "grep -rn KEY", "ask"),
            ("bash", "rg KEY", "ask"),
            ("bash", "tar cf a.tar ~", "ask"),
            ("bash", "grep KEY notes.md && make test", "allow"),
        ],
    );
}
