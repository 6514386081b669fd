//! AES-256-GCM for secrets and launch environments, under a key kept outside `RIG_HOME`.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use aes_gcm::aead::{Aead, KeyInit};
use aes_gcm::{Aes256Gcm, Nonce};
use rig_model::{ErrorCode, Explain};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{
    At, DiskError, Home, StagedFile, crash_point, create_private_dir, parent_dir, sync_dir,
};

const KEY_LENGTH: usize = 32;
const NONCE_LENGTH: usize = 12;

#[derive(Debug, thiserror::Error)]
pub enum SealError {
    #[error("the key {} is gone, so the stored secrets and launch environments cannot be read", .0.display())]
    KeyLost(PathBuf),
    #[error("the key {} is not the one that the stored secrets and launch environments were sealed with", .0.display())]
    WrongKey(PathBuf),
    #[error(transparent)]
    Disk(#[from] DiskError),
}

impl Explain for SealError {
    fn code(&self) -> &'static str {
        match self {
            Self::KeyLost(_) | Self::WrongKey(_) => ErrorCode::KeyLost.as_str(),
            Self::Disk(error) => error.code(),
        }
    }

    fn hint(&self) -> String {
        match self {
            Self::KeyLost(_) | Self::WrongKey(_) => "No conversation is lost. Put the key back, or run \
                `rig secret reset` to forget what it sealed, set your secrets again and run `rig up`."
                .to_owned(),
            Self::Disk(error) => error.hint(),
        }
    }
}

/// A nonce, then the ciphertext and its tag.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sealed(#[serde(with = "hex")] pub Vec<u8>);

pub struct Key {
    cipher: Aes256Gcm,
    path: PathBuf,
}

impl Key {
    pub fn load(home: &Home) -> Result<Self, SealError> {
        let path = home.key_file();
        let text = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Err(SealError::KeyLost(path));
            }
            read => read.at("read", &path)?,
        };
        let cipher = hex::decode(text.trim_ascii())
            .ok()
            .and_then(|key| Aes256Gcm::new_from_slice(&key).ok());
        match cipher {
            Some(cipher) => Ok(Self { cipher, path }),
            None => Err(SealError::WrongKey(path)),
        }
    }

    /// Only for a home in which nothing is sealed yet: a new key would hide that the old one is lost.
    pub fn load_or_create(home: &Home) -> Result<Self, SealError> {
        if !home.key_file().exists() {
            create_key(&home.key_file())?;
        }
        Self::load(home)
    }

    pub fn seal(&self, value: &impl Serialize) -> Result<Sealed, SealError> {
        let seal = || -> io::Result<Sealed> {
            let nonce: [u8; NONCE_LENGTH] = random()?;
            let plain = serde_json::to_vec(value)?;
            let ciphertext = self
                .cipher
                .encrypt(&Nonce::from(nonce), plain.as_slice())
                .map_err(|error| io::Error::other(error.to_string()))?;
            Ok(Sealed([nonce.as_slice(), &ciphertext].concat()))
        };
        Ok(seal().at("seal with", &self.path)?)
    }

    pub fn open<T: DeserializeOwned>(&self, sealed: &Sealed) -> Result<T, SealError> {
        let open = || {
            let (nonce, ciphertext) = sealed.0.split_first_chunk::<NONCE_LENGTH>()?;
            serde_json::from_slice(&self.cipher.decrypt(&Nonce::from(*nonce), ciphertext).ok()?)
                .ok()
        };
        open().ok_or_else(|| SealError::WrongKey(self.path.clone()))
    }
}

fn random<const N: usize>() -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(bytes)
}

fn create_key(path: &Path) -> Result<(), DiskError> {
    let folder = parent_dir(path);
    create_private_dir(folder)?;
    let write = || {
        let staged = StagedFile::new_in(folder)?;
        writeln!(staged.file(), "{}", hex::encode(random::<KEY_LENGTH>()?))?;
        staged.sync()
    };
    let synced = write().at("create", path)?;
    crash_point("key.drafted");
    if synced.create([path], "create", path)? {
        return Ok(());
    }
    // Another command has just made a key. It serves as well, once its name is on disk.
    sync_dir(folder)
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    fn home_in(folder: &Path) -> Home {
        Home::new(folder.join("state"), folder.join("config"))
    }

    #[test]
    fn a_sealed_value_opens_only_whole_and_only_with_its_key() {
        let (ours, theirs) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let key = Key::load_or_create(&home_in(ours.path())).unwrap();
        let mut sealed = key.seal(&"hunter2").unwrap();
        assert_eq!(key.open::<String>(&sealed).unwrap(), "hunter2");
        assert!(!sealed.0.windows(7).any(|bytes| bytes == b"hunter2"));
        assert_eq!(fs::metadata(&key.path).unwrap().permissions().mode() & 0o777, 0o600);

        let other_key = Key::load_or_create(&home_in(theirs.path())).unwrap();
        assert!(matches!(other_key.open::<String>(&sealed), Err(SealError::WrongKey(_))));
        sealed.0[NONCE_LENGTH] ^= 1;
        assert!(matches!(key.open::<String>(&sealed), Err(SealError::WrongKey(_))));
    }
}
