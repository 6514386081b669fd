//! A shell in a dead seat's pane, with the seat's folder and environment, for repairing it by hand.

use rig_host::NewPane;
use rig_model::{Address, Check, Checks, Env, FreshReason, Outcome, OutcomeKind, Seat};
use rig_runtime::{Conversation, LaunchRequest, agent_of};
use rig_seat::{config_location, launcher_argv};
use rig_store::{LaunchKind, LaunchNotes, LaunchPurpose, LaunchRecord, OutcomeRecord, SeatRecord};

use super::goal::find_goal;
use super::plan::{Planned, plan_seats};
use super::prepare::{SeatCommand, build_command, write_launch};
use super::request::UpRequest;
use crate::conversations::turn_logs::save_turn_logs;
use crate::environment::{environments, key};
use crate::error::{Error, Result};
use crate::liveness::{Liveness, look_up_one_settled};
use crate::session::Session;

/// The shell runs under a launcher, so a runtime that is started in it is recorded like any other.
pub(crate) fn open_shell(
    session: &Session,
    address: &Address,
    caller: Env,
) -> Result<rig_host::Pane> {
    let _lock = session.lock(&address.rig)?;
    let seen = look_up_one_settled(session, &session.existing_seat(address)?)?;
    save_turn_logs(session, &address.rig)?;
    let record = session.existing_seat(address)?;
    match (seen.liveness(), seen.live_pane()) {
        (Liveness::Dead, _) => {}
        (_, Some(pane)) if record.launch.as_ref().is_some_and(LaunchRecord::is_repair_shell) => {
            return Ok(pane.clone());
        }
        _ => return Err(Error::SeatRunning(address.clone())),
    }
    let request = UpRequest::for_seat(address, None);
    let goal = find_goal(session, &request)?;
    let planned =
        plan_seats(session, &goal, &request)?.into_iter().find(|it| it.seat.address == *address);
    let Planned { mut seat, step } = planned.ok_or_else(|| Error::NoPane(address.clone()))?;
    // The folder's absence may be the very thing to repair.
    seat.cwd = seat.cwd.ancestors().find(|folder| folder.is_dir()).unwrap_or(&seat.cwd).to_owned();

    let is_unrepaired = record.outcome_of_launch().is_some_and(|it| it.status.needs_a_person());
    let purpose = match (&record.occupant, &record.launch) {
        (_, Some(launch)) if is_unrepaired => launch.purpose.clone(),
        (Some(token), _) => LaunchPurpose::Resume { token: token.clone() },
        (None, _) => LaunchPurpose::Fresh { because: FreshReason::Requested, token: None },
    };
    let pinned = purpose
        .token()
        .map(|token| session.store.conversation(token))
        .transpose()?
        .flatten()
        .map(|it| it.location);
    let environments = environments(session, &address.rig, Some(&caller))?;
    let env = environments.for_seat(&session.home, address, &seat.spec.env, pinned.as_ref())?;
    let location =
        pinned.or_else(|| config_location(agent_of(&seat.spec.runtime)?, &env, &seat.cwd));

    let shell_runtime = rig_runtime::all()
        .iter()
        .find(|it| it.agent().is_none())
        .ok_or_else(|| Error::NoPane(address.clone()))?;
    let bare = Seat::new(address.seat.clone(), shell_runtime.name(), seat.cwd.clone());
    let (run_dir, rig) = (session.home.seat_run(address), session.home.program());
    let shell = LaunchRequest {
        address,
        seat: &bare,
        cwd: &seat.cwd,
        env: &env,
        conversation: Conversation::New(None),
        role: "",
        note: None,
        is_trusted: false,
        run_dir: &run_dir,
        rig: &rig,
        serves_mcp: false,
    };
    let mut launch = shell_runtime
        .launch(&shell)
        .map_err(|error| Error::bad_choice(error.to_string(), "Set SHELL."))?;
    // The seat's own files, so that the command in its receipt can be run again as it stands.
    launch.files = build_command(session, &goal, &environments, &seat, &step, None, None)
        .map(|it| it.launch.files)
        .unwrap_or_default();

    session.home.link_program()?;
    let command = SeatCommand { launch, env, purpose, location, replaces: None };
    let launch = write_launch(session, &key(session)?, &seat, command, LaunchKind::RepairShell)?;
    record_shell(session, &record, &launch)?;
    let (argv, replaces) =
        (launcher_argv(&session.home, address, &launch.id), seen.pane.map(|pane| pane.id));
    let opened = session
        .tmux
        .open(&[NewPane { address: address.clone(), launch: launch.id, argv, replaces }])
        .pop();
    Ok(opened.ok_or_else(|| Error::NoPane(address.clone()))??)
}

/// The pane is about to be alive, and no earlier `resumed` may be taken to speak of it.
fn record_shell(session: &Session, seat: &SeatRecord, launch: &LaunchRecord) -> Result<()> {
    let recorded = seat.outcome.clone().ok_or_else(|| Error::NoAttempt(seat.address.clone()))?;
    let history = Check::unknown("a person starts its runtime by hand");
    let failure =
        session.store.outcome(&seat.address)?.filter(|it| it.status() == OutcomeKind::Failed);
    let outcome = failure.unwrap_or_else(|| {
        Outcome::unverified("a shell is open in its pane", Checks::not_launched(history.clone()))
    });
    let recorded = OutcomeRecord {
        launch: Some(launch.id.clone()),
        summary: outcome.summary().clone(),
        ..recorded
    };
    Ok(session.store.transaction(|| {
        session.store.set_launch(&seat.address, launch, &LaunchNotes::new(history))?;
        session.store.set_outcome(&seat.address, &recorded, outcome.checks())
    })?)
}
