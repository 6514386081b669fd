//! Builds a seat's command, variables and files with its adapter, and writes them for its launcher.

use std::path::Path;

use rig_home::Key;
use rig_model::{ConversationId, Env, Explain, FailureReason, Occasion};
use rig_runtime::{Conversation, KeymapSources, Launch, LaunchError, LaunchRequest, agent_of};
use rig_seat::{LaunchFile, RunDir, config_location};
use rig_store::{ConfigLocation, DefinitionHash, LaunchKind, LaunchPurpose, LaunchRecord};

use super::briefing;
use crate::environment::{Environments, note_credentials};
use crate::error::Result;
use crate::session::Session;
use crate::up::check::History;
use crate::up::goal::Goal;
use crate::up::plan::{SeatAttempt, Step};
use crate::worktree::worktree_fault;

/// Why one seat cannot be launched, and the detail.
pub(crate) type LaunchFailure = (FailureReason, String);

/// What to run in a seat's pane. Nothing of it has been written yet.
pub(crate) struct SeatCommand {
    pub launch: Launch,
    pub env: Env,
    pub purpose: LaunchPurpose,
    pub location: Option<ConfigLocation>,
    /// The conversation that a fresh start replaces.
    pub replaces: Option<ConversationId>,
}

/// Changes nothing, so a worktree that is yet to be made passes.
pub(crate) fn check_folder(session: &Session, seat: &SeatAttempt) -> Result<(), LaunchFailure> {
    let own = &seat.spec.cwd;
    if seat.spec.worktree && own.is_dir() {
        worktree_fault(session, &seat.address, own).map_or(Ok(()), Err)
    } else if seat.cwd.is_dir() {
        Ok(())
    } else {
        Err((FailureReason::FolderMissing, format!("its folder {} does not exist", own.display())))
    }
}

/// Asks the seat's adapter how to launch it. Writes nothing.
pub(crate) fn build_command(
    session: &Session,
    goal: &Goal,
    environments: &Environments,
    seat: &SeatAttempt,
    step: &Step,
    history: Option<&History>,
    note: Option<&str>,
) -> Result<SeatCommand, LaunchFailure> {
    let SeatAttempt { address, spec, cwd, .. } = seat;
    let refused = |why: String| (FailureReason::LaunchRefused, why);
    let runtime = rig_runtime::named(&spec.runtime)
        .ok_or_else(|| refused(format!("there is no runtime {}", spec.runtime)))?;
    let agent = agent_of(&spec.runtime);
    let (purpose, resumed, replaces) = match step {
        Step::Resume(token) => (LaunchPurpose::Resume { token: token.clone() }, history, None),
        Step::Fresh { because, replaces } => {
            let token = agent.and_then(|it| it.new_token());
            (LaunchPurpose::Fresh { because: *because, token }, None, replaces.clone())
        }
        _ => return Err(refused("it is not to be launched".to_owned())),
    };
    // A conversation stays where it is kept. A new one goes where the seat's last one did, unless
    // the seat's variables now say otherwise.
    let last = seat.last_launch().filter(|it| it.runtime == spec.runtime);
    let usual = last.and_then(|it| it.location.as_ref());
    let usual = usual.filter(|location| !environments.moves(location, &spec.env));
    let pinned = resumed.map(|history| &history.location).or(usual);
    let mut env = environments
        .for_seat(&session.home, address, &spec.env, pinned)
        .map_err(|missing| refused(format!("{missing}. {}", missing.hint())))?;
    let path_warning = agent.and_then(|agent| environments.lend_path(agent, &mut env, cwd));
    let location = pinned.cloned().or_else(|| config_location(agent?, &env, cwd));
    if agent.is_some() && location.is_none() {
        return Err(refused(
            "HOME is not set, so its runtime has nowhere to keep a conversation".to_owned(),
        ));
    }
    let (conversation, occasion) = match resumed {
        Some(history) => {
            // Only a plan gets here without the file, which its repair would put back.
            let file = history.report.file.as_deref().unwrap_or(Path::new(""));
            let token = &history.conversation.token;
            let was_given_mode = environments.was_given_mode(&address.seat);
            (Conversation::Resume { token, file, was_given_mode }, Occasion::Restore)
        }
        None => (Conversation::New(purpose.token()), Occasion::FreshStart),
    };
    let request = LaunchRequest {
        address,
        seat: spec,
        cwd,
        env: &env,
        conversation,
        role: &agent.map_or_else(String::new, |_| briefing::role(&goal.team, spec, occasion)),
        note,
        is_trusted: goal.options.is_trusted,
        run_dir: &session.home.seat_run(address),
        rig: &session.home.program(),
        serves_mcp: true,
    };
    let mut launch = runtime.launch(&request).map_err(|error| match error {
        LaunchError::ProgramMissing { .. } => (FailureReason::ProgramMissing, error.to_string()),
        LaunchError::Refused { .. } => refused(error.to_string()),
    })?;
    launch.warnings.extend(path_warning);
    if let (Some(agent), Some(ConfigLocation { config_dir, .. })) = (agent, &location)
        && let Err(fault) = agent.submit_key(&KeymapSources { config_dir, cwd, argv: &launch.argv })
    {
        launch.warnings.push(format!("{fault}, so what rig types there cannot be submitted"));
    }
    env.overlay(&launch.env);
    Ok(SeatCommand { launch, env, purpose, location, replaces })
}

/// Writes the seat's run folder, and returns what to record of the launch.
pub(crate) fn write_launch(
    session: &Session,
    key: &Key,
    seat: &SeatAttempt,
    command: SeatCommand,
    kind: LaunchKind,
) -> Result<LaunchRecord> {
    let SeatCommand { launch, env, purpose, location, replaces } = command;
    let is_interactive_shell = match kind {
        LaunchKind::Seat => location.is_none() && seat.spec.command.is_none(),
        LaunchKind::RepairShell => {
            note_credentials(session, key, &env)?;
            true
        }
    };
    let file = LaunchFile {
        home: session.home.clone(),
        address: seat.address.clone(),
        is_interactive_shell,
        record: LaunchRecord {
            id: uuid::Uuid::new_v4().into(),
            definition: DefinitionHash::of(&seat.spec),
            runtime: seat.spec.runtime.clone(),
            cwd: seat.cwd.clone(),
            purpose,
            location,
            kind,
            replaces,
        },
        argv: launch.argv,
        env: key.seal(&env)?,
    };
    let run_dir = RunDir::of(&session.home, &seat.address);
    run_dir.prepare(&file, &launch.files, launch.context.as_deref())?;
    Ok(file.record)
}
