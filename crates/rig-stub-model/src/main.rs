//! Runs the stub model for a shell script, until it is killed.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use rig_stub_model::StubModel;

const USAGE: &str = "usage: rig-stub-model HOME [TRUSTED_FOLDER]...

Makes the new folder HOME, in which Claude Code, Codex and Pi use the stub.
Prints the variables to run them with, one NAME=VALUE a line, then an empty line.";

fn main() -> ExitCode {
    let paths: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let problem = match paths.as_slice() {
        [home, trusted @ ..] if !home.to_string_lossy().starts_with('-') => {
            let Err(error) = serve(home, trusted);
            format!("cannot serve a stub model for {}: {error}", home.display())
        }
        _ => USAGE.to_owned(),
    };
    eprintln!("{problem}");
    ExitCode::from(2)
}

fn serve(home: &Path, trusted: &[PathBuf]) -> io::Result<std::convert::Infallible> {
    // Refusing a folder that exists keeps the settings of a real home safe.
    std::fs::create_dir(home)?;
    let model = StubModel::scripted()?;
    model.prepare_home(home, &trusted.iter().map(PathBuf::as_path).collect::<Vec<_>>())?;
    let mut out = io::stdout();
    for (name, value) in model.variables() {
        writeln!(out, "{name}={value}")?;
    }
    writeln!(out)?;
    loop {
        std::thread::park();
    }
}
