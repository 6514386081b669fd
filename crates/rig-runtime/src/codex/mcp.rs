//! MCP servers for Codex. It takes them only in argv, which every user of the machine can read, so
//! a server's command goes in a script and its headers in the environment.

use std::collections::BTreeMap;

use rig_model::is_variable_name;
use serde::Deserialize;
use toml::Value;

use super::config::Config;
use crate::builder::LaunchBuilder;
use crate::resources::{OWN_MCP_SERVER, OWN_MCP_SERVER_VARIABLES, plain_name};
use crate::text::shell_quote;

const SERVERS: &str = "mcp_servers";
const PROVIDERS: &str = "model_providers";

/// One entry of an `mcpServers` map.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Server {
    #[serde(rename = "type")]
    transport: String,
    command: Option<String>,
    args: Vec<String>,
    env: BTreeMap<String, String>,
    cwd: Option<String>,
    url: Option<String>,
    headers: BTreeMap<String, String>,
}

pub(super) fn give(builder: &mut LaunchBuilder<'_>, config: &mut Config) {
    hide_fragment_secrets(builder, config);
    for (name, definition) in builder.mcp_servers() {
        let outcome = match serde_json::from_value(definition) {
            Ok(server) if builder.request.serves_mcp && name == OWN_MCP_SERVER => {
                give_own(config, server);
                Ok(())
            }
            Ok(server) => give_server(builder, config, &name, server),
            Err(_) => Err("its `command`, `args`, `env`, `url` and `headers` must hold strings"),
        };
        if let Err(because) = outcome {
            builder.leave_out(&format!("MCP server `{name}`"), because);
        }
    }
}

fn give_own(config: &mut Config, server: Server) {
    config.set(&[SERVERS, OWN_MCP_SERVER, "command"], server.command.unwrap_or_default());
    config.set(&[SERVERS, OWN_MCP_SERVER, "args"], server.args);
    config.set(&[SERVERS, OWN_MCP_SERVER, "env_vars"], OWN_MCP_SERVER_VARIABLES.to_vec());
    config.set(&[SERVERS, OWN_MCP_SERVER, "default_tools_approval_mode"], "approve");
}

fn give_server(
    builder: &mut LaunchBuilder<'_>,
    config: &mut Config,
    name: &str,
    server: Server,
) -> Result<(), &'static str> {
    // Codex merges two servers of one name key by key, and will not start if they differ in kind.
    let other_kind = if server.command.is_some() { "url" } else { "command" };
    if config.effective(&[SERVERS, name, other_kind]).is_some() {
        return Err("its configuration has another kind of server by that name");
    }
    match (server.command, server.url) {
        (Some(command), _) => {
            let words = server.env.iter().map(|(key, value)| (key, shell_word(value))).collect();
            let command: Vec<_> = std::iter::once(&command).chain(&server.args).collect();
            run_by_script(
                builder,
                config,
                name,
                words,
                command.iter().map(|word| shell_word(word)).collect(),
            );
            let used = command.into_iter().chain(server.env.values()).flat_map(|word| pieces(word));
            let variables: Vec<_> = used.filter_map(|piece| piece.variable).collect();
            config.set(&[SERVERS, name, "env_vars"], variables);
            if let Some(cwd) = server.cwd {
                config.set(&[SERVERS, name, "cwd"], cwd);
            }
        }
        (None, Some(_)) if server.transport == "sse" => {
            return Err("it does not speak the `sse` transport");
        }
        (None, Some(url)) if url.contains("${") => {
            return Err("a variable in its `url` would show in the process list");
        }
        (None, Some(url)) => {
            config.set(&[SERVERS, name, "url"], url);
            for (header, value) in server.headers {
                let env = builder.request.env;
                let value = pieces(&value)
                    .iter()
                    .map(|piece| {
                        piece.variable.and_then(|name| env.get(name)).unwrap_or(piece.text)
                    })
                    .collect();
                pass_header(builder, config, [SERVERS, name], &header, value);
            }
        }
        (None, None) => return Err("it has neither `command` nor `url`"),
    }
    Ok(())
}

/// Keeps a configuration fragment's environment values, headers and keys out of argv.
fn hide_fragment_secrets(builder: &mut LaunchBuilder<'_>, config: &mut Config) {
    for name in config.keys(SERVERS) {
        let env: BTreeMap<String, String> = take(config, &[SERVERS, &name, "env"]);
        let command = config
            .effective(&[SERVERS, &name, "command"])
            .and_then(Value::as_str)
            .map(str::to_owned);
        if env.is_empty() {
            continue;
        }
        if let Some(command) = command {
            let args = config
                .effective(&[SERVERS, &name, "args"])
                .and_then(Value::as_array)
                .into_iter()
                .flatten();
            let words = std::iter::once(command.as_str())
                .chain(args.filter_map(Value::as_str))
                .map(shell_quote)
                .collect();
            run_by_script(
                builder,
                config,
                &name,
                env.iter().map(|(key, value)| (key, shell_quote(value))).collect(),
                words,
            );
        } else {
            builder.leave_out(&format!("`{SERVERS}.{name}.env`"), "the server has no `command`");
        }
    }
    let mut secrets = vec![vec!["shell_environment_policy".to_owned(), "set".to_owned()]];
    for table in [SERVERS, PROVIDERS] {
        for name in config.keys(table) {
            for (header, value) in
                take::<BTreeMap<String, String>>(config, &[table, &name, "http_headers"])
            {
                pass_header(builder, config, [table, &name], &header, value);
            }
            secrets.extend(
                ["bearer_token", "experimental_bearer_token"]
                    .map(|key| vec![table.to_owned(), name.clone(), key.to_owned()]),
            );
        }
    }
    for path in secrets {
        if config.remove(&path.iter().map(String::as_str).collect::<Vec<_>>()).is_some() {
            builder.leave_out(
                &format!("`{}`", path.join(".")),
                "it would show in the process list, so use the seat's `env`",
            );
        }
    }
}

fn take<T: Default + serde::de::DeserializeOwned>(config: &mut Config, path: &[&str]) -> T {
    config.remove(path).and_then(|value| value.try_into().ok()).unwrap_or_default()
}

/// Makes Codex start the server through a script. `command` and the values of `env` are shell words.
fn run_by_script(
    builder: &mut LaunchBuilder<'_>,
    config: &mut Config,
    name: &str,
    env: Vec<(&String, String)>,
    command: Vec<String>,
) {
    let exports: String =
        env.iter().map(|(key, value)| format!("export {}={value}\n", shell_quote(key))).collect();
    let script = builder.file(
        format!("mcp/{}-{}.sh", builder.launch.files.len(), plain_name(name)),
        format!("{exports}exec {}\n", command.join(" ")),
    );
    config.set(&[SERVERS, name, "command"], "/bin/sh");
    config.set(&[SERVERS, name, "args"], vec![script]);
}

fn pass_header(
    builder: &mut LaunchBuilder<'_>,
    config: &mut Config,
    [table, name]: [&str; 2],
    header: &str,
    value: String,
) {
    // Codex keeps a variable with SECRET in its name from the agent's commands, if so configured.
    let variable = format!("RIG_SECRET_HEADER_{}", builder.launch.env.0.len());
    builder.launch.env.set(&variable, value);
    config.set(&[table, name, "env_http_headers", header], variable);
}

/// Plain text, or a `${NAME}` or `${NAME:-text}` as an `mcpServers` map may hold.
struct Piece<'a> {
    variable: Option<&'a str>,
    text: &'a str,
}

fn pieces(mut rest: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    while let Some((before, after)) = rest.split_once("${") {
        let reference = after
            .split_once('}')
            .map(|(inner, tail)| (inner.split_once(":-").unwrap_or((inner, "")), tail));
        pieces.push(Piece { variable: None, text: before });
        let (piece, tail) = match reference {
            Some(((name, text), tail)) if is_variable_name(name) => {
                (Piece { variable: Some(name), text }, tail)
            }
            _ => (Piece { variable: None, text: "${" }, after),
        };
        pieces.push(piece);
        rest = tail;
    }
    pieces.push(Piece { variable: None, text: rest });
    pieces
}

/// `word` for a script, where the shell fills in its variables and so none is written to disk.
fn shell_word(word: &str) -> String {
    let spell = |piece: &Piece<'_>| match piece.variable {
        Some(name) => format!(r#""${{{name}:-$(printf %s {})}}""#, shell_quote(piece.text)),
        None => shell_quote(piece.text),
    };
    pieces(word).iter().map(spell).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_reaches_the_server_with_only_its_variables_filled_in() {
        let word = "a b'$(x)`y` ${SET} ${UNSET:-c \"d'$e} ${not a name} ${";
        let script = format!("printf %s {}", shell_word(word));
        let output = std::process::Command::new("/bin/sh")
            .args(["-c", &script])
            .env("SET", "1 *")
            .output()
            .unwrap();
        assert_eq!(
            String::from_utf8_lossy(&output.stdout),
            "a b'$(x)`y` 1 * c \"d'$e ${not a name} ${"
        );
    }
}
