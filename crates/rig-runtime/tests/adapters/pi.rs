use rig_model::{Builtin, Policy};
use rig_runtime::Identity;
use serde_json::{Value, json};

use crate::bench::{Bench, TOKEN, values};

#[test]
fn a_policy_that_restricts_is_refused() {
    let mut bench = Bench::new("pi");
    for &policy in Builtin::ALL {
        bench.seat.permissions.policy = Some(Policy::Builtin(policy));
        assert_eq!(bench.try_launch().is_ok(), policy == Builtin::Yolo, "{policy}");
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
