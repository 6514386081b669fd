//! Judges a seat from what was observed. Never calls tmux, the clock or the store.

use rig_host::process::ProcessEntry;
use rig_host::{PaneRef, Screen, TmuxError};
use rig_model::{Check, ConversationId, Dialog, ProcessId};
use rig_runtime::{Activity, Identity, Input};
use rig_seat::SeatObservation;

use crate::result::ProbeResult;

/// What a launch should show.
pub(crate) struct Expected<'a> {
    pub pane: &'a PaneRef,
    /// The process that tmux started in the pane.
    pub launcher: &'a ProcessId,
    /// The process that the launcher started.
    pub child: &'a ProcessId,
    /// `None` for a new conversation.
    pub token: Option<&'a ConversationId>,
}

pub(crate) struct AgentEvidence {
    pub screen: Result<Screen, TmuxError>,
    pub observation: SeatObservation,
    /// The runtime's process, then its ancestors.
    pub lineage: Vec<ProcessEntry>,
}

pub(crate) fn agent(expected: &Expected<'_>, evidence: AgentEvidence) -> ProbeResult {
    let AgentEvidence { screen, observation, lineage } = evidence;
    let launcher_position = lineage.iter().position(|entry| entry.id == *expected.launcher);
    let dialog = match observation.input {
        Input::Dialog(dialog) => Some(dialog),
        Input::LoggedOut => Some(Dialog::Login),
        Input::Empty | Input::Draft | Input::Unrecognised => None,
    };
    ProbeResult {
        pane: check_pane(expected.pane, &screen),
        process: check_process(lineage.first(), launcher_position.is_some()),
        identity: check_identity(&observation.report.identity, expected.token),
        ready: check_ready(&observation, dialog),
        dialog,
        token: observation.proven_conversation().cloned(),
        version: observation.report.version,
        screen: screen.ok(),
        lineage: launcher_position.map_or_else(Vec::new, |top| lineage[..=top].to_vec()),
    }
}

pub(crate) fn no_runtime(pane: &PaneRef, screen: &Result<Screen, TmuxError>) -> ProbeResult {
    let process = check_process(None, false);
    ProbeResult { process, ..ProbeResult::pane_only(check_pane(pane, screen)) }
}

fn check_pane(pane: &PaneRef, screen: &Result<Screen, TmuxError>) -> Check {
    match screen {
        Ok(screen) if screen.is_dead => Check::failed(format!("pane {} is dead", pane.id)),
        Ok(_) => live_pane(pane),
        Err(error) => unreadable_pane(error),
    }
}

fn check_process(runtime: Option<&ProcessEntry>, descends_from_pane: bool) -> Check {
    let Some(runtime) = runtime else {
        return Check::failed("the runtime is not among the pane's processes");
    };
    let name = describe(runtime);
    if !descends_from_pane {
        Check::failed(format!("{name} does not descend from the pane"))
    } else if !runtime.is_foreground {
        Check::failed(format!("{name} is not in the foreground"))
    } else {
        Check::passed(format!("{name} descends from the pane and is in its foreground"))
    }
}

fn check_identity(shown: &Identity, expected: Option<&ConversationId>) -> Check {
    match (shown, expected) {
        (Identity::Proven { token, .. }, Some(expected)) if token != expected => {
            Check::failed(format!("the runtime holds conversation {token}, not {expected}"))
        }
        (Identity::Proven { evidence, .. }, _) => Check::passed(evidence),
        (Identity::NeedsTitle { .. }, _) => {
            Check::unknown("the pane's title names no conversation")
        }
        (Identity::Unknown(seen), _) => Check::unknown(seen),
    }
}

fn check_ready(observation: &SeatObservation, dialog: Option<Dialog>) -> Check {
    if let Some(dialog) = dialog {
        return Check::failed(format!("the pane shows a {}", dialog.as_str().replace('_', " ")));
    }
    match observation.report.activity {
        Activity::Unreported => Check::unknown("the runtime has not reported that it takes input"),
        Activity::NeedsInput => {
            Check::failed("the runtime reports that it is waiting for an answer")
        }
        Activity::Idle | Activity::Busy if observation.input == Input::Unrecognised => {
            Check::unknown("the pane shows neither a prompt nor a dialog that rig knows")
        }
        Activity::Idle | Activity::Busy => Check::passed(
            "the runtime reports that it takes input, and its input area shows no dialog",
        ),
    }
}

/// A terminal has no way to say that it is ready. One whose processes are all waiting for something
/// has at least not failed at once.
pub(crate) fn terminal(expected: &Expected<'_>, processes: &[&ProcessEntry]) -> ProbeResult {
    let child = processes.iter().copied().find(|entry| entry.id == *expected.child);
    let process = match child {
        Some(child) => Check::passed(format!("{} runs in the pane", describe(child))),
        None => Check::failed("its command is not running"),
    };
    let ready = if child.is_some() && processes.iter().all(|entry| entry.is_asleep) {
        Check::passed("its command has started and is waiting")
    } else {
        Check::not_applicable("a terminal cannot report that it is ready")
    };
    ProbeResult {
        process,
        identity: Check::not_applicable("a terminal has no conversation"),
        ready,
        lineage: child.into_iter().cloned().collect(),
        ..ProbeResult::pane_only(live_pane(expected.pane))
    }
}

fn live_pane(pane: &PaneRef) -> Check {
    Check::passed(format!("pane {} of launch {} is alive", pane.id, pane.launch))
}

/// Only some of tmux's errors prove that the pane is gone.
pub(crate) fn unreadable_pane(error: &TmuxError) -> Check {
    match error {
        TmuxError::PaneGone | TmuxError::NoServer => Check::failed(error.to_string()),
        _ => Check::unknown(error.to_string()),
    }
}

fn describe(entry: &ProcessEntry) -> String {
    format!("{} (pid {})", entry.name, entry.id.pid)
}

#[cfg(test)]
mod tests {
    use rig_host::PaneId;
    use rig_model::CheckResult::{self, Failed, Passed, Unknown};
    use rig_runtime::{Observation, TurnReport};

    use super::*;

    fn entry(pid: u32) -> ProcessEntry {
        let id = ProcessId { boot: "boot".into(), pid, started: 1 };
        ProcessEntry {
            id,
            parent_pid: 1,
            name: "x".into(),
            is_foreground: true,
            leads_session: false,
            is_asleep: true,
        }
    }

    /// The results for a healthy resume, after `spoil`.
    fn results(spoil: impl FnOnce(&mut AgentEvidence)) -> [CheckResult; 4] {
        let (launcher, child) = (entry(10).id, entry(11).id);
        let token: ConversationId = "ours".parse().unwrap();
        let pane = PaneRef { id: PaneId(0), launch: "launch".into() };
        let expected =
            Expected { pane: &pane, launcher: &launcher, child: &child, token: Some(&token) };
        let report = Observation {
            process: Some(child.clone()),
            identity: Identity::Proven { token: token.clone(), evidence: String::new() },
            activity: Activity::Idle,
            turns: TurnReport::Absent,
            version: None,
        };
        let mut evidence = AgentEvidence {
            screen: Ok(Screen::default()),
            observation: SeatObservation { report, input: Input::Empty },
            lineage: vec![entry(11), entry(10)],
        };
        spoil(&mut evidence);
        let found = agent(&expected, evidence);
        [found.pane, found.process, found.identity, found.ready].map(|check| check.result)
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
            results(|seen| seen.observation.report.identity = other),
            [Passed, Passed, Failed, Passed]
        );
        assert_eq!(
            results(|seen| seen.observation.input = Input::Dialog(Dialog::Update)),
            [Passed, Passed, Passed, Failed]
        );
    }

    #[test]
    fn missing_evidence_is_unknown_and_never_a_pass() {
        assert_eq!(results(|seen| seen.screen = Err(TmuxError::Failed(String::new())))[0], Unknown);
        assert_eq!(
            results(|seen| seen.observation.report.identity = Identity::Unknown(String::new()))[2],
            Unknown
        );
        assert_eq!(
            results(|seen| seen.observation.report.activity = Activity::Unreported)[3],
            Unknown
        );
        assert_eq!(results(|seen| seen.observation.input = Input::Unrecognised)[3], Unknown);
    }
}
