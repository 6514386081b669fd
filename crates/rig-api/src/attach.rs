//! Putting a person's terminal in front of a seat or a team.

use std::ffi::OsString;
use std::process::Command;

use rig_model::Address;
use serde::{Deserialize, Serialize};

/// Asks for the command that attaches. The front end runs it, since only it has the terminal.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Attach {
    Seat(Address),
    Typed {
        /// A seat or a rig. Without one, the rig of `rig`, or else of the project.
        target: Option<String>,
        /// The rig that a bare seat id belongs to.
        rig: Option<String>,
        /// Whether to open a shell in the pane of a dead seat first.
        shell: bool,
    },
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct AttachCommand {
    pub program: OsString,
    pub arguments: Vec<OsString>,
    /// What to change in the front end's environment. `None` removes a variable.
    pub variables: Vec<(OsString, Option<OsString>)>,
    pub warnings: Vec<String>,
}

impl AttachCommand {
    pub fn to_command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments);
        for (name, value) in &self.variables {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command
    }
}
