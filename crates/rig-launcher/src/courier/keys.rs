//! The keys that the courier presses after a paste.

use rig_home::crash_point;
use rig_host::TmuxError;

use crate::pane::SeatPane;

/// No runtime leaves more characters of a paste in its input area than this.
const MOST_ERASED: usize = 1200;
const KEYS_PER_CALL: usize = 400;

pub(super) fn press_enter(pane: &dyn SeatPane) -> Result<(), TmuxError> {
    crash_point("mail.pasted");
    // Never a bare Enter, which a dialog that has just opened would take as a yes.
    pane.paste(" ", true)?;
    crash_point("mail.entered");
    Ok(())
}

/// Removes `text` from the input area.
pub(super) fn erase(pane: &dyn SeatPane, text: &str) -> Result<(), TmuxError> {
    let count = (text.chars().count() + 2).min(MOST_ERASED);
    // In both directions, since Codex moves its cursor to the start of a command that it refuses.
    ["BSpace", "DC"].repeat(count).chunks(KEYS_PER_CALL).try_for_each(|keys| pane.press(keys))
}

/// After any other error, some of the keys may have arrived.
pub(super) fn typed_nothing(error: &TmuxError) -> bool {
    matches!(error, TmuxError::PaneGone | TmuxError::PaneDead | TmuxError::InputOff)
}
