//! Names that differ only in case. They would share a folder and a lock on a disk that ignores
//! case, as a Mac's does, so they are refused on every disk. Names on record are not looked at again.

use std::collections::{HashMap, HashSet};

use rig_model::{Address, Explain, RigName, SeatId, Team};

use super::Session;
use crate::error::{Cause, Result};

#[derive(Debug, thiserror::Error)]
enum CaseClash {
    #[error("the name {new} differs only in case from that of the rig {stored}")]
    Rig { new: RigName, stored: RigName },
    #[error("the pods {0} and {1} differ only in case")]
    Pods(String, String),
    #[error("the seats {0} and {1} differ only in case")]
    Seats(SeatId, SeatId),
    #[error("the seat {new} differs only in case from {former}, which the rig still has")]
    FormerSeat { new: SeatId, former: Address },
}

impl Cause for CaseClash {}

impl Explain for CaseClash {
    fn code(&self) -> &'static str {
        match self {
            Self::Rig { .. } => "rig_name_taken",
            Self::Pods(..) | Self::Seats(..) | Self::FormerSeat { .. } => "invalid_name",
        }
    }

    fn hint(&self) -> String {
        let remedy = match self {
            Self::Rig { new, .. } => {
                format!("Give this one another name, as with `--name {new}-2`")
            }
            Self::Pods(..) | Self::Seats(..) => "Rename one of them in the spec".to_owned(),
            Self::FormerSeat { former, .. } => {
                format!("Keep the old spelling, or first run `rig remove {former}`")
            }
        };
        format!("Some disks cannot tell such names apart. {remedy}.")
    }
}

impl Session {
    pub(crate) fn check_case_of_rig(&self, name: &RigName) -> Result<()> {
        if self.store.rig(name)?.is_some() {
            return Ok(());
        }
        let mut stored = self.store.rigs()?.into_iter().map(|rig| rig.name);
        match stored.find(|stored| folded(stored.as_str()) == folded(name.as_str())) {
            Some(stored) => Err(CaseClash::Rig { new: name.clone(), stored }.into()),
            None => Ok(()),
        }
    }

    pub(crate) fn check_case_of_seats(&self, team: &Team) -> Result<()> {
        let records = self.store.seats(Some(&team.name))?;
        let stored: HashSet<_> = records.iter().map(|it| &it.address.seat).collect();
        let stored_pods: HashSet<_> = stored.iter().map(|seat| seat.pod()).collect();
        let (kept, added): (Vec<_>, Vec<_>) =
            team.seats.iter().map(|seat| &seat.id).partition(|seat| stored.contains(seat));

        let mut seats: HashMap<_, _> = stored.iter().map(|it| (folded(it.as_str()), *it)).collect();
        let mut pods: HashMap<_, _> = kept.iter().map(|it| (folded(it.pod()), it.pod())).collect();
        for new in added {
            if let Some(other) = seats.insert(folded(new.as_str()), new) {
                return Err(if team.seats.iter().any(|seat| seat.id == *other) {
                    CaseClash::Seats(other.clone(), new.clone()).into()
                } else {
                    let former = Address::new(&team.name, other);
                    CaseClash::FormerSeat { new: new.clone(), former }.into()
                });
            }
            let pod = *pods.entry(folded(new.pod())).or_insert(new.pod());
            if pod != new.pod() && !(stored_pods.contains(pod) && stored_pods.contains(new.pod())) {
                return Err(CaseClash::Pods(pod.to_owned(), new.pod().to_owned()).into());
            }
        }
        Ok(())
    }
}

/// By way of upper case, so that `ß` meets `ss` and `ς` meets `σ`.
fn folded(name: &str) -> String {
    name.to_uppercase().to_lowercase()
}
