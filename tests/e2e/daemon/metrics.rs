//! The metrics, and the rules and dashboard that read them, held to the real promtool.

use std::io::{Read, Write};

use rig_lab::{Signal, TIMEOUT, eventually_some, signal};
use serde_json::Value;

use crate::support::{A, SLEEPING_A};

const MONITORING: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/monitoring");

/// The status code and the body.
fn get(address: &str, path: &str) -> (String, String) {
    let (mut stream, mut reply) = (std::net::TcpStream::connect(address).unwrap(), String::new());
    stream.set_read_timeout(Some(TIMEOUT)).unwrap();
    write!(stream, "GET {path} HTTP/1.0\r\n\r\n").unwrap();
    stream.read_to_string(&mut reply).unwrap();
    (reply[9..12].to_owned(), reply.split_once("\r\n\r\n").unwrap().1.to_owned())
}

#[test]
fn metrics_count_a_restart_and_pass_promtool_with_their_rules_and_dashboard() {
    let lab = crate::lab();
    lab.reinstall("promtool");
    lab.spec(&[SLEEPING_A]);
    lab.up();
    lab.json(&["daemon", "start", "--metrics", "0.0.0.0:0"]).refused("usage");
    let start = lab.command(&["daemon", "start", "--metrics", "0", "--json"]);
    let started = start.env("RIG_CLOCK_SPEED", "100").run().ok().json();
    let address = started["metrics"].as_str().unwrap();
    let scrape_when = |lines: &[&str]| {
        eventually_some(&format!("the metrics have {lines:?}"), || {
            Some(get(address, "/metrics").1).filter(|text| lines.iter().all(|it| text.contains(it)))
        })
    };
    scrape_when(&[r#"rig_seats{rig="team",state="idle"} 1"#]);
    signal(lab.seat(A).pid(), Signal::KILL);
    let text = scrape_when(&[
        r#"rig_restart_total{type="crash"} 1"#,
        r#"rig_outcome_total{outcome="fresh"} 1"#,
        "rig_state_recovery_duration_seconds_count 1",
        r#"rig_health_check_failed{check="tmux"} 0"#,
    ]);
    lab.program("promtool", &["check", "metrics"]).stdin(&text).run().ok();
    lab.program("promtool", &["test", "rules", "rules.test.yml"]).cwd(MONITORING).run().ok();

    let dashboard: Value =
        serde_json::from_str(&lab.read(format!("{MONITORING}/dashboard.json"))).unwrap();
    let targets = dashboard["panels"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|it| it["targets"].as_array().unwrap());
    let queries: Vec<_> =
        targets.map(|it| serde_json::json!({"record": "panel", "expr": it["expr"]})).collect();
    let queries = serde_json::json!({"groups": [{"name": "panels", "rules": queries}]}).to_string();
    lab.write("panels.yml", &queries);
    lab.program("promtool", &["check", "rules", "--lint=none", "panels.yml"]).run().ok();
    let used = queries + &lab.read(format!("{MONITORING}/rules.yml"));
    for name in
        used.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|it| it.starts_with("rig_"))
    {
        assert!(
            text.lines().any(|line| line.split(['{', ' ']).next() == Some(name)),
            "no metric is {name}"
        );
    }

    assert_eq!(get(address, "/healthz").0, "200");
    lab.configure("[daemon");
    scrape_when(&[r#"rig_health_check_failed{check="config"} 1"#]);
    assert_eq!(get(address, "/healthz").0, "503");
}
