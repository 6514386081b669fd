//! Writes an archive, whole or not at all.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use rig_history::{Baseline, HistoryError};
use rig_home::{At, crash_point, entries, sync_dir};
use rig_model::{Content, RigName, Seat, Token};
use rig_orchestrator::Orchestrator;
use rig_store::RigRecord;
use schemars::JsonSchema;
use serde::Serialize;

use super::container::{SIDE, Writer};
use super::manifest::{Holding, Manifest, Packed};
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
    pub warnings: Vec<String>,
}

/// The rig may be running: the archive then holds each conversation as far as it has got.
pub fn export(
    rigs: &Orchestrator,
    rig: RigRecord,
    target: &Path,
    may_replace: bool,
) -> Result<Exported> {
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
    for Packed { token, .. } in &manifest.conversations {
        let (_lock, vault) = (lock_vault(&rigs.home, token)?, rigs.home.vault(token));
        let files = entries(&vault)?.into_iter().chain(entries(&vault.join(SIDE))?);
        for pack in files.filter(|file| file.extension().is_some_and(|it| it == "pack")) {
            let (name, file) =
                (pack.strip_prefix(&vault).unwrap_or(&pack), File::open(&pack).at("open", &pack)?);
            writer.add_pack(token, name, file).at("write", &path)?;
        }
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
    let mut values: Vec<_> =
        seat.env.0.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
    for resource in &seat.resources {
        if let Content::McpServer { definition } = &resource.content {
            let maps = ["env", "headers"].into_iter().filter_map(|key| definition[key].as_object());
            values.extend(
                maps.flatten().filter_map(|(name, value)| Some((name.as_str(), value.as_str()?))),
            );
        }
    }
    let is_literal_secret = |(name, value): &(&str, &str)| {
        let words = ["KEY", "TOKEN", "SECRET", "PASSW", "AUTH", "CREDENTIAL"];
        words.iter().any(|word| name.to_uppercase().contains(word))
            && !value.is_empty()
            && !value.contains("${")
    };
    let literal = values.into_iter().filter(is_literal_secret).map(|(name, _)| {
        format!("the spec spells out the value of {name}, so the archive holds it; `rig secret set` keeps one out")
    });
    let worktree =
        seat.worktree.then(|| "its worktree is not in the archive; push its branch".to_owned());
    literal.chain(worktree).map(|warning| format!("{}: {warning}", seat.id)).collect()
}
