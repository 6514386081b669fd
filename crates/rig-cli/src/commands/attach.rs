//! `attach`.

use std::io::IsTerminal;
use std::os::unix::process::CommandExt;

use rig_api::Failure;
use schemars::JsonSchema;
use serde::Serialize;

use crate::context::{CommandResult, Context, Finish};
use crate::output;

/// Open a seat, or a whole team with one window for each seat. Ctrl-b d leaves
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  rig attach                     This project's team
  rig attach dev.impl            One seat
  rig attach dev.impl --shell    A shell in a dead seat's pane, to mend it by hand

Inside a tmux of your own that also uses Ctrl-b, press it twice: Ctrl-b Ctrl-b d.")]
pub(crate) struct Attach {
    /// A seat or a rig [default: this project's rig]
    #[arg(value_name = "SEAT|NAME")]
    target: Option<String>,
    /// The rig that a bare pod.member belongs to
    #[arg(long, value_name = "NAME")]
    rig: Option<String>,
    /// Open a shell in the dead seat's pane, with its folder and environment
    #[arg(long, requires = "target")]
    shell: bool,
}

/// With `--json`, nothing is attached.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Attachment {
    /// What to run in a terminal.
    command: Vec<String>,
}

impl Attach {
    pub(crate) fn run(self, context: &Context) -> CommandResult {
        if !context.json && !std::io::stdin().is_terminal() {
            return Err(Failure::new(
                "not_a_terminal",
                "attaching needs a terminal",
                "Read a seat's screen with `rig capture SEAT`.",
            ));
        }
        let Self { target, rig, shell } = self;
        let tmux = context.call(rig_api::Attach::Typed { target, rig, shell })?;
        tmux.warnings.iter().for_each(|warning| output::warn(warning));
        if context.json {
            let words = [&tmux.program].into_iter().chain(&tmux.arguments);
            output::print_json(&Attachment {
                command: words.map(|word| word.to_string_lossy().into_owned()).collect(),
            })?;
            return Ok(Finish::Success);
        }
        let error = tmux.to_command().exec();
        Err(Failure::new("tmux_error", format!("cannot run tmux: {error}"), "Run `rig doctor`."))
    }
}
