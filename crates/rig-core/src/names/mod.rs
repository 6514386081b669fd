//! What names mean, for completion and for the commands that create and migrate nothing.

use std::path::{Path, PathBuf};

use rig_api::{Caller, Names};
use rig_home::Home;
use rig_model::Address;
use rig_store::Store;

use crate::error::{Error, Result};
use crate::session::{Session, spec_in};

/// State that cannot be read is no reason to refuse a command that only reads a spec.
pub(crate) fn find_spec(home: Option<&Home>) -> Option<PathBuf> {
    spec_in(Path::new("")).or_else(|| {
        let home = home?;
        let store = match Store::open_read_only(home).ok()? {
            Some(store) => store,
            None => Store::open_or_empty(home).ok()?,
        };
        Some(Session::for_operator(home, store).project().ok()??.spec)
    })
}

pub(crate) fn list_names(home: &Home, caller: &Caller) -> Result<Names, Error> {
    let Some(store) = Store::open_read_only(home)? else { return Ok(Names::default()) };
    let session = Session::for_caller(home, store, caller)?;
    let secrets = match session.check_reach_of_home() {
        Ok(()) => session.store.secrets()?.into_iter().map(|(name, ..)| name).collect(),
        Err(_) => Vec::new(),
    };
    let (seats, scope) = (session.seats(None)?, session.scope()?);
    let addresses: Vec<_> = seats.iter().map(|seat| &seat.address).collect();
    let is_near = |address: &&&Address| {
        scope.pick(address.seat.as_str(), &addresses).is_ok_and(|at| addresses[at] == **address)
    };
    Ok(Names {
        near_seats: addresses.iter().filter(is_near).map(|&it| it.clone()).collect(),
        rigs: session.rigs()?.into_iter().map(|rig| rig.name).collect(),
        seats: seats.into_iter().map(|seat| (seat.address, seat.runtime)).collect(),
        secrets,
    })
}
