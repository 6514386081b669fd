//! The launcher's own pane. The courier and the observer reach tmux only through [`SeatPane`], so
//! their tests need none.

use rig_host::{PaneRef, Screen, Tmux, TmuxError, process};
use rig_model::{ProcessId, SeatState};
use rig_seat::LaunchFile;

pub(crate) trait SeatPane: Sync {
    fn screen(&self) -> Result<Screen, TmuxError>;

    /// Pastes `text`, and then presses Enter if `submit`.
    fn paste(&self, text: &str, submit: bool) -> Result<(), TmuxError>;

    /// Pastes `text`, and then sends these bytes as a key.
    fn paste_and_send(&self, text: &str, key: &[u8]) -> Result<(), TmuxError>;

    /// Presses keys by their tmux names.
    fn press(&self, keys: &[&str]) -> Result<(), TmuxError>;

    /// Puts the state in the pane's status line.
    fn show_state(&self, state: SeatState) -> Result<(), TmuxError>;

    /// Whether what is typed goes to this process.
    fn is_foreground(&self, process: &ProcessId) -> bool;
}

pub(crate) struct TmuxPane {
    tmux: Tmux,
    /// `None` if this process was not started by tmux.
    pane: Option<PaneRef>,
}

impl TmuxPane {
    pub(crate) fn own(launch: &LaunchFile) -> Self {
        Self { tmux: Tmux::new(&launch.home), pane: PaneRef::own(&launch.record.id) }
    }

    fn pane(&self) -> Result<&PaneRef, TmuxError> {
        self.pane.as_ref().ok_or(TmuxError::PaneGone)
    }
}

impl SeatPane for TmuxPane {
    fn screen(&self) -> Result<Screen, TmuxError> {
        self.tmux.screen(self.pane()?)
    }

    fn paste(&self, text: &str, submit: bool) -> Result<(), TmuxError> {
        self.tmux.paste(self.pane()?, text, submit)
    }

    fn paste_and_send(&self, text: &str, key: &[u8]) -> Result<(), TmuxError> {
        self.tmux.paste_and_send(self.pane()?, text, key)
    }

    fn press(&self, keys: &[&str]) -> Result<(), TmuxError> {
        self.tmux.send_keys(self.pane()?, keys)
    }

    fn show_state(&self, state: SeatState) -> Result<(), TmuxError> {
        self.tmux.set_state(self.pane()?, state.as_str())
    }

    fn is_foreground(&self, process: &ProcessId) -> bool {
        process::is_foreground(process).unwrap_or(false)
    }
}
