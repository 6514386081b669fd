//! Gathers what the rules need to know of each seat, from the store and one look at the rig.

use std::collections::BTreeMap;

use rig_model::{Address, Occupant, Seat, choose_occupant};
use rig_runtime::agent_of;
use rig_seat::{RunDir, UnsavedTurns};
use rig_store::SeatRecord;

use super::choice::{Choice, choices_by_seat};
use super::planned::{Planned, SeatAttempt};
use super::rules::{Facts, Step, choose_step};
use crate::error::{Error, Result};
use crate::liveness::{Liveness, SeatProcesses, look_up_settled};
use crate::session::Session;
use crate::up::goal::Goal;
use crate::up::request::UpRequest;
use crate::worktree::worktree_cwd;

/// Plans each seat that is wanted or alive, in the order of the spec. Changes nothing.
pub(crate) fn plan_seats(
    session: &Session,
    goal: &Goal,
    request: &UpRequest,
) -> Result<Vec<Planned>> {
    let rig = &goal.team.name;
    let mut choices = choices_by_seat(&goal.team, request)?;
    let records = session.store.seats(Some(rig))?;
    let seen = look_up_settled(session, &records)?;
    if records.is_empty() {
        // Fails without a working tmux, before anything is recorded for a new rig.
        session.tmux.panes()?;
    }
    if goal.snapshot.is_some() && seen.iter().any(|seen| seen.liveness() != Liveness::Dead) {
        return Err(Error::RigRunning(rig.clone()));
    }
    let is_stopped = !session.store.rig(rig)?.is_some_and(|rig| rig.should_run);
    let mut known: BTreeMap<_, _> = records
        .into_iter()
        .zip(seen)
        .map(|(record, seen)| (record.address.seat.clone(), (Some(record), seen)))
        .collect();

    let mut planned = Vec::new();
    for spec in &goal.team.seats {
        let (record, seen) = known.remove(&spec.id).unwrap_or_default();
        let stays_stopped =
            goal.respects_stops && (is_stopped || record.as_ref().is_some_and(|it| it.is_parked));
        let is_wanted =
            !stays_stopped && request.only.as_ref().is_none_or(|only| only.contains(&spec.id));
        if is_wanted || seen.liveness() == Liveness::Alive {
            let choice = choices.remove(&spec.id).unwrap_or_default();
            planned.push(plan_seat(session, goal, spec, record, seen, choice)?);
        }
    }
    Ok(planned)
}

fn plan_seat(
    session: &Session,
    goal: &Goal,
    spec: &Seat,
    mut record: Option<SeatRecord>,
    seen: SeatProcesses,
    choice: Choice,
) -> Result<Planned> {
    let address = Address::new(&goal.team.name, &spec.id);
    if let Some(record) = &mut record {
        catch_up_with_launcher(session, record, &seen)?;
    }
    let is_agent = agent_of(&spec.runtime).is_some();
    let launch = record.as_ref().and_then(|record| record.launch.as_ref());
    let mut in_snapshot = goal.snapshot.iter().flat_map(|(_, snapshot)| &snapshot.seats);
    let occupant = if !is_agent && launch.is_some_and(|it| it.runtime == spec.runtime) {
        // A former agent's conversation stays on record, but a person has chosen the terminal.
        Occupant::None
    } else if let Some(saved) = in_snapshot.find(|saved| saved.id == spec.id) {
        choose_occupant(saved.occupant.as_ref(), &saved.candidates)
    } else {
        let recorded = record.as_ref().and_then(|record| record.occupant.as_ref());
        choose_occupant(recorded, &session.store.candidates(&address)?)
    };
    let conversation = match (&choice.resume, &occupant) {
        (Some(token), _) | (None, Occupant::Is(token)) => session.store.conversation(token)?,
        (None, Occupant::None | Occupant::Ambiguous(_)) => None,
    };
    let liveness = seen.liveness();
    let facts = Facts {
        spec,
        is_agent,
        record: record.as_ref(),
        liveness: &liveness,
        occupant,
        conversation_runtime: conversation.as_ref().map(|it| it.runtime.as_str()),
        choice: &choice,
        is_trusted: goal.options.is_trusted,
    };
    let (step, is_first_launch) = (choose_step(&facts), facts.is_first_launch());
    tracing::debug!(%address, ?liveness, ?step, "planned");

    let mut warnings = Vec::new();
    if matches!(step, Step::Keep | Step::TakeOver) && choice != Choice::default() {
        warnings.push(format!(
            "it is running, so the choice for it was not applied; add `--restart {}`",
            spec.id
        ));
    }
    let cwd =
        if spec.worktree { worktree_cwd(session, &address, &spec.cwd) } else { spec.cwd.clone() };
    let spec = spec.clone();
    let is_trusted = goal.options.is_trusted;
    let seat = SeatAttempt {
        address,
        spec,
        cwd,
        record,
        seen,
        choice,
        is_first_launch,
        is_trusted,
        warnings,
    };
    Ok(Planned { seat, step })
}

/// Corrects a record, in memory only, where the seat's run folder knows better.
fn catch_up_with_launcher(
    session: &Session,
    record: &mut SeatRecord,
    seen: &SeatProcesses,
) -> Result<()> {
    if let (Liveness::Alive, Some(status)) = (seen.liveness(), &seen.status)
        && record.launch.as_ref().is_none_or(|launch| launch.id != status.launch)
    {
        // The database is older than what is running, as after its recovery from a backup.
        record.launch = RunDir::of(&session.home, &record.address).launch().map(|file| file.record);
    }
    if let Some(occupant) = UnsavedTurns::of(&session.home, record)?.and_then(|it| it.occupant) {
        record.occupant = Some(occupant);
    }
    Ok(())
}
