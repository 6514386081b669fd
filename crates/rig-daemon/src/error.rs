//! Why a command about the daemon was refused.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;

use rig_home::{ConfigError, DiskError, SealError};
use rig_model::Explain;
use rig_store::StoreError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("a daemon is already running for this RIG_HOME")]
    AlreadyRunning,
    #[error("the daemon did not start")]
    NotStarted { log: PathBuf },
    #[error("the daemon, process {0}, outlived SIGKILL")]
    NotStopped(u32),
    #[error("cannot serve metrics on {address}: {source}")]
    Listen { address: SocketAddr, source: io::Error },
    #[error("cannot {action}: {source}")]
    System { action: &'static str, source: io::Error },
    #[error("`{command}` failed: {problem}")]
    ServiceManager { command: String, problem: String },
    #[error(transparent)]
    Core(#[from] rig_core::Error),
}

/// `?` makes only one conversion, and these errors need two.
macro_rules! from_core_causes {
    ($($cause:ty),+) => {$(
        impl From<$cause> for Error {
            fn from(cause: $cause) -> Self {
                Self::Core(cause.into())
            }
        }
    )+};
}

from_core_causes!(ConfigError, DiskError, SealError, StoreError);

impl Error {
    pub(crate) fn system(action: &'static str) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::System { action, source }
    }

    /// The message and its hint as one string, for the log and for alerts.
    pub(crate) fn with_hint(&self) -> String {
        format!("{self}. {}", self.hint())
    }
}

impl Explain for Error {
    fn code(&self) -> &'static str {
        match self {
            Self::AlreadyRunning => "daemon_running",
            Self::NotStarted { .. } => "daemon_not_started",
            Self::NotStopped(_) => "stop_failed",
            Self::Listen { .. } => "address_unavailable",
            Self::System { .. } => "system_error",
            Self::ServiceManager { .. } => "service_manager_failed",
            Self::Core(error) => error.code(),
        }
    }

    fn hint(&self) -> String {
        match self {
            Self::AlreadyRunning => {
                "See it with `rig daemon status`, or end it with `rig daemon stop`.".into()
            }
            Self::NotStarted { log } => {
                format!("Read {}, or watch it start with `rig daemon run`.", log.display())
            }
            Self::NotStopped(_) => "It may be waiting for a disk. Run the command again.".into(),
            Self::Listen { .. } => "Choose another port for the metrics.".into(),
            Self::System { .. } => {
                "Check this user's limits on memory, processes and files, then try again.".into()
            }
            Self::ServiceManager { .. } => "Run the command from a login session. Where there is \
                no service manager, use `rig daemon start`, and put that in a crontab under `@reboot`."
                .into(),
            Self::Core(error) => error.hint(),
        }
    }
}
