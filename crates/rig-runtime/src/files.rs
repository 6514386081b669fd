//! Helpers for a runtime's own files. Reading one that is missing or malformed gives `None`.

use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use rig_model::{Env, File, decode_text};

const MAX_HEADER: u64 = 1 << 20;

/// Runtimes record a folder by its path with links resolved.
pub fn real_path(folder: &Path) -> PathBuf {
    folder.canonicalize().unwrap_or_else(|_| folder.to_owned())
}

pub(crate) fn read_json(file: &Path) -> Option<serde_json::Value> {
    serde_json::from_str(&decode_text(&std::fs::read(file).ok()?).ok()?).ok()
}

/// The first record of a transcript, which may be compressed.
pub(crate) fn header(transcript: &Path) -> Option<serde_json::Value> {
    let file = std::fs::File::open(transcript).ok()?;
    let is_compressed = transcript.extension().is_some_and(|extension| extension == "zst");
    let bytes: Box<dyn Read> =
        if is_compressed { Box::new(zstd::Decoder::new(file).ok()?) } else { Box::new(file) };
    serde_json::from_str(&BufReader::new(bytes.take(MAX_HEADER)).lines().next()?.ok()?).ok()
}

/// The folder that `variable` names, or else `default` under the home folder.
pub(crate) fn config_folder(env: &Env, variable: &str, default: &str) -> Option<PathBuf> {
    env.get(variable).map(PathBuf::from).or_else(|| Some(Path::new(env.get("HOME")?).join(default)))
}

/// A file that is not executable.
pub(crate) fn plain_file(path: impl Into<PathBuf>, bytes: impl Into<Vec<u8>>) -> File {
    File { path: path.into(), bytes: bytes.into(), is_executable: false }
}
