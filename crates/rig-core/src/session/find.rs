//! From what a person typed to a rig or a seat. Matching is exact.

use std::path::Path;

use rig_api::SeatRef;
use rig_model::{Address, RigName, closest_name};
use rig_store::{RigRecord, SeatRecord};

use super::Session;
use crate::error::{Error, Result};

pub(crate) const DEFAULT_SPEC: &str = "rig.yaml";

impl Session {
    /// The rig with this name or spec path. Without either, that of `./rig.yaml`.
    pub(crate) fn find_rig(&self, typed: Option<&str>) -> Result<RigRecord, Error> {
        let mut rigs = self.store.rigs()?;
        if let Some(index) = rigs.iter().position(|rig| Some(rig.name.as_str()) == typed) {
            self.check_reach(&rigs[index].name)?;
            return Ok(rigs.swap_remove(index));
        }
        let path = Path::new(typed.unwrap_or(DEFAULT_SPEC));
        let path = if path.is_dir() { path.join(DEFAULT_SPEC) } else { path.to_owned() };
        let path = path.canonicalize().or_else(|_| std::path::absolute(&path)).unwrap_or(path);
        let is_known = rigs.iter().any(|rig| rig.belongs_to(&path));
        rigs.retain(|rig| self.reaches(&rig.name));
        let (mut of_path, others): (Vec<_>, Vec<_>) =
            rigs.into_iter().partition(|rig| rig.belongs_to(&path));
        if is_known {
            self.refuse_unless(!of_path.is_empty(), &format!("the rig of {}", path.display()))?;
        }
        let names =
            |rigs: &[RigRecord]| rigs.iter().map(|rig| rig.name.to_string()).collect::<Vec<_>>();
        match (of_path.len(), typed) {
            (1, _) => Ok(of_path.swap_remove(0)),
            (0, None) => Err(Error::NoRigHere { known: names(&others) }),
            (0, Some(typed)) => Err(Error::rig_not_found(typed, &others)),
            _ => Err(Error::Ambiguous {
                what: "rig",
                typed: path.display().to_string(),
                matches: names(&of_path),
            }),
        }
    }

    /// The rig that is named; else the caller's own, that of `./rig.yaml`, or the only one.
    pub(crate) fn find_rig_or_own(&self, typed: Option<&str>) -> Result<RigName, Error> {
        match self.find_rig(typed.or(self.own_rig())) {
            Err(Error::NoRigHere { known }) if known.len() == 1 => Ok(known[0].parse()?),
            found => Ok(found?.name),
        }
    }

    /// The rig that a filter such as `--rig` names, if it was given.
    pub(crate) fn chosen_rig(&self, typed: Option<&str>) -> Result<Option<RigName>, Error> {
        typed.map(|name| Ok(self.find_rig(Some(name))?.name)).transpose()
    }

    /// A calling seat's rig, or the one that the operator's `RIG_NAME` names.
    fn own_rig(&self) -> Option<&str> {
        self.caller().map(|caller| caller.rig.as_str()).or(self.env.get("RIG_NAME"))
    }

    pub(crate) fn seat(&self, named: &SeatRef) -> Result<SeatRecord, Error> {
        match named {
            SeatRef::Own => self.existing_seat(self.caller().ok_or(Error::NotInASeat)?),
            SeatRef::Exact(address) => {
                self.check_reach(&address.rig)?;
                self.existing_seat(address)
            }
            SeatRef::Typed { seat, rig } => self.find_seat(seat, rig.as_deref()),
        }
    }

    /// Searches only the `chosen` rig if there is one, and else the caller's own rig first.
    pub(crate) fn find_seat(&self, typed: &str, chosen: Option<&str>) -> Result<SeatRecord, Error> {
        self.find_seat_near(typed, chosen, None)
    }

    /// As [`Session::find_seat`]. A caller with no rig of its own has `nearby` searched first.
    pub(crate) fn find_seat_near(
        &self,
        typed: &str,
        chosen: Option<&str>,
        nearby: Option<&RigName>,
    ) -> Result<SeatRecord, Error> {
        let chosen = chosen.map(|name| self.find_rig(Some(name))).transpose()?;
        let seats = self.store.seats(chosen.as_ref().map(|rig| &rig.name))?.into_iter();
        let (mut seats, beyond): (Vec<_>, Vec<_>) =
            seats.partition(|seat| self.reaches(&seat.address.rig));
        let addresses: Vec<_> = seats.iter().map(|seat| &seat.address).collect();
        let own = self.own_rig().or(nearby.map(RigName::as_str));
        let picked = pick_seat(typed, &addresses, own);
        if let Err(Error::SeatNotFound { .. }) = picked {
            let is_beyond = beyond.iter().any(|seat| is_named(&seat.address, typed));
            self.refuse_unless(!is_beyond, typed)?;
        }
        Ok(seats.swap_remove(picked?))
    }

    /// For a name that is on record, and not one that the caller typed.
    pub(crate) fn existing_rig(&self, name: &RigName) -> Result<RigRecord, Error> {
        self.store.rig(name)?.map_or_else(|| self.find_rig(Some(name.as_str())), Ok)
    }

    /// The seat as it is on record now.
    pub(crate) fn existing_seat(&self, address: &Address) -> Result<SeatRecord, Error> {
        self.store
            .seat(address)?
            .ok_or_else(|| Error::SeatNotFound { typed: address.to_string(), nearest: None })
    }
}

pub(crate) fn is_named(address: &Address, typed: &str) -> bool {
    address.matches_text(typed) || address.seat.as_str() == typed
}

/// The index of the one address that `typed` names.
pub(crate) fn pick_seat(
    typed: &str,
    addresses: &[&Address],
    own_rig: Option<&str>,
) -> Result<usize, Error> {
    let matches: Vec<_> =
        (0..addresses.len()).filter(|&index| is_named(addresses[index], typed)).collect();
    let in_own_rig = matches.iter().find(|&&index| Some(addresses[index].rig.as_str()) == own_rig);
    match (matches.as_slice(), in_own_rig) {
        (&[index], _) | (_, Some(&index)) => Ok(index),
        ([], _) => {
            let spell = |address: &&Address| {
                if typed.contains('@') { address.to_string() } else { address.seat.to_string() }
            };
            let known: Vec<_> = addresses.iter().map(spell).collect();
            let by_member =
                addresses.iter().find(|address| address.seat.member() == typed).map(spell);
            let nearest = by_member.or_else(|| {
                closest_name(typed, known.iter().map(String::as_str)).map(str::to_owned)
            });
            Err(Error::SeatNotFound { typed: typed.to_owned(), nearest })
        }
        _ => {
            let matches = matches.iter().map(|&index| addresses[index].to_string()).collect();
            Err(Error::Ambiguous { what: "seat", typed: typed.to_owned(), matches })
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pick(typed: &str, own_rig: Option<&str>) -> Result<usize, Error> {
        let address =
            |(rig, seat): (&str, &str)| Address::new(&rig.parse().unwrap(), &seat.parse().unwrap());
        let addresses =
            [("web", "dev.impl"), ("web2", "dev.impl"), ("web2", "dev.qa")].map(address);
        pick_seat(typed, &addresses.iter().collect::<Vec<_>>(), own_rig)
    }

    #[test]
    fn a_bare_id_needs_one_rig_to_belong_to() {
        assert_eq!(pick("dev.qa", None).unwrap(), 2);
        assert_eq!(pick("dev.impl", Some("web2")).unwrap(), 1);
        assert_eq!(pick("dev-impl@web", Some("web2")).unwrap(), 0);
        assert!(matches!(pick("dev.impl", None), Err(Error::Ambiguous { .. })));
    }

    #[test]
    fn a_near_miss_is_suggested_and_never_taken() {
        for typed in ["dev.q", "qa"] {
            assert!(
                matches!(pick(typed, None), Err(Error::SeatNotFound { nearest: Some(name), .. }) if name == "dev.qa")
            );
        }
    }
}
