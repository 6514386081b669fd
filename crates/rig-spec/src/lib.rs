//! YAML in, a resolved team or a list of problems out.
//!
//! Three steps, each of which goes on past a mistake so that one run reports them all: `yaml` makes
//! a tree with positions, `format` reads its keys, and `resolve` follows references and reads files.
//! The keys and words that belong to one runtime are declared by its adapter in `rig-runtime`.

mod conflicts;
mod files;
mod format;
mod front_matter;
mod limits;
mod loaded;
mod options;
mod problem;
mod resolve;
mod runtimes;
mod yaml;

use std::path::Path;

pub use conflicts::conflicts;
pub use format::{agent_schema, rig_schema};
pub use loaded::{Loaded, Validated};
pub use options::Options;
pub use problem::Invalid;
pub use rig_model::spec::{Conflict, ConflictSource, Problem, ResourceKind};

use files::{AGENT_FILE, RIG_FILE};
use resolve::Resolver;

/// Reads a rig spec, or the `rig.yaml` of a folder, with every file that it names.
pub fn load(path: &Path, options: &Options) -> Result<Loaded, Invalid> {
    let (resolver, root) = Resolver::open(&files::spec_in(path, &[RIG_FILE]), options)?;
    resolver.into_team(&root)
}

/// Checks a rig spec as [`load`] does, or an agent with all its resources and profiles.
pub fn validate(path: &Path, options: &Options) -> Result<Validated, Invalid> {
    let (resolver, root) = Resolver::open(&files::spec_in(path, &[RIG_FILE, AGENT_FILE]), options)?;
    if format::is_agent(&root) {
        resolver.into_checked_agent(&root)
    } else {
        resolver.into_team(&root).map(Validated::Rig)
    }
}
