//! Where an archive's folders are on this machine.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rig_core::place_of;
use rig_model::Env;
use rig_runtime::Agent;
use rig_store::Place;

use super::manifest::{Manifest, Packed};
use crate::{KeepError, Result};

/// `OLD=NEW`.
#[derive(Debug, Clone)]
pub struct Mapping {
    old: PathBuf,
    new: PathBuf,
}

impl std::str::FromStr for Mapping {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (old, new) = text.split_once('=').ok_or("write it as OLD=NEW")?;
        if !old.starts_with('/') {
            return Err("OLD must be an absolute path");
        }
        // A shell leaves alone the `~` after an `=`.
        let home =
            new.strip_prefix("~/").zip(std::env::home_dir()).map(|(rest, home)| home.join(rest));
        let new =
            std::path::absolute(home.unwrap_or(new.into())).map_err(|_| "NEW must be a path")?;
        Ok(Self { old: old.into(), new: real(&new) })
    }
}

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
        Some(mapping.new.join(rest).components().collect())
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

    /// The importer's own config folder, unless a mapping names another. The archive has no say,
    /// or it could have transcripts written anywhere.
    pub(super) fn place(
        &mut self,
        agent: &dyn Agent,
        packed: &Packed,
        caller: &Env,
    ) -> Result<Place> {
        let usual = place_of(agent, caller).ok_or(KeepError::NoHome)?;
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
        place_of(agent, &env).ok_or(KeepError::NoHome)
    }

    /// A mapping that moved nothing is a slip, and would leave the rig bound to its old folder.
    pub(super) fn finish(self, project: PathBuf) -> Result<()> {
        match self.mappings.iter().find(|it| !self.used.contains(it.old.as_path())) {
            Some(unused) => Err(KeepError::MappingUnused { old: unused.old.clone(), project }),
            None => Ok(()),
        }
    }
}
