//! Mends what the vault can, takes the boundaries, lays out each launch, and records it before it happens.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rig_history::Condition;
use rig_home::{Key, crash_point};
use rig_model::{
    Env, Explain, Fault, FreshReason, Loss, Occasion, Outcome, Presence, RestorePolicy,
};
use rig_runtime::{Conversation, Launch, LaunchError, LaunchRequest};
use rig_seat::{LaunchFile, RunDir, file_mark, git_root, git_state};
use rig_store::{
    Definition, FileMark, GitState, LaunchNotes, LaunchRecord, Place, Purpose, Unheard,
};

use super::boundaries::{self, TouchedFile, World};
use super::case::Case;
use super::plan::Step;
use super::target::Goal;
use super::{Attempt, briefing};
use crate::environment::Environments;
use crate::survey::Life;
use crate::{Error, Orchestrator, agent_of, place_of};

/// Why one seat cannot be launched.
pub(super) type Refusal = (Fault, String);

/// A launch as its adapter has worked it out.
pub(super) struct Draft {
    pub launch: Launch,
    pub env: Env,
    pub purpose: Purpose,
    pub place: Option<Place>,
}

/// The rig's marks, and each repository as it is now, taken once for all seats.
struct Marks {
    files: BTreeMap<PathBuf, FileMark>,
    git: BTreeMap<PathBuf, Option<GitState>>,
}

impl Orchestrator {
    pub(super) fn prepare(&self, attempt: &Attempt<'_>, cases: &mut [Case]) -> Result<(), Error> {
        let mut marks =
            Marks { files: self.store.file_marks(&attempt.goal.team.name)?, git: BTreeMap::new() };
        for case in cases.iter_mut() {
            if let Err(error) = self.mend(case) {
                case.step = Step::Leave(format!(
                    "its history could not be repaired: {error}. {}",
                    error.hint()
                ));
            }
            case.step = case.step_after_check();
            self.take_boundaries(case, &mut marks, attempt.environments)?;
            match case.step.clone() {
                Step::Keep => self.keep(case)?,
                Step::Finish => self.take_over(case)?,
                Step::Leave(why) if case.seen.life() == Life::Dead => {
                    case.outcome =
                        Some(Outcome::failed(Fault::LaunchError, why, case.unlaunched_checks()));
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
                    if let Err((fault, detail)) = self.lay_out(attempt, case)? {
                        case.outcome =
                            Some(Outcome::failed(fault, detail, case.unlaunched_checks()));
                    }
                }
            }
        }
        crash_point("up.laid_out");
        self.store.transaction(|| cases.iter().try_for_each(|case| self.record_launch(case)))?;
        cases.iter().try_for_each(|case| self.accept_loss(case))
    }

    /// Only after the launch is on record with its loss, since no later check will find that.
    fn accept_loss(&self, case: &Case) -> Result<(), Error> {
        if let (Step::Resume(token), Some(history), Some(_)) =
            (&case.step, &case.history, &case.launch)
            && history.loss().is_some()
        {
            crash_point("up.loss_noted");
            rig_seat::amend(&self.home, &self.store, token, |baseline| {
                history.conversation.accept_loss(baseline)
            })?;
            crash_point("up.loss_accepted");
        }
        Ok(())
    }

    /// The last launch's repairs and loss in the same conversation, as far as no receipt tells of them.
    fn untold(&self, case: &Case) -> Result<Option<LaunchNotes>, Error> {
        let (Step::Resume(token), Some(record)) = (&case.step, &case.record) else {
            return Ok(None);
        };
        let is_same = record.launch.as_ref().is_some_and(|it| it.purpose.token() == Some(token));
        let notes = if is_same { self.store.launch_notes(&case.address)? } else { None };
        let Some(mut notes) = notes else { return Ok(None) };
        if let Some(told) = record.settled.as_ref().filter(|it| Some(it.attempt) >= notes.attempt) {
            notes.repairs.clear();
            // An outcome carries the loss only where the seat came up.
            notes.accepted_loss.take_if(|_| !told.standing.status.needs_a_person());
        }
        Ok(Some(notes))
    }

    /// Puts back what the vault holds, and runs check 1 again.
    fn mend(&self, case: &mut Case) -> Result<(), Error> {
        let (Step::Resume(token), Some(history)) = (&case.step, &mut case.history) else {
            return Ok(());
        };
        if history.finding.is_repairable {
            let (repairs, baseline) = rig_seat::amend(&self.home, &self.store, token, |it| {
                history.conversation.repair(it)
            })?;
            case.findings.repairs = repairs;
            history.finding = history.conversation.check(&baseline)?;
            history.ending = super::recheck::Ending::of(&history.finding);
        }
        Ok(())
    }

    fn take_boundaries(
        &self,
        case: &mut Case,
        marks: &mut Marks,
        environments: &Environments,
    ) -> Result<(), Error> {
        if matches!(case.step, Step::Keep | Step::Finish | Step::Leave(_)) || case.is_first_launch {
            return Ok(());
        }
        if !case.is_agent() {
            case.findings.boundaries = boundaries::of_terminal();
        }
        let Some(digest) = case.history.as_ref().map(|history| &history.finding.digest) else {
            return Ok(());
        };
        let then = self.store.surroundings(&case.address)?;
        let touched = |path: &PathBuf| {
            let then = marks.files.get(path);
            TouchedFile { path: path.clone(), now: file_mark(path, then), then: then.cloned() }
        };
        let files: Vec<_> = digest.touched_files.keys().map(touched).collect();
        let root = git_root(&case.cwd);
        let git_then =
            root.map(|root| self.store.git_mark(&case.address.rig, root)).transpose()?.flatten();
        let ask_git = |root: &Path| {
            git_state(root, environments.remembered.inherited(), rig_seat::GIT_PATIENCE)
        };
        let git_now = root.and_then(|root| {
            marks.git.entry(root.to_owned()).or_insert_with(|| ask_git(root)).as_ref()
        });
        let processes = then.iter().flat_map(|then| &then.processes);
        let gone: Vec<_> = processes
            .filter(|it| rig_host::process::presence(&it.id) == Presence::Gone)
            .cloned()
            .collect();

        let (git_then, mcp_servers) = (git_then.as_ref(), &digest.mcp_servers);
        let world = World {
            cwd: &case.cwd,
            then: then.as_ref(),
            files: &files,
            git_then,
            git_now,
            gone: &gone,
            mcp_servers,
        };
        case.findings.boundaries = world.boundaries();
        case.findings.in_flight = boundaries::in_flight(&digest.unanswered, then.as_ref());
        case.findings.former_version = then.and_then(|then| then.runtime_version);
        Ok(())
    }

    fn keep(&self, case: &mut Case) -> Result<(), Error> {
        let standing = self.store.outcome(&case.address)?;
        let unverified = || {
            Outcome::unverified(
                "it is running, and has no outcome on record",
                case.unlaunched_checks(),
            )
        };
        case.outcome = Some(standing.unwrap_or_else(unverified));
        case.is_first_launch =
            case.record.iter().flat_map(|it| &it.settled).any(|settled| settled.is_first_launch);
        case.findings.action = rig_packet::Action::Kept;
        Ok(())
    }

    /// Goes on from where the attempt that launched the seat stopped.
    fn take_over(&self, case: &mut Case) -> Result<(), Error> {
        let Some(launch) = case.record.as_ref().and_then(|record| record.launch.clone()) else {
            return self.keep(case);
        };
        let is_on_record =
            self.existing_seat(&case.address)?.launch.is_some_and(|stored| stored.id == launch.id);
        let stored = self.store.launch_notes(&case.address)?.filter(|_| is_on_record);
        let notes = stored.unwrap_or_else(|| {
            LaunchNotes::new(rig_model::Check::unknown("its launch is not on record"))
        });
        case.is_first_launch =
            matches!(launch.purpose, Purpose::Fresh { because: FreshReason::FirstLaunch, .. });
        case.findings.repairs = notes.repairs.clone();
        (case.findings.boundaries, case.findings.in_flight) =
            (notes.boundaries.clone(), notes.in_flight.clone());
        case.findings.action = rig_packet::Action::Kept;
        case.launch = Some((launch, notes));
        Ok(())
    }

    /// The outer error stops the attempt; the inner one fails this seat alone.
    fn lay_out(
        &self,
        attempt: &Attempt<'_>,
        case: &mut Case,
    ) -> Result<Result<(), Refusal>, Error> {
        if case.seat.worktree
            && case.seat.cwd.is_dir()
            && let Err(why) = self.ensure_worktree(&case.address, &case.seat.cwd)
        {
            return Ok(Err((Fault::LaunchError, why)));
        }
        if !case.cwd.is_dir() {
            let missing = if case.seat.cwd.is_dir() { &case.cwd } else { &case.seat.cwd };
            return Ok(Err((
                Fault::FolderMissing,
                format!("its folder {} does not exist", missing.display()),
            )));
        }
        let mut loss = case.history.as_ref().and_then(|history| history.loss().cloned());
        if let Some(untold) = self.untold(case)? {
            case.findings.repairs.splice(..0, untold.repairs);
            loss = loss.or(untold.accepted_loss);
        }
        let loss = loss.filter(|_| matches!(case.step, Step::Resume(_)));
        let handover = self.handover(attempt, case)?;
        let (note, unheard) = self.note(case, loss.as_ref(), handover.as_deref())?;
        let draft = match self.draft(attempt.goal, attempt.environments, case, note.as_deref()) {
            Ok(draft) => draft,
            Err(refusal) => return Ok(Err(refusal)),
        };
        let mut notes = LaunchNotes {
            argv: draft.launch.argv.clone(),
            unheard,
            handover,
            attempt: Some(attempt.id),
            ..LaunchNotes::new(case.history_check())
        };
        (notes.repairs, notes.boundaries) =
            (case.findings.repairs.clone(), case.findings.boundaries.clone());
        notes.in_flight = case.findings.in_flight.clone();
        notes.accepted_loss = loss;
        case.findings.warnings.extend(draft.launch.warnings.iter().cloned());
        case.launch = Some((self.write_launch(attempt.key, case, draft, false)?, notes));
        Ok(Ok(()))
    }

    /// The packet of the conversation that a fresh one stands in for, past any that were never used.
    fn handover(&self, attempt: &Attempt<'_>, case: &Case) -> Result<Option<PathBuf>, Error> {
        let Step::Fresh { replaces, .. } = &case.step else { return Ok(None) };
        if case.history.as_ref().is_some_and(|it| it.finding.condition == Condition::NeverUsed) {
            return Ok(self.store.launch_notes(&case.address)?.and_then(|notes| notes.handover));
        }
        let folder = self.home.seat_attempt(&case.address, attempt.id);
        Ok(replaces.as_ref().map(|_| rig_packet::packet_path(&folder)))
    }

    /// What the model is to be told, and the news in that.
    fn note(
        &self,
        case: &Case,
        loss: Option<&Loss>,
        handover: Option<&Path>,
    ) -> Result<(Option<String>, Option<Unheard>), Error> {
        let history = case.history.as_ref();
        match (&case.step, history) {
            (Step::Resume(token), Some(history)) => {
                let prompts = history.record.as_ref().map_or(0, |record| record.tally.prompts);
                let is_same = case
                    .record
                    .iter()
                    .flat_map(|it| &it.launch)
                    .any(|it| it.purpose.token() == Some(token));
                // With no prompt since the last restore, the model has yet to hear that restore's news.
                let earlier =
                    self.store.launch_notes(&case.address)?.and_then(|notes| notes.unheard);
                let mut news = earlier
                    .filter(|it| is_same && it.prompts == prompts)
                    .map_or_else(Vec::new, |it| it.news);
                let lost = loss.map(|loss| format!("part of this conversation was lost ({loss})"));
                let latest = briefing::news(&case.findings.boundaries, &case.findings.in_flight)
                    .into_iter()
                    .chain(lost);
                news.extend(latest.filter(|item| !news.contains(item)).collect::<Vec<_>>());
                Ok((briefing::resume_note(&news), Some(Unheard { news, prompts })))
            }
            _ => {
                let primed =
                    history.filter(|_| case.seat.restore_policy == RestorePolicy::CheckpointOnly);
                let checkpoint = primed.map_or(&[][..], |history| &history.finding.digest.latest);
                Ok((handover.map(|packet| briefing::fresh_note(packet, checkpoint)), None))
            }
        }
    }

    /// Asks the seat's adapter how to launch it. Writes nothing.
    pub(super) fn draft(
        &self,
        goal: &Goal,
        environments: &Environments,
        case: &Case,
        note: Option<&str>,
    ) -> Result<Draft, Refusal> {
        let Case { address, seat, .. } = case;
        let refused = |why: String| (Fault::LaunchRefused, why);
        let runtime = rig_runtime::named(&seat.runtime)
            .ok_or_else(|| refused(format!("there is no runtime {}", seat.runtime)))?;
        let agent = agent_of(&seat.runtime);
        let (purpose, resumed) = match &case.step {
            Step::Resume(token) => {
                (Purpose::Resume { token: token.clone() }, case.history.as_ref())
            }
            Step::Fresh { because, .. } => (
                Purpose::Fresh { because: *because, token: agent.and_then(|it| it.new_token()) },
                None,
            ),
            _ => return Err(refused("it is not to be launched".to_owned())),
        };
        let last = case.record.as_ref().and_then(|record| record.launch.as_ref());
        let usual = last.filter(|it| it.runtime == seat.runtime).and_then(|it| it.place.as_ref());
        let usual = usual.filter(|place| !environments.moves(place, &seat.env));
        let pinned = resumed.map(|history| &history.place).or(usual);
        let mut env = environments
            .for_seat(&self.home, address, &seat.env, pinned)
            .map_err(|missing| refused(format!("{missing}. {}", missing.hint())))?;
        let place = pinned.cloned().or_else(|| place_of(agent?, &env));
        if agent.is_some() && place.is_none() {
            return Err(refused(
                "HOME is not set, so its runtime has nowhere to keep a conversation".to_owned(),
            ));
        }
        let (conversation, occasion) = match resumed {
            Some(history) => {
                // Only a plan gets here without the file, which its repair would put back.
                let file = history.finding.file.as_deref().unwrap_or(Path::new(""));
                (
                    Conversation::Resume { token: &history.conversation.token, file },
                    Occasion::Restore,
                )
            }
            None => (Conversation::New(purpose.token()), Occasion::FreshStart),
        };
        let request = LaunchRequest {
            address,
            seat,
            cwd: &case.cwd,
            env: &env,
            conversation,
            role: &agent.map_or_else(String::new, |_| briefing::role(&goal.team, seat, occasion)),
            note,
            is_trusted: goal.options.is_trusted,
            run_dir: &self.home.seat_run(address),
            rig: &self.home.program(),
            serves_mcp: true,
        };
        let launch = runtime.launch(&request).map_err(|error| match error {
            LaunchError::ProgramMissing { .. } => (Fault::ProgramMissing, error.to_string()),
            LaunchError::Refused { .. } => refused(error.to_string()),
        })?;
        env.overlay(&launch.env);
        Ok(Draft { launch, env, purpose, place })
    }

    pub(super) fn write_launch(
        &self,
        key: &Key,
        case: &Case,
        draft: Draft,
        is_shell: bool,
    ) -> Result<LaunchRecord, Error> {
        let Draft { launch, env, purpose, place } = draft;
        let file = LaunchFile {
            home: self.home.clone(),
            address: case.address.clone(),
            is_interactive_shell: is_shell || (place.is_none() && case.seat.command.is_none()),
            record: LaunchRecord {
                id: uuid::Uuid::new_v4().into(),
                definition: Definition::of(&case.seat),
                runtime: case.seat.runtime.clone(),
                cwd: case.cwd.clone(),
                purpose,
                place,
                is_shell,
                replaces: case
                    .step
                    .conversation()
                    .filter(|_| !is_shell && matches!(case.step, Step::Fresh { .. }))
                    .cloned(),
            },
            argv: launch.argv,
            env: key.seal(&env)?,
        };
        RunDir::of(&self.home, &case.address).lay_out(
            &file,
            &launch.files,
            launch.context.as_deref(),
        )?;
        Ok(file.record)
    }

    fn record_launch(&self, case: &Case) -> Result<(), Error> {
        let Some((launch, notes)) = &case.launch else { return Ok(()) };
        self.store.set_launch(&case.address, launch, notes)?;
        if case.step != Step::Finish {
            self.post_startup(&case.address, &case.seat, launch)?;
        }
        // A new conversation becomes the occupant only once its runtime has shown it.
        if let (Step::Resume(token), Some(place)) = (&case.step, &launch.place) {
            self.store.add_conversation(&case.address, token, &launch.runtime, place)?;
            self.store.set_occupant(&case.address, token)?;
        }
        Ok(())
    }
}
