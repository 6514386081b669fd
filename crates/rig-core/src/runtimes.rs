//! The runtimes that have conversations.

use rig_runtime::Agent;

/// Each runtime that has conversations, with its word in a spec.
pub(crate) fn agents() -> impl Iterator<Item = (&'static str, &'static dyn Agent)> {
    rig_runtime::all().iter().filter_map(|runtime| Some((runtime.name(), runtime.agent()?)))
}

pub(crate) fn install_command(agent: &dyn Agent) -> String {
    format!("npm install -g {}", agent.about().npm_package)
}

/// The remedy for a machine with no agent at all.
pub(crate) fn how_to_install_any() -> String {
    let ways = agents()
        .map(|(_, agent)| format!("{} (`{}`)", agent.about().title, install_command(agent)));
    format!("Install {}.", ways.collect::<Vec<_>>().join(" or "))
}
