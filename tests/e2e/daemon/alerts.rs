//! Alerts, sent to a command and to a server on loopback.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use rig_lab::{Runtime, Signal, eventually, signal};
use serde_json::Value;

use crate::support::daemon::{daemon_status_when, start_daemon, wait_for_event};
use crate::support::{A, SLEEPING_A};

const TOKEN: &str = "4711:planted-bot-token";

/// Keeps each request whole. It refuses those for `/down`, and the first two for `/flaky`.
fn server() -> (String, Arc<Mutex<Vec<String>>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let requests = Arc::<Mutex<Vec<String>>>::default();
    let kept = Arc::clone(&requests);
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten().map(BufReader::new) {
            let mut request = String::new();
            while stream.read_line(&mut request).is_ok_and(|length| length > 2) {}
            let length =
                request.lines().find_map(|it| it.strip_prefix("content-length: ")?.parse().ok());
            let _ = stream.by_ref().take(length.unwrap_or(0)).read_to_string(&mut request);
            let mut kept = kept.lock().unwrap();
            let is_flaky = |request: &&String| request.starts_with("POST /flaky");
            let is_refused = request.starts_with("POST /down")
                || (is_flaky(&&request) && kept.iter().filter(is_flaky).count() < 2);
            kept.push(request);
            let status = if is_refused { 500 } else { 200 };
            let _ = write!(stream.get_mut(), "HTTP/1.1 {status} X\r\ncontent-length: 0\r\n\r\n");
        }
    });
    (url, requests)
}

#[test]
fn an_alert_goes_out_once_on_each_channel_through_failures_and_a_restart() {
    let (lab, (url, requests)) = (crate::lab(), server());
    let sent = |path: &str| {
        let all = requests.lock().unwrap().clone().into_iter();
        all.filter(|it| it.starts_with(&format!("POST {path}"))).collect::<Vec<_>>()
    };
    lab.set_secret("BOT", TOKEN);
    lab.configure(&format!(
        "[alerts]\ncommand = 'cat >> ~/alerts; echo \"$RIG_ALERT_SUBJECT $RIG_ALERT_TEXT\" >> ~/texts'\n\
         webhook = '{url}/flaky'\nntfy = '{url}/down/private-topic'\n\
         telegram_api = '{url}'\ntelegram_chat = -42\ntelegram_token = '${{secret:BOT}}'\n"
    ));
    lab.spec(&["id: a, runtime: terminal, restart: never, command: sleep 3600, cwd: '$(touch ~ran)<!here>'"]);
    let folder = lab.write("$(touch ~ran)<!here>/file", "");
    lab.up();
    lab.down();
    fs::remove_dir_all(folder.parent().unwrap()).unwrap();
    lab.json(&["up"]).exits(1);
    let settled = lab.seat(A);
    assert_eq!(settled["restoreOutcome"], "failed");

    let dying = lab.command(&["daemon", "run"]).env("RIG_CRASH_AT", "alert.routed");
    dying.run().exits(128 + 9);
    start_daemon(&lab, 200);
    let status = daemon_status_when(&lab, "ntfy is given up on", |status| {
        status["unsentAlerts"].as_array().unwrap().len() == 1
            && status["unsentAlerts"][0]["givenUp"] == true
    });
    let id =
        wait_for_event(&lab, A, "seat_not_resumed", 1)["replayId"].as_str().unwrap().to_owned();
    assert_eq!(status["unsentAlerts"][0]["event"]["replayId"], id);

    for (path, count) in [("/flaky", 3), ("/down", 6), (&format!("/bot{TOKEN}/sendMessage"), 1)] {
        assert_eq!(sent(path).len(), count, "{:#?}", requests.lock().unwrap());
        assert!(sent(path).iter().all(|it| it.contains(&format!("idempotency-key: {id}"))));
    }
    let body = |path| {
        serde_json::from_str::<Value>(sent(path)[0].split_once("\r\n\r\n").unwrap().1).unwrap()
    };
    assert!(body("/flaky")["text"].as_str().unwrap().contains("&lt;!here&gt;"));
    assert_eq!(body("/bot")["chat_id"], -42);
    let given: Value = serde_json::from_str(&lab.read("../home/alerts")).unwrap();
    assert_eq!(given["event"]["replayId"], id);
    assert!(lab.read("../home/texts").starts_with("dev-a@team dev.a@team: "));
    assert!(lab.read("../home/texts").contains("$(touch ~ran)"));
    let shown = format!("{status}{}", lab.read(status["logPath"].as_str().unwrap()));
    assert!(shown.contains("500") && !shown.contains("private-topic") && !shown.contains(TOKEN));
}

#[test]
fn an_agent_that_needs_a_person_is_told_of_once() {
    let lab = crate::lab();
    lab.configure("[alerts]\ncommand = 'echo $RIG_ALERT_KIND >> ~/kinds'");
    lab.write("../home/kinds", "");
    lab.team(Runtime::CLAUDE_CODE, &["a"]);
    lab.up();
    start_daemon(&lab, 1);
    let mut told = String::new();
    let mut expect = |kind: &str| {
        told += &format!("{kind}\n");
        eventually(&format!("{told:?} is told"), || lab.read("../home/kinds") == told);
    };
    for (prompt, kind) in [
        ("FAIL: limit", "seat_usage_limit"),
        ("FAIL: 401", "seat_login_lost"),
        ("ASK: touch marker", "seat_needs_input"),
    ] {
        lab.prompt(A, prompt);
        expect(kind);
    }
    lab.json(&["daemon", "stop"]).ok();
    start_daemon(&lab, 1);
    signal(lab.seat(A).pid(), Signal::KILL);
    expect("seat_crashed");
}

#[test]
fn events_are_followed_line_by_line() {
    let lab = crate::lab();
    lab.spec(&[SLEEPING_A]);
    let mut follow = lab.command(&["events", "--follow", "--json"]).into_command();
    let mut follower =
        follow.stdout(fs::File::create(lab.root().join("lines")).unwrap()).spawn().unwrap();
    lab.up();
    lab.down();
    let listed = lab.json(&["events"]).ok().json();
    eventually("the follower has printed the whole journal", || {
        let lines = lab.read("../lines");
        lines.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok()).collect::<Value>()
            == listed
    });
    assert_eq!(listed[0]["kind"], "seat_settled");
    follower.kill().and_then(|()| follower.wait()).unwrap();
}
