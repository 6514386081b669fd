//! How the user's Codex is set up, and a scratch set-up for a drill.

use std::path::Path;

use rig_model::Env;
use toml::{Table, Value};

use super::about::{ABOUT, DEFAULT_CONFIG_DIR, config_dir};
use super::config::{inline, lookup, read_toml};
use crate::drill::{DrillLaunch, DrillLaunchRequest, MADE_UP_KEY};
use crate::error::LaunchError;
use crate::files::{header, plain_file, real_path};
use crate::folder_question::FolderQuestion;
use crate::program::Login;
use crate::repository;
use crate::text::path_text;

const DEFAULT_PROVIDER: &str = "openai";

/// Built-in providers whose address the configuration cannot set.
const FIXED_PROVIDERS: [&str; 3] = ["amazon-bedrock", "lmstudio", "ollama"];

fn saved(env: &Env) -> Table {
    config_dir(env).and_then(|folder| read_toml(&folder.join("config.toml"))).unwrap_or_default()
}

pub(super) fn login(env: &Env) -> Login {
    let config = saved(env);
    let provider = config.get("model_provider").and_then(Value::as_str).unwrap_or(DEFAULT_PROVIDER);
    let setting = |key| lookup(&config, &["model_providers", provider, key]);
    if provider != DEFAULT_PROVIDER
        && setting("requires_openai_auth").and_then(Value::as_bool) != Some(true)
    {
        return match setting("env_key")
            .and_then(Value::as_str)
            .filter(|name| env.get(name).is_none())
        {
            Some(name) => Login::Missing { command: format!("export {name}=YOUR_KEY") },
            None => Login::Present,
        };
    }
    match ABOUT.ask(env, &["login", "status"]) {
        Ok(output) if output.status.success() => Login::Present,
        Ok(output) if String::from_utf8_lossy(&output.stderr).contains("Not logged in") => {
            Login::Missing { command: "codex login".to_owned() }
        }
        Ok(output) => Login::Unknown(ABOUT.no_answer("login status", &output)),
        Err(why) => Login::Unknown(why),
    }
}

/// Codex asks about a repository, or a folder with settings of its own, until it has an answer.
pub(super) fn is_folder_trusted(env: &Env, cwd: &Path) -> bool {
    let config = saved(env);
    let is_answered =
        |folder: &Path| lookup(&config, &["projects", &path_text(folder), "trust_level"]).is_some();
    let cwd = real_path(cwd);
    is_answered(&cwd)
        || match repository::root(&cwd) {
            Some(root) => {
                is_answered(root)
                    || repository::main_checkout(root).is_some_and(|main| is_answered(&main))
            }
            None => !cwd.join(".codex").exists(),
        }
}

/// Whether or not a daemon runs, the answer names its socket, which is in the config folder.
pub(super) static FOLDER_QUESTION: FolderQuestion = FolderQuestion {
    args: &["app-server", "daemon", "version"],
    file: None,
    read_answer: |printed| {
        let (before, _) = printed.split_once("/app-server-control/")?;
        let folder = before.rsplit(['"', '\n']).next()?;
        Some(folder[folder.find('/')?..].into())
    },
};

pub(super) fn drill_launch(request: &DrillLaunchRequest<'_>) -> Result<DrillLaunch, LaunchError> {
    let cwd = path_text(request.cwd);
    let args = [
        "exec",
        "--sandbox",
        "read-only",
        "--cd",
        &cwd,
        "resume",
        "--skip-git-repo-check",
        request.token.as_str(),
    ];
    let mut launch = DrillLaunch::new(&ABOUT, request, DEFAULT_CONFIG_DIR, &args)?;
    let url = inline(&format!("{}/v1", request.model_url).into());

    // A thread keeps its provider, so the stub takes that provider's name.
    let copy = launch.config_dir.join(request.file);
    let provider = header(&copy)
        .and_then(|header| header["payload"]["model_provider"].as_str().map(str::to_owned));
    let provider = provider.unwrap_or_else(|| DEFAULT_PROVIDER.to_owned());
    if FIXED_PROVIDERS.iter().any(|fixed| provider.starts_with(fixed)) {
        let problem = format!("Codex cannot point its provider `{provider}` at a stub model");
        return Err(LaunchError::refused(
            problem,
            "Check this seat with `rig restore-check` instead.",
        ));
    }
    let name = inline(&provider.as_str().into());
    let definition = if provider == DEFAULT_PROVIDER {
        launch.env.set("CODEX_API_KEY", MADE_UP_KEY);
        String::new()
    } else {
        format!(r#"model_providers.{name} = {{ name = "drill", base_url = {url} }}"#)
    };
    let config = format!(
        r#"model_provider = {name}
openai_base_url = {url}
model_context_window = 100_000_000
model_auto_compact_token_limit = 100_000_000
web_search = "disabled"
check_for_update_on_startup = false
analytics = {{ enabled = false }}
{definition}

[features]
apps = false
daemon_auto_start = false
goals = false
hooks = false
multi_agent = false
plugins = false
shell_snapshot = false
shell_tool = false
view_image = false
"#
    );
    launch.files.push(plain_file("config.toml", config));
    Ok(launch)
}
