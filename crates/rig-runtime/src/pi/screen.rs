//! Pi's editor and dialogs. Both stand between two rules, and the editor has no prompt character.

use rig_host::Screen;
use rig_model::Dialog;

use crate::input_area::InputArea;
use crate::screen::{Input, ScreenText, last_paragraph};

const KEY_HINTS: &[&str] = &["enter select", "enter to select", "ctrl+c cancel", "esc to cancel"];

const TITLES: &[(&str, Dialog)] = &[
    ("Allow this tool call:", Dialog::Permission),
    ("Trust project folder?", Dialog::Trust),
    ("Session cwd does not exist", Dialog::Folder),
    ("Resume Session", Dialog::Picker),
    ("Select authentication method", Dialog::Login),
    ("Select provider", Dialog::Login),
];

/// An extension may draw the editor and the footer in any way, so for all but a dialog the
/// report of rig's own extension overrules this.
pub(super) fn read(screen: &Screen) -> Input {
    let Some(area) = InputArea::between_rules(screen) else {
        let asks_to_fork =
            ScreenText::of(last_paragraph(&screen.lines)).has("into current directory? [y/N]");
        return if asks_to_fork { Input::Dialog(Dialog::Folder) } else { Input::Unrecognised };
    };
    let inside = ScreenText::of(area.lines);
    let footer = ScreenText::of(area.footer);
    if let Some(dialog) = inside.dialog_by_title(TITLES) {
        Input::Dialog(dialog)
    } else if inside.has_any(KEY_HINTS) {
        Input::Dialog(Dialog::Other)
    } else if last_paragraph(area.footer).is_empty() {
        Input::Unrecognised
    } else if !matches!(area.lines, [line] if line.text.trim().is_empty()) {
        Input::Draft
    } else if footer.has("%/0 (") {
        // A context window of nothing means that no model is available.
        Input::LoggedOut
    } else {
        Input::Empty
    }
}

/// Only slash commands are typed, and they take one line.
pub(super) fn input_area(screen: &Screen) -> Option<InputArea<'_>> {
    let usual = InputArea::between_rules(screen);
    let holds_cursor = |area: &InputArea<'_>| area.cursor_column.is_some();
    if usual.as_ref().is_some_and(holds_cursor) {
        usual
    } else {
        InputArea::at_cursor(screen).or(usual)
    }
}
