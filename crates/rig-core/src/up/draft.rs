//! Works out a seat's command, environment and files with its adapter, and writes them for its launcher.

use std::path::Path;

use rig_home::Key;
use rig_model::{Env, Explain, FailureReason, Occasion};
use rig_runtime::{Conversation, Launch, LaunchError, LaunchRequest};
use rig_seat::{LaunchFile, RunDir};
use rig_store::{Definition, LaunchRecord, Place, Purpose};

use super::briefing;
use super::case::Case;
use super::plan::Step;
use super::target::Goal;
use crate::environment::{Environments, note_credentials, place_of};
use crate::error::{Error, Result};
use crate::runtimes::agent_of;
use crate::session::Session;

/// Why one seat cannot be launched.
pub(super) type Refusal = (FailureReason, String);

/// A launch as its adapter has worked it out.
pub(super) struct Draft {
    pub launch: Launch,
    pub env: Env,
    pub purpose: Purpose,
    pub place: Option<Place>,
}

/// Asks the seat's adapter how to launch it. Writes nothing.
pub(super) fn draft(
    session: &Session,
    goal: &Goal,
    environments: &Environments,
    case: &Case,
    note: Option<&str>,
) -> Result<Draft, Refusal> {
    let Case { address, seat, .. } = case;
    let refused = |why: String| (FailureReason::LaunchRefused, why);
    let runtime = rig_runtime::named(&seat.runtime)
        .ok_or_else(|| refused(format!("there is no runtime {}", seat.runtime)))?;
    let agent = agent_of(&seat.runtime);
    let (purpose, resumed) = match &case.step {
        Step::Resume(token) => (Purpose::Resume { token: token.clone() }, case.history.as_ref()),
        Step::Fresh { because, .. } => {
            (Purpose::Fresh { because: *because, token: agent.and_then(|it| it.new_token()) }, None)
        }
        _ => return Err(refused("it is not to be launched".to_owned())),
    };
    let last = case.record.as_ref().and_then(|record| record.launch.as_ref());
    let usual = last.filter(|it| it.runtime == seat.runtime).and_then(|it| it.place.as_ref());
    let usual = usual.filter(|place| !environments.moves(place, &seat.env));
    let pinned = resumed.map(|history| &history.place).or(usual);
    let mut env = environments
        .for_seat(&session.home, address, &seat.env, pinned)
        .map_err(|missing| refused(format!("{missing}. {}", missing.hint())))?;
    let lent_path = agent.and_then(|agent| environments.lend_path(agent, &mut env, &case.cwd));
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
            let token = &history.conversation.token;
            let was_given_mode = environments.was_given_mode(&address.seat);
            (Conversation::Resume { token, file, was_given_mode }, Occasion::Restore)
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
        run_dir: &session.home.seat_run(address),
        rig: &session.home.program(),
        serves_mcp: true,
    };
    let mut launch = runtime.launch(&request).map_err(|error| match error {
        LaunchError::ProgramMissing { .. } => (FailureReason::ProgramMissing, error.to_string()),
        LaunchError::Refused { .. } => refused(error.to_string()),
    })?;
    launch.warnings.extend(lent_path);
    env.overlay(&launch.env);
    Ok(Draft { launch, env, purpose, place })
}

pub(super) fn write_launch(
    session: &Session,
    key: &Key,
    case: &Case,
    draft: Draft,
    is_shell: bool,
) -> Result<LaunchRecord, Error> {
    let Draft { launch, env, purpose, place } = draft;
    if is_shell {
        note_credentials(session, key, &env)?;
    }
    let file = LaunchFile {
        home: session.home.clone(),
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
    RunDir::of(&session.home, &case.address).lay_out(
        &file,
        &launch.files,
        launch.context.as_deref(),
    )?;
    Ok(file.record)
}
