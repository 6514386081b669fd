//! `restore`.

use rig_api::Choices;
use rig_model::SnapshotId;

use crate::context::{Context, Outcome};
use crate::output::{Show, Toned};

/// Restore a stopped rig to the roster and occupants of a snapshot. No conversation is rewound
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  rig snapshot list shop\n  rig restore 12")]
pub(crate) struct Restore {
    /// The snapshot's number
    snapshot: SnapshotId,
    #[command(flatten)]
    choices: Choices,
}

impl Restore {
    pub(crate) fn run(self, context: &Context) -> Outcome {
        let (choices, timeout) = self.choices.parts();
        context.reply(&context.call_with_progress(rig_api::Restore {
            snapshot: self.snapshot,
            choices,
            timeout,
        })?)
    }
}
