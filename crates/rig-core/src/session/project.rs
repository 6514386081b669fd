//! Which project a folder is in. It is looked for upwards, as git looks for its repository.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rig_model::RigName;
use rig_store::RigRecord;

use super::Session;
use crate::error::{Error, Result};

pub(crate) const DEFAULT_SPEC: &str = "rig.yaml";
/// The names under which a folder's spec is found.
const SPEC_FILES: [&str; 2] = [DEFAULT_SPEC, "rig.yml"];

pub(crate) struct Project {
    /// No rig need have been started from it.
    pub spec: PathBuf,
    pub place: Place,
}

/// Where the command's folder is, as seen from the spec.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Place {
    /// The folder whose own spec it is.
    Own,
    /// Any other from which the spec is found.
    Near,
    /// In or below a folder that has no spec of its own, and several that rigs were started from.
    AmongSeveral,
    /// The worktree of a seat of this rig.
    Worktree(RigName),
}

impl Project {
    /// Whether this is the rig that a command means when it names none.
    pub(crate) fn is_of(&self, rig: &RigRecord) -> bool {
        match &self.place {
            Place::Worktree(name) => rig.name == *name,
            Place::Own | Place::Near => rig.belongs_to(&real(&self.spec)),
            Place::AmongSeveral => rig.spec_path.parent() == self.spec.parent(),
        }
    }

    /// Whether the rig's spec is this one, or another among the project's files.
    pub(crate) fn holds(&self, rig: &RigRecord) -> bool {
        self.is_of(rig) || self.spec.parent().is_some_and(|it| rig.spec_path.starts_with(it))
    }

    /// What to type in order to name it.
    pub(crate) fn target(&self) -> String {
        match &self.place {
            Place::Worktree(rig) => rig.to_string(),
            Place::Own | Place::Near | Place::AmongSeveral => {
                self.spec_as_shown().to_string_lossy().into_owned()
            }
        }
    }

    /// Each problem of a spec starts with this, so it is kept short.
    pub(crate) fn spec_as_shown(&self) -> &Path {
        let within = |here| self.spec.strip_prefix(here).ok();
        std::env::current_dir().ok().and_then(within).unwrap_or(&self.spec)
    }
}

/// The spec that is in this very folder.
pub(crate) fn spec_in(folder: &Path) -> Option<PathBuf> {
    SPEC_FILES.iter().map(|name| folder.join(name)).find(|spec| spec.symlink_metadata().is_ok())
}

/// The nearest of `folders` with a spec that a rig was started from, whatever its name.
fn started_in<'a>(
    mut folders: impl Iterator<Item = &'a Path>,
    rigs: &[RigRecord],
) -> Option<Project> {
    folders.find_map(|folder| {
        let specs = rigs.iter().map(|rig| &rig.spec_path);
        let mut specs = specs.filter(|spec| spec.parent() == Some(folder));
        let first = specs.next()?;
        Some(if specs.all(|spec| spec == first) {
            Project { spec: first.clone(), place: Place::Near }
        } else {
            Project { spec: folder.join(DEFAULT_SPEC), place: Place::AmongSeveral }
        })
    })
}

/// An empty `.git` is none to git either. An agent's sandbox may put one in its folder.
fn repository_around(path: &Path) -> Option<&Path> {
    let is_link = |git: &Path| git.metadata().is_ok_and(|it| it.is_file() && it.len() > 0);
    path.ancestors().find(|it| it.join(".git/HEAD").exists() || is_link(&it.join(".git")))
}

/// Without links, if it exists.
pub(super) fn real(path: &Path) -> PathBuf {
    path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.to_owned())
}

struct SeatsWorktree<'a> {
    rig: &'a RigRecord,
    worktree: PathBuf,
    /// Where in it the seat works.
    cwd: PathBuf,
}

impl Session {
    /// The project that this command is run in.
    pub(crate) fn project(&self) -> Result<Option<Project>, Error> {
        let Ok(here) = std::env::current_dir() else { return Ok(None) };
        let rigs = self.store.rigs()?;
        let rigs_of = |spec: &Path| {
            let spec = real(spec);
            rigs.iter().filter(move |rig| rig.belongs_to(&spec))
        };
        // A rig outlives its spec, and must still be found in order to be stopped.
        let is_started = |spec: &PathBuf| rigs_of(spec).next().is_some();
        let gone_from =
            |it: &Path| SPEC_FILES.map(|name| it.join(name)).into_iter().find(is_started);
        let nearest = here.ancestors().find_map(|it| spec_in(it).or_else(|| gone_from(it)));

        if let Some(SeatsWorktree { rig, worktree, cwd }) = self.worktree_around(&here, &rigs)? {
            let in_repository =
                |spec: &Path| Some(spec.strip_prefix(repository_around(spec)?).ok()?.to_owned());
            // A worktree has a copy of each spec that is committed. One that was never started is
            // meant only by going down to it from where the seat works.
            let is_another = |spec: &PathBuf| {
                let is_below =
                    spec.parent().and_then(Path::parent).is_some_and(|it| it.starts_with(&cwd));
                spec.starts_with(&worktree)
                    && (is_started(spec)
                        || (is_below && in_repository(spec) != in_repository(&rig.spec_path)))
            };
            if !nearest.as_ref().is_some_and(is_another) {
                let place = Place::Worktree(rig.name.clone());
                return Ok(Some(Project { spec: rig.spec_path.clone(), place }));
            }
        }

        let Some(spec) = nearest else { return Ok(None) };
        if spec.parent() == Some(&here) {
            return Ok(Some(Project { spec, place: Place::Own }));
        }
        // A spec names commands to run, and anyone can leave one in a folder such as /tmp.
        let owner = |path: &Path| path.symlink_metadata().ok().map(|it| it.uid());
        if !is_started(&spec) && owner(&spec) != owner(&here) {
            return Ok(None);
        }
        if let Some(repository) = repository_around(&here)
            && !spec.starts_with(repository)
            && !self.has_seat_in(rigs_of(&spec), repository)?
        {
            return Ok(None);
        }
        let nearer = here.ancestors().take_while(|it| Some(*it) != spec.parent());
        Ok(started_in(nearer, &rigs).or(Some(Project { spec, place: Place::Near })))
    }

    /// The seat's worktree that `folder` is in.
    fn worktree_around<'a>(
        &self,
        folder: &Path,
        rigs: &'a [RigRecord],
    ) -> Result<Option<SeatsWorktree<'a>>, Error> {
        if !folder.ancestors().any(|it| it.join(".git").is_file()) {
            return Ok(None);
        }
        Ok(self.store.seats(None)?.iter().find_map(|seat| {
            let worktree = self.home.worktree(&seat.address).canonicalize().ok()?;
            let rig = rigs.iter().find(|rig| rig.name == seat.address.rig)?;
            let cwd = seat.launch.as_ref().map(|launch| real(&launch.cwd));
            let cwd = cwd.filter(|it| it.starts_with(&worktree)).unwrap_or(worktree.clone());
            folder.starts_with(&worktree).then_some(SeatsWorktree { rig, worktree, cwd })
        }))
    }

    /// A repository is a project of its own, unless a rig above it works in it.
    fn has_seat_in<'a>(
        &self,
        rigs: impl Iterator<Item = &'a RigRecord>,
        repository: &Path,
    ) -> Result<bool, Error> {
        for rig in rigs {
            let seats = self.store.seats(Some(&rig.name))?;
            if seats.iter().any(|seat| real(&seat.cwd).starts_with(repository)) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
