//! Whether Codex will refresh its ChatGPT login as it starts. A refresh token is for one use, and
//! Codex takes no lock, so processes that start together would all send the same one. It refreshes
//! whichever provider it uses. Nothing but the login's age leaves this file.

use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::layers;
use crate::files::{read_json, real_path};
use crate::program::LoginRefresh;

/// Codex refreshes five minutes before the expiry. One more is for its start.
const MARGIN: SignedDuration = SignedDuration::from_mins(6);
/// For an access token that does not say when it expires.
const LIFETIME: SignedDuration = SignedDuration::from_hours(8 * 24);

pub(super) fn refresh(config_dir: &Path) -> Option<LoginRefresh> {
    // Config folders may share a login through a link.
    let file = real_path(&config_dir.join("auth.json"));
    let layers = layers::of_user(Some(config_dir), None);
    let store = layers.iter().find_map(|layer| layer.get("cli_auth_credentials_store"));
    match store.and_then(toml::Value::as_str) {
        Some("keyring") => Some(LoginRefresh::Possible(file)),
        Some("auto") if !file.exists() => Some(LoginRefresh::Possible(file)),
        _ => {
            let is_due = expiry(&read_json(&file)?)?.duration_since(Timestamp::now()) < MARGIN;
            is_due.then_some(LoginRefresh::Due(file))
        }
    }
}

/// `None` for a login that is never refreshed, such as an API key.
fn expiry(login: &Value) -> Option<Timestamp> {
    let access_token = login["tokens"]["access_token"].as_str()?;
    let claimed = || {
        let claims = URL_SAFE_NO_PAD.decode(access_token.split('.').nth(1)?).ok()?;
        Timestamp::from_second(serde_json::from_slice::<Value>(&claims).ok()?["exp"].as_i64()?).ok()
    };
    let refreshed = || login["last_refresh"].as_str()?.parse::<Timestamp>().ok();
    claimed().or_else(|| refreshed()?.checked_add(LIFETIME).ok())
}
