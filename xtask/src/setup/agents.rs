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
    /// A script in the package that must run once. npm itself is told to run none.
    install_script: Option<&'static str>,
    /// What keeps it off the network while it prints its version.
    offline_variables: &'static [(&'static str, &'static str)],
}

const AGENTS: &[Agent] = &[
    Agent {
        program: "claude",
        package: "@anthropic-ai/claude-code",
        version: "2.1.358",
        install_script: Some("install.cjs"),
        offline_variables: &[],
    },
    Agent {
        program: "codex",
        package: "@openai/codex",
        version: "0.177.3",
        install_script: None,
        offline_variables: &[],
    },
    Agent {
        program: "pi",
        package: "@earendil-works/pi-coding-agent",
        version: "1.10.0",
        install_script: None,
        offline_variables: &[("PI_OFFLINE", "1")],
    },
];

/// The name of each agent's program.
pub(crate) fn programs() -> impl Iterator<Item = &'static str> {
    AGENTS.iter().map(|agent| agent.program)
}

pub(super) fn provide(cache: &Cache) -> Result<()> {
    let prefix = cache.root.join("runtimes");
    let modules = prefix.join("node_modules");
    if AGENTS.iter().all(|agent| cache.has(agent.program) && agent.is_in(&modules)) {
        return Ok(());
    }
    AGENTS.iter().for_each(|agent| cache.unlink(agent.program));
    install(cache, &prefix)?;
    for agent in AGENTS {
        let program = modules.join(".bin").join(agent.program);
        agent.check(cache, &program)?;
        cache.link(agent.program, &program)?;
    }
    Ok(())
}

fn install(cache: &Cache, prefix: &Path) -> Result<()> {
    let packages: Vec<_> =
        AGENTS.iter().map(|agent| format!("{}@{}", agent.package, agent.version)).collect();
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

    for agent in AGENTS {
        if let Some(script) = agent.install_script {
            let package = prefix.join("node_modules").join(agent.package);
            shell::run(Command::new(&node).arg(script).current_dir(package))?;
        }
    }
    Ok(())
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
        command.arg("--version").env_clear().env("HOME", home.path());
        command.envs(self.offline_variables.iter().copied());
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
