//! From what was asked for to the team that should run.

use std::path::{Path, PathBuf};

use rig_model::{Address, Env, RigName, SnapshotId, Team};
use rig_spec::{Loaded, Options, RuntimeInfo};
use rig_store::{RigOptions, RigRecord, Snapshot};

use super::UpRequest;
use super::case::Case;
use crate::find::DEFAULT_SPEC;
use crate::{Error, Orchestrator};

#[derive(Debug, Clone)]
pub enum Target {
    /// A spec, or the name of a rig whose spec is read again. Without either, `./rig.yaml`.
    Typed {
        spec_or_name: Option<String>,
        name: Option<RigName>,
        cwd: Folder,
    },
    /// The stored spec, leaving alone whatever was stopped on purpose.
    Stored(RigName),
    /// The stored spec, for the sake of one seat, even if that was stopped on purpose.
    Seat(Address),
    Snapshot(SnapshotId),
}

/// Where the seats of a typed spec are to run.
#[derive(Debug, Clone)]
pub enum Folder {
    /// In the folder that was last given, if one was.
    AsBefore,
    Given(PathBuf),
    /// Each in its own, and a folder that was given is forgotten.
    AsInSpec,
}

impl Folder {
    fn or(&self, remembered: Option<PathBuf>) -> Option<PathBuf> {
        match self {
            Self::AsBefore => remembered,
            Self::Given(folder) => Some(folder.clone()),
            Self::AsInSpec => None,
        }
    }
}

pub(super) struct Goal {
    pub team: Team,
    pub options: RigOptions,
    pub snapshot: Option<(SnapshotId, Snapshot)>,
    /// Whether seats that were stopped on purpose stay so.
    pub respects_stops: bool,
    pub warnings: Vec<String>,
}

/// Calls `read` with the options by which every spec is read.
pub fn with_spec_options<T>(
    env: &Env,
    name: Option<RigName>,
    cwd: Option<&Path>,
    read: impl FnOnce(&Options<'_>) -> T,
) -> T {
    let describe = |runtime: &&dyn rig_runtime::Runtime| RuntimeInfo {
        name: runtime.name(),
        is_agent: runtime.agent().is_some(),
    };
    let runtimes: Vec<_> = rig_runtime::all().iter().map(describe).collect();
    read(&Options { runtimes: &runtimes, home: env.get("HOME").map(Path::new), env, name, cwd })
}

impl Goal {
    fn new(team: Team, options: RigOptions) -> Self {
        Self { team, options, snapshot: None, respects_stops: false, warnings: Vec::new() }
    }
}

impl Orchestrator {
    pub(super) fn goal(&self, request: &UpRequest) -> Result<Goal, Error> {
        let mut goal = match &request.target {
            Target::Typed { spec_or_name, name, cwd } => {
                let (typed, name) = (spec_or_name.as_deref(), name.as_ref());
                let env = self.variables_for_spec(typed, name, request.caller.as_ref())?;
                self.typed_goal(typed, name, cwd, &env)?
            }
            Target::Stored(rig) => {
                Goal { respects_stops: true, ..self.stored_goal(&self.existing_rig(rig)?)? }
            }
            Target::Seat(address) => self.stored_goal(&self.existing_rig(&address.rig)?)?,
            Target::Snapshot(id) => self.snapshot_goal(*id)?,
        };
        self.check_reach_of_team(&goal.team)?;
        request.resume.iter().try_for_each(|(_, token)| self.check_reach_of_conversation(token))?;
        goal.options.is_trusted |= request.trust;
        let rig = &goal.team.name;
        if let Some(owner) = self.store.rig(rig)?.filter(|it| !it.belongs_to(&goal.team.spec_path))
        {
            // Only a person can tell a project that has moved from another of the same name.
            let is_asked_for = matches!(request.target, Target::Typed { name: Some(_), .. });
            if !is_asked_for || owner.spec_path.try_exists().unwrap_or(true) {
                return Err(Error::NameTaken { name: owner.name, path: owner.spec_path });
            }
            let from = owner.spec_path.display();
            goal.warnings.push(format!("{rig} has moved here from {from}, with its conversations, and without an earlier `--cwd` or `--trust`"));
        }
        if let Some(folder) = goal.options.cwd.as_ref().filter(|folder| !folder.is_dir()) {
            goal.warnings.push(format!(
                "`--cwd {}` is remembered, and that folder is gone: `rig up {rig} --no-cwd` goes back to the spec's",
                folder.display()
            ));
        }
        let (_, corrupt) = self.store.newest_good_snapshot(rig)?;
        goal.warnings
            .extend(corrupt.iter().map(|id| format!("snapshot {id} is corrupt, and was skipped")));
        Ok(goal)
    }

    /// The goal as it is now that the rig is locked: another command may have been first.
    pub(super) fn confirm(&self, goal: Goal, request: &UpRequest) -> Result<Goal, Error> {
        let Target::Typed { .. } = request.target else { return self.goal(request) };
        match self.store.rig(&goal.team.name)? {
            Some(rig) if rig.spec_path != goal.team.spec_path || rig.options != goal.options => {
                self.goal(request)
            }
            _ => Ok(goal),
        }
    }

    /// What fills in a spec's `~` and `$VAR`: for a rig that exists, what its seats would be given,
    /// so that another project's shell cannot move them.
    fn variables_for_spec(
        &self,
        typed: Option<&str>,
        name: Option<&RigName>,
        caller: Option<&Env>,
    ) -> Result<Env, Error> {
        let known = match name.map_or_else(|| self.find_rig(typed), |it| self.existing_rig(it)) {
            Ok(rig) => rig.name,
            Err(error @ Error::OutOfReach { .. }) => return Err(error),
            // It is a new rig, or else reading its spec tells what is wrong.
            Err(_) => return Ok(caller.cloned().unwrap_or_default()),
        };
        let mut variables = caller.cloned().unwrap_or_default();
        variables.overlay(self.environments(&known, caller)?.remembered.inherited());
        Ok(variables)
    }

    fn stored_goal(&self, rig: &RigRecord) -> Result<Goal, Error> {
        Ok(Goal::new(self.store.team(rig)?, rig.options.clone()))
    }

    fn typed_goal(
        &self,
        typed: Option<&str>,
        name: Option<&RigName>,
        folder: &Folder,
        env: &Env,
    ) -> Result<Goal, Error> {
        let given = folder.or(None);
        let cwd = given.as_deref();
        let rigs = self.store.rigs()?;
        let is_file =
            typed.is_some_and(|typed| looks_like_a_path(typed) && Path::new(typed).is_file());
        let named = rigs.iter().find(|rig| !is_file && Some(rig.name.as_str()) == typed);
        let path = match (named, typed) {
            (Some(rig), _) if !rig.spec_path.exists() && name.is_none() => {
                let warning = format!(
                    "{} is gone, so the stored copy of the spec is used",
                    rig.spec_path.display()
                );
                if matches!(folder, Folder::AsInSpec) {
                    return Err(Error::bad_choice(
                        format!(
                            "{} is gone, and with it the seats' own folders",
                            rig.spec_path.display()
                        ),
                        "Put the spec back, or give `--cwd`.",
                    ));
                }
                let mut goal = Goal { warnings: vec![warning], ..self.stored_goal(rig)? };
                if let Some(cwd) = cwd {
                    goal.team.seats.iter_mut().for_each(|seat| seat.cwd = cwd.to_owned());
                }
                goal.options.cwd = folder.or(goal.options.cwd);
                return Ok(goal);
            }
            (Some(rig), _) => rig.spec_path.as_path(),
            (None, Some(typed)) if !Path::new(typed).exists() && !looks_like_a_path(typed) => {
                return Err(Error::rig_not_found(typed, &self.rigs()?));
            }
            (None, typed) => Path::new(typed.unwrap_or(DEFAULT_SPEC)),
        };
        let load = |name: Option<&RigName>, cwd| {
            with_spec_options(env, name.cloned(), cwd, |options| rig_spec::load(path, options))
        };
        let chosen = name.or(named.map(|rig| &rig.name));
        let mut loaded = load(chosen, cwd)?;

        // Flags that were given once need not be given again.
        let of_path: Vec<_> =
            rigs.iter().filter(|rig| rig.belongs_to(&loaded.team.spec_path)).collect();
        let renamed = || {
            of_path.first().filter(|rig| {
                chosen.is_none() && of_path.len() == 1 && rig.options.is_named_by_flag
            })
        };
        let known = of_path.iter().find(|rig| rig.name == loaded.team.name).or_else(renamed);
        let mut options = known.map(|rig| rig.options.clone()).unwrap_or_default();
        options.is_named_by_flag |= name.is_some();
        options.cwd = folder.or(options.cwd);
        if let Some(rig) =
            known.filter(|rig| rig.name != loaded.team.name || options.cwd.as_deref() != cwd)
        {
            loaded = load(Some(&rig.name), options.cwd.as_deref())?;
        }
        let Loaded { team, warnings, .. } = loaded;
        let mut warnings: Vec<_> = warnings.iter().map(ToString::to_string).collect();
        if let Some(former) = of_path.first().filter(|_| known.is_none() && name.is_none()) {
            warnings.push(format!(
                "{} is a new rig, with new conversations: this spec's earlier name was {1}, and `rig up {1}` or `rig down {1}` still acts on that one",
                team.name, former.name
            ));
        }
        Ok(Goal { warnings, ..Goal::new(team, options) })
    }

    fn snapshot_goal(&self, id: SnapshotId) -> Result<Goal, Error> {
        let record = self.store.snapshot(id)?.ok_or(Error::SnapshotNotFound(id))?;
        self.refuse_unless(self.reaches(&record.rig), &format!("snapshot {id}"))?;
        let rig = self.existing_rig(&record.rig)?;
        let snapshot = record.content.ok_or(Error::SnapshotCorrupt { id, rig: record.rig })?;
        let seats = snapshot
            .seats
            .iter()
            .map(|seat| self.store.definition(&seat.definition))
            .collect::<Result<_, _>>()?;

        let mut warnings = Vec::new();
        for saved in &snapshot.seats {
            let now = self
                .store
                .seat(&Address::new(&rig.name, &saved.id))?
                .and_then(|seat| seat.occupant);
            if let Some(now) = now.filter(|now| Some(now) != saved.occupant.as_ref()) {
                warnings.push(format!(
                    "{}: its conversation was replaced since the snapshot, by {now}, which is kept: `rig adopt {} {now}` goes back to it",
                    saved.id, Address::new(&rig.name, &saved.id)
                ));
            }
            let conversation = saved
                .occupant
                .as_ref()
                .map(|token| self.store.conversation(token))
                .transpose()?
                .flatten();
            if let Some(messages) =
                conversation.map(|it| it.tally.messages).filter(|&now| now > saved.messages)
            {
                warnings.push(format!(
                    "{}: its conversation has grown since the snapshot, from {} messages to {messages}, and is not rewound",
                    saved.id, saved.messages
                ));
            }
        }
        let team =
            Team { name: rig.name, spec_path: rig.spec_path, seats, edges: snapshot.edges.clone() };
        Ok(Goal { snapshot: Some((id, snapshot)), warnings, ..Goal::new(team, rig.options) })
    }

    /// Records the intent: this team should run.
    pub(super) fn record_goal(&self, goal: &Goal, cases: &[Case]) -> Result<(), Error> {
        if goal.respects_stops {
            return Ok(());
        }
        let was_running = self.store.rig(&goal.team.name)?.is_some_and(|rig| rig.should_run);
        self.store.save_team(&goal.team, &goal.options)?;
        self.store.set_should_run(&goal.team.name, true)?;
        for seat in &goal.team.seats {
            let is_left_out = !cases.iter().any(|case| case.address.seat == seat.id);
            // A stopped seat that is left out stays stopped, now that the rig as a whole is not.
            if !is_left_out || !was_running {
                self.store.set_parked(&Address::new(&goal.team.name, &seat.id), is_left_out)?;
            }
        }
        // A restore that is killed, or needs a decision, is finished by a plain `up`.
        for saved in goal.snapshot.iter().flat_map(|(_, snapshot)| &snapshot.seats) {
            if let Some(token) = &saved.occupant {
                self.store.set_occupant(&Address::new(&goal.team.name, &saved.id), token)?;
            }
        }
        Ok(())
    }

    /// Whether the spec, as it is on disk now, has this seat. One that cannot be read may.
    pub(crate) fn is_in_spec_file(&self, address: &Address) -> Result<bool, Error> {
        let rig = self.existing_rig(&address.rig)?;
        let env = self.environments(&rig.name, None)?.remembered;
        let loaded = with_spec_options(env.inherited(), Some(rig.name), None, |options| {
            rig_spec::load(&rig.spec_path, options)
        });
        Ok(loaded
            .map_or(true, |loaded| loaded.team.seats.iter().any(|seat| seat.id == address.seat)))
    }
}

fn looks_like_a_path(typed: &str) -> bool {
    typed.contains('/') || [".yaml", ".yml", ".json"].iter().any(|ending| typed.ends_with(ending))
}
