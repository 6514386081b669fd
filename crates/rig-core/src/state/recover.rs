//! Puts a lost database together from what can be read of it, its spare, its newest sound backup,
//! the rosters and the launchers' files.
//!
//! A seat's occupant is never taken from a backup, since the seat may have changed conversation.

use std::collections::BTreeSet;

use rig_api::Recovery;
use rig_home::{Home, entries};
use rig_host::process::presence;
use rig_model::{
    AttemptId, Check, Checks, ConversationId, DecisionReason, Outcome, Presence, RigName,
    SnapshotId, counted,
};
use rig_runtime::agent_of;
use rig_seat::RunDir;
use rig_store::upkeep::{DataKind, Occupancy, Roster, StagedDatabase};
use rig_store::{LaunchNotes, LaunchPurpose, LaunchRecord, OutcomeRecord, SeatRecord};

use super::names_in;
use crate::error::{Error, Result};
use crate::retention::numbered_entries;

pub(super) fn recover(home: &Home, cause: String) -> Result<Recovery> {
    let mut rebuilt = StagedDatabase::begin(home)?;
    let incomplete = rebuilt.incomplete();
    let mut missing = Vec::from_iter(listed(&incomplete).map(|what| match rebuilt.backup {
        Some(taken) => format!("{what}: what could not be read is as it was at {taken:.0}"),
        None => format!("{what}: what could not be read is gone, since there was no sound backup"),
    }));
    missing.extend(
        rebuilt.skipped.iter().map(|it| format!("the backup {} is damaged too", it.display())),
    );
    rebuilt.store.transaction(|| restore_rigs(home, &rebuilt, &mut missing))?;
    let orphans = listed(&rebuilt.drop_orphans()?);
    missing.extend(orphans.map(|what| format!("{what}: those of seats that did not come back")));
    rebuilt.store.transaction(|| {
        let last_attempt = renumber(home, &rebuilt, &mut missing)?;
        for seat in rebuilt.store.seats(None)? {
            restore_launch(home, &rebuilt, &seat)?;
            missing.extend(restore_occupant(home, &rebuilt, &seat, last_attempt)?);
            missing.extend(lost_outcome(&rebuilt, &seat)?);
            if incomplete.contains(&DataKind::Mail) {
                rig_mail::settle_by_transcripts(&rebuilt.store, &seat.address)?;
            }
        }
        Ok::<_, Error>(())
    })?;
    let rigs = rebuilt.store.rigs()?.into_iter().map(|rig| rig.name).collect();
    Ok(Recovery {
        cause,
        backup_taken_at: rebuilt.backup,
        rigs,
        missing,
        kept_aside: rebuilt.install()?,
    })
}

/// `None` if there are none.
fn listed(contents: &BTreeSet<DataKind>) -> Option<String> {
    let names: Vec<_> = contents.iter().map(|it| it.as_str()).collect();
    (!names.is_empty()).then(|| names.join(", "))
}

/// Keeps new attempts and snapshots clear of the numbers in receipts. Gives the last attempt's.
fn renumber(home: &Home, rebuilt: &StagedDatabase, missing: &mut Vec<String>) -> Result<AttemptId> {
    let (mut attempt, mut snapshot, mut unlisted) = (AttemptId(0), SnapshotId(0), 0);
    for rig in entries(&home.receipts())? {
        for (number, folder) in numbered_entries(&rig)? {
            attempt = attempt.max(AttemptId(number));
            if rebuilt.store.attempt(AttemptId(number))?.is_none() {
                unlisted += 1;
                let used = entries(&folder)?
                    .into_iter()
                    .find_map(|it| rig_receipt::read_receipt(&it).ok()?.snapshot.id);
                snapshot = used.map_or(snapshot, |used| used.max(snapshot));
            }
        }
    }
    rebuilt.number_after(attempt, snapshot)?;
    if unlisted > 0 {
        let (attempts, folder) = (counted(unlisted, "attempt"), home.receipts());
        missing.push(format!(
            "the receipts of {attempts} are in {}, but can no longer be listed or verified",
            folder.display()
        ));
    }
    Ok(attempt)
}

fn restore_rigs(home: &Home, rebuilt: &StagedDatabase, missing: &mut Vec<String>) -> Result<()> {
    let mut names = names_in::<RigName>(&home.rosters())?;
    names.extend(rebuilt.store.rigs()?.into_iter().map(|rig| rig.name));
    names.sort();
    names.dedup();
    for name in names {
        match (Roster::read(home, &name), rebuilt.store.rig(&name)?) {
            (Some(roster), _) => rebuilt.apply(&roster)?,
            (None, Some(_)) => missing.push(format!("{name} has no sound roster, so its stored spec is the backup's")),
            (None, None) => missing.push(format!(
                "{name} is in no backup and has no sound roster: give each seat its conversation with `rig up SPEC --resume SEAT=TOKEN`"
            )),
        }
    }
    Ok(())
}

fn restore_launch(home: &Home, rebuilt: &StagedDatabase, seat: &SeatRecord) -> Result<()> {
    let launch = RunDir::of(home, &seat.address).launch().map(|file| file.record);
    if launch != seat.launch {
        rebuilt.clear_launch(&seat.address)?;
        let notes = LaunchNotes::new(Check::unknown("its launch was lost with the database"));
        launch
            .iter()
            .try_for_each(|launch| rebuilt.store.set_launch(&seat.address, launch, &notes))?;
    }
    Ok(())
}

/// A launcher delivers nothing to a launch that has no outcome, so a person must hear of that.
fn lost_outcome(rebuilt: &StagedDatabase, seat: &SeatRecord) -> Result<Option<String>> {
    let now = rebuilt.store.seat(&seat.address)?;
    let is_lost = now.is_some_and(|it| it.launch.is_some() && it.outcome_of_launch().is_none());
    Ok(is_lost.then(|| {
        format!("{}: the outcome of its launch; its messages wait for `rig start`", seat.address)
    }))
}

/// Gives what is missing, if the occupant cannot be told.
fn restore_occupant(
    home: &Home,
    rebuilt: &StagedDatabase,
    seat: &SeatRecord,
    attempt: AttemptId,
) -> Result<Option<String>> {
    let (store, address) = (&rebuilt.store, &seat.address);
    let occupancy = Occupancy::read(home, address);
    for past in occupancy.iter().flat_map(|it| &it.conversations) {
        store.add_conversation(address, &past.token, &past.runtime, &past.location)?;
    }
    let mut noted = occupancy.map(|it| it.occupant);
    // A launcher cannot note a new occupant while the database is broken, but shows it here.
    let status = RunDir::of(home, address).status();
    let is_live = status.as_ref().is_some_and(|it| presence(&it.launcher) == Presence::Running);
    let shown = status.and_then(|status| status.token);
    if is_live
        && let (None, Some(token), Some(launch)) =
            (&noted, &shown, RunDir::of(home, address).launch())
        && let LaunchRecord { purpose, runtime, location: Some(location), .. } = launch.record
        && (matches!(purpose, LaunchPurpose::Fresh { .. }) || purpose.token() == Some(token))
    {
        store.add_conversation(address, token, &runtime, &location)?;
        noted = Some(token.clone());
    }
    let may_have_had_one = seat.occupant.is_some()
        || shown.is_some()
        || seat.has_run && agent_of(&seat.runtime).is_some();
    match &noted {
        Some(noted) if shown.as_ref().is_none_or(|shown| shown == noted) => {
            return Ok(store.set_occupant(address, noted).map(|()| None)?);
        }
        None if !may_have_had_one => return Ok(None),
        _ => {}
    }
    let mut known = store.conversations_of(address)?;
    known.extend([noted, shown, seat.occupant.clone()].into_iter().flatten());
    let known: Vec<_> = known.iter().map(ConversationId::as_str).collect();
    let detail = format!(
        "which conversation it holds was lost with the database; it has had: {}",
        if known.is_empty() { "none that is known".to_owned() } else { known.join(", ") }
    );
    rebuilt.clear_occupant(address)?;
    let checks = Checks::not_launched(Check::unknown("no conversation was examined"));
    let outcome =
        Outcome::awaiting_decision(DecisionReason::OccupantAmbiguous, &detail, None, checks);
    let recorded = OutcomeRecord {
        attempt,
        launch: None,
        summary: outcome.summary().clone(),
        token: None,
        is_first_launch: false,
    };
    store.set_outcome(address, &recorded, outcome.checks())?;
    Ok(Some(format!(
        "{address}: {detail}. Choose with `rig up {} --resume {}=TOKEN`",
        address.rig, address.seat
    )))
}
