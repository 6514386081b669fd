//! Finds programs again whose folder on the `PATH` is gone. Version managers such as fnm give each
//! shell a link, or a folder of links, that a reboot removes while the programs themselves stay.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use rig_home::{At, DiskError, Home, create_private_dir, entries, remove};
use rig_model::RigName;
use serde::{Deserialize, Serialize};

use crate::error::Result;

/// A folder with more in it is one of the system's, and not one shell's.
const MOST_PROGRAMS: usize = 256;

/// Where each folder of the rig's `PATH`s led, if it was reached through a link.
#[derive(Default, PartialEq, Eq, Clone, Serialize, Deserialize)]
pub(super) struct RealFolders(BTreeMap<String, String>);

/// Holds a copy of the links in each folder of the rig's `PATH`s.
pub(crate) fn program_links(home: &Home, rig: &RigName) -> PathBuf {
    home.bin().join("links").join(rig.as_str())
}

fn copy_of(folder: &str, links: &Path) -> PathBuf {
    links.join(folder.replace('/', "%"))
}

impl RealFolders {
    /// Notes where the folders of these `PATH`s lead now. A folder that is gone keeps its last entry.
    pub(super) fn note<'a>(&mut self, paths: impl Iterator<Item = &'a str>, links: &Path) {
        let folders: BTreeSet<_> =
            paths.flat_map(|path| path.split(':')).filter(|it| it.starts_with('/')).collect();
        self.0.retain(|folder, _| folders.contains(folder.as_str()));
        let copies: Vec<_> = folders.iter().map(|folder| copy_of(folder, links)).collect();
        let mut results = vec![remove_all_but(links, |copy| copies.iter().any(|it| it == copy))];
        for (folder, copy) in folders.into_iter().zip(&copies) {
            let Ok(real) = fs::canonicalize(folder) else { continue };
            match real.to_str().filter(|real| *real != folder) {
                Some(real) => self.0.insert(folder.to_owned(), real.to_owned()),
                None => self.0.remove(folder),
            };
            results.push(copy_links(&real, copy));
        }
        // The current launch needs none of this, so a failure only warns.
        for error in results.into_iter().filter_map(Result::err) {
            tracing::warn!(%error, "a program may not be found again after a reboot");
        }
    }

    /// `folder` if it still exists, and otherwise a folder that has the same programs.
    pub(super) fn usable_folder(&self, folder: &str, links: &Path) -> String {
        if !folder.starts_with('/') || Path::new(folder).exists() {
            return folder.to_owned();
        }
        let copy = copy_of(folder, links).to_string_lossy().into_owned();
        let mut candidates = self.0.get(folder).cloned().into_iter().chain([copy]);
        candidates.find(|it| Path::new(it).is_dir()).unwrap_or_else(|| folder.to_owned())
    }
}

/// Makes `copy` hold a link for each link in `folder`, straight to the file at the end of it.
fn copy_links(folder: &Path, copy: &Path) -> Result<(), DiskError> {
    let listed = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut found: Vec<_> = listed.take(MOST_PROGRAMS + 1).collect();
    if found.len() > MOST_PROGRAMS {
        found.clear();
    }
    let links = found.iter().filter(|it| it.file_type().is_ok_and(|kind| kind.is_symlink()));
    let wanted: BTreeMap<_, _> = links
        .filter_map(|it| Some((copy.join(it.file_name()), fs::canonicalize(it.path()).ok()?)))
        .collect();
    remove_all_but(copy, |link| fs::read_link(link).is_ok_and(|it| wanted.get(link) == Some(&it)))?;
    for (link, program) in wanted.iter().filter(|(link, _)| !link.is_symlink()) {
        create_private_dir(copy)?;
        symlink(program, link).at("link", link)?;
    }
    Ok(())
}

fn remove_all_but(folder: &Path, is_kept: impl Fn(&Path) -> bool) -> Result<(), DiskError> {
    entries(folder)?.iter().filter(|it| !is_kept(it)).try_for_each(|it| remove(it))
}
