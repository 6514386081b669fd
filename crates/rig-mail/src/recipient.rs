//! The seat that a courier serves, and one look at it.

use std::path::Path;

use rig_home::Home;
use rig_host::{PaneRef, Screen, Tmux, process};
use rig_model::{Address, ProcessId, Token};
use rig_runtime::{Activity, Agent, Identity, Input, Running};
use rig_store::{LaunchRecord, Store, StoreError};

use crate::Reason;
use crate::handover::Destination;

#[derive(Debug, Clone, Copy)]
pub struct Recipient<'a> {
    pub home: &'a Home,
    pub address: &'a Address,
    pub launch: &'a LaunchRecord,
    pub run_dir: &'a Path,
}

/// What a seat's pane and process show at one moment.
#[derive(Debug, Default)]
pub(crate) struct Sight {
    pub screen: Screen,
    pub conversation: Option<Destination>,
    pub is_busy: bool,
    /// Why nothing may be typed, even if the runtime queues prompts while it is busy.
    pub obstacle: Option<Reason>,
}

impl Sight {
    pub(crate) fn is_at_rest(&self) -> bool {
        !self.is_busy && self.obstacle.is_none()
    }
}

impl Recipient<'_> {
    pub(crate) fn agent(&self) -> Option<&'static dyn Agent> {
        rig_runtime::named(&self.launch.runtime)?.agent()
    }

    /// Why this launch may not be sent anything, going by the record and the conversation shown.
    pub(crate) fn bar(
        &self,
        store: &Store,
        shown: Option<&Token>,
    ) -> Result<Option<Reason>, StoreError> {
        let is_this_launch = |it: &LaunchRecord| it.id == self.launch.id;
        let seat = store.seat(self.address)?;
        let Some(seat) = seat.filter(|seat| seat.launch.as_ref().is_some_and(is_this_launch))
        else {
            return Ok(Some(Reason::Stopped));
        };
        // A seat that is finishing its turn for `down --wait` must not be given another.
        let should_run = store.rig(&self.address.rig)?.is_some_and(|rig| rig.should_run);
        Ok(match seat.standing_of_launch() {
            None if self.launch.is_shell => Some(Reason::NeedsAttention),
            None => Some(Reason::Starting),
            Some(standing) if !self.launch.takes_mail(standing, shown) => {
                Some(Reason::NeedsAttention)
            }
            Some(_) if seat.is_parked || !should_run => Some(Reason::Stopped),
            // An agent that was mended by hand is told from its shell by its process.
            Some(_) if self.launch.is_shell && self.agent().is_none() => {
                Some(Reason::NeedsAttention)
            }
            Some(_) => None,
        })
    }

    pub(crate) fn look(
        &self,
        tmux: &Tmux,
        pane: &PaneRef,
        child: &ProcessId,
        known: Option<&ProcessId>,
    ) -> Sight {
        let Some((agent, place)) = self.agent().zip(self.launch.place.as_ref()) else {
            return Sight::default();
        };
        let screen = tmux.screen(pane).unwrap_or_default();
        let seen = agent.observe(&Running {
            child,
            known,
            config_dir: &place.config_dir,
            run_dir: self.run_dir,
            title: Some(&screen.title),
        });
        let conversation = match seen.identity {
            Identity::Proven { token, .. } => Some(Destination {
                runtime: self.launch.runtime.clone(),
                config_dir: place.config_dir.clone(),
                token,
            }),
            Identity::NeedsTitle { .. } | Identity::Unknown(_) => None,
        };
        let is_in_front =
            seen.process.is_some_and(|it| process::is_foreground(&it).unwrap_or(false));
        let is_busy = seen.activity == Activity::Busy;
        let obstacle = match (agent.read_screen(&screen), seen.activity) {
            _ if !is_in_front => Some(Reason::NotReady),
            (Input::Dialog(_), _) | (_, Activity::NeedsInput) => Some(Reason::Dialog),
            (Input::LoggedOut, _) => Some(Reason::LoggedOut),
            (Input::Unrecognised, Activity::Busy) => Some(Reason::Busy),
            (Input::Unrecognised, _) | (_, Activity::Unreported) => Some(Reason::NotReady),
            _ if conversation.is_none() => Some(Reason::NotReady),
            (Input::Draft, _) => Some(Reason::Draft),
            (Input::Empty, _) => None,
        };
        Sight { screen, conversation, is_busy, obstacle }
    }
}
