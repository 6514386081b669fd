//! The vault's file format: the bytes of one file, as frames that are only ever appended.
//!
//! ```text
//! "RIGV"  version  start  label length  data length   little-endian: u32, then three u64
//! label                                               JSON: all that is known up to this frame
//! data                                                zstd: the file's bytes from `start` on
//! checksum  frame length                              BLAKE3 of the above; u64
//! ```
//!
//! The last frame's label describes the whole pack, and is found from the end without a scan. A
//! kill can only tear the last frame, which is then ignored and written over.

use std::fs::File;
use std::io::{self, Cursor, ErrorKind, Read};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use rig_home::{At, crash_point, create_private_dir, sync_dir};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::TempPath;

use crate::lines::{Extent, Lines, LiveFile};
use crate::{HistoryError, Result};

const MAGIC: &[u8; 4] = b"RIGV";
const VERSION: u32 = 1;
const HEAD: usize = 32;
const FOOT: usize = blake3::OUT_LEN + 8;
/// A frame ends with the line that takes it past this many bytes.
const FRAME_TARGET: usize = 1 << 20;
const COMPRESSION_LEVEL: i32 = 3;
/// The size of zstd's output for no input.
const EMPTY_DATA: u64 = 9;
/// No frame is longer, so a damaged length is never allocated.
const LONGEST_FRAME: u64 = 300 << 20;

pub(crate) trait Label: Serialize + DeserializeOwned {
    fn extent(&self) -> &Extent;
}

#[derive(Debug, Clone)]
pub(crate) struct Pack {
    pub(crate) path: PathBuf,
    /// Where its last whole frame ends.
    end: u64,
    /// What is read in place of all its frames, if some of those are damaged.
    salvage: Option<Vec<Piece>>,
}

#[derive(Debug, Clone)]
pub(crate) enum Piece {
    /// Sound frames, by their place in the pack.
    Frames(Range<u64>),
    /// The bytes of the runtime's own file that damaged frames held.
    FromDisk(LiveFile, Range<u64>),
}

/// A frame that has its checksum.
pub(crate) struct SoundFrame {
    pub(crate) place: Range<u64>,
    /// Where in the runtime's file its bytes begin.
    pub(crate) start: u64,
    pub(crate) extent: Extent,
}

#[derive(serde::Deserialize)]
struct AnyLabel {
    extent: Extent,
}

impl Pack {
    /// `None` if it is gone or has no whole frame.
    pub(crate) fn open<L: Label>(path: &Path) -> Result<Option<(Self, L)>> {
        let file = match File::open(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            opened => opened.at("open", path)?,
        };
        let Some(last) = last_frame(&file).at("read", path)? else { return Ok(None) };
        if last.version() > VERSION {
            return Err(HistoryError::VaultNewer(path.to_owned()));
        }
        let pack = Self { path: path.to_owned(), end: last.end, salvage: None };
        Ok(last.label().map(|label| (pack, label)))
    }

    pub(crate) fn salvaged(path: &Path, pieces: Vec<Piece>) -> Self {
        Self { path: path.to_owned(), end: 0, salvage: Some(pieces) }
    }

    pub(crate) fn is_salvaged(&self) -> bool {
        self.salvage.is_some()
    }

    /// Whether it ends in a part of a frame that was to hold more of the runtime's file.
    pub(crate) fn ends_in_torn_lines(&self) -> Result<bool> {
        let file = File::open(&self.path).at("open", &self.path)?;
        let mut torn = Frame { bytes: vec![0; HEAD], end: self.end };
        let has_head = read_at(&file, &mut torn.bytes, self.end).at("read", &self.path)?;
        Ok(has_head && torn.bytes.starts_with(MAGIC) && torn.number(24) > EMPTY_DATA)
    }

    /// Whether every frame is there, in order, and has its checksum. Decompresses nothing.
    pub(crate) fn is_sound(&self) -> Result<bool> {
        let file = File::open(&self.path).at("open", &self.path)?;
        let (mut offset, mut length) = (0, 0);
        while offset < self.end {
            let frame = Frame::read(&file, offset, self.end).at("read", &self.path)?;
            let frame = frame.filter(|frame| frame.number(8) == length);
            let Some((end, label)) = frame.and_then(|it| Some((it.end, it.label::<AnyLabel>()?)))
            else {
                return Ok(false);
            };
            (offset, length) = (end, label.extent.length);
        }
        Ok(true)
    }

    /// Fails at the first damaged frame.
    pub(crate) fn lines(&self) -> Result<Lines> {
        let all = [Piece::Frames(0..self.end)];
        let mut bytes: Box<dyn Read> = Box::new(io::empty());
        for piece in self.salvage.as_deref().unwrap_or(&all) {
            bytes = match piece {
                Piece::Frames(Range { start, end }) => {
                    let file = File::open(&self.path).at("open", &self.path)?;
                    let frame = Box::new(io::empty());
                    Box::new(bytes.chain(Unpacked { file, offset: *start, end: *end, frame }))
                }
                Piece::FromDisk(live, Range { start, end }) => {
                    Box::new(bytes.chain(live.bytes_from(*start)?.take(end - start)))
                }
            };
        }
        Ok(Lines::new(bytes, &self.path))
    }
}

/// Every frame of a pack that has its checksum, in order. A pack that is gone has none.
pub(crate) fn sound_frames(path: &Path) -> Result<Vec<SoundFrame>> {
    let file = match File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        opened => opened.at("open", path)?,
    };
    let (size, mut frames) = (file.metadata().at("read", path)?.len(), Vec::new());
    let mut offset = 0;
    while let Some(frame) = next_frame(&file, offset, size).at("read", path)? {
        offset = frame.end;
        let place = frame.end - (frame.bytes.len() + FOOT) as u64..frame.end;
        if let Some(AnyLabel { extent }) = frame.label() {
            frames.push(SoundFrame { place, start: frame.number(8), extent });
        }
    }
    Ok(frames)
}

struct Frame {
    /// Without the foot.
    bytes: Vec<u8>,
    end: u64,
}

impl Frame {
    /// `None` unless a whole frame with its checksum lies between the two offsets.
    fn read(file: &File, offset: u64, limit: u64) -> io::Result<Option<Self>> {
        let mut frame = Self { bytes: vec![0; HEAD], end: offset };
        if !read_at(file, &mut frame.bytes, offset)? || !frame.bytes.starts_with(MAGIC) {
            return Ok(None);
        }
        let parts = [frame.number(16), frame.number(24), (HEAD + FOOT) as u64];
        let length = parts.into_iter().fold(0, u64::saturating_add);
        if length > LONGEST_FRAME.min(limit.saturating_sub(offset)) {
            return Ok(None);
        }
        frame.bytes.resize(length as usize, 0);
        frame.end += length;
        let is_read = read_at(file, &mut frame.bytes, offset)?;
        let found = frame.bytes.split_off(length as usize - FOOT);
        Ok((is_read && found == foot(&frame.bytes)).then_some(frame))
    }

    fn number(&self, at: usize) -> u64 {
        self.bytes[at..].first_chunk().map_or(0, |bytes| u64::from_le_bytes(*bytes))
    }

    fn version(&self) -> u32 {
        (self.number(0) >> 32) as u32
    }

    fn label<L: DeserializeOwned>(&self) -> Option<L> {
        serde_json::from_slice(&self.bytes[HEAD..][..self.number(16) as usize]).ok()
    }
}

fn foot(frame: &[u8]) -> Vec<u8> {
    [&blake3::hash(frame).as_bytes()[..], &((frame.len() + FOOT) as u64).to_le_bytes()].concat()
}

/// `false` if the file ends first.
fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<bool> {
    match file.read_exact_at(buffer, offset) {
        Err(error) if error.kind() == ErrorKind::UnexpectedEof => Ok(false),
        read => read.map(|()| true),
    }
}

fn last_frame(file: &File) -> io::Result<Option<Frame>> {
    let (size, mut length) = (file.metadata()?.len(), [0; 8]);
    if read_at(file, &mut length, size.saturating_sub(8))?
        && let Some(offset) = size.checked_sub(u64::from_le_bytes(length))
        && let Some(frame) = Frame::read(file, offset, size)?.filter(|frame| frame.end == size)
    {
        return Ok(Some(frame));
    }
    let mut last: Option<Frame> = None;
    while let Some(frame) = next_frame(file, last.as_ref().map_or(0, |last| last.end), size)? {
        last = Some(frame);
    }
    Ok(last)
}

/// The first sound frame that begins at `offset` or, past damage, after it.
fn next_frame(file: &File, mut offset: u64, size: u64) -> io::Result<Option<Frame>> {
    if let Some(frame) = Frame::read(file, offset, size)? {
        return Ok(Some(frame));
    }
    while offset + (HEAD as u64) < size {
        let mut window = vec![0; (size - offset).min(FRAME_TARGET as u64) as usize];
        if !read_at(file, &mut window, offset)? {
            break;
        }
        for at in memchr::memmem::find_iter(&window, MAGIC) {
            if let Some(frame) = Frame::read(file, offset + at as u64, size)? {
                return Ok(Some(frame));
            }
        }
        // Windows overlap, so that none splits a frame's first word.
        offset += (window.len() - MAGIC.len()) as u64;
    }
    Ok(None)
}

struct Unpacked {
    file: File,
    offset: u64,
    end: u64,
    /// Unpacked as it is read, since one line can make a frame very long.
    frame: Box<dyn Read>,
}

impl Read for Unpacked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.frame.read(buffer)?;
            if count > 0 || buffer.is_empty() || self.offset == self.end {
                return Ok(count);
            }
            let frame = Frame::read(&self.file, self.offset, self.end)?;
            let frame = frame.ok_or_else(|| io::Error::other("a frame is damaged"))?;
            let start = HEAD as u64 + frame.number(16);
            let mut data = Cursor::new(frame.bytes);
            data.set_position(start);
            self.frame = Box::new(zstd::Decoder::with_buffer(data)?.take(LONGEST_FRAME));
            self.offset = frame.end;
        }
    }
}

/// Adds frames to a pack. A new pack gets its name only in [`PackWriter::finish`].
pub(crate) struct PackWriter {
    pack: Pack,
    file: File,
    draft: Option<TempPath>,
    pending: Vec<u8>,
}

impl PackWriter {
    pub(crate) fn create(path: &Path) -> Result<Self> {
        let folder = path.parent().unwrap_or(path);
        if !folder.exists() {
            create_private_dir(folder)?;
            folder.ancestors().skip(1).take(2).try_for_each(sync_dir)?;
        }
        let (file, draft) = draft_in(folder, "draft")?.into_parts();
        let pack = Pack { path: path.to_owned(), end: 0, salvage: None };
        Ok(Self { pack, file, draft: Some(draft), pending: Vec::new() })
    }

    pub(crate) fn append(pack: &Pack) -> Result<Self> {
        let file = File::options().write(true).open(&pack.path).at("open", &pack.path)?;
        file.set_len(pack.end).at("write", &pack.path)?;
        Ok(Self { pack: pack.clone(), file, draft: None, pending: Vec::new() })
    }

    /// `label` already counts the line.
    pub(crate) fn push(&mut self, line: &[u8], label: &impl Label) -> Result<()> {
        self.pending.extend_from_slice(line);
        if self.pending.len() < FRAME_TARGET { Ok(()) } else { self.write_frame(label) }
    }

    pub(crate) fn finish(mut self, label: &impl Label) -> Result<Pack> {
        self.write_frame(label)?;
        let path = &self.pack.path;
        crash_point("vault.written");
        self.file.sync_data().at("sync", path)?;
        if let Some(draft) = self.draft {
            draft.persist(path).map_err(io::Error::from).at("write", path)?;
            sync_dir(path.parent().unwrap_or(path))?;
        }
        crash_point("vault.synced");
        Ok(self.pack)
    }

    fn write_frame(&mut self, label: &impl Label) -> Result<()> {
        let encode = || {
            let start = label.extent().length - self.pending.len() as u64;
            let label = serde_json::to_vec(label)?;
            let data = zstd::bulk::compress(&self.pending, COMPRESSION_LEVEL)?;
            let numbers = [start, label.len() as u64, data.len() as u64].map(u64::to_le_bytes);
            let head = [MAGIC, &VERSION.to_le_bytes(), numbers.as_flattened()].concat();
            let mut frame = [head, label, data].concat();
            frame.extend(foot(&frame));
            self.file.write_all_at(&frame, self.pack.end)?;
            io::Result::Ok(frame.len() as u64)
        };
        self.pack.end += encode().at("write", &self.pack.path)?;
        self.pending.clear();
        Ok(())
    }
}

/// A private temporary file with a fixed name, so that one left by a kill is not left for ever.
pub(crate) fn draft_in(folder: &Path, name: &str) -> Result<tempfile::NamedTempFile> {
    let name = format!(".rig-{name}");
    let _ = std::fs::remove_file(folder.join(&name));
    let draft = tempfile::Builder::new().prefix(&name).rand_bytes(0).tempfile_in(folder);
    Ok(draft.at("write in", folder)?)
}
