//! What every runtime has, with or without conversations.

use rig_model::Seat;

use crate::error::LaunchError;
use crate::launch::{Launch, LaunchRequest};
use crate::resume_adapter::Agent;
use crate::spec_vocabulary::SpecVocabulary;

pub trait Runtime: Sync {
    /// The value of `runtime` in a spec.
    fn name(&self) -> &'static str;

    /// The keys and words that this runtime adds to a spec.
    fn spec_vocabulary(&self) -> &'static SpecVocabulary {
        &SpecVocabulary::NONE
    }

    /// Whether the seat's own keys, arguments or fragments choose a permission mode that this
    /// runtime would keep with a conversation.
    fn sets_permission_mode(&self, _seat: &Seat) -> bool {
        false
    }

    /// Decides how to start a seat. Writes nothing, so that `--plan` can call it.
    fn launch(&self, request: &LaunchRequest<'_>) -> Result<Launch, LaunchError>;

    /// The resume adapter. `None` for a runtime that has no conversations.
    fn agent(&self) -> Option<&dyn Agent>;
}
