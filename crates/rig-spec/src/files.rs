//! Reading what a spec names, within the limits. Only regular files are opened, so nothing blocks.

use std::fs;
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};

use rig_model::{File, NotText, decode_text};
use walkdir::WalkDir;

use crate::limits::{self, MIB};

pub(crate) const RIG_FILE: &str = "rig.yaml";
pub(crate) const AGENT_FILE: &str = "agent.yaml";
pub(crate) const SKILL_FILE: &str = "SKILL.md";

#[derive(Debug, thiserror::Error)]
pub(crate) enum Unreadable {
    #[error("it does not exist")]
    Missing,
    #[error("it is a folder, not a file")]
    Folder,
    #[error("it is a pipe, socket or device, not a file")]
    Special,
    #[error("it is over the limit of {} MiB", .0 / MIB)]
    TooBig(usize),
    #[error("it is over the limit of {} files and folders", limits::FOLDER_ENTRIES)]
    TooManyEntries,
    #[error("it is a link that leads back to its own folder")]
    Loop,
    #[error("its name is not UTF-8")]
    Name,
    #[error("line {}: {}", .0.line, .0)]
    NotText(#[from] NotText),
    #[error("{}: {}", .0.display(), .1)]
    Entry(PathBuf, Box<Self>),
    #[error(transparent)]
    Io(io::Error),
}

impl From<io::Error> for Unreadable {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Self::Missing,
            _ => Self::Io(error),
        }
    }
}

/// `path` itself, or for a folder the first of `names` that it holds, also when spelt `.yml`.
/// If it holds none, the path that the first would have.
pub(crate) fn spec_in(path: &Path, names: &[&str]) -> PathBuf {
    if !path.is_dir() {
        return path.to_owned();
    }
    let spellings = names
        .iter()
        .map(|name| path.join(name))
        .flat_map(|file| [file.clone(), file.with_extension("yml")]);
    let mut candidates: Vec<PathBuf> = spellings.collect();
    let found = candidates.iter().position(|file| file.exists());
    candidates.swap_remove(found.unwrap_or(0))
}

/// Removes `.` and `..` from an absolute path that need not exist.
pub(crate) fn normalize(path: &Path) -> PathBuf {
    let mut normalized = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            // The parent of a link is the parent of what it points to.
            normalized = normalized.canonicalize().unwrap_or(normalized);
            normalized.pop();
        } else {
            normalized.push(component);
        }
    }
    normalized
}

fn read(path: &Path, limit: usize) -> Result<Vec<u8>, Unreadable> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(if metadata.is_dir() { Unreadable::Folder } else { Unreadable::Special });
    }
    let mut bytes = Vec::new();
    fs::File::open(path)?.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > limit { Err(Unreadable::TooBig(limit)) } else { Ok(bytes) }
}

pub(crate) fn read_text(path: &Path) -> Result<String, Unreadable> {
    text_of(&read(path, limits::FILE_BYTES)?)
}

/// The text of a file, with `\n` for every line end.
pub(crate) fn text_of(bytes: &[u8]) -> Result<String, Unreadable> {
    let text = decode_text(bytes)?;
    // Some tools add a second byte order mark, and DOS tools end a file with Ctrl-Z.
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
    Ok(text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n"))
}

/// Every file under `root` in name order, through links, without what git and Finder keep there.
pub(crate) fn read_folder(root: &Path) -> Result<Vec<File>, Unreadable> {
    if !fs::metadata(root)?.is_dir() {
        return Err(Unreadable::Io(io::ErrorKind::NotADirectory.into()));
    }
    let within = |path: &Path| path.strip_prefix(root).unwrap_or(path).to_owned();
    let at = |path: &Path, cause| Unreadable::Entry(within(path), Box::new(cause));
    let walk = WalkDir::new(root).follow_links(true).min_depth(1).into_iter();
    let walk =
        walk.filter_entry(|entry| entry.file_name() != ".git" && entry.file_name() != ".DS_Store");
    let mut files = Vec::new();
    let mut bytes_left = limits::FOLDER_BYTES;
    for (count, entry) in walk.enumerate() {
        if count == limits::FOLDER_ENTRIES {
            return Err(Unreadable::TooManyEntries);
        }
        let entry = entry.map_err(|error| {
            let path = error.path().unwrap_or(root).to_owned();
            at(&path, error.into_io_error().map_or(Unreadable::Loop, Unreadable::from))
        })?;
        let path = entry.path();
        if entry.file_name().to_str().is_none() {
            return Err(at(path, Unreadable::Name));
        }
        if !entry.file_type().is_dir() {
            let bytes = read(path, bytes_left).map_err(|cause| match cause {
                Unreadable::TooBig(_) => Unreadable::TooBig(limits::FOLDER_BYTES),
                cause => at(path, cause),
            })?;
            bytes_left -= bytes.len();
            let is_executable = fs::metadata(path)?.permissions().mode() & 0o100 != 0;
            files.push(File { path: within(path), bytes, is_executable });
        }
    }
    files.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(files)
}
