//! Keeps an import's mappings in force, since the spec on disk may still name the old folders.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rig_api::Mapping;
use rig_model::Team;
use rig_store::RigOptions;

/// Each old folder with its new one.
type Moves = BTreeMap<PathBuf, PathBuf>;

/// By the move that fits it most closely, if any does.
fn moved(path: &Path, moves: &Moves) -> Option<PathBuf> {
    let (old, new) = path.ancestors().find_map(|folder| moves.get_key_value(folder))?;
    Some(new.join(path.strip_prefix(old).ok()?).components().collect())
}

/// `moves` are those of earlier imports of the same rig.
pub(super) fn remember_moves(moves: &mut Moves, mappings: &[Mapping]) {
    let real = |it: &Mapping| it.new.canonicalize().unwrap_or_else(|_| it.new.clone());
    let mut latest: Moves = mappings.iter().map(|it| (it.old.clone(), real(it))).collect();
    for new in moves.values_mut() {
        *new = moved(new, &latest).unwrap_or(new.clone());
    }
    moves.append(&mut latest);
}

/// Moves a team that was just read from its spec, as the import moved `stored`.
pub(crate) fn follow_moves(team: &mut Team, stored: &Team, options: &RigOptions) {
    let moves = &options.moved_folders;
    // Nothing is moved twice: neither what is in a new folder inside an old one, nor what the
    // stored team has already.
    let map = |path: &Path| {
        let is_new = moves.iter().any(|(old, new)| new.starts_with(old) && path.starts_with(new));
        moved(path, moves).filter(|_| !is_new)
    };
    for seat in &mut team.seats {
        let was = stored.seats.iter().find(|it| it.id == seat.id);
        if options.cwd.is_none() && was.is_none_or(|was| was.cwd != seat.cwd) {
            seat.cwd = map(&seat.cwd).unwrap_or(seat.cwd.clone());
        }
        let is_stored = |word: &String| {
            was.is_some_and(|was| was.env.0.values().chain(&was.args).any(|it| it == word))
        };
        for word in seat.env.0.values_mut().chain(&mut seat.args).filter(|it| !is_stored(it)) {
            if let Some(path) = map(Path::new(word)) {
                *word = path.to_string_lossy().into_owned();
            }
        }
    }
}
