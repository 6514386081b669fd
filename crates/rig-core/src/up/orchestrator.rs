//! Runs the steps of an attempt in their order.

use std::time::Instant;

use jiff::Timestamp;
use rig_api::{Monitor, Plan, SeatProgress, UpReport};
use rig_home::crash_point;
use rig_host::process;
use rig_model::{Address, AttemptId, RigName, SeatId, Team};
use rig_store::SnapshotKind;

use super::attempt::Attempt;
use super::case::{Case, plan_cases};
use super::examine::examine;
use super::plan::Step;
use super::prepare::prepare;
use super::preview::describe_plan;
use super::publish::publish;
use super::report::repeat_last_result;
use super::request::{Target, UpRequest};
use super::restart::{refuse_vain_restart, stop_for_restart};
use super::target::{Goal, check_reach_of_secrets, confirm, find_goal, record_goal};
use super::watch::launch_and_watch;
use crate::conversations::turn_logs::{save_turn_logs, save_turn_logs_of_others};
use crate::disk::keep_reserve;
use crate::environment::{Environments, Shell, environments_from, is_in_project, key, remember};
use crate::error::{Error, Result};
use crate::liveness::Life;
use crate::session::{Session, is_named};
use crate::snapshots::save_snapshot;
use crate::stop::orphans;

/// How far back to look for drafts: the attempt that would have removed them may be killed too.
const SWEPT_ATTEMPTS: u32 = 16;

/// What [`run_attempt`] would do. It changes nothing.
pub(crate) fn plan_attempt(session: &Session, request: &UpRequest) -> Result<Plan, Error> {
    let mut goal = find_goal(session, request)?;
    let environments = environments_for(session, &mut goal, request)?;
    let mut cases = plan_cases(session, &goal, request)?;
    warn_of_stale_variables(&environments, &mut cases);
    examine(session, &mut cases, &environments)?;
    describe_plan(session, &goal, &environments, cases)
}

/// Adds a warning to the goal where the caller's shell changes what is stored.
fn environments_for(
    session: &Session,
    goal: &mut Goal,
    request: &UpRequest,
) -> Result<Environments, Error> {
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
    for (typed, token) in &request.resume {
        // One that names no seat is refused with the other choices.
        let is_named = |address: &Address| is_named(address, typed);
        if let Some(taker) = seats.iter().map(|it| Address::new(rig, &it.id)).find(is_named)
            && session.store.conversation(token)?.is_some()
            && !session.store.conversations_of(&taker)?.contains(token)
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

/// Launches, restores, or heals only the dead seats. Safe to repeat.
pub(crate) fn run_attempt(
    session: &Session,
    request: &UpRequest,
    monitor: Monitor<'_>,
) -> Result<UpReport, Error> {
    let (started_at, began) = (Timestamp::now(), Instant::now());
    let goal = find_goal(session, request)?;
    let _lock = session.lock(&goal.team.name)?;
    let mut goal = confirm(session, goal, request)?;
    let mut environments = environments_for(session, &mut goal, request)?;
    let rig = &goal.team.name;
    let key = key(session)?;
    session.home.link_program()?;
    keep_reserve(session);

    let mut cases = plan_cases(session, &goal, request)?;
    refuse_vain_restart(session, request, &cases)?;
    let has_stopped = stop_for_restart(session, &cases)?;
    if !request.resume.is_empty() {
        save_turn_logs_of_others(session, rig)?;
    }
    if save_turn_logs(session, rig)? || has_stopped {
        cases = plan_cases(session, &goal, request)?;
    }
    warn_of_stale_variables(&environments, &mut cases);
    environments.note_programs(&session.home, &goal.team);
    let has_work = cases.iter().any(|case| case.step != Step::Keep);
    let recorded = session.store.transaction(|| {
        let restores =
            has_work && cases.iter().any(|case| case.record.is_some() && !case.is_first_launch);
        let before =
            restores.then(|| save_snapshot(session, rig, SnapshotKind::PreRestore)).transpose()?;
        record_goal(session, &goal, &cases)?;
        let is_stored = session.store.environment(rig)?.is_some();
        if is_stored || request.caller.is_some() || !request.overrides.0.is_empty() {
            remember(session, rig, &key, &environments.remembered)?;
        }
        let snapshot = goal.snapshot.as_ref().map(|(id, _)| *id).or(before);
        let id = has_work
            .then(|| session.store.begin_attempt(rig, &process::current(), snapshot))
            .transpose()?;
        Ok::<_, Error>(id.map(|id| (id, snapshot)))
    })?;
    let Some((id, snapshot)) = recorded else { return repeat_last_result(session, &goal, &cases) };
    crash_point("up.attempt_recorded");

    let timeout = request.timeout;
    let progress =
        &|seat: &SeatId, progress| (monitor.on_progress)(&Address::new(rig, seat), progress);
    let attempt = Attempt {
        id,
        snapshot,
        goal: &goal,
        environments: &environments,
        redactor: environments.redactor(),
        key: &key,
        timeout,
        started_at,
        began,
        progress,
    };
    std::thread::scope(|scope| {
        scope.spawn(rig_receipt::warm_up);
        cases.iter().for_each(|case| progress(&case.address.seat, SeatProgress::Checking));
        clear_up_after_crash(session, rig, id, &cases)?;
        examine(session, &mut cases, &environments)?;
        prepare(session, &attempt, &mut cases)?;
        crash_point("up.launches_recorded");
        launch_and_watch(session, &attempt, &mut cases);
        crash_point("up.probed");
        publish(session, &attempt, cases)
    })
}

/// The rigs that were running and were not stopped on purpose.
pub(crate) fn rigs_to_start(session: &Session) -> Result<Vec<RigName>, Error> {
    Ok(session.rigs()?.into_iter().filter(|rig| rig.should_run).map(|rig| rig.name).collect())
}

/// Ends what dead seats left running, and removes what killed attempts left half written.
fn clear_up_after_crash(
    session: &Session,
    rig: &RigName,
    current: AttemptId,
    cases: &[Case],
) -> Result<(), Error> {
    let dead = cases.iter().filter(|case| case.seen.life() == Life::Dead);
    if let Err(error) =
        crate::stop::end(&orphans(session, dead.filter_map(|case| case.record.as_ref())))
    {
        // One that holds a conversation is found when that is examined.
        tracing::warn!(%error, "a dead seat's processes remain");
    }
    let earlier = session
        .store
        .attempts(rig, SWEPT_ATTEMPTS)?
        .into_iter()
        .filter(|it| it.id != current && it.finished_at.is_none());
    Ok(earlier
        .into_iter()
        .try_for_each(|attempt| rig_receipt::sweep(&session.home.attempt(rig, attempt.id)))?)
}

fn warn_of_stale_variables(environments: &Environments, cases: &mut [Case]) {
    for case in cases.iter_mut().filter(|case| environments.is_changed && case.step == Step::Keep) {
        let Address { rig, seat } = &case.address;
        case.findings.warnings.push(format!(
            "it runs with the variables that it had; `rig up {rig} --restart {seat}` applies the change"
        ));
    }
}
