//! Why a seat's outcome is not upgraded.

use rig_model::{CheckResult, FailedCheck};
use rig_probe::{LiveCheck, ProbeResult};

/// The first of checks 2 to 5 that does not hold.
pub(super) fn failed_live_check(probe: &ProbeResult) -> Option<FailedCheck> {
    let is_terminal = probe.identity.result == CheckResult::NotApplicable;
    Some(match probe.first_unpassed()? {
        LiveCheck::Pane => FailedCheck::Pane,
        LiveCheck::Process => FailedCheck::Process,
        LiveCheck::Identity if probe.dialog.is_none() || probe.token.is_some() => {
            FailedCheck::Identity
        }
        _ if is_terminal => return None,
        // A dialog that keeps the runtime from showing its conversation is the real obstacle.
        LiveCheck::Identity | LiveCheck::Ready => FailedCheck::Ready,
    })
}
