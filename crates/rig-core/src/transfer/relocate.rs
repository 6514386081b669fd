//! Where an archive's folders are on this machine.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rig_api::Mapping;
use rig_model::Env;
use rig_runtime::Agent;
use rig_seat::config_location;
use rig_store::ConfigLocation;

use super::error::TransferError;
use super::manifest::{ArchivedConversation, Manifest};
use crate::error::{Error, Result};

/// A rig belongs to the real path of its spec, which need not exist yet.
fn real(path: &Path) -> PathBuf {
    let through =
        |folder: &Path| Some(folder.canonicalize().ok()?.join(path.strip_prefix(folder).ok()?));
    path.ancestors().find_map(through).unwrap_or(path.to_owned()).components().collect()
}

pub(super) struct Relocation<'a> {
    mappings: &'a [Mapping],
    used: BTreeSet<&'a Path>,
}

impl<'a> Relocation<'a> {
    pub(super) fn new(mappings: &'a [Mapping]) -> Self {
        Self { mappings, used: BTreeSet::new() }
    }

    /// By the mapping that fits it most closely, if any does.
    fn map(&mut self, path: &Path) -> Option<PathBuf> {
        let fitting =
            self.mappings.iter().filter_map(|it| Some((it, path.strip_prefix(&it.old).ok()?)));
        let (mapping, rest) = fitting.min_by_key(|(_, rest)| rest.as_os_str().len())?;
        self.used.insert(&mapping.old);
        Some(real(&mapping.new).join(rest).components().collect())
    }

    pub(super) fn move_spec(&mut self, manifest: &mut Manifest) {
        let team = &mut manifest.team;
        let folders = team.seats.iter_mut().map(|seat| &mut seat.cwd).chain(&mut manifest.cwd);
        for path in folders.chain([&mut team.spec_path]) {
            *path = self.map(path).unwrap_or(path.clone());
        }
        team.spec_path = real(&team.spec_path);
        let words =
            team.seats.iter_mut().flat_map(|seat| seat.env.0.values_mut().chain(&mut seat.args));
        for word in words {
            if let Some(path) = self.map(Path::new(word)) {
                *word = path.to_string_lossy().into_owned();
            }
        }
    }

    /// The importer's own config folder, unless a mapping names another. The archive does not
    /// choose, or it could have transcripts written anywhere.
    pub(super) fn location(
        &mut self,
        agent: &dyn Agent,
        packed: &ArchivedConversation,
        caller: &Env,
    ) -> Result<ConfigLocation> {
        let usual = config_location(agent, caller, Path::new("")).ok_or(Error::NoHome)?;
        let is_named = self.mappings.iter().any(|it| it.old == packed.config_dir);
        let mapped = self
            .map(&packed.config_dir)
            .filter(|it| (is_named || packed.is_moved) && *it != usual.config_dir);
        let (Some(folder), Some(variable)) = (mapped, agent.about().config_variables.first())
        else {
            return Ok(usual);
        };
        let mut env = caller.clone();
        env.set(variable, folder.to_string_lossy());
        config_location(agent, &env, Path::new("")).ok_or(Error::NoHome)
    }

    /// A mapping that moved nothing is a typing mistake, and would leave the rig bound to its old folder.
    pub(super) fn finish(self, project: PathBuf) -> Result<()> {
        match self.mappings.iter().find(|it| !self.used.contains(it.old.as_path())) {
            Some(unused) => {
                Err(TransferError::MappingUnused { old: unused.old.clone(), project }.into())
            }
            None => Ok(()),
        }
    }
}
