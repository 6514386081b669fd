//! Takes in an archive. Every check runs on a scratch copy, before anything is written.

use std::fs;
use std::path::Path;

use rig_api::{Caller, Import, Imported, ImportedSeat};
use rig_history::{Conversation, HistoryBaseline, HistoryError, Recorder};
use rig_home::{
    At, Home, copy_and_sync, crash_point, create_private_dir, entries, remove_tree, sync_dir,
};
use rig_model::{Address, SnapshotId, SnapshotKind};
use rig_runtime::{Agent, Holder, agent_of};
use rig_store::{ConfigLocation, RigOptions};

use super::container::unpack;
use super::error::TransferError;
use super::manifest::{ArchivedConversation, Manifest};
use super::moves::remember_moves;
use super::relocate::Relocation;
use crate::conversations::locks::lock_vault;
use crate::conversations::{conversation, occupant_record};
use crate::error::{Error, Result};
use crate::scratch::scratch_folder;
use crate::session::{OpenMode, Session};
use crate::snapshots::save_snapshot;
use crate::worktree::worktree_cwd;

/// One conversation of the archive.
struct IncomingConversation<'a> {
    packed: &'a ArchivedConversation,
    agent: &'static dyn Agent,
    location: ConfigLocation,
    /// The scratch copy of its vault, with a config folder that is empty.
    staged: Conversation,
}

pub(crate) fn import(home: &Home, caller: &Caller, request: Import) -> Result<Imported> {
    let scratch = scratch_folder("rig-import-")?;
    let vaults = scratch.path().join("vault");
    let mut manifest = unpack(&request.archive, &vaults)?;
    let project = manifest.team.spec_path.parent().unwrap_or(Path::new("/")).to_owned();
    let mut relocation = Relocation::new(&request.mappings);
    relocation.move_spec(&mut manifest);
    remember_moves(&mut manifest.moved_folders, &request.mappings);
    if let Some(name) = request.name {
        (manifest.team.name, manifest.is_named_by_flag) = (name, true);
    }
    let mut all_incoming = Vec::new();
    for packed in &manifest.conversations {
        let damaged =
            || TransferError::ArchiveDamaged(format!("{} has no conversations", packed.runtime));
        let agent = agent_of(&packed.runtime).ok_or_else(damaged)?;
        let (token, config_dir) = (packed.token.clone(), scratch.path().join("nowhere"));
        let staged = Conversation {
            format: agent.transcripts(),
            vault: vaults.join(token.as_str()),
            token,
            config_dir,
        };
        let incoming = IncomingConversation {
            packed,
            agent,
            location: relocation.location(agent, packed, &caller.env)?,
            staged,
        };
        incoming.verify()?;
        all_incoming.push(incoming);
    }
    relocation.finish(project)?;
    let refuse_clashes = |session: &Session| {
        session.check_reach_of_team(&manifest.team)?;
        if session.store.rig(&manifest.team.name)?.is_some() {
            return Err(TransferError::NameTaken(manifest.team.name.clone()).into());
        }
        session.check_case_of_rig(&manifest.team.name)?;
        all_incoming.iter().try_for_each(|incoming| incoming.refuse_clash(session))
    };
    refuse_clashes(&Session::open(home, caller, OpenMode::Write)?)?;

    let session = Session::open(home, caller, OpenMode::Create)?;
    let _lock = session.lock(&manifest.team.name)?;
    refuse_clashes(&session)?;
    // Files first: an import that is cut short has made no rig, and can be run again.
    let baselines = all_incoming.iter().map(|incoming| incoming.install(&session, &manifest));
    let baselines = baselines.collect::<Result<Vec<_>>>()?;
    crash_point("import.files_written");
    let snapshot_id =
        session.store.transaction(|| record(&session, &manifest, &all_incoming, &baselines))?;
    session.store.write_roster(&manifest.team.name)?;
    report(&session, &manifest, &all_incoming, snapshot_id)
}

impl IncomingConversation<'_> {
    fn verify(&self) -> Result<()> {
        let staged = &self.staged;
        let is_whole = || {
            staged
                .verify_vault(&HistoryBaseline::default())
                .and_then(|()| staged.vault_holds(&self.packed.fingerprints))
        };
        match is_whole() {
            Ok(true) => Ok(()),
            Ok(false) | Err(HistoryError::VaultDamaged(_)) => Err(TransferError::ArchiveDamaged(
                format!("its copy of conversation {} is not sound", staged.token),
            )
            .into()),
            Err(error) => Err(error.into()),
        }
    }

    fn local(&self, home: &Home) -> Conversation {
        rig_seat::conversation(home, self.agent, &self.packed.token, &self.location.config_dir)
    }

    fn refuse_clash(&self, session: &Session) -> Result<()> {
        let token = &self.packed.token;
        let known =
            session.store.conversation(token)?.and_then(|record| conversation(session, &record));
        let is_new = known.is_none();
        let local = known.unwrap_or_else(|| self.local(&session.home));
        let here = message_digest(&local, &session.store.baseline(token)?, None)?;
        // A transcript that no rig has may be older than the archive, if the conversation began here.
        let shared = here.filter(|_| is_new).map(|(messages, _)| messages);
        if (here.is_some() || !is_new)
            && here != message_digest(&self.staged, &HistoryBaseline::default(), shared)?
        {
            return Err(TransferError::ConversationDiffers(token.clone()).into());
        }
        if is_new
            && matches!(self.agent.holder(&self.location.config_dir, token), Holder::Process(_))
        {
            return Err(Error::ConversationOpen(token.clone()));
        }
        // A fork continues the file of another conversation, which a repair would write over too.
        let format = self.staged.format;
        for fingerprint in &self.staged.rebuild_baseline()?.fingerprints() {
            let Some(base) =
                format.owner(Path::new(&fingerprint.file)).filter(|it| it.token != *token)
            else {
                continue;
            };
            let scratch = scratch_folder("rig-import-")?;
            let (config_dir, vault) = (self.location.config_dir.clone(), scratch.path().to_owned());
            let other = Conversation { format, token: base.token, config_dir, vault };
            let is_here = Recorder::new(other.clone()).record(&mut HistoryBaseline::default())?;
            if is_here && !other.vault_holds(std::slice::from_ref(fingerprint))? {
                return Err(TransferError::ConversationDiffers(other.token).into());
            }
        }
        Ok(())
    }

    /// Writes the vault and the runtime's files. `None` for a conversation that is on record already.
    fn install(&self, session: &Session, manifest: &Manifest) -> Result<Option<HistoryBaseline>> {
        let token = &self.packed.token;
        let _lock = lock_vault(&session.home, token)?;
        if session.store.conversation(token)?.is_some() {
            return Ok(None);
        }
        let local = self.local(&session.home);
        // Without the vault, which an import that was cut short may have left.
        let on_disk = Conversation { vault: self.staged.config_dir.clone(), ..local.clone() };
        let whole = |it| message_digest(it, &HistoryBaseline::default(), None);
        let is_behind = whole(&on_disk)? != whole(&self.staged)?;
        if !local.vault.exists() && self.staged.vault.exists() {
            let staged_path = session.home.vaults().join(format!(".{token}"));
            remove_tree(&staged_path)?;
            copy_tree(&self.staged.vault, &staged_path)?;
            fs::rename(&staged_path, &local.vault).at("write", &local.vault)?;
            sync_dir(&session.home.vaults())?;
        }
        let mut baseline = local.rebuild_baseline()?;
        if let Some(seat) = manifest.seat_of(token).filter(|_| !baseline.is_empty()) {
            let address = Address::new(&manifest.team.name, &seat.id);
            let cwd = if seat.worktree {
                worktree_cwd(session, &address, &seat.cwd)
            } else {
                seat.cwd.clone()
            };
            if is_behind {
                local.move_files_aside(&baseline)?;
            }
            local.repair(&mut baseline)?;
            local.change_folder(&mut baseline, &cwd)?;
        }
        Ok(Some(baseline))
    }
}

/// The number and hash of the first `most` messages, which unlike its bytes do not change when a
/// conversation is moved.
fn message_digest(
    conversation: &Conversation,
    baseline: &HistoryBaseline,
    most: Option<usize>,
) -> Result<Option<(usize, blake3::Hash)>> {
    let (mut count, mut hasher) = (0, blake3::Hasher::new());
    let read = conversation.messages(baseline, |message| {
        if Some(count) != most {
            count += 1;
            #[expect(clippy::disallowed_methods, reason = "only a hash leaves here")]
            let text = message.text.unredacted();
            serde_json::to_writer(&mut hasher, &(message.role, text, &message.timestamp))?;
        }
        Ok(())
    });
    match read {
        Err(HistoryError::Missing(_)) => Ok(None),
        read => Ok(read.map(|()| Some((count, hasher.finalize())))?),
    }
}

fn copy_tree(from: &Path, to: &Path) -> Result<()> {
    create_private_dir(to)?;
    for entry in entries(from)? {
        let target = to.join(entry.file_name().unwrap_or_default());
        if entry.is_dir() {
            copy_tree(&entry, &target)?;
        } else {
            copy_and_sync(&entry, &target)?;
        }
    }
    Ok(sync_dir(to)?)
}

fn record(
    session: &Session,
    manifest: &Manifest,
    all_incoming: &[IncomingConversation<'_>],
    baselines: &[Option<HistoryBaseline>],
) -> Result<SnapshotId> {
    let (store, rig) = (&session.store, &manifest.team.name);
    // Trust in a folder is given on each machine anew.
    let options = RigOptions {
        cwd: manifest.cwd.clone(),
        moved_folders: manifest.moved_folders.clone(),
        is_named_by_flag: manifest.is_named_by_flag,
        ..RigOptions::default()
    };
    store.save_team(&manifest.team, &options)?;
    for held in &manifest.snapshot {
        let address = Address::new(rig, &held.seat);
        for IncomingConversation { packed, location, .. } in
            all_incoming.iter().filter(|it| held.conversations.contains(&it.packed.token))
        {
            store.add_conversation(&address, &packed.token, &packed.runtime, location)?;
        }
        held.occupant.iter().try_for_each(|token| store.set_occupant(&address, token))?;
    }
    for (IncomingConversation { packed, .. }, baseline) in all_incoming.iter().zip(baselines) {
        baseline
            .iter()
            .try_for_each(|baseline| rig_seat::save_baseline(store, &packed.token, baseline))?;
        if packed.was_busy {
            store.set_was_busy(&packed.token)?;
        }
    }
    save_snapshot(session, rig, SnapshotKind::Import)
}

fn report(
    session: &Session,
    manifest: &Manifest,
    all_incoming: &[IncomingConversation<'_>],
    snapshot_id: SnapshotId,
) -> Result<Imported> {
    let (team, mut nodes, mut warnings) = (&manifest.team, Vec::new(), Vec::new());
    for seat in session.store.seats(Some(&team.name))? {
        if !seat.cwd.is_dir() {
            warnings.push(format!("the folder {} does not exist here yet", seat.cwd.display()));
        }
        nodes.push(ImportedSeat {
            message_count: occupant_record(session, &seat)?
                .map_or(0, |record| record.totals.messages),
            logical_id: seat.address.seat,
            runtime: seat.runtime,
            cwd: seat.cwd,
            resume_token: seat.occupant,
        });
    }
    let was_moved_to_default = |it: &&IncomingConversation<'_>| {
        it.packed.is_moved
            && it.location.variables.iter().all(|(name, value)| name == "HOME" || value.is_none())
    };
    warnings.extend(all_incoming.iter().filter(was_moved_to_default).map(|it| {
        format!(
            "what was in {} is now in {}",
            it.packed.config_dir.display(),
            it.location.config_dir.display()
        )
    }));
    warnings.sort();
    warnings.dedup();
    Ok(Imported {
        rig_name: team.name.clone(),
        spec_path: team.spec_path.clone(),
        snapshot_id,
        nodes,
        warnings,
    })
}
