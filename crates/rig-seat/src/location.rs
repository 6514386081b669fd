//! Where a runtime keeps its conversations.

use std::path::Path;

use rig_host::process;
use rig_model::{Env, ProcessId};
use rig_runtime::Agent;
use rig_store::ConfigLocation;

/// Where a runtime started in `cwd` with `env` keeps its conversations, and what leads it there.
pub fn config_location(agent: &dyn Agent, env: &Env, cwd: &Path) -> Option<ConfigLocation> {
    let variables =
        location_variables(agent).map(|name| (name.into(), env.get(name).map(Into::into)));
    let config_dir = cwd.join(agent.config_dir(env)?);
    Some(ConfigLocation { config_dir, variables: variables.collect() })
}

/// The same for a running process, whose variables a wrapper script may have changed.
pub fn location_of_process(
    agent: &dyn Agent,
    process: &ProcessId,
    cwd: &Path,
) -> Option<ConfigLocation> {
    let variables = location_variables(agent)
        .filter_map(|name| Some((name.to_owned(), process::variable(process, name)?)));
    config_location(agent, &Env(variables.collect()), cwd)
}

fn location_variables(agent: &dyn Agent) -> impl Iterator<Item = &'static str> {
    ["HOME"].into_iter().chain(agent.about().config_variables.iter().copied())
}
