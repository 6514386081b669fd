//! The README's picture: a part of what the demo prints in a real terminal.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use crate::shell;

const COLUMNS: &str = "104";
/// The picture runs from the first of these lines of the demo to just before the second.
const FIRST: &str = "# Crash again";
const AFTER: &str = "# Each outcome has a receipt";

pub(crate) fn run(root: &Path) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let tmux = |arguments: &[&str]| {
        let mut tmux = Command::new("tmux");
        tmux.args(["-u", "-f", "/dev/null", "-S"]).arg(folder.path().join("socket"));
        shell::run(tmux.args(arguments).current_dir(root).env_remove("NO_COLOR"))
    };
    let demo = "demo/run.sh; tmux wait-for -S ended; read -r _";
    let start = ["new-session", "-d", "-x", COLUMNS, "-y", "400", "sh", "-c", demo];
    tmux(&[&start[..], &[";", "wait-for", "ended"]].concat())?;
    let screen = tmux(&["capture-pane", "-p", "-e", "-S", "-", ";", "kill-server"])?;

    let part =
        screen.find(FIRST).zip(screen.find(AFTER)).map(|(first, after)| &screen[first..after]);
    let part = part.with_context(|| format!("the demo did not get that far:\n{screen}"))?;
    let picture =
        anstyle_svg::Term::new().palette(anstyle_svg::WIN10_CONSOLE).render_svg(part.trim_end());
    Ok(std::fs::write(root.join("docs/demo.svg"), picture)?)
}
