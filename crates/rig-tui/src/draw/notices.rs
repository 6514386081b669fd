//! What the dashboard has to tell: a failed reading, the last result, and the jobs that still run.

use rig_model::Tone;

use super::text::{Lines, paragraph, plain, toned};
use crate::app::{App, Leaving};

pub(super) fn lines(app: &App, width: usize) -> Lines {
    let mut lines = Lines::new();
    let mut say = |tone, text: &str, hint: &str| {
        let hint = if hint.is_empty() { String::new() } else { format!("\n{hint}") };
        lines.extend(paragraph(&[toned(text, tone), plain(hint)], width));
    };
    if let Some(failure) = &app.status_failure {
        let lead = if app.list.is_some() { "Out of date: " } else { "" };
        say(Tone::Bad, &format!("{lead}{}", failure.message), &failure.hint);
    }
    if let Some(notice) = &app.notice {
        say(notice.tone, &notice.text, &notice.hint);
    }
    for (address, job) in &app.jobs {
        say(Tone::Notable, &format!("{} {}…", job.progress_label(), address.seat), "");
    }
    if app.leaving == Leaving::AfterJobs {
        say(Tone::Warning, "Quitting when that is done. Press q to quit now.", "");
    }
    lines
}
