//! Finds the team that a request means: in a spec, in the store or in a snapshot.

use std::path::{Path, PathBuf};

use rig_api::Folder;
use rig_model::{Address, Env, RigName, SnapshotId, Team};
use rig_spec::Loaded;
use rig_store::{RigOptions, RigRecord, SeatRecord, Snapshot};

use crate::environment::environments;
use crate::error::{Error, Result};
use crate::session::{DEFAULT_SPEC, Session};
use crate::spec::with_spec_options;
use crate::transfer::moves::follow_moves;
use crate::up::request::{Target, UpRequest};

/// The team that should run, and the flags that it runs with.
pub(crate) struct Goal {
    pub team: Team,
    pub options: RigOptions,
    /// The snapshot that `rig restore` named.
    pub snapshot: Option<(SnapshotId, Snapshot)>,
    /// Whether seats that were stopped on purpose stay so.
    pub respects_stops: bool,
    pub warnings: Vec<String>,
}

impl Goal {
    fn new(team: Team, options: RigOptions) -> Self {
        Self { team, options, snapshot: None, respects_stops: false, warnings: Vec::new() }
    }

    /// The seats on record that the team no longer has.
    pub(crate) fn dropped_seats(&self, session: &Session) -> Result<Vec<SeatRecord>> {
        let mut seats = session.store.seats(Some(&self.team.name))?;
        seats.retain(|it| !self.team.seats.iter().any(|seat| seat.id == it.address.seat));
        Ok(seats)
    }
}

pub(crate) fn find_goal(session: &Session, request: &UpRequest) -> Result<Goal> {
    let mut goal = match &request.target {
        Target::Typed { spec_or_name, name, cwd } => {
            let target = match spec_or_name {
                Some(typed) => Some(typed.clone()),
                None => session.project()?.map(|project| project.target()),
            };
            let (typed, name) = (target.as_deref(), name.as_ref());
            let env = variables_for_spec(session, typed, name, request.caller.as_ref())?;
            typed_goal(session, typed, name, cwd, &env)?
        }
        Target::Stored(rig) => {
            Goal { respects_stops: true, ..stored_goal(session, &session.existing_rig(rig)?)? }
        }
        Target::Seat(address) => stored_goal(session, &session.existing_rig(&address.rig)?)?,
        Target::Snapshot(id) => snapshot_goal(session, *id)?,
    };
    session.check_reach_of_team(&goal.team)?;
    request
        .choices
        .resume
        .iter()
        .try_for_each(|(_, token)| session.check_reach_of_conversation(token))?;
    goal.options.is_trusted |= request.trust;
    let rig = &goal.team.name;
    if let Some(owner) = session.store.rig(rig)?.filter(|it| !it.belongs_to(&goal.team.spec_path)) {
        // Only a person can tell a project that has moved from another of the same name.
        let is_asked_for = matches!(request.target, Target::Typed { name: Some(_), .. });
        if !is_asked_for || owner.spec_path.try_exists().unwrap_or(true) {
            let typed = match &request.target {
                Target::Typed { spec_or_name, .. } => spec_or_name.clone(),
                Target::Stored(_) | Target::Seat(_) | Target::Snapshot(_) => None,
            };
            return Err(Error::NameTaken { name: owner.name, path: owner.spec_path, typed });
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
    let (_, corrupt) = session.store.newest_good_snapshot(rig)?;
    goal.warnings
        .extend(corrupt.iter().map(|id| format!("snapshot {id} is corrupt, and was skipped")));
    Ok(goal)
}

/// The goal as it is now that the rig is locked: another command may have been first.
pub(crate) fn confirm_goal(session: &Session, goal: Goal, request: &UpRequest) -> Result<Goal> {
    let Target::Typed { .. } = request.target else { return find_goal(session, request) };
    match session.store.rig(&goal.team.name)? {
        Some(rig) if rig.spec_path != goal.team.spec_path || rig.options != goal.options => {
            find_goal(session, request)
        }
        _ => Ok(goal),
    }
}

/// What fills in a spec's `~` and `$VAR`: for a rig that exists, what its seats would be given,
/// so that another project's shell cannot move them.
fn variables_for_spec(
    session: &Session,
    typed: Option<&str>,
    name: Option<&RigName>,
    caller: Option<&Env>,
) -> Result<Env> {
    let known = match name.map_or_else(|| session.find_rig(typed), |it| session.existing_rig(it)) {
        Ok(rig) => rig.name,
        Err(error @ Error::OutOfReach { .. }) => return Err(error),
        // It is a new rig, or else reading its spec tells what is wrong.
        Err(_) => return Ok(caller.cloned().unwrap_or_default()),
    };
    let mut variables = caller.cloned().unwrap_or_default();
    variables.overlay(environments(session, &known, caller)?.remembered.inherited());
    Ok(variables)
}

fn stored_goal(session: &Session, rig: &RigRecord) -> Result<Goal> {
    Ok(Goal::new(session.store.team(rig)?, rig.options.clone()))
}

fn typed_goal(
    session: &Session,
    typed: Option<&str>,
    name: Option<&RigName>,
    folder: &Folder,
    env: &Env,
) -> Result<Goal> {
    let given = folder_or(folder, None);
    let cwd = given.as_deref();
    let rigs = session.store.rigs()?;
    let is_file = typed.is_some_and(|typed| looks_like_a_path(typed) && Path::new(typed).is_file());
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
            let mut goal = Goal { warnings: vec![warning], ..stored_goal(session, rig)? };
            if let Some(cwd) = cwd {
                goal.team.seats.iter_mut().for_each(|seat| seat.cwd = cwd.to_owned());
            }
            goal.options.cwd = folder_or(folder, goal.options.cwd);
            return Ok(goal);
        }
        (Some(rig), _) => rig.spec_path.as_path(),
        (None, Some(typed)) if !Path::new(typed).exists() && !looks_like_a_path(typed) => {
            return Err(Error::rig_not_found(typed, &session.rigs()?));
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
    let renamed = || match of_path[..] {
        [rig] if chosen.is_none() && rig.options.is_named_by_flag => Some(rig),
        _ => None,
    };
    let known = of_path.iter().copied().find(|rig| rig.name == loaded.team.name).or_else(renamed);
    let mut options = known.map(|rig| rig.options.clone()).unwrap_or_default();
    options.is_named_by_flag |= name.is_some();
    options.cwd = folder_or(folder, options.cwd);
    if matches!(folder, Folder::AsInSpec) {
        options.moved_folders.clear();
    }
    if let Some(rig) =
        known.filter(|rig| rig.name != loaded.team.name || options.cwd.as_deref() != cwd)
    {
        loaded = load(Some(&rig.name), options.cwd.as_deref())?;
    }
    let Loaded { mut team, warnings, .. } = loaded;
    if let Some(rig) = known.filter(|_| !options.moved_folders.is_empty()) {
        follow_moves(&mut team, &session.store.team(rig)?, &options);
    }
    let mut warnings: Vec<_> = warnings.iter().map(ToString::to_string).collect();
    if let Some(former) = of_path.first()
        && known.is_none()
        && name.is_none()
    {
        warnings.push(format!(
            "{} is a new rig, with new conversations: this spec's earlier name was {1}, and `rig up {1}` or `rig down {1}` still acts on that one",
            team.name, former.name
        ));
    }
    Ok(Goal { warnings, ..Goal::new(team, options) })
}

fn snapshot_goal(session: &Session, id: SnapshotId) -> Result<Goal> {
    let record = session.store.snapshot(id)?.ok_or(Error::SnapshotNotFound(id))?;
    session.refuse_unless(session.reaches(&record.rig), &format!("snapshot {id}"))?;
    let rig = session.existing_rig(&record.rig)?;
    let snapshot = record.content.ok_or(Error::SnapshotCorrupt { id, rig: record.rig })?;
    let seats = snapshot
        .seats
        .iter()
        .map(|seat| session.store.definition(&seat.definition))
        .collect::<Result<_, _>>()?;

    let mut warnings = Vec::new();
    for saved in &snapshot.seats {
        let now =
            session.store.seat(&Address::new(&rig.name, &saved.id))?.and_then(|seat| seat.occupant);
        if let Some(now) = now.filter(|now| Some(now) != saved.occupant.as_ref()) {
            warnings.push(format!(
                "{}: its conversation was replaced since the snapshot, by {now}, which is kept: `rig adopt {} {now}` goes back to it",
                saved.id, Address::new(&rig.name, &saved.id)
            ));
        }
        let conversation = saved
            .occupant
            .as_ref()
            .map(|token| session.store.conversation(token))
            .transpose()?
            .flatten();
        if let Some(messages) =
            conversation.map(|it| it.totals.messages).filter(|&now| now > saved.messages)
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

/// Whether the spec, as it is on disk now, has this seat. True if it cannot be read.
pub(crate) fn is_in_spec_file(session: &Session, address: &Address) -> Result<bool> {
    let rig = session.existing_rig(&address.rig)?;
    let env = environments(session, &rig.name, None)?.remembered;
    let loaded = with_spec_options(env.inherited(), Some(rig.name), None, |options| {
        rig_spec::load(&rig.spec_path, options)
    });
    Ok(loaded.map_or(true, |loaded| loaded.team.seats.iter().any(|seat| seat.id == address.seat)))
}

fn looks_like_a_path(typed: &str) -> bool {
    typed.contains('/') || [".yaml", ".yml", ".json"].iter().any(|suffix| typed.ends_with(suffix))
}

/// The folder for all seats, given the one that the rig remembers.
fn folder_or(folder: &Folder, remembered: Option<PathBuf>) -> Option<PathBuf> {
    match folder {
        Folder::AsBefore => remembered,
        Folder::Given(folder) => Some(folder.clone()),
        Folder::AsInSpec => None,
    }
}
