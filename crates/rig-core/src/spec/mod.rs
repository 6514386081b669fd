//! Reading a spec as every command does, and checking one.

pub(crate) mod inspect;
pub(crate) mod validate;

use std::path::Path;

use rig_model::{Env, RigName};
use rig_spec::Options;

/// Calls `read` with the options by which every spec is read.
pub(crate) fn with_spec_options<T>(
    env: &Env,
    name: Option<RigName>,
    cwd: Option<&Path>,
    read: impl FnOnce(&Options<'_>) -> T,
) -> T {
    read(&Options { home: env.get("HOME").map(Path::new), env, name, cwd })
}
