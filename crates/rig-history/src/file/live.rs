//! One of a runtime's transcript files, plain or compressed.

use rig_home::At;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::Result;
use crate::file::extent::Extent;
use crate::file::lines::Lines;
use crate::file::stamp::FileStamp;

/// One of the runtime's files, as long as it was when opened. It stays readable when deleted.
#[derive(Debug, Clone)]
pub(crate) struct LiveFile {
    file: Arc<File>,
    pub(crate) path: PathBuf,
    pub(crate) stamp: FileStamp,
    /// A last line without its newline is still being written, and is left for later.
    is_growing: bool,
}

impl LiveFile {
    pub(crate) fn open(path: &Path) -> Result<Option<Self>> {
        // Opening a named pipe would wait for ever.
        let open =
            || if fs::metadata(path)?.is_file() { File::open(path).map(Some) } else { Ok(None) };
        let file = match open() {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                None
            }
            opened => opened.at("open", path)?,
        };
        let Some(file) = file else { return Ok(None) };
        let stamp = FileStamp::from(file.metadata().at("read", path)?);
        Ok(Some(Self { file: Arc::new(file), path: path.to_owned(), stamp, is_growing: false }))
    }

    pub(crate) fn growing(&self) -> Self {
        Self { is_growing: true, ..self.clone() }
    }

    /// The same open file, as long as it is now.
    pub(crate) fn refreshed(&self) -> Result<Self> {
        let stamp = self.file.metadata().at("read", &self.path)?.into();
        Ok(Self { stamp, ..self.clone() })
    }

    pub(crate) fn is_compressed(&self) -> bool {
        is_compressed(&self.path)
    }

    pub(crate) fn lines(&self) -> Result<Lines> {
        self.lines_from(0)
    }

    pub(crate) fn lines_from(&self, start: u64) -> Result<Lines> {
        let mut lines = Lines::new(self.bytes_from(start)?, &self.path);
        lines.skips_unfinished = self.is_growing;
        Ok(lines)
    }

    /// The last line ends at `end`, even if the file's goes on.
    pub(crate) fn lines_up_to(&self, end: u64) -> Result<Lines> {
        Ok(Lines::new(self.bytes_from(0)?.take(end), &self.path))
    }

    /// Returns fewer bytes if the file ends first.
    pub(crate) fn bytes(&self, start: u64, end: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut span = self.bytes_from(start)?.take(end.saturating_sub(start));
        span.read_to_end(&mut bytes).at("read", &self.path)?;
        Ok(bytes)
    }

    pub(crate) fn bytes_from(&self, start: u64) -> Result<Box<dyn Read>> {
        let span = |start| Span { file: self.file.clone(), start, end: self.stamp.length };
        if !self.is_compressed() {
            return Ok(Box::new(span(start)));
        }
        let mut bytes = UpToDamage(zstd::Decoder::new(span(0)).at("read", &self.path)?);
        io::copy(&mut (&mut bytes).take(start), &mut io::sink()).at("read", &self.path)?;
        Ok(Box::new(bytes))
    }

    /// Whether the extent's last line is still at its offset. Cheap, but misses earlier damage.
    pub(crate) fn continues(&self, extent: &Extent) -> Result<bool> {
        let (length, hash) = (extent.last_line_start, extent.hash_before_last_line);
        let mut found = Extent { length, hash, ..Extent::default() };
        found.push(&self.bytes(length, extent.length)?);
        Ok(found == *extent)
    }

    pub(crate) fn starts_with(&self, extent: &Extent) -> Result<bool> {
        Ok(self.continues(extent)? && self.lines()?.hash_at(extent.length)? == Some(extent.hash))
    }
}

fn is_compressed(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "zst")
}

/// The name of a file when it is not compressed.
pub(crate) fn uncompressed_path(path: &Path) -> PathBuf {
    if is_compressed(path) { path.with_extension("") } else { path.to_owned() }
}

/// Reads with its own position, so that one descriptor serves several readers.
struct Span {
    file: Arc<File>,
    start: u64,
    end: u64,
}

impl Read for Span {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let room = self.end.saturating_sub(self.start).min(buffer.len() as u64) as usize;
        let count = self.file.read_at(&mut buffer[..room], self.start)?;
        self.start += count as u64;
        Ok(count)
    }
}

/// Makes a damaged compressed file read as one that was cut.
struct UpToDamage<R>(R);

impl<R: Read> Read for UpToDamage<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.read(buffer) {
            // An error that does not come from the system is the decoder's.
            Err(error) if error.raw_os_error().is_none() => Ok(0),
            result => result,
        }
    }
}
