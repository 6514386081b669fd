//! Writes folders that are whole or absent: draft beside the target, validate, sync, rename.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use jsonschema::Validator;
use rig_home::{At, crash_point, create_private_dir, remove_tree, sync_dir};
use rig_model::{Message, Redactor};
use serde::Serialize;
use tempfile::TempDir;

use crate::{
    INSTRUCTIONS, LATEST, PACKET, Packet, PacketError, RECEIPT, Receipt, SUMMARY, Summary, TOUCHED,
    TRANSCRIPT, digest, render, schema,
};
use rig_model::packet::{Omitted, WholeTranscript};

pub(crate) const DRAFT_PREFIX: &str = ".draft-";
const SEATS_PER_THREAD: usize = 8;

/// Hands each message of a conversation, oldest first, to the function that it is given.
pub type FullTranscript<'a> = &'a mut dyn FnMut(&mut dyn FnMut(Message)) -> io::Result<()>;

/// Does the set-up of the first [`publish`], for a thread that has time to spare before it.
pub fn warm_up() {
    Redactor::warm_up();
    LazyLock::force(&schema::SUMMARY);
    LazyLock::force(&schema::RECEIPT);
}

/// Gives each seat's folder its `receipt.json` and `packet/`, on disk before this returns.
/// Gives the receipts' digests, in order.
pub fn publish(
    seats: &[(PathBuf, Receipt, Packet)],
    redactor: &Redactor,
) -> Result<Vec<String>, PacketError> {
    let changed_folders = make_room(seats.iter().map(|(folder, ..)| folder.as_path()))?;
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let share = seats.len().div_ceil(threads).max(SEATS_PER_THREAD);
    let draft_all = |share: &[(PathBuf, Receipt, Packet)]| -> Vec<_> {
        let draft = |(folder, receipt, packet): &(PathBuf, Receipt, Packet)| {
            draft_seat(folder, receipt, packet, redactor)
        };
        share.iter().map(draft).collect()
    };
    let drafted = std::thread::scope(|scope| {
        let threads: Vec<_> = seats.chunks(share).map(|it| scope.spawn(|| draft_all(it))).collect();
        let joined = threads.into_iter().map(|thread| thread.join());
        joined
            .flat_map(|drafts| drafts.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect::<Result<Vec<_>, _>>()
    })?;
    let (drafts, digests) = drafted.into_iter().unzip();
    commit(drafts, &changed_folders)?;
    Ok(digests)
}

/// Writes a packet by itself to a folder that must not exist.
pub fn write_packet(
    target: &Path,
    packet: &Packet,
    redactor: &Redactor,
    transcript: Option<FullTranscript>,
) -> Result<Summary, PacketError> {
    let changed_folders = make_room([target])?;
    let mut draft = Draft::beside(target)?;
    let mut summary = packet.finished_summary(redactor);
    if let Some(messages) = transcript {
        draft.write_transcript(messages, redactor, &mut summary)?;
    }
    draft.write_packet(Path::new(""), packet, &mut summary, redactor)?;
    commit(vec![draft], &changed_folders)?;
    Ok(summary)
}

/// Removes the drafts that a crash left in an attempt's folder. The caller holds the rig's lock.
pub fn sweep(attempt: &Path) -> Result<(), PacketError> {
    let entries = match fs::read_dir(attempt) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        entries => entries.at("read", attempt)?,
    };
    for entry in entries.flatten() {
        let path = entry.path();
        match entry.file_name().to_string_lossy().starts_with(DRAFT_PREFIX) {
            true if path.is_dir() => remove_tree(&path)?,
            true => fs::remove_file(&path).at("remove", &path)?,
            false => {}
        }
    }
    Ok(())
}

fn draft_seat(
    folder: &Path,
    receipt: &Receipt,
    packet: &Packet,
    redactor: &Redactor,
) -> Result<(Draft, String), PacketError> {
    let mut draft = Draft::beside(folder)?;
    draft.add(Path::new(PACKET), |path| fs::create_dir(path))?;
    let mut receipt = receipt.clone();
    let mut summary = packet.finished_summary(redactor);
    receipt.packet_files = draft.write_packet(Path::new(PACKET), packet, &mut summary, redactor)?;
    crash_point("packet.written");
    receipt.redact(redactor);
    let bytes = validated(&receipt, &schema::RECEIPT, folder)?;
    draft.add(Path::new(RECEIPT), |path| fs::write(path, &bytes))?;
    Ok((draft, digest(&bytes)))
}

/// Makes the targets' parents. Gives the folders that gain a name, and so need a sync.
fn make_room<'a>(
    targets: impl IntoIterator<Item = &'a Path>,
) -> Result<BTreeSet<&'a Path>, PacketError> {
    let mut changed = BTreeSet::new();
    for target in targets {
        refuse_existing(target)?;
        let mut folder = parent(target);
        while changed.insert(folder) && !folder.exists() {
            folder = parent(folder);
        }
    }
    changed.iter().try_for_each(|folder| create_private_dir(folder))?;
    Ok(changed)
}

fn refuse_existing(target: &Path) -> Result<(), PacketError> {
    if target.symlink_metadata().is_ok() { Err(PacketError::Exists(target.into())) } else { Ok(()) }
}

fn commit(drafts: Vec<Draft>, changed_folders: &BTreeSet<&Path>) -> Result<(), PacketError> {
    crash_point("packet.drafted");
    let written: Vec<_> = drafts.iter().flat_map(|draft| draft.written.clone()).collect();
    if let Some(first) = drafts.first() {
        rig_host::process::sync_files(&written).at("sync", parent(&first.target))?;
    }
    crash_point("packet.synced");
    for mut draft in drafts {
        // Should a rival win the race after this look, its folder is not empty and the rename fails.
        refuse_existing(&draft.target)?;
        fs::rename(draft.folder.path(), &draft.target).at("create", &draft.target)?;
        draft.folder.disable_cleanup(true);
        crash_point("packet.renamed");
    }
    Ok(changed_folders.iter().try_for_each(|folder| sync_dir(folder))?)
}

/// Removed if it is dropped before it is committed.
struct Draft {
    folder: TempDir,
    target: PathBuf,
    written: Vec<PathBuf>,
}

impl Draft {
    fn beside(target: &Path) -> Result<Self, PacketError> {
        let mut builder = tempfile::Builder::new();
        builder.prefix(DRAFT_PREFIX).permissions(fs::Permissions::from_mode(0o700));
        let folder = builder.tempdir_in(parent(target)).at("create", target)?;
        Ok(Self { written: vec![folder.path().to_owned()], folder, target: target.to_owned() })
    }

    fn add(
        &mut self,
        name: &Path,
        create: impl FnOnce(&Path) -> io::Result<()>,
    ) -> Result<(), PacketError> {
        let path = self.folder.path().join(name);
        create(&path).at("write", &self.target.join(name))?;
        self.written.push(path);
        Ok(())
    }

    /// Gives each file's hash by its name.
    fn write_packet(
        &mut self,
        within: &Path,
        packet: &Packet,
        summary: &mut Summary,
        redactor: &Redactor,
    ) -> Result<BTreeMap<String, String>, PacketError> {
        let texts = [
            (INSTRUCTIONS, render::instructions(packet, summary, redactor)),
            (LATEST, render::latest_transcript(&packet.digest, redactor)),
            (TOUCHED, render::touched_files(&packet.digest, redactor)),
        ];
        texts.iter().for_each(|(_, text)| note_redactions(text, summary));
        let summary = validated(summary, &schema::SUMMARY, &self.target)?;
        let texts = texts.iter().map(|(name, text)| (*name, text.as_bytes()));
        let mut hashes = BTreeMap::new();
        for (name, bytes) in texts.chain([(SUMMARY, summary.as_slice())]) {
            self.add(&within.join(name), |path| fs::write(path, bytes))?;
            hashes.insert(name.to_owned(), digest(bytes));
        }
        Ok(hashes)
    }

    fn write_transcript(
        &mut self,
        messages: FullTranscript,
        redactor: &Redactor,
        summary: &mut Summary,
    ) -> Result<(), PacketError> {
        let mut lines = render::TRANSCRIPT_HEAD.lines().count();
        self.add(Path::new(TRANSCRIPT), |path| {
            let mut file = BufWriter::new(File::create(path)?);
            let mut written = file.write_all(render::TRANSCRIPT_HEAD.as_bytes());
            messages(&mut |message| {
                if written.is_ok() {
                    let text = render::message(&message, redactor);
                    note_redactions(&text, summary);
                    lines += text.lines().count();
                    written = file.write_all(text.as_bytes());
                }
            })?;
            written.and_then(|()| file.flush())
        })?;
        let path = Some(TRANSCRIPT.to_owned());
        summary.full_transcript = Some(WholeTranscript { path, line_count: Some(lines) });
        Ok(())
    }
}

fn note_redactions(text: &str, summary: &mut Summary) {
    if !summary.omitted_classes.contains(&Omitted::Secrets) && text.contains(rig_model::REDACTED) {
        summary.omitted_classes.push(Omitted::Secrets);
    }
}

/// Validates the very bytes that will be written.
fn validated(
    document: &impl Serialize,
    schema: &Validator,
    target: &Path,
) -> Result<Vec<u8>, PacketError> {
    let bytes = json(document).at("write", target)?;
    let read_back = serde_json::from_slice(&bytes).map_err(io::Error::from).at("write", target)?;
    match schema::violations(schema, &read_back) {
        violations if violations.is_empty() => Ok(bytes),
        violations => Err(PacketError::Refused { path: target.to_owned(), violations }),
    }
}

pub(crate) fn json(document: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut bytes = serde_json::to_vec_pretty(document)?;
    bytes.push(b'\n');
    Ok(bytes)
}

pub(crate) fn parent(path: &Path) -> &Path {
    match path.parent() {
        Some(folder) if folder != Path::new("") => folder,
        _ => Path::new("."),
    }
}
