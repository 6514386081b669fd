//! Commands that look after conversations and state.

mod archive;
mod rehearse;
mod state;

use crate::context::{Context, Outcome};

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    RestoreCheck(rehearse::RestoreCheck),
    Drill(rehearse::Drill),
    Export(archive::Export),
    Import(archive::Import),
    #[command(subcommand)]
    State(state::Command),
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> Outcome {
        match self {
            Self::RestoreCheck(command) => command.run(context),
            Self::Drill(command) => command.run(context),
            Self::Export(command) => command.run(context),
            Self::Import(command) => command.run(context),
            Self::State(command) => command.run(context),
        }
    }
}

#[cfg(test)]
pub(crate) fn schemas() -> crate::schemas::Schemas {
    use crate::schemas::of;

    vec![
        of::<rig_keep::Forecast>("restore-check"),
        of::<rig_keep::Drill>("drill"),
        of::<rig_keep::Exported>("export"),
        of::<rig_keep::Imported>("import"),
        of::<rig_keep::Usage>("state-status"),
        of::<rig_keep::StateCheck>("state-check"),
        of::<rig_keep::Rebuilt>("state-rebuild"),
        of::<rig_keep::Collected>("state-gc"),
        of::<rig_keep::Forgotten>("state-forget"),
    ]
}
