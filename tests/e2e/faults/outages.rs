//! A locked database, a stopped tmux server and a clock that jumps, while agents run.

use std::fs;
use std::time::{Duration, Instant, SystemTime};

use rig_lab::{Run, Signal, eventually, files_under, is_alive, signal};

use crate::support::scripted::{AGENTS, ScriptedTeam};
use crate::support::state::open_database;
use crate::support::{A, B};

/// Several times the longest wait that `rig` allows itself for any of these.
const DEADLINE: Duration = Duration::from_secs(60);

impl ScriptedTeam {
    #[track_caller]
    pub(super) fn within_deadline(&self, arguments: &[&str]) -> Run {
        let asked = Instant::now();
        let run = self.json(arguments);
        assert!(asked.elapsed() < DEADLINE, "{run}");
        run
    }

    /// Runs `outage`, after which the same agents must be running, with all their turns on record.
    #[track_caller]
    pub(super) fn assert_survives(&self, outage: impl FnOnce()) {
        let agents = || AGENTS.map(|seat| self.memory(seat).unwrap().pid);
        let before = agents();
        outage();
        // No command and no new turn is needed for the record to catch up.
        self.wait_for_record(&AGENTS);
        self.assert_sound();
        self.recover();
        assert_eq!(agents(), before);
    }

    /// Whether the seat's launcher has noticed the conversation that its agent holds.
    pub(super) fn launcher_has_seen(&self, seat: &str) -> bool {
        let status = self.rig_home().join(format!("run/seats/team/{seat}/status.json"));
        self.read(status).contains(&self.conversation_id(seat))
    }
}

#[test]
fn a_locked_database_refuses_changes_and_loses_no_turn() {
    let team = ScriptedTeam::running();
    team.assert_survives(|| {
        let holder = open_database(&team);
        holder.execute_batch("BEGIN IMMEDIATE").unwrap();
        team.tell_all();
        let error = team.within_deadline(&["down"]).refused("database_locked");
        assert!(error["message"].as_str().unwrap().contains("rig.db"), "{error:#}");
        team.tell(A);
        let is_told = |warning: &str| warning.contains("locked");
        team.seat_when(A, "warns of the lock", |row| is_told(&row["warnings"].to_string()));
    });
    team.assert_nothing_was_lost();
}

#[test]
fn a_conversation_begun_while_the_database_is_locked_is_the_one_resumed() {
    let team = ScriptedTeam::running();
    let holder = open_database(&team);
    holder.execute_batch("BEGIN IMMEDIATE").unwrap();
    team.clear(A);
    team.tell(A);
    eventually("the launcher has seen it", || team.launcher_has_seen(A));
    team.crash();
    drop(holder);
    team.recover().expect_seat(A, "resumed");
    team.assert_nothing_was_lost();
}

#[test]
fn a_stopped_tmux_server_makes_nothing_look_dead() {
    let team = ScriptedTeam::running();
    let server = team.processes().into_iter().find(|it| it.is_tmux()).unwrap().pid;
    team.assert_survives(|| {
        signal(server, Signal::STOP);
        team.tell_all();
        std::thread::scope(|scope| {
            scope.spawn(|| {
                let rows = team.within_deadline(&["ps", "--nodes"]).ok().json();
                assert!(rows.as_array().unwrap().iter().all(|row| row["state"] == "unknown"));
            });
            scope.spawn(|| team.within_deadline(&["down"]).refused("tmux_unresponsive"));
            let run = team.within_deadline(&["up", "--restart", B]).exits(1);
            for seat in AGENTS {
                run.expect_seat(seat, "attention_required/unverified");
            }
        });
        assert!(is_alive(server));
        signal(server, Signal::CONT);
    });
    team.assert_nothing_was_lost();
}

#[test]
fn a_clock_that_jumps_changes_no_choice() {
    const DECADE: i64 = 10 * 365 * 24 * 3600;
    let team = ScriptedTeam::running();
    for seconds in [DECADE, -2 * DECADE] {
        team.json(&["snapshot", "team"]).ok();
        team.assert_survives(|| {
            move_stored_times(&team, seconds);
            // After the jump, the old conversation may have the later timestamp.
            team.clear(A);
            team.tell_all();
        });
        let taken = team.down().json()["snapshotId"].take();
        assert_eq!(team.json(&["snapshot", "list", "team"]).ok().json()[0]["snapshotId"], taken);
        let attempt = team.recover().json()["attemptId"].take();
        assert_eq!(team.attempts()[0]["attemptId"], attempt);
        for command in [&["ps"][..], &["receipt", "list"], &["snapshot", "list", "team"]] {
            team.rig(command).ok();
        }
    }
    team.assert_nothing_was_lost();
}

/// Moving all that was written one way is the same as the clock jumping the other way.
fn move_stored_times(team: &ScriptedTeam, seconds: i64) {
    let database = open_database(team);
    let sql = "SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c
               WHERE t.type = 'table' AND c.type = 'INTEGER' AND (c.name = 'at' OR c.name GLOB '*_at')";
    let mut times = database.prepare(sql).unwrap();
    let times = times.query_map([], |row| Ok((row.get(0)?, row.get(1)?))).unwrap();
    let times: Vec<(String, String)> = times.map(Result::unwrap).collect();
    assert!(times.len() >= 5, "{times:?}");
    for (table, column) in times {
        let shift = format!("UPDATE {table} SET {column} = {column} + ?");
        database.execute(&shift, [seconds * 1000]).unwrap();
    }

    let (now, span) = (SystemTime::now(), Duration::from_secs(seconds.unsigned_abs()));
    let then = if seconds > 0 { now + span } else { now - span };
    let kept = ["vault", "receipts", "backups"].map(|it| files_under(&team.rig_home().join(it)));
    for file in kept.concat().into_iter().chain(team.transcripts()) {
        fs::File::open(file).unwrap().set_modified(then).unwrap();
    }
}
