//! From what a person typed to a rig or a seat. A near miss is suggested, and never taken.

use std::path::{Path, PathBuf};

use rig_api::SeatRef;
use rig_model::{Address, RigName, closest_name};
use rig_store::{RigRecord, SeatRecord};

use super::Session;
use super::project::{DEFAULT_SPEC, Place, Project, real, spec_in};
use crate::error::{Error, Result};

/// The rigs that a seat's name can mean without saying so.
pub(crate) struct Scope {
    /// Searched first.
    own: Option<RigName>,
    rigs: Vec<RigName>,
    /// That of the project which they were narrowed to.
    spec: Option<PathBuf>,
}

impl Scope {
    /// The index of the one address that `typed` names.
    pub(crate) fn pick(&self, typed: &str, addresses: &[&Address]) -> Result<usize, Error> {
        let own = self.own.as_ref().map(RigName::as_str);
        if typed.contains('@') {
            return pick_seat(typed, addresses, own);
        }
        let within: Vec<_> =
            (0..addresses.len()).filter(|&at| self.rigs.contains(&addresses[at].rig)).collect();
        let picked = pick_seat(typed, &Vec::from_iter(within.iter().map(|&at| addresses[at])), own);
        match (picked, &self.spec) {
            (Err(_), Some(spec)) if self.rigs.is_empty() => {
                Err(Error::SeatNotStarted { typed: typed.to_owned(), spec: spec.clone() })
            }
            (Err(Error::SeatNotFound { nearest, .. }), _) => {
                let elsewhere = addresses.iter().find(|address| is_named(address, typed));
                let nearest = elsewhere.map(ToString::to_string).or(nearest);
                Err(Error::SeatNotFound { typed: typed.to_owned(), nearest })
            }
            (picked, _) => Ok(within[picked?]),
        }
    }
}

impl Session {
    /// The rig with this name or spec path. Without either, that of the project.
    pub(crate) fn find_rig(&self, typed: Option<&str>) -> Result<RigRecord, Error> {
        let mut rigs = self.store.rigs()?;
        if let Some(index) = rigs.iter().position(|rig| Some(rig.name.as_str()) == typed) {
            self.check_reach(&rigs[index].name)?;
            return Ok(rigs.swap_remove(index));
        }
        let project = match typed.map(Path::new) {
            Some(path) if path.is_dir() => Some(spec_in(path).unwrap_or(path.join(DEFAULT_SPEC))),
            path => path.map(Path::to_owned),
        };
        let project = match project {
            Some(spec) => Some(Project { spec, place: Place::Own }),
            None => self.project()?,
        };
        let spec = project.as_ref().map(|it| real(&it.spec));
        let shown = spec.as_ref().map(|it| it.display().to_string()).unwrap_or_default();
        let (mut found, mut others): (Vec<_>, Vec<_>) =
            rigs.into_iter().partition(|rig| project.as_ref().is_some_and(|it| it.is_of(rig)));
        let is_within_reach = found.is_empty() || found.iter().any(|rig| self.reaches(&rig.name));
        self.refuse_unless(is_within_reach, &format!("the rig of {shown}"))?;
        found.retain(|rig| self.reaches(&rig.name));
        others.retain(|rig| self.reaches(&rig.name));
        let names =
            |rigs: &[RigRecord]| rigs.iter().map(|rig| rig.name.to_string()).collect::<Vec<_>>();
        match (found.len(), typed) {
            (1, _) => Ok(found.swap_remove(0)),
            (0, None) => Err(Error::NoRigHere { spec, known: names(&others) }),
            (0, Some(typed)) => Err(Error::rig_not_found(typed, &others)),
            _ => Err(Error::Ambiguous { what: "rig", typed: shown, matches: names(&found) }),
        }
    }

    /// As [`Session::find_rig`], but a folder stands only for the rig of its own spec.
    pub(crate) fn find_rig_to_delete(&self, typed: Option<&str>) -> Result<RigName, Error> {
        let rig = self.find_rig(typed)?.name;
        if typed.is_none() && self.project()?.is_some_and(|it| it.place != Place::Own) {
            return Err(Error::bad_choice(
                format!("from this folder, rig {rig} is deleted only by name"),
                format!(
                    "Nothing was changed. If you mean that rig, run `rig down {rig} --delete`."
                ),
            ));
        }
        Ok(rig)
    }

    /// The rig that is named; else the caller's own, the project's, or the only one.
    pub(crate) fn find_rig_or_own(&self, typed: Option<&str>) -> Result<RigName, Error> {
        match self.find_rig(typed.or(self.own_rig())) {
            Err(error @ Error::NoRigHere { .. }) => match self.scope()?.rigs.as_slice() {
                [only] => Ok(only.clone()),
                _ => Err(error),
            },
            found => Ok(found?.name),
        }
    }

    /// The rigs of a list of work or mail: the one that is named, the caller's own or the project's.
    /// None at all stands for every rig.
    pub(crate) fn listed_rigs(&self, typed: Option<&str>) -> Result<Vec<RigName>, Error> {
        match self.find_rig(typed.or(self.own_rig())) {
            Err(Error::Ambiguous { matches, .. }) if typed.is_none() => {
                Ok(matches.iter().filter_map(|name| name.parse().ok()).collect())
            }
            Err(Error::NoRigHere { spec: None, .. }) => Ok(Vec::new()),
            Err(Error::NoRigHere { known, .. }) if known.is_empty() => Ok(Vec::new()),
            Err(error @ Error::NoRigHere { .. }) => {
                Some(self.scope()?.rigs).filter(|rigs| !rigs.is_empty()).ok_or(error)
            }
            found => Ok(vec![found?.name]),
        }
    }

    /// Where the caller's seat names are looked up, if they have no rig.
    pub(crate) fn scope(&self) -> Result<Scope, Error> {
        let mut rigs = self.rigs()?;
        let (mut own, mut spec) = (self.own_rig().and_then(|it| it.parse().ok()), None);
        if own.is_none()
            && let Some(project) = self.project()?
        {
            rigs.retain(|rig| project.holds(rig));
            if let [rig] = rigs.iter().filter(|rig| project.is_of(rig)).collect::<Vec<_>>()[..] {
                own = Some(rig.name.clone());
            }
            spec = Some(project.spec);
        }
        Ok(Scope { own, rigs: rigs.into_iter().map(|rig| rig.name).collect(), spec })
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

    /// Searches only the `chosen` rig if there is one, and else the caller's [`Scope`].
    pub(crate) fn find_seat(&self, typed: &str, chosen: Option<&str>) -> Result<SeatRecord, Error> {
        let chosen = self.chosen_rig(chosen)?;
        let seats = self.store.seats(chosen.as_ref())?.into_iter();
        let (mut seats, beyond): (Vec<_>, Vec<_>) =
            seats.partition(|seat| self.reaches(&seat.address.rig));
        let addresses: Vec<_> = seats.iter().map(|seat| &seat.address).collect();
        let picked = match chosen {
            Some(_) => pick_seat(typed, &addresses, None),
            None => self.scope()?.pick(typed, &addresses),
        };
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

/// By its member, its `pod.member`, either of those with `@rig`, or its session name.
fn is_named(address: &Address, typed: &str) -> bool {
    let (seat, rig) = typed.split_once('@').unwrap_or((typed, address.rig.as_str()));
    let is_seat = seat == address.seat.as_str() || seat == address.seat.member();
    (is_seat && rig == address.rig.as_str()) || address.matches_text(typed)
}

/// The index of the one address that `typed` names.
pub(crate) fn pick_seat(
    typed: &str,
    addresses: &[&Address],
    own_rig: Option<&str>,
) -> Result<usize, Error> {
    let mut matches: Vec<_> =
        (0..addresses.len()).filter(|&index| is_named(addresses[index], typed)).collect();
    let mut prefer = |is_better: &dyn Fn(&Address) -> bool| {
        if matches.iter().any(|&index| is_better(addresses[index])) {
            matches.retain(|&index| is_better(addresses[index]));
        }
    };
    // The session name of `dev.qa` may also be the member of `ops.dev-qa`.
    prefer(&|address| address.matches_text(typed));
    prefer(&|address| Some(address.rig.as_str()) == own_rig);
    match matches[..] {
        [index] => Ok(index),
        [] => {
            let spell = |address: &&Address| {
                if typed.contains('@') { address.to_string() } else { address.seat.to_string() }
            };
            let known: Vec<_> = addresses.iter().map(spell).collect();
            let by_member = || {
                let member = closest_name(typed, addresses.iter().map(|it| it.seat.member()))?;
                addresses.iter().find(|address| address.seat.member() == member).map(spell)
            };
            let nearest = closest_name(typed, known.iter().map(String::as_str));
            let nearest = nearest.map(str::to_owned).or_else(by_member);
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
        let addresses = [
            ("web", "dev.impl"),
            ("web2", "dev.impl"),
            ("web2", "dev.qa"),
            ("web2", "ops.impl"),
            ("web2", "ops.dev-qa"),
        ]
        .map(address);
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
    fn a_member_will_do_where_only_one_seat_fits() {
        assert_eq!(pick("qa", None).unwrap(), 2);
        assert_eq!(pick("impl", Some("web")).unwrap(), 0);
        assert_eq!(pick("impl@web", Some("web2")).unwrap(), 0);
        assert_eq!(pick("dev-qa@web2", None).unwrap(), 2);
        assert!(
            matches!(pick("impl", Some("web2")), Err(Error::Ambiguous { matches, .. }) if matches.len() == 2)
        );
    }

    #[test]
    fn a_near_miss_is_suggested_and_never_taken() {
        assert!(
            matches!(pick("dev.q", None), Err(Error::SeatNotFound { nearest: Some(name), .. }) if name == "dev.qa")
        );
    }
}
