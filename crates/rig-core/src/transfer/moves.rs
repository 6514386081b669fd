//! Keeps an import's mappings in force, since the spec on disk may still name the old folders.

use std::path::Path;

use rig_api::Mapping;
use rig_model::Team;
use rig_store::RigOptions;

use super::mapping::{Moves, move_settings, moved, moves_of};

/// `moves` are those of earlier imports of the same rig.
pub(super) fn remember_moves(moves: &mut Moves, mappings: &[Mapping]) {
    let mut latest = moves_of(mappings);
    for new in moves.values_mut() {
        *new = moved(new, &latest).map_or(new.clone(), |(_, path)| path);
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
        moved(path, moves).filter(|_| !is_new).map(|(_, path)| path)
    };
    for seat in &mut team.seats {
        let was = stored.seats.iter().find(|it| it.id == seat.id);
        if options.cwd.is_none() && was.is_none_or(|was| was.cwd != seat.cwd) {
            seat.cwd = map(&seat.cwd).unwrap_or(seat.cwd.clone());
        }
        let mut kept = Vec::new();
        if let Some(was) = was {
            move_settings(&mut was.clone(), |path| {
                kept.push(path.to_owned());
                None
            });
        }
        move_settings(seat, |path| map(path).filter(|_| !kept.iter().any(|it| it == path)));
    }
}
