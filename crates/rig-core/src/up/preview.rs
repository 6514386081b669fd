//! The plan as it is shown, made by the same decisions as the real thing.

use rig_api::{Intent, Plan, PlannedSeat, SpecChange};
use rig_model::counted;
use rig_store::Definition;

use super::case::Case;
use super::conclude::fresh_detail;
use super::draft::draft;
use super::examine::{History, loss_of};
use super::plan::Step;
use super::prepare::check_folder;
use super::report::warnings;
use super::target::Goal;
use crate::environment::Environments;
use crate::error::{Error, Result};
use crate::session::Session;

pub(super) fn describe_plan(
    session: &Session,
    goal: &Goal,
    environments: &Environments,
    mut cases: Vec<Case>,
) -> Result<Plan, Error> {
    let mut nodes: Vec<_> =
        cases.iter_mut().map(|case| planned(session, goal, environments, case)).collect();
    let dropped = session.store.seats(Some(&goal.team.name))?.into_iter();
    nodes.extend(
        dropped.filter(|it| !goal.team.seats.iter().any(|seat| seat.id == it.address.seat)).map(
            |seat| PlannedSeat {
                detail: "it is no longer in the spec, and is left as it is".to_owned(),
                logical_id: seat.address.seat,
                runtime: seat.runtime,
                cwd: seat.cwd,
                intent: Intent::Keep,
                reason: None,
                change: Some(SpecChange::Dropped),
                resume_token: seat.occupant,
            },
        ),
    );
    Ok(Plan { rig_name: goal.team.name.clone(), warnings: warnings(session, goal, &cases)?, nodes })
}

fn planned(
    session: &Session,
    goal: &Goal,
    environments: &Environments,
    case: &mut Case,
) -> PlannedSeat {
    if case.is_repaired() {
        case.history.iter_mut().for_each(History::suppose_repaired);
    }
    let finding = case.history.as_ref().map(|history| &history.finding);
    let needs_repair = case.is_repaired() && finding.is_some_and(|it| it.is_restorable);
    let history = finding.map_or_else(String::new, |finding| match loss_of(finding) {
        Some(loss) if needs_repair => {
            format!("{}, though {}", counted(finding.digest.message_count, "message"), loss.detail)
        }
        _ => finding.check.detail.clone(),
    });
    if !needs_repair {
        case.step = case.step_after_check();
    }
    let (mut intent, mut reason, mut detail) = match &case.step {
        Step::Keep => (Intent::Keep, None, "it is running".to_owned()),
        Step::Finish => (Intent::Keep, None, "it is running, and will be checked".to_owned()),
        Step::Leave(why) => (Intent::Leave, None, why.clone()),
        Step::Fresh { because, .. } => {
            (Intent::Fresh, Some(because.as_str()), fresh_detail(*because).to_owned())
        }
        Step::Resume(_) if needs_repair => {
            (Intent::Resume, None, format!("after a repair: {history}"))
        }
        Step::Resume(_) => (Intent::Resume, None, history),
        Step::Ask { dilemma, detail, .. } => (Intent::Ask, Some(dilemma.as_str()), detail.clone()),
    };
    if matches!(intent, Intent::Fresh | Intent::Resume) {
        match check_folder(session, case)
            .and_then(|()| draft(session, goal, environments, case, None))
        {
            Ok(draft) => case.findings.warnings.extend(draft.launch.warnings),
            Err((fault, why)) => {
                (intent, reason, detail) = (Intent::Fail, Some(fault.as_str()), why)
            }
        }
    }
    let change = match &case.record {
        None => Some(SpecChange::Added),
        Some(record) => {
            let launched =
                record.launch.as_ref().map_or(&record.definition, |launch| &launch.definition);
            (*launched != Definition::of(&case.seat)).then_some(SpecChange::Changed)
        }
    };
    PlannedSeat {
        logical_id: case.address.seat.clone(),
        runtime: case.seat.runtime.clone(),
        cwd: case.cwd.clone(),
        intent,
        reason: reason.map(str::to_owned),
        detail,
        change,
        resume_token: case.token().cloned().filter(|_| intent != Intent::Fresh),
    }
}
