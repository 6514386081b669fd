//! Where a runtime keeps its conversations.

use rig_model::Env;
use rig_runtime::Agent;
use rig_store::ConfigLocation;

/// Where a runtime started with `env` keeps its conversations, and what leads it there.
pub(crate) fn config_location(agent: &dyn Agent, env: &Env) -> Option<ConfigLocation> {
    let names = ["HOME"].iter().chain(agent.about().config_variables);
    let variables =
        names.map(|&name| (name.to_owned(), env.get(name).map(str::to_owned))).collect();
    Some(ConfigLocation { config_dir: agent.config_dir(env)?, variables })
}
