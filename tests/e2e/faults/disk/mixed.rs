//! Real turns amid a seeded mix of faults. If `rig` says `resumed`, the model gets every finished
//! turn exactly once, and a round with no fault gives no alarm.
//!
//! `RIG_TEST_ROUNDS` sets the number of rounds, and `RIG_TEST_SEED` the seed.

use std::collections::BTreeMap;
use std::fs;

use fastrand::Rng;
use rig_lab::{
    Damage, Exchange, Role, Run, Runtime, Signal, each_runtime, eventually, files_under, is_alive,
    signal,
};
use serde_json::json;

use super::{OneDiskLab, in_a_namespace, long};
use crate::faults::{number_from_env, seeded_rng};
use crate::support::A;

each_runtime!(resumed_means_every_finished_turn_once);

fn resumed_means_every_finished_turn_once(runtime: Runtime) {
    in_a_namespace(|| {
        let (lab, rng) = (OneDiskLab::new(runtime), seeded_rng());
        let mut scenario =
            Scenario { lab, rng, finished: Vec::new(), cleared: Vec::new(), turns: 0 };
        scenario.lab.up();
        let mut outcomes = BTreeMap::<String, usize>::new();
        for round in 0..number_from_env("RIG_TEST_ROUNDS", 8) {
            println!("---- round {round}");
            *outcomes.entry(scenario.round()).or_default() += 1;
        }
        println!("{outcomes:?}");
        assert!(outcomes.contains_key("resumed"));
    });
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Step {
    Turn,
    NewConversation,
    FillDisk,
    FreeDisk,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum End {
    PowerCut,
    Down,
    RuntimeKilled,
    LauncherKilled,
}

struct Scenario {
    lab: OneDiskLab,
    rng: Rng,
    /// The numbers of the finished turns of the seat's conversation, oldest first.
    finished: Vec<usize>,
    /// The numbers of the turns in conversations that the seat has left.
    cleared: Vec<usize>,
    turns: usize,
}

impl Scenario {
    fn choose<T: Copy + std::fmt::Debug>(&mut self, choices: &[T]) -> T {
        let choice = *self.rng.choice(choices).unwrap();
        println!("{choice:?}");
        choice
    }

    /// Returns the outcome of the restore that ends the round.
    fn round(&mut self) -> String {
        let has_faults = self.rng.u8(..4) > 0;
        let has_missed_writes = self.work(has_faults);
        self.end();
        self.lab.disk.free();
        let is_damaged = has_faults && self.rng.bool() && self.damage();
        self.lab.trust(&[&self.lab.project()]);
        if self.rng.bool() {
            println!("hooks are off from here");
            self.lab.switch_hooks_off();
        }

        let run = self.lab.json(&["up"]);
        let node = run.node(A);
        println!("{} {}: {}", node["status"], node["reason"], node["detail"]);
        if !has_missed_writes && !is_damaged {
            assert!(run.code == 0 && run.json()["warnings"] == json!([]), "a false alarm\n{run}");
        }
        let status = node["status"].as_str().unwrap();
        match status {
            "resumed" => self.assert_whole(&run),
            "fresh" => assert_eq!(self.finished, [0_usize; 0], "{run}"),
            "awaiting-decision" => self.decide(&run),
            _ => panic!("{run}"),
        }
        status.to_owned()
    }

    /// Returns whether the runtime had anything to write while the disk was full.
    fn work(&mut self, may_fill_disk: bool) -> bool {
        use Step::{FillDisk, FreeDisk, NewConversation, Turn};
        let steps = [Turn, Turn, Turn, Turn, NewConversation, FillDisk, FillDisk, FreeDisk];
        let (mut is_full, mut has_missed_writes) = (false, false);
        for _ in 0..self.rng.usize(1..=5) {
            let step = self.choose(&steps[..if may_fill_disk { 8 } else { 5 }]);
            has_missed_writes |= is_full && matches!(step, Turn | NewConversation);
            let Self { lab, finished, .. } = self;
            match step {
                Turn => {
                    self.turns += 1;
                    let prompt = format!("turn #{}.", self.turns);
                    let prompt = if self.rng.bool() { long(&prompt) } else { prompt };
                    if !has_missed_writes {
                        lab.say(A, &prompt);
                    } else if !lab.try_turn(&prompt) {
                        break;
                    }
                    finished.push(self.turns);
                }
                NewConversation => {
                    lab.start_new_conversation(A);
                    // Until the launcher notes the change, a kill restores the former conversation.
                    let (conversation_id, status) = (
                        lab.seat(A).conversation_id(),
                        "../state/run/seats/team/dev.a/status.json",
                    );
                    eventually("the launcher has seen it", || {
                        lab.read(status).contains(&conversation_id)
                    });
                    self.cleared.append(finished);
                }
                FillDisk => lab.disk.fill(),
                FreeDisk => lab.disk.free(),
            }
            is_full = step == FillDisk || is_full && step != FreeDisk;
        }
        has_missed_writes
    }

    fn end(&mut self) {
        use End::{Down, LauncherKilled, PowerCut, RuntimeKilled};
        let (runtime, launcher) = (self.lab.seat(A).pid(), self.lab.pane(A).pid());
        match self.choose(&[PowerCut, PowerCut, Down, RuntimeKilled, LauncherKilled]) {
            PowerCut => {}
            Down => assert!(self.lab.json(&["down"]).code < 2),
            killed => {
                signal(if killed == RuntimeKilled { runtime } else { launcher }, Signal::KILL);
                eventually("the launcher has gone", || !is_alive(launcher));
            }
        }
        self.lab.crash();
    }

    /// Harms the transcript, and at times the vault too.
    /// Returns whether there was anything to harm.
    fn damage(&mut self) -> bool {
        let Some(turn) = self.rng.choice(&self.finished) else { return false };
        let place = format!("turn #{turn}.");
        let transcripts = files_under(&self.lab.home().join(self.lab.runtime.files.transcripts));
        let holds_it = |file: &_| fs::read_to_string(file).is_ok_and(|text| text.contains(&place));
        let Some(transcript) = transcripts.into_iter().find(holds_it) else { return false };
        self.choose(&Damage::ALL).apply(&transcript, &place);
        if self.rng.u8(..3) == 0 {
            println!("the vault is cut too");
            let conversation_id = self.lab.seat(A).conversation_id();
            for file in files_under(&self.lab.rig_home().join("vault").join(conversation_id)) {
                let bytes = fs::read(&file).unwrap();
                fs::write(file, &bytes[..self.rng.usize(..=bytes.len())]).unwrap();
            }
        }
        true
    }

    fn assert_whole(&mut self, run: &Run) {
        let sent = self.lab.probe(A);
        for role in [Role::User, Role::Assistant] {
            let mut turns = turns_in(&sent, role);
            assert!(!turns.iter().any(|turn| self.cleared.contains(turn)), "{turns:?}\n{run}");
            // A turn that did not finish may be there or not.
            turns.retain(|turn| self.finished.contains(turn));
            assert_eq!(turns, self.finished, "{role:?}\n{run}");
        }
    }

    /// What survives an accepted loss is the conversation from then on.
    fn decide(&mut self, run: &Run) {
        if run.node(A)["choices"].to_string().contains("--accept-loss") && self.rng.bool() {
            self.lab.json(&["up", "--accept-loss", A]).ok().expect_seat(A, "operator_recovered");
            let sent = self.lab.probe(A);
            let (prompts, replies) =
                (turns_in(&sent, Role::User), turns_in(&sent, Role::Assistant));
            self.finished.retain(|turn| prompts.contains(turn) && replies.contains(turn));
        } else {
            self.lab.json(&["up", "--fresh", A]).ok();
            self.cleared.append(&mut self.finished);
        }
    }
}

/// The number of each turn whose prompt, or whose reply, the model was sent.
/// A reply quotes its prompt.
fn turns_in(sent: &Exchange, role: Role) -> Vec<usize> {
    let text = sent.request.texts(role).join("\n");
    text.split("turn #").skip(1).filter_map(|rest| rest.split_once('.')?.0.parse().ok()).collect()
}
