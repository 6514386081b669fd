//! Reading a spec as every command does, and checking one.

pub(crate) mod inspect;

use std::path::Path;

use rig_api::{ValidSpec, ValidateSpec};
use rig_model::{Env, RigName};
use rig_spec::{Options, Validated};

use crate::error::{Error, Result};

/// Calls `read` with the options by which every spec is read.
pub(crate) fn with_spec_options<T>(
    env: &Env,
    name: Option<RigName>,
    cwd: Option<&Path>,
    read: impl FnOnce(&Options<'_>) -> T,
) -> T {
    read(&Options { home: env.get("HOME").map(Path::new), env, name, cwd })
}

pub(crate) fn validate_spec(env: &Env, request: ValidateSpec) -> Result<ValidSpec, Error> {
    let validated =
        with_spec_options(env, None, None, |options| rig_spec::validate(&request.file, options))?;
    Ok(match validated {
        Validated::Rig(rig) => ValidSpec {
            valid: true,
            name: rig.team.name.to_string(),
            seats: Some(rig.team.seats.into_iter().map(|seat| seat.id).collect()),
            warnings: rig.warnings,
        },
        Validated::Agent { name, warnings } => {
            ValidSpec { valid: true, name, seats: None, warnings }
        }
    })
}
