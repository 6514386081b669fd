//! The archive for this machine's platform: one stripped binary, with all that goes beside it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

use crate::shell;

/// Taken from the top of the project as they are.
const DOCUMENTS: [&str; 6] =
    ["README.md", "CHANGELOG.md", "LICENSE-APACHE", "LICENSE-MIT", "docs", "schemas"];

/// Each under the name that its shell looks for.
const COMPLETIONS: [(&str, &str); 3] =
    [("bash", "rig.bash"), ("zsh", "_rig"), ("fish", "rig.fish")];

#[derive(clap::Args)]
pub(crate) struct Dist {
    /// Pack this rig, and build none
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
    /// Where the archive goes [default: target/dist]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Dist {
    pub(crate) fn run(self, root: &Path) -> Result<()> {
        for document in DOCUMENTS {
            ensure!(root.join(document).exists(), "the project has no {document} to pack");
        }
        let binary = self.binary.map_or_else(|| build(root), Ok)?;
        let version = version_of(&binary)?;
        let platform = shell::run(Command::new("rustc").args(["--print", "host-tuple"]))?;
        let name = format!("rig-{version}-{}", platform.trim());

        let stage = tempfile::tempdir()?;
        fill(&stage.path().join(&name), &binary, root)?;
        let out = self.out.unwrap_or_else(|| root.join("target/dist"));
        fs::create_dir_all(&out).with_context(|| format!("cannot create {}", out.display()))?;
        let file = format!("{name}.tar.gz");
        let archive = out.join(&file);
        let owner = ["--owner=0", "--group=0", "--numeric-owner"];
        shell::run(tar("-czf", &archive, stage.path()).args(owner).arg(&name))?;

        let unpacked = tempfile::tempdir()?;
        shell::run(&mut tar("-xzf", &archive, unpacked.path()))?;
        let packed = version_of(&unpacked.path().join(&name).join("rig"))?;
        ensure!(packed == version, "the packed rig is {packed}, not {version}");

        let sum = hex::encode(Sha256::digest(fs::read(&archive)?));
        fs::write(out.join(format!("{file}.sha256")), format!("{sum}  {file}\n"))?;
        println!("{}", archive.display());
        Ok(())
    }
}

/// Returns the path that cargo reports, since the target folder can be moved.
fn build(root: &Path) -> Result<PathBuf> {
    eprintln!("Building rig for release");
    let mut cargo = shell::cargo();
    cargo.args(["build", "--release", "--locked", "--package=rig-cli", "--bin=rig"]);
    let messages =
        shell::run(cargo.arg("--message-format=json-render-diagnostics").current_dir(root))?;
    let executable = |line| {
        Some(serde_json::from_str::<serde_json::Value>(line).ok()?["executable"].as_str()?.into())
    };
    messages.lines().rev().find_map(executable).context("cargo built no program")
}

fn version_of(binary: &Path) -> Result<String> {
    let printed = shell::run(Command::new(std::path::absolute(binary)?).arg("--version"))?;
    let version = printed.trim().strip_prefix("rig ").map(str::to_owned);
    version.with_context(|| format!("{} is not rig", binary.display()))
}

fn fill(folder: &Path, binary: &Path, root: &Path) -> Result<()> {
    let (rig, completions) = (folder.join("rig"), folder.join("completions"));
    fs::create_dir_all(&completions)?;
    shell::run(Command::new("strip").arg("-o").arg(&rig).arg(binary))?;
    shell::run(Command::new(&rig).arg("man").arg(folder.join("man/man1")))?;
    for (shell, file) in COMPLETIONS {
        let script = shell::run(Command::new(&rig).args(["completions", shell]))?;
        fs::write(completions.join(file), script)?;
    }
    shell::run(Command::new("cp").arg("-R").args(DOCUMENTS).arg(folder).current_dir(root)).map(drop)
}

fn tar(action: &str, archive: &Path, folder: &Path) -> Command {
    let mut tar = Command::new("tar");
    // Or the tar of macOS adds a `._` file beside each.
    tar.env("COPYFILE_DISABLE", "1").arg(action).arg(archive).arg("-C").arg(folder);
    tar
}
