//! What a restore cannot bring back: files, git state and processes.

use rig_lab::{Lab, Run, Runtime, each_runtime, eventually};
use serde_json::Value;

use crate::support::state::open_database;
use crate::support::{A, B};

each_runtime!(what_changed_while_it_was_down_is_reported_and_told);

fn boundary(run: &Run, owner: &str) -> (String, String) {
    let receipt = run.receipt(A);
    let found =
        receipt["boundaries"].as_array().unwrap().iter().find(|it| it["owner"] == owner).unwrap();
    let text = |key: &str| found[key].as_str().unwrap().to_owned();
    (text("state"), text("detail"))
}

/// Waits for the file's hash, which is recorded a moment after the turn.
fn wait_for_file_hash(lab: &Lab, file: &str) {
    let hash = blake3::hash(lab.read(file).as_bytes()).to_string();
    let database = open_database(lab);
    let sql = "SELECT count(*) FROM file_marks WHERE instr(mark, ?)";
    eventually("the file is marked", || {
        database.query_row(sql, [&hash], |row| row.get(0)).unwrap()
    });
}

fn what_changed_while_it_was_down_is_reported_and_told(runtime: Runtime) {
    let lab = crate::lab();
    lab.team(runtime, &["a", "b"]);
    lab.up();
    let write = |file: &str| format!("WRITE: {} hello", lab.project().join(file).display());
    lab.say(A, &write("shared.txt"));
    lab.say(A, &write("own.txt"));
    lab.say(B, "RUN: echo more >> shared.txt");
    wait_for_file_hash(&lab, "shared.txt");
    lab.down();

    let quiet = lab.up();
    assert_eq!(
        quiet.node(A)["changes"],
        Value::Array(Vec::new()),
        "a teammate's edit is no news: {quiet}"
    );
    for owner in ["files", "git", "runtime"] {
        assert_eq!(boundary(&quiet, owner).0, "unchanged", "{:#}", quiet.receipt(A));
    }
    assert_eq!(boundary(&quiet, "conversation").0, "restored");
    lab.down();

    lab.write("own.txt", "edited by a person");
    lab.git(&["checkout", "-q", "-b", "elsewhere"]);
    let run = lab.up();
    let (state, detail) = boundary(&run, "files");
    assert!(
        state == "changed" && detail.contains("own.txt") && !detail.contains("shared.txt"),
        "{detail}"
    );
    assert!(boundary(&run, "git").1.contains("now on elsewhere"));
    assert!(
        lab.read(format!(
            "{}/restore-instructions.md",
            run.node(A)["packetPath"].as_str().unwrap()
        ))
        .contains("own.txt (edited)")
    );

    // The note about the changes stays pending through a restore in which the model got no prompt.
    lab.down();
    let turns = lab.model().exchanges().len();
    lab.up().expect_seat(A, "resumed");
    assert!(
        lab.model().exchanges()[turns..].iter().all(|it| !it.request.is_main()),
        "the note cost a turn"
    );
    assert!(lab.probe(A).request.context.contains("own.txt (edited)"));
}

#[test]
fn a_background_job_and_a_new_version_are_news_but_no_alarm() {
    let lab = crate::lab();
    lab.team(Runtime::CLAUDE_CODE, &["a"]);
    lab.up();
    lab.say(A, "RUN: nohup sleep 4242 >/dev/null 2>&1 &");
    lab.down();
    let database = open_database(&lab);
    database
        .execute(
            "UPDATE seats SET surroundings = json_set(surroundings, '$.runtimeVersion', '2.0.1')",
            [],
        )
        .unwrap();

    let run = lab.up();
    let changes = run.expect_seat(A, "resumed")["changes"].to_string();
    assert!(
        changes.contains("are gone: sleep") && changes.contains("was version 2.0.1"),
        "{changes}"
    );
    assert_eq!(boundary(&run, "processes").0, "not_restored");
    assert_eq!(run.json()["rigResult"], "fully_restored");
}
