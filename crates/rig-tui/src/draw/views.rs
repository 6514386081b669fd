//! The lines of each view of the selected seat.

use ratatui::text::Line;
use rig_core::SeatStatus;
use rig_model::{SeatId, SeatState, Tone};

use super::list::mark;
use super::text::{Lines, ago, fit, hang, paragraph, plain, quiet, toned};
use super::{pane, receipt};
use crate::app::{App, View};
use crate::board::Board;
use crate::source::Problem;

pub(super) fn lines(app: &App, view: View, width: usize) -> Lines {
    let Some((board, seat)) = app.board.as_ref().zip(app.seat()) else { return Lines::new() };
    let explain = |it: &Problem| paragraph(&[quiet(format!("{}. {}", it.message, it.hint))], width);
    match (view, &app.screen, &app.papers) {
        (View::Pane, Some(Ok(screen)), _) => pane::lines(screen, width),
        (View::Pane, Some(Err(_)), _) if seat.pane_id.is_none() && !seat.state.is_running() => {
            paragraph(&[quiet("It has no pane. Press c for the ways to bring it up.")], width)
        }
        (View::Receipt, _, Some(Ok(papers))) => receipt::lines(papers, width),
        (View::Pane, Some(Err(problem)), _) | (View::Receipt, _, Some(Err(problem))) => {
            explain(problem)
        }
        (View::Pane | View::Receipt, ..) => Lines::new(),
        (View::Work, ..) => work(board, seat, width),
        (View::Team, ..) => team(board, seat, width),
    }
}

/// What a person should know of the seat, the most pressing first.
pub(super) fn concerns(seat: &SeatStatus) -> Vec<String> {
    let waiting = || (seat.state == SeatState::NeedsInput).then(|| "it waits for an answer".into());
    let problem = seat.problem().filter(|_| seat.needs_attention).or_else(waiting);
    problem.into_iter().chain(seat.warnings.iter().cloned()).collect()
}

/// Adds nothing if there is no body.
pub(super) fn section(
    lines: &mut Lines,
    heading: &str,
    body: impl IntoIterator<Item = Line<'static>>,
) {
    let mut body = body.into_iter().peekable();
    if body.peek().is_some() {
        lines.extend((!lines.is_empty()).then(Line::default));
        lines.push(toned(heading, Tone::Strong).into());
        lines.extend(body);
    }
}

fn work(board: &Board, seat: &SeatStatus, width: usize) -> Lines {
    let items = board.items_of(seat).iter().flat_map(|item| {
        let progress = &item.progress;
        let blocker = progress.blocked_on.as_ref().map(|it| format!("blocked on {it}, "));
        let tone = if blocker.is_some() { Tone::Warning } else { Tone::Notable };
        let about =
            format!("  {}{}, {}", blocker.unwrap_or_default(), item.priority, ago(item.ts_created));
        let label =
            vec![plain(format!("{:<6} ", item.id)), toned(format!("{:<12}", progress.state), tone)];
        hang(label, &[plain(&item.summary), quiet(about)], width)
    });
    let mail = board.mail_of(seat).iter().flat_map(|message| {
        let why = message.detail.map_or_else(String::new, |detail| format!("; {detail}"));
        let about = format!(
            "\n{} from {}, {}{why}",
            message.message_id,
            message.from,
            ago(message.sent_at)
        );
        let label = vec![toned(format!("{:<7}", message.status), Tone::Warning)];
        hang(label, &[plain(message.preview.replace('\n', " ")), quiet(about)], width)
    });
    let mut lines = Lines::new();
    section(&mut lines, "Queue", items);
    section(&mut lines, "Mail that has yet to reach it", mail);
    if lines.is_empty() {
        lines = paragraph(&[quiet("Its queue is empty, and no mail waits for it.")], width);
    }
    lines
}

/// The rig's edges, those of the selected seat first.
fn team(board: &Board, seat: &SeatStatus, width: usize) -> Lines {
    let Some(rig) = board.rig(&seat.rig_name) else { return Lines::new() };
    let mut edges: Vec<_> = rig.record.edges.iter().collect();
    edges.sort_by_key(|edge| edge.from != seat.logical_id && edge.to != seat.logical_id);
    let end = |id: &SeatId| {
        let state =
            rig.seats.iter().find(|it| it.logical_id == *id).map_or_else(|| plain(" "), mark);
        let tone = if *id == seat.logical_id { Tone::Strong } else { Tone::Plain };
        vec![state, toned(format!(" {id}"), tone)]
    };
    let widest = edges.iter().map(|edge| plain(&edge.from).width() + 2).max().unwrap_or(0);
    let longest = edges.iter().map(|edge| edge.kind.as_str().len()).max().unwrap_or(0);
    let mut lines: Lines = edges
        .iter()
        .map(|edge| {
            let arrow = quiet(format!(" ─ {:─<1$}─▶ ", format!("{} ", edge.kind), longest + 1));
            [fit(end(&edge.from), widest), vec![arrow], end(&edge.to)].concat().into()
        })
        .collect();
    if lines.is_empty() {
        lines.push(quiet("The spec has no edges.").into());
    }
    lines.push(Line::default());
    let facts = [
        ("runtime", Some(seat.runtime.clone())),
        ("folder", Some(seat.cwd.display().to_string())),
        ("conversation", seat.resume_token.as_ref().map(ToString::to_string)),
        ("spec", Some(rig.spec_path.display().to_string())),
    ];
    for (name, fact) in facts.into_iter().filter_map(|(name, fact)| Some((name, fact?))) {
        lines.extend(hang(vec![quiet(format!("{name:<14}"))], &[plain(fact)], width));
    }
    lines
}
