//! Judges a seat from what was observed. Never calls tmux, the clock or the store.

use rig_host::process::Entry;
use rig_host::{Screen, TmuxError};
use rig_model::{Check, Checks, Dialog, Token};
use rig_runtime::{Activity, Identity, Input};

use crate::{Sighting, Subject};

/// Checks 2 to 5, with the evidence for the receipt.
#[derive(Debug, Clone)]
pub struct Reading {
    pub pane: Check,
    pub process: Check,
    pub identity: Check,
    pub ready: Check,
    pub dialog: Option<Dialog>,
    /// The conversation that the runtime showed, expected or not.
    pub token: Option<Token>,
    pub version: Option<String>,
    pub screen: Option<Screen>,
    /// From the runtime's process up to the pane's.
    pub lineage: Vec<Entry>,
}

impl Reading {
    /// For a launch of which nothing could be seen.
    pub fn blank(pane: Check) -> Self {
        let unseen = || Check::unknown("not observed");
        let (dialog, token, version, screen, lineage) = Default::default();
        Self {
            pane,
            process: unseen(),
            identity: unseen(),
            ready: unseen(),
            dialog,
            token,
            version,
            screen,
            lineage,
        }
    }

    /// The first check that has yet to pass.
    pub fn awaited(&self) -> Option<&'static str> {
        let has_identity = self.identity.result != rig_model::CheckResult::NotApplicable;
        let identity = has_identity.then_some(("identity", &self.identity));
        let checks = [("pane", &self.pane), ("process", &self.process)].into_iter().chain(identity);
        checks
            .chain([("ready", &self.ready)])
            .find(|(_, check)| !check.is_passed())
            .map(|(name, _)| name)
    }

    pub fn checks(&self, history: Check) -> Checks {
        let Self { pane, process, identity, ready, .. } = self.clone();
        Checks { history, pane, process, identity, ready }
    }
}

pub(crate) fn agent(subject: &Subject<'_>, sighting: Sighting) -> Reading {
    let Sighting { screen, input, observation, lineage } = sighting;
    let pane = match &screen {
        Ok(screen) if screen.is_dead => Check::failed(format!("pane {} is dead", subject.pane.id)),
        Ok(_) => live_pane(subject),
        Err(error @ (TmuxError::PaneGone | TmuxError::NoServer)) => {
            Check::failed(error.to_string())
        }
        Err(error) => Check::unknown(error.to_string()),
    };
    let within_pane =
        lineage.iter().position(|entry| entry.id == *subject.launcher).map(|top| &lineage[..=top]);
    let process = match (lineage.first(), within_pane) {
        (None, _) => Check::failed("the runtime is not among the pane's processes"),
        (Some(runtime), None) => {
            Check::failed(format!("{} does not descend from the pane", describe(runtime)))
        }
        (Some(runtime), _) if !runtime.is_foreground => {
            Check::failed(format!("{} is not in the foreground", describe(runtime)))
        }
        (Some(runtime), _) => Check::passed(format!(
            "{} descends from the pane and is in its foreground",
            describe(runtime)
        )),
    };
    let (identity, token) = identity(observation.identity, subject.expected);
    let dialog = match input {
        Input::Dialog(dialog) => Some(dialog),
        Input::LoggedOut => Some(Dialog::Login),
        Input::Empty | Input::Draft | Input::Unrecognised => None,
    };
    let ready = match (dialog, observation.activity, input) {
        (Some(dialog), ..) => {
            Check::failed(format!("the pane shows a {}", dialog.as_str().replace('_', " ")))
        }
        (_, Activity::Unreported, _) => {
            Check::unknown("the runtime has not reported that it takes input")
        }
        (_, Activity::NeedsInput, _) => {
            Check::failed("the runtime reports that it is waiting for an answer")
        }
        (.., Input::Unrecognised) => {
            Check::unknown("the pane shows neither a prompt nor a dialog that rig knows")
        }
        _ => Check::passed(
            "the runtime reports that it takes input, and its input area shows no dialog",
        ),
    };
    let lineage = within_pane.unwrap_or_default().to_vec();
    Reading {
        pane,
        process,
        identity,
        ready,
        dialog,
        token,
        version: observation.version,
        screen: screen.ok(),
        lineage,
    }
}

fn identity(shown: Identity, expected: Option<&Token>) -> (Check, Option<Token>) {
    match (shown, expected) {
        (Identity::Proven { token, .. }, Some(expected)) if token != *expected => (
            Check::failed(format!("the runtime holds conversation {token}, not {expected}")),
            Some(token),
        ),
        (Identity::Proven { token, evidence }, _) => (Check::passed(evidence), Some(token)),
        (Identity::NeedsTitle { .. }, _) => {
            (Check::unknown("the pane's title names no conversation"), None)
        }
        (Identity::Unknown(seen), _) => (Check::unknown(seen), None),
    }
}

pub(crate) fn terminal(subject: &Subject<'_>, tree: &[&Entry]) -> Reading {
    let child = tree.iter().copied().find(|entry| entry.id == *subject.running.child);
    let process = match child {
        Some(child) => Check::passed(format!("{} runs in the pane", describe(child))),
        None => Check::failed("its command is not running"),
    };
    let ready = if child.is_some() && tree.iter().all(|entry| entry.is_asleep) {
        Check::passed("its command has started and is waiting")
    } else {
        Check::not_applicable("a terminal cannot report that it is ready")
    };
    let identity = Check::not_applicable("a terminal has no conversation");
    Reading {
        process,
        identity,
        ready,
        lineage: child.into_iter().cloned().collect(),
        ..Reading::blank(live_pane(subject))
    }
}

fn live_pane(subject: &Subject<'_>) -> Check {
    Check::passed(format!("pane {} of launch {} is alive", subject.pane.id, subject.pane.launch))
}

fn describe(entry: &Entry) -> String {
    format!("{} (pid {})", entry.name, entry.id.pid)
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use rig_host::{PaneId, PaneRef};
    use rig_model::CheckResult::{self, Failed, Passed, Unknown};
    use rig_model::ProcessId;
    use rig_runtime::{Observation, Running};

    use super::*;

    fn entry(pid: u32) -> Entry {
        let id = ProcessId { boot: "boot".into(), pid, started: 1 };
        Entry {
            id,
            parent_pid: 1,
            name: "x".into(),
            is_foreground: true,
            leads_session: false,
            is_asleep: true,
        }
    }

    /// The results for a healthy resume, after `spoil`.
    fn results(spoil: impl FnOnce(&mut Sighting)) -> [CheckResult; 4] {
        let (launcher, runtime, token) =
            (entry(10).id, entry(11).id, "ours".parse::<Token>().unwrap());
        let running = Running {
            child: &runtime,
            known: None,
            config_dir: Path::new("/"),
            run_dir: Path::new("/"),
            title: None,
        };
        let pane = PaneRef { id: PaneId(0), launch: "launch".into() };
        let subject = Subject { pane, launcher: &launcher, running, expected: Some(&token) };
        let identity = Identity::Proven { token: token.clone(), evidence: String::new() };
        let observation = Observation {
            process: Some(runtime.clone()),
            identity,
            activity: Activity::Idle,
            turns: rig_runtime::TurnReport::Absent,
            version: None,
        };
        let mut sighting = Sighting {
            screen: Ok(Screen::default()),
            input: Input::Empty,
            observation,
            lineage: vec![entry(11), entry(10)],
        };
        spoil(&mut sighting);
        let reading = agent(&subject, sighting);
        [reading.pane, reading.process, reading.identity, reading.ready].map(|check| check.result)
    }

    #[test]
    fn each_check_fails_alone_on_its_own_evidence() {
        assert_eq!(results(|_| ()), [Passed; 4]);
        assert_eq!(
            results(|seen| seen.screen = Err(TmuxError::PaneGone)),
            [Failed, Passed, Passed, Passed]
        );
        assert_eq!(
            results(|seen| seen.lineage[1].id.started = 2),
            [Passed, Failed, Passed, Passed]
        );
        assert_eq!(
            results(|seen| seen.lineage[0].is_foreground = false),
            [Passed, Failed, Passed, Passed]
        );
        let other = Identity::Proven { token: "theirs".parse().unwrap(), evidence: String::new() };
        assert_eq!(
            results(|seen| seen.observation.identity = other),
            [Passed, Passed, Failed, Passed]
        );
        assert_eq!(
            results(|seen| seen.input = Input::Dialog(Dialog::Update)),
            [Passed, Passed, Passed, Failed]
        );
    }

    #[test]
    fn missing_evidence_is_unknown_and_never_a_pass() {
        assert_eq!(results(|seen| seen.screen = Err(TmuxError::Failed(String::new())))[0], Unknown);
        assert_eq!(
            results(|seen| seen.observation.identity = Identity::Unknown(String::new()))[2],
            Unknown
        );
        assert_eq!(results(|seen| seen.observation.activity = Activity::Unreported)[3], Unknown);
        assert_eq!(results(|seen| seen.input = Input::Unrecognised)[3], Unknown);
    }
}
