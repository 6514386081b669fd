//! What `--map` does to a path, and which paths of a seat it applies to.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rig_api::Mapping;
use rig_model::{Policy, Seat};

/// Each old folder with its new one.
pub(super) type Moves = BTreeMap<PathBuf, PathBuf>;

pub(super) fn moves_of(mappings: &[Mapping]) -> Moves {
    mappings.iter().map(|it| (it.old.clone(), real(&it.new))).collect()
}

/// With links followed, also for a path that does not exist yet.
pub(super) fn real(path: &Path) -> PathBuf {
    let through =
        |folder: &Path| Some(folder.canonicalize().ok()?.join(path.strip_prefix(folder).ok()?));
    path.ancestors().find_map(through).unwrap_or(path.to_owned()).components().collect()
}

/// The old folder that fits the path most closely, if any does, and where the path is now.
pub(super) fn moved<'a>(path: &Path, moves: &'a Moves) -> Option<(&'a Path, PathBuf)> {
    let (old, new) = path.ancestors().find_map(|folder| moves.get_key_value(folder))?;
    Some((old, new.join(path.strip_prefix(old).ok()?).components().collect()))
}

/// Passes each setting of the seat that may be a path through `map`, except its `cwd`.
pub(super) fn move_settings(seat: &mut Seat, mut map: impl FnMut(&Path) -> Option<PathBuf>) {
    let mut map = |word: &str| {
        map(Path::new(word)).map_or_else(|| word.to_owned(), |it| it.to_string_lossy().into_owned())
    };
    let permissions = &mut seat.permissions;
    for word in seat.env.0.values_mut().chain(&mut seat.args).chain(&mut seat.launch_wrapper) {
        *word = map(word);
    }
    if let Some(sandbox) = &mut permissions.sandbox {
        sandbox.writable_roots.iter_mut().flatten().for_each(|root| *root = map(root));
        let mut entries: Vec<_> = std::mem::take(&mut sandbox.filesystem).into_iter().collect();
        // Where two paths become one, the last holds, so the strictest comes last.
        entries.sort_by_key(|(_, access)| (access != "write", access == "deny"));
        sandbox.filesystem.extend(entries.into_iter().map(|(path, access)| (map(&path), access)));
    }
    let of_policy =
        if let Some(Policy::Rules(rules)) = &mut permissions.policy { Some(rules) } else { None };
    let lists = of_policy.into_iter().chain(&mut permissions.rules);
    for rule in lists.flat_map(|it| [&mut it.allow, &mut it.ask, &mut it.deny]).flatten() {
        // A rule spells an absolute path with two slashes, as in `Read(//srv/keys/**)`.
        if let Some((tool, path)) = rule.strip_suffix(')').and_then(|it| it.split_once("(//")) {
            *rule = format!("{tool}(/{})", map(&format!("/{path}")));
        }
    }
}

#[cfg(test)]
mod tests {
    use rig_model::{Rules, Sandbox};

    use super::*;

    fn seat_naming(folder: &str) -> Seat {
        let mut seat = Seat::new("dev.a".parse().unwrap(), "codex", "/shop".into());
        let words = vec![format!("{folder}/a"), "/older".to_owned()];
        seat.env.set("DATA", folder);
        (seat.args, seat.launch_wrapper) = (words.clone(), words.clone());
        let filesystem = [(format!("{folder}/keys"), "deny".to_owned())].into();
        seat.permissions.sandbox =
            Some(Sandbox { writable_roots: Some(words), filesystem, ..Sandbox::default() });
        let rules = Rules { deny: vec![format!("Read(/{folder}/keys/**)")], ..Rules::default() };
        seat.permissions.rules = Some(rules.clone());
        seat.permissions.policy = Some(Policy::Rules(rules));
        seat
    }

    #[test]
    fn every_path_of_a_seat_moves_and_a_denial_survives_a_merge() {
        let moves = Moves::from([("/old".into(), "/to".into())]);
        let mut seat = seat_naming("/old");
        let sandbox = seat.permissions.sandbox.as_mut().unwrap();
        sandbox.filesystem.insert("/to/keys".into(), "write".into());
        move_settings(&mut seat, |path| Some(moved(path, &moves)?.1));
        assert_eq!(seat, seat_naming("/to"));
    }
}
