//! Claude Code's prompt and dialogs. A dialog takes the prompt's place, under a single rule.

use rig_host::{Line, Screen};
use rig_model::Dialog;

use crate::screen::{Frame, Input, ScreenText, below_last_rule, last_paragraph};

pub(super) const CURSOR: char = '❯';

const KEY_HINTS: &[&str] = &[
    "esc to cancel",
    "esc to exit",
    "esc to clear",
    "esc to close",
    "esc to decline",
    "enter to confirm",
    "enter to continue",
    "enter to select",
];

const TITLES: &[(&str, Dialog)] = &[
    ("Trust this folder", Dialog::Trust),
    ("Trust this repository", Dialog::Trust),
    ("Trust this directory", Dialog::Trust),
    ("Make auto mode your default", Dialog::Settings),
    ("Adding a new directory", Dialog::Folder),
    ("Detected a custom API key", Dialog::Login),
    ("WARNING: Claude Code running in Bypass", Dialog::Permission),
    ("Settings Error", Dialog::Settings),
    ("Settings Warning", Dialog::Settings),
    ("Resume session", Dialog::Picker),
];

const PHRASES: &[(&str, Dialog)] = &[
    ("tab to amend", Dialog::Permission),
    ("Do you want to", Dialog::Permission),
    ("Select login method", Dialog::Login),
    ("Resume from summary", Dialog::Picker),
];

/// The first-run login, which may have neither a rule nor key hints.
const ONBOARDING: &[(&str, Dialog)] =
    &[("Select login method", Dialog::Login), ("Paste code here", Dialog::Login)];

pub(super) fn read(screen: &Screen) -> Input {
    let last = below_last_rule(screen);
    let words = ScreenText::of(last);
    if let Some(input) = Frame::find(screen).and_then(|frame| read_prompt(&frame)) {
        return input;
    }
    let has_keys = ScreenText::of(last_paragraph(last)).has_any(KEY_HINTS);
    let dialog = if has_keys {
        words
            .dialog_by_title(TITLES)
            .or_else(|| words.dialog_by_phrase(PHRASES))
            .or(Some(Dialog::Other))
    } else if words.starts_with("Welcome to Claude Code") {
        words.dialog_by_phrase(ONBOARDING)
    } else {
        None
    };
    dialog.map_or(Input::Unrecognised, Input::Dialog)
}

fn read_prompt(frame: &Frame<'_>) -> Option<Input> {
    let input = frame.read_after(CURSOR)?;
    let footer = ScreenText::of(frame.footer);
    // Typed text does not always reach the conversation. In the agent view it starts another one.
    // A hollow `main` below the footer means that it goes to a subagent, and a cursor there means
    // that it goes to the list of subagents.
    let is_elsewhere =
        |line: &Line| line.text.starts_with(CURSOR) || line.text.trim_start().starts_with("◯ main");
    Some(
        if footer.has("enter to return")
            || footer.has_any(KEY_HINTS)
            || frame.footer.iter().any(is_elsewhere)
        {
            Input::Dialog(Dialog::Other)
        } else if input == Input::Empty && footer.has("Not logged in") {
            Input::LoggedOut
        } else {
            input
        },
    )
}

pub(super) fn trust_keys(screen: &Screen) -> Option<Vec<&'static str>> {
    if read(screen) != Input::Dialog(Dialog::Trust) {
        return None;
    }
    let lines = below_last_rule(screen);
    let row = |is_it: fn(&str) -> bool| {
        lines.iter().rposition(|line: &Line| is_it(line.text.trim_start()))
    };
    let cursor = row(|text| text.starts_with(CURSOR))?;
    let yes = row(|text| text.trim_start_matches([CURSOR, ' ']).starts_with("Yes, I trust"))?;
    // The user agreed to trust the seat's folder, not the whole home folder.
    if ScreenText::of(&lines[yes..]).has("my home folder") {
        return None;
    }
    let mut keys = match yes.checked_sub(cursor)? {
        0 => vec![],
        1 => vec!["Down"],
        _ => return None,
    };
    // Some 150 ms after keys that came too early, the cursor jumps back to "No, exit". So the
    // screen may be out of date, and End finds the last choice from anywhere.
    if lines.get(yes + 1).is_none_or(|below| below.text.trim().is_empty()) {
        keys.push("End");
    }
    keys.push("Enter");
    Some(keys)
}
