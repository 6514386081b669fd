//! One seat on its way through an attempt.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use rig_model::{
    Address, Boundary, Check, Checks, ConversationId, Exit, InFlight, Occupant, Outcome, Repair,
    Seat, SeatId, choose_occupant,
};
use rig_probe::Reading;
use rig_receipt::Action;
use rig_seat::{RunDir, Unsaved};
use rig_store::{LaunchNotes, LaunchRecord, SeatRecord};

use super::examine::History;
use super::plan;
use super::plan::{Choice, Facts, Step};
use super::request::UpRequest;
use super::target::Goal;
use crate::error::{Error, Result};
use crate::liveness::{Life, Seen, survey};
use crate::runtimes::agent_of;
use crate::session::{Session, pick_seat};
use crate::worktree::worktree_cwd;

pub(super) struct Case {
    pub address: Address,
    pub seat: Seat,
    /// The seat's own folder, or its place in the seat's worktree.
    pub cwd: PathBuf,
    pub record: Option<SeatRecord>,
    pub seen: Seen,
    pub choice: Choice,
    pub step: Step,
    pub is_first_launch: bool,
    /// The conversation that it resumes, replaces or holds.
    pub history: Option<History>,
    pub launch: Option<(LaunchRecord, LaunchNotes)>,
    pub findings: Findings,
    pub outcome: Option<Outcome>,
}

/// What the attempt learned on the way, for the receipt.
#[derive(Default)]
pub(super) struct Findings {
    pub action: Action,
    pub repairs: Vec<Repair>,
    pub boundaries: Vec<Boundary>,
    pub in_flight: Vec<InFlight>,
    pub former_version: Option<String>,
    pub pane: Option<rig_host::PaneId>,
    pub reading: Option<Reading>,
    /// Redacted, as is all else here that quotes the agent.
    pub last_screen: Option<String>,
    pub exit: Option<Exit>,
    pub elapsed: Duration,
    pub warnings: Vec<String>,
}

impl Case {
    pub(super) fn is_agent(&self) -> bool {
        agent_of(&self.seat.runtime).is_some()
    }

    /// The conversation that the outcome is about.
    pub(super) fn token(&self) -> Option<&ConversationId> {
        let shown = self.findings.reading.as_ref().and_then(|reading| reading.token.as_ref());
        match &self.launch {
            Some((launch, _)) => launch.purpose.token().or(shown),
            None if self.step == Step::Keep => {
                self.record.as_ref()?.settled.as_ref()?.token.as_ref()
            }
            None => self.step.conversation().or(self.record.as_ref()?.occupant.as_ref()),
        }
    }

    pub(super) fn history_check(&self) -> Check {
        match (&self.step, &self.history) {
            (Step::Fresh { .. }, _) => Check::not_applicable("no conversation is resumed"),
            (_, Some(history)) => history.finding.check.clone(),
            (_, None) => Check::unknown("no conversation was examined"),
        }
    }

    pub(super) fn unlaunched_checks(&self) -> Checks {
        Checks::not_launched(self.history_check())
    }
}

/// Looks at the rig, and plans a step for each seat that the attempt concerns.
pub(super) fn plan_cases(
    session: &Session,
    goal: &Goal,
    request: &UpRequest,
) -> Result<Vec<Case>, Error> {
    let rig = &goal.team.name;
    let mut choices = choices(goal, request)?;
    let records = session.store.seats(Some(rig))?;
    let seen = survey(session, &records)?;
    if records.is_empty() {
        // Nothing is to be recorded for a rig that tmux could not hold.
        session.tmux.survey()?;
    }
    if goal.snapshot.is_some() && seen.iter().any(|seen| seen.life() != Life::Dead) {
        return Err(Error::RigRunning(rig.clone()));
    }
    let is_stopped = !session.store.rig(rig)?.is_some_and(|rig| rig.should_run);
    let mut known: BTreeMap<_, _> =
        records.into_iter().zip(seen).map(|pair| (pair.0.address.seat.clone(), pair)).collect();

    let mut cases = Vec::new();
    for seat in &goal.team.seats {
        let (record, seen) = known
            .remove(&seat.id)
            .map_or((None, Seen::default()), |(record, seen)| (Some(record), seen));
        let stays_stopped =
            goal.respects_stops && (is_stopped || record.as_ref().is_some_and(|it| it.is_parked));
        let is_wanted =
            !stays_stopped && request.only.as_ref().is_none_or(|only| only.contains(&seat.id));
        if is_wanted || seen.life() == Life::Alive {
            cases.push(case(
                session,
                goal,
                seat,
                record,
                seen,
                choices.remove(&seat.id).unwrap_or_default(),
            )?);
        }
    }
    Ok(cases)
}

fn case(
    session: &Session,
    goal: &Goal,
    seat: &Seat,
    mut record: Option<SeatRecord>,
    seen: Seen,
    choice: Choice,
) -> Result<Case, Error> {
    let address = Address::new(&goal.team.name, &seat.id);
    let life = seen.life();
    if let (Life::Alive, Some(record), Some(status)) = (&life, &mut record, &seen.status)
        && record.launch.as_ref().is_none_or(|launch| launch.id != status.launch)
    {
        // The database is older than what is running, as after its recovery from a backup.
        record.launch = RunDir::of(&session.home, &address).launch().map(|file| file.record);
    }
    let unsaved = record.as_ref().map(|it| Unsaved::of(&session.home, it)).transpose()?.flatten();
    if let (Some(record), Some(unsaved)) = (&mut record, &unsaved) {
        record.occupant = unsaved.occupant.clone().or(record.occupant.take());
    }
    let saved = goal
        .snapshot
        .iter()
        .flat_map(|(_, snapshot)| &snapshot.seats)
        .find(|saved| saved.id == seat.id);
    let is_agent = agent_of(&seat.runtime).is_some();
    let launch = record.as_ref().and_then(|record| record.launch.as_ref());
    let occupant = match (saved, record.as_ref().and_then(|record| record.occupant.as_ref())) {
        // A former agent's conversation stays on record, but a person has chosen the terminal.
        _ if !is_agent && launch.is_some_and(|it| it.runtime == seat.runtime) => Occupant::None,
        (Some(saved), _) => choose_occupant(saved.occupant.as_ref(), &saved.candidates),
        (None, recorded) => choose_occupant(recorded, &session.store.candidates(&address)?),
    };
    let wanted = choice.resume.as_ref().or(if let Occupant::Is(token) = &occupant {
        Some(token)
    } else {
        None
    });
    let conversation = wanted.map(|token| session.store.conversation(token)).transpose()?.flatten();
    let facts = Facts {
        seat,
        is_agent,
        record: record.as_ref(),
        life: &life,
        occupant,
        conversation_runtime: conversation.as_ref().map(|it| it.runtime.as_str()),
        choice: &choice,
        is_trusted: goal.options.is_trusted,
    };
    let step = plan::choose(&facts);
    tracing::debug!(%address, ?life, ?step, "planned");
    let is_first_launch = facts.is_first_launch();
    let mut warnings = Vec::new();
    if matches!(step, Step::Keep | Step::Finish) && choice != Choice::default() {
        warnings.push(format!(
            "it is running, so the choice for it was not applied; add `--restart {}`",
            seat.id
        ));
    }
    let pane = seen.live_pane().map(|pane| pane.id);
    Ok(Case {
        cwd: if seat.worktree {
            worktree_cwd(session, &address, &seat.cwd)
        } else {
            seat.cwd.clone()
        },
        findings: Findings { pane, warnings, ..Findings::default() },
        address,
        seat: seat.clone(),
        record,
        seen,
        choice,
        step,
        is_first_launch,
        history: None,
        launch: None,
        outcome: None,
    })
}

fn choices(goal: &Goal, request: &UpRequest) -> Result<BTreeMap<SeatId, Choice>, Error> {
    let seats = &goal.team.seats;
    let addresses: Vec<_> =
        seats.iter().map(|seat| Address::new(&goal.team.name, &seat.id)).collect();
    let addresses: Vec<_> = addresses.iter().collect();
    let mut choices = BTreeMap::<SeatId, Choice>::new();
    let mut note = |typed: &str, set: &dyn Fn(&mut Choice)| {
        let seat = &seats[pick_seat(typed, &addresses, None)?];
        let choice = choices.entry(seat.id.clone()).or_default();
        set(choice);
        if choice.fresh && (choice.accept_loss || choice.as_is || choice.resume.is_some()) {
            return Err(Error::bad_choice(
                format!("{} cannot both start fresh and resume", seat.id),
                "Give it one choice.",
            ));
        }
        if (choice.resume.is_some() || choice.as_is) && agent_of(&seat.runtime).is_none() {
            return Err(Error::bad_choice(
                format!("{} is a {}, and has no conversation", seat.id, seat.runtime),
                "Name an agent's seat.",
            ));
        }
        Ok(())
    };
    request.fresh.iter().try_for_each(|seat| note(seat, &|choice| choice.fresh = true))?;
    request
        .accept_loss
        .iter()
        .try_for_each(|seat| note(seat, &|choice| choice.accept_loss = true))?;
    request.as_is.iter().try_for_each(|seat| note(seat, &|choice| choice.as_is = true))?;
    request.restart.iter().try_for_each(|seat| {
        note(seat, &|choice| {
            (choice.restart, choice.overrides_policy) = (true, !request.supposes_crash);
        })
    })?;
    request.resume.iter().try_for_each(|(seat, token)| {
        note(seat, &|choice| {
            (choice.resume, choice.is_vouched_for) = (Some(token.clone()), !request.is_adoption);
        })
    })?;
    Ok(choices)
}
