//! Reads all that is stored, and lists what is wrong with it. It changes nothing.

use rig_core::Orchestrator;
use rig_core::retention::Bounds;
use rig_history::Baseline;
use rig_home::Home;
use rig_model::{Explain, Token};
use rig_store::upkeep::{Health, Occupancy, Roster, health};
use rig_store::{ConversationRecord, RigRecord, StoreError};
use schemars::JsonSchema;
use serde::Serialize;

use super::names_in;
use crate::Result;

const REBUILD: &str = "Run `rig state rebuild`.";

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StateCheck {
    pub sound: bool,
    pub snapshot_count: usize,
    pub conversation_count: usize,
    pub findings: Vec<Finding>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Finding {
    /// An open set of words.
    pub code: &'static str,
    pub detail: String,
    pub remedy: String,
}

impl Finding {
    fn new(code: &'static str, detail: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { code, detail: detail.into(), remedy: remedy.into() }
    }

    fn of(error: &dyn Explain) -> Self {
        Self::new(error.code(), error.to_string(), error.hint())
    }
}

pub fn check_state(home: &Home) -> Result<StateCheck> {
    let mut report = StateCheck::default();
    report.findings.extend(Bounds::of(home).err().map(|error| Finding::of(&error)));
    match health(home)? {
        Health::Unused => {}
        Health::Broken(detail) => {
            report
                .findings
                .push(Finding::of(&StoreError::Corrupt { path: home.database(), detail }));
        }
        Health::Sound => report.read(&Orchestrator::open_or_empty(home.clone())?)?,
    }
    Ok(StateCheck { sound: report.findings.is_empty(), ..report })
}

impl StateCheck {
    fn read(&mut self, rigs: &Orchestrator) -> Result<()> {
        if rigs.store.any_sealed()?.is_some() {
            self.findings.extend(rigs.key().err().map(|error| Finding::of(&error)));
        }
        if !rigs.store.is_spare_sound()? {
            let detail = "the spare copy of mail, queue and secrets is damaged or gone";
            self.findings.push(Finding::new("spare_damaged", detail, REBUILD));
        }
        rigs.store.rigs()?.iter().try_for_each(|rig| self.read_rig(rigs, rig))?;
        let conversations = rigs.store.conversations()?;
        self.conversation_count = conversations.len();
        self.findings.extend(conversations.iter().filter_map(|it| of_conversation(rigs, it)));
        for token in unclaimed_vaults(rigs)? {
            self.findings.push(Finding::new(
                "vault_unclaimed",
                format!("the vault holds conversation {token}, which is not on record"),
                format!("Give it to a seat with `rig adopt SEAT {token}`, or run `rig state forget {token}`."),
            ));
        }
        Ok(())
    }

    fn read_rig(&mut self, rigs: &Orchestrator, RigRecord { name, .. }: &RigRecord) -> Result<()> {
        for snapshot in rigs.store.snapshots(name)? {
            self.snapshot_count += 1;
            if snapshot.content.is_none() {
                self.findings.push(Finding::new(
                    "snapshot_corrupt",
                    format!("snapshot {} of {name} is corrupt", snapshot.id),
                    format!("Restores skip it. `rig snapshot {name}` takes a good one, and `rig state gc` then removes this."),
                ));
            }
        }
        let is_noted = |seat: &rig_store::SeatRecord| {
            seat.occupant.is_none() || Occupancy::read(&rigs.home, &seat.address).is_some()
        };
        if Roster::read(&rigs.home, name).is_none()
            || !rigs.store.seats(Some(name))?.iter().all(is_noted)
        {
            let detail =
                format!("the roster of {name}, which a recovery needs, is damaged or gone");
            self.findings.push(Finding::new("roster_damaged", detail, REBUILD));
        }
        Ok(())
    }
}

fn of_conversation(rigs: &Orchestrator, record: &ConversationRecord) -> Option<Finding> {
    let (token, conversation) = (&record.token, rigs.conversation(record)?);
    let Ok(baseline) = rigs.store.baseline::<Baseline>(token) else {
        let detail = format!("the index of conversation {token} cannot be read");
        return Some(Finding::new("index_damaged", detail, REBUILD));
    };
    let error = conversation.verify_vault(&baseline).err()?;
    let remedy =
        "While no seat has it open, `rig state rebuild` copies it anew from an intact transcript.";
    Some(match error {
        rig_history::HistoryError::VaultDamaged(_) => {
            Finding { remedy: remedy.to_owned(), ..Finding::of(&error) }
        }
        _ => Finding::of(&error),
    })
}

fn unclaimed_vaults(rigs: &Orchestrator) -> Result<Vec<Token>> {
    let mut tokens = names_in::<Token>(&rigs.home.vaults())?;
    let known = rigs.store.conversations()?;
    tokens.retain(|token| known.binary_search_by(|it| it.token.cmp(token)).is_err());
    Ok(tokens)
}
