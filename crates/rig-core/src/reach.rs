//! Who is calling, and how far they reach: the operator everywhere, a seat only into its own rig
//! and those that its stored spec names. Every lookup of a rig, a seat or an item asks here.

use std::cell::OnceCell;
use std::sync::LazyLock;

use rig_home::Home;
use rig_model::{Address, Env, Redactor, RigName, Team, Token};
use rig_seat::RunDir;
use rig_store::{RigRecord, SeatRecord};

use crate::mail::Sender;
use crate::{Error, Orchestrator, secrets_in};

/// The seat that a command or a tool call comes from.
pub(crate) struct CallingSeat {
    address: Address,
    other_rigs: Vec<RigName>,
    /// Made on first use, since it needs the key.
    redactor: OnceCell<Redactor>,
}

impl Orchestrator {
    /// Works from now on for the seat that `RIG_SEAT` names, if it is set.
    pub fn called_by(mut self, own_seat: Option<&str>) -> Result<Self, Error> {
        let Some(written) = own_seat else { return Ok(self) };
        // An agent that has outlived its seat must not pass for the operator.
        let seat = self.store.seat_written(written)?;
        let seat = seat.ok_or_else(|| Error::SeatGone(written.to_owned()))?;
        // A seat may have a HOME of its own, in which the key is not.
        if let Some(launch) = RunDir::of(&self.home, &seat.address).launch()
            && let Some(config) = launch.home.key_file().parent()
        {
            self.home = Home::new(self.home.root().to_owned(), config.to_owned());
        }
        let other_rigs = self.other_rigs_of(&seat)?;
        self.calling_seat =
            Some(CallingSeat { address: seat.address, other_rigs, redactor: OnceCell::new() });
        Ok(self)
    }

    /// `None` for the operator.
    pub fn caller(&self) -> Option<&Address> {
        self.calling_seat.as_ref().map(|seat| &seat.address)
    }

    /// The caller, as the sender of a message or the actor of a move.
    pub fn sender(&self) -> Sender {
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
    pub fn rigs(&self) -> Result<Vec<RigRecord>, Error> {
        Ok(self.store.rigs()?.into_iter().filter(|rig| self.reaches(&rig.name)).collect())
    }

    /// The seats within reach, of one rig or of all.
    pub fn seats(&self, only: Option<&RigName>) -> Result<Vec<SeatRecord>, Error> {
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
    pub fn check_reach_of_home(&self) -> Result<(), Error> {
        let reaches_all = self.store.rigs()?.iter().all(|rig| self.reaches(&rig.name));
        self.refuse_unless(reaches_all, "what all rigs of this home share")
    }

    /// For a team that is about to be stored. A seat can edit a spec, so it hands out no reach
    /// that it lacks, to itself or to another.
    pub fn check_reach_of_team(&self, team: &Team) -> Result<(), Error> {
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

    /// All rigs share the secrets, so a seat gives its rig none that the rig does not have.
    pub(crate) fn check_reach_of_secrets(&self, team: &Team, overrides: &Env) -> Result<(), Error> {
        if self.calling_seat.is_none() {
            return Ok(());
        }
        let names = |env: &Env| {
            Vec::from_iter(env.0.values().flat_map(|it| secrets_in(it)).map(str::to_owned))
        };
        let mut given = Vec::new();
        for seat in self.store.seats(Some(&team.name))? {
            given.extend(names(&self.store.definition(&seat.definition)?.env));
        }
        let mut wanted = team.seats.iter().map(|seat| &seat.env).chain([overrides]).flat_map(names);
        if wanted.all(|name| given.contains(&name)) { Ok(()) } else { self.check_reach_of_home() }
    }

    /// The conversations that only rigs out of reach have had.
    pub(crate) fn conversations_out_of_reach(&self) -> Result<Vec<Token>, Error> {
        let mut tokens = Vec::new();
        for rig in self.store.rigs()?.iter().filter(|rig| !self.reaches(&rig.name)) {
            tokens.extend(self.store.conversations_only_of(&rig.name)?);
            tokens
                .extend(self.store.seats(Some(&rig.name))?.into_iter().flat_map(|it| it.occupant));
        }
        Ok(tokens)
    }

    pub(crate) fn check_reach_of_conversation(&self, token: &Token) -> Result<(), Error> {
        let is_within_reach = !self.conversations_out_of_reach()?.contains(token);
        self.refuse_unless(is_within_reach, &format!("conversation {token}"))
    }

    /// What the caller says to a seat, or reads of one, passes this.
    pub fn callers_redactor(&self) -> Result<&Redactor, Error> {
        #[expect(clippy::disallowed_methods, reason = "no seat is calling")]
        static OPERATORS: LazyLock<Redactor> = LazyLock::new(Redactor::for_operator);
        let Some(seat) = &self.calling_seat else { return Ok(&OPERATORS) };
        if let Some(redactor) = seat.redactor.get() {
            return Ok(redactor);
        }
        let made = self.redactor(Some(&seat.address.rig))?;
        Ok(seat.redactor.get_or_init(|| made))
    }

    /// For stored mail and work, which the operator may have written, and which is therefore whole.
    pub(crate) fn redact_for_caller<'a>(
        &self,
        texts: impl IntoIterator<Item = &'a mut String>,
    ) -> Result<(), Error> {
        self.callers_redactor().map(|redactor| redactor.redact_each_mail(texts))
    }
}
