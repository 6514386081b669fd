//! Node.js, which Pi runs on and npm needs.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use super::Cache;
use crate::shell;

/// The oldest Node.js that Pi runs on.
const OLDEST: (u32, u32) = (22, 19);

pub(super) fn provide(cache: &Cache) -> Result<()> {
    let cached = cache.bin().join("node");
    if is_new_enough(&cached) {
        return Ok(());
    }
    let mut installed = which::which_all("node").into_iter().flatten();
    if let Some(binary) = installed.find(|node| is_new_enough(node)) {
        // A version manager's shim would not work under the scratch homes of the tests.
        let binary = shell::run(Command::new(binary).args(["--print", "process.execPath"]))?;
        return cache.link("node", Path::new(binary.trim()));
    }
    let (major, minor) = OLDEST;
    ensure!(
        shell::is_installed("micromamba"),
        "Node.js {major}.{minor} or later is needed, with npm. Install it (`brew install node`, \
         `nvm install {major}`, or from nodejs.org), or install micromamba, which lets this command \
         fetch it. Then run this command again."
    );
    cache.install_from_conda_forge(&format!("nodejs>={major}.{minor},<{}", major + 1), "node")
}

fn is_new_enough(node: &Path) -> bool {
    let printed = shell::run(Command::new(node).arg("--version")).unwrap_or_default();
    version(&printed).is_some_and(|version| version >= OLDEST)
}

fn version(printed: &str) -> Option<(u32, u32)> {
    let mut numbers = printed.strip_prefix('v')?.split('.').map(str::parse);
    Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
}
