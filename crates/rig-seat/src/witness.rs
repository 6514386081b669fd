//! Keeps on record the world around a conversation, which a restore cannot bring back.

use std::collections::BTreeSet;
use std::mem;
use std::path::PathBuf;
use std::time::Duration;

use rig_host::process::{Entry, Table};
use rig_model::{Env, ProcessId};
use rig_runtime::HookEvent;
use rig_store::{NamedProcess, Store, StoreError, Surroundings};

use crate::follower::LazyStore;
use crate::hook::spooled_since;
use crate::{LaunchFile, LiveStatus, RunDir, SeatError, file_mark, git_root, git_state};

/// Nothing is recorded while git runs. A repository too slow for this is marked when the seat stops.
const BETWEEN_TURNS: Duration = Duration::from_millis(300);

pub(crate) struct Witness<'a> {
    launch: &'a LaunchFile,
    folder: &'a RunDir,
    env: Env,
    seen: Surroundings,
    saved: Surroundings,
    touched: BTreeSet<PathBuf>,
    hook_offset: u64,
    has_marked: bool,
}

impl<'a> Witness<'a> {
    pub(crate) fn new(launch: &'a LaunchFile, folder: &'a RunDir, env: &Env) -> Self {
        let (seen, saved, touched) = Default::default();
        Self {
            launch,
            folder,
            env: env.clone(),
            seen,
            saved,
            touched,
            hook_offset: 0,
            has_marked: false,
        }
    }

    pub(crate) fn saw_version(&mut self, version: Option<String>) {
        self.seen.runtime_version = version.or(self.seen.runtime_version.take());
    }

    pub(crate) fn saw_touched(&mut self, files: Vec<PathBuf>) {
        self.touched.extend(files);
    }

    pub(crate) fn list_processes(&mut self, status: &LiveStatus) {
        if let Ok(table) = Table::scan() {
            self.seen.processes = background(&table, &status.launcher, status.runtime.as_ref());
        }
    }

    pub(crate) fn keep_record(
        &mut self,
        store: &mut LazyStore<'_>,
        status: &LiveStatus,
        grew: bool,
        is_working: bool,
    ) -> Result<(), SeatError> {
        // Until the runtime shows a conversation, what the last launch saw is still the news.
        if status.token.is_none() {
            return Ok(());
        }
        let turn_ended = grew && !is_working;
        if turn_ended {
            self.list_processes(status);
            (self.seen.started_calls, self.seen.finished_calls) = Default::default();
        }
        let is_first = !mem::replace(&mut self.has_marked, true);
        if grew || is_first {
            self.mark_files(store.get()?)?;
        }
        if turn_ended || is_first {
            self.mark_git(store.get()?, BETWEEN_TURNS)?;
        }
        Ok(self.save(store, is_first)?)
    }

    pub(crate) fn finish(&mut self, store: &mut LazyStore<'_>) -> Result<(), SeatError> {
        if self.has_marked {
            self.save(store, false)?;
            self.mark_files(store.get()?)?;
            self.mark_git(store.get()?, crate::GIT_PATIENCE)?;
        }
        Ok(())
    }

    fn save(
        &mut self,
        store: &mut LazyStore<'_>,
        even_if_unchanged: bool,
    ) -> Result<(), StoreError> {
        for event in spooled_since(self.folder, &mut self.hook_offset) {
            match event {
                HookEvent::ToolStarting { call } => drop(self.seen.started_calls.insert(call)),
                HookEvent::ToolFinished { call } => drop(self.seen.finished_calls.insert(call)),
                // The hook for a call fires before its permission dialog, which may never be answered.
                HookEvent::PermissionAsked => self.seen.started_calls.clear(),
                HookEvent::SessionStarted { .. }
                | HookEvent::TurnFinished { .. }
                | HookEvent::Other => {}
            }
        }
        if even_if_unchanged || self.seen != self.saved {
            store.get()?.set_surroundings(&self.launch.address, &self.seen)?;
            self.saved = self.seen.clone();
        }
        Ok(())
    }

    /// Every seat's files, so that this seat's edit to a teammate's file is on record as well.
    fn mark_files(&mut self, store: &Store) -> Result<(), StoreError> {
        let rig = &self.launch.address.rig;
        let known = store.file_marks(rig)?;
        // A call is recorded before it runs, so its file is marked again when its result is.
        let changed: Vec<_> = known
            .keys()
            .chain(self.touched.iter().filter(|path| !known.contains_key(*path)))
            .filter_map(|path| Some((path, file_mark(path, known.get(path))?)))
            .filter(|(path, mark)| known.get(*path) != Some(mark))
            .collect();
        if !changed.is_empty() {
            store.transaction(|| {
                changed.iter().try_for_each(|(path, mark)| store.set_file_mark(rig, path, mark))
            })?;
        }
        self.touched.clear();
        Ok(())
    }

    fn mark_git(&self, store: &Store, patience: Duration) -> Result<(), StoreError> {
        let Some(root) = git_root(&self.launch.record.cwd) else { return Ok(()) };
        git_state(root, &self.env, patience)
            .map_or(Ok(()), |state| store.set_git_mark(&self.launch.address.rig, root, &state))
    }
}

/// What the agent's tools left running. Runtimes run those in sessions of their own, or orphan
/// them, unlike the MCP servers and helpers that they start anew by themselves.
fn background(
    table: &Table,
    launcher: &ProcessId,
    runtime: Option<&ProcessId>,
) -> Vec<NamedProcess> {
    let all = table.descendants(launcher);
    let holds_runtime = |entry: &Entry| {
        runtime.is_none_or(|runtime| {
            entry.id == *runtime || table.descendants(&entry.id).iter().any(|it| it.id == *runtime)
        })
    };
    let is_orphan = |entry: &Entry| entry.parent_pid == launcher.pid && !holds_runtime(entry);
    let jobs = all.iter().copied().filter(|entry| entry.leads_session || is_orphan(entry));
    let members = jobs.flat_map(|job| table.descendants(&job.id).into_iter().chain([job]));
    // The leaves do the work. A `rig` among them is a hook on its way out.
    let leaves =
        members.filter(|entry| table.children(&entry.id).is_empty() && entry.name != "rig");
    let mut named: Vec<_> = leaves
        .map(|entry| NamedProcess { id: entry.id.clone(), name: entry.name.clone() })
        .collect();
    named.sort_by_key(|process| process.id.pid);
    named.dedup();
    named
}
