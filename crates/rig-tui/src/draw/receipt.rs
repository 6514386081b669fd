//! A receipt: the outcome, the five checks with their evidence, and what was mended or left behind.

use ratatui::text::Line;
use rig_api::ShownReceipt;
use rig_model::{CheckResult, Checks, OutcomeKind, OutcomeReason, Tone};

use super::text::{Lines, ago, hang, paragraph, plain, quiet, section, toned};

pub(super) fn lines(
    ShownReceipt { receipt, reconciliations }: &ShownReceipt,
    width: usize,
) -> Lines {
    let mut lines = Lines::new();
    let text = |text: String| paragraph(&[plain(text)], width);
    if let Some(last) = reconciliations.last() {
        lines.extend(outcome(
            last.status,
            &last.reason,
            format!("reconciled {}", ago(last.at)),
            width,
        ));
        lines.extend(checks(&last.checks, width));
        lines.extend(last.loss.iter().flat_map(|loss| text(loss.to_string())));
        lines.push(Line::default());
    }
    let version = receipt.runtime_version.as_deref().unwrap_or_default();
    let when = ago(receipt.timings.started_at);
    let about = format!("attempt {}, {when}, {} {version}", receipt.attempt_id, receipt.runtime);
    lines.extend(outcome(receipt.outcome, &receipt.reason, about, width));
    lines.extend(checks(&receipt.checks, width));

    let repairs = receipt.repairs.iter().flat_map(|repair| {
        let aside = repair.set_aside.iter().map(|path| quiet(format!(" (damaged bytes: {path})")));
        let body: Vec<_> = std::iter::once(plain(&repair.detail)).chain(aside).collect();
        hang(vec![toned(format!("{:<11}", repair.kind), Tone::Notable)], &body, width)
    });
    let boundaries = receipt.boundaries.iter().flat_map(|it| {
        let label = vec![
            plain(format!("{:<13}", it.owner)),
            toned(format!("{:<13}", it.state), it.state.tone()),
        ];
        hang(label, &[plain(&it.detail)], width)
    });
    let in_flight = receipt.in_flight.iter().flat_map(|call| {
        let answers = [
            ("started", call.started),
            ("received", call.received),
            ("effect observed", call.effect_observed),
            ("confirmed", call.confirmed),
            ("recorded", call.recorded),
        ];
        let answers = answers.map(|(question, answer)| format!("{question}: {answer}")).join(", ");
        let body = [plain(format!("{} {}\n", call.tool, call.input)), quiet(answers)];
        paragraph(&body, width)
    });
    section(&mut lines, "Loss", receipt.loss.iter().flat_map(|loss| text(loss.to_string())));
    section(&mut lines, "Repairs", repairs);
    section(&mut lines, "Boundaries", boundaries);
    section(&mut lines, "Cut off in flight", in_flight);
    section(&mut lines, "Caveats", receipt.caveats.iter().cloned().flat_map(text));
    if receipt.checks.history.is_passed() {
        section(
            &mut lines,
            "Not shown by these checks",
            receipt.not_shown.iter().cloned().flat_map(text),
        );
    }
    lines
}

fn outcome(
    status: OutcomeKind,
    reason: &Option<OutcomeReason>,
    about: String,
    width: usize,
) -> Lines {
    let reason = reason.as_ref().map_or_else(String::new, |reason| format!(" ({reason})"));
    paragraph(&[toned(status, status.tone()), plain(reason), quiet(format!("  {about}"))], width)
}

fn checks(checks: &Checks, width: usize) -> impl Iterator<Item = Line<'static>> {
    checks.each().into_iter().flat_map(move |(name, check)| {
        let (mark, tone) = match check.result {
            CheckResult::Passed => ("✓ ", Tone::Plain),
            CheckResult::Failed => ("✗ ", Tone::Plain),
            CheckResult::Unknown => ("? ", Tone::Plain),
            CheckResult::NotApplicable => ("– ", Tone::Quiet),
        };
        let label =
            vec![toned(mark, check.result.tone()), toned(format!("{name:<9}"), Tone::Strong)];
        hang(label, &[toned(&check.detail, tone)], width)
    })
}
