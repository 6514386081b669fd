//! The names that a shell can complete.

use rig_api::{Caller, Names};
use rig_home::Home;
use rig_store::Store;

use crate::error::{Error, Result};
use crate::session::Session;

pub(crate) fn list_names(home: &Home, caller: &Caller) -> Result<Names, Error> {
    let Some(store) = Store::open_read_only(home)? else { return Ok(Names::default()) };
    let session = Session::for_caller(home, store, caller)?;
    let secrets = match session.check_reach_of_home() {
        Ok(()) => session.store.secrets()?.into_iter().map(|(name, ..)| name).collect(),
        Err(_) => Vec::new(),
    };
    Ok(Names {
        rigs: session.rigs()?.into_iter().map(|rig| rig.name).collect(),
        seats: session.seats(None)?.into_iter().map(|seat| (seat.address, seat.runtime)).collect(),
        secrets,
    })
}
