//! Tools for the work queue.

use rig_core::work::{self, ItemQuery, Move, NewItem};
use rig_store::queue::{ClosureReason, ItemState, Priority};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Access, Call};
use crate::McpError;
use crate::caller::Caller;

/// Give a seat a work item that survives restarts. The seat is told now, and you are told when the
/// item closes or blocks.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Create {
    /// Its owner, as pod.member or pod-member@rig.
    to: String,
    /// All that the owner needs: it cannot see your conversation.
    body: String,
    /// One line. Default: the body's first.
    summary: Option<String>,
    priority: Option<Priority>,
    tags: Option<Vec<String>>,
    /// An id of your choosing. A repeat with the same id creates nothing.
    id: Option<String>,
}

impl Call for Create {
    const NAME: &str = "queue_create";
    const ACCESS: Access = Access::Writes;

    fn run(self, caller: &Caller) -> Result<impl Serialize, McpError> {
        let Self { to, body, summary, priority, tags, id } = self;
        let (priority, tags) = (priority.unwrap_or_default(), tags.unwrap_or_default());
        let owner = caller.seat(&to)?.address;
        let new = NewItem { id, owner, source: None, body, summary, priority, tags };
        Ok(caller.rigs.create_item(&caller.sender, new)?)
    }
}

/// List the open work items of your rig, the most pressing first.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct List {
    /// Only those that this seat owns.
    destination: Option<String>,
    /// Only those that this seat asked for.
    source: Option<String>,
    state: Option<ItemState>,
    tag: Option<String>,
    /// Closed ones too.
    all: Option<bool>,
    /// Default: 50.
    limit: Option<u32>,
}

impl Call for List {
    const NAME: &str = "queue_list";
    const ACCESS: Access = Access::Reads;

    fn run(self, caller: &Caller) -> Result<impl Serialize, McpError> {
        let Self { destination, source, state, tag, all, limit } = self;
        let (with_closed, limit) = (all.unwrap_or(false), limit.unwrap_or(50));
        let query = ItemQuery {
            destination,
            source,
            state,
            tag,
            with_closed,
            limit,
            ..ItemQuery::default()
        };
        Ok(caller.rigs.list_items(&caller.sender, query)?)
    }
}

/// Read a work item's whole text and history.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Show {
    id: String,
}

impl Call for Show {
    const NAME: &str = "queue_show";
    const ACCESS: Access = Access::Reads;
    /// Enough for the largest body.
    const ROOM: usize = 80 * 1024;

    fn run(self, caller: &Caller) -> Result<impl Serialize, McpError> {
        Ok(caller.rigs.show_item(&self.id)?)
    }
}

/// Start on a pending or blocked work item of yours.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Claim {
    id: String,
}

impl Call for Claim {
    const NAME: &str = "queue_claim";
    const ACCESS: Access = Access::Writes;

    fn run(self, caller: &Caller) -> Result<impl Serialize, McpError> {
        Ok(caller.rigs.move_item(&caller.sender, &self.id, Move::Claim, None)?)
    }
}

/// Close, block, unclaim or annotate a work item. To finish: state `done`, closureReason
/// `no-follow-on`, and the result in note. `failed`, `denied` and `canceled` need a note. `pending`
/// unclaims or reopens. Whoever asked for the work is sent your note when it closes or blocks.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Update {
    id: String,
    state: Option<ItemState>,
    closure_reason: Option<ClosureReason>,
    /// Who or what has the work now, for handed_off_to, blocked_on and escalation.
    closure_target: Option<String>,
    /// For state `blocked`: a few words, or the id of an item, whose closing you are then told of.
    blocked_on: Option<String>,
    note: Option<String>,
}

impl Call for Update {
    const NAME: &str = "queue_update";
    const ACCESS: Access = Access::Writes;

    fn run(self, caller: &Caller) -> Result<impl Serialize, McpError> {
        let Self { id, state, closure_reason, closure_target, blocked_on, note } = self;
        let step = work::Update { state, closure_reason, closure_target, blocked_on }.try_into()?;
        Ok(caller.rigs.move_item(&caller.sender, &id, step, note)?)
    }
}

/// Close a work item and give the rest of its work to another seat, in one step. Returns the new item.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Handoff {
    id: String,
    /// The new owner.
    to: String,
    /// What is done, and what is left.
    note: Option<String>,
}

impl Call for Handoff {
    const NAME: &str = "queue_handoff";
    const ACCESS: Access = Access::Writes;

    fn run(self, caller: &Caller) -> Result<impl Serialize, McpError> {
        let step = Move::Handoff { to: caller.seat(&self.to)?.address };
        Ok(caller.rigs.move_item(&caller.sender, &self.id, step, self.note)?)
    }
}
