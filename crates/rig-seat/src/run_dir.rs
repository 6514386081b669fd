//! A seat's folder of discardable files: what the launcher is told, and what it tells.

use std::fs;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use rig_home::{At, DiskError, Home, Sealed, create_private_dir, remove_tree, write_atomic};
use rig_host::{Signal, process};
use rig_model::{Address, Exit, Fault, File, LaunchId, ProcessId, SeatState, Token, TurnError};
use rig_runtime::Agent;
use rig_store::{LaunchRecord, Place};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

const NUDGE: &str = "nudge";
const REMOVAL_RETRIES: usize = 8;
const STATUS: &str = "status.json";
const STOPPING: &str = "stopping";

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LaunchFile {
    pub home: Home,
    pub address: Address,
    pub record: LaunchRecord,
    pub argv: Vec<String>,
    pub env: Sealed,
    pub is_interactive_shell: bool,
}

impl LaunchFile {
    /// Its runtime's adapter, and where that keeps conversations. `None` for a terminal.
    pub(crate) fn agent(&self) -> Option<(&'static dyn Agent, &Place)> {
        Some((rig_runtime::named(&self.record.runtime)?.agent()?, self.record.place.as_ref()?))
    }
}

/// Kept by the launcher, in a file so that `ps` and a launch cost the database nothing. Launchers
/// outlive upgrades, so a field may be added with a default but never changed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LiveStatus {
    pub launch: LaunchId,
    pub launcher: ProcessId,
    /// The process that the launcher started.
    pub child: Option<ProcessId>,
    /// The runtime's own process, which is the child or descends from it.
    pub runtime: Option<ProcessId>,
    /// The conversation that the runtime last showed.
    pub token: Option<Token>,
    /// As the turn log's `occupant`, in the status of a launcher of format 1, which kept no log.
    #[serde(default)]
    pub unsaved_occupant: Option<Token>,
    pub state: SeatState,
    /// Of the last turn on record. A turn can fail too quickly for `state` to show it.
    #[serde(default)]
    pub last_error: Option<TurnError>,
    /// Why turns are not getting on record, while they are not.
    pub trouble: Option<String>,
    /// Written last, when nothing of the launch is left.
    pub ending: Option<Ending>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Ending {
    NotStarted {
        fault: Fault,
        detail: String,
    },
    /// By itself, or by a signal that did not come through the launcher.
    Exited(Exit),
    /// The launcher was told to stop, or lost its terminal.
    Stopped,
}

#[derive(Debug, Clone)]
pub struct RunDir(
    PathBuf,
    /// The seat's lock, by which its launcher is told from that of another home.
    Option<PathBuf>,
);

impl RunDir {
    pub fn of(home: &Home, address: &Address) -> Self {
        Self(home.seat_run(address), Some(home.seat_lock(address)))
    }

    pub(crate) fn at(path: &Path) -> Self {
        Self(path.to_owned(), None)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Replaces all that the last launch left. `context` is for the session-start hook.
    pub fn lay_out(
        &self,
        launch: &LaunchFile,
        files: &[File],
        context: Option<&str>,
    ) -> Result<(), DiskError> {
        // A sender may nudge the folder while it is being emptied.
        (0..REMOVAL_RETRIES)
            .fold(remove_tree(&self.0), |tried, _| tried.or_else(|_| remove_tree(&self.0)))?;
        create_private_dir(&self.0)?;
        for file in files {
            let path = self.0.join(&file.path);
            create_private_dir(path.parent().unwrap_or(&self.0))?;
            let mode = if file.is_executable { 0o700 } else { 0o600 };
            let created =
                fs::File::options().write(true).create(true).truncate(true).mode(mode).open(&path);
            created.and_then(|mut created| created.write_all(&file.bytes)).at("write", &path)?;
        }
        if let Some(context) = context {
            write_atomic(&self.context(), context.as_bytes())?;
        }
        // Keeps room for the launcher's word, should the disk fill up before that.
        let status = self.0.join(STATUS);
        let room = fs::File::options().write(true).create_new(true).mode(0o600).open(&status);
        room.and_then(|mut room| room.write_all(b" ")).at("write", &status)?;
        self.write("launch.json", launch)
    }

    pub fn status(&self) -> Option<LiveStatus> {
        self.read(STATUS).map(|status| crate::copied::disowned(status, self.1.as_deref()))
    }

    /// Makes the seat's launcher look at its mail, now or as soon as it starts.
    pub fn nudge(&self) {
        // A launcher that is not there to be woken has no folder.
        let _ = fs::write(self.0.join(NUDGE), "\n");
        // A terminal's launcher watches no folder, since a user may have only so many watchers.
        if self.launch().is_some_and(|launch| launch.record.place.is_none())
            && let Some(status) = self.status()
        {
            let _ = process::signal(&status.launcher, Signal::Nudge);
        }
    }

    pub(crate) fn take_nudge(&self) -> bool {
        fs::remove_file(self.0.join(NUDGE)).is_ok()
    }

    /// Only for the seat's launcher, or for a command once that has gone.
    pub fn set_status(&self, status: &LiveStatus) -> Result<(), DiskError> {
        self.write(STATUS, status).or_else(|error| self.overwrite_status(status).or(Err(error)))
    }

    /// A full disk has no room for a new file, but has in the block that the old one holds.
    fn overwrite_status(&self, status: &LiveStatus) -> std::io::Result<()> {
        let mut file = fs::File::options().write(true).open(self.0.join(STATUS))?;
        let mut bytes = serde_json::to_vec(status)?;
        bytes.resize(bytes.len().max(file.metadata()?.len() as usize), b' ');
        file.write_all(&bytes)
    }

    /// Notes that the launcher is about to be told to stop, in case the teller is killed.
    pub fn mark_stopping(&self) {
        // A stop goes ahead even where nothing can be written.
        let _ = fs::File::create(self.0.join(STOPPING));
    }

    pub fn is_stopping(&self) -> bool {
        self.0.join(STOPPING).exists()
    }

    pub fn launch(&self) -> Option<LaunchFile> {
        self.read("launch.json")
    }

    pub(crate) fn context(&self) -> PathBuf {
        self.0.join("context.txt")
    }

    pub(crate) fn hook_spool(&self) -> PathBuf {
        self.0.join("hooks.jsonl")
    }

    fn read<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_slice(&fs::read(self.0.join(name)).ok()?).ok()
    }

    fn write(&self, name: &str, value: &impl Serialize) -> Result<(), DiskError> {
        let path = self.0.join(name);
        write_atomic(&path, &serde_json::to_vec(value).map_err(Into::into).at("write", &path)?)
    }
}
