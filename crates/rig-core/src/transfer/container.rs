//! The archive's bytes: a tar file, and then one line with the BLAKE3 hash of all before it.
//!
//! ```text
//! rig-export.json
//! vault/TOKEN/NAME.pack
//! vault/TOKEN/side/NAME.pack
//! ```

use std::fs::File;
use std::io;
use std::io::{BufReader, BufWriter, Read, Seek, Write};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::Path;

use rig_home::{At, create_private_dir};
use rig_model::ConversationId;

use super::error::TransferError;
use super::manifest::Manifest;
use crate::error::Result;

const MANIFEST: &str = "rig-export.json";
const LONGEST_MANIFEST: u64 = 1 << 30;
pub(super) const SIDE: &str = "side";

fn last_line(hash: blake3::Hash) -> String {
    format!("\nblake3 {hash}\n")
}

pub(super) struct Writer<'a>(tar::Builder<Hashing<'a>>);

struct Hashing<'a>(BufWriter<&'a File>, blake3::Hasher);

impl Write for Hashing<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).inspect(|&count| {
            self.1.update(&bytes[..count]);
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

impl<'a> Writer<'a> {
    pub(super) fn begin(file: &'a File, manifest: &Manifest) -> io::Result<Self> {
        let mut writer =
            Self(tar::Builder::new(Hashing(BufWriter::new(file), blake3::Hasher::new())));
        let json = serde_json::to_vec(manifest)?;
        writer.add(Path::new(MANIFEST), json.len() as u64, json.as_slice()).map(|()| writer)
    }

    /// `name` is relative to the conversation's vault, which must not change meanwhile.
    pub(super) fn add_pack(
        &mut self,
        token: &ConversationId,
        name: &Path,
        pack: File,
    ) -> io::Result<()> {
        self.add(&Path::new("vault").join(token.as_str()).join(name), pack.metadata()?.len(), pack)
    }

    fn add(&mut self, path: &Path, length: u64, bytes: impl Read) -> io::Result<()> {
        let mut header = tar::Header::new_gnu();
        header.set_size(length);
        header.set_mode(0o600);
        self.0.append_data(&mut header, path, bytes.take(length))
    }

    pub(super) fn finish(self) -> io::Result<()> {
        let Hashing(mut file, hasher) = self.0.into_inner()?;
        file.write_all(last_line(hasher.finalize()).as_bytes())?;
        file.into_inner()?.sync_all()
    }
}

/// Verifies the archive, and then puts each conversation's packs in `vaults/TOKEN`.
pub(super) fn unpack(path: &Path, vaults: &Path) -> Result<Manifest> {
    let damaged = |error: io::Error| TransferError::ArchiveDamaged(error.to_string());
    let mut archive = tar::Archive::new(BufReader::new(open_verified(path)?));
    let mut entries = archive.entries().map_err(damaged)?;
    let mut json = Vec::new();
    if let Some(first) = entries.next() {
        first.and_then(|it| it.take(LONGEST_MANIFEST).read_to_end(&mut json)).map_err(damaged)?;
    }
    let manifest = Manifest::read(&json)?;
    for entry in entries {
        let mut entry = entry.map_err(damaged)?;
        let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        let target = name.strip_prefix("vault/").filter(|it| is_pack(it, &manifest));
        let Some(target) = target.filter(|_| entry.header().entry_type().is_file()) else {
            return Err(TransferError::ArchiveEscapes(name).into());
        };
        let target = vaults.join(target);
        create_private_dir(target.parent().unwrap_or(vaults))?;
        let file = File::options().write(true).create_new(true).mode(0o600).open(&target);
        file.and_then(|mut file| io::copy(&mut entry, &mut file)).at("write", &target)?;
    }
    Ok(manifest)
}

fn is_pack(name: &str, manifest: &Manifest) -> bool {
    let parts: Vec<_> = name.split('/').collect();
    let ([token, file] | [token, SIDE, file]) = parts[..] else { return false };
    file.ends_with(".pack") && manifest.conversations.iter().any(|it| it.token.as_str() == token)
}

/// Gives the tar file.
fn open_verified(path: &Path) -> Result<impl Read + use<>> {
    // Opening a pipe could wait for ever.
    if !path.metadata().at("read", path)?.is_file() {
        return Err(TransferError::NotAnArchive(path.to_owned()).into());
    }
    let mut file = File::open(path).at("open", path)?;
    let mut opening = [0; MANIFEST.len()];
    if file.read_exact_at(&mut opening, 0).is_err() || opening != MANIFEST.as_bytes() {
        return Err(TransferError::NotAnArchive(path.to_owned()).into());
    }
    let mut verify = || {
        let length =
            file.metadata()?.len().saturating_sub(last_line(blake3::hash(b"")).len() as u64);
        let hash = blake3::Hasher::new().update_reader((&file).take(length))?.finalize();
        let mut rest = Vec::new();
        file.read_to_end(&mut rest)?;
        file.rewind()?;
        Ok((rest == last_line(hash).as_bytes()).then_some(length))
    };
    let length = verify().at("read", path)?;
    Ok(file.take(
        length
            .ok_or_else(|| TransferError::ArchiveDamaged("its checksum does not match".into()))?,
    ))
}
