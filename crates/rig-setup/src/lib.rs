//! A first spec, and a check of the machine.

mod doctor;
mod init;

use rig_runtime::Agent;

pub use doctor::{Diagnosis, Finding, Verdict, diagnose};
pub use init::{Created, InitError, Template, init};

const SPEC_FILE: &str = "rig.yaml";
/// The names under which a folder's spec is found.
const SPEC_FILES: [&str; 2] = [SPEC_FILE, "rig.yml"];

/// Each runtime that has conversations, with its word in a spec.
fn agents() -> impl Iterator<Item = (&'static str, &'static dyn Agent)> {
    rig_runtime::all().iter().filter_map(|runtime| Some((runtime.name(), runtime.agent()?)))
}

fn install_command(agent: &dyn Agent) -> String {
    format!("npm install -g {}", agent.about().npm_package)
}

/// The remedy for a machine with no agent at all.
fn how_to_install_any() -> String {
    let ways = agents()
        .map(|(_, agent)| format!("{} (`{}`)", agent.about().title, install_command(agent)));
    format!("Install {}.", ways.collect::<Vec<_>>().join(" or "))
}
