//! Copies of the database, named `rig-MILLISECONDS.db`.

use std::path::PathBuf;

use jiff::Timestamp;
use rig_home::{At, DiskError, Home, StagedFile, crash_point, create_private_dir, entries, remove};

use crate::error::Result;
use crate::store::Store;

/// Each backup with the time it was taken, newest first.
pub fn backups(home: &Home) -> Result<Vec<(Timestamp, PathBuf)>, DiskError> {
    let dated = |path: PathBuf| {
        let time = path.file_name()?.to_str()?.strip_prefix("rig-")?.strip_suffix(".db")?;
        Some((Timestamp::from_millisecond(time.parse().ok()?).ok()?, path))
    };
    let mut backups: Vec<_> = entries(&home.backups())?.into_iter().filter_map(dated).collect();
    backups.sort_by(|a, b| b.cmp(a));
    Ok(backups)
}

impl Store {
    /// Copies the database with SQLite's online backup, whole or not at all.
    pub fn back_up(&self) -> Result<PathBuf> {
        let folder = self.home.backups();
        create_private_dir(&folder)?;
        let staged = StagedFile::new_in(&folder).at("write in", &folder)?;
        self.checked(self.connection.backup("main", staged.path(), None::<fn(_)>))?;
        crash_point("backup.drafted");
        // The newest must sort last even after the clock was set back.
        let earliest = backups(&self.home)?.first().map_or(0, |it| it.0.as_millisecond() + 1);
        let time = Timestamp::now().as_millisecond().max(earliest);
        let path = folder.join(format!("rig-{time}.db"));
        staged.already_synced().replace(&path)?;
        Ok(path)
    }

    /// Leaves one backup, of the database as it is now, so that what was deleted is gone from all.
    pub fn replace_backups(&self) -> Result<()> {
        let newest = self.back_up()?;
        let mut others = entries(&self.home.backups())?.into_iter().filter(|it| *it != newest);
        others.try_for_each(|path| remove(&path))?;
        remove(&self.home.databases_aside())?;
        // The log holds earlier versions of the pages that were just overwritten.
        self.row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(())).map(drop)
    }
}
