//! Making a rig run. Each step has a file: `target` finds the team, `plan` and `examine` decide,
//! `prepare` mends and lays out, `watch` launches and probes, `conclude` judges, `publish` records.

mod boundaries;
mod briefing;
mod case;
mod conclude;
mod draft;
mod examine;
mod news;
mod papers;
mod plan;
mod prepare;
mod preview;
mod publish;
mod recheck;
mod remedies;
mod report;
mod restart;
mod shell;
mod surroundings;
mod target;
mod watch;

use std::time::{Duration, Instant};

use jiff::Timestamp;
use rig_home::crash_point;
use rig_host::process;
use rig_model::{
    Address, AttemptId, Env, Redactor, RigName, SeatId, SnapshotId, Standing, Team, Token,
};
use rig_store::SnapshotKind;

use self::case::Case;
use self::plan::Step;
pub use self::preview::{Change, Intent, Plan, PlannedNode};
pub use self::remedies::Remedy;
pub use self::report::{NodeReport, Report};
use self::target::Goal;
pub use self::target::{Folder, Target, with_spec_options};
pub(crate) use self::{
    conclude::fresh_detail, examine::loss_of, recheck::was_withdrawn, watch::subject,
};
use crate::environment::{Environments, Shell};
use crate::find::is_named;
use crate::survey::Life;
use crate::{Error, Orchestrator};

/// How long a launched seat has to prove itself.
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);
/// How far back to look for drafts: the attempt that would have removed them may be killed too.
const SWEPT_ATTEMPTS: u32 = 16;

#[derive(Debug, Clone)]
pub struct UpRequest {
    pub target: Target,
    /// The variables of the person who typed the command; `None` for an unattended restore.
    pub caller: Option<Env>,
    /// From `--env`.
    pub overrides: Env,
    /// Variables to forget, whether inherited or overridden.
    pub unset: Vec<String>,
    pub trust: bool,
    /// Seats, here and below, are as typed.
    pub fresh: Vec<String>,
    pub accept_loss: Vec<String>,
    /// Their transcripts are taken as they are on disk, and are not repaired.
    pub as_is: Vec<String>,
    pub restart: Vec<String>,
    pub resume: Vec<(String, Token)>,
    /// `--resume` is offered as the answer to a doubt about who holds a conversation. An adoption is no such answer.
    pub is_adoption: bool,
    /// For a plan only: the seats in `restart` are taken to have crashed instead.
    pub supposes_crash: bool,
    /// Launches no seat but these. Live ones are reported all the same.
    pub only: Option<Vec<SeatId>>,
    pub timeout: Duration,
}

impl UpRequest {
    pub fn new(target: Target, caller: Option<Env>) -> Self {
        Self {
            target,
            caller,
            overrides: Env::default(),
            unset: Vec::new(),
            trust: false,
            fresh: Vec::new(),
            accept_loss: Vec::new(),
            as_is: Vec::new(),
            restart: Vec::new(),
            resume: Vec::new(),
            is_adoption: false,
            only: None,
            supposes_crash: false,
            timeout: DEFAULT_TIMEOUT,
        }
    }
}

/// How far a seat has got, for a live display.
#[derive(Debug, Clone, Copy)]
pub enum Progress<'a> {
    Checking,
    Launching,
    /// Launched, and this check has yet to pass.
    Awaiting(&'static str),
    Settled(&'a Standing),
}

pub type OnProgress<'a> = &'a dyn Fn(&SeatId, Progress<'_>);

/// What every step of one attempt shares.
struct Attempt<'a> {
    id: AttemptId,
    snapshot: Option<SnapshotId>,
    goal: &'a Goal,
    environments: &'a Environments,
    redactor: Redactor,
    key: &'a rig_home::Key,
    timeout: Duration,
    started_at: Timestamp,
    began: Instant,
    progress: OnProgress<'a>,
}

impl Orchestrator {
    /// What [`Orchestrator::up`] would do. It changes nothing.
    pub fn plan(&self, request: &UpRequest) -> Result<Plan, Error> {
        let mut goal = self.goal(request)?;
        let environments = self.environments_for(&mut goal, request)?;
        let mut cases = self.cases(&goal, request)?;
        warn_of_stale_variables(&environments, &mut cases);
        self.examine(&mut cases, &environments)?;
        self.describe_plan(&goal, &environments, cases)
    }

    /// Adds a warning to the goal where the caller's shell changes what is stored.
    fn environments_for(
        &self,
        goal: &mut Goal,
        request: &UpRequest,
    ) -> Result<Environments, Error> {
        self.check_reach_of_secrets(&goal.team, &request.overrides)?;
        let Team { name: rig, spec_path, seats, .. } = &goal.team;
        let shell = request.caller.as_ref().map(|variables| {
            let folders = seats.iter().map(|seat| (&seat.id, seat.cwd.as_path()));
            // `rig start` is for every rig, so the folder that it is typed in says nothing.
            let is_in_project = !matches!(request.target, Target::Stored(_))
                && self.is_in_project(rig, spec_path, folders);
            Shell { variables, is_in_project }
        });
        let mut environments = self.environments_from(rig, shell)?;
        environments.is_changed =
            environments.remembered.change(&request.overrides, &request.unset);
        environments.note_team(&goal.team);
        for (typed, token) in &request.resume {
            // One that names no seat is refused with the other choices.
            let is_named = |address: &Address| is_named(address, typed);
            if let Some(taker) = seats.iter().map(|it| Address::new(rig, &it.id)).find(is_named)
                && self.store.conversation(token)?.is_some()
                && !self.store.conversations_of(&taker)?.contains(token)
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
    pub fn up(&self, request: &UpRequest, progress: OnProgress<'_>) -> Result<Report, Error> {
        let (started_at, began) = (Timestamp::now(), Instant::now());
        let goal = self.goal(request)?;
        let _lock = self.lock(&goal.team.name)?;
        let mut goal = self.confirm(goal, request)?;
        let mut environments = self.environments_for(&mut goal, request)?;
        let rig = &goal.team.name;
        let key = self.key()?;
        self.home.link_program()?;
        self.keep_reserve();

        let mut cases = self.cases(&goal, request)?;
        self.refuse_vain_restart(request, &cases)?;
        let has_stopped = self.stop_for_restart(&cases)?;
        if !request.resume.is_empty() {
            self.save_turn_logs_of_others(rig)?;
        }
        if self.save_turn_logs(rig)? || has_stopped {
            cases = self.cases(&goal, request)?;
        }
        warn_of_stale_variables(&environments, &mut cases);
        environments.note_programs(&self.home, &goal.team);
        let has_work = cases.iter().any(|case| case.step != Step::Keep);
        let recorded = self.store.transaction(|| {
            let restores =
                has_work && cases.iter().any(|case| case.record.is_some() && !case.is_first_launch);
            let before =
                restores.then(|| self.save_snapshot(rig, SnapshotKind::PreRestore)).transpose()?;
            self.record_goal(&goal, &cases)?;
            let is_stored = self.store.environment(rig)?.is_some();
            if is_stored || request.caller.is_some() || !request.overrides.0.is_empty() {
                self.remember(rig, &key, &environments.remembered)?;
            }
            let snapshot = goal.snapshot.as_ref().map(|(id, _)| *id).or(before);
            let id = has_work
                .then(|| self.store.begin_attempt(rig, &process::current(), snapshot))
                .transpose()?;
            Ok::<_, Error>(id.map(|id| (id, snapshot)))
        })?;
        let Some((id, snapshot)) = recorded else { return self.repeat_last_result(&goal, &cases) };
        crash_point("up.attempt_recorded");

        let timeout = request.timeout;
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
            cases.iter().for_each(|case| progress(&case.address.seat, Progress::Checking));
            self.clear_up_after_crash(rig, id, &cases)?;
            self.examine(&mut cases, &environments)?;
            self.prepare(&attempt, &mut cases)?;
            crash_point("up.launches_recorded");
            self.launch_and_watch(&attempt, &mut cases);
            crash_point("up.probed");
            self.publish(&attempt, cases)
        })
    }

    /// The rigs that were running and were not stopped on purpose.
    pub fn rigs_to_start(&self) -> Result<Vec<RigName>, Error> {
        Ok(self.rigs()?.into_iter().filter(|rig| rig.should_run).map(|rig| rig.name).collect())
    }

    /// Ends what dead seats left running, and removes what killed attempts left half written.
    fn clear_up_after_crash(
        &self,
        rig: &RigName,
        current: AttemptId,
        cases: &[Case],
    ) -> Result<(), Error> {
        let dead = cases.iter().filter(|case| case.seen.life() == Life::Dead);
        if let Err(error) =
            crate::stop::end(&self.orphans(dead.filter_map(|case| case.record.as_ref())))
        {
            // One that holds a conversation is found when that is examined.
            tracing::warn!(%error, "a dead seat's processes remain");
        }
        let earlier = self
            .store
            .attempts(rig, SWEPT_ATTEMPTS)?
            .into_iter()
            .filter(|it| it.id != current && it.finished_at.is_none());
        Ok(earlier
            .into_iter()
            .try_for_each(|attempt| rig_receipt::sweep(&self.home.attempt(rig, attempt.id)))?)
    }
}

fn warn_of_stale_variables(environments: &Environments, cases: &mut [Case]) {
    for case in cases.iter_mut().filter(|case| environments.is_changed && case.step == Step::Keep) {
        let Address { rig, seat } = &case.address;
        case.findings.warnings.push(format!(
            "it runs with the variables that it had; `rig up {rig} --restart {seat}` applies the change"
        ));
    }
}
