//! From what a person typed to a rig or a seat. Matching is exact.

use std::path::Path;

use rig_model::{Address, RigName, nearest};
use rig_store::{RigRecord, SeatRecord};

use crate::{Error, Orchestrator};

pub(crate) const DEFAULT_SPEC: &str = "rig.yaml";

/// Which rig a bare seat id belongs to.
#[derive(Debug, Clone, Copy, Default)]
pub struct Scope<'a> {
    /// From `--rig`: no other rig is searched.
    pub chosen: Option<&'a str>,
    /// Searched first, unless the caller is a seat, whose own rig is.
    pub own: Option<&'a str>,
}

impl Orchestrator {
    /// The rig with this name or spec path. Without either, that of `./rig.yaml`.
    pub fn find_rig(&self, typed: Option<&str>) -> Result<RigRecord, Error> {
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

    pub fn find_seat(&self, typed: &str, scope: Scope<'_>) -> Result<SeatRecord, Error> {
        let chosen = scope.chosen.map(|name| self.find_rig(Some(name))).transpose()?;
        let seats = self.store.seats(chosen.as_ref().map(|rig| &rig.name))?.into_iter();
        let (mut seats, beyond): (Vec<_>, Vec<_>) =
            seats.partition(|seat| self.reaches(&seat.address.rig));
        let addresses: Vec<_> = seats.iter().map(|seat| &seat.address).collect();
        let own = self.caller().map(|caller| caller.rig.as_str()).or(scope.own);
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
    pub fn existing_seat(&self, address: &Address) -> Result<SeatRecord, Error> {
        self.store
            .seat(address)?
            .ok_or_else(|| Error::SeatNotFound { typed: address.to_string(), nearest: None })
    }
}

pub(crate) fn is_named(address: &Address, typed: &str) -> bool {
    address.is_written(typed) || address.seat.as_str() == typed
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
            let nearest = by_member
                .or_else(|| nearest(typed, known.iter().map(String::as_str)).map(str::to_owned));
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
