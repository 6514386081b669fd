//! Why a command about the daemon or a secret was refused.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;

use rig_home::{ConfigError, DiskError, SealError};
use rig_model::Explain;
use rig_store::StoreError;

use crate::secrets::{LONGEST_NAME, LONGEST_VALUE};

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
    #[error("{0:?} is not a valid name for a secret")]
    SecretName(String),
    #[error("the value {0}")]
    SecretValue(&'static str),
    #[error("there is no secret {name}")]
    NoSecret { name: String, nearest: Option<String> },
    #[error("the key still opens all that is stored, so nothing was forgotten")]
    KeyWorks,
    #[error(transparent)]
    Rigs(#[from] rig_core::Error),
}

macro_rules! through_rigs {
    ($($cause:ty),+) => {$(
        impl From<$cause> for Error {
            fn from(cause: $cause) -> Self {
                Self::Rigs(rig_core::Error::Caused(Box::new(cause)))
            }
        }
    )+};
}

through_rigs!(ConfigError, DiskError, SealError, StoreError);

impl Error {
    pub(crate) fn system(action: &'static str) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::System { action, source }
    }

    /// The cause and the next step, for a place that has room for one text only.
    pub(crate) fn explained(&self) -> String {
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
            Self::SecretName(_) => "invalid_name",
            Self::SecretValue(_) => "invalid_secret",
            Self::NoSecret { .. } => "secret_missing",
            Self::KeyWorks => "key_not_lost",
            Self::Rigs(error) => error.code(),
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
            Self::SecretName(_) => format!(
                "Use up to {LONGEST_NAME} ASCII letters, digits, `_`, `-` and `.`. The value goes to stdin."
            ),
            Self::SecretValue(_) => format!(
                "Pipe in, or type, 1 to {LONGEST_VALUE} bytes of UTF-8 text. Encode anything else, as with base64."
            ),
            Self::NoSecret { nearest: Some(name), .. } => format!("Did you mean {name}?"),
            Self::NoSecret { .. } => "`rig secret list` lists them.".into(),
            Self::KeyWorks => "Remove a secret with `rig secret rm NAME`, or forget them all with \
                `rig secret reset --force`."
                .into(),
            Self::Rigs(error) => error.hint(),
        }
    }
}
