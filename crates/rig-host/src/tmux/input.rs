//! Types into a pane.

use tmux_interface::{CopyMode, DeleteBuffer, PasteBuffer, SendKeys, SetBuffer};

use super::client::{self, Step, print, with_params};
use super::error::TmuxError;
use super::pane::{PaneId, PaneRef};
use super::server::Tmux;

impl Tmux {
    /// Presses keys by their tmux names, such as `Enter`, `Down` or `C-c`.
    pub fn send_keys(&self, pane: impl Into<PaneRef>, keys: &[&str]) -> Result<(), TmuxError> {
        let pane = pane.into();
        self.type_into(&pane, vec![press(pane.id, keys)])
    }

    /// Pastes text, in brackets if the program asked for them, and presses Enter if `submit`.
    /// Control characters other than tabs and line feeds are left out.
    pub fn paste(
        &self,
        pane: impl Into<PaneRef>,
        text: &str,
        submit: bool,
    ) -> Result<(), TmuxError> {
        let pane = pane.into();
        let mut steps = paste(pane.id, text);
        if submit {
            steps.push(press(pane.id, &["Enter"]));
        }
        self.type_into(&pane, steps)
    }

    /// Pastes text, and then sends `key` byte for byte. By its name, a key with modifiers would be
    /// encoded differently by each version of tmux.
    pub fn paste_and_send(
        &self,
        pane: impl Into<PaneRef>,
        text: &str,
        key: &[u8],
    ) -> Result<(), TmuxError> {
        let pane = pane.into();
        let send = SendKeys::new().hex().target_pane(pane.id.to_string()).build();
        let mut steps = paste(pane.id, text);
        steps.push(with_params(send, key.iter().map(|byte| format!("{byte:02x}"))));
        self.type_into(&pane, steps)
    }

    /// Checks the pane and types in one command of the server: a paste into a dead pane crashes
    /// tmux 3.3a.
    fn type_into(&self, pane: &PaneRef, mut steps: Vec<Step>) -> Result<(), TmuxError> {
        const TAKES_NO_INPUT: &str = "#{||:#{pane_dead},#{pane_input_off}}";
        let target = pane.id.to_string();
        // In copy mode a paste loses its brackets and keys are swallowed.
        steps.insert(0, CopyMode::new().cancel().target_pane(target.clone()).build());
        let refuse = print(Some(target), "#{?pane_dead,dead,off}");
        let typed = client::when(pane.id, TAKES_NO_INPUT.into(), &[refuse], &steps);
        match self.on_pane(pane, vec![typed])?.trim_end() {
            "" => Ok(()),
            "dead" => Err(TmuxError::PaneDead),
            _ => Err(TmuxError::InputOff),
        }
    }
}

fn press(pane: PaneId, keys: &[&str]) -> Step {
    with_params(SendKeys::new().target_pane(pane.to_string()).build(), keys.iter().copied())
}

fn paste(pane: PaneId, text: &str) -> Vec<Step> {
    // Nothing runs in the server between the steps of one script, so one name serves all.
    const BUFFER: &str = "rig-paste";
    let is_text = |c: &char| matches!(c, '\n' | '\t') || !c.is_control();
    let text: String = text.chars().filter(is_text).collect();
    if text.is_empty() {
        return Vec::new();
    }
    vec![
        with_params(SetBuffer::new().buffer_name(BUFFER).build(), [text]),
        PasteBuffer::new()
            .bracket_codes()
            .buffer_name(BUFFER)
            .target_pane(pane.to_string())
            .build(),
        DeleteBuffer::new().buffer_name(BUFFER).build(),
    ]
}
