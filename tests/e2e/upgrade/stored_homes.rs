//! A home that any release has written must open, whole. See tests/fixtures/README.md.

use std::fs;
use std::path::{Path, PathBuf};

use rig_lab::{Damage, checkout, files_under};
use serde_json::Value;

use crate::support::scripted::release::format_of;
use crate::support::scripted::{AGENTS, ScriptedTeam};
use crate::support::state::open_database;
use crate::support::{A, B};

/// A home holds absolute paths, some of them under checksums, so each is made and opened here.
const PLACE: &str = "/tmp/rig-stored-home";
const SECRET: &str = "a made-up secret";
const HELD: &str = "sent while the rig was down";
/// What these printed when the home was stored must be part of what they print now.
const VIEWS: [&[&str]; 6] = [
    &["receipt", "list"],
    &["snapshot", "list", "team"],
    &["transcript", A],
    &["inbox"],
    &["queue", "list", "--all"],
    &["secret", "list"],
];

#[test]
fn a_home_of_each_format_opens_whole() {
    let turn = fs::File::create(format!("{PLACE}.lock")).unwrap();
    turn.lock().unwrap();
    let new = ScriptedTeam::running();
    let fixture = |format| checkout().join(format!("tests/fixtures/format-{format}.tar.gz"));
    if std::env::var_os("UPDATE_FIXTURE").is_some() {
        store(&fixture(format_of(&new)));
    }
    for format in 1..=format_of(&new) {
        let team = team_in_place();
        tar(&team, &["--extract", "--no-same-owner"], &fixture(format));
        assert_shows_what_it_showed(&team);
        assert_eq!(tables(&team), tables(&new), "format {format} was edited, and not migrated");
        assert_comes_back(&team);
    }
    fs::remove_dir_all(PLACE).unwrap();
}

fn in_place(path: &str) -> PathBuf {
    Path::new(PLACE).join(path)
}

fn team_in_place() -> ScriptedTeam {
    let _ = fs::remove_dir_all(PLACE);
    fs::create_dir(PLACE).unwrap();
    let mut lab = crate::lab();
    lab.set_env("HOME", in_place("home"));
    lab.set_env("RIG_HOME", in_place("state"));
    ScriptedTeam::new(lab, &in_place("project"))
}

fn tar(team: &ScriptedTeam, arguments: &[&str], archive: &Path) {
    let common = ["--gzip", "--file", archive.to_str().unwrap(), "--directory", PLACE];
    team.program("tar", &[&common, arguments].concat()).run().ok();
}

fn views(team: &ScriptedTeam) -> Value {
    VIEWS.iter().map(|view| team.json(view).json()).collect()
}

fn tables(team: &ScriptedTeam) -> Vec<String> {
    let database = open_database(team);
    let sql = "SELECT sql FROM sqlite_schema WHERE sql NOT NULL ORDER BY name";
    let mut query = database.prepare(sql).unwrap();
    query.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

/// Makes a home that holds some of each kind of state, and archives it.
fn store(archive: &Path) {
    let team = team_in_place();
    team.write(&team.spec, team.read(&team.spec) + "env: {KEPT: '${secret:KEPT}'}\n");
    team.set_secret("KEPT", SECRET);
    team.try_up().ok();
    team.all_say();
    team.json(&["snapshot", "team"]).ok();
    team.clear(A);
    team.json(&["send", A, "sent while the rig was up", "--wait", "60"]).ok();
    team.json(&["queue", "create", "--to", A, "--body", "Mend the gate"]).ok();
    team.json(&["queue", "handoff", "q-1", "--to", B, "--note", "Half done"]).ok();
    for seat in AGENTS {
        team.assert_delivered(seat, &[]);
    }
    let last = team.say(A);
    team.crash();
    Damage::CutAtLine.apply(&team.transcript(A), &last);
    team.recover();
    team.json(&["down", "team"]).ok();
    team.json(&["send", B, HELD, "--wait", "0"]).exits(1);
    team.write(in_place("views.json"), format!("{:#}\n", views(&team)));

    let source_tree = checkout().canonicalize().unwrap();
    for file in files_under(Path::new(PLACE)) {
        assert!(!team.read(&file).contains(source_tree.to_str().unwrap()), "{}", file.display());
    }
    // Without the transcripts, so that the conversations must come from the vault.
    let left_out =
        ["state/bin", "state/run", "state/locks", "state/reserve", ".claude", "*.in", "*.lock"];
    let left_out = left_out.map(|pattern| format!("--exclude={pattern}"));
    let mut arguments = vec!["--create", "--owner=0", "--group=0", "--numeric-owner"];
    arguments.extend(left_out.iter().map(String::as_str).chain(["."]));
    tar(&team, &arguments, archive);
}

fn assert_shows_what_it_showed(team: &ScriptedTeam) {
    let then: Value = serde_json::from_str(&team.read(in_place("views.json"))).unwrap();
    let now = views(team);
    assert!(is_part_of(&then, &now), "it showed {then:#}\nand shows {now:#}");
    team.assert_sound();
    team.json(&["receipt", "verify"]).ok();
    team.json(&["state", "check"]).ok();
}

/// A later release may add keys.
fn is_part_of(then: &Value, now: &Value) -> bool {
    match (then, now) {
        (Value::Object(then), _) => then.iter().all(|(key, value)| is_part_of(value, &now[key])),
        (Value::Array(then), Value::Array(now)) => {
            then.len() == now.len() && then.iter().zip(now).all(|(then, now)| is_part_of(then, now))
        }
        _ => then == now,
    }
}

fn assert_comes_back(team: &ScriptedTeam) {
    let run = team.recover();
    assert_eq!(run.json()["rigResult"], "fully_restored", "{run}");
    team.assert_delivered(B, &[HELD.to_owned()]);
    let agent = team.memory(A).unwrap().pid;
    assert!(team.processes().iter().any(|it| it.pid == agent && it.mentions(SECRET)));
    team.assert_nothing_was_lost();

    let (later, held) = (team.conversation_id(A), team.conversation_id(B));
    team.json(&["down", "team"]).ok();
    team.json(&["restore", "1"]).ok().expect_seat(A, "resumed");
    assert!(
        team.assert_remembers_all(A).conversation_id != later && team.conversation_id(B) == held
    );
}
