//! Commands for running with nobody there.

mod daemon;
mod events;
mod secret;

use crate::context::{Context, Outcome};

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    #[command(subcommand)]
    Daemon(daemon::Command),
    Events(events::Events),
    #[command(subcommand)]
    Secret(secret::Command),
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> Outcome {
        match self {
            Self::Daemon(command) => command.run(context),
            Self::Events(command) => command.run(context),
            Self::Secret(command) => command.run(context),
        }
    }
}

#[cfg(test)]
pub(crate) fn schemas() -> crate::schemas::Schemas {
    use rig_daemon::{secrets, service};

    use crate::schemas::of;

    vec![
        of::<rig_daemon::Stopped>("daemon-run"),
        of::<rig_daemon::Started>("daemon-start"),
        of::<rig_daemon::Stopped>("daemon-stop"),
        of::<rig_daemon::DaemonStatus>("daemon-status"),
        of::<service::Service>("daemon-install"),
        of::<service::Uninstalled>("daemon-uninstall"),
        of::<Vec<rig_store::Event>>("events"),
        of::<rig_store::Event>("events-follow"),
        of::<secrets::Changed>("secret-set"),
        of::<Vec<secrets::Secret>>("secret-list"),
        of::<secrets::Changed>("secret-rm"),
        of::<secrets::Reset>("secret-reset"),
    ]
}
