//! Writes an archive, whole or not at all.

use std::collections::BTreeSet;
use std::fs::File;

use rig_api::{Export, Exported};
use rig_history::{HistoryBaseline, HistoryError};
use rig_home::{At, StagedFile, crash_point, entries};
use rig_model::{ConversationId, ErrorCode, Explain, Seat};
use rig_store::RigRecord;

use super::container::{SIDE, Writer};
use super::error::TransferError;
use super::manifest::{ArchivedConversation, Manifest, SeatConversations};
use super::secrets::SecretSearch;
use crate::conversations::conversation;
use crate::conversations::locks::lock_vault;
use crate::environment::{Credentials, credentials};
use crate::error::Result;
use crate::session::Session;
use crate::snapshots::snapshot;

/// The rig may be running: the archive then holds each conversation as far as it has got.
pub(crate) fn export(session: &Session, request: Export) -> Result<Exported> {
    let Export { rig, archive: ref target, may_replace, with_secrets } = request;
    let rig = session.find_rig(Some(&rig))?;
    let path = std::path::absolute(target).at("find", target)?;
    if !may_replace && path.symlink_metadata().is_ok() {
        return Err(TransferError::FileExists(path).into());
    }
    let folder = path.parent().unwrap_or(&path);
    let staged = StagedFile::new_in(folder).at("write in", folder)?;

    let mut warnings = snapshot(session, &rig.name)?.warnings;
    let _lock = session.lock(&rig.name)?;
    let manifest = describe(session, rig, &mut warnings)?;
    let mut writer = Writer::begin(staged.file(), &manifest).at("write", &path)?;
    let search = match credentials(session) {
        Ok(credentials) => SecretSearch::new(&credentials),
        // Conversations are not sealed, so a lost key must not keep a person from taking them away.
        Err(error) if with_secrets && error.has_code(ErrorCode::KeyLost) => {
            warnings.push(format!("its conversations were not searched for secrets: {error}"));
            SecretSearch::new(&Credentials::default())
        }
        Err(error) => return Err(error),
    };
    let mut secrets = BTreeSet::new();
    for ArchivedConversation { token, .. } in &manifest.conversations {
        let (_lock, vault) = (lock_vault(&session.home, token)?, session.home.vault(token));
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
            return Err(TransferError::HoldsSecrets(secrets).into());
        }
        warnings
            .push(format!("the archive holds, unencrypted, the values of: {}", secrets.join(", ")));
    }
    writer.finish().at("write", &path)?;
    crash_point("export.drafted");
    let (bytes, staged) =
        (staged.file().metadata().at("read", &path)?.len(), staged.already_synced());
    if may_replace {
        staged.replace(&path)?;
    } else if !staged.create([&path], "write", &path)? {
        return Err(TransferError::FileExists(path).into());
    }
    let team = manifest.team;
    warnings.extend(team.seats.iter().flat_map(seat_warnings));
    Ok(Exported {
        bytes,
        node_count: team.seats.len(),
        conversation_count: manifest.conversations.len(),
        project: team.spec_path.parent().unwrap_or(&team.spec_path).to_owned(),
        rig_name: team.name,
        path,
        secrets,
        warnings,
    })
}

fn describe(session: &Session, rig: RigRecord, warnings: &mut Vec<String>) -> Result<Manifest> {
    let mut manifest = Manifest::new(session.store.team(&rig)?, rig.options);
    let (dropped, seats): (Vec<_>, _) =
        session.store.seats(Some(&rig.name))?.into_iter().partition(|seat| seat.is_dropped);
    warnings.extend(dropped.iter().filter(|seat| seat.occupant.is_some()).map(|seat| {
        format!("{} is no longer in the spec, and its conversation is left out", seat.address.seat)
    }));
    for seat in seats {
        let mut conversations = BTreeSet::new();
        for token in session.store.conversations_of(&seat.address)? {
            if manifest.conversations.iter().all(|packed| packed.token != token) {
                match packed(session, &token) {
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
        manifest.snapshot.push(SeatConversations {
            seat: seat.address.seat,
            occupant: seat.occupant,
            conversations,
        });
    }
    Ok(manifest)
}

fn packed(session: &Session, token: &ConversationId) -> Result<ArchivedConversation> {
    let missing = || HistoryError::Missing(token.clone());
    let record = session.store.conversation(token)?.ok_or_else(missing)?;
    let baseline: HistoryBaseline = session.store.baseline(token)?;
    conversation(session, &record).ok_or_else(missing)?.verify_vault(&baseline)?;
    Ok(ArchivedConversation {
        is_moved: record
            .location
            .variables
            .iter()
            .any(|(name, value)| name != "HOME" && value.is_some()),
        token: record.token,
        runtime: record.runtime,
        config_dir: record.location.config_dir,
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
