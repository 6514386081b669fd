//! Mends what the vault can, lays out each launch, and records it before it happens.

use rig_home::crash_point;
use rig_model::{Explain, FailureReason, FreshReason, Outcome};
use rig_store::{LaunchNotes, Purpose};

use super::attempt::Attempt;
use super::case::Case;
use super::draft::{Refusal, draft, write_launch};
use super::news::{handover, note, untold};
use super::plan::Step;
use super::recheck::check_again_if_replaced;
use super::surroundings::{marks, take_boundaries};
use crate::error::{Error, Result};
use crate::liveness::Life;
use crate::mail::post_startup;
use crate::session::Session;
use crate::worktree::{ensure_worktree, worktree_fault};

pub(super) fn prepare(
    session: &Session,
    attempt: &Attempt<'_>,
    cases: &mut [Case],
) -> Result<(), Error> {
    let mut marks = marks(session, &attempt.goal.team.name)?;
    for case in cases.iter_mut() {
        if let Err(error) = mend(session, case) {
            case.step = Step::Leave(format!(
                "its history could not be repaired: {error}. {}",
                error.hint()
            ));
        }
        case.step = case.step_after_check();
        take_boundaries(session, case, &mut marks, attempt.environments, &attempt.redactor)?;
        match case.step.clone() {
            Step::Keep => keep(session, case)?,
            Step::Finish => take_over(session, case)?,
            Step::Leave(why) if case.seen.life() == Life::Dead => {
                case.outcome = Some(Outcome::failed(
                    FailureReason::LaunchError,
                    why,
                    case.unlaunched_checks(),
                ));
            }
            Step::Leave(why) => {
                case.outcome = Some(Outcome::unverified(why, case.unlaunched_checks()))
            }
            Step::Ask { dilemma, detail, .. } => {
                let loss = case.history.as_ref().and_then(|history| history.loss().cloned());
                case.outcome = Some(Outcome::awaiting_decision(
                    dilemma,
                    detail,
                    loss,
                    case.unlaunched_checks(),
                ));
            }
            Step::Fresh { .. } | Step::Resume(_) => {
                if let Err((fault, detail)) = lay_out(session, attempt, case)? {
                    case.outcome = Some(Outcome::failed(fault, detail, case.unlaunched_checks()));
                }
            }
        }
    }
    crash_point("up.laid_out");
    session.store.transaction(|| cases.iter().try_for_each(|case| record_launch(session, case)))?;
    cases.iter_mut().try_for_each(|case| accept_loss(session, case))
}

/// Only after the launch is on record with its loss, since no later check will find that.
fn accept_loss(session: &Session, case: &mut Case) -> Result<(), Error> {
    let (Step::Resume(token), Some(history), Some(_)) = (&case.step, &case.history, &case.launch)
    else {
        return Ok(());
    };
    if history.loss().is_none() && !case.choice.as_is {
        return Ok(());
    }
    crash_point("up.loss_noted");
    let (repairs, baseline) = rig_seat::amend(&session.home, &session.store, token, |baseline| {
        if case.choice.as_is {
            history.conversation.take_as_is(baseline)
        } else {
            history.conversation.accept_loss(baseline).map(Vec::from_iter)
        }
    })?;
    crash_point("up.loss_accepted");
    case.findings.repairs.extend(repairs);
    if let Some(history) = &mut case.history {
        // It is these files, which a bridge may have replaced, that the runtime must load.
        history.finding.checked = history.conversation.check(&baseline)?.checked;
    }
    Ok(())
}

/// Puts back what the vault holds, and runs check 1 again.
fn mend(session: &Session, case: &mut Case) -> Result<(), Error> {
    check_again_if_replaced(session, case)?;
    let is_repaired = case.is_repaired();
    let (Step::Resume(token), Some(history)) = (&case.step, &mut case.history) else {
        return Ok(());
    };
    let has_moved = history.conversation.format.grammar().binds_folder
        && history.finding.folder.as_ref().is_some_and(|it| !it.is_dir())
        && case.cwd.is_dir();
    if is_repaired || has_moved {
        let (repairs, baseline) = rig_seat::amend(&session.home, &session.store, token, |it| {
            let mut repairs =
                if is_repaired { history.conversation.repair(it)? } else { Vec::new() };
            if has_moved {
                repairs.extend(history.conversation.change_folder(it, &case.cwd)?);
            }
            Ok(repairs)
        })?;
        case.findings.repairs = repairs;
        history.finding = history.conversation.check(&baseline)?;
    }
    Ok(())
}

fn keep(session: &Session, case: &mut Case) -> Result<(), Error> {
    let standing = session.store.outcome(&case.address)?;
    let unverified = || {
        Outcome::unverified("it is running, and has no outcome on record", case.unlaunched_checks())
    };
    case.outcome = Some(standing.unwrap_or_else(unverified));
    case.is_first_launch =
        case.record.iter().flat_map(|it| &it.settled).any(|settled| settled.is_first_launch);
    case.findings.action = rig_receipt::Action::Kept;
    Ok(())
}

/// Goes on from where the attempt that launched the seat stopped.
fn take_over(session: &Session, case: &mut Case) -> Result<(), Error> {
    let Some(launch) = case.record.as_ref().and_then(|record| record.launch.clone()) else {
        return keep(session, case);
    };
    let is_on_record =
        session.existing_seat(&case.address)?.launch.is_some_and(|stored| stored.id == launch.id);
    let stored = session.store.launch_notes(&case.address)?.filter(|_| is_on_record);
    let notes = stored.unwrap_or_else(|| {
        LaunchNotes::new(rig_model::Check::unknown("its launch is not on record"))
    });
    case.is_first_launch =
        matches!(launch.purpose, Purpose::Fresh { because: FreshReason::FirstLaunch, .. });
    case.findings.repairs = notes.repairs.clone();
    (case.findings.boundaries, case.findings.in_flight) =
        (notes.boundaries.clone(), notes.in_flight.clone());
    case.findings.action = rig_receipt::Action::Kept;
    case.launch = Some((launch, notes));
    Ok(())
}

/// The outer error stops the attempt; the inner one fails this seat alone.
fn lay_out(
    session: &Session,
    attempt: &Attempt<'_>,
    case: &mut Case,
) -> Result<Result<(), Refusal>, Error> {
    if case.seat.worktree
        && case.seat.cwd.is_dir()
        && let Err(why) = ensure_worktree(session, &case.address, &case.seat.cwd)
    {
        return Ok(Err((FailureReason::LaunchError, why)));
    }
    if let Err(refusal) = check_folder(session, case) {
        return Ok(Err(refusal));
    }
    let mut loss = case.history.as_ref().and_then(|history| history.loss().cloned());
    if let Some(untold) = untold(session, case)? {
        case.findings.repairs.splice(..0, untold.repairs);
        loss = loss.or(untold.accepted_loss);
    }
    let loss = loss.filter(|_| matches!(case.step, Step::Resume(_)));
    let handover = handover(session, attempt, case)?;
    let (note, unheard) =
        note(session, case, loss.as_ref(), handover.as_deref(), &attempt.redactor)?;
    let draft = match draft(session, attempt.goal, attempt.environments, case, note.as_deref()) {
        Ok(draft) => draft,
        Err(refusal) => return Ok(Err(refusal)),
    };
    let notes = LaunchNotes {
        argv: draft.launch.argv.iter().map(|word| attempt.redactor.redact(word).into()).collect(),
        repairs: case.findings.repairs.clone(),
        boundaries: case.findings.boundaries.clone(),
        in_flight: case.findings.in_flight.clone(),
        accepted_loss: loss,
        unheard,
        handover,
        attempt: Some(attempt.id),
        ..LaunchNotes::new(case.history_check())
    };
    case.findings.warnings.extend(draft.launch.warnings.iter().cloned());
    case.launch = Some((write_launch(session, attempt.key, case, draft, false)?, notes));
    Ok(Ok(()))
}

/// Changes nothing, so a worktree that is yet to be made passes.
pub(super) fn check_folder(session: &Session, case: &Case) -> Result<(), Refusal> {
    let own = &case.seat.cwd;
    if case.seat.worktree && own.is_dir() {
        worktree_fault(session, &case.address, own).map_or(Ok(()), Err)
    } else if case.cwd.is_dir() {
        Ok(())
    } else {
        Err((FailureReason::FolderMissing, format!("its folder {} does not exist", own.display())))
    }
}

fn record_launch(session: &Session, case: &Case) -> Result<(), Error> {
    let Some((launch, notes)) = &case.launch else { return Ok(()) };
    session.store.set_launch(&case.address, launch, notes)?;
    if case.step != Step::Finish {
        post_startup(session, &case.address, &case.seat, launch)?;
    }
    // A new conversation becomes the occupant only once its runtime has shown it.
    if let (Step::Resume(token), Some(place)) = (&case.step, &launch.place) {
        session.store.add_conversation(&case.address, token, &launch.runtime, place)?;
        session.store.set_occupant(&case.address, token)?;
    }
    Ok(())
}
