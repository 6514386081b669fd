//! What a launcher saw and never got into the vault or the database, because it died or the disk
//! was full.

use rig_history::{Conversation, HistoryBaseline, Recorder, UnconfirmedTurns};
use rig_home::{Home, remove};
use rig_host::process::presence;
use rig_model::{Address, ConversationId, Presence, ProcessId, UnixMillis};
use rig_store::{ConfigLocation, LaunchRecord, SeatRecord, Store};

use crate::error::SeatError;
use crate::run_dir::RunDir;
use crate::status::LiveStatus;
use crate::turn_log::{StoredTurnLog, TurnLog};
use crate::vault::{conversation, make_occupant, update_vault};

pub struct UnsavedTurns {
    runtime: String,
    location: ConfigLocation,
    /// The seat's occupant, whatever the database says.
    pub occupant: Option<ConversationId>,
    conversations: Vec<(ConversationId, UnconfirmedTurns)>,
}

impl From<TurnLog> for UnsavedTurns {
    fn from(TurnLog { runtime, location, occupant, conversations, .. }: TurnLog) -> Self {
        Self { runtime, location, occupant, conversations }
    }
}

impl UnsavedTurns {
    /// `None` while the seat's launcher runs, or if it left nothing.
    pub fn of(home: &Home, seat: &SeatRecord) -> Result<Option<Self>, SeatError> {
        let launch = seat.launch.as_ref();
        if launch.is_some_and(|launch| launch.location.is_none()) {
            return Ok(None);
        }
        let may_be_running = |launcher: &ProcessId| presence(launcher) != Presence::Gone;
        let status = RunDir::of(home, &seat.address).status();
        if status.as_ref().is_some_and(|status| may_be_running(&status.launcher)) {
            return Ok(None);
        }
        Ok(match StoredTurnLog::read(&home.turn_log(&seat.address))? {
            StoredTurnLog::Log(log) if status.is_none() && may_be_running(&log.launcher) => None,
            StoredTurnLog::Log(log) => Some(Self::from(*log)),
            StoredTurnLog::Unreadable => Self::of_unreadable_log(seat, status),
            StoredTurnLog::Missing => {
                launch.zip(status).and_then(|(launch, status)| Self::of_status(launch, status))
            }
        })
    }

    /// Any turn after the last recorded one may have been lost.
    fn of_unreadable_log(seat: &SeatRecord, status: Option<LiveStatus>) -> Option<Self> {
        let launch = seat.launch.as_ref()?;
        let location = status.as_ref().map_or(launch.location.as_ref(), |it| it.location(launch));
        let location = location?.clone();
        let shown = status.and_then(|status| status.token);
        let unseen_until = Some(UnixMillis(i64::MAX));
        let evidence = UnconfirmedTurns { unseen_until, ..UnconfirmedTurns::default() };
        let token = shown.clone().or(seat.occupant.clone());
        Some(Self {
            runtime: launch.runtime.clone(),
            location,
            occupant: shown,
            conversations: Vec::from_iter(token.map(|token| (token, evidence))),
        })
    }

    /// A launcher of format 1 kept no turn log, and left only the occupant in its status.
    fn of_status(launch: &LaunchRecord, status: LiveStatus) -> Option<Self> {
        if status.launch != launch.id {
            return None;
        }
        Some(Self {
            runtime: launch.runtime.clone(),
            location: launch.location.clone()?,
            occupant: Some(status.unsaved_occupant?),
            conversations: Vec::new(),
        })
    }

    /// Notes in `baseline` what this conversation has lost. Writes nothing.
    pub fn apply(
        &self,
        conversation: &Conversation,
        baseline: &mut HistoryBaseline,
    ) -> Result<(), SeatError> {
        for (token, evidence) in &self.conversations {
            if *token == conversation.token {
                conversation.close_launch(baseline, evidence)?;
            }
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.occupant.is_none() && self.conversations.is_empty()
    }

    /// Saves everything, and only then removes the seat's turn log. Returns whether there was
    /// anything to save.
    pub fn save(&self, home: &Home, store: &Store, address: &Address) -> Result<bool, SeatError> {
        let add_row = |token| store.add_conversation(address, token, &self.runtime, &self.location);
        if let Some(token) = &self.occupant {
            store.transaction(|| {
                add_row(token)?;
                make_occupant(store, address, token)
            })?;
        }
        if let Some(agent) = rig_runtime::agent_of(&self.runtime) {
            for (token, evidence) in &self.conversations {
                add_row(token)?;
                let conversation = conversation(home, agent, token, &self.location.config_dir);
                update_vault(home, store, token, |baseline| {
                    let before = baseline.clone();
                    conversation.close_launch(baseline, evidence)?;
                    if *baseline != before {
                        // In the vault a loss outlives the database, and travels in an export.
                        Recorder::new(conversation.clone()).record(baseline)?;
                    }
                    Ok(())
                })?;
            }
        }
        // Saving this occupant a second time would undo a later choice of another.
        let run_dir = RunDir::of(home, address);
        if let Some(status) = run_dir.status().filter(|it| it.unsaved_occupant.is_some()) {
            run_dir.set_status(&LiveStatus { unsaved_occupant: None, ..status })?;
        }
        remove(&home.turn_log(address))?;
        Ok(!self.is_empty())
    }
}
