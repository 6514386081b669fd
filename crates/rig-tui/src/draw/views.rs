//! The lines of each view of the selected seat.

use ratatui::text::Line;
use rig_api::{Failure, SeatOverview};
use rig_model::{SeatId, Tone, spelt};

use super::seat::mark;
use super::text::{Lines, ago, fit, hang, paragraph, plain, quiet, section, toned};
use super::{pane, receipt};
use crate::app::App;
use crate::seat_list::SeatList;
use crate::viewport::View;

pub(super) fn lines(app: &App, view: View, width: usize) -> Lines {
    let Some((list, seat)) = app.list.as_ref().zip(app.selected_seat()) else {
        return Lines::new();
    };
    let has_no_pane = seat.status.pane_id.is_none() && !seat.status.state.is_running();
    let explain = |it: &Failure| paragraph(&[quiet(format!("{}. {}", it.message, it.hint))], width);
    match (view, &app.pane, &app.receipt) {
        (View::Pane, Some(Ok(screen)), _) => pane::lines(screen, width),
        (View::Pane, Some(Err(_)), _) if has_no_pane => {
            paragraph(&[quiet("It has no pane. Press c for the ways to bring it up.")], width)
        }
        (View::Receipt, _, Some(Ok(shown))) => receipt::lines(shown, width),
        (View::Pane, Some(Err(failure)), _) | (View::Receipt, _, Some(Err(failure))) => {
            explain(failure)
        }
        (View::Pane | View::Receipt, ..) => Lines::new(),
        (View::Work, ..) => work(list, seat, width),
        (View::Team, ..) => team(list, seat, width),
    }
}

fn work(list: &SeatList, seat: &SeatOverview, width: usize) -> Lines {
    let items = seat.open_items.iter().flat_map(|item| {
        let progress = &item.progress;
        let blocker = progress.blocked_on.as_ref().map(|it| format!("blocked on {it}, "));
        let tone = if blocker.is_some() { Tone::Warning } else { Tone::Notable };
        let about =
            format!("  {}{}, {}", blocker.unwrap_or_default(), item.priority, ago(item.ts_created));
        let label =
            vec![plain(format!("{:<6} ", item.id)), toned(format!("{:<12}", progress.state), tone)];
        hang(label, &[plain(&item.summary), quiet(about)], width)
    });
    let mail = seat.waiting_mail.iter().flat_map(|message| {
        let why = message.detail.as_ref().map_or_else(String::new, |detail| format!("; {detail}"));
        let about = format!(
            "\n{} from {}, {}{why}",
            message.message_id,
            spelt(&message.from, list.seats().map(|it| &it.address)),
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
fn team(list: &SeatList, seat: &SeatOverview, width: usize) -> Lines {
    let seat = &seat.status;
    let Some(rig) = list.rig(&seat.rig_name) else { return Lines::new() };
    let mut edges: Vec<_> = rig.edges.iter().collect();
    edges.sort_by_key(|edge| edge.from != seat.logical_id && edge.to != seat.logical_id);
    let end = |id: &SeatId| {
        let state =
            rig.seats.iter().find(|it| it.address.seat == *id).map_or_else(|| plain(" "), mark);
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
        ("spec", Some(rig.status.spec_path.display().to_string())),
    ];
    for (name, fact) in facts.into_iter().filter_map(|(name, fact)| Some((name, fact?))) {
        lines.extend(hang(vec![quiet(format!("{name:<14}"))], &[plain(fact)], width));
    }
    lines
}
