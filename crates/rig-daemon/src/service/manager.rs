//! What systemd and launchd each provide, and the helpers that they share.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use rig_host::process::run_with_deadline;
use rig_model::Env;

use crate::error::Error;

const TIMEOUT: Duration = Duration::from_secs(30);

pub(super) trait ServiceManager {
    /// Where it looks for the service of this name, below the user's home or config folder.
    fn path(&self, name: &str, user_home: &Path, config_base: &Path) -> PathBuf;
    /// The content of that file.
    fn text(&self, name: &str, argv: &[String], env: &Env) -> String;
    /// Makes the service start at boot. Changes nothing if the manager cannot be reached.
    fn enable(&self, path: &Path) -> Result<(), Error>;
    fn start(&self, path: &Path) -> Result<(), Error>;
    /// Stops the service, and undoes `enable`.
    fn disable(&self, path: &Path) -> Result<(), Error>;
    /// A warning, if the daemon will not start until the user logs in.
    fn boot_warning(&self) -> Option<String>;
}

/// Runs one of the manager's programs, and returns what it printed.
pub(super) fn run_tool(program: &str, arguments: &[&str]) -> Result<String, Error> {
    let mut command = Command::new(program);
    command.args(arguments);
    let problem = match run_with_deadline(command, &[], TIMEOUT) {
        Ok(output) if output.status.success() => {
            return Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned());
        }
        Ok(output) if output.stderr.is_empty() => output.status.to_string(),
        Ok(output) => String::from_utf8_lossy(&output.stderr).trim().to_owned(),
        Err(error) => error.to_string(),
    };
    Err(Error::ServiceManager { command: format!("{program} {}", arguments.join(" ")), problem })
}

pub(super) fn user_id() -> u32 {
    rustix::process::getuid().as_raw()
}
