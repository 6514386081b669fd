//! The commands. Each file has its arguments, one call into a library, and how the result is shown.

pub(crate) mod attach;
pub(crate) mod discover;
pub(crate) mod down;
pub(crate) mod everyday;
pub(crate) mod inspect;
pub(crate) mod keeping;
pub(crate) mod look;
pub(crate) mod packet;
pub(crate) mod ps;
pub(crate) mod receipt;
pub(crate) mod reconcile;
pub(crate) mod snapshot;
pub(crate) mod spec;
pub(crate) mod team;
pub(crate) mod tui;
pub(crate) mod unattended;
pub(crate) mod up;
pub(crate) mod work;

use clap::{ArgAction, Parser, Subcommand};

use crate::context::{Context, Outcome};

/// Runs a team of coding agents in tmux, brings it back after a crash, and proves what came back
#[derive(Debug, Parser)]
#[command(
    name = "rig",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  rig init && rig up    Start a team in this repository
  rig ps                See who is doing what
  rig up                After a crash or a reboot, bring it all back

Exit status: 0 done; 1 done, and a person is needed; 2 refused or broken."
)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Print one JSON document
    #[arg(long, global = true, display_order = 900)]
    pub json: bool,
    /// Trace to stderr; twice for more. RIG_LOG takes a filter
    #[arg(short, long, global = true, action = ArgAction::Count, display_order = 901)]
    pub verbose: u8,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    Up(up::Up),
    Down(down::Down),
    Start(up::Start),
    Ps(ps::Ps),
    Tui(tui::Tui),
    Attach(attach::Attach),
    Capture(look::Capture),
    Transcript(look::Transcript),
    #[command(flatten)]
    Everyday(everyday::Command),
    #[command(flatten)]
    Team(team::Command),
    #[command(flatten)]
    Work(work::Command),
    Reconcile(reconcile::Reconcile),
    #[command(subcommand)]
    Receipt(receipt::Command),
    #[command(subcommand)]
    RestorePacket(packet::Command),
    Snapshot(snapshot::Snapshot),
    Restore(up::Restore),
    #[command(flatten)]
    Keeping(keeping::Command),
    #[command(subcommand)]
    Spec(spec::Command),
    Inspect(inspect::Inspect),
    Remove(down::Remove),
    Discover(discover::Discover),
    Adopt(up::Adopt),
    #[command(flatten)]
    Unattended(unattended::Command),
}

impl Command {
    /// Whether it reads or changes what all rigs share. Any other command finds its rigs through
    /// the orchestrator, which keeps a seat within its reach.
    fn concerns_whole_home(&self) -> bool {
        matches!(
            self,
            Self::Everyday(everyday::Command::Doctor(_))
                | Self::Keeping(keeping::Command::State(_))
                | Self::Unattended(unattended::Command::Daemon(_) | unattended::Command::Secret(_))
        )
    }

    pub(crate) fn run(self, context: &Context) -> Outcome {
        if self.concerns_whole_home() {
            context.check_reach_of_home()?;
        }
        match self {
            Self::Up(command) => command.run(context),
            Self::Down(command) => command.run(context),
            Self::Start(command) => command.run(context),
            Self::Ps(command) => command.run(context),
            Self::Attach(command) => command.run(context),
            Self::Capture(command) => command.run(context),
            Self::Transcript(command) => command.run(context),
            Self::Everyday(command) => command.run(context),
            Self::Team(command) => command.run(context),
            Self::Work(command) => command.run(context),
            Self::Tui(command) => command.run(context),
            Self::Reconcile(command) => command.run(context),
            Self::Receipt(command) => command.run(context),
            Self::RestorePacket(command) => command.run(context),
            Self::Snapshot(command) => command.run(context),
            Self::Restore(command) => command.run(context),
            Self::Keeping(command) => command.run(context),
            Self::Spec(command) => command.run(context),
            Self::Inspect(command) => command.run(context),
            Self::Remove(command) => command.run(context),
            Self::Discover(command) => command.run(context),
            Self::Adopt(command) => command.run(context),
            Self::Unattended(command) => command.run(context),
        }
    }
}
