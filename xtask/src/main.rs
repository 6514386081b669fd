//! Project chores, run as `cargo xtask`.

mod check_macos;
mod dist;
mod picture;
mod samples;
mod setup;
mod shell;
mod tidy;

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use clap::Parser;

use crate::setup::{Cache, Purpose};

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "Project chores")]
enum Chore {
    /// Measure a release build against its floors
    #[command(disable_help_flag = true)]
    Bench {
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
    /// Run clippy on the workspace as it would be built for macOS
    CheckMacos,
    /// Pack a release archive for this machine's platform
    Dist(dist::Dist),
    /// Draw the README's picture from a run of the demo
    Picture,
    /// Install the pinned agent CLIs into .cache, and the tools that the tests need
    Setup {
        /// Only what the demo needs
        #[arg(long)]
        demo: bool,
    },
    /// Validate the OpenRig sample specs, where they are at hand
    Samples,
    /// Set up, then run every test
    Test {
        /// For the test harness, such as a part of a test's name
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
    /// Check the rules on dependencies, imports and runtimes' names
    Tidy,
}

fn main() -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().context("xtask has no workspace")?;
    let cache = Cache::in_project(root);
    match Chore::parse() {
        Chore::Bench { arguments } => {
            cache.set_up(Purpose::Tests)?;
            let bench = ["run", "--quiet", "--locked", "--package=xtask", "--example=bench", "--"];
            Err(cargo(root, &cache)?.args(bench).args(arguments).exec()).context("cannot run cargo")
        }
        Chore::CheckMacos => check_macos::run(root, &cache),
        Chore::Dist(dist) => dist.run(root),
        Chore::Setup { demo } => cache.set_up(if demo { Purpose::Demo } else { Purpose::Tests }),
        Chore::Picture => picture::run(root),
        Chore::Samples => samples::run(root),
        Chore::Test { arguments } => {
            cache.set_up(Purpose::Tests)?;
            test(root, &cache, &arguments)
        }
        Chore::Tidy => tidy::run(),
    }
}

fn cargo(root: &Path, cache: &Cache) -> Result<Command> {
    let mut cargo = shell::cargo();
    cargo.current_dir(root).env("PATH", cache.search_path()?);
    Ok(cargo)
}

/// Becomes `cargo test`, which stops at the first suite that fails: its last lines then say why.
fn test(root: &Path, cache: &Cache, arguments: &[OsString]) -> Result<()> {
    let mut cargo = cargo(root, cache)?;
    cargo.args(["test", "--workspace", "--locked", "--"]).args(arguments);
    if !setup::tmux::are_provided(cache) {
        eprintln!("Skipping {}, since other versions of tmux need micromamba", setup::tmux::TESTS);
        cargo.args(["--skip", setup::tmux::TESTS]);
    }
    if std::env::var_os("RUST_TEST_THREADS").is_none() {
        // A test of real agents waits for about as long as it computes, and holds up to 1 GB.
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        cargo.env("RUST_TEST_THREADS", (cores + 1).min(8).to_string());
    }
    Err(cargo.exec()).context("cannot run cargo")
}
