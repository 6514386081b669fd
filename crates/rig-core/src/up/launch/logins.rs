//! Keeps seats that share a login from racing to refresh it. One starts alone, under a lock that
//! other commands take too, and the rest follow once the login is fresh. If that seat has its
//! outcome first, the next one tries.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rig_home::{Home, Lock};
use rig_model::LaunchId;
use rig_runtime::{LoginRefresh, agent_of};
use rig_store::LaunchRecord;

pub(super) struct LoginTurns<'a> {
    home: &'a Home,
    /// How long another command may keep its turn. It may have been suspended.
    patience: Duration,
    /// By login, as are the two below.
    turns: BTreeMap<PathBuf, Turn>,
    waiting_since: BTreeMap<PathBuf, Instant>,
    /// A seat has had its turn with these.
    tried: BTreeSet<PathBuf>,
}

struct Turn {
    launch: LaunchRecord,
    _lock: Option<Lock>,
}

impl<'a> LoginTurns<'a> {
    pub(super) fn new(home: &'a Home, patience: Duration) -> Self {
        let (turns, waiting_since, tried) = Default::default();
        Self { home, patience, turns, waiting_since, tried }
    }

    /// Whether the launch may start now. If so, it must.
    pub(super) fn admit(&mut self, launch: &LaunchRecord) -> bool {
        let login = match refresh_by(launch) {
            Some(LoginRefresh::Due(login)) => login,
            Some(LoginRefresh::Possible(login)) if !self.tried.contains(&login) => login,
            _ => return true,
        };
        if self.turns.contains_key(&login) {
            return false;
        }
        let lock = match Lock::acquire(&self.lock_file(&login), Duration::ZERO) {
            Ok(None) => {
                let since = self.waiting_since.entry(login.clone()).or_insert_with(Instant::now);
                if since.elapsed() < self.patience {
                    return false;
                }
                None
            }
            Ok(lock) => lock,
            Err(error) => {
                tracing::warn!(%error, "other commands cannot see that a login is being refreshed");
                None
            }
        };
        self.turns.insert(login, Turn { launch: launch.clone(), _lock: lock });
        true
    }

    /// Ends the turn of each launch that has refreshed its login, or is no longer starting.
    pub(super) fn end_turns(&mut self, is_starting: impl Fn(&LaunchId) -> bool) {
        let ended = self.turns.extract_if(.., |_, Turn { launch, .. }| {
            !is_starting(&launch.id) || refresh_by(launch).is_none()
        });
        self.tried.extend(ended.map(|(login, _)| login));
    }

    fn lock_file(&self, login: &Path) -> PathBuf {
        let hash = blake3::hash(login.as_os_str().as_encoded_bytes()).to_hex();
        self.home.lock(&format!("login.{}", &hash[..16]))
    }
}

fn refresh_by(launch: &LaunchRecord) -> Option<LoginRefresh> {
    agent_of(&launch.runtime)?.login_refresh(&launch.location.as_ref()?.config_dir)
}
