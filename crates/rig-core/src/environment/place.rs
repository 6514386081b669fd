//! Where a runtime keeps its conversations.

use rig_model::Env;
use rig_runtime::Agent;
use rig_store::Place;

/// Where a runtime started with `env` keeps its conversations, and what leads it there.
pub(crate) fn place_of(agent: &dyn Agent, env: &Env) -> Option<Place> {
    let names = ["HOME"].iter().chain(agent.about().config_variables);
    let variables =
        names.map(|&name| (name.to_owned(), env.get(name).map(str::to_owned))).collect();
    Some(Place { config_dir: agent.config_dir(env)?, variables })
}
