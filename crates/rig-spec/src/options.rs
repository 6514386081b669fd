//! What reading a spec depends on besides its files.

use std::path::Path;

use rig_model::{Env, RigName};

#[derive(Debug, Clone)]
pub struct Options<'a> {
    /// What `~` stands for.
    pub home: Option<&'a Path>,
    /// For `$VAR` in a `cwd`.
    pub env: &'a Env,
    /// Replaces the spec's name.
    pub name: Option<RigName>,
    /// Replaces every seat's folder. Absolute.
    pub cwd: Option<&'a Path>,
}
