//! Pi can enforce no restriction, so a seat whose policy has any is refused.

use rig_model::{Builtin, Policy};

use crate::builder::LaunchBuilder;
use crate::error::LaunchError;

pub(super) fn check(builder: &LaunchBuilder<'_>) -> Result<(), LaunchError> {
    let remedy = "It has no sandbox and asks for no approval. Give this seat \
                  `permission_policy: none`, and limit its tools with \
                  `args: [--tools, \"read,grep,find,ls\"]`.";
    match &builder.request.seat.permissions.policy {
        Some(Policy::Builtin(Builtin::Yolo)) | None => Ok(()),
        Some(Policy::Builtin(policy)) => {
            Err(builder.cannot_enforce(&format!("`builtin:{policy}`"), remedy))
        }
        Some(Policy::Rules(_) | Policy::Floor) => {
            Err(builder.cannot_enforce("a policy file", remedy))
        }
    }
}
