//! Reads any source of bytes line by line.

use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use rig_home::At;
use rig_runtime::{Record, Transcripts, without_lone_surrogates};

use crate::error::Result;
use crate::file::extent::Extent;

/// A longer line is read in pieces, none of which parses. No model takes a request this large.
const LONGEST_LINE: usize = 256 << 20;
const BUFFER: usize = 64 << 10;

/// `None` if the line is not a JSON object.
pub(crate) fn parse_line(format: &dyn Transcripts, line: &[u8]) -> Option<Record> {
    format.read(&without_lone_surrogates(str::from_utf8(line).ok()?))
}

pub(crate) struct Lines {
    reader: BufReader<Box<dyn Read>>,
    path: PathBuf,
    line: Vec<u8>,
    /// Whether a last line without its newline is left out.
    pub(super) skips_unfinished: bool,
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
                if self.skips_unfinished || self.line.is_empty() {
                    return Ok(None);
                }
                break;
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

    /// The extent of the lines that begin before `length`.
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
