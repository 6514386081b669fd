//! YAML in, a resolved team or a list of problems out.
//!
//! Three steps, each of which goes on past a mistake so that one run reports them all: `yaml` makes
//! a tree with positions, `format` reads its keys, and `resolve` follows references and reads files.

mod conflicts;
mod files;
mod format;
mod front_matter;
mod limits;
mod problem;
mod resolve;
mod text;
mod yaml;

use std::path::Path;

use rig_model::{Env, RigName, Team};

pub use conflicts::conflicts;
pub use format::{agent_schema, rig_schema};
pub use problem::Invalid;
pub use rig_model::spec::{Conflict, ConflictSource, Problem, ResourceKind};

use resolve::Resolver;

const RIG_FILE: &str = "rig.yaml";
const AGENT_FILE: &str = "agent.yaml";

#[derive(Debug, Clone, Copy)]
pub struct RuntimeInfo<'a> {
    pub name: &'a str,
    pub is_agent: bool,
}

#[derive(Debug, Clone)]
pub struct Options<'a> {
    pub runtimes: &'a [RuntimeInfo<'a>],
    /// What `~` stands for.
    pub home: Option<&'a Path>,
    /// For `$VAR` in a `cwd`.
    pub env: &'a Env,
    /// Replaces the spec's name.
    pub name: Option<RigName>,
    /// Replaces every seat's folder. Absolute.
    pub cwd: Option<&'a Path>,
}

#[derive(Debug)]
pub struct Loaded {
    pub team: Team,
    /// One of them stands for each of the conflicts.
    pub warnings: Vec<Problem>,
    pub conflicts: Vec<Conflict>,
}

#[derive(Debug)]
pub enum Validated {
    Rig(Loaded),
    Agent { name: String, warnings: Vec<Problem> },
}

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
