//! Runs check 1 on each conversation, and decides what it means for the seat. Changes nothing.

use std::collections::BTreeMap;
use std::path::Path;

use rig_history::{Conversation, HistoryBaseline, HistoryCondition, HistoryReport};
use rig_host::process::identify;
use rig_model::{Address, ConversationId, DecisionReason, FreshReason, Loss, counted};
use rig_runtime::{Agent, Holder};
use rig_seat::Unsaved;
use rig_store::{ConversationRecord, Place};

use super::case::Case;
use super::plan::Step;
use crate::conversations::turn_logs::{baseline_with, turn_logs};
use crate::environment::{Environments, place_of};
use crate::error::{Error, Result};
use crate::liveness::Life;
use crate::runtimes::agent_of;
use crate::session::Session;

pub(super) struct History {
    pub conversation: Conversation,
    pub place: Place,
    /// `None` for a conversation that rig has not seen before.
    pub record: Option<ConversationRecord>,
    pub had_baseline: bool,
    pub finding: HistoryReport,
}

/// A conversation that is about to be read.
struct Located {
    agent: &'static dyn Agent,
    conversation: Conversation,
    place: Place,
    record: Option<ConversationRecord>,
    baseline: HistoryBaseline,
}

/// Reads every case's conversation, several at once. What is repairable is left for `prepare`.
pub(super) fn examine(
    session: &Session,
    cases: &mut [Case],
    environments: &Environments,
) -> Result<(), Error> {
    let (mut jobs, turn_logs) = (Vec::new(), turn_logs(session)?);
    for case in cases.iter_mut() {
        if let Some(located) = locate(session, case, environments, &turn_logs)? {
            jobs.push((case, located));
        }
    }
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(jobs.len());
    let jobs = std::sync::Mutex::new(jobs.into_iter());
    let next = || jobs.lock().ok()?.next();
    std::thread::scope(|scope| {
        for _ in 0..threads {
            scope
                .spawn(|| std::iter::from_fn(next).for_each(|(case, located)| read(case, located)));
        }
    });
    refuse_doubles(cases);
    Ok(())
}

fn locate(
    session: &Session,
    case: &Case,
    environments: &Environments,
    turn_logs: &[Unsaved],
) -> Result<Option<Located>, Error> {
    let launch = case.record.as_ref().and_then(|record| record.launch.as_ref());
    let token = match &case.step {
        Step::Finish => launch.and_then(|it| it.replaces.as_ref().or(it.purpose.token())),
        step => {
            step.conversation().or(case.record.as_ref().and_then(|record| record.occupant.as_ref()))
        }
    };
    let Some(token) = token else { return Ok(None) };
    let record = session.store.conversation(token)?;
    let Some(agent) =
        agent_of(record.as_ref().map_or(&case.seat.runtime, |record| &record.runtime))
    else {
        return Ok(None);
    };
    let place = match &record {
        Some(record) => Some(record.place.clone()),
        None => {
            // A secret that is not set fails this seat alone, when its launch is drafted.
            let env = environments.for_seat(&session.home, &case.address, &case.seat.env, None);
            place_of(agent, env.as_ref().unwrap_or(environments.remembered.inherited()))
        }
    };
    let Some(place) = place else { return Ok(None) };
    let conversation = rig_seat::conversation(&session.home, agent, token, &place.config_dir);
    let baseline = baseline_with(session, turn_logs, &conversation)?;
    Ok(Some(Located { agent, conversation, place, record, baseline }))
}

fn read(case: &mut Case, Located { agent, conversation, place, record, baseline }: Located) {
    let is_resuming = matches!(case.step, Step::Resume(_));
    let finding = match conversation.check(&baseline) {
        Ok(finding) => finding,
        Err(error) if is_resuming => {
            return case.step = Step::Leave(format!("its history cannot be read: {error}"));
        }
        Err(error) => {
            return case
                .findings
                .warnings
                .push(format!("its packet lacks its conversation: {error}"));
        }
    };
    let token = &conversation.token;
    // A seat that is about to be restarted holds its own conversation until then.
    let holds_it_itself = case.seen.life() == Life::Alive
        && case.seen.status.as_ref().is_some_and(|status| status.token.as_ref() == Some(token));
    let holder = if is_resuming && !holds_it_itself {
        agent.holder(&place.config_dir, token)
    } else {
        Holder::Nobody
    };
    let in_use = match holder {
        Holder::Nobody => None,
        // Its launcher may not have seen that yet.
        Holder::Process(Some(pid)) if identify(pid).is_some_and(|it| case.seen.runs(&it)) => None,
        Holder::Process(Some(pid)) => {
            Some(format!("conversation {token} is open in process {pid}"))
        }
        Holder::Process(None) => Some(format!("conversation {token} is open in another process")),
        Holder::Unknown(_) if case.choice.is_vouched_for => None,
        Holder::Unknown(why) => {
            let detail = format!("conversation {token} may be open elsewhere: {why}");
            case.step = Step::Ask {
                dilemma: DecisionReason::ConversationInUse,
                detail,
                candidates: vec![token.clone()],
            };
            None
        }
    };
    if let Some(detail) = in_use {
        case.step = ask(DecisionReason::ConversationInUse, detail);
    }
    if let Some(copy) = finding.longer_copy.as_ref().filter(|_| is_resuming) {
        case.findings.warnings.push(format!(
            "its conversation has gone further in a copy, {}, which is not the file that it resumes",
            copy.display()
        ));
    }
    let had_baseline = !baseline.is_empty();
    case.history = Some(History { conversation, place, record, had_baseline, finding });
}

/// One conversation never has two processes, even if two seats were last in it.
fn refuse_doubles(cases: &mut [Case]) {
    let mut takers = BTreeMap::<ConversationId, Address>::new();
    for case in cases {
        let Step::Resume(token) = case.step.clone() else { continue };
        let taker = takers.entry(token.clone()).or_insert_with(|| case.address.clone());
        if *taker != case.address {
            case.step = ask(
                DecisionReason::ConversationInUse,
                format!("conversation {token} is being resumed by {}", taker.seat),
            );
        }
    }
}

fn ask(dilemma: DecisionReason, detail: String) -> Step {
    Step::Ask { dilemma, detail, candidates: Vec::new() }
}

impl Case {
    /// Whether its conversation is to be put back from the vault, as far as it needs that. What
    /// a person has deleted or edited is theirs, until they ask for it.
    pub(super) fn is_repaired(&self) -> bool {
        let is_asked_for = self.choice.resume.is_some() || self.choice.accept_loss;
        let is_wanted = |it: &HistoryReport| it.is_repairable && (!it.is_deleted || is_asked_for);
        matches!(self.step, Step::Resume(_))
            && !self.choice.as_is
            && self.history.as_ref().is_some_and(|history| is_wanted(&history.finding))
    }

    /// The step that check 1 leaves, where the plan was to resume.
    pub(super) fn step_after_check(&self) -> Step {
        let (Step::Resume(token), history) = (&self.step, &self.history) else {
            return self.step.clone();
        };
        let Some(history) = history else {
            return Step::Leave(format!(
                "there is no telling where conversation {token} is kept: HOME is not set"
            ));
        };
        // Only rig's own record can show that no prompt was ever seen.
        let is_unused = self.choice.resume.is_none()
            && history.record.as_ref().is_some_and(|it| !it.is_unwritten());
        match &history.finding.condition {
            HistoryCondition::Intact | HistoryCondition::UnknownFormat => self.step.clone(),
            HistoryCondition::NeverUsed if is_unused => {
                Step::Fresh { because: FreshReason::NeverUsed, replaces: None }
            }
            HistoryCondition::NeverUsed => ask(
                DecisionReason::HistoryMissing,
                format!(
                    "there is no transcript of conversation {token} in {}",
                    history.place.config_dir.display()
                ),
            ),
            HistoryCondition::Missing(_) | HistoryCondition::Damaged(_)
                if self.choice.accept_loss && history.can_accept_loss()
                    || self.choice.as_is && history.finding.can_open =>
            {
                self.step.clone()
            }
            HistoryCondition::Damaged(loss) if self.choice.as_is => ask(
                DecisionReason::HistoryDamaged,
                format!("its runtime could not open the files as they are; {loss}"),
            ),
            HistoryCondition::Missing(loss) if history.finding.is_deleted => Step::Ask {
                dilemma: DecisionReason::HistoryMissing,
                detail: format!(
                    "conversation {token} was deleted in its runtime; the vault has {}",
                    loss.recorded_messages
                        .map_or_else(|| "a copy".to_owned(), |it| counted(it, "message"))
                ),
                candidates: vec![token.clone()],
            },
            HistoryCondition::Missing(loss) => {
                ask(DecisionReason::HistoryMissing, loss.to_string())
            }
            HistoryCondition::Damaged(loss) => {
                ask(DecisionReason::HistoryDamaged, loss.to_string())
            }
        }
    }
}

impl History {
    pub(super) fn loss(&self) -> Option<&Loss> {
        loss_of(&self.finding)
    }

    /// The folder that it last worked in, if a resume in `cwd` takes it out of there. A shell's
    /// `cd` below `cwd` is no such move.
    pub(super) fn left_folder(&self, cwd: &Path) -> Option<&Path> {
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let last = self.finding.folder.as_deref()?;
        let stays =
            self.conversation.format.grammar().binds_folder || real(last).starts_with(real(cwd));
        (!stays).then_some(last)
    }

    /// Whether enough is left for the runtime to open.
    pub(super) fn can_accept_loss(&self) -> bool {
        let HistoryReport { can_open, messages_after_repair, .. } = self.finding;
        self.loss().is_some() && (can_open || messages_after_repair.is_some())
    }

    /// For a plan: counts as surviving what the repair would bring back.
    pub(super) fn suppose_repaired(&mut self) {
        if let HistoryCondition::Missing(loss) | HistoryCondition::Damaged(loss) =
            &mut self.finding.condition
            && let Some(messages) = self.finding.messages_after_repair
        {
            loss.surviving_messages = messages;
        }
    }
}

pub(crate) fn loss_of(finding: &HistoryReport) -> Option<&Loss> {
    match &finding.condition {
        HistoryCondition::Missing(loss) | HistoryCondition::Damaged(loss) => Some(loss),
        HistoryCondition::Intact
        | HistoryCondition::NeverUsed
        | HistoryCondition::UnknownFormat => None,
    }
}
