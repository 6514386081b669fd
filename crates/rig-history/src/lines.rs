//! Reading a runtime's file line by line, and remembering how much of it was read.

use std::fs::{self, File, Metadata};
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rig_home::At;
use rig_runtime::{Record, Transcripts, without_lone_surrogates};
use serde::{Deserialize, Serialize};

use crate::Result;

/// A longer line is read in pieces, none of which parses. No model takes a request this large.
const LONGEST_LINE: usize = 256 << 20;
const BUFFER: usize = 64 << 10;

/// `None` if the line is not a JSON object.
pub(crate) fn parse(format: &dyn Transcripts, line: &[u8]) -> Option<Record> {
    format.read(&without_lone_surrogates(str::from_utf8(line).ok()?))
}

/// The first `length` bytes of a file. Each line's hash covers the hash before it, so that a turn
/// costs only its own bytes, and any earlier extent can be found again in a longer file.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Extent {
    pub(crate) length: u64,
    #[serde(with = "hex")]
    pub(crate) hash: [u8; 32],
    last_line_start: u64,
    #[serde(with = "hex")]
    hash_before_last_line: [u8; 32],
}

impl Extent {
    pub(crate) fn push(&mut self, line: &[u8]) {
        (self.last_line_start, self.hash_before_last_line) = (self.length, self.hash);
        self.hash = blake3::Hasher::new_keyed(&self.hash).update(line).finalize().into();
        self.length += line.len() as u64;
    }
}

pub(crate) struct Lines {
    reader: BufReader<Box<dyn Read>>,
    path: PathBuf,
    line: Vec<u8>,
    skips_unfinished: bool,
}

impl Lines {
    pub(crate) fn new(reader: impl Read + 'static, path: &Path) -> Self {
        let reader = BufReader::with_capacity(BUFFER, Box::new(reader) as Box<dyn Read>);
        Self { reader, path: path.to_owned(), line: Vec::new(), skips_unfinished: false }
    }

    /// The next line, with its newline if it has one.
    pub(crate) fn next(&mut self) -> Result<Option<&[u8]>> {
        self.line.clear();
        while !self.line.ends_with(b"\n") && self.line.len() < LONGEST_LINE {
            let buffer = self.reader.fill_buf().at("read", &self.path)?;
            if buffer.is_empty() {
                let is_wanted = !self.skips_unfinished && !self.line.is_empty();
                return Ok(is_wanted.then_some(&self.line));
            }
            let end = memchr::memchr(b'\n', buffer).map_or(buffer.len(), |at| at + 1);
            let end = end.min(LONGEST_LINE - self.line.len());
            self.line.extend_from_slice(&buffer[..end]);
            self.reader.consume(end);
        }
        Ok(Some(&self.line))
    }

    /// Reads no further than `length`, and gives the hash if a line ends there.
    pub(crate) fn hash_at(self, length: u64) -> Result<Option<[u8; 32]>> {
        let extent = self.extent_to(length)?;
        Ok((extent.length == length).then_some(extent.hash))
    }

    /// Of the lines that begin before `length`.
    pub(crate) fn extent_to(mut self, length: u64) -> Result<Extent> {
        let mut extent = Extent::default();
        self.extend(&mut extent, length)?;
        Ok(extent)
    }

    /// Adds lines to `extent` until it is at least `length` long, or none is left.
    pub(crate) fn extend(&mut self, extent: &mut Extent, length: u64) -> Result<()> {
        while extent.length < length
            && let Some(line) = self.next()?
        {
            extent.push(line);
        }
        Ok(())
    }
}

/// One of the runtime's files, as long as it was when opened. It stays readable when deleted.
#[derive(Debug, Clone)]
pub(crate) struct LiveFile {
    file: Arc<File>,
    pub(crate) path: PathBuf,
    pub(crate) stamp: Stamp,
    /// A last line without its newline is still being written, and is left for later.
    is_growing: bool,
}

impl LiveFile {
    pub(crate) fn open(path: &Path) -> Result<Option<Self>> {
        // Opening a named pipe would wait for ever.
        let open = || fs::metadata(path)?.is_file().then(|| File::open(path)).transpose();
        let file = match open() {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                None
            }
            opened => opened.at("open", path)?,
        };
        let Some(file) = file else { return Ok(None) };
        let stamp = Stamp::from(file.metadata().at("read", path)?);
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
        let lines = Lines::new(self.bytes_from(start)?, &self.path);
        Ok(Lines { skips_unfinished: self.is_growing, ..lines })
    }

    /// The last line ends at `end`, even if the file's goes on.
    pub(crate) fn lines_up_to(&self, end: u64) -> Result<Lines> {
        Ok(Lines::new(self.bytes_from(0)?.take(end), &self.path))
    }

    /// Fewer if the file ends first.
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

    /// Whether the extent's last line is where it was. Cheap, and blind to damage before it.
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
pub(crate) fn plain(path: &Path) -> PathBuf {
    if is_compressed(path) { path.with_extension("") } else { path.to_owned() }
}

/// Tells that a file or folder has changed, without reading it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Stamp {
    pub(crate) inode: (u64, u64),
    pub(crate) length: u64,
    changed: jiff::Timestamp,
}

impl Stamp {
    pub(crate) fn of(path: &Path) -> Option<Self> {
        fs::metadata(path).ok().map(Self::from)
    }

    pub(crate) fn age(&self) -> jiff::SignedDuration {
        jiff::Timestamp::now().duration_since(self.changed).abs()
    }
}

impl From<Metadata> for Stamp {
    fn from(metadata: Metadata) -> Self {
        let changed = jiff::Timestamp::new(metadata.ctime(), metadata.ctime_nsec() as i32);
        let inode = (metadata.dev(), metadata.ino());
        Self { inode, length: metadata.len(), changed: changed.unwrap_or_default() }
    }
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
        self.0.read(buffer).or_else(|error| error.raw_os_error().map_or(Ok(0), |_| Err(error)))
    }
}
