//! What commands do when `RIG_HOME` is full or read-only.

use std::fs;
use std::sync::atomic::{AtomicBool, Ordering};

use rig_lab::{eventually, files_under};
use serde_json::json;

use super::{Disk, in_a_namespace};
use crate::support::scripted::{AGENTS, ScriptedTeam};
use crate::support::{A, B};

const CHANGES: [&[&str]; 2] = [&["up", "--restart", B], &["snapshot", "team"]];

fn on_a_disk_of_its_own(test: fn(&ScriptedTeam, &Disk)) {
    in_a_namespace(|| {
        let lab = crate::lab();
        let disk = Disk::holding(&lab, &[lab.rig_home()]);
        let team = ScriptedTeam::running_in(lab);
        test(&team, &disk);
        team.crash();
        drop(disk);
    });
}

#[track_caller]
fn assert_refuses(team: &ScriptedTeam, arguments: &[&str]) {
    let run = team.within_deadline(arguments).exits(2);
    let error = run.json()["error"].take();
    let codes = ["disk_full", "not_permitted", "database_unwritable"];
    assert!(codes.iter().any(|code| error["code"] == *code), "{run}");
    let state = team.rig_home().display().to_string();
    assert!(error["message"].as_str().unwrap().contains(&state), "{run}");
}

/// Checks this while the team runs, and again after a power cut.
fn assert_loses_nothing(
    team: &ScriptedTeam,
    refused: &[&[&str]],
    hinder: impl Fn(),
    mend: impl Fn(),
) {
    team.assert_survives(|| {
        hinder();
        team.tell_all();
        refused.iter().for_each(|command| assert_refuses(team, command));
        team.tell(A);
        mend();
    });
    hinder();
    team.tell(A);
    team.crash();
    assert_refuses(team, &["up"]);
    mend();
    team.recover();
    team.assert_nothing_was_lost();
}

#[test]
fn a_full_disk_refuses_changes_and_loses_no_turn() {
    on_a_disk_of_its_own(|team, disk| {
        assert_loses_nothing(team, &CHANGES, || disk.fill(), || disk.free())
    });
}

#[test]
fn a_read_only_home_refuses_changes_and_loses_no_turn() {
    on_a_disk_of_its_own(|team, _| {
        // A file system in use cannot be made read-only, so each command gets a read-only mount.
        let script = r#"exec unshare --mount sh -c 'mount --bind -o ro "$RIG_HOME" "$RIG_HOME" && exec "$@"' sh "$real" "$@""#;
        let refused = [CHANGES[0], CHANGES[1], &["down"]];
        assert_loses_nothing(
            team,
            &refused,
            || team.stand_in("rig", script),
            || team.reinstall("rig"),
        );
    });
}

#[test]
fn on_a_full_disk_a_team_can_be_seen_stopped_and_tidied() {
    on_a_disk_of_its_own(|team, disk| {
        for _ in 0..3 {
            team.json(&["snapshot", "team"]).ok();
        }
        team.configure("[retention]\nsnapshots = 1\n");
        let on_full_disk = |arguments: &[&str]| {
            disk.fill();
            team.rig(arguments).ok()
        };
        // Enough rounds to use up the reserve, if each took some of it.
        for _ in 0..10 {
            assert!(on_full_disk(&["ps"]).stderr.contains("is full"));
            on_full_disk(&["capture", A]);
        }
        assert!(team.seat(A)["warnings"].to_string().contains("is full"));
        assert_eq!(on_full_disk(&["state", "gc", "--json"]).json()["removed"]["snapshots"], 2);
        team.tell_all();
        assert_ne!(on_full_disk(&["down", "--json"]).json()["snapshotId"], json!(null));
        assert_eq!(on_full_disk(&["ps", "--json"]).json()[0]["status"], "stopped");

        disk.free();
        assert_eq!(team.json(&["start"]).ok().json()["rigs"], json!([]));
        assert_eq!(team.recover().json()["rigResult"], "fully_restored");
        assert_eq!(team.rig(&["ps"]).stderr, "");
        assert_eq!(files_under(&team.rig_home().join("reserve")).len(), 8);
        team.assert_nothing_was_lost();
    });
}

#[test]
fn so_it_can_on_a_disk_with_no_inode_left() {
    on_a_disk_of_its_own(|team, disk| {
        disk.use_up_inodes();
        assert!(team.rig(&["ps"]).ok().stderr.contains("is full"));
        disk.use_up_inodes();
        team.down();
    });
}

#[test]
fn a_team_is_stopped_even_while_something_takes_every_block_that_comes_free() {
    on_a_disk_of_its_own(|team, disk| {
        fs::remove_dir_all(team.rig_home().join("reserve")).unwrap();
        disk.fill();
        let is_done = AtomicBool::new(false);
        let run = std::thread::scope(|scope| {
            scope.spawn(|| {
                while !is_done.load(Ordering::Relaxed) {
                    disk.fill();
                }
            });
            let run = team.json(&["down"]);
            is_done.store(true, Ordering::Relaxed);
            run
        });
        assert!(run.exits(1).json()["warnings"].to_string().contains("run the command again"));
        assert!(AGENTS.iter().all(|seat| !team.memory(seat).unwrap().is_alive()));
        disk.free();
        team.recover();
        team.assert_nothing_was_lost();
    });
}

#[test]
fn a_conversation_begun_on_a_full_disk_is_the_one_resumed_also_after_a_shell() {
    on_a_disk_of_its_own(|team, disk| {
        for opens_shell in [false, true] {
            disk.fill();
            team.clear(A);
            team.tell(A);
            eventually("the launcher has seen it", || team.launcher_has_seen(A));
            team.crash();
            disk.free();
            let newer = team.conversation_id(A);
            if opens_shell {
                team.json(&["attach", A, "--shell"]).ok();
                team.crash();
            }
            assert_eq!(team.recover().expect_seat(A, "resumed")["resumeToken"], newer);
            team.assert_nothing_was_lost();
        }
    });
}

/// Space runs out a little later each time, and so at each write of a restore in turn.
#[test]
fn a_restore_that_runs_out_of_space_is_finished_by_the_next() {
    on_a_disk_of_its_own(|team, disk| {
        for kilobytes in (1..=12).map(|step| step * 40) {
            team.crash();
            disk.fill();
            disk.free_kilobytes(kilobytes);
            let run = team.within_deadline(&["up", "--timeout", "5"]);
            println!("---- with {kilobytes} KB\n{run}");
            assert!(run.code <= 2, "{run}");
            disk.free();
            team.assert_sound();
            team.recover();
        }
        team.assert_nothing_was_lost();
    });
}
