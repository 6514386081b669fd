//! Hands one alert to one channel. Its text is always data, and no problem quotes an address.

use std::process::Command;
use std::time::Duration;

use rig_host::process::run_with_deadline;
use rig_model::{printable, shortened};
use rig_store::Event;
use rig_store::supervision::Channel;
use serde_json::json;

use rig_core::AlertKeys;

const PATIENCE: Duration = Duration::from_secs(10);
/// In characters. Telegram and ntfy take 4,096 bytes or so.
const LONGEST_TEXT: usize = 1000;
const TELEGRAM_API: &str = "https://api.telegram.org";
const JSON: (&str, &str) = ("Content-Type", "application/json");

/// The problem may hold what the user's command printed.
pub(super) fn send(keys: &AlertKeys, channel: Channel, event: &Event) -> Result<(), String> {
    let subject = event.subject().unwrap_or_else(|| "rig".to_owned());
    let text = shortened(&printable(&format!("{subject}: {}", event.detail)), LONGEST_TEXT);
    let set = |value: &Option<String>| value.clone().ok_or("it is no longer in the config file");
    match channel {
        Channel::Command => {
            let mut command = Command::new("/bin/sh");
            command.arg("-c").arg(set(&keys.command)?).envs(&keys.command_env).envs([
                ("RIG_ALERT_ID", &event.replay_id),
                ("RIG_ALERT_KIND", &event.kind),
                ("RIG_ALERT_SUBJECT", &subject),
                ("RIG_ALERT_TEXT", &text),
            ]);
            run(command, &format!("{}\n", json!({"text": text, "event": event})))
        }
        Channel::Webhook => {
            // Slack reads `<…>` as a link or as a call to a whole channel.
            let text = crate::without_markup(&text);
            let body = json!({"text": text, "event": event}).to_string();
            post(&set(&keys.webhook)?, event, &[JSON], &body)
        }
        Channel::Ntfy => {
            let title = format!("rig: {}", event.kind.replace('_', " "));
            let bearer = keys.ntfy_token.as_ref().map(|token| format!("Bearer {token}"));
            let mut headers =
                vec![("Content-Type", "text/plain; charset=utf-8"), ("Title", &title)];
            headers.extend(bearer.as_deref().map(|bearer| ("Authorization", bearer)));
            post(&set(&keys.ntfy)?, event, &headers, &text)
        }
        Channel::Telegram => {
            let api = keys.telegram_api.as_deref().unwrap_or(TELEGRAM_API).trim_end_matches('/');
            let url = format!("{api}/bot{}/sendMessage", set(&keys.telegram_token)?);
            let text = format!("{text}\n\nalert {}", event.replay_id);
            let body = json!({"chat_id": keys.telegram_chat, "text": text}).to_string();
            post(&url, event, &[JSON], &body)
        }
    }
}

fn run(command: Command, input: &str) -> Result<(), String> {
    let output =
        run_with_deadline(command, input.as_bytes(), PATIENCE).map_err(|it| it.to_string())?;
    if output.status.success() {
        return Ok(());
    }
    Err(format!("{} {}", output.status, String::from_utf8_lossy(&output.stderr)))
}

fn post(url: &str, event: &Event, headers: &[(&str, &str)], body: &str) -> Result<(), String> {
    let uri: ureq::http::Uri = url.parse().map_err(|_| "its address is not a URL")?;
    // A redirect would take the alert, and its token, somewhere that the user did not name.
    let mut config = ureq::Agent::config_builder()
        .timeout_global(Some(PATIENCE))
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
        Err(ureq::Error::Timeout(_)) => Err(format!("no answer within {} s", PATIENCE.as_secs())),
        Err(ureq::Error::HostNotFound) => Err("its host is not known".into()),
        Err(ureq::Error::Io(error)) => Err(error.to_string()),
        Err(ureq::Error::Rustls(error)) => Err(format!("TLS failed: {error}")),
        Err(_) => Err("the request could not be made; check its address and its token".into()),
    }
}
