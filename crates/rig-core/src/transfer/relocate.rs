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
use super::mapping::{Moves, move_settings, moved, moves_of, real};
use crate::error::{Error, Result};

pub(super) struct Relocation {
    moves: Moves,
    used: BTreeSet<PathBuf>,
}

impl Relocation {
    pub(super) fn new(mappings: &[Mapping]) -> Self {
        Self { moves: moves_of(mappings), used: BTreeSet::new() }
    }

    fn map(&mut self, path: &Path) -> Option<PathBuf> {
        let (old, path) = moved(path, &self.moves)?;
        self.used.insert(old.to_owned());
        Some(path)
    }

    pub(super) fn move_spec(&mut self, manifest: &mut Manifest) {
        let team = &mut manifest.team;
        let folders = team.seats.iter_mut().map(|seat| &mut seat.cwd).chain(&mut manifest.cwd);
        for path in folders.chain([&mut team.spec_path]) {
            *path = self.map(path).unwrap_or(path.clone());
        }
        // A rig belongs to the real path of its spec.
        team.spec_path = real(&team.spec_path);
        for seat in &mut team.seats {
            move_settings(seat, |path| self.map(path));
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
        let is_named = self.moves.contains_key(&packed.config_dir);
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
        match self.moves.keys().find(|old| !self.used.contains(*old)) {
            Some(unused) => {
                Err(TransferError::MappingUnused { old: unused.clone(), project }.into())
            }
            None => Ok(()),
        }
    }
}
