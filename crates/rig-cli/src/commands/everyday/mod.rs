//! Commands for setting up.

mod doctor;
mod init;
mod shell;

use std::path::PathBuf;

use rig_home::At;

use crate::context::{Context, Outcome};
use crate::failure::Failure;

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    Init(init::Init),
    Doctor(doctor::Doctor),
    Completions(shell::Completions),
    Man(shell::Man),
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> Outcome {
        match self {
            Self::Init(command) => command.run(context),
            Self::Doctor(command) => command.run(context),
            Self::Completions(command) => command.run(context),
            Self::Man(command) => command.run(context),
        }
    }
}

fn current_folder() -> Result<PathBuf, Failure> {
    Ok(std::env::current_dir().at("find the folder", ".".as_ref())?)
}

#[cfg(test)]
pub(crate) fn schemas() -> crate::schemas::Schemas {
    use crate::schemas::of;

    vec![
        of::<rig_setup::Created>("init"),
        of::<rig_setup::Diagnosis>("doctor"),
        of::<shell::Script>("completions"),
        of::<shell::Pages>("man"),
    ]
}
