//! What `rig` keeps: the database, the key, the config file, and the disk under them.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use rig_api::{DoctorFinding, DoctorResult};
use rig_home::{At, Home, Key, SpaceLevel, SpaceLimits, free_space};
use rig_host::process::file_system_type;
use rig_model::{Team, counted};
use rig_store::upkeep::{DatabaseHealth, health};
use rig_store::{RigRecord, Store, StoreError};
use rustix::fs::{Access, access};
use serde::de::IgnoredAny;

use super::CheckName;
use crate::config::check_config;
use crate::error::Result;

const DATABASE: CheckName = CheckName("database");
const KEY: CheckName = CheckName("key");
pub(super) const CONFIG: CheckName = CheckName("config");
pub(super) const DISK: CheckName = CheckName("disk");

/// As Linux and macOS name them.
const NETWORK_FILE_SYSTEMS: &str = "9p afpfs afs beegfs ceph ceph-fuse cifs davfs gcsfuse glusterfs \
    gpfs lustre nfs nfs4 rclone s3fs smb3 smbfs sshfs webdav";

const MIB: u64 = 1 << 20;

pub(super) struct StoredState {
    pub findings: Vec<DoctorFinding>,
    pub rigs: Vec<RigRecord>,
    /// Their names, if the database could tell.
    secrets: Option<Vec<String>>,
}

impl StoredState {
    fn unread(finding: DoctorFinding) -> Self {
        Self { findings: vec![finding], rigs: Vec::new(), secrets: None }
    }

    pub(super) fn timed_out() -> Self {
        Self::unread(DATABASE.timed_out())
    }

    pub(super) fn missing_secret<'a>(
        &self,
        check: CheckName<'_>,
        mut needed: impl Iterator<Item = &'a str>,
    ) -> Option<DoctorFinding> {
        let set = self.secrets.as_ref()?;
        let name = needed.find(|name| !set.iter().any(|it| it == name))?;
        let remedy = format!("Set it with `rig secret set {name}`.");
        Some(check.found(DoctorResult::Problem, format!("the secret {name} is not set"), remedy))
    }

    pub(super) fn rig_of(&self, team: &Team) -> Option<&RigRecord> {
        self.rigs.iter().find(|rig| rig.belongs_to(&team.spec_path))
    }
}

pub(super) fn stored(home: &Home) -> StoredState {
    read(home).unwrap_or_else(|error| StoredState::unread(DATABASE.failed(&error)))
}

fn read(home: &Home) -> Result<StoredState, StoreError> {
    let path = home.database();
    let Some(store) = Store::open_read_only(home)? else {
        if let DatabaseHealth::Broken(detail) = health(home)? {
            return Err(StoreError::Corrupt { path, detail });
        }
        let step = if path.exists() { "bring up to date" } else { "create" };
        let finding = DATABASE.ok(format!("`rig up` will {step} {}", path.display()));
        return Ok(StoredState {
            secrets: (!path.exists()).then(Vec::new),
            ..StoredState::unread(finding)
        });
    };
    store.verify()?;
    let rigs = store.rigs()?;
    let database = DATABASE.ok(format!("{}, with {}", path.display(), counted(rigs.len(), "rig")));
    let secrets = Some(store.secrets()?.into_iter().map(|(name, ..)| name).collect());
    Ok(StoredState { findings: vec![database, key(home, &store)?], rigs, secrets })
}

fn key(home: &Home, store: &Store) -> Result<DoctorFinding, StoreError> {
    let Some(sealed) = store.any_sealed()? else { return Ok(KEY.ok("nothing is sealed yet")) };
    if let Err(error) = Key::load(home).and_then(|key| key.open::<IgnoredAny>(&sealed)) {
        return Ok(KEY.failed(&error));
    }
    let path = home.key_file();
    let is_shared = path.metadata().at("read", &path)?.permissions().mode() & 0o077 != 0;
    let path = path.display();
    Ok(if is_shared {
        let remedy = format!("Run `chmod 600 '{path}'`.");
        KEY.found(DoctorResult::Problem, format!("the mode of {path} lets other users in"), remedy)
    } else {
        KEY.ok(format!("{path} opens what is sealed"))
    })
}

/// With the names of the secrets that it needs.
pub(super) fn config(home: &Home) -> (DoctorFinding, Vec<String>) {
    let path = home.config_file();
    match check_config(home) {
        Err(error) => (CONFIG.failed(&error), Vec::new()),
        Ok(secrets) if path.exists() => (CONFIG.ok(path.display()), secrets),
        Ok(none) => (CONFIG.ok(format!("the defaults; there is no {}", path.display())), none),
    }
}

pub(super) fn disk(home: &Home) -> DoctorFinding {
    let folder = home.root().ancestors().find(|it| it.exists()).unwrap_or(home.root());
    let room = folder.read_dir().and_then(|_| {
        access(folder, Access::WRITE_OK)?;
        free_space(folder)
    });
    match room.at("keep state in", folder) {
        Ok(free) => file_system_type(folder)
            .ok()
            .and_then(|kind| network_finding(&kind, home.root()))
            .unwrap_or_else(|| space_finding(free, home.root())),
        Err(error) => DISK.failed(&error),
    }
}

/// SQLite's log is shared through memory, which two hosts do not have in common.
fn network_finding(file_system: &str, root: &Path) -> Option<DoctorFinding> {
    let kind = file_system.trim_start_matches("fuse.");
    NETWORK_FILE_SYSTEMS.split(' ').any(|it| it == kind).then(|| {
        DISK.found(
            DoctorResult::Problem,
            format!(
                "{} is on a network file system ({kind}), where the database can be damaged",
                root.display()
            ),
            "Run `rig down`, move that folder to a local disk, and set RIG_HOME to its new place.",
        )
    })
}

fn space_finding(free: u64, root: &Path) -> DoctorFinding {
    let remedy = "Free some space: on a full disk, neither the agents nor rig can save a turn.";
    let little = format!("only {} MiB free for {}", free / MIB, root.display());
    match SpaceLimits::DOCTOR.level(free) {
        SpaceLevel::TooLow => DISK.found(DoctorResult::Problem, little, remedy),
        SpaceLevel::Low => DISK.found(DoctorResult::Note, little, remedy),
        SpaceLevel::Enough => DISK.ok(format!("{} GiB free", free / (1024 * MIB))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_network_file_system_is_a_problem_and_a_local_one_is_not() {
        let result = |kind| network_finding(kind, Path::new("/")).map(|it| it.result);
        for kind in ["nfs", "nfs4", "cifs", "smbfs", "fuse.sshfs", "gpfs"] {
            assert_eq!(result(kind), Some(DoctorResult::Problem), "{kind}");
        }
        for kind in ["ext4", "apfs", "overlay", "fuseblk", "nfsd", ""] {
            assert_eq!(result(kind), None, "{kind}");
        }
    }

    #[test]
    fn a_filling_disk_is_a_note_before_it_is_a_problem() {
        let results = [5000, 500, 50].map(|free| space_finding(free * MIB, Path::new("/")).result);
        assert_eq!(results, [DoctorResult::Ok, DoctorResult::Note, DoctorResult::Problem]);
    }
}
