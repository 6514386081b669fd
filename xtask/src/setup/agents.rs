//! The agent CLIs, at the versions that `rig` is tested with.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::Cache;
use crate::shell;

struct Agent {
    program: &'static str,
    package: &'static str,
    version: &'static str,
}

const CLAUDE_CODE: &str = "@anthropic-ai/claude-code";

const AGENTS: [Agent; 3] = [
    Agent { program: "claude", package: CLAUDE_CODE, version: "2.1.358" },
    Agent { program: "codex", package: "@openai/codex", version: "0.177.3" },
    Agent { program: "pi", package: "@earendil-works/pi-coding-agent", version: "1.10.0" },
];

pub(super) fn provide(cache: &Cache) -> Result<()> {
    let prefix = cache.root.join("runtimes");
    let modules = prefix.join("node_modules");
    if AGENTS.iter().all(|agent| cache.has(agent.program) && agent.is_in(&modules)) {
        return Ok(());
    }
    AGENTS.iter().for_each(|agent| cache.unlink(agent.program));
    install(cache, &prefix)?;
    for agent in &AGENTS {
        let program = modules.join(".bin").join(agent.program);
        agent.check(cache, &program)?;
        cache.link(agent.program, &program)?;
    }
    Ok(())
}

fn install(cache: &Cache, prefix: &Path) -> Result<()> {
    let packages = AGENTS.map(|agent| format!("{}@{}", agent.package, agent.version));
    eprintln!("Installing {} from npm", packages.join(", "));
    let node = fs::canonicalize(cache.bin().join("node"))?;
    let npm = Some(node.with_file_name("npm")).filter(|npm| npm.exists());
    let npm = npm.or_else(|| which::which("npm").ok());
    let mut npm =
        Command::new(npm.context("npm is needed. Install it, then run this command again.")?);
    npm.args([
        "install",
        "--ignore-scripts",
        "--no-audit",
        "--no-fund",
        "--save-exact",
        "--prefix",
    ]);
    shell::run(npm.arg(prefix).args(packages).env("PATH", cache.search_path()?))?;

    // The one install script that is needed, and that newer versions of npm would skip.
    let package = prefix.join("node_modules").join(CLAUDE_CODE);
    shell::run(Command::new(node).arg("install.cjs").current_dir(package)).map(drop)
}

impl Agent {
    fn is_in(&self, modules: &Path) -> bool {
        let manifest =
            fs::read(modules.join(self.package).join("package.json")).unwrap_or_default();
        serde_json::from_slice::<serde_json::Value>(&manifest)
            .is_ok_and(|manifest| manifest["version"] == self.version)
    }

    /// Runs it once, away from the user's own settings.
    fn check(&self, cache: &Cache, program: &Path) -> Result<()> {
        let home = tempfile::tempdir()?;
        let mut command = Command::new(program);
        command.arg("--version").env_clear().env("HOME", home.path()).env("PI_OFFLINE", "1");
        let printed = shell::run(command.env("PATH", cache.search_path()?))?;
        ensure!(
            printed.contains(self.version),
            "{} is {printed}, not {}",
            self.program,
            self.version
        );
        Ok(())
    }
}
