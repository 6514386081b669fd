//! Lets a seat commit in its worktree. `workspace-write` keeps `.git` read-only, and a writable root
//! would open its hooks and config too, which git obeys outside the sandbox. A profile can tell
//! them apart.

use std::collections::BTreeMap;

use toml::{Table, Value};

use super::profile_of;
use crate::builder::LaunchBuilder;
use crate::codex::config::{Config, lookup};
use crate::codex::default_mode::layers_in_force;
use crate::files::real_path;
use crate::repository::CommitPaths;
use crate::text::path_text;

/// `workspace-write` with its options, and with what a commit needs. `None` outside a worktree.
pub(super) fn profile(builder: &mut LaunchBuilder<'_>, config: &Config) -> Option<Table> {
    let CommitPaths { written, guarded } = CommitPaths::of(&real_path(builder.request.cwd))?;
    // Codex runs no command at all if it is asked to guard a link.
    if let Some(link) = guarded.iter().find(|path| path.is_symlink()) {
        let because = format!("{} is a link, which its sandbox cannot protect", link.display());
        builder.leave_out("write access to `.git`", &because);
        return None;
    }
    let layers = layers_in_force(builder.request);
    let option = |key| {
        let path = ["sandbox_workspace_write", key];
        config.passed(&path).or_else(|| layers.iter().find_map(|layer| lookup(layer, &path)))
    };
    let is_on = |key| option(key).and_then(Value::as_bool) == Some(true);

    let mut filesystem = BTreeMap::new();
    for (key, folder) in
        [("exclude_slash_tmp", ":slash_tmp"), ("exclude_tmpdir_env_var", ":tmpdir")]
    {
        filesystem.extend(is_on(key).then(|| (folder.to_owned(), Value::from("read"))));
    }
    for (paths, access) in [(written, "write"), (guarded, "read")] {
        // Given its access directly, a path with `[` or `*` in it would be taken for a pattern.
        let itself = Value::from(Table::from_iter([(".".to_owned(), access.into())]));
        filesystem.extend(paths.iter().map(|path| (path_text(path), itself.clone())));
    }
    let roots = option("writable_roots").and_then(Value::as_array).into_iter().flatten();
    // A relative root would be taken from another folder than its config file's.
    let roots = roots.filter_map(Value::as_str).filter(|root| root.starts_with(['/', '~']));
    let roots: Table = roots.map(|root| (root.to_owned(), true.into())).collect();

    let mut profile = profile_of(filesystem, is_on("network_access"));
    profile.insert("extends".to_owned(), ":workspace".into());
    profile.insert("workspace_roots".to_owned(), roots.into());
    Some(profile)
}
