//! Looks at the files, repository and processes around a seat, for `boundaries` to compare.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rig_host::process::presence;
use rig_model::Presence;
use rig_seat::{GIT_TIMEOUT, git_root, git_state, hash_file};
use rig_store::{FileState, GitState};

use super::boundaries::{self, Comparison, TouchedFile};
use super::prepared::Findings;
use crate::error::Result;
use crate::session::Session;
use crate::up::attempt::Attempt;
use crate::up::check::Checked;
use crate::up::plan::Step;

/// Holds what seats share, so that the store and each repository are asked once for all of them.
pub(super) struct Workspaces<'a> {
    session: &'a Session,
    attempt: &'a Attempt<'a>,
    files_then: BTreeMap<PathBuf, FileState>,
    git_now: BTreeMap<PathBuf, Option<GitState>>,
}

impl<'a> Workspaces<'a> {
    pub(super) fn new(session: &'a Session, attempt: &'a Attempt<'a>) -> Result<Self> {
        let files_then = session.store.file_states(&attempt.goal.team.name)?;
        Ok(Self { session, attempt, files_then, git_now: BTreeMap::new() })
    }

    /// Adds to `findings` what has changed around the seat since it last ran.
    pub(super) fn compare(&mut self, checked: &Checked, findings: &mut Findings) -> Result<()> {
        let (seat, step, store) = (&checked.seat, checked.step(), &self.session.store);
        let Attempt { environments, redactor, .. } = self.attempt;
        if matches!(step, Step::Keep | Step::TakeOver | Step::Leave(_)) || seat.is_first_launch {
            return Ok(());
        }
        if !seat.is_agent() {
            findings.boundaries = boundaries::of_terminal();
        }
        let Some(history) = &checked.history else { return Ok(()) };
        let overview = &history.report.digest;
        let then = store.workspace_state(&seat.address)?;
        let touched = |path: &PathBuf| {
            let then = self.files_then.get(path);
            TouchedFile { path: path.clone(), now: hash_file(path, then), then: then.cloned() }
        };
        let files: Vec<_> = overview.touched_files.keys().map(touched).collect();
        let root = git_root(&seat.cwd);
        let git_then =
            root.map(|root| store.git_state(&seat.address.rig, root)).transpose()?.flatten();
        let ask_git =
            |root: &Path| git_state(root, environments.remembered.inherited(), GIT_TIMEOUT);
        let git_now = root.and_then(|root| {
            self.git_now.entry(root.to_owned()).or_insert_with(|| ask_git(root)).as_ref()
        });
        let processes = then.iter().flat_map(|then| &then.processes);
        let gone: Vec<_> =
            processes.filter(|it| presence(&it.id) == Presence::Gone).cloned().collect();

        let comparison = Comparison {
            cwd: &seat.cwd,
            left_folder: match step {
                Step::Resume(_) => history.left_folder(&seat.cwd),
                _ => None,
            },
            then: then.as_ref(),
            files: &files,
            git_then: git_then.as_ref(),
            git_now,
            gone: &gone,
            mcp_servers: &overview.mcp_servers,
        };
        findings.boundaries = comparison.boundaries();
        // They name files, branches and programs, and the agent may have chosen those names.
        redactor.redact_each(findings.boundaries.iter_mut().map(|it| &mut it.detail));
        findings.in_flight = boundaries::in_flight(&overview.unanswered, then.as_ref(), redactor);
        findings.former_runtime = history.record.as_ref().map(|it| it.runtime.clone());
        findings.former_version = then.and_then(|then| then.runtime_version);
        Ok(())
    }
}
