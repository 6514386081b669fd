//! What a launcher saw and did not live to put on record, or had no room to.

use rig_history::{Baseline, Conversation, Recorder, Unconfirmed};
use rig_home::{Home, remove};
use rig_host::process::presence;
use rig_model::{Address, Presence, Token, UnixMillis};
use rig_store::{Place, SeatRecord, Store};

use crate::turn_log::{Stored, TurnLog};
use crate::{LiveStatus, RunDir, SeatError, amend, conversation, occupy};

pub struct Unsaved {
    runtime: String,
    place: Place,
    /// The seat's occupant, whatever the database says.
    pub occupant: Option<Token>,
    conversations: Vec<(Token, Unconfirmed)>,
}

impl From<TurnLog> for Unsaved {
    fn from(TurnLog { runtime, place, occupant, conversations, .. }: TurnLog) -> Self {
        Self { runtime, place, occupant, conversations }
    }
}

impl Unsaved {
    /// `None` while the seat's launcher runs, or if it left nothing.
    pub fn of(home: &Home, seat: &SeatRecord) -> Result<Option<Self>, SeatError> {
        if seat.launch.as_ref().is_some_and(|launch| launch.place.is_none()) {
            return Ok(None);
        }
        let status = RunDir::of(home, &seat.address).status();
        if status.as_ref().is_some_and(|status| presence(&status.launcher) != Presence::Gone) {
            return Ok(None);
        }
        let (occupant, conversations) = match Stored::read(&home.turn_log(&seat.address))? {
            Stored::Log(log) if status.is_none() && presence(&log.launcher) != Presence::Gone => {
                return Ok(None);
            }
            Stored::Log(log) => return Ok(Some(Self::from(*log))),
            Stored::Unreadable => {
                let shown = status.and_then(|status| status.token);
                let unseen_until = Some(UnixMillis(i64::MAX));
                let doubt = Unconfirmed { unseen_until, ..Unconfirmed::default() };
                let token = shown.clone().or(seat.occupant.clone());
                (shown, Vec::from_iter(token.map(|token| (token, doubt))))
            }
            Stored::Nothing => {
                let is_of_launch = |it: &LiveStatus| {
                    seat.launch.as_ref().is_some_and(|launch| launch.id == it.launch)
                };
                match status.filter(is_of_launch).and_then(|status| status.unsaved_occupant) {
                    None => return Ok(None),
                    occupant => (occupant, Vec::new()),
                }
            }
        };
        let Some(launch) = seat.launch.clone() else { return Ok(None) };
        Ok(launch.place.map(|place| Self {
            runtime: launch.runtime,
            place,
            occupant,
            conversations,
        }))
    }

    /// Enters in `baseline` what this conversation has lost. Writes nothing.
    pub fn apply(
        &self,
        conversation: &Conversation,
        baseline: &mut Baseline,
    ) -> Result<(), SeatError> {
        for (_, evidence) in self.conversations.iter().filter(|it| it.0 == conversation.token) {
            conversation.close_launch(baseline, evidence)?;
        }
        Ok(())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.occupant.is_none() && self.conversations.is_empty()
    }

    /// Puts it on record, and only then removes the seat's log. Gives whether there was anything.
    pub fn save(&self, home: &Home, store: &Store, address: &Address) -> Result<bool, SeatError> {
        let enrol = |token| store.add_conversation(address, token, &self.runtime, &self.place);
        if let Some(token) = &self.occupant {
            store.transaction(|| enrol(token).and_then(|()| occupy(store, address, token)))?;
        }
        for (token, evidence) in &self.conversations {
            let Some(agent) = rig_runtime::named(&self.runtime).and_then(|it| it.agent()) else {
                continue;
            };
            enrol(token)?;
            let conversation = conversation(home, agent, token, &self.place.config_dir);
            amend(home, store, token, |baseline| {
                let before = baseline.clone();
                conversation.close_launch(baseline, evidence)?;
                if *baseline != before {
                    // In the vault a loss outlives the database, and travels in an export.
                    Recorder::new(conversation.clone()).record(baseline)?;
                }
                Ok(())
            })?;
        }
        // Once only, or it would undo a later choice of occupant.
        let run_dir = RunDir::of(home, address);
        if let Some(status) = run_dir.status().filter(|it| it.unsaved_occupant.is_some()) {
            run_dir.set_status(&LiveStatus { unsaved_occupant: None, ..status })?;
        }
        remove(&home.turn_log(address))?;
        Ok(!self.is_empty())
    }
}
