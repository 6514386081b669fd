//! What a rig's seats were given that their conversations keep after the spec, the shell or the
//! secrets have changed. It only grows, and goes with its rig.

use std::collections::BTreeSet;

use rig_home::Key;
use rig_model::{Env, RigName, Seat, SeatId};
use rig_seat::RunDir;
use serde::{Deserialize, Serialize};

use super::credentials::Credentials;
use super::remembered::Remembered;
use super::secrets_in;
use crate::error::{Error, Result};
use crate::session::Session;

#[derive(Default, PartialEq, Eq, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Given {
    pub credentials: Credentials,
    /// The seats whose conversations may carry a permission mode from a spec.
    pub seats_with_mode: BTreeSet<SeatId>,
}

impl Given {
    pub(super) fn add_seat(&mut self, seat: &Seat) {
        self.credentials.merge(&Credentials::of_spec(seat));
        if rig_runtime::sets_permission_mode(seat) {
            self.seats_with_mode.insert(seat.id.clone());
        }
    }

    /// The values that the seat's secrets had when it was launched with `launched`.
    fn add_filled_secrets(&mut self, seat: &Seat, overrides: &Env, launched: &Env) {
        for (name, template) in seat.env.0.iter().chain(&overrides.0) {
            if let Some((secret, value)) = secrets_in(template).next().zip(launched.get(name)) {
                let around = template.split_once(&format!("${{secret:{secret}}}"));
                let bare =
                    around.and_then(|(head, tail)| value.strip_prefix(head)?.strip_suffix(tail));
                self.credentials.add_secret(secret, bare.unwrap_or(value));
            }
        }
    }
}

impl Remembered {
    /// All that was given, with the credentials among the variables as they are now.
    pub(super) fn note_variables(&mut self) -> &mut Given {
        let given = self.given.get_or_insert_default();
        given.credentials.add_variables(&self.inherited);
        self.overrides.0.iter().for_each(|(name, value)| given.credentials.add(name, value));
        given
    }
}

/// What the stored seats and their last launches show, for a rig that has no account of its own.
pub(super) fn given_on_record(
    session: &Session,
    rig: &RigName,
    overrides: &Env,
    key: Option<&Key>,
) -> Result<Given, Error> {
    let mut given = Given::default();
    for record in session.store.seats(Some(rig))? {
        // A definition that is damaged stops its own seat, and must not stop every other rig.
        let read = |definition| session.store.definition(definition).ok();
        read(&record.definition).iter().for_each(|seat| given.add_seat(seat));
        let Some(seat) = record.launch.as_ref().and_then(|it| read(&it.definition)) else {
            continue;
        };
        given.add_seat(&seat);
        let file = RunDir::of(&session.home, &record.address).launch();
        if let Some(launched) = key.zip(file).and_then(|(key, it)| key.open(&it.env).ok()) {
            given.add_filled_secrets(&seat, overrides, &launched);
            given.credentials.add_variables(&launched);
        }
    }
    Ok(given)
}
