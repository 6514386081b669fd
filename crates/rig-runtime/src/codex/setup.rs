//! How the user's Codex is set up, and a scratch set-up for a rehearsal.

use std::path::Path;

use rig_model::Env;
use toml::{Table, Value};

use super::config::{inline, lookup, read_toml};
use super::{ABOUT, USUAL_CONFIG_DIR, config_dir};
use crate::builder::{plain_file, real_path, text};
use crate::{LaunchError, Login, Rehearsal, RehearsalRequest, repository};

fn saved(env: &Env) -> Table {
    config_dir(env).and_then(|folder| read_toml(&folder.join("config.toml"))).unwrap_or_default()
}

pub(super) fn login(env: &Env) -> Login {
    let config = saved(env);
    let provider = config.get("model_provider").and_then(Value::as_str).unwrap_or("openai");
    let setting = |key| lookup(&config, &["model_providers", provider, key]);
    if provider != "openai"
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
        |folder: &Path| lookup(&config, &["projects", &text(folder), "trust_level"]).is_some();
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

pub(super) fn rehearsal(request: &RehearsalRequest<'_>) -> Result<Rehearsal, LaunchError> {
    let cwd = text(request.cwd);
    // Only flags override the provider, model and folder that the thread remembers.
    let args = [
        "exec",
        "--sandbox",
        "read-only",
        "--cd",
        &cwd,
        "resume",
        "-c",
        "model_provider=drill",
        "--model",
        "rig-drill",
        "--skip-git-repo-check",
        request.token.as_str(),
    ];
    let mut rehearsal = Rehearsal::new(&ABOUT, request, USUAL_CONFIG_DIR, &args)?;
    let url = inline(&format!("{}/v1", request.model_url).into());
    let config = format!(
        r#"openai_base_url = {url}
model_context_window = 100_000_000
model_auto_compact_token_limit = 100_000_000
web_search = "disabled"
check_for_update_on_startup = false
analytics = {{ enabled = false }}
model_providers.drill = {{ name = "drill", base_url = {url}, wire_api = "responses" }}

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
    rehearsal.files.push(plain_file("config.toml", config));
    Ok(rehearsal)
}
