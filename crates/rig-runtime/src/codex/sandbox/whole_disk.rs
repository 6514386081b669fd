//! Write access to the whole disk is `danger-full-access` by another name, and yields to a policy
//! as that does.

use std::path::{Path, PathBuf};

use rig_model::Sandbox;

use super::STRICTER_POLICY;
use crate::builder::LaunchBuilder;
use crate::files::real_path;

/// Leaves the seat's folder writable in its place.
pub(super) fn cut_down(builder: &mut LaunchBuilder<'_>, own: &mut Sandbox) {
    let request = builder.request;
    let home = Path::new(request.env.get("HOME").unwrap_or_default());
    let folder = real_path(request.cwd);
    let may_restrict_folder = own.filesystem.iter().any(|(path, access)| {
        let covers = place(path, home).is_none_or(|it| folder.starts_with(it));
        access != "write" && path != ":minimal" && covers
    });
    let mut leaves_out = |path: &str| {
        let is_root =
            place(path.trim_end_matches("**"), home).is_some_and(|it| it == Path::new("/"));
        if is_root {
            builder.leave_out(&format!("write access to `{path}`"), STRICTER_POLICY);
        }
        is_root
    };

    if let Some(roots) = &mut own.writable_roots {
        roots.retain(|root| !leaves_out(root));
    }
    let mut is_cut = false;
    for (path, access) in &mut own.filesystem {
        if access == "write" && leaves_out(path) {
            "read".clone_into(access);
            is_cut = true;
        }
    }
    if is_cut && !may_restrict_folder {
        own.filesystem.insert(":workspace_roots".to_owned(), "write".to_owned());
    }
}

/// Where a path leads. `None` for a pattern, and for a name that only Codex can resolve.
fn place(path: &str, home: &Path) -> Option<PathBuf> {
    let path = if path == ":root" { "/" } else { path };
    let is_plain = !path.starts_with(':') && !path.contains(['*', '?', '[']);
    is_plain.then(|| real_path(&home.join(path.strip_prefix("~/").unwrap_or(path))))
}
