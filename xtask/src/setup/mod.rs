//! Gets what the tests and the demo run. `.cache/bin` links to each program kept in the cache.
//!
//! A link is made last, so an install that was cut short is done again.

mod agents;
pub(crate) mod macos_rust;
mod node;
pub(crate) mod tmux;
mod tools;

use std::ffi::OsString;
use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

pub(crate) use self::agents::programs as agent_programs;
use crate::shell;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Demo,
    Tests,
}

pub(crate) struct Cache {
    root: PathBuf,
}

impl Cache {
    pub(crate) fn in_project(project: &Path) -> Self {
        Self { root: project.join(".cache") }
    }

    /// Installs all that it can, and reports everything that is still missing in one go.
    pub(crate) fn set_up(&self, purpose: Purpose) -> Result<()> {
        let _lock = self.lock()?;
        let mut results: Vec<_> = tools::needed(purpose).map(|tool| tool.provide(self)).collect();
        results.push(node::provide(self).and_then(|()| agents::provide(self)));
        if purpose == Purpose::Tests {
            results.push(tmux::provide(self));
        }
        let problems: Vec<_> =
            results.into_iter().filter_map(Result::err).map(|error| format!("{error:#}")).collect();
        if !problems.is_empty() {
            bail!("set-up is incomplete\n\n{}", problems.join("\n\n"));
        }
        Ok(())
    }

    /// `PATH` with the cached programs first.
    pub(crate) fn search_path(&self) -> Result<OsString> {
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        Ok(std::env::join_paths([self.bin()].into_iter().chain(std::env::split_paths(&inherited)))?)
    }

    /// Creates the cache, and keeps other installs out of it until the file is dropped.
    fn lock(&self) -> Result<File> {
        let bin = self.bin();
        fs::create_dir_all(&bin).with_context(|| format!("cannot create {}", bin.display()))?;
        let lock = File::create(self.root.join("lock"))?;
        lock.lock()?;
        Ok(lock)
    }

    fn bin(&self) -> PathBuf {
        self.root.join("bin")
    }

    fn has(&self, program: &str) -> bool {
        self.bin().join(program).exists()
    }

    fn link(&self, program: &str, target: &Path) -> Result<()> {
        ensure!(target.exists(), "{} was not installed", target.display());
        // Relative where it can be, so that the checkout may move.
        let inside = target.strip_prefix(&self.root).map(|inside| Path::new("..").join(inside));
        self.unlink(program);
        symlink(inside.as_deref().unwrap_or(target), self.bin().join(program))
            .with_context(|| format!("cannot link {program}"))
    }

    fn unlink(&self, program: &str) {
        let _ = fs::remove_file(self.bin().join(program));
    }

    /// Installs a conda-forge package into a folder of its own, and links one program of it.
    fn install_from_conda_forge(&self, package: &str, program: &str) -> Result<()> {
        let prefix = self.create_from_conda_forge(program, &[package])?;
        self.link(program, &prefix.join("bin").join(program))
    }

    /// Makes a folder in the cache from conda-forge's packages, and returns its path.
    fn create_from_conda_forge(&self, name: &str, arguments: &[&str]) -> Result<PathBuf> {
        eprintln!("Installing {name} from conda-forge");
        let prefix = self.emptied(name)?;
        let create =
            ["create", "--yes", "--override-channels", "--channel=conda-forge", "--prefix"];
        shell::run(Command::new("micromamba").args(create).arg(&prefix).args(arguments))?;
        Ok(prefix)
    }

    /// The path of a folder in the cache, with nothing at it.
    fn emptied(&self, name: &str) -> Result<PathBuf> {
        let folder = self.root.join(name);
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        Ok(folder)
    }
}
