//! Writes folders that are whole or absent: stage them beside their targets, sync, then rename.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, ErrorKind};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use rig_home::{At, crash_point, create_private_dir, parent_dir, remove, sync_dir};
use tempfile::TempDir;

use crate::error::PacketError;

/// How the temporary name of a staged folder or file begins.
pub(crate) const STAGED_PREFIX: &str = ".draft-";

/// A folder under a temporary name. It is removed if it is dropped before [`commit`].
pub(crate) struct StagedFolder {
    folder: TempDir,
    target: PathBuf,
    written: Vec<PathBuf>,
}

impl StagedFolder {
    pub(crate) fn beside(target: &Path) -> Result<Self, PacketError> {
        let mut builder = tempfile::Builder::new();
        builder.prefix(STAGED_PREFIX).permissions(fs::Permissions::from_mode(0o700));
        let folder = builder.tempdir_in(parent_dir(target)).at("create", target)?;
        Ok(Self { written: vec![folder.path().to_owned()], folder, target: target.to_owned() })
    }

    pub(crate) fn add(
        &mut self,
        name: &Path,
        create: impl FnOnce(&Path) -> io::Result<()>,
    ) -> Result<(), PacketError> {
        let path = self.folder.path().join(name);
        create(&path).at("write", &self.target.join(name))?;
        self.written.push(path);
        Ok(())
    }

    pub(crate) fn target(&self) -> &Path {
        &self.target
    }
}

/// Fails if a target exists, and creates the targets' parents. Returns the folders that gain an
/// entry, and so need a sync.
pub(crate) fn prepare_parents<'a>(
    targets: impl IntoIterator<Item = &'a Path>,
) -> Result<BTreeSet<&'a Path>, PacketError> {
    let mut changed = BTreeSet::new();
    for target in targets {
        refuse_existing(target)?;
        let mut folder = parent_dir(target);
        while changed.insert(folder) && !folder.exists() {
            folder = parent_dir(folder);
        }
    }
    changed.iter().try_for_each(|folder| create_private_dir(folder))?;
    Ok(changed)
}

fn refuse_existing(target: &Path) -> Result<(), PacketError> {
    if target.symlink_metadata().is_ok() { Err(PacketError::Exists(target.into())) } else { Ok(()) }
}

/// Syncs the folders' contents, and gives each folder its real name.
pub(crate) fn commit(
    folders: Vec<StagedFolder>,
    changed_folders: &BTreeSet<&Path>,
) -> Result<(), PacketError> {
    crash_point("packet.drafted");
    let written: Vec<_> = folders.iter().flat_map(|staged| staged.written.clone()).collect();
    if let Some(first) = folders.first() {
        rig_host::process::sync_files(&written).at("sync", parent_dir(&first.target))?;
    }
    crash_point("packet.synced");
    for mut staged in folders {
        // If another process creates the target after this check, the rename fails, because that
        // folder is not empty.
        refuse_existing(&staged.target)?;
        fs::rename(staged.folder.path(), &staged.target).at("create", &staged.target)?;
        staged.folder.disable_cleanup(true);
        crash_point("packet.renamed");
    }
    Ok(changed_folders.iter().try_for_each(|folder| sync_dir(folder))?)
}

/// Removes the staged files that a crash left in an attempt's folder. The caller holds the rig's lock.
pub fn remove_staged(attempt: &Path) -> Result<(), PacketError> {
    let entries = match fs::read_dir(attempt) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        entries => entries.at("read", attempt)?,
    };
    for entry in entries.flatten() {
        if entry.file_name().to_string_lossy().starts_with(STAGED_PREFIX) {
            remove(&entry.path())?;
        }
    }
    Ok(())
}
