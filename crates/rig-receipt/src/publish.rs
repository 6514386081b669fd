//! Writes receipts and packets, each validated against its schema first.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use jsonschema::Validator;
use rig_home::{At, cpu_count, crash_point, in_parallel};
use rig_model::packet::{Omitted, Summary, WholeTranscript};
use rig_model::receipt::Receipt;
use rig_model::{Redactor, TranscriptMessage};
use serde::Serialize;

use crate::error::PacketError;
use crate::json::to_json;
use crate::layout::{INSTRUCTIONS, LATEST, PACKET, RECEIPT, SUMMARY, TOUCHED, TRANSCRIPT};
use crate::packet::Packet;
use crate::staging::{StagedFolder, commit, prepare_parents};
use crate::tampering::digest;
use crate::{render, schema};

/// Fewer seats than this are not worth another thread.
const SEATS_PER_THREAD: usize = 8;

/// Calls its argument with each message of a conversation, oldest first.
pub type FullTranscript<'a> =
    &'a mut dyn FnMut(&mut dyn FnMut(TranscriptMessage)) -> io::Result<()>;

/// Compiles the schemas and redaction patterns ahead of time, so that the first [`publish`] is fast.
pub fn warm_up() {
    Redactor::warm_up();
    LazyLock::force(&schema::SUMMARY);
    LazyLock::force(&schema::RECEIPT);
}

/// Writes `receipt.json` and `packet/` in each seat's folder, and has them on disk before it
/// returns. Returns the receipts' digests, in order.
pub fn publish(
    seats: &[(PathBuf, Receipt, Packet)],
    redactor: &Redactor,
) -> Result<Vec<String>, PacketError> {
    let changed_folders = prepare_parents(seats.iter().map(|(folder, ..)| folder.as_path()))?;
    let threads = cpu_count().min(seats.len().div_ceil(SEATS_PER_THREAD));
    let staged = in_parallel(seats, threads, |(folder, receipt, packet)| {
        stage_seat(folder, receipt, packet, redactor)
    });
    let (folders, digests) = staged.into_iter().collect::<Result<_, _>>()?;
    commit(folders, &changed_folders)?;
    Ok(digests)
}

/// Writes a packet by itself to a folder that must not exist.
pub fn write_packet(
    target: &Path,
    packet: &Packet,
    redactor: &Redactor,
    transcript: Option<FullTranscript>,
) -> Result<Summary, PacketError> {
    let changed_folders = prepare_parents([target])?;
    let mut staged = StagedFolder::beside(target)?;
    let mut summary = packet.finished_summary(redactor);
    if let Some(messages) = transcript {
        stage_transcript(&mut staged, messages, redactor, &mut summary)?;
    }
    stage_packet(&mut staged, Path::new(""), packet, &mut summary, redactor)?;
    commit(vec![staged], &changed_folders)?;
    Ok(summary)
}

fn stage_seat(
    folder: &Path,
    receipt: &Receipt,
    packet: &Packet,
    redactor: &Redactor,
) -> Result<(StagedFolder, String), PacketError> {
    let mut staged = StagedFolder::beside(folder)?;
    staged.add(Path::new(PACKET), |path| fs::create_dir(path))?;
    let mut receipt = receipt.clone();
    let mut summary = packet.finished_summary(redactor);
    receipt.packet_files =
        stage_packet(&mut staged, Path::new(PACKET), packet, &mut summary, redactor)?;
    crash_point("packet.written");
    receipt.redact(redactor);
    let bytes = validated(&receipt, &schema::RECEIPT, folder)?;
    staged.add(Path::new(RECEIPT), |path| fs::write(path, &bytes))?;
    Ok((staged, digest(&bytes)))
}

/// Returns each file's hash by its name.
fn stage_packet(
    staged: &mut StagedFolder,
    within: &Path,
    packet: &Packet,
    summary: &mut Summary,
    redactor: &Redactor,
) -> Result<BTreeMap<String, String>, PacketError> {
    let texts = [
        (INSTRUCTIONS, render::instructions(packet, summary, redactor)),
        (LATEST, render::latest_transcript(&packet.overview, redactor)),
        (TOUCHED, render::touched_files(&packet.overview, redactor)),
    ];
    texts.iter().for_each(|(_, text)| note_redactions(text, summary));
    let summary = validated(summary, &schema::SUMMARY, staged.target())?;
    let texts = texts.iter().map(|(name, text)| (*name, text.as_bytes()));
    let mut hashes = BTreeMap::new();
    for (name, bytes) in texts.chain([(SUMMARY, summary.as_slice())]) {
        staged.add(&within.join(name), |path| fs::write(path, bytes))?;
        hashes.insert(name.to_owned(), digest(bytes));
    }
    Ok(hashes)
}

fn stage_transcript(
    staged: &mut StagedFolder,
    messages: FullTranscript,
    redactor: &Redactor,
    summary: &mut Summary,
) -> Result<(), PacketError> {
    let mut lines = render::TRANSCRIPT_HEAD.lines().count();
    staged.add(Path::new(TRANSCRIPT), |path| {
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
    let bytes = to_json(document).at("write", target)?;
    let read_back = serde_json::from_slice(&bytes).map_err(io::Error::from).at("write", target)?;
    match schema::violations(schema, &read_back) {
        violations if violations.is_empty() => Ok(bytes),
        violations => Err(PacketError::Refused { path: target.to_owned(), violations }),
    }
}
