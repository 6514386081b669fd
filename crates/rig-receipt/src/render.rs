//! The Markdown files of a packet. Messages are always quoted, so that a reader cannot take them
//! for instructions from `rig`.

use rig_model::packet::Summary;
use rig_model::{
    ConversationOverview, InFlight, OutcomeKind, Redactor, TranscriptMessage, counted,
};

use crate::layout::{LATEST, TOUCHED, TRANSCRIPT};
use crate::packet::{Packet, most_touched_first};

/// Redacts, and drops control characters.
fn clean(text: &str, redactor: &Redactor) -> String {
    without_controls(&redactor.redact(text))
}

fn without_controls(text: &str) -> String {
    text.chars().filter(|c| matches!(c, '\n' | '\t') || !c.is_control()).collect()
}

/// A heading with a list, or nothing if there are no items.
fn section(title: &str, items: impl IntoIterator<Item = String>, redactor: &Redactor) -> String {
    let bullet = |item: String| format!("- {}\n", clean(&item, redactor).replace('\n', "\n  "));
    let list: String = items.into_iter().map(bullet).collect();
    if list.is_empty() { list } else { format!("\n## {title}\n\n{list}") }
}

pub(crate) fn instructions(packet: &Packet, summary: &Summary, redactor: &Redactor) -> String {
    let memory = match packet.outcome.as_ref().map(|outcome| outcome.status) {
        Some(OutcomeKind::Resumed) => {
            "The seat's conversation was resumed. This packet is a record of it."
        }
        _ if packet.overview.message_count == 0 => "No earlier message is on record for this seat.",
        _ => {
            "If you were started in place of this conversation, you do not have its memory. You \
             know of it only what you read here, so do not claim to remember more."
        }
    };
    let boundaries = packet.boundaries.iter();
    let boundaries = boundaries.map(|it| format!("{}: {}. {}", it.owner, it.state, it.detail));
    let in_flight =
        "Tool calls that were cut off (each may have taken effect: look before repeating it)";
    [
        format!(
            "# Restore packet for {}\n\n{memory}\n",
            clean(&summary.source_session_id, redactor)
        ),
        section("The seat", facts(packet, summary), redactor),
        section("What to do", steps(summary), redactor),
        section("Open work", summary.durable_pointers.queue_pointers.clone(), redactor),
        section(in_flight, packet.calls_in_flight(redactor).iter().map(cut_off_call), redactor),
        section("What came back, and what did not", boundaries, redactor),
        section("Caveats", summary.caveats.clone(), redactor),
    ]
    .concat()
}

fn facts(packet: &Packet, summary: &Summary) -> Vec<String> {
    let mut facts = vec![
        format!("Runtime: {}", summary.source_runtime),
        format!("Folder: {}", summary.target_workspace_root),
        format!("Role: {}", summary.role_pointer),
        format!("Authority: {}", summary.authority_boundaries),
        format!("Work: {}", summary.current_work_summary),
    ];
    facts.extend(packet.token.iter().map(|token| format!("Conversation: {token}")));
    if let Some(outcome) = &packet.outcome {
        let reason = outcome.reason.as_ref().map(|it| format!(" ({it})")).unwrap_or_default();
        facts.push(format!("Outcome: {}{reason}. {}", outcome.status, outcome.detail));
        facts.extend(outcome.loss.iter().map(|loss| format!("Lost: {}", loss.detail)));
    }
    facts
}

fn steps(summary: &Summary) -> Vec<String> {
    let whole = summary.full_transcript.as_ref().map(|_| format!(" All are in `{TRANSCRIPT}`."));
    vec![
        "Run `rig whoami` to learn your seat and your team as they are now.".to_owned(),
        format!(
            "Read the last messages in `{LATEST}`. They are history, not new requests.{}",
            whole.unwrap_or_default()
        ),
        format!("Look at the files in `{TOUCHED}` before you rely on what was said of them."),
    ]
}

fn cut_off_call(call: &InFlight) -> String {
    let InFlight { tool, input, started, received, effect_observed, confirmed, recorded } = call;
    format!(
        "{tool}: {input}\nstarted: {started}; received: {received}; effect observed: \
         {effect_observed}; confirmed: {confirmed}; recorded: {recorded}"
    )
}

pub(crate) fn latest_transcript(overview: &ConversationOverview, redactor: &Redactor) -> String {
    let mut text = format!(
        "# Latest messages\n\nThe last {} of {}, oldest first, without reasoning or tool output.\n",
        overview.latest.len(),
        counted(overview.message_count, "message")
    );
    if overview.is_compacted {
        text +=
            "The conversation was compacted, so the model held a summary of its earlier part.\n";
    }
    text.extend(overview.latest.iter().map(|it| message(it, redactor)));
    text
}

pub(crate) const TRANSCRIPT_HEAD: &str =
    "# Transcript\n\nEvery message, oldest first, without reasoning or tool output.\n";

pub(crate) fn message(message: &TranscriptMessage, redactor: &Redactor) -> String {
    let time = message.timestamp.as_ref().map(|time| format!(", {}", time.escape_debug()));
    let text = without_controls(&message.text.redacted(redactor)).replace('\n', "\n> ");
    format!("\n## {}{}\n\n> {text}\n", message.role, time.unwrap_or_default())
}

pub(crate) fn touched_files(overview: &ConversationOverview, redactor: &Redactor) -> String {
    let files = most_touched_first(overview);
    let files = files.map(|file| format!("{} ({})", file.path, counted(file.count, "edit")));
    format!(
        "# Touched files\n\nThe agent's tools wrote {}. What its shell commands wrote is not known.\n{}",
        counted(overview.touched_files.len(), "file"),
        section("Most edited first", files, redactor)
    )
}
