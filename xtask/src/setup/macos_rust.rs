//! A Rust toolchain that has the standard library of macOS.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::Cache;
use crate::shell;

pub(crate) const TARGET: &str = "aarch64-apple-darwin";

/// A standard library fits only the compiler that built it, so conda-forge provides both.
const VERSION: &str = "1.96.0";

/// Returns the folder of its programs, or `None` if the toolchain in use will do.
pub(crate) fn provide(cache: &Cache) -> Result<Option<PathBuf>> {
    let print = ["--print", "target-libdir", "--target", TARGET];
    if Path::new(shell::run(Command::new("rustc").args(print))?.trim()).exists() {
        return Ok(None);
    }
    let _lock = cache.lock()?;
    let name = format!("rust-{VERSION}");
    let programs = cache.root.join(&name).join("bin");
    let link = format!("rustc-{VERSION}");
    if cache.has(&link) {
        return Ok(Some(programs));
    }
    if !shell::is_installed("micromamba") {
        let added = shell::run(Command::new("rustup").args(["target", "add", TARGET]));
        return added.map(|_| None).with_context(|| {
            format!("Rust's target {TARGET} is needed. Add it, or install micromamba.")
        });
    }
    let host = shell::run(Command::new("rustc").args(["--print", "host-tuple"]))?;
    let [rust, own, macos] =
        ["rust".to_owned(), format!("rust-std-{}", host.trim()), format!("rust-std-{TARGET}")]
            .map(|package| format!("{package}=={VERSION}"));
    // Without the C compiler that the package asks for: the machine has one.
    cache.create_from_conda_forge(&name, &["--no-deps", &rust, &own, &macos])?;
    cache.link(&link, &programs.join("rustc"))?;
    Ok(Some(programs))
}
