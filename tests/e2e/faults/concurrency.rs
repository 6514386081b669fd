//! Many commands at once on one rig, against a model of what must hold in any order of them.
//!
//! A round draws 16 actions, starts them all at once, waits for the last, and checks the model.

use std::process::{Output, Stdio};

use rig_lab::{Seat, Signal, eventually, eventually_some, signal};
use serde_json::Value;

use super::{number_from_env, seeded_rng};
use crate::support::scripted::{AGENTS, ScriptedTeam};
use crate::support::{A, B, SH};

const AT_ONCE: usize = 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Action {
    Ps,
    Up,
    Start,
    Snapshot,
    Restore,
    Restart(&'static str),
    Park(&'static str),
    Down,
    /// Sends a message whose number no other message has.
    Send(u32),
    KillAgent(&'static str),
    /// An `up` that is killed with a launch half done.
    KilledUp,
}

impl Action {
    fn draw(random: &mut fastrand::Rng) -> Self {
        let seat = random.choice([A, B, SH]).unwrap();
        match random.u32(..100) {
            0 => Self::Down,
            1 => Self::Park(seat),
            2 => Self::Restart(seat),
            3 => Self::KillAgent(random.choice(AGENTS).unwrap()),
            4..6 => Self::KilledUp,
            6..8 => Self::Snapshot,
            8..14 => Self::Restore,
            14..20 => Self::Start,
            20..28 => Self::Up,
            28..31 => Self::Send(random.u32(..)),
            _ => Self::Ps,
        }
    }

    /// Returns `None` if the action is not a command.
    fn play(self, team: &ScriptedTeam, snapshot: &str) -> Option<Output> {
        let letter = self.letter().unwrap_or_default();
        let arguments = match self {
            Self::Ps => vec!["ps", "--nodes"],
            Self::Up | Self::KilledUp => vec!["up"],
            Self::Start => vec!["start"],
            Self::Snapshot => vec!["snapshot", "team"],
            Self::Restore => vec!["restore", snapshot],
            Self::Restart(seat) => vec!["up", "--restart", seat],
            Self::Park(seat) => vec!["down", "--seat", seat],
            Self::Down => vec!["down"],
            Self::Send(_) => vec!["send", A, &letter, "--wait", "0"],
            Self::KillAgent(seat) => {
                let memory = team.memory(seat).filter(|memory| memory.is_alive())?;
                signal(memory.pid, Signal::KILL);
                eventually("the agent is gone", || !memory.is_alive());
                return None;
            }
        };
        let mut command = team.command(&arguments).into_command();
        if self == Self::KilledUp {
            command.env("RIG_CRASH_AT", "up.panes_opened");
        }
        Some(command.arg("--json").stderr(Stdio::inherit()).output().unwrap())
    }

    fn letter(self) -> Option<String> {
        if let Self::Send(number) = self { Some(format!("letter {number}.")) } else { None }
    }

    fn stops(self, seat: &str) -> bool {
        matches!(self, Self::Park(it) | Self::KillAgent(it) if it == seat) || self == Self::Down
    }

    fn may_launch(self) -> bool {
        matches!(self, Self::Up | Self::KilledUp | Self::Start | Self::Restore | Self::Restart(_))
    }
}

struct Model {
    /// No action changes a seat's conversation.
    conversation_ids: [String; 2],
    running: [bool; 3],
}

impl Model {
    fn check_answer(&self, played: Action, round: &[Action], output: &Output) {
        let Some(code) = output.status.code() else { return assert_eq!(played, Action::KilledUp) };
        let answer: Value = serde_json::from_slice(&output.stdout).unwrap();
        let context = format!("{played:?} in {round:?} exited {code}: {answer:#}");
        if code == 2 {
            let is_due = played == Action::Restore && answer["error"]["code"] == "rig_not_stopped";
            return assert!(is_due, "{context}");
        }
        let nodes = match played {
            Action::Send(_) => return assert_ne!(answer["status"], "failed", "{context}"),
            Action::Ps => &answer,
            Action::Start => &answer["rigs"][0]["nodes"],
            _ => &answer["nodes"],
        };
        let mut needs_a_person = false;
        for node in nodes.as_array().into_iter().flatten() {
            let Some(at) = AGENTS.iter().position(|seat| node["logicalId"] == *seat) else {
                assert!(played == Action::Ps || node["status"] == "fresh", "{context}");
                continue;
            };
            assert_eq!(node["resumeToken"], self.conversation_ids[at], "{context}");
            if played != Action::Ps && node["status"] != "resumed" {
                let was_killed = round.contains(&Action::KillAgent(AGENTS[at]));
                assert!(was_killed && node["status"] == "failed", "{context}");
                needs_a_person = true;
            }
        }
        assert_eq!(code == 1, needs_a_person, "{context}");
    }

    fn check_seats(&mut self, team: &ScriptedTeam, round: &[Action]) {
        let is_settled = |row: &Seat| !["starting", "unknown"].contains(&row.state());
        let rows = eventually_some("no seat is in between", || {
            Some(team.seats()).filter(|rows| rows.iter().all(is_settled))
        });
        for (row, was_running) in rows.iter().zip(&mut self.running) {
            let (seat, runs) = (row.text("logicalId"), !row["pid"].is_null());
            let context = format!("after {round:?}: {:#}", **row);
            if !round.iter().any(|it| it.stops(seat)) {
                assert!(runs || !(*was_running || round.contains(&Action::Up)), "{context}");
            }
            if !round.iter().any(|it| it.may_launch()) {
                let is_stopped = round.iter().any(|it| it.stops(seat));
                assert_eq!(runs, *was_running && !is_stopped, "{context}");
            }
            if let Some(at) = AGENTS.iter().position(|it| *it == seat) {
                let memory = team.assert_remembers_all(seat);
                assert_eq!(memory.conversation_id, self.conversation_ids[at], "{context}");
                assert_eq!(runs, memory.is_alive(), "{context}");
            }
            *was_running = runs;
        }
        team.assert_no_doubles();
    }
}

/// `RIG_TEST_ROUNDS` and `RIG_TEST_SEED` give a longer or another run.
#[test]
fn sixteen_commands_at_once_keep_to_the_model() {
    let (team, mut random) = (ScriptedTeam::running(), seeded_rng());
    // The one snapshot that every `restore` names must outlast all the others.
    team.configure("[retention]\nsnapshots = 1000000\n");
    let snapshot = team.down().json()["snapshotId"].to_string();
    let mut model = Model {
        conversation_ids: AGENTS.map(|seat| team.conversation_id(seat)),
        running: [false; 3],
    };
    let mut letters = Vec::new();
    for number in 1..=number_from_env("RIG_TEST_ROUNDS", 200) {
        let round: Vec<_> = (0..AT_ONCE).map(|_| Action::draw(&mut random)).collect();
        println!("---- round {number}");
        std::thread::scope(|scope| {
            let (team, snapshot, model, round) = (&team, &snapshot, &model, &round);
            for &played in round {
                scope.spawn(move || {
                    played.play(team, snapshot).inspect(|it| model.check_answer(played, round, it));
                });
            }
        });
        model.check_seats(&team, &round);
        letters.extend(round.iter().filter_map(|it| it.letter()));
        if number % 20 == 0 {
            team.assert_sound();
            team.recover();
            team.assert_delivered(A, &letters);
            team.all_say();
            model.running = [true; 3];
        }
    }
    team.recover();
    team.assert_delivered(A, &letters);
    team.assert_nothing_was_lost();
}
