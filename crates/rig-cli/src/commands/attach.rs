//! `attach`.

use std::io::IsTerminal;
use std::os::unix::process::CommandExt;
use std::process::Command;

use rig_core::{Error, Orchestrator};
use rig_model::RigName;
use schemars::JsonSchema;
use serde::Serialize;

use crate::context::{Context, Done, Outcome};
use crate::failure::Failure;
use crate::output;

/// Open a seat, or a whole team with one window for each seat. Ctrl-b d leaves
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  rig attach                     The team of ./rig.yaml
  rig attach dev.impl            One seat
  rig attach dev.impl --shell    A shell in a dead seat's pane, to mend it by hand

Inside a tmux of your own that also uses Ctrl-b, press it twice: Ctrl-b Ctrl-b d.")]
pub(crate) struct Attach {
    /// A seat or a rig [default: the rig of ./rig.yaml]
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
    pub(crate) fn run(self, context: &Context) -> Outcome {
        if !context.json && !std::io::stdin().is_terminal() {
            return Err(Failure::new(
                "not_a_terminal",
                "attaching needs a terminal",
                "Read a seat's screen with `rig capture SEAT`.",
            ));
        }
        let mut tmux = self.tmux_command(context, &context.rigs()?)?;
        if context.json {
            let words = [tmux.get_program()].into_iter().chain(tmux.get_args());
            output::print_json(&Attachment {
                command: words.map(|word| word.to_string_lossy().into_owned()).collect(),
            })?;
            return Ok(Done::Well);
        }
        let error = tmux.exec();
        Err(Failure::new("tmux_error", format!("cannot run tmux: {error}"), "Run `rig doctor`."))
    }

    fn tmux_command(&self, context: &Context, rigs: &Orchestrator) -> Result<Command, Failure> {
        let team = rigs.find_rig(self.target.as_deref().or(self.rig.as_deref()));
        let seat = self
            .target
            .as_ref()
            .map(|typed| rigs.find_seat(typed, context.scope(self.rig.as_deref())));
        let address = match (seat, team) {
            (Some(Ok(seat)), _) => seat.address,
            (Some(Err(Error::SeatNotFound { nearest: None, .. })), Err(error)) => {
                return Err(error.into());
            }
            (Some(Err(error)), team) if self.shell || team.is_err() => return Err(error.into()),
            (_, team) => return team_command(rigs, &team?.name),
        };
        if self.shell {
            rigs.open_shell(&address, context.env.clone())?;
        }
        Ok(rigs.attach_command(&address)?)
    }
}

fn team_command(rigs: &Orchestrator, rig: &RigName) -> Result<Command, Failure> {
    let (command, absent) = rigs.attach_team_command(rig)?.ok_or_else(|| {
        Failure::new(
            "rig_not_running",
            format!("rig {rig} is not running"),
            format!("Start it with `rig up {rig}`."),
        )
    })?;
    for seat in absent {
        output::warn(&format!("{seat} is not running, and has no window; `rig ps` says why"));
    }
    Ok(command)
}
