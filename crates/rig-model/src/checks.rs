//! The five checks, and the proof that only five passes can make.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

crate::words! {
    pub enum CheckResult {
        Passed = "passed",
        Failed = "failed",
        Unknown = "unknown",
        NotApplicable = "not_applicable",
    }
}

crate::words! {
    /// The fields of [`Checks`], in the order in which the docs number them.
    pub enum CheckName {
        History = "history",
        Pane = "pane",
        Process = "process",
        Identity = "identity",
        Ready = "ready",
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Check {
    pub result: CheckResult,
    /// What was seen.
    pub detail: String,
}

impl Check {
    pub fn passed(detail: impl Into<String>) -> Self {
        Self { result: CheckResult::Passed, detail: detail.into() }
    }

    pub fn failed(detail: impl Into<String>) -> Self {
        Self { result: CheckResult::Failed, detail: detail.into() }
    }

    pub fn unknown(detail: impl Into<String>) -> Self {
        Self { result: CheckResult::Unknown, detail: detail.into() }
    }

    pub fn not_applicable(detail: impl Into<String>) -> Self {
        Self { result: CheckResult::NotApplicable, detail: detail.into() }
    }

    pub fn is_passed(&self) -> bool {
        self.result == CheckResult::Passed
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Checks {
    /// Every recorded message is in what the runtime will load.
    pub history: Check,
    /// The pane of this launch is alive.
    pub pane: Check,
    /// The runtime descends from that pane and is in its foreground.
    pub process: Check,
    /// That process itself shows that it holds the token.
    pub identity: Check,
    /// The runtime takes input and shows no dialog.
    pub ready: Check,
}

impl Checks {
    /// The checks of a seat for which no process was started.
    pub fn not_launched(history: Check) -> Self {
        let skipped = || Check::not_applicable("nothing was launched");
        Self { history, pane: skipped(), process: skipped(), identity: skipped(), ready: skipped() }
    }

    pub fn each(&self) -> [(CheckName, &Check); 5] {
        [
            (CheckName::History, &self.history),
            (CheckName::Pane, &self.pane),
            (CheckName::Process, &self.process),
            (CheckName::Identity, &self.identity),
            (CheckName::Ready, &self.ready),
        ]
    }

    /// Whether checks 2 to 5 passed.
    pub fn live_checks_passed(&self) -> bool {
        self.each()[1..].iter().all(|(_, check)| check.is_passed())
    }

    pub fn prove(self) -> Result<Proof, Box<Self>> {
        if self.history.is_passed() && self.live_checks_passed() {
            Ok(Proof(self))
        } else {
            Err(Box::new(self))
        }
    }
}

/// Five passed checks. [`Checks::prove`] is the only way to get one.
///
/// ```compile_fail
/// fn forge(checks: rig_model::Checks) -> rig_model::Proof {
///     rig_model::Proof(checks)
/// }
/// ```
#[derive(Debug)]
pub struct Proof(Checks);

impl From<Proof> for Checks {
    fn from(proof: Proof) -> Self {
        proof.0
    }
}
