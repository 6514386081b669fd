//! Codex's composer and dialogs. A dialog has no rule above it and follows the history directly, so
//! it is named by its menu, which is always last on the screen.

use rig_host::{Line, Screen};
use rig_model::Dialog;

use crate::Input;
use crate::screen::{Frame, Words, below_last_rule, last_paragraph};

const CURSORS: [char; 2] = ['›', '>'];

const KEY_HINTS: &[&str] = &[
    "enter to confirm",
    "enter confirm",
    "enter to continue",
    "enter continue",
    "enter to submit",
    "enter select",
    "enter to select",
];

const FIRST_CHOICES: &[(&str, Dialog)] = &[
    ("Trust and continue", Dialog::Trust),
    ("Sign in", Dialog::Login),
    ("Update now", Dialog::Update),
    ("Review hooks", Dialog::Hooks),
    ("Use session directory", Dialog::Folder),
    ("Unarchive", Dialog::Archived),
    ("Yes", Dialog::Permission),
    ("Allow", Dialog::Permission),
];

pub(super) fn read(screen: &Screen) -> Input {
    if let Some(dialog) = dialog(below_last_rule(screen)) {
        return Input::Dialog(dialog);
    }
    let Some(frame) = Frame::find(screen) else { return Input::Unrecognised };
    if frame.typed_after('!').is_some() {
        return Input::Draft;
    }
    match frame.typed_after(CURSORS[0]) {
        Some(typed) if frame.is_empty(&typed) => Input::Empty,
        Some(_) => Input::Draft,
        None => Input::Unrecognised,
    }
}

fn dialog(lines: &[Line]) -> Option<Dialog> {
    let keys = Words::of(last_paragraph(lines));
    if keys.has("r retry") && keys.has("f fork") {
        return Some(Dialog::InUse);
    }
    if keys.has("enter resume") || keys.has("enter to resume") {
        return Some(Dialog::Picker);
    }
    if !keys.has_any(KEY_HINTS) {
        return None;
    }
    let first = lines.iter().rev().find_map(|line| {
        line.text
            .trim_start()
            .trim_start_matches(CURSORS)
            .strip_prefix(" 1. ")
            .or_else(|| line.text.trim_start().strip_prefix("1. "))
    });
    let named =
        first.and_then(|choice| FIRST_CHOICES.iter().find(|(start, _)| choice.starts_with(start)));
    Some(named.map_or(Dialog::Other, |(_, dialog)| *dialog))
}
