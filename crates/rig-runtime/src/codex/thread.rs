//! Which thread a Codex process holds. Its writer locks say which threads it may write, and its
//! title says which of them is on screen. The title alone proves nothing: the read-only view of a
//! thread that is open elsewhere sets it too.

use std::io;
use std::path::Path;

use rig_host::process::{self, OpenFile};
use rig_model::{ProcessId, Token};

use crate::files::{read_json, real_path};
use crate::pane::program_named;
use crate::resumed::{self, Resumed};
use crate::{Activity, Holder, Identity, Observation, Running};

pub(super) const LOCKS: &str = "thread-writer-locks";

/// The title cuts an id short, to 29 characters at present.
const SHORTEST_ID_IN_TITLE: usize = 24;

pub(super) fn observe(pane: &Running<'_>) -> Observation {
    let folder = real_path(&pane.config_dir.join(LOCKS));
    let is_codex = |process: &ProcessId| {
        program_named(process, "codex").is_some()
            || open_files(process).is_ok_and(|files| !locked_threads(&files, &folder).is_empty())
    };
    let Some(process) = pane.find(is_codex) else {
        return Observation::unreported(None, "no Codex process runs in the pane".to_owned());
    };
    let identity = match open_files(&process) {
        Ok(files) => identify(pane, process.pid, &files, locked_threads(&files, &folder)),
        Err(error) => Identity::Unknown(format!(
            "cannot list the open files of process {}: {error}",
            process.pid
        )),
    };
    let activity = pane.title.map_or(Activity::Unreported, activity);
    Observation { version: version(&process), process: Some(process), identity, activity }
}

/// Codex has dozens open, and `ps` asks for every seat.
fn open_files(process: &ProcessId) -> io::Result<Vec<OpenFile>> {
    process::open_files_where(process, |path| {
        path.extension().is_some_and(|extension| extension == "lock" || extension == "jsonl")
    })
}

fn locked_threads(files: &[OpenFile], folder: &Path) -> Vec<Token> {
    let locks = files.iter().filter(|file| file.is_locked && file.path.parent() == Some(folder));
    locks
        .filter_map(|lock| lock.path.file_name()?.to_str()?.strip_suffix(".lock")?.parse().ok())
        .collect()
}

fn identify(pane: &Running<'_>, pid: u32, files: &[OpenFile], mut locked: Vec<Token>) -> Identity {
    if locked.is_empty() {
        return Identity::Unknown(format!("process {pid} holds no thread's writer lock"));
    }
    if let Some(title) = pane.title {
        let shown = title.split_whitespace().map(|word| word.trim_end_matches(['.', '…']));
        let shown: Vec<_> = shown.filter(|word| word.len() >= SHORTEST_ID_IN_TITLE).collect();
        locked.retain(|token| shown.iter().any(|start| token.as_str().starts_with(start)));
    }
    let token = match (<[Token; 1]>::try_from(locked), pane.title) {
        (Ok([token]), _) => token,
        (Err(_), None) => return Identity::NeedsTitle { token: None },
        (Err(_), Some(title)) => {
            return Identity::Unknown(format!(
                "the title {title:?} does not name a thread that process {pid} has locked"
            ));
        }
    };

    let is_its_rollout = |path: &&Path| {
        path.file_name()
            .and_then(|name| name.to_str())
            .is_some_and(|name| name.starts_with("rollout-") && name.contains(token.as_str()))
    };
    let mut rollouts = files.iter().map(|file| file.path.as_path()).filter(is_its_rollout);
    // A new thread has no rollout until its first turn.
    let rollout = match resumed::read(pane.run_dir, &token) {
        None => rollouts.next(),
        Some(resumed) => match rollouts.find(|rollout| continues(rollout, &resumed)) {
            None => {
                return Identity::Unknown(format!(
                    "process {pid} has locked thread {token}, but has not opened {}",
                    resumed.file.display()
                ));
            }
            open => open,
        },
    };
    if pane.title.is_none() {
        return Identity::NeedsTitle { token: Some(token) };
    }
    let open =
        rollout.map(|rollout| format!(", has {} open", rollout.display())).unwrap_or_default();
    let evidence = format!(
        "process {pid} holds the writer lock of thread {token}{open}, and names it in its title"
    );
    Identity::Proven { token, evidence }
}

/// Whether this is the file that was checked, unpacked if need be, or one that a rewind has
/// written since. An older segment of the thread is neither.
fn continues(rollout: &Path, resumed: &Resumed) -> bool {
    let names = [resumed.file.file_name(), resumed.file.file_stem()];
    names.contains(&rollout.file_name())
        || rollout
            .metadata()
            .and_then(|file| file.modified())
            .is_ok_and(|written| written > resumed.launched)
}

fn activity(title: &str) -> Activity {
    let has = |states: &[&str]| {
        title.split('|').any(|item| states.iter().any(|state| item.contains(state)))
    };
    if has(&["Action Required"]) {
        Activity::NeedsInput
    } else if has(&["Working", "Thinking", "Waiting"]) {
        Activity::Busy
    } else if has(&["Ready"]) {
        Activity::Idle
    } else {
        Activity::Unreported
    }
}

/// From the manifest that Codex is packaged with, so that no process is started.
fn version(process: &ProcessId) -> Option<String> {
    let program = program_named(process, "codex")?;
    let manifest = read_json(&program.parent()?.parent()?.join("codex-package.json"))?;
    manifest["version"].as_str().map(str::to_owned)
}

pub(super) fn holder(own: Option<u32>, config_dir: &Path, token: &Token) -> Holder {
    let lock = config_dir.join(LOCKS).join(format!("{token}.lock"));
    match process::lock_holders(&lock) {
        Ok(holders) => holders
            .iter()
            .find(|it| Some(it.pid) != own)
            .map_or(Holder::Nobody, |holder| Holder::Process(Some(holder.pid))),
        Err(error) => Holder::Unknown(format!("cannot tell who holds {}: {error}", lock.display())),
    }
}
