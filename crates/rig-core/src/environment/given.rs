//! What a rig's seats were ever given. A conversation keeps it after the spec, the shell or the
//! secrets have changed, so this record only grows, until the rig is deleted.

use std::collections::BTreeSet;

use rig_model::{Env, Seat, SeatId};
use serde::{Deserialize, Serialize};

use super::credentials::Credentials;
use super::secrets_in;

#[derive(Default, PartialEq, Eq, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct GivenToSeats {
    pub credentials: Credentials,
    /// The seats whose conversations may carry a permission mode from a spec.
    pub seats_with_mode: BTreeSet<SeatId>,
}

impl GivenToSeats {
    pub(super) fn add_seat(&mut self, seat: &Seat) {
        self.credentials.merge(&Credentials::of_spec(seat));
        if rig_runtime::sets_permission_mode(seat) {
            self.seats_with_mode.insert(seat.id.clone());
        }
    }

    /// The values that the seat's secrets had when it was launched with `launched`.
    pub(super) fn add_filled_secrets(&mut self, seat: &Seat, overrides: &Env, launched: &Env) {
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
