//! The file in which each Claude Code process names its session and says what it is doing.
//! It needs no hooks, but a process that is killed leaves it behind.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;
use rig_host::process;
use rig_model::{ConversationId, ProcessId, UnixMillis};
use serde::Deserialize;

use crate::observation::{Activity, Holder, Identity, Observation, TurnReport};
use crate::pane::{RunningPane, program_named};

pub(super) const FOLDER: &str = "sessions";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    pid: u32,
    proc_start: String,
    session_id: ConversationId,
    version: Option<String>,
    /// Absent until a conversation is open. The id is a random one until then.
    status: Option<String>,
    /// Unchanged by a built-in slash command, and by a prompt that is only queued.
    prompted_at: Option<UnixMillis>,
}

impl Entry {
    fn read(file: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(file).ok()?).ok()
    }

    fn of(config_dir: &Path, process: &ProcessId) -> Option<Self> {
        Self::read(&Self::file_of(config_dir, process)).filter(|entry| entry.is_of(process))
    }

    fn file_of(config_dir: &Path, process: &ProcessId) -> PathBuf {
        config_dir.join(FOLDER).join(format!("{}.json", process.pid))
    }

    fn is_of(&self, process: &ProcessId) -> bool {
        let is_same = is_start_of(&self.proc_start, process, process::start_time(process));
        self.pid == process.pid && is_same.unwrap_or_else(|| is_claude(process))
    }
}

/// On Linux an entry gives the start in ticks, as `ProcessId` does, and on macOS as `ps` prints it,
/// in UTC. `None` if the two cannot be compared.
fn is_start_of(written: &str, process: &ProcessId, start: Option<SystemTime>) -> Option<bool> {
    if let Ok(ticks) = written.parse::<u64>() {
        return Some(ticks == process.started);
    }
    let written = Vec::from_iter(written.split_whitespace()).join(" ");
    let written = DateTime::strptime("%a %b %d %H:%M:%S %Y", written).ok()?;
    let written = Offset::UTC.to_timestamp(written).ok()?;
    Some(written.as_second() == Timestamp::try_from(start?).ok()?.as_second())
}

/// The native installer names each binary after its version.
fn is_claude(process: &ProcessId) -> bool {
    let is_installed =
        |path: &Path| path.parent().is_some_and(|folder| folder.ends_with("claude/versions"));
    program_named(process, "claude").is_some()
        || process::executable(process).is_ok_and(|path| is_installed(&path))
}

pub(super) fn observe(pane: &RunningPane<'_>) -> Observation {
    let entry_of = |process: &ProcessId| Entry::of(pane.config_dir, process);
    let Some(process) = pane.find(|process| is_claude(process) || entry_of(process).is_some())
    else {
        return Observation::unreported(None, "no Claude Code process runs in the pane".to_owned());
    };
    let pid = process.pid;
    let entry = entry_of(&process);
    let is_unreadable = entry.is_none() && Entry::file_of(pane.config_dir, &process).exists();
    let Some(Entry { session_id: token, version, status: Some(status), prompted_at, .. }) = entry
    else {
        let seen = format!("process {pid} has registered no open session");
        let turns = if is_unreadable { TurnReport::Unreadable } else { TurnReport::Absent };
        return Observation { turns, ..Observation::unreported(Some(process), seen) };
    };
    let activity = match status.as_str() {
        // `shell` is a prompt that takes input while a command runs in the background.
        "idle" | "shell" => Activity::Idle,
        "busy" => Activity::Busy,
        "waiting" => Activity::NeedsInput,
        _ => Activity::Unreported,
    };
    let evidence = format!("the registry entry of process {pid} names session {token}");
    Observation {
        process: Some(process),
        identity: Identity::Proven { token, evidence },
        activity,
        turns: TurnReport::Newest(prompted_at),
        version,
    }
}

pub(super) fn holder(own: Option<u32>, config_dir: &Path, token: &ConversationId) -> Holder {
    let folder = config_dir.join(FOLDER);
    let files = match fs::read_dir(&folder) {
        Ok(files) => files.flatten().map(|file| file.path()),
        Err(error) if error.kind() == ErrorKind::NotFound => return Holder::Nobody,
        Err(error) => return Holder::Unknown(format!("cannot read {}: {error}", folder.display())),
    };
    files
        .filter(|file| file.extension().is_some_and(|extension| extension == "json"))
        .filter_map(|file| Entry::read(&file))
        .find(|entry| {
            entry.session_id == *token
                && Some(entry.pid) != own
                && process::identify(entry.pid).is_some_and(|live| entry.is_of(&live))
        })
        .map_or(Holder::Nobody, |entry| Holder::Process(Some(entry.pid)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_start_is_compared_as_ticks_or_as_a_date() {
        let process = ProcessId { boot: "boot".into(), pid: 7, started: 4200 };
        let start = SystemTime::UNIX_EPOCH + std::time::Duration::from_millis(1_788_515_028_900);
        for (written, is_same) in [
            ("4200", Some(true)),
            ("4201", Some(false)),
            ("Fri Sep  4 09:43:48 2026", Some(true)),
            ("Fri Sep  4 09:43:49 2026", Some(false)),
            ("Fri Sep 11 09:43:48 2026", Some(false)),
            ("lately", None),
        ] {
            assert_eq!(is_start_of(written, &process, Some(start)), is_same, "{written}");
        }
        assert_eq!(is_start_of("Fri Sep  4 09:43:48 2026", &process, None), None);
    }
}
