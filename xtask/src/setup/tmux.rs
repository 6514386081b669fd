//! Further versions of tmux, beside the machine's own. Only conda-forge has old ones.

use anyhow::Result;

use super::Cache;
use crate::shell;

/// The oldest that `rig` supports, one with a fault that it works round, and the newest.
const VERSIONS: [&str; 3] = ["3.2a", "3.5a", "3.6a"];

/// The tests that need them.
pub(crate) const TESTS: &str = "tmux_versions::";

fn link_name(version: &str) -> String {
    format!("tmux-{version}")
}

pub(crate) fn are_provided(cache: &Cache) -> bool {
    VERSIONS.iter().all(|version| cache.has(&link_name(version)))
}

pub(super) fn provide(cache: &Cache) -> Result<()> {
    for version in VERSIONS {
        let name = link_name(version);
        if !cache.has(&name) && shell::is_installed("micromamba") {
            let prefix = cache.create_from_conda_forge(&name, &[&format!("tmux=={version}")])?;
            cache.link(&name, &prefix.join("bin/tmux"))?;
        }
    }
    Ok(())
}
