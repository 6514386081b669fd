//! The tmux commands that attach a person's terminal to a seat or a team.

use std::process::Command;

use rig_api::{Attach, AttachCommand, SeatRef};
use rig_host::Pane;
use rig_model::{RigName, SeatState};
use rig_runtime::agent_of;

use crate::error::{Error, Result};
use crate::liveness::{pane, panes};
use crate::session::Session;
use crate::status::status;
use crate::up::open_shell;

pub(crate) fn attach(session: &Session, request: Attach) -> Result<AttachCommand, Error> {
    let (target, chosen, shell) = match request {
        Attach::Seat(address) => return to_seat(session, &SeatRef::Exact(address)),
        Attach::Typed { target, rig, shell } => (target, rig, shell),
    };
    // A target may name a seat or a rig. The seat wins, and the likelier error is the one reported.
    let rig = session.find_rig(target.as_deref().or(chosen.as_deref()));
    // But a rig's own name is not taken for the short name of a seat.
    let is_rig = |typed: &String| {
        !shell
            && !typed.contains(['.', '@'])
            && chosen.is_none()
            && rig.as_ref().is_ok_and(|rig| rig.name.as_str() == typed)
    };
    let target = target.filter(|typed| !is_rig(typed));
    let seat = target.map(|typed| session.find_seat(&typed, chosen.as_deref()));
    let address = match (seat, rig) {
        (Some(Ok(seat)), _) => seat.address,
        (Some(Err(Error::SeatNotFound { nearest: None, .. })), Err(error)) => return Err(error),
        (Some(Err(error)), rig) if shell || rig.is_err() => return Err(error),
        (_, rig) => return to_team(session, &rig?.name),
    };
    if shell {
        open_shell(session, &address, session.env.clone())?;
    }
    to_seat(session, &SeatRef::Exact(address))
}

fn to_seat(session: &Session, seat: &SeatRef) -> Result<AttachCommand, Error> {
    let seat = session.seat(seat)?;
    let pane = pane(session, &seat)?;
    fill_in_states(session, &seat.address.rig, std::slice::from_ref(&pane))?;
    Ok(as_data(&session.tmux.attach_command(&pane)?, Vec::new()))
}

fn to_team(session: &Session, rig: &RigName) -> Result<AttachCommand, Error> {
    let seats = session.store.seats(Some(rig))?;
    let panes = panes(session, &seats)?;
    if panes.is_empty() {
        return Err(Error::RigNotRunning(rig.clone()));
    }
    fill_in_states(session, rig, &panes)?;
    let mut warnings = Vec::new();
    for address in seats.iter().map(|seat| &seat.address) {
        if !panes.iter().any(|pane| address.matches_text(&pane.seat)) {
            let seat = &address.seat;
            warnings.push(format!("{seat} is not running, and has no window; `rig ps` says why"));
        }
    }
    Ok(as_data(&session.tmux.attach_team_command(rig, &panes)?, warnings))
}

fn as_data(command: &Command, warnings: Vec<String>) -> AttachCommand {
    AttachCommand {
        program: command.get_program().to_owned(),
        arguments: command.get_args().map(Into::into).collect(),
        variables: command
            .get_envs()
            .map(|(name, value)| (name.into(), value.map(Into::into)))
            .collect(),
        warnings,
    }
}

/// A launcher names the state only once its runtime reports one, which it does not at a
/// start-up dialog.
fn fill_in_states(session: &Session, rig: &RigName, panes: &[Pane]) -> Result<(), Error> {
    let unreported = status(session, Some(rig))?
        .into_iter()
        .flat_map(|rig| rig.seats)
        .map(|seat| seat.status)
        .filter(|it| {
            agent_of(&it.runtime).is_some()
                && matches!(it.state, SeatState::NeedsInput | SeatState::Unknown)
        });
    let states = unreported.filter_map(|seat| {
        Some((panes.iter().find(|pane| pane.seat == seat.canonical_session_name)?, seat.state))
    });
    Ok(session.tmux.fill_in_states(&states.collect::<Vec<_>>())?)
}
