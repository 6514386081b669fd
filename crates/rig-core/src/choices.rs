//! What stands in a seat's way, and the ways to bring it up: those whose plan would work.

use rig_model::{Address, Dialog, Env, Occupant, Token, choose_occupant};
use rig_seat::Ending;

use crate::{Error, Intent, Orchestrator, PlannedNode, SeatStatus, Target, UpRequest};

impl SeatStatus {
    /// What its last attempt or launch ran into, if anything.
    pub fn problem(&self) -> Option<String> {
        match (&self.ending, self.record.settled.as_ref().map(|settled| &settled.standing)) {
            (_, Some(standing)) if standing.status.needs_a_person() => {
                Some(standing.detail.clone())
            }
            (Some(Ending::Exited(exit)), _) => Some(format!("it {exit}")),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Way {
    /// Plain `up`.
    Launch,
    Resume(Token),
    AcceptLoss,
    Fresh,
    Trust,
}

impl Way {
    /// The `up` that takes this way, and launches no other seat.
    pub fn request(&self, address: &Address, caller: &Env) -> UpRequest {
        let mut request = UpRequest::new(Target::Seat(address.clone()), Some(caller.clone()));
        request.only = Some(vec![address.seat.clone()]);
        let seat = address.seat.to_string();
        match self {
            Self::Launch => {}
            Self::Resume(token) => request.resume.push((seat, token.clone())),
            Self::AcceptLoss => request.accept_loss.push(seat),
            Self::Fresh => request.fresh.push(seat),
            Self::Trust => request.trust = true,
        }
        request
    }
}

#[derive(Debug, Clone)]
pub struct Choices {
    /// What plain `up` would do, and why.
    pub plan: PlannedNode,
    /// Those that keep the most come first.
    pub ways: Vec<Way>,
}

impl Orchestrator {
    /// It changes nothing.
    pub fn choices(&self, address: &Address, caller: &Env) -> Result<Choices, Error> {
        let seat = self.existing_seat(address)?;
        let plan_of = |way: &Way| {
            let nodes = self.plan(&way.request(address, caller))?.nodes;
            let node = nodes.into_iter().find(|node| node.logical_id == address.seat);
            node.ok_or_else(|| Error::NoPane(address.clone()))
        };
        let plan = plan_of(&Way::Launch)?;
        let reason = seat.standing_of_launch().and_then(|it| it.reason.as_deref());
        let ways = match plan.intent {
            Intent::Keep if reason == Some(Dialog::Trust.as_str()) => vec![Way::Trust],
            Intent::Keep | Intent::Leave | Intent::Fail => Vec::new(),
            Intent::Fresh => vec![Way::Launch],
            Intent::Resume => vec![Way::Launch, Way::Fresh],
            Intent::Ask => {
                let candidates = self.store.candidates(address)?;
                let resuming = match choose_occupant(seat.occupant.as_ref(), &candidates) {
                    Occupant::Ambiguous(tokens) => tokens.into_iter().map(Way::Resume).collect(),
                    Occupant::Is(_) => vec![Way::AcceptLoss],
                    Occupant::None => Vec::new(),
                };
                let mut ways = Vec::new();
                for way in resuming {
                    if plan_of(&way)?.intent == Intent::Resume {
                        ways.push(way);
                    }
                }
                ways.push(Way::Fresh);
                ways
            }
        };
        Ok(Choices { plan, ways })
    }
}
