//! Pi's editor and dialogs. Both stand between two rules, and the editor has no prompt character.

use rig_host::Screen;
use rig_model::Dialog;

use crate::screen::{Frame, Input, ScreenText, last_paragraph};

const KEY_HINTS: &[&str] = &["enter select", "enter to select", "ctrl+c cancel", "esc to cancel"];

const TITLES: &[(&str, Dialog)] = &[
    ("Trust project folder?", Dialog::Trust),
    ("Session cwd does not exist", Dialog::Folder),
    ("Resume Session", Dialog::Picker),
    ("Select authentication method", Dialog::Login),
    ("Select provider", Dialog::Login),
];

pub(super) fn read(screen: &Screen) -> Input {
    let Some(frame) = Frame::find(screen) else {
        let asks_to_fork =
            ScreenText::of(last_paragraph(&screen.lines)).has("into current directory? [y/N]");
        return if asks_to_fork { Input::Dialog(Dialog::Folder) } else { Input::Unrecognised };
    };
    let inside = ScreenText::of(frame.inside);
    let footer = ScreenText::of(frame.footer);
    if inside.has_any(KEY_HINTS) || inside.starts_with("Resume Session") {
        Input::Dialog(inside.dialog_by_title(TITLES).unwrap_or(Dialog::Other))
    } else if last_paragraph(frame.footer).is_empty() {
        Input::Unrecognised
    } else if !matches!(frame.inside, [line] if line.text.trim().is_empty()) {
        Input::Draft
    } else if footer.has("%/0 (") {
        // A context window of nothing means that no model is available.
        Input::LoggedOut
    } else {
        Input::Empty
    }
}
