//! Looks at the files, repository and processes around a seat, for `boundaries` to compare.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rig_model::{Presence, Redactor, RigName};
use rig_seat::{file_mark, git_root, git_state};
use rig_store::{FileMark, GitState};

use super::boundaries;
use super::boundaries::{TouchedFile, World};
use super::case::Case;
use super::plan::Step;
use crate::environment::Environments;
use crate::error::{Error, Result};
use crate::session::Session;

/// The rig's marks, and each repository as it is now, taken once for all seats.
pub(super) struct Marks {
    files: BTreeMap<PathBuf, FileMark>,
    git: BTreeMap<PathBuf, Option<GitState>>,
}

pub(super) fn marks(session: &Session, rig: &RigName) -> Result<Marks, Error> {
    Ok(Marks { files: session.store.file_marks(rig)?, git: BTreeMap::new() })
}

pub(super) fn take_boundaries(
    session: &Session,
    case: &mut Case,
    marks: &mut Marks,
    environments: &Environments,
    redactor: &Redactor,
) -> Result<(), Error> {
    if matches!(case.step, Step::Keep | Step::Finish | Step::Leave(_)) || case.is_first_launch {
        return Ok(());
    }
    if !case.is_agent() {
        case.findings.boundaries = boundaries::of_terminal();
    }
    let Some(history) = &case.history else { return Ok(()) };
    let digest = &history.finding.digest;
    let then = session.store.surroundings(&case.address)?;
    let touched = |path: &PathBuf| {
        let then = marks.files.get(path);
        TouchedFile { path: path.clone(), now: file_mark(path, then), then: then.cloned() }
    };
    let files: Vec<_> = digest.touched_files.keys().map(touched).collect();
    let root = git_root(&case.cwd);
    let git_then =
        root.map(|root| session.store.git_mark(&case.address.rig, root)).transpose()?.flatten();
    let ask_git =
        |root: &Path| git_state(root, environments.remembered.inherited(), rig_seat::GIT_PATIENCE);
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
        left_folder: history
            .left_folder(&case.cwd)
            .filter(|_| matches!(case.step, Step::Resume(_))),
        then: then.as_ref(),
        files: &files,
        git_then,
        git_now,
        gone: &gone,
        mcp_servers,
    };
    case.findings.boundaries = world.boundaries();
    // They name files, branches and programs, and the agent may have chosen those names.
    redactor.redact_each(case.findings.boundaries.iter_mut().map(|it| &mut it.detail));
    case.findings.in_flight = boundaries::in_flight(&digest.unanswered, then.as_ref(), redactor);
    case.findings.former_version = then.and_then(|then| then.runtime_version);
    Ok(())
}
