//! Kills at moments that no crash point names, Ctrl-C, and a few points on the real Claude Code.

use std::fs;
use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use rig_lab::{Damage, Lab, Runtime, Signal, eventually, is_alive, signal};
use serde_json::json;

use super::trap::CrashTrap;
use super::{number_from_env, seeded_rng};
use crate::support::scripted::{AGENTS, ScriptedTeam};
use crate::support::{A, B, TULIP};

#[derive(Debug, Clone, Copy)]
enum Fault {
    KillCommand,
    CtrlC,
    KillLaunchers,
    PowerCut,
}

/// The commands to interrupt, each with whether a power cut comes before it.
const COMMANDS: [(&[&str], bool); 6] = [
    (&["up"], true),
    (&["start"], true),
    (&["up", "--restart", A], false),
    (&["down"], false),
    (&["down", "--seat", B], false),
    (&["snapshot", "team"], false),
];

/// `RIG_TEST_BINARY` names another build to test, and `RIG_TEST_KILLS` how many faults there are.
#[test]
fn random_kills_lose_nothing() {
    let lab = std::env::var_os("RIG_TEST_BINARY").map_or_else(crate::lab, Lab::new);
    let (team, mut random) = (ScriptedTeam::running_in(lab), seeded_rng());
    let start = |(arguments, after_power_cut): (&[&str], bool)| {
        team.say(A);
        if after_power_cut {
            team.crash();
        }
        (as_a_job(&team, arguments), Instant::now())
    };
    let usual: [Duration; 6] = COMMANDS.map(|command| {
        let (mut job, began) = start(command);
        assert!(job.wait().unwrap().success(), "{command:?}");
        let took = began.elapsed();
        team.recover();
        took
    });

    let mut cut_short = 0;
    for _ in 0..number_from_env("RIG_TEST_KILLS", 24) {
        let which = random.usize(..COMMANDS.len());
        let faults = [Fault::KillCommand, Fault::CtrlC, Fault::KillLaunchers, Fault::PowerCut];
        let (fault, delay) = (random.choice(faults).unwrap(), usual[which].mul_f64(random.f64()));
        println!("---- {fault:?} {delay:?} into {:?}", COMMANDS[which].0);
        let (mut job, _) = start(COMMANDS[which]);
        std::thread::sleep(delay);
        inflict(&team, &job, fault);
        cut_short += usize::from(job.wait().unwrap().code().is_none());
        team.assert_sound();
        team.recover();
    }
    assert!(cut_short > 0, "every fault came too late");
    team.assert_nothing_was_lost();
}

/// In a process group of its own, as a shell runs it.
fn as_a_job(lab: &Lab, arguments: &[&str]) -> Child {
    let mut command = lab.command(arguments).into_command();
    command.stdout(Stdio::null()).stderr(Stdio::null()).process_group(0).spawn().unwrap()
}

fn inflict(lab: &Lab, job: &Child, fault: Fault) {
    match fault {
        Fault::KillCommand => signal(job.id(), Signal::KILL),
        Fault::CtrlC => {
            lab.program("bash", &["-c", &format!("kill -INT -- -{}", job.id())]).run();
        }
        Fault::KillLaunchers => {
            signal(job.id(), Signal::KILL);
            let mut launchers = lab.processes();
            launchers.retain(|it| it.command.contains(" __seat "));
            launchers.iter().for_each(|it| signal(it.pid, Signal::KILL));
            eventually("they are gone", || !launchers.iter().any(|it| is_alive(it.pid)));
        }
        Fault::PowerCut => lab.crash(),
    }
}

#[test]
fn ctrl_c_leaves_a_starting_seat_to_the_next_up() {
    let team = ScriptedTeam::running();
    team.crash();
    team.up().expect_seat(A, "resumed");
    let (before, gate) = (team.memory(A), team.write(team.note(A, "gate"), "Loading\n"));
    let mut job = as_a_job(&team, &["up", "--restart", A, "--fresh", A]);
    team.wait_state(A, "starting");
    team.pane(A).wait_for("Loading");
    inflict(&team, &job, Fault::CtrlC);
    assert!(!job.wait().unwrap().success());
    assert_eq!(team.attempts()[0]["state"], "interrupted");

    fs::remove_file(gate).unwrap();
    team.type_in(A, "");
    eventually("the agent has started", || team.memory(A) != before);
    team.say(A);
    // The last launch was resumed. This one was not, and nobody has checked it yet.
    assert_eq!(team.seat(A)["restoreOutcome"], json!(null));
    assert_eq!(team.json(&["ps"]).ok().json()[0]["rigResult"], json!(null));
    assert_eq!(team.recover().expect_seat(A, "fresh/requested")["action"], "kept");
    team.assert_nothing_was_lost();
}

#[test]
fn ctrl_c_while_down_waits_leaves_the_turn_running() {
    let team = ScriptedTeam::running();
    team.type_in(A, "HOLD on");
    let agent = team.wait_state(A, "busy").pid();
    let trap = CrashTrap::set(&team, None);
    let mut job = as_a_job(&team, &["down", "--wait", "600"]);
    eventually("it waits for the turn", || trap.passed().contains(&"down.intent_recorded".into()));
    inflict(&team, &job, Fault::CtrlC);
    assert!(!job.wait().unwrap().success());

    team.recover();
    assert_eq!(team.wait_state(A, "busy").pid(), agent);
    team.type_in(A, "");
    team.assert_nothing_was_lost();
}

#[test]
fn a_seat_that_is_still_closing_is_not_kept() {
    let team = ScriptedTeam::running();
    let closing = AGENTS.map(|seat| team.memory(seat).unwrap().pid);
    let slow = AGENTS.map(|seat| team.write(team.note(seat, "slow"), ""));
    team.command(&["down"]).env("RIG_CRASH_AT", "down.signalled").run().exits(137);
    let run = team.recover();
    assert!(!closing.into_iter().any(is_alive), "{run}");
    for seat in AGENTS {
        run.expect_seat(seat, "resumed");
    }
    for file in slow {
        fs::remove_file(file).unwrap();
    }
    team.assert_nothing_was_lost();
}

#[test]
fn the_real_claude_code_outlives_a_kill_in_each_phase() {
    let lab = crate::lab();
    lab.team(Runtime::CLAUDE_CODE, &["a"]);
    let kill_at = |point: &str, command: &str| {
        lab.command(&[command]).env("RIG_CRASH_AT", point).run().exits(137);
    };
    kill_at("up.panes_opened", "up");
    lab.up().expect_seat(A, "fresh/first_launch");
    let turns = [TULIP, "second comes the heron"];
    lab.say(A, turns[0]);
    let seat = lab.seat(A);
    let assert_resumed =
        || assert_eq!(lab.up().expect_seat(A, "resumed")["resumeToken"], seat.conversation_id());

    kill_at("down.signalled", "down");
    assert_resumed();
    lab.say(A, turns[1]);

    lab.crash();
    Damage::CutInsideLine.apply(&seat.transcript(), turns[0]);
    kill_at("repair.drafted", "up");
    kill_at("up.panes_opened", "up");
    assert_resumed();
    assert_eq!(lab.remembered_prompts(A), turns);

    // The launcher's death hangs the agent up, before or after it has written this turn's reply.
    let agent = lab.seat(A).pid();
    lab.prompt(A, "HOLD: last");
    let trap = CrashTrap::set(&lab, Some("baseline.unsaved"));
    lab.model().release("last");
    eventually("the launcher is killed", || trap.has_killed());
    trap.remove();
    assert_resumed();
    assert!(!is_alive(agent));
    assert_eq!(lab.remembered_prompts(A)[..2], turns);
}
