//! Runs clippy on the whole workspace as it would be built for macOS, from Linux.

use std::env;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::setup::Cache;
use crate::setup::macos_rust::{self, TARGET};
use crate::shell;

pub(crate) fn run(root: &Path, cache: &Cache) -> Result<()> {
    let mut cargo = match macos_rust::provide(cache)? {
        None => shell::cargo(),
        Some(programs) => {
            let inherited = env::var_os("PATH").unwrap_or_default();
            let path = [programs.clone()].into_iter().chain(env::split_paths(&inherited));
            // Not `cargo clippy`, which would prefer the one in the user's `CARGO_HOME`.
            let mut clippy = Command::new(programs.join("cargo-clippy"));
            clippy.env("PATH", env::join_paths(path)?).env("CARGO", programs.join("cargo"));
            clippy
        }
    };
    cargo.current_dir(root).args(["clippy", "--workspace", "--all-targets", "--locked"]);
    cargo.args(["--target", TARGET, "--target-dir", "target/macos", "--", "-D", "warnings"]);
    // A check links nothing, so the crates that build C are given tools that do nothing.
    for tool in ["CC", "AR"] {
        cargo.env(format!("{tool}_{}", TARGET.replace('-', "_")), "true");
    }
    cargo.env("SDKROOT", "/");
    let status = cargo.status().context("cannot run clippy")?;
    ensure!(status.success(), "the workspace does not pass clippy for {TARGET}");
    Ok(())
}
