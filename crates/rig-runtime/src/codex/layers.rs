//! The files that Codex reads its configuration from. In each list, the one that wins comes first.

use std::path::{Path, PathBuf};

use toml::Table;

use super::config::{lookup, read_toml};
use crate::files::real_path;
use crate::repository;
use crate::text::path_text;

const SYSTEM_CONFIG: &str = "/etc/codex/config.toml";

/// The profile, the user's own file and the system's.
pub(super) fn of_user(config_dir: Option<&Path>, profile: Option<String>) -> Vec<Table> {
    let names = profile.map(|name| format!("{name}.config.toml")).into_iter();
    let names = names.chain(["config.toml".to_owned()]);
    let files = names.filter_map(|name| Some(config_dir?.join(name)));
    files.chain([PathBuf::from(SYSTEM_CONFIG)]).filter_map(|file| read_toml(&file)).collect()
}

/// The project's files count only once it is trusted: by `is_trusted`, or by an answer in `others`.
pub(super) fn of_trusted_project(cwd: &Path, is_trusted: bool, others: &[Table]) -> Vec<Table> {
    let counts = is_trusted || trust_level(cwd, others).as_deref() == Some("trusted");
    if counts { of_project(cwd) } else { Vec::new() }
}

/// From the seat's folder up to the root of its repository.
fn of_project(cwd: &Path) -> Vec<Table> {
    let root = repository::root(cwd).unwrap_or(cwd);
    let folders = cwd.ancestors().take_while(|folder| folder.starts_with(root));
    folders.filter_map(|folder| read_toml(&folder.join(".codex/config.toml"))).collect()
}

/// The user's answer for the seat's folder, or else for its repository.
pub(super) fn trust_level(cwd: &Path, layers: &[Table]) -> Option<String> {
    let cwd = real_path(cwd);
    let root = repository::root(&cwd);
    let main = root.and_then(repository::main_checkout);
    [Some(cwd.as_path()), root, main.as_deref()].into_iter().flatten().find_map(|folder| {
        let level = |layer| lookup(layer, &["projects", &path_text(folder), "trust_level"]);
        Some(layers.iter().find_map(level)?.as_str()?.to_owned())
    })
}
