//! The files and variables that point each runtime at the stub, and at nothing else.

use std::path::Path;
use std::{fs, io};

use serde_json::{Map, Value, json};

use crate::anthropic::NEEDS_APPROVAL;
use crate::server::StubModel;

const MODEL: &str = "stub-model";
const KEY: &str = "made-up";

impl StubModel {
    /// Makes `home` a scratch `HOME` in which every runtime uses the stub, trusts the given folders
    /// and gives up on a failed request at once. It overwrites their settings.
    pub fn prepare_home(&self, home: &Path, trusted: &[&Path]) -> io::Result<()> {
        let api = format!("{}/v1", self.url());
        let files = [
            (".claude.json", claude_state(trusted).to_string()),
            (".claude/settings.json", claude_settings().to_string()),
            (".codex/config.toml", codex_config(&api, trusted)),
            (".pi/agent/models.json", pi_models(&api).to_string()),
            (".pi/agent/settings.json", pi_settings().to_string()),
        ];
        for (name, text) in files {
            let path = home.join(name);
            fs::create_dir_all(path.parent().unwrap_or(home))?;
            fs::write(path, text)?;
        }
        Ok(())
    }

    /// The variables that go with [`prepare_home`](Self::prepare_home). They also make the stub the
    /// proxy for every other host, so that a runtime's calls home end here.
    pub fn variables(&self) -> Vec<(&'static str, String)> {
        let fixed = [
            ("ANTHROPIC_AUTH_TOKEN", KEY),
            ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
            ("CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL", "1"),
            ("CLAUDE_CODE_MAX_RETRIES", "0"),
            ("DISABLE_AUTOUPDATER", "1"),
            ("PI_OFFLINE", "1"),
            ("NO_PROXY", "127.0.0.1,localhost"),
            ("no_proxy", "127.0.0.1,localhost"),
        ];
        let here = ["ANTHROPIC_BASE_URL", "HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"];
        let fixed = fixed.into_iter().map(|(name, value)| (name, value.to_owned()));
        fixed.chain(here.map(|name| (name, self.url()))).collect()
    }
}

fn claude_state(trusted: &[&Path]) -> Value {
    let projects: Map<_, _> = trusted
        .iter()
        .map(|folder| (folder.display().to_string(), json!({"hasTrustDialogAccepted": true})))
        .collect();
    json!({"hasCompletedOnboarding": true, "hasSeenAutoDefaultNudge": true, "projects": projects})
}

/// The default mode asks a model about each tool call, which the stub cannot answer.
fn claude_settings() -> Value {
    json!({"permissions": {
        "defaultMode": "default",
        "allow": ["Bash", "Edit", "Write"],
        "ask": [format!("Bash({NEEDS_APPROVAL})")],
    }})
}

fn codex_config(api: &str, trusted: &[&Path]) -> String {
    // A JSON string is also a TOML string.
    let projects: String = trusted
        .iter()
        .map(|folder| json!(folder.to_string_lossy()))
        .map(|folder| format!("\n[projects.{folder}]\ntrust_level = \"trusted\"\n"))
        .collect();
    // A scratch home lies under /tmp, where the sandbox would otherwise let commands write.
    format!(
        r#"model = "{MODEL}"
model_provider = "stub"
check_for_update_on_startup = false
analytics = {{ enabled = false }}
features = {{ daemon_auto_start = false, plugins = false, apps = false }}
sandbox_workspace_write = {{ exclude_slash_tmp = true }}

[tui]
show_tooltips = false

[model_providers.stub]
name = "stub"
base_url = "{api}"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
{projects}"#
    )
}

fn pi_models(api: &str) -> Value {
    json!({"providers": {"stub": {
        "baseUrl": api, "api": "openai-responses", "apiKey": KEY, "models": [{"id": MODEL}],
    }}})
}

/// Pi would otherwise find nothing to compact in a short conversation.
fn pi_settings() -> Value {
    json!({
        "defaultProvider": "stub", "defaultModel": MODEL,
        "retry": {"enabled": false}, "compaction": {"keepRecentTokens": 1},
    })
}
