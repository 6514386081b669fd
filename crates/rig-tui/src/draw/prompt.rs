//! The foot of the window: news, whatever is being asked or typed, and the keys that work now.

use ratatui::style::Stylize;
use ratatui::text::{Line, Span};
use rig_core::{Intent, Way};
use rig_model::{Status, Tone};

use super::text::{Lines, hang, paragraph, plain, quiet, toned};
use crate::app::{App, Leaving, Menu, Mode};
use crate::draft::Draft;

/// How much of a long message is shown on either side of the cursor, in characters.
const DRAFT_IN_SIGHT: usize = 1000;

const HELP: [(&str, &str); 12] = [
    ("↑ ↓  k j", "select a seat; g and G for the first and the last"),
    ("← →  tab", "change the view: pane, receipt, work, team"),
    ("pgup pgdn", "scroll the view; also K and J"),
    ("z", "let the view fill the window, or go back"),
    ("/", "filter by name, runtime, state or outcome; esc clears"),
    ("enter  a", "attach; the line at its foot says how to come back"),
    ("s", "send a message"),
    ("r", "reconcile: check it again after you have acted"),
    ("c", "choose how to bring it up"),
    ("q  ctrl-c", "quit; the seats keep running"),
    ("CTX", "how full its context is, as a share or in tokens"),
    ("QUEUE MAIL", "its open items, and messages that have yet to reach it"),
];

#[derive(Default)]
pub(super) struct Prompt {
    pub title: Option<String>,
    pub lines: Lines,
    /// The line that must be in sight.
    pub focus: usize,
    /// The cursor's column in that line.
    pub cursor: Option<usize>,
}

pub(super) fn prompt(app: &App, width: usize) -> Prompt {
    match &app.mode {
        Mode::Browse => Prompt::default(),
        Mode::Filter => typing("Filter".to_owned(), &app.filter, width),
        Mode::Send(to) => {
            let title = format!("Send to {}@{}", to.seat, to.rig);
            typing(title, app.drafts.get(to).unwrap_or(&Draft::default()), width)
        }
        Mode::Choose(menu) => choosing(menu, width),
        Mode::Help => {
            let entry = |(keys, effect)| {
                hang(vec![toned(format!("{keys:<12}"), Tone::Strong)], &[plain(effect)], width)
            };
            let lines = HELP.into_iter().flat_map(entry).collect();
            Prompt { title: Some("Keys".to_owned()), lines, ..Prompt::default() }
        }
    }
}

fn typing(title: String, Draft { before, after }: &Draft, width: usize) -> Prompt {
    let start = before.char_indices().nth_back(DRAFT_IN_SIGHT).map_or(0, |(at, _)| at);
    let mut after = after.chars().take(DRAFT_IN_SIGHT);
    // The character under the cursor is marked by a style, which wrapping carries along.
    let (under, rest) = match after.next() {
        Some('\n') => ('\u{a0}', std::iter::once('\n').chain(after).collect()),
        Some(' ' | '\t') | None => ('\u{a0}', after.collect::<String>()),
        Some(next) => (next, after.collect()),
    };
    let body = [plain(&before[start..]), plain(under).underlined(), plain(rest)];
    let lines = hang(vec![toned("> ", Tone::Notable)], &body, width);
    let found = lines.iter().enumerate().find_map(|(row, line)| {
        let at = line.spans.iter().position(|span| span.style == body[1].style)?;
        Some((row, line.spans[..at].iter().map(Span::width).sum()))
    });
    let (focus, cursor) = found.unwrap_or_default();
    Prompt { title: Some(title), lines, focus, cursor: Some(cursor) }
}

fn choosing(menu: &Menu, width: usize) -> Prompt {
    let plan = &menu.choices.plan;
    let reason = plan.reason.as_ref().map_or_else(String::new, |reason| format!("{reason}: "));
    let mut lines = paragraph(&[toned(reason, Tone::Warning), plain(&plan.detail)], width);
    let mut focus = 0;
    lines.push(Line::default());
    if menu.choices.ways.is_empty() {
        lines.push(quiet("There is nothing to choose.").into());
    }
    for (index, way) in menu.choices.ways.iter().enumerate() {
        let (name, cost) = describe(way, plan.intent);
        if index != menu.index {
            lines.extend(hang(vec![plain("  ")], &[plain(name)], width));
            continue;
        }
        lines.extend(hang(vec![toned("▸ ", Tone::Notable)], &[toned(name, Tone::Strong)], width));
        if menu.is_confirming {
            let question = [toned(cost, Tone::Warning), toned(" Go ahead? y/n", Tone::Strong)];
            lines.extend(hang(vec![plain("  ")], &question, width));
        }
        focus = lines.len() - 1;
    }
    let title = format!("Choose for {}@{}", menu.address.seat, menu.address.rig);
    Prompt { title: Some(title), lines, focus, cursor: None }
}

/// A way's name, and what it costs.
fn describe(way: &Way, intent: Intent) -> (String, &'static str) {
    let (name, cost) = match way {
        Way::Launch if intent == Intent::Resume => ("Resume its conversation", ""),
        Way::Launch => ("Start it", ""),
        Way::Resume(token) => return (format!("Resume conversation {token}"), ""),
        Way::AcceptLoss => ("Resume with what survives", "It will not remember the lost messages."),
        Way::Fresh => ("Start a new conversation", "It will remember nothing of the old one."),
        Way::Trust => (
            "Trust the folder",
            "Its settings and hooks may run, in every seat of this rig, from now on.",
        ),
    };
    (name.to_owned(), cost)
}

pub(super) fn news(app: &App, width: usize) -> Lines {
    let say = |tone, text: &str, hint: &str| {
        let hint = if hint.is_empty() { String::new() } else { format!("\n{hint}") };
        paragraph(&[toned(text, tone), plain(hint)], width)
    };
    let stale = if app.board.is_some() { "Out of date: " } else { "" };
    let trouble = app
        .trouble
        .iter()
        .flat_map(|it| say(Tone::Bad, &format!("{stale}{}", it.message), &it.hint));
    let notice = app.notice.iter().flat_map(|it| say(it.tone, &it.text, &it.hint));
    let jobs = app
        .jobs
        .iter()
        .flat_map(|(it, job)| say(Tone::Notable, &format!("{} {}…", job.doing(), it.seat), ""));
    let leaving = (app.leaving == Leaving::AfterJobs)
        .then(|| say(Tone::Warning, "Quitting when that is done. Press q to quit now.", ""));
    trouble.chain(notice).chain(jobs).chain(leaving.into_iter().flatten()).collect()
}

/// The key that the selected seat is waiting for, if any.
fn due_key(app: &App) -> Option<&'static str> {
    let seat = app.seat().filter(|seat| seat.needs_attention)?;
    Some(match seat.restore_outcome {
        _ if !seat.state.is_running() => "c",
        _ if seat.state == rig_model::SeatState::NeedsInput => "enter",
        Some(Status::AttentionRequired | Status::Failed) => "r",
        _ => "enter",
    })
}

pub(super) fn keys(app: &App, width: usize) -> Line<'static> {
    let zoom = if app.viewport.is_zoomed { "back" } else { "zoom" };
    let mut keys = match &app.mode {
        Mode::Browse if app.selected.is_none() && app.filter.text().is_empty() => {
            vec![("q", "quit")]
        }
        Mode::Browse => vec![
            ("enter", "attach"),
            ("s", "send"),
            ("r", "reconcile"),
            ("c", "choose"),
            ("tab", "view"),
            ("z", zoom),
            ("/", "filter"),
            ("?", "keys"),
            ("q", "quit"),
        ],
        Mode::Filter => vec![("enter", "keep"), ("esc", "clear")],
        Mode::Send(_) => vec![("enter", "send"), ("ctrl-j", "new line"), ("esc", "keep for later")],
        Mode::Choose(menu) if menu.is_confirming => vec![("y", "go ahead"), ("n", "back")],
        Mode::Choose(menu) if !menu.choices.ways.is_empty() => {
            vec![("↑↓", "select"), ("enter", "take it"), ("esc", "cancel")]
        }
        Mode::Choose(_) | Mode::Help => vec![("any key", "close")],
    };
    // Help and the way out are the last to go.
    let needed = |keys: &[(&str, &str)]| {
        keys.iter().map(|(key, effect)| key.len() + effect.len() + 3).sum::<usize>()
    };
    while needed(&keys) > width + 2 && keys.len() > 2 {
        keys.remove(keys.len() - 3);
    }
    let due = due_key(app).filter(|_| matches!(app.mode, Mode::Browse));
    let entry = |(key, effect): (&str, &str)| {
        let tones = if due == Some(key) { [Tone::Warning; 2] } else { [Tone::Plain, Tone::Quiet] };
        [toned(key, tones[0]).bold(), toned(format!(" {effect}  "), tones[1])]
    };
    keys.into_iter().flat_map(entry).collect()
}
