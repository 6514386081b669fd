//! What each seat of a team is given, and from where.

use std::path::Path;

use rig_api::{GivenItem, Inspect, InspectedSeat, Inspection};
use rig_model::{Policy, Seat};
use rig_spec::ResourceKind;

use super::with_spec_options;
use crate::error::{Error, Result};
use crate::redaction::redact_for_caller;
use crate::session::{DEFAULT_SPEC, Session};

/// A spec as it is on disk, or a rig's stored spec. Without either, the project's spec.
pub(crate) fn inspect(session: &Session, request: Inspect) -> Result<Inspection, Error> {
    let (typed, env) = (request.spec_or_name.as_deref(), &session.env);
    let project = session.project()?.map(|project| project.spec_as_shown().to_owned());
    let path = typed.map(Path::new).or(project.as_deref()).unwrap_or(Path::new(DEFAULT_SPEC));
    let (team, warnings) = match session.find_rig(typed) {
        Ok(rig) if Some(rig.name.as_str()) == typed && !path.is_file() => {
            (session.store.team(&rig)?, Vec::new())
        }
        Err(error @ Error::OutOfReach { .. }) => return Err(error),
        Err(error) if !path.exists() && path.extension().is_none() => return Err(error),
        _ => {
            let loaded =
                with_spec_options(env, None, None, |options| rig_spec::load(path, options))?;
            (loaded.team, loaded.warnings.iter().map(ToString::to_string).collect())
        }
    };
    let node = |seat: &Seat| InspectedSeat {
        logical_id: seat.id.clone(),
        runtime: seat.runtime.clone(),
        cwd: seat.cwd.clone(),
        given: given(seat),
    };
    let mut nodes: Vec<_> = team.seats.iter().map(node).collect();
    redact_for_caller(
        session,
        nodes.iter_mut().flat_map(|it| &mut it.given).map(|it| &mut it.name),
    )?;
    let conflicts = rig_spec::conflicts(&team);
    Ok(Inspection {
        rig_name: team.name,
        spec_path: team.spec_path,
        nodes,
        edges: team.edges,
        conflicts,
        warnings,
    })
}

fn given(seat: &Seat) -> Vec<GivenItem> {
    let item = |kind: &str, name: &str, source: &str| GivenItem {
        kind: kind.to_owned(),
        name: name.to_owned(),
        source: source.to_owned(),
        version: None,
        shadowed: false,
    };
    let opening =
        |text: &str| rig_model::shortened(text.trim().lines().next().unwrap_or_default(), 40);
    let policy = seat.permissions.policy.as_ref().map(|policy| match policy {
        Policy::Builtin(builtin) => format!("builtin:{builtin}"),
        Policy::Rules(_) => "rules from a policy file".to_owned(),
        Policy::Ask => "ask, from a policy file".to_owned(),
        Policy::Floor => "floor, from a policy file".to_owned(),
    });
    let settings = [
        ("command", seat.command.clone()),
        ("model", seat.model.clone()),
        ("effort", seat.effort.clone()),
        ("args", (!seat.args.is_empty()).then(|| seat.args.join(" "))),
        (
            "launch_wrapper",
            (!seat.launch_wrapper.is_empty()).then(|| seat.launch_wrapper.join(" ")),
        ),
        ("permission_policy", policy),
        (
            "restore_policy",
            (seat.restore_policy != rig_model::RestorePolicy::ResumeIfPossible)
                .then(|| seat.restore_policy.to_string()),
        ),
    ];
    let settings =
        settings.into_iter().filter_map(|(kind, value)| Some(item(kind, &value?, "the spec")));
    let reaches = seat.reaches.iter().map(|rig| item("reaches", rig.as_str(), "the spec"));
    let variables = seat.env.0.keys().map(|name| item("env", name, "the spec"));
    let guidance = seat.guidance.iter().map(|it| item("guidance", &opening(&it.text), &it.source));
    let resources = seat.resources.iter().map(|it| {
        let name =
            if it.is_shadowed { format!("{}:{}", it.source, it.name) } else { it.name.clone() };
        GivenItem {
            version: it.version.clone(),
            shadowed: it.is_shadowed,
            ..item(ResourceKind::of(&it.content).as_str(), &name, &it.source)
        }
    });
    let startup =
        seat.startup.iter().map(|step| item("startup", &opening(&step.text), &step.source));
    settings
        .chain(reaches)
        .chain(variables)
        .chain(guidance)
        .chain(resources)
        .chain(startup)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_launch_wrapper_is_shown() {
        let mut seat = Seat::new("dev.a".parse().unwrap(), "codex", "/shop".into());
        seat.launch_wrapper = vec!["nice".into(), "-n5".into()];
        let shown: Vec<_> = given(&seat).into_iter().map(|it| [it.kind, it.name]).collect();
        assert_eq!(shown, [["launch_wrapper", "nice -n5"]]);
    }
}
