//! The commands that put a person's terminal in front of a seat or a team.

use std::process::Command;

use rig_host::Pane;
use rig_model::{Address, RigName, SeatId, SeatState};

use crate::{Error, Orchestrator, agent_of};

impl Orchestrator {
    pub fn attach_command(&self, address: &Address) -> Result<Command, Error> {
        let pane = self.pane(&self.existing_seat(address)?)?;
        self.fill_in_states(&address.rig, std::slice::from_ref(&pane))?;
        Ok(self.tmux.attach_command(&pane)?)
    }

    /// Comes with the seats that have no pane to show. `None` if no seat has one.
    pub fn attach_team_command(
        &self,
        rig: &RigName,
    ) -> Result<Option<(Command, Vec<SeatId>)>, Error> {
        let mut seats = self.store.seats(Some(rig))?;
        let panes = self.panes(&seats)?;
        if panes.is_empty() {
            return Ok(None);
        }
        self.fill_in_states(rig, &panes)?;
        seats.retain(|seat| !panes.iter().any(|pane| seat.address.is_written(&pane.seat)));
        let absent = seats.into_iter().map(|seat| seat.address.seat).collect();
        Ok(Some((self.tmux.attach_team_command(rig, &panes)?, absent)))
    }

    /// A launcher names the state only once its runtime reports one, which it does not at a
    /// start-up dialog.
    fn fill_in_states(&self, rig: &RigName, panes: &[Pane]) -> Result<(), Error> {
        let unreported =
            self.status(Some(rig))?.into_iter().flat_map(|rig| rig.seats).filter(|it| {
                agent_of(&it.runtime).is_some()
                    && matches!(it.state, SeatState::NeedsInput | SeatState::Unknown)
            });
        let states = unreported.filter_map(|seat| {
            Some((panes.iter().find(|pane| pane.seat == seat.canonical_session_name)?, seat.state))
        });
        Ok(self.tmux.fill_in_states(&states.collect::<Vec<_>>())?)
    }
}
