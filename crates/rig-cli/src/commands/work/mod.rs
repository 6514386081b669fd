//! Commands for the work queue, and for a seat to know itself.

mod items;
mod mcp;
mod queue;
mod whoami;

use crate::context::{Context, Outcome};

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    #[command(subcommand)]
    Queue(queue::Command),
    Whoami(whoami::Whoami),
    #[command(subcommand)]
    Mcp(mcp::Command),
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> Outcome {
        match self {
            Self::Queue(command) => command.run(context),
            Self::Whoami(command) => command.run(context),
            Self::Mcp(command) => command.run(context),
        }
    }
}

#[cfg(test)]
pub(crate) fn schemas() -> crate::schemas::Schemas {
    use rig_core::work::{Changed, Identity, ShownItem};

    use crate::schemas::of;

    vec![
        // What every queue command that changes an item prints.
        of::<Changed>("queue"),
        of::<Vec<rig_store::queue::Item>>("queue-list"),
        of::<ShownItem>("queue-show"),
        of::<Identity>("whoami"),
    ]
}
