//! What a restore cannot bring back: compares a seat's workspace then and now. Does no I/O.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rig_model::BoundaryState::{Changed, NotRestored, Restored, Unchanged, Unknown};
use rig_model::{
    Answer, Boundary, BoundaryState, InFlight, Outcome, OutcomeKind, Owner, Redactor, ToolCall,
    counted,
};
use rig_store::{FileState, GitState, NamedProcess, WorkspaceState};

use super::prepared::Findings;

const MOST_NAMED: usize = 8;

/// A file that the agent touched. `then` is `None` if the rig has no hash of it.
pub(super) struct TouchedFile {
    pub path: PathBuf,
    pub then: Option<FileState>,
    pub now: Option<FileState>,
}

/// The workspace of a seat that had a conversation, when it last ran and now.
pub(super) struct Comparison<'a> {
    pub cwd: &'a Path,
    /// Where the conversation last worked, if it will not go on there.
    pub left_folder: Option<&'a Path>,
    pub then: Option<&'a WorkspaceState>,
    pub files: &'a [TouchedFile],
    pub git_then: Option<&'a GitState>,
    pub git_now: Option<&'a GitState>,
    pub gone: &'a [NamedProcess],
    pub mcp_servers: &'a BTreeSet<String>,
}

type Difference = (BoundaryState, String);

fn boundary(owner: Owner, (state, detail): Difference) -> Boundary {
    Boundary { owner, state, detail }
}

impl Comparison<'_> {
    /// All that can be known before the launch.
    pub(super) fn boundaries(&self) -> Vec<Boundary> {
        vec![
            boundary(Owner::Files, self.folder_and_files()),
            boundary(Owner::Git, self.git()),
            boundary(Owner::Processes, self.processes()),
            boundary(Owner::Mcp, self.mcp()),
            boundary(
                Owner::Remote,
                (
                    Unknown,
                    "what the agent did to other systems is neither undone nor repeated".into(),
                ),
            ),
        ]
    }

    fn folder_and_files(&self) -> Difference {
        let (state, files) = self.files();
        let Some(left) = self.left_folder else { return (state, files) };
        let moved = format!(
            "the agent last worked in {}, and goes on in {}",
            left.display(),
            self.cwd.display()
        );
        (Changed, if state == Changed { format!("{moved}; {files}") } else { moved })
    }

    fn files(&self) -> Difference {
        let changes = self.files.iter().filter_map(|file| {
            let name = file.path.strip_prefix(self.cwd).unwrap_or(&file.path).display();
            match (file.then.as_ref()?, file.now.as_ref()?) {
                (FileState::Present { hash: then, .. }, FileState::Present { hash: now, .. }) => {
                    if then == now {
                        None
                    } else {
                        Some(format!("{name} (edited)"))
                    }
                }
                (FileState::Present { .. }, FileState::Absent) => Some(format!("{name} (deleted)")),
                (FileState::Absent, FileState::Present { .. }) => Some(format!("{name} (created)")),
                (FileState::Absent, FileState::Absent) => None,
            }
        });
        let changes: Vec<_> = changes.collect();
        let unhashed =
            self.files.iter().filter(|file| file.then.is_none() || file.now.is_none()).count();
        if !changes.is_empty() {
            (
                Changed,
                format!("files that the agent had touched have changed: {}", listed(&changes)),
            )
        } else if unhashed > 0 {
            (
                Unknown,
                format!(
                    "{} that the agent touched could not be compared",
                    counted(unhashed, "file")
                ),
            )
        } else {
            let touched = counted(self.files.len(), "file");
            (
                Unchanged,
                format!(
                    "{touched} touched by the agent's tools, none changed; shell writes are not tracked"
                ),
            )
        }
    }

    fn git(&self) -> Difference {
        let describe = |git: &GitState| {
            let dirt = if git.dirty_files == 0 {
                "clean".into()
            } else {
                counted(git.dirty_files, "dirty file")
            };
            format!("{} at {}, {dirt}", git.branch, git.head.get(..12).unwrap_or(&git.head))
        };
        match (self.git_then, self.git_now) {
            (Some(then), Some(now)) if then == now => (Unchanged, describe(now)),
            (Some(then), Some(now)) => {
                (Changed, format!("git was on {}; it is now on {}", describe(then), describe(now)))
            }
            (Some(then), None) => {
                (Unknown, format!("git was on {}; it gives no answer now", describe(then)))
            }
            (None, Some(now)) => (
                Unknown,
                format!("git is on {}; there is no record to compare with", describe(now)),
            ),
            (None, None) => (Unknown, "the folder is in no repository that git could read".into()),
        }
    }

    fn processes(&self) -> Difference {
        let gone: Vec<_> = self
            .gone
            .iter()
            .map(|process| format!("{} (pid {})", process.name, process.id.pid))
            .collect();
        match (self.then, gone.is_empty()) {
            (None, _) => (Unknown, "there is no record of the agent's background processes".into()),
            (Some(_), true) => {
                (Unchanged, "no background process that was on record is gone".into())
            }
            (Some(_), false) => {
                (NotRestored, format!("background processes are gone: {}", listed(&gone)))
            }
        }
    }

    fn mcp(&self) -> Difference {
        let servers: Vec<_> = self.mcp_servers.iter().cloned().collect();
        let used =
            if servers.is_empty() { String::new() } else { format!(" ({})", listed(&servers)) };
        (
            NotRestored,
            format!("MCP connections are made anew{used}; what a server held in memory is gone"),
        )
    }
}

pub(crate) fn conversation_boundary(outcome: &Outcome) -> Boundary {
    let summary = outcome.summary();
    let state = match summary.status {
        OutcomeKind::OperatorRecovered if summary.loss.is_some() => Changed,
        OutcomeKind::Resumed | OutcomeKind::OperatorRecovered => Restored,
        OutcomeKind::AttentionRequired => Unknown,
        OutcomeKind::Fresh | OutcomeKind::AwaitingDecision | OutcomeKind::Failed => NotRestored,
    };
    boundary(Owner::Conversation, (state, summary.detail.clone()))
}

pub(crate) fn runtime_boundary(findings: &Findings, name: &str, now: Option<&str>) -> Boundary {
    if let Some(former) = findings.former_runtime.as_ref().filter(|former| *former != name) {
        return boundary(
            Owner::Runtime,
            (Changed, format!("it ran {former}, and now runs {name}")),
        );
    }
    let then = findings.former_version.as_deref();
    let difference = match (then, now) {
        (Some(then), Some(now)) if then == now => (Unchanged, format!("{name} {now}")),
        (Some(then), Some(now)) => {
            (Changed, format!("{name} was version {then}, and is now {now}"))
        }
        _ => (
            Unknown,
            format!(
                "{name}'s version was {}, and is {}",
                then.unwrap_or("not seen"),
                now.unwrap_or("not seen")
            ),
        ),
    };
    boundary(Owner::Runtime, difference)
}

/// A terminal's command starts over.
pub(super) fn of_terminal() -> Vec<Boundary> {
    let detail = "the command starts anew; the shell's variables, jobs and scrollback are gone";
    vec![boundary(Owner::Processes, (NotRestored, detail.into()))]
}

/// Adds what hooks saw to what the transcript says. A hook that was not seen proves nothing.
pub(super) fn in_flight(
    unanswered: &[ToolCall],
    then: Option<&WorkspaceState>,
    redactor: &Redactor,
) -> Vec<InFlight> {
    let describe = |call: &ToolCall| {
        let mut flight = InFlight::of(call, redactor);
        if then.is_some_and(|then| then.finished_calls.contains(&call.id)) {
            (flight.started, flight.confirmed) = (Answer::Yes, Answer::Yes);
        } else if then.is_some_and(|then| then.started_calls.contains(&call.id)) {
            flight.started = Answer::Yes;
        }
        flight
    };
    unanswered.iter().map(describe).collect()
}

fn listed(items: &[String]) -> String {
    match items.split_at_checked(MOST_NAMED) {
        Some((named, rest)) if !rest.is_empty() => {
            format!("{} and {} more", named.join(", "), rest.len())
        }
        _ => items.join(", "),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn files(states: &[(Option<&str>, &str)]) -> Difference {
        let state = |hash: &str| match hash {
            "" => FileState::Absent,
            _ => FileState::Present { stamp: String::new(), hash: hash.to_owned() },
        };
        let touched = |(n, (then, now)): (usize, &(Option<&str>, &str))| TouchedFile {
            path: format!("/shop/{n}").into(),
            then: then.map(state),
            now: Some(state(now)),
        };
        let files: Vec<_> = states.iter().enumerate().map(touched).collect();
        Comparison {
            cwd: Path::new("/shop"),
            left_folder: None,
            then: None,
            files: &files,
            git_then: None,
            git_now: None,
            gone: &[],
            mcp_servers: &BTreeSet::new(),
        }
        .files()
    }

    #[test]
    fn a_file_is_reported_only_if_its_contents_changed() {
        assert_eq!(files(&[(Some("a"), "a"), (Some(""), "")]).0, Unchanged);
        assert_eq!(files(&[(Some("a"), "a"), (None, "a")]).0, Unknown);
        let (state, detail) = files(&[(Some("a"), "a"), (Some("a"), "b"), (Some("a"), "")]);
        assert!(state == Changed && detail.ends_with(": 1 (edited), 2 (deleted)"), "{detail}");
    }
}
