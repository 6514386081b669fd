//! Sends one alert on one channel. Its text is never run or read as markup, and no error quotes a
//! URL, which may hold a token.

use std::process::Command;
use std::time::Duration;

use rig_core::AlertKeys;
use rig_host::process::run_with_deadline;
use rig_model::{Event, printable, shortened};
use rig_store::supervision::AlertChannel;
use serde_json::json;

use crate::markup::escape_markup;

const TIMEOUT: Duration = Duration::from_secs(10);
/// In characters. Telegram and ntfy take 4,096 bytes or so.
const LONGEST_TEXT: usize = 1000;
const TELEGRAM_API: &str = "https://api.telegram.org";
const JSON: (&str, &str) = ("Content-Type", "application/json");

/// The error may hold what the user's command printed, so the caller must redact it.
pub(super) fn send(keys: &AlertKeys, channel: AlertChannel, event: &Event) -> Result<(), String> {
    let subject = event.subject().unwrap_or_else(|| "rig".to_owned());
    let text = shortened(&printable(&format!("{subject}: {}", event.detail)), LONGEST_TEXT);
    let required =
        |value: &Option<String>| value.clone().ok_or("it is no longer in the config file");
    match channel {
        AlertChannel::Command => {
            let mut command = Command::new("/bin/sh");
            command.arg("-c").arg(required(&keys.command)?).envs(&keys.command_env).envs([
                ("RIG_ALERT_ID", &event.replay_id),
                ("RIG_ALERT_KIND", &event.kind),
                ("RIG_ALERT_SUBJECT", &subject),
                ("RIG_ALERT_TEXT", &text),
            ]);
            run_command(command, &format!("{}\n", json!({"text": text, "event": event})))
        }
        AlertChannel::Webhook => {
            // Slack reads `<…>` as a link or as a call to a whole channel.
            let text = escape_markup(&text);
            let body = json!({"text": text, "event": event}).to_string();
            post(&required(&keys.webhook)?, event, &[JSON], &body)
        }
        AlertChannel::Ntfy => {
            let title = format!("rig: {}", event.kind.replace('_', " "));
            let bearer = keys.ntfy_token.as_ref().map(|token| format!("Bearer {token}"));
            let mut headers =
                vec![("Content-Type", "text/plain; charset=utf-8"), ("Title", &title)];
            headers.extend(bearer.as_deref().map(|bearer| ("Authorization", bearer)));
            post(&required(&keys.ntfy)?, event, &headers, &text)
        }
        AlertChannel::Telegram => {
            let api = keys.telegram_api.as_deref().unwrap_or(TELEGRAM_API).trim_end_matches('/');
            let url = format!("{api}/bot{}/sendMessage", required(&keys.telegram_token)?);
            let text = format!("{text}\n\nalert {}", event.replay_id);
            let body = json!({"chat_id": keys.telegram_chat, "text": text}).to_string();
            post(&url, event, &[JSON], &body)
        }
    }
}

fn run_command(command: Command, input: &str) -> Result<(), String> {
    let output =
        run_with_deadline(command, input.as_bytes(), TIMEOUT).map_err(|it| it.to_string())?;
    if output.status.success() {
        return Ok(());
    }
    Err(format!("{} {}", output.status, String::from_utf8_lossy(&output.stderr)))
}

fn post(url: &str, event: &Event, headers: &[(&str, &str)], body: &str) -> Result<(), String> {
    let uri: ureq::http::Uri = url.parse().map_err(|_| "its address is not a URL")?;
    // A redirect would take the alert, and its token, somewhere that the user did not name.
    let mut config = ureq::Agent::config_builder()
        .timeout_global(Some(TIMEOUT))
        .max_redirects(0)
        .http_status_as_error(false);
    if matches!(uri.host(), Some("localhost" | "127.0.0.1" | "[::1]")) {
        config = config.proxy(None);
    }
    let request = config.build().new_agent().post(uri).header("Idempotency-Key", &event.replay_id);
    let request =
        headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
    match request.send(body).map(|response| response.status()) {
        Ok(status) if status.is_success() => Ok(()),
        Ok(status) => Err(format!("the server answered {status}")),
        Err(ureq::Error::Timeout(_)) => Err(format!("no answer within {} s", TIMEOUT.as_secs())),
        Err(ureq::Error::HostNotFound) => Err("its host is not known".into()),
        Err(ureq::Error::Io(error)) => Err(error.to_string()),
        Err(ureq::Error::Rustls(error)) => Err(format!("TLS failed: {error}")),
        Err(_) => Err("the request could not be made; check its address and its token".into()),
    }
}
