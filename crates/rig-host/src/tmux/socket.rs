//! Where the server listens, and how it is found again when that file has been removed.

use std::fs;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rig_home::{Home, create_private_dir};
use rig_model::{Presence, ProcessId};

use super::error::TmuxError;
use crate::process::{self, ProcessTable, Signal};

/// A socket's path holds 103 bytes on macOS, and 107 on Linux.
const MAX_PATH_LENGTH: usize = 100;
const POLL: Duration = Duration::from_millis(5);

#[derive(Debug, Clone)]
pub(super) struct Socket {
    path: PathBuf,
    /// Whether its folder is in `/tmp`, where another user could have made it first.
    is_in_shared_tmp: bool,
}

impl Socket {
    pub(super) fn of(home: &Home) -> Self {
        let path = resolved(&home.run()).join("tmux");
        // tmux separates the fields of `$TMUX` with commas.
        let bytes = path.as_os_str().as_bytes();
        if bytes.len() <= MAX_PATH_LENGTH && !bytes.contains(&b',') {
            return Self { path, is_in_shared_tmp: false };
        }
        let folder = format!("/tmp/rig-{}", &blake3::hash(bytes).to_hex()[..24]);
        Self { path: Path::new(&folder).join("tmux"), is_in_shared_tmp: true }
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    fn unusable(&self, cause: impl ToString) -> TmuxError {
        TmuxError::SocketFolder { folder: self.folder().to_owned(), cause: cause.to_string() }
    }

    pub(super) fn create_folder(&self) -> Result<(), TmuxError> {
        create_private_dir(self.folder()).map_err(|error| self.unusable(error.source))?;
        self.check_folder()
    }

    fn check_folder(&self) -> Result<(), TmuxError> {
        if !self.is_in_shared_tmp {
            return Ok(());
        }
        let folder = fs::symlink_metadata(self.folder()).map_err(|error| self.unusable(error))?;
        let is_ours = folder.is_dir() && folder.uid() == rustix::process::geteuid().as_raw();
        if is_ours && folder.mode() & 0o077 == 0 {
            Ok(())
        } else {
            Err(self.unusable("it is not a private folder of yours"))
        }
    }

    /// Whether there is a socket to connect to. If a live server's socket was removed, the server
    /// is told to create it again.
    pub(super) fn recover(&self, timeout: Duration) -> Result<bool, TmuxError> {
        match fs::symlink_metadata(&self.path) {
            Ok(_) => return self.check_folder().map(|()| true),
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => return Err(self.unusable(error)),
        }
        let Some(server) = self.find_server()? else { return Ok(false) };
        self.create_folder()?;
        // A server that was only just starting has its socket by now.
        if !self.path.exists() {
            process::signal(&server, Signal::Wake).map_err(|error| self.unusable(error))?;
        }
        let started_at = Instant::now();
        while !self.path.exists() {
            if process::presence(&server) == Presence::Gone {
                return Ok(false);
            }
            if started_at.elapsed() >= timeout {
                return Err(TmuxError::NoAnswer { socket: self.path.clone(), waited: timeout });
            }
            std::thread::sleep(POLL);
        }
        Ok(true)
    }

    /// Finds the server by its arguments, since whatever removed the socket would remove a pid file
    /// too.
    fn find_server(&self) -> Result<Option<ProcessId>, TmuxError> {
        let table = ProcessTable::scan()
            .map_err(|error| TmuxError::Failed(format!("cannot look for its server: {error}")))?;
        let path = self.path.to_string_lossy();
        let serves_us = |candidate: &&ProcessId| {
            let arguments = process::command_line(candidate).unwrap_or_default();
            arguments.windows(3).any(|words| words == ["-S", &path, "start-server"])
        };
        let servers = table.entries().filter(|it| it.leads_session && it.name.starts_with("tmux"));
        Ok(servers.map(|server| &server.id).find(serves_us).cloned())
    }
}

/// Resolves links as far as the path exists, so that each spelling of a home has the same server.
fn resolved(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => resolved(parent).join(name),
        _ => path.to_owned(),
    })
}
