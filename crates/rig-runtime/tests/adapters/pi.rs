use rig_model::{Builtin, Policy, Rules};
use rig_runtime::Identity;
use serde_json::{Value, json};

use crate::bench::{Bench, TOKEN, values};

#[test]
fn every_policy_but_yolo_loads_the_gate_first() {
    let mut bench = Bench::new("pi");
    for &policy in Builtin::ALL {
        bench.seat.permissions.policy = Some(Policy::Builtin(policy));
        let launch = bench.launch();
        let is_gated = values(&launch, "--extension")[0].ends_with("/rig-permissions.js");
        assert_eq!(is_gated, policy != Builtin::Yolo, "{policy}");
        assert_eq!(launch.warnings.len(), usize::from(policy == Builtin::Auto), "{policy}");
    }
}

#[test]
fn a_restriction_that_the_gate_would_misread_is_refused() {
    let mut bench = Bench::new("pi");
    let deny = vec!["Bash([ -f x ])".to_owned(), "Read(*.{pem,key})".to_owned()];
    bench.seat.permissions.policy = Some(Policy::Rules(Rules { deny, ..Rules::default() }));
    assert!(bench.refusal().contains("`Read(*.{pem,key})`"));
}

#[test]
fn a_malformed_rule_is_refused() {
    let mut bench = Bench::new("pi");
    for rule in [
        "",
        "Bash(",
        "Bash()",
        "Bash( )",
        "Bash)",
        "(ls)",
        "Bash(ls) x",
        "Bash, Edit",
        "Bash(rm:*), Bash(sudo:*)",
        "Bash(rm:*, sudo:*)",
        "Read(.env, keys)",
    ] {
        let (one, none) = (vec![rule.to_owned()], Rules::default);
        for rules in [Rules { allow: one.clone(), ..none() }, Rules { deny: one, ..none() }] {
            bench.seat.permissions.policy = Some(Policy::Rules(rules));
            assert!(bench.refusal().contains(&format!("malformed rule `{rule}`")));
        }
    }
}

#[test]
fn a_blank_start_under_the_same_id_is_not_the_conversation() {
    let mut bench = Bench::new("pi");
    let file = bench.write(format!(".pi/agent/sessions/--a--/1_{TOKEN}.jsonl"), "ten bytes\n");
    bench.resumes = Some(file.clone());
    assert_eq!(values(&bench.launch(), "--session"), [file.to_str().unwrap()]);

    let is_proven = |key: &str, value: Value| {
        let mut report = json!({
            "pid": std::process::id(), "sessionId": TOKEN, "file": file,
            "length": 10, "messages": 4, "isUnbroken": true, "status": "idle",
        });
        report[key] = value;
        bench.write("run/pi-report.json", report.to_string());
        matches!(bench.observe(None).identity, Identity::Proven { .. })
    };
    assert!(is_proven("status", "busy".into()));
    assert!(!is_proven("messages", 0.into()));
    assert!(!is_proven("length", 9.into()));
    assert!(!is_proven("file", "/another.jsonl".into()));
    assert!(!is_proven("pid", 1.into()));
}
