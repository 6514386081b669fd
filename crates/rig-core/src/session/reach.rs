//! Who is calling, and how far they reach: the operator everywhere, a seat only into its own rig
//! and those that its stored spec names. Every lookup of a rig, a seat or an item asks here.

use rig_mail::Sender;
use rig_model::{Address, ConversationId, RigName, Team};
use rig_store::{RigRecord, SeatRecord};

use super::Session;
use crate::error::{Error, Result};

impl Session {
    /// `None` for the operator.
    pub(crate) fn caller(&self) -> Option<&Address> {
        self.calling_seat.as_ref().map(|seat| &seat.address)
    }

    /// The caller, as the sender of a message or the actor of a change to a work item.
    pub(crate) fn sender(&self) -> Sender {
        self.caller().cloned().map_or(Sender::Person, Sender::Seat)
    }

    /// By the stored spec as it is now, so that a grant ends as soon as it is taken back.
    pub(crate) fn other_rigs_of(&self, seat: &SeatRecord) -> Result<Vec<RigName>, Error> {
        if seat.is_dropped {
            return Ok(Vec::new());
        }
        Ok(self.store.definition(&seat.definition)?.reaches)
    }

    pub(crate) fn reaches(&self, rig: &RigName) -> bool {
        self.calling_seat
            .as_ref()
            .is_none_or(|seat| seat.address.rig == *rig || seat.other_rigs.contains(rig))
    }

    /// The rigs within reach, in the order of their names.
    pub(crate) fn rigs(&self) -> Result<Vec<RigRecord>, Error> {
        Ok(self.store.rigs()?.into_iter().filter(|rig| self.reaches(&rig.name)).collect())
    }

    /// The seats within reach, of one rig or of all.
    pub(crate) fn seats(&self, only: Option<&RigName>) -> Result<Vec<SeatRecord>, Error> {
        let seats = self.store.seats(only)?.into_iter();
        Ok(seats.filter(|seat| self.reaches(&seat.address.rig)).collect())
    }

    /// Refuses a seat `what` it asked for, unless that `is_within_reach`.
    pub(crate) fn refuse_unless(&self, is_within_reach: bool, what: &str) -> Result<(), Error> {
        match self.caller() {
            Some(caller) if !is_within_reach => {
                Err(Error::OutOfReach { caller: caller.clone(), what: what.to_owned() })
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn check_reach(&self, rig: &RigName) -> Result<(), Error> {
        self.refuse_unless(self.reaches(rig), &format!("rig {rig}"))
    }

    /// For what all rigs share, such as the secrets, the daemon and the database.
    pub(crate) fn check_reach_of_home(&self) -> Result<(), Error> {
        let reaches_all = self.store.rigs()?.iter().all(|rig| self.reaches(&rig.name));
        self.refuse_unless(reaches_all, "what all rigs of this home share")
    }

    /// For a team that is about to be stored. A seat can edit a spec, so it hands out no reach
    /// that it lacks, to itself or to another.
    pub(crate) fn check_reach_of_team(&self, team: &Team) -> Result<(), Error> {
        self.check_reach(&team.name)?;
        for seat in &team.seats {
            for rig in seat.reaches.iter().filter(|rig| !self.reaches(rig)) {
                let stored = self.store.seat(&Address::new(&team.name, &seat.id))?;
                let granted = stored.map(|it| self.other_rigs_of(&it)).transpose()?;
                let what = format!("rig {rig}, which the spec would open to {},", seat.id);
                self.refuse_unless(granted.is_some_and(|rigs| rigs.contains(rig)), &what)?;
            }
        }
        Ok(())
    }

    /// The conversations that only rigs out of reach have had.
    pub(crate) fn conversations_out_of_reach(&self) -> Result<Vec<ConversationId>, Error> {
        let mut tokens = Vec::new();
        for rig in self.store.rigs()?.iter().filter(|rig| !self.reaches(&rig.name)) {
            tokens.extend(self.store.conversations_only_of(&rig.name)?);
            tokens
                .extend(self.store.seats(Some(&rig.name))?.into_iter().flat_map(|it| it.occupant));
        }
        Ok(tokens)
    }

    pub(crate) fn check_reach_of_conversation(&self, token: &ConversationId) -> Result<(), Error> {
        let is_within_reach = !self.conversations_out_of_reach()?.contains(token);
        self.refuse_unless(is_within_reach, &format!("conversation {token}"))
    }
}
