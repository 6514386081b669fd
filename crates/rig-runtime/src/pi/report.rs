//! What our extension reports from inside a Pi process. Pi itself leaves no trace of which session
//! it has open: it holds no file, and blanks its own arguments.

use std::fs;
use std::path::{Path, PathBuf};

use rig_host::process::{self, ProcessTable};
use rig_model::{ConversationId, ProcessId, UnixMillis};
use serde::Deserialize;

use super::about::ABOUT;
use super::launch::LAUNCH_FILE;
use super::transcript::{Format, recorded_cwd};
use crate::files::real_path;
use crate::observation::{Activity, Holder, Identity, Observation, TurnReport};
use crate::pane::{RunningPane, program_named};
use crate::resume_target::{self, ResumeTarget};
use crate::screen::Input;
use crate::transcript::format::Transcripts;

const FILE: &str = "pi-report.json";

/// Only `status`, `input` and `prompted_at` change after the session is opened.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    pid: u32,
    version: Option<String>,
    session_id: ConversationId,
    file: PathBuf,
    /// 0 if the file did not exist.
    length: u64,
    messages: usize,
    is_unbroken: bool,
    status: String,
    input: Option<String>,
    prompted_at: Option<UnixMillis>,
}

impl Report {
    fn read(run_dir: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(run_dir.join(FILE)).ok()?).ok()
    }

    /// How this session differs from the one that the launch was meant to resume, despite its id.
    fn mismatch(&self, resumed: &ResumeTarget) -> Option<&'static str> {
        if real_path(&self.file) != real_path(&resumed.file) {
            Some("from another file")
        } else if self.messages == 0 {
            Some("blank")
        } else if self.length < resumed.length.max(1) {
            Some("from a file that is shorter than the one checked")
        } else {
            None
        }
    }

    fn identity(self, resumed: Option<&ResumeTarget>) -> Identity {
        let Self { pid, session_id: token, messages, .. } = &self;
        if let Some(mismatch) = resumed.and_then(|resumed| self.mismatch(resumed)) {
            return Identity::Unknown(format!("process {pid} started session {token} {mismatch}"));
        }
        // A break in the file that was checked is one that a person has accepted.
        let branch = if self.is_unbroken {
            "an unbroken branch"
        } else {
            "a branch that starts after a break"
        };
        let evidence = format!(
            "rig's extension in process {pid} reports session {token}, \
             opened with {branch} of {messages} messages"
        );
        Identity::Proven { token: self.session_id, evidence }
    }
}

/// What a Pi process may run.
const PROGRAMS: [&str; 3] = ["node", "bun", ABOUT.program];

/// Pi gives itself a title. That replaces its first argument, but its name only on Linux.
fn is_pi(process: &ProcessId) -> bool {
    let is_title = |word: &String| word == ABOUT.program;
    let has_title = process::name(process).is_ok_and(|name| is_title(&name))
        || process::command_line(process).is_ok_and(|words| words.first().is_some_and(is_title));
    has_title && PROGRAMS.iter().any(|name| program_named(process, name).is_some())
}

pub(super) fn observe(pane: &RunningPane<'_>) -> Observation {
    let report = Report::read(pane.run_dir);
    let has_reported =
        |process: &ProcessId| report.as_ref().is_some_and(|report| report.pid == process.pid);
    let Some(process) = pane.find(|process| has_reported(process) || is_pi(process)) else {
        return Observation::unreported(None, "no Pi process runs in the pane".to_owned());
    };
    let pid = process.pid;
    let Some(report) = report.filter(|report| report.pid == pid) else {
        let seen = format!("rig's extension has reported no session in process {pid}");
        let is_emptied = pane.run_dir.join(FILE).metadata().is_ok_and(|file| file.len() == 0);
        let turns = if is_emptied { TurnReport::Unreadable } else { TurnReport::Absent };
        return Observation { turns, ..Observation::unreported(Some(process), seen) };
    };
    let activity = match report.status.as_str() {
        "idle" => Activity::Idle,
        "busy" => Activity::Busy,
        "waiting" => Activity::NeedsInput,
        _ => Activity::Unreported,
    };
    let resumed = resume_target::read(pane.run_dir, &report.session_id);
    Observation {
        process: Some(process),
        version: report.version.clone(),
        turns: TurnReport::Newest(report.prompted_at),
        identity: report.identity(resumed.as_ref()),
        activity,
    }
}

pub(super) fn input(pane: &RunningPane<'_>) -> Option<Input> {
    match Report::read(pane.run_dir)?.input?.as_str() {
        "empty" => Some(Input::Empty),
        "draft" => Some(Input::Draft),
        "no-model" => Some(Input::LoggedOut),
        _ => None,
    }
}

/// A seat's Pi reports its session. For any other Pi, only its working folder is known.
pub(super) fn holder(own: Option<u32>, config_dir: &Path, token: &ConversationId) -> Holder {
    let table = match ProcessTable::scan() {
        Ok(table) => table,
        Err(error) => return Holder::Unknown(format!("cannot list processes: {error}")),
    };
    let file = Format.files(config_dir, token).first().map(|file| config_dir.join(file));
    let folder = file.as_deref().and_then(recorded_cwd).map(|folder| real_path(&folder));
    let mut holder = Holder::Nobody;
    let others = table.entries().filter(|entry| Some(entry.id.pid) != own);
    for pi in others.filter(|entry| PROGRAMS.contains(&&*entry.name) && is_pi(&entry.id)) {
        let pid = pi.id.pid;
        let launch_files = process::open_files_where(&pi.id, |path| path.ends_with(LAUNCH_FILE))
            .unwrap_or_default();
        if let Some(run_dir) = launch_files.first().and_then(|file| file.path.parent()) {
            let report = Report::read(run_dir)
                .filter(|report| report.pid == pid && report.session_id == *token);
            if report
                .is_some_and(|report| real_path(&report.file).starts_with(real_path(config_dir)))
            {
                return Holder::Process(Some(pid));
            }
        } else if process::working_directory(&pi.id).is_ok_and(|cwd| Some(cwd) == folder) {
            holder = Holder::Unknown(format!(
                "a Pi that rig did not start (process {pid}) runs in the conversation's folder, \
                 and does not show what it has open"
            ));
        }
    }
    holder
}

#[cfg(test)]
mod tests {
    use std::io::Read;
    use std::os::unix::process::CommandExt;
    use std::process::{Command, Stdio};

    use super::*;

    #[test]
    fn a_node_is_pi_by_its_title_even_where_the_system_keeps_its_name() {
        for (title, expected) in [("pi", true), ("node", false)] {
            let mut node = Command::new("node");
            node.arg0(title).args(["-e", "console.log(); process.stdin.resume()"]).env_clear();
            node.env("PATH", std::env::var_os("PATH").unwrap());
            let mut node = node.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
            node.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
            let process = process::identify(node.id()).unwrap();
            assert_ne!(process::name(&process).unwrap(), "pi");
            assert_eq!(is_pi(&process), expected);
            node.wait().unwrap();
        }
    }
}
