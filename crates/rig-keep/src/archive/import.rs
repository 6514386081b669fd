//! Takes in an archive. All that could refuse it is asked of a scratch copy, before anything is written.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use rig_core::{Orchestrator, agent_of};
use rig_history::{Baseline, Conversation, HistoryError, Recorder};
use rig_home::{At, Home, crash_point, create_private_dir, entries, remove_tree, sync_dir};
use rig_model::{Address, Env, RigName, SeatId, SnapshotId, Token};
use rig_runtime::{Agent, Holder};
use rig_store::{Place, RigOptions, SnapshotKind};
use schemars::JsonSchema;
use serde::Serialize;

use super::container::unpack;
use super::manifest::{Manifest, Packed};
use super::relocate::{Mapping, Relocation};
use crate::{KeepError, Result, lock_vault};

pub struct ImportRequest<'a> {
    pub archive: &'a Path,
    pub mappings: &'a [Mapping],
    /// In place of the archive's.
    pub name: Option<RigName>,
    /// Says where the runtimes keep conversations here.
    pub caller: &'a Env,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Imported {
    pub rig_name: RigName,
    pub spec_path: PathBuf,
    pub snapshot_id: SnapshotId,
    pub nodes: Vec<ImportedSeat>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ImportedSeat {
    pub logical_id: SeatId,
    pub runtime: String,
    pub cwd: PathBuf,
    pub resume_token: Option<Token>,
    pub message_count: usize,
}

/// One conversation of the archive.
struct Arrival<'a> {
    packed: &'a Packed,
    agent: &'static dyn Agent,
    place: Place,
    /// The scratch copy of its vault, with a config folder that is empty.
    staged: Conversation,
}

pub fn import(home: Home, request: ImportRequest<'_>) -> Result<Imported> {
    let scratch = crate::scratch("rig-import-")?;
    let vaults = scratch.path().join("vault");
    let mut manifest = unpack(request.archive, &vaults)?;
    let project = manifest.team.spec_path.parent().unwrap_or(Path::new("/")).to_owned();
    let mut relocation = Relocation::new(request.mappings);
    relocation.move_spec(&mut manifest);
    if let Some(name) = request.name {
        (manifest.team.name, manifest.is_named_by_flag) = (name, true);
    }
    let mut arrivals = Vec::new();
    for packed in &manifest.conversations {
        let damaged =
            || KeepError::ArchiveDamaged(format!("{} has no conversations", packed.runtime));
        let agent = agent_of(&packed.runtime).ok_or_else(damaged)?;
        let (token, config_dir) = (packed.token.clone(), scratch.path().join("nowhere"));
        let staged = Conversation {
            format: agent.transcripts(),
            vault: vaults.join(token.as_str()),
            token,
            config_dir,
        };
        let arrival = Arrival {
            packed,
            agent,
            place: relocation.place(agent, packed, request.caller)?,
            staged,
        };
        arrival.verify()?;
        arrivals.push(arrival);
    }
    relocation.finish(project)?;
    let refuse_clashes = |rigs: &Orchestrator| {
        rigs.check_reach_of_team(&manifest.team)?;
        if rigs.store.rig(&manifest.team.name)?.is_some() {
            return Err(KeepError::NameTaken(manifest.team.name.clone()));
        }
        arrivals.iter().try_for_each(|arrival| arrival.refuse_clash(rigs))
    };
    let own_seat = request.caller.get("RIG_SEAT");
    refuse_clashes(&Orchestrator::open_or_empty(home.clone())?.called_by(own_seat)?)?;

    let rigs = Orchestrator::open(home)?.called_by(own_seat)?;
    let _lock = rigs.lock(&manifest.team.name)?;
    refuse_clashes(&rigs)?;
    // Files first: an import that is cut short has made no rig, and can be run again.
    let baselines = arrivals.iter().map(|arrival| arrival.install(&rigs, &manifest));
    let baselines = baselines.collect::<Result<Vec<_>>>()?;
    crash_point("import.files_written");
    let snapshot_id = rigs.store.transaction(|| record(&rigs, &manifest, &arrivals, &baselines))?;
    rigs.store.keep_roster(&manifest.team.name)?;
    report(&rigs, &manifest, &arrivals, snapshot_id)
}

impl Arrival<'_> {
    fn verify(&self) -> Result<()> {
        let staged = &self.staged;
        let is_whole = || {
            staged
                .verify_vault(&Baseline::default())
                .and_then(|()| staged.vault_holds(&self.packed.fingerprints))
        };
        match is_whole() {
            Ok(true) => Ok(()),
            Ok(false) | Err(HistoryError::VaultDamaged(_)) => Err(KeepError::ArchiveDamaged(
                format!("its copy of conversation {} is not sound", staged.token),
            )),
            Err(error) => Err(error.into()),
        }
    }

    fn local(&self, home: &Home) -> Conversation {
        rig_seat::conversation(home, self.agent, &self.packed.token, &self.place.config_dir)
    }

    fn refuse_clash(&self, rigs: &Orchestrator) -> Result<()> {
        let token = &self.packed.token;
        let known = rigs.store.conversation(token)?.and_then(|record| rigs.conversation(&record));
        let is_new = known.is_none();
        let local = known.unwrap_or_else(|| self.local(&rigs.home));
        let here = gist(&local, &rigs.store.baseline(token)?, None)?;
        // A transcript that no rig has may be behind the archive: the conversation is coming home.
        let shared = here.filter(|_| is_new).map(|(messages, _)| messages);
        if (here.is_some() || !is_new) && here != gist(&self.staged, &Baseline::default(), shared)?
        {
            return Err(KeepError::ConversationDiffers(token.clone()));
        }
        if is_new && matches!(self.agent.holder(&self.place.config_dir, token), Holder::Process(_))
        {
            return Err(KeepError::ConversationOpen(token.clone()));
        }
        // A fork continues the file of another conversation, which a repair would write over too.
        let format = self.staged.format;
        for fingerprint in &self.staged.rebuild()?.fingerprints() {
            let Some(base) =
                format.owner(Path::new(&fingerprint.file)).filter(|it| it.token != *token)
            else {
                continue;
            };
            let scratch = crate::scratch("rig-import-")?;
            let (config_dir, vault) = (self.place.config_dir.clone(), scratch.path().to_owned());
            let other = Conversation { format, token: base.token, config_dir, vault };
            let is_here = Recorder::new(other.clone()).record(&mut Baseline::default())?;
            if is_here && !other.vault_holds(std::slice::from_ref(fingerprint))? {
                return Err(KeepError::ConversationDiffers(other.token));
            }
        }
        Ok(())
    }

    /// Writes the vault and the runtime's files. `None` for a conversation that is on record already.
    fn install(&self, rigs: &Orchestrator, manifest: &Manifest) -> Result<Option<Baseline>> {
        let token = &self.packed.token;
        let _lock = lock_vault(&rigs.home, token)?;
        if rigs.store.conversation(token)?.is_some() {
            return Ok(None);
        }
        let local = self.local(&rigs.home);
        // Without the vault, which an import that was cut short may have left.
        let on_disk = Conversation { vault: self.staged.config_dir.clone(), ..local.clone() };
        let whole = |it| gist(it, &Baseline::default(), None);
        let is_behind = whole(&on_disk)? != whole(&self.staged)?;
        if !local.vault.exists() && self.staged.vault.exists() {
            let draft = rigs.home.vaults().join(format!(".{token}"));
            remove_tree(&draft)?;
            copy_tree(&self.staged.vault, &draft)?;
            fs::rename(&draft, &local.vault).at("write", &local.vault)?;
            sync_dir(&rigs.home.vaults())?;
        }
        let mut baseline = local.rebuild()?;
        if let Some(seat) = manifest.seat_of(token).filter(|_| !baseline.is_empty()) {
            let address = Address::new(&manifest.team.name, &seat.id);
            let cwd = if seat.worktree {
                rigs.worktree_cwd(&address, &seat.cwd)
            } else {
                seat.cwd.clone()
            };
            if is_behind {
                local.make_way(&baseline)?;
            }
            local.repair(&mut baseline)?;
            local.rebind(&mut baseline, &cwd)?;
        }
        Ok(Some(baseline))
    }
}

/// The number and hash of the first `most` messages, which unlike its bytes do not change when a
/// conversation is moved.
fn gist(
    conversation: &Conversation,
    baseline: &Baseline,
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
        let place = to.join(entry.file_name().unwrap_or_default());
        if entry.is_dir() {
            copy_tree(&entry, &place)?;
        } else {
            fs::copy(&entry, &place)
                .and_then(|_| File::open(&place)?.sync_all())
                .at("write", &place)?;
        }
    }
    Ok(sync_dir(to)?)
}

fn record(
    rigs: &Orchestrator,
    manifest: &Manifest,
    arrivals: &[Arrival<'_>],
    baselines: &[Option<Baseline>],
) -> Result<SnapshotId> {
    let (store, rig) = (&rigs.store, &manifest.team.name);
    // Trust in a folder is given on each machine anew.
    let options = RigOptions {
        cwd: manifest.cwd.clone(),
        is_named_by_flag: manifest.is_named_by_flag,
        ..RigOptions::default()
    };
    store.save_team(&manifest.team, &options)?;
    for holding in &manifest.snapshot {
        let address = Address::new(rig, &holding.seat);
        for Arrival { packed, place, .. } in
            arrivals.iter().filter(|it| holding.conversations.contains(&it.packed.token))
        {
            store.add_conversation(&address, &packed.token, &packed.runtime, place)?;
        }
        holding.occupant.iter().try_for_each(|token| store.set_occupant(&address, token))?;
    }
    for (Arrival { packed, .. }, baseline) in arrivals.iter().zip(baselines) {
        baseline
            .iter()
            .try_for_each(|baseline| crate::save_baseline(store, &packed.token, baseline))?;
        if packed.was_busy {
            store.set_was_busy(&packed.token)?;
        }
    }
    Ok(rigs.save_snapshot(rig, SnapshotKind::Import)?)
}

fn report(
    rigs: &Orchestrator,
    manifest: &Manifest,
    arrivals: &[Arrival<'_>],
    snapshot_id: SnapshotId,
) -> Result<Imported> {
    let (team, mut nodes, mut warnings) = (&manifest.team, Vec::new(), Vec::new());
    for seat in rigs.store.seats(Some(&team.name))? {
        if !seat.cwd.is_dir() {
            warnings.push(format!("the folder {} does not exist here yet", seat.cwd.display()));
        }
        nodes.push(ImportedSeat {
            message_count: rigs.occupant_record(&seat)?.map_or(0, |record| record.tally.messages),
            logical_id: seat.address.seat,
            runtime: seat.runtime,
            cwd: seat.cwd,
            resume_token: seat.occupant,
        });
    }
    let is_rehomed = |it: &&Arrival<'_>| {
        it.packed.is_moved
            && it.place.variables.iter().all(|(name, value)| name == "HOME" || value.is_none())
    };
    warnings.extend(arrivals.iter().filter(is_rehomed).map(|it| {
        format!(
            "what was in {} is now in {}",
            it.packed.config_dir.display(),
            it.place.config_dir.display()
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
