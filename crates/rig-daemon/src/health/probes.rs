//! The health checks themselves. Each tests something that a restore would need.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use rig_core::{AlertSettings, DaemonConfig, DaemonCore, NeededRuntime};
use rig_home::{Home, SpaceLevel, SpaceLimits};
use rig_host::Tmux;
use rig_store::Store;

use crate::error::Error;

/// Returns what it found, or what is wrong.
pub(super) type Probe = fn(&Home) -> Result<String, String>;

pub(super) const PROBES: [(&str, Probe); 5] = [
    ("tmux", tmux),
    ("database", |home| database(home).map_err(|error| error.with_hint())),
    ("disk", disk),
    ("runtimes", runtimes),
    ("config", |home| config(home).map_err(|error| error.with_hint())),
];

fn tmux(home: &Home) -> Result<String, String> {
    let panes = Tmux::new(home).panes().map_err(|error| error.to_string())?;
    Ok(rig_model::counted(panes.len(), "pane"))
}

fn database(home: &Home) -> Result<String, Error> {
    let store = Store::open_existing(home)?;
    // Takes the write lock, and writes nothing.
    let seats = store.transaction(|| store.seats(None))?;
    Ok(rig_model::counted(seats.len(), "seat"))
}

fn disk(home: &Home) -> Result<String, String> {
    let free = rig_home::free_space(home.root()).map_err(|error| error.to_string())?;
    let seen = format!("{} MB free", free / 1_000_000);
    if SpaceLimits::DAEMON.level(free) == SpaceLevel::Enough {
        Ok(seen)
    } else {
        Err(format!("only {seen} for RIG_HOME"))
    }
}

fn config(home: &Home) -> Result<String, Error> {
    DaemonConfig::read(home)?;
    let mut settings = AlertSettings::read(home)?;
    for channel in settings.channels() {
        DaemonCore::open(home)?.fill_secrets(&mut settings, channel)?;
    }
    Ok(rig_model::counted(settings.channels().len(), "alert channel"))
}

/// Finds each runtime as a restore would. A program is asked for its version only when
/// its file has changed.
fn runtimes(home: &Home) -> Result<String, String> {
    static VERSIONS: Mutex<BTreeMap<(u64, i64), String>> = Mutex::new(BTreeMap::new());
    let mut versions = VERSIONS.lock().unwrap_or_else(PoisonError::into_inner);
    let mut found = BTreeSet::new();
    for NeededRuntime { about, env, rig } in
        needed_runtimes(home).map_err(|error| error.with_hint())?
    {
        let program =
            about.locate(&env, Path::new("/")).map_err(|error| format!("{rig}: {error}"))?;
        let file = std::fs::metadata(&program).map_err(|error| format!("{program}: {error}"))?;
        let identity = (file.ino(), file.ctime());
        let version =
            versions.get(&identity).cloned().map_or_else(|| about.installed_version(&env), Ok);
        let version = version.map_err(|problem| match DaemonCore::open(home) {
            Ok(core) => core.redact(Some(&rig), &problem),
            Err(error) => Error::from(error).with_hint(),
        })?;
        found.insert(format!("{} {version}", about.program));
        versions.insert(identity, version);
    }
    Ok(if found.is_empty() { "none is needed".into() } else { Vec::from_iter(found).join(", ") })
}

fn needed_runtimes(home: &Home) -> Result<Vec<NeededRuntime>, Error> {
    Ok(DaemonCore::open(home)?.needed_runtimes()?)
}
