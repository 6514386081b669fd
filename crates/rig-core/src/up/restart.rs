//! Stopping a live seat in order to launch it again, which is refused unless it would come back.

use rig_model::{Address, Env, SeatId, Token};
use rig_seat::RunDir;

use super::case::Case;
use super::{Intent, OnProgress, PlannedNode, Report, Target, UpRequest};
use crate::survey::Life;
use crate::{Error, Orchestrator};

impl Orchestrator {
    /// Makes a conversation the seat's occupant. A live seat is stopped only if the conversation can be resumed.
    pub fn adopt(
        &self,
        address: &Address,
        token: &Token,
        caller: Env,
        progress: OnProgress<'_>,
    ) -> Result<Report, Error> {
        let seat = address.seat.to_string();
        let request = UpRequest {
            resume: vec![(seat.clone(), token.clone())],
            restart: vec![seat],
            is_adoption: true,
            only: Some(vec![address.seat.clone()]),
            ..UpRequest::new(Target::Seat(address.clone()), Some(caller))
        };
        match self.hindrance(&request, &[&address.seat])? {
            Some(node) => Err(Error::bad_choice(
                format!("{address} cannot take conversation {token}: {}", node.detail),
                "Nothing was changed. `rig discover` lists the conversations of a folder, and whether each is open.",
            )),
            None => self.up(&request, progress),
        }
    }

    /// The plan for the first of `seats` that would not be launched.
    fn hindrance(
        &self,
        request: &UpRequest,
        seats: &[&SeatId],
    ) -> Result<Option<PlannedNode>, Error> {
        let launches = |node: &PlannedNode| matches!(node.intent, Intent::Fresh | Intent::Resume);
        Ok(self
            .plan(request)?
            .nodes
            .into_iter()
            .find(|node| seats.contains(&&node.logical_id) && !launches(node)))
    }

    /// A running seat is not stopped for a restart that would launch nothing.
    pub(super) fn refuse_vain_restart(
        &self,
        request: &UpRequest,
        cases: &[Case],
    ) -> Result<(), Error> {
        let running =
            cases.iter().filter(|case| case.choice.restart && case.seen.life() == Life::Alive);
        let seats: Vec<_> = running.map(|case| &case.address.seat).collect();
        let hindrance = if seats.is_empty() { None } else { self.hindrance(request, &seats)? };
        hindrance.map_or(Ok(()), |node| {
            Err(Error::bad_choice(
                format!("{} would not come back: {}", node.logical_id, node.detail),
                format!(
                    "It was left running. To stop it all the same, run `rig down --seat {}`.",
                    node.logical_id
                ),
            ))
        })
    }

    /// Also sees through a stop that a killed command began. Returns whether any seat was stopped.
    pub(super) fn stop_for_restart(&self, cases: &[Case]) -> Result<bool, Error> {
        let restarting = cases.iter().filter(|case| {
            case.seen.life() == Life::Alive
                && (case.choice.restart || RunDir::of(&self.home, &case.address).is_stopping())
        });
        let seats: Vec<_> =
            restarting.filter_map(|case| Some((case.record.as_ref()?, &case.seen))).collect();
        if seats.is_empty() {
            return Ok(false);
        }
        if let Some((own, _)) = seats.iter().find(|(_, seen)| seen.runs_this_command()) {
            let problem =
                format!("{} cannot restart itself: this command would end with it", own.address);
            return Err(Error::bad_choice(problem, "Run the command from another terminal."));
        }
        self.stop(&seats)?;
        Ok(true)
    }
}
