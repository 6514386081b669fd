//! What a probe found.

use rig_host::Screen;
use rig_host::process::ProcessEntry;
use rig_model::{Check, CheckName, CheckResult, Checks, ConversationId, Dialog};

/// One of checks 2 to 5, which need a running seat.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LiveCheck {
    Pane,
    Process,
    Identity,
    Ready,
}

impl LiveCheck {
    pub fn name(self) -> CheckName {
        match self {
            Self::Pane => CheckName::Pane,
            Self::Process => CheckName::Process,
            Self::Identity => CheckName::Identity,
            Self::Ready => CheckName::Ready,
        }
    }
}

/// Checks 2 to 5, with the evidence for the receipt.
#[derive(Debug, Clone)]
pub struct ProbeResult {
    pub pane: Check,
    pub process: Check,
    pub identity: Check,
    pub ready: Check,
    pub dialog: Option<Dialog>,
    /// The conversation that the runtime showed, expected or not.
    pub token: Option<ConversationId>,
    pub version: Option<String>,
    pub screen: Option<Screen>,
    /// From the runtime's process up to the pane's.
    pub lineage: Vec<ProcessEntry>,
}

impl ProbeResult {
    /// For a launch of which nothing but the pane could be checked.
    pub fn pane_only(pane: Check) -> Self {
        let unobserved = || Check::unknown("not observed");
        Self {
            pane,
            process: unobserved(),
            identity: unobserved(),
            ready: unobserved(),
            dialog: None,
            token: None,
            version: None,
            screen: None,
            lineage: Vec::new(),
        }
    }

    /// The first check that has yet to pass. A terminal has no identity to wait for.
    pub fn first_unpassed(&self) -> Option<LiveCheck> {
        if !self.pane.is_passed() {
            Some(LiveCheck::Pane)
        } else if !self.process.is_passed() {
            Some(LiveCheck::Process)
        } else if !self.identity.is_passed() && self.identity.result != CheckResult::NotApplicable {
            Some(LiveCheck::Identity)
        } else if !self.ready.is_passed() {
            Some(LiveCheck::Ready)
        } else {
            None
        }
    }

    /// All five checks, given check 1.
    pub fn checks(&self, history: Check) -> Checks {
        Checks {
            history,
            pane: self.pane.clone(),
            process: self.process.clone(),
            identity: self.identity.clone(),
            ready: self.ready.clone(),
        }
    }
}
