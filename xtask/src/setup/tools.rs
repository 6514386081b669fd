//! Programs from the system's package manager. Any installed version will do.

use std::fs;
use std::process::Command;

use anyhow::{Result, bail};

use super::{Cache, Purpose};
use crate::shell::{self, is_installed};

pub(super) struct Tool {
    program: &'static str,
    /// Its name in Debian, Homebrew and conda-forge alike, where they have it.
    package: &'static str,
    is_for_demo: bool,
    /// Installing Debian's package would start a server, so it is only unpacked.
    comes_with_a_service: bool,
}

const TOOLS: [Tool; 5] = [
    Tool { program: "git", package: "git", is_for_demo: true, comes_with_a_service: false },
    Tool { program: "tmux", package: "tmux", is_for_demo: true, comes_with_a_service: false },
    Tool {
        program: "shellcheck",
        package: "shellcheck",
        is_for_demo: false,
        comes_with_a_service: false,
    },
    Tool {
        program: "actionlint",
        package: "actionlint",
        is_for_demo: false,
        comes_with_a_service: false,
    },
    Tool {
        program: "promtool",
        package: "prometheus",
        is_for_demo: false,
        comes_with_a_service: true,
    },
];

pub(super) fn needed(purpose: Purpose) -> impl Iterator<Item = &'static Tool> {
    TOOLS.iter().filter(move |tool| tool.is_for_demo || purpose == Purpose::Tests)
}

type Installer = fn(&Tool, &Cache) -> Result<()>;

impl Tool {
    pub(super) fn provide(&self, cache: &Cache) -> Result<()> {
        let Self { program, package, .. } = self;
        let is_there = || cache.has(program) || is_installed(program);
        if is_there() {
            return Ok(());
        }
        let installers: [(&str, Installer); 3] = [
            ("apt-get", Self::install_with_apt),
            ("brew", Self::install_with_brew),
            ("micromamba", |tool, cache| {
                cache.install_from_conda_forge(tool.package, tool.program)
            }),
        ];
        let mut failures = String::new();
        for (manager, install) in installers.iter().filter(|(manager, _)| is_installed(manager)) {
            match install(self, cache) {
                Ok(()) if is_there() => return Ok(()),
                Ok(()) => failures += &format!("\n{manager}: {package} has no `{program}`"),
                Err(error) => failures += &format!("\n{manager}: {error:#}"),
            }
        }
        bail!(
            "`{program}` is needed. Install it (`sudo apt-get install {package}` or \
             `brew install {package}`), then run this command again.{failures}"
        )
    }

    fn install_with_apt(&self, cache: &Cache) -> Result<()> {
        eprintln!("Installing {} with apt-get", self.program);
        // A fresh machine has no package lists. If this fails, the next step says why.
        let _ = shell::run(apt_as_root()?.arg("update"));
        if self.comes_with_a_service {
            return self.unpack_from_debian(cache);
        }
        let install = ["install", "--yes", "--no-install-recommends", self.package];
        shell::run(apt_as_root()?.args(install)).map(drop)
    }

    fn unpack_from_debian(&self, cache: &Cache) -> Result<()> {
        let (downloads, unpacked) = (tempfile::tempdir()?, cache.emptied(self.program)?);
        let download = |package: &str| {
            shell::run(Command::new("apt-get").args(["download", package]).current_dir(&downloads))
        };
        // Newer releases give the program a package of its own.
        download(self.program).or_else(|_| download(self.package))?;
        for archive in fs::read_dir(&downloads)? {
            shell::run(
                Command::new("dpkg-deb").arg("--extract").arg(archive?.path()).arg(&unpacked),
            )?;
        }
        cache.link(self.program, &unpacked.join("usr/bin").join(self.program))
    }

    fn install_with_brew(&self, _: &Cache) -> Result<()> {
        eprintln!("Installing {} with brew", self.program);
        shell::run(Command::new("brew").args(["install", self.package])).map(drop)
    }
}

/// Never asks for a password.
fn apt_as_root() -> Result<Command> {
    let is_root = shell::run(Command::new("id").arg("-u"))?.trim() == "0";
    let mut command = Command::new(if is_root { "env" } else { "sudo" });
    if !is_root {
        command.args(["--non-interactive", "env"]);
    }
    command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get"]);
    Ok(command)
}
