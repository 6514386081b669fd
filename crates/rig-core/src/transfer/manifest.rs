//! What an archive says of itself. Every later release must read it: add keys only with defaults.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use rig_model::{Address, Content, ConversationId, Fingerprint, Seat, SeatId, Team};
use serde::{Deserialize, Serialize};

use super::error::TransferError;
use crate::error::Result;

const FORMAT: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Manifest {
    format: u32,
    pub(super) team: Team,
    /// From `up --cwd`.
    pub(super) cwd: Option<PathBuf>,
    pub(super) is_named_by_flag: bool,
    /// From `import --map`, if the rig was itself imported.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) moved_folders: BTreeMap<PathBuf, PathBuf>,
    pub(super) snapshot: Vec<SeatConversations>,
    pub(super) conversations: Vec<ArchivedConversation>,
}

/// One seat's conversations.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct SeatConversations {
    pub(super) seat: SeatId,
    pub(super) occupant: Option<ConversationId>,
    pub(super) conversations: BTreeSet<ConversationId>,
}

/// A conversation whose vault is in the archive.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ArchivedConversation {
    pub(super) token: ConversationId,
    pub(super) runtime: String,
    pub(super) config_dir: PathBuf,
    /// Whether a variable chose that folder, rather than `HOME`.
    pub(super) is_moved: bool,
    pub(super) was_busy: bool,
    pub(super) fingerprints: Vec<Fingerprint>,
}

impl Manifest {
    pub(super) fn new(team: Team, options: rig_store::RigOptions) -> Self {
        let (cwd, is_named_by_flag) = (options.cwd, options.is_named_by_flag);
        Self {
            format: FORMAT,
            team,
            cwd,
            is_named_by_flag,
            moved_folders: options.moved_folders,
            snapshot: Vec::new(),
            conversations: Vec::new(),
        }
    }

    /// Anyone can make an archive with a good checksum, so nothing in it is taken on trust.
    pub(super) fn read(json: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }

        let damaged = |error| TransferError::ArchiveDamaged(format!("in its manifest, {error}"));
        let Versioned { format } = serde_json::from_slice(json).map_err(damaged)?;
        if format > FORMAT {
            return Err(TransferError::ArchiveNewer(format!(
                "format {format}; this one reads up to {FORMAT}"
            ))
            .into());
        }
        // Names and tokens are checked by their types.
        let manifest: Self = serde_json::from_slice(json).map_err(damaged)?;
        if let Some(path) = manifest.escaping_path() {
            return Err(TransferError::ArchiveEscapes(path.display().to_string()).into());
        }
        if let Some(unknown) = manifest.runtimes().find(|name| rig_runtime::named(name).is_none()) {
            return Err(
                TransferError::ArchiveNewer(format!("it has the runtime {unknown:?}")).into()
            );
        }
        if !manifest.is_consistent() {
            return Err(TransferError::ArchiveDamaged(
                "its seats and conversations do not agree".into(),
            )
            .into());
        }
        Ok(manifest)
    }

    pub(super) fn seat(&self, id: &SeatId) -> Option<&Seat> {
        self.team.seats.iter().find(|seat| seat.id == *id)
    }

    /// The seat that holds a conversation, or else one that has had it.
    pub(super) fn seat_of(&self, token: &ConversationId) -> Option<&Seat> {
        let holders = self.snapshot.iter().filter(|it| it.conversations.contains(token));
        self.seat(&holders.max_by_key(|it| it.occupant.as_ref() == Some(token))?.seat)
    }

    fn runtimes(&self) -> impl Iterator<Item = &str> {
        let of_seats = self.team.seats.iter().map(|seat| seat.runtime.as_str());
        of_seats.chain(self.conversations.iter().map(|it| it.runtime.as_str()))
    }

    fn is_consistent(&self) -> bool {
        let Team { name, seats, edges, .. } = &self.team;
        let addresses: BTreeSet<_> =
            seats.iter().map(|it| Address::new(name, &it.id).session_name()).collect();
        let packed: BTreeSet<_> = self.conversations.iter().map(|it| &it.token).collect();
        let mut named = edges
            .iter()
            .flat_map(|it| [&it.from, &it.to])
            .chain(self.snapshot.iter().map(|it| &it.seat));
        addresses.len() == seats.len()
            && packed.len() == self.conversations.len()
            && packed == self.snapshot.iter().flat_map(|it| &it.conversations).collect()
            && named.all(|id| self.seat(id).is_some())
    }

    fn escaping_path(&self) -> Option<&Path> {
        let seats = &self.team.seats;
        let mut folders =
            (seats.iter().map(|seat| &seat.cwd).chain([&self.team.spec_path]).chain(&self.cwd))
                .chain(self.conversations.iter().map(|it| &it.config_dir))
                .chain(self.moved_folders.iter().flat_map(|(old, new)| [old, new]))
                .map(PathBuf::as_path);
        let climbs = |path: &&Path| {
            !path.is_absolute() || path.components().any(|it| it == Component::ParentDir)
        };

        let fingerprints = self.conversations.iter().flat_map(|it| &it.fingerprints);
        let mut relative: Vec<_> = fingerprints.map(|it| Path::new(&it.file)).collect();
        for resource in seats.iter().flat_map(|seat| &seat.resources) {
            relative.push(Path::new(&resource.source));
            match &resource.content {
                Content::Skill { files, .. } | Content::Plugin { files } => {
                    relative.extend(files.iter().map(|file| file.path.as_path()));
                    relative.push(Path::new(&resource.name));
                }
                Content::Subagent { .. } => relative.push(Path::new(&resource.name)),
                Content::McpServer { .. } | Content::Settings { .. } => {}
            }
        }
        folders.find(climbs).or(relative.into_iter().find(|path| !stays_inside(path)))
    }
}

fn stays_inside(path: &Path) -> bool {
    path.file_name().is_some() && path.components().all(|it| matches!(it, Component::Normal(_)))
}
