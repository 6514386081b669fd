//! Backups of the database.

use std::path::PathBuf;

use rig_home::{At, crash_point, create_private_dir, sync_dir};

use crate::{Result, Store};

impl Store {
    /// Copies the database with SQLite's online backup, whole or not at all.
    pub fn back_up(&self) -> Result<PathBuf> {
        let folder = self.home.backups();
        create_private_dir(&folder)?;
        let draft = tempfile::NamedTempFile::new_in(&folder).at("write in", &folder)?;
        self.checked(self.connection.backup("main", draft.path(), None::<fn(_)>))?;
        crash_point("backup.drafted");
        let path = folder.join(format!("rig-{}.db", jiff::Timestamp::now().as_millisecond()));
        draft.persist(&path).map_err(|failure| failure.error).at("write", &path)?;
        sync_dir(&folder)?;
        Ok(path)
    }

    /// Leaves one backup, of the database as it is now, so that what was deleted is gone from all.
    pub fn replace_backups(&self) -> Result<()> {
        let (newest, folder) = (self.back_up()?, self.home.backups());
        for entry in std::fs::read_dir(&folder).at("read", &folder)?.flatten() {
            if entry.path() != newest {
                std::fs::remove_file(entry.path()).at("remove", &entry.path())?;
            }
        }
        Ok(())
    }
}
