//! The words for a work item: its states, its priority and its history.

use std::fmt;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub const MAX_BODY_BYTES: usize = 64 * 1024;

/// A part of a work item is too large.
#[derive(Debug, thiserror::Error)]
#[error("the {what} is over the limit of {most} {unit}")]
pub struct OverLimit {
    pub what: &'static str,
    pub most: usize,
    pub unit: &'static str,
}

impl OverLimit {
    pub const BODY: Self = Self { what: "body", most: MAX_BODY_BYTES, unit: "bytes" };
}

impl crate::Explain for OverLimit {
    fn code(&self) -> &'static str {
        "item_too_large"
    }

    fn hint(&self) -> String {
        "Shorten it, or put the text in a file and name that.".into()
    }
}

crate::words! {
    pub enum ItemState {
        Pending = "pending",
        InProgress = "in-progress",
        Blocked = "blocked",
        Done = "done",
        Failed = "failed",
        Denied = "denied",
        Canceled = "canceled",
        HandedOff = "handed-off",
    }
}

impl ItemState {
    pub fn is_open(self) -> bool {
        matches!(self, Self::Pending | Self::InProgress | Self::Blocked)
    }
}

crate::words! {
    #[derive(Default)]
    pub enum Priority {
        #[default]
        Routine = "routine",
        Urgent = "urgent",
        Critical = "critical",
    }
}

crate::words! {
    /// What follows a closed item.
    pub enum ClosureReason {
        NoFollowOn = "no-follow-on",
        HandedOffTo = "handed_off_to",
        BlockedOn = "blocked_on",
        Escalation = "escalation",
        Denied = "denied",
        Canceled = "canceled",
    }
}

/// The part of an item that changes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Progress {
    pub state: ItemState,
    #[schemars(with = "Option<String>")]
    pub claimed_at: Option<Timestamp>,
    pub blocked_on: Option<String>,
    pub closure_reason: Option<ClosureReason>,
    pub closure_target: Option<String>,
    /// The item that took its place.
    pub successor_id: Option<String>,
}

impl Progress {
    pub fn new(state: ItemState) -> Self {
        let (claimed_at, blocked_on, closure_reason, closure_target, successor_id) =
            Default::default();
        Self { state, claimed_at, blocked_on, closure_reason, closure_target, successor_id }
    }

    /// The item in one line, such as `q-1 (pending, urgent): Test the login page`.
    pub fn headline(&self, id: &str, priority: Priority, summary: &str) -> String {
        match priority {
            Priority::Routine => format!("{id} ({self}): {summary}"),
            _ => format!("{id} ({self}, {priority}): {summary}"),
        }
    }
}

impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let target = self.closure_target.as_ref().map(|to| format!(" {}", crate::spelt(to, [])));
        let target = target.unwrap_or_default();
        match (self.state, &self.blocked_on, &self.successor_id, self.closure_reason) {
            (_, Some(blocker), ..) => write!(f, "blocked on {blocker}"),
            (_, _, Some(successor), _) => write!(f, "handed off to{target} as {successor}"),
            (ItemState::Done, _, _, Some(reason)) => write!(f, "done, {reason}{target}"),
            (state, ..) => write!(f, "{state}"),
        }
    }
}

/// One entry of an item's history.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Transition {
    #[schemars(with = "String")]
    pub ts: Timestamp,
    /// The state that it left the item in.
    pub state: ItemState,
    pub blocked_on: Option<String>,
    /// A seat's address, or `operator`.
    pub actor: String,
    pub note: Option<String>,
}

/// A move as it is asked for: by the state that it should lead to.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Update {
    pub state: Option<ItemState>,
    pub closure_reason: Option<ClosureReason>,
    pub closure_target: Option<String>,
    pub blocked_on: Option<String>,
}
