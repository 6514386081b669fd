//! The files that Codex reads its configuration from. In each list, the one that wins comes first.

use std::path::{Path, PathBuf};

use toml::Table;

use super::config::read_toml;
use crate::repository;

const SYSTEM_CONFIG: &str = "/etc/codex/config.toml";

/// The profile, the user's own file and the system's.
pub(super) fn of_user(config_dir: Option<&Path>, profile: Option<String>) -> Vec<Table> {
    let names = profile.map(|name| format!("{name}.config.toml")).into_iter();
    let names = names.chain(["config.toml".to_owned()]);
    let files = names.filter_map(|name| Some(config_dir?.join(name)));
    files.chain([PathBuf::from(SYSTEM_CONFIG)]).filter_map(|file| read_toml(&file)).collect()
}

/// From the seat's folder up to the root of its repository.
pub(super) fn of_project(cwd: &Path) -> Vec<Table> {
    let root = repository::root(cwd).unwrap_or(cwd);
    let folders = cwd.ancestors().take_while(|folder| folder.starts_with(root));
    folders.filter_map(|folder| read_toml(&folder.join(".codex/config.toml"))).collect()
}
