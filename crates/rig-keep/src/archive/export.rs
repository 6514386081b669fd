//! Writes an archive, whole or not at all.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use rig_core::{Credentials, Orchestrator};
use rig_history::{Baseline, HistoryError};
use rig_home::{At, crash_point, entries, sync_dir};
use rig_model::{Explain, RigName, Seat, Token};
use rig_store::RigRecord;
use schemars::JsonSchema;
use serde::Serialize;

use super::container::{SIDE, Writer};
use super::manifest::{Holding, Manifest, Packed};
use super::secrets::Search;
use crate::{KeepError, Result, lock_vault};

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Exported {
    pub rig_name: RigName,
    pub path: PathBuf,
    pub bytes: u64,
    pub node_count: usize,
    pub conversation_count: usize,
    /// The folder of its spec, to give to `rig import --map`.
    pub project: PathBuf,
    /// The names of the secrets whose values its conversations hold.
    pub secrets: Vec<String>,
    pub warnings: Vec<String>,
}

pub struct ExportRequest<'a> {
    pub target: &'a Path,
    pub may_replace: bool,
    /// Whether conversations that hold secrets may travel.
    pub with_secrets: bool,
}

/// The rig may be running: the archive then holds each conversation as far as it has got.
pub fn export(
    rigs: &Orchestrator,
    rig: RigRecord,
    request: &ExportRequest<'_>,
) -> Result<Exported> {
    let ExportRequest { target, may_replace, with_secrets } = *request;
    let path = std::path::absolute(target).at("find", target)?;
    if !may_replace && path.symlink_metadata().is_ok() {
        return Err(KeepError::FileExists(path));
    }
    let folder = path.parent().unwrap_or(&path);
    let draft = tempfile::NamedTempFile::new_in(folder).at("write in", folder)?;

    let mut warnings = rigs.snapshot(&rig.name)?.warnings;
    let _lock = rigs.lock(&rig.name)?;
    let manifest = describe(rigs, rig, &mut warnings)?;
    let mut writer = Writer::begin(draft.as_file(), &manifest).at("write", &path)?;
    let search = match rigs.credentials() {
        Ok(credentials) => Search::new(&credentials),
        // Conversations are not sealed, so a lost key must not keep a person from taking them away.
        Err(error) if with_secrets && error.code() == "key_lost" => {
            warnings.push(format!("its conversations were not searched for secrets: {error}"));
            Search::new(&Credentials::default())
        }
        Err(error) => return Err(error.into()),
    };
    let mut secrets = BTreeSet::new();
    for Packed { token, .. } in &manifest.conversations {
        let (_lock, vault) = (lock_vault(&rigs.home, token)?, rigs.home.vault(token));
        let files = entries(&vault)?.into_iter().chain(entries(&vault.join(SIDE))?);
        for pack in files.filter(|file| file.extension().is_some_and(|it| it == "pack")) {
            let (name, file) =
                (pack.strip_prefix(&vault).unwrap_or(&pack), File::open(&pack).at("open", &pack)?);
            secrets.extend(search.names_in(&pack)?);
            writer.add_pack(token, name, file).at("write", &path)?;
        }
    }
    let secrets = Vec::from_iter(secrets);
    if !secrets.is_empty() {
        if !with_secrets {
            return Err(KeepError::HoldsSecrets(secrets));
        }
        warnings
            .push(format!("the archive holds, unencrypted, the values of: {}", secrets.join(", ")));
    }
    writer.finish().at("write", &path)?;
    crash_point("export.drafted");
    let file = match if may_replace { draft.persist(&path) } else { draft.persist_noclobber(&path) }
    {
        Err(failure) if failure.error.kind() == ErrorKind::AlreadyExists => {
            return Err(KeepError::FileExists(path));
        }
        published => published.map_err(|failure| failure.error).at("write", &path)?,
    };
    sync_dir(folder)?;

    let team = manifest.team;
    warnings.extend(team.seats.iter().flat_map(seat_warnings));
    Ok(Exported {
        bytes: file.metadata().at("read", &path)?.len(),
        node_count: team.seats.len(),
        conversation_count: manifest.conversations.len(),
        project: team.spec_path.parent().unwrap_or(&team.spec_path).to_owned(),
        rig_name: team.name,
        path,
        secrets,
        warnings,
    })
}

fn describe(rigs: &Orchestrator, rig: RigRecord, warnings: &mut Vec<String>) -> Result<Manifest> {
    let mut manifest = Manifest::new(rigs.store.team(&rig)?, rig.options);
    let (dropped, seats): (Vec<_>, _) =
        rigs.store.seats(Some(&rig.name))?.into_iter().partition(|seat| seat.is_dropped);
    warnings.extend(dropped.iter().filter(|seat| seat.occupant.is_some()).map(|seat| {
        format!("{} is no longer in the spec, and its conversation is left out", seat.address.seat)
    }));
    for seat in seats {
        let mut conversations = BTreeSet::new();
        for token in rigs.store.conversations_of(&seat.address)? {
            if manifest.conversations.iter().all(|packed| packed.token != token) {
                match packed(rigs, &token) {
                    Ok(packed) => manifest.conversations.push(packed),
                    Err(error) if seat.occupant.as_ref() == Some(&token) => return Err(error),
                    Err(error) => {
                        warnings
                            .push(format!("the former conversation {token} is left out: {error}"));
                        continue;
                    }
                }
            }
            conversations.insert(token);
        }
        if let Some(token) = seat.occupant.as_ref().filter(|it| !conversations.contains(it)) {
            warnings.push(format!(
                "{}: the vault has no copy of its conversation {token}",
                seat.address.seat
            ));
        }
        manifest.snapshot.push(Holding {
            seat: seat.address.seat,
            occupant: seat.occupant,
            conversations,
        });
    }
    Ok(manifest)
}

fn packed(rigs: &Orchestrator, token: &Token) -> Result<Packed> {
    let missing = || HistoryError::Missing(token.clone());
    let record = rigs.store.conversation(token)?.ok_or_else(missing)?;
    let baseline: Baseline = rigs.store.baseline(token)?;
    rigs.conversation(&record).ok_or_else(missing)?.verify_vault(&baseline)?;
    Ok(Packed {
        is_moved: record
            .place
            .variables
            .iter()
            .any(|(name, value)| name != "HOME" && value.is_some()),
        token: record.token,
        runtime: record.runtime,
        config_dir: record.place.config_dir,
        was_busy: record.was_busy,
        fingerprints: baseline.fingerprints(),
    })
}

/// What a person may not expect to travel, or to stay behind.
fn seat_warnings(seat: &Seat) -> Vec<String> {
    let credentials = Credentials::of_spec(seat);
    let names: BTreeSet<_> = credentials.named().map(|(name, _)| name).collect();
    let literal = names.into_iter().map(|name| {
        format!("the spec spells out the value of {name}, so the archive holds it; `rig secret set` keeps one out")
    });
    let worktree =
        seat.worktree.then(|| "its worktree is not in the archive; push its branch".to_owned());
    literal.chain(worktree).map(|warning| format!("{}: {warning}", seat.id)).collect()
}
