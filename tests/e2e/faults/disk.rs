//! A full disk and a read-only `RIG_HOME`.
//!
//! Each test runs itself again in a mount namespace of its own, with the state on a small tmpfs.
//! Where no namespace can be had, a limit on file size or the files' modes hinder the commands
//! instead, though not the launchers; the test says so. `RIG_TEST_NO_MOUNTS=1` asks for that.

use std::fs;
use std::io::Write;
use std::process::Command;

use rig_lab::{Lab, Run, Runtime, eventually};

use super::team::Team;
use super::{A, B};

const INSIDE: &str = "RIG_TEST_IN_NAMESPACE";
const CHANGES: [&[&str]; 3] = [&["up", "--restart", B], &["snapshot", "team"], &["down"]];

struct Disk {
    team: Team,
    is_mounted: bool,
}

fn in_namespace(program: impl AsRef<std::ffi::OsStr>) -> Command {
    let mut unshare = Command::new("unshare");
    unshare.args(["--map-root-user", "--mount"]).arg(program).env(INSIDE, "1");
    unshare
}

/// `test` is told whether it may mount.
fn in_a_namespace(test: impl FnOnce(Lab, bool)) {
    let is_mounted = std::env::var_os(INSIDE).is_some();
    let can_mount = || {
        let probe = in_namespace("mount").args(["-t", "tmpfs", "probe", "/tmp"]).output();
        std::env::var_os("RIG_TEST_NO_MOUNTS").is_none()
            && probe.is_ok_and(|it| it.status.success())
    };
    let name = std::thread::current().name().unwrap().to_owned();
    if !is_mounted && can_mount() {
        let mut again = in_namespace(std::env::current_exe().unwrap());
        let output = again.args(["--exact", &name]).output().unwrap();
        let printed = String::from_utf8_lossy(&output.stdout);
        return assert!(output.status.success() && printed.contains(" 1 passed"), "{printed}");
    }
    if !is_mounted {
        // Past the harness, which shows nothing of a test that passes.
        let notice = format!("{name}: no mount namespace, so no disk is really full\n");
        std::io::stderr().write_all(notice.as_bytes()).unwrap();
    }
    test(crate::lab(), is_mounted);
}

fn on_a_disk_of_its_own(test: fn(&Disk)) {
    in_a_namespace(|lab, is_mounted| {
        if is_mounted {
            shell(
                &lab,
                r#"mkdir "$RIG_HOME" && mount -t tmpfs -o size=8m,mode=700 state "$RIG_HOME""#,
            );
        }
        test(&Disk { team: Team::running_in(lab), is_mounted });
    });
}

fn shell(lab: &Lab, script: &str) -> Run {
    lab.program("bash", &["-c", script]).run().ok()
}

impl Disk {
    fn fill(&self) {
        if self.is_mounted {
            let filler = fs::write(self.team.rig_home().join("filler"), vec![1; 8 << 20]);
            assert_eq!(filler.unwrap_err().kind(), std::io::ErrorKind::StorageFull);
        } else {
            self.team.stand_in("rig", r#"trap '' XFSZ; ulimit -f 8; exec "$real" "$@""#);
        }
    }

    /// A file system in use cannot be made read-only, so it is that for commands alone.
    fn protect(&self) {
        let script = if self.is_mounted {
            r#"exec unshare --mount sh -c 'mount --bind -o ro "$RIG_HOME" "$RIG_HOME" && exec "$@"' sh "$real" "$@""#
        } else {
            shell(&self.team, r#"chmod -R a-w "$RIG_HOME""#);
            r#"[ "$(id -u)" = 0 ] && exec setpriv --bounding-set=-dac_override "$real" "$@"
               exec "$real" "$@""#
        };
        self.team.stand_in("rig", script);
    }

    fn mend(&self) {
        self.team.reinstall("rig");
        shell(&self.team, r#"chmod -R u+w "$RIG_HOME"; rm -f "$RIG_HOME/filler""#);
    }

    #[track_caller]
    fn assert_refuses(&self, arguments: &[&str]) {
        let run = self.team.within_deadline(arguments).exits(2);
        let error = run.json()["error"].take();
        let codes = ["disk_full", "not_permitted", "database_unwritable"];
        assert!(codes.iter().any(|code| error["code"] == *code), "{run}");
        let state = self.team.rig_home().display().to_string();
        assert!(error["message"].as_str().unwrap().contains(&state), "{run}");
    }

    /// While the team runs, and again after a power cut.
    fn assert_loses_nothing(&self, hinder: fn(&Self)) {
        let team = &self.team;
        team.rides_out(|| {
            hinder(self);
            team.tell_all();
            for command in CHANGES {
                self.assert_refuses(command);
            }
            team.tell(A);
            self.mend();
        });
        hinder(self);
        team.tell(A);
        team.crash();
        self.assert_refuses(&["up"]);
        self.mend();
        team.recover();
        team.assert_nothing_was_lost();
    }
}

impl Drop for Disk {
    fn drop(&mut self) {
        self.mend();
        if self.is_mounted {
            shell(&self.team, r#"umount --lazy "$RIG_HOME""#);
        }
    }
}

#[test]
fn a_full_disk_refuses_changes_and_loses_no_turn() {
    on_a_disk_of_its_own(|disk| disk.assert_loses_nothing(Disk::fill));
}

#[test]
fn a_read_only_home_refuses_changes_and_loses_no_turn() {
    on_a_disk_of_its_own(|disk| disk.assert_loses_nothing(Disk::protect));
}

#[test]
fn a_conversation_begun_on_a_full_disk_is_the_one_resumed() {
    on_a_disk_of_its_own(|disk| {
        let team = &disk.team;
        disk.fill();
        team.clear(A);
        team.tell(A);
        eventually("the launcher has seen it", || team.launcher_has_seen(A));
        team.crash();
        disk.mend();
        team.recover().expect_seat(A, "resumed");
        team.assert_nothing_was_lost();
    });
}

/// Space runs out a little later each time, and so at each write of a restore in turn.
#[test]
fn a_restore_that_runs_out_of_space_is_finished_by_the_next() {
    on_a_disk_of_its_own(|disk| {
        let team = &disk.team;
        for kilobytes in (1..=10).map(|step| step * 24) {
            team.crash();
            disk.fill();
            if disk.is_mounted {
                shell(team, &format!(r#"truncate --size=-{kilobytes}K "$RIG_HOME/filler""#));
            }
            let run = team.within_deadline(&["up", "--timeout", "5"]);
            println!("---- with {kilobytes} KB\n{run}");
            assert!(run.code <= 2, "{run}");
            disk.mend();
            team.assert_sound();
            team.recover();
        }
        team.assert_nothing_was_lost();
    });
}

/// Pi takes no prompt that it cannot write.
mod a_turn_that_the_runtime_had_no_room_for_is_never_lost_in_silence {
    use super::*;

    #[test]
    fn claude_code() {
        in_a_namespace(|lab, is_mounted| {
            if is_mounted {
                run_out_of_room(&lab, Runtime::ClaudeCode);
            }
        });
    }

    #[test]
    fn codex() {
        in_a_namespace(|lab, is_mounted| {
            if is_mounted {
                run_out_of_room(&lab, Runtime::Codex);
            }
        });
    }
}

fn run_out_of_room(lab: &Lab, runtime: Runtime) {
    let folder = lab.home().join(runtime.transcript_folder());
    shell(lab, &format!("mkdir -p {0} && mount -t tmpfs -o size=1m talk {0}", folder.display()));
    lab.team(runtime, &["a", "b"]);
    lab.up();
    for seat in [A, B] {
        lab.say(seat, "first comes the tulip");
    }
    let filler = folder.join("filler");
    assert!(fs::write(&filler, vec![1; 1 << 20]).is_err());
    // Longer than a free page and what is left of the transcript's last one.
    let long_prompt = "heron ".repeat(2000);

    // A has room to open its turn, and its launcher gets to look only once the turn is over.
    shell(lab, &format!("truncate --size=-4K {}", filler.display()));
    let lock = lab.rig_home().join(format!("locks/vault.{}", lab.seat(A).token()));
    let vault = fs::File::open(lock).unwrap();
    vault.lock().unwrap();
    let turn = lab.pane(A).prompt(&long_prompt);
    lab.pane(A).wait_for(&format!("Reply {}.", turn.number));
    lab.wait_state(A, "idle");
    drop(vault);

    lab.pane(B).submit(&long_prompt);
    for seat in [A, B] {
        lab.seat_when(seat, "warns", |row| {
            row["warnings"].to_string().contains("could not be written")
        });
    }
    fs::remove_file(filler).unwrap();
    lab.say(B, "third comes the anvil");
    lab.crash();

    let run = lab.json(&["up"]).exits(1);
    run.expect_seat(A, "awaiting-decision/history_damaged");
    // A runtime may make up for the write with its next turn.
    let has_it = || lab.truth(B).iter().any(|prompt| prompt.contains("heron"));
    assert!(run.node(B)["status"] == "awaiting-decision" || has_it(), "{run}");
    lab.crash();
    shell(lab, &format!("umount --lazy {}", folder.display()));
}
