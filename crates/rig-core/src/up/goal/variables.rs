//! Works out the variables that the goal's seats are to be given.

use rig_api::check_variable_name;
use rig_model::{Address, Env, Team};

use super::find::Goal;
use crate::environment::{Environments, Shell, environments_from, is_in_project, secrets_in};
use crate::error::{Error, Result};
use crate::session::{Session, pick_seat};
use crate::up::request::{Target, UpRequest};

/// Adds a warning to the goal where the caller's shell changes what is stored.
pub(crate) fn environments_for(
    session: &Session,
    goal: &mut Goal,
    request: &UpRequest,
) -> Result<Environments> {
    for name in request.overrides.0.keys() {
        check_variable_name(name).map_err(|why| {
            Error::bad_choice(
                format!("{name:?} cannot be set: {why}"),
                "Leave it out, or choose another name.",
            )
        })?;
    }
    if matches!(request.target, Target::Typed { .. }) {
        session.check_case_of_rig(&goal.team.name)?;
        session.check_case_of_seats(&goal.team)?;
    }
    check_reach_of_secrets(session, &goal.team, &request.overrides)?;
    let Team { name: rig, spec_path, seats, .. } = &goal.team;
    let shell = request.caller.as_ref().map(|variables| {
        let folders = seats.iter().map(|seat| (&seat.id, seat.cwd.as_path()));
        // `rig start` is for every rig, so the folder that it is typed in says nothing.
        let is_in_project = !matches!(request.target, Target::Stored(_))
            && is_in_project(session, rig, spec_path, folders);
        Shell { variables, is_in_project }
    });
    let mut environments = environments_from(session, rig, shell)?;
    environments.is_changed = environments.remembered.change(&request.overrides, &request.unset);
    environments.note_team(&goal.team);
    for (typed, token) in &request.choices.resume {
        // A name that matches no seat is refused later, with the other choices.
        let addresses: Vec<_> = seats.iter().map(|it| Address::new(rig, &it.id)).collect();
        if let Ok(taker) =
            pick_seat(typed, &Vec::from_iter(&addresses), None).map(|at| &addresses[at])
            && session.store.conversation(token)?.is_some()
            && !session.store.conversations_of(taker)?.contains(token)
        {
            environments.note_mode(&taker.seat);
        }
    }
    let mut changed = environments.changed_by_shell.clone();
    changed.retain(|name| !request.unset.contains(name));
    if !changed.is_empty() {
        goal.warnings.push(format!(
            "this shell changes the rig's stored variables, from each seat's next launch on: {}",
            changed.join(", ")
        ));
    }
    Ok(environments)
}

/// All rigs share the secrets, so a caller that is a seat may only use those that its rig has.
fn check_reach_of_secrets(session: &Session, team: &Team, overrides: &Env) -> Result<()> {
    if session.caller().is_none() {
        return Ok(());
    }
    let names =
        |env: &Env| Vec::from_iter(env.0.values().flat_map(|it| secrets_in(it)).map(str::to_owned));
    let mut given = Vec::new();
    for seat in session.store.seats(Some(&team.name))? {
        given.extend(names(&session.store.definition(&seat.definition)?.env));
    }
    let mut wanted = team.seats.iter().map(|seat| &seat.env).chain([overrides]).flat_map(names);
    if wanted.all(|name| given.contains(&name)) { Ok(()) } else { session.check_reach_of_home() }
}
