//! Checks a spec, and whether each of its seats could be launched here.

use rig_api::{Failure, ValidSpec, ValidateSpec};
use rig_model::Env;
use rig_spec::{Loaded, Problem, Validated};

use super::with_spec_options;
use crate::error::Result;
use crate::session::Session;

/// `open` is called only for a valid rig. A home that cannot be opened does not make a spec invalid.
pub(crate) fn validate_spec(
    env: &Env,
    request: ValidateSpec,
    open: impl FnOnce() -> Result<Session, Failure>,
) -> Result<ValidSpec> {
    let validated =
        with_spec_options(env, None, None, |options| rig_spec::validate(&request.file, options))?;
    let Loaded { team, mut warnings, .. } = match validated {
        Validated::Rig(rig) => rig,
        Validated::Agent { name, warnings } => {
            return Ok(ValidSpec { valid: true, name, seats: None, refused: Vec::new(), warnings });
        }
    };
    let checked = match open() {
        Ok(session) => session.refused_seats(&team.spec_path)?.map_err(Failure::from),
        Err(failure) => Err(failure),
    };
    let refused = checked.unwrap_or_else(|failure| {
        let message =
            format!("whether its seats can be launched was not checked: {}", failure.message);
        warnings.push(Problem {
            file: request.file.display().to_string(),
            line: 1,
            column: 1,
            message,
        });
        Vec::new()
    });
    let seats = Some(team.seats.into_iter().map(|seat| seat.id).collect());
    Ok(ValidSpec { valid: true, name: team.name.to_string(), seats, refused, warnings })
}
