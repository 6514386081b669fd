//! Which values are credentials, wherever a seat may be given them. It does not know the store.

use std::collections::BTreeMap;
use std::path::Path;

use rig_model::{Content, Env, Seat};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::login::is_login_variable;

/// Hiding a shorter value would blank out ordinary words.
const SHORTEST: usize = 6;
/// A name that contains one of these suggests a credential.
const CREDENTIAL_PARTS: &[&str] =
    &["KEY", "TOKEN", "SECRET", "PASSW", "PASSPHRASE", "CREDENTIAL", "AUTHORIZATION", "COOKIE"];
/// So does a name that has one of these as a whole word.
const CREDENTIAL_WORDS: &[&str] = &["AUTH", "DSN", "PASS", "PAT", "PWD", "WEBHOOK"];
/// A name that ends in one of these holds the credential itself, and no setting that goes with it.
const CREDENTIAL_ENDINGS: &[&str] = &[
    "AUTH",
    "CREDENTIAL",
    "CREDENTIALS",
    "KEY",
    "PASS",
    "PASSPHRASE",
    "PASSWD",
    "PASSWORD",
    "PAT",
    "PWD",
    "SECRET",
    "TOKEN",
];
/// Passwords that guard nothing, and are ordinary words in any project.
const PLACEHOLDERS: &[&str] = &["changeme", "example", "password", "postgres", "secret"];
/// A longer word is more likely a passphrase than a setting.
const LONGEST_SETTING: usize = 14;
/// These contain one of the parts above, and are no credentials.
const HARMLESS_PARTS: &[&str] = &["KEYBOARD", "KEYMAP", "KEYRING_BACKEND", "TOKENIZER"];

/// Values to keep out of all that is stored or passed on, each with the name that a person knows
/// it by. It has no `Debug`, so that none is logged by accident.
#[derive(Default, PartialEq, Eq, Clone, Serialize, Deserialize)]
pub(crate) struct Credentials(BTreeMap<String, String>);

impl Credentials {
    /// Those that the seat's spec spells out.
    pub(crate) fn of_spec(seat: &Seat) -> Self {
        let mut found = Self::default();
        found.add_variables(&seat.env);
        found.add_arguments(seat.args.iter().map(String::as_str));
        found.add_arguments(seat.launch_wrapper.iter().map(String::as_str));
        for resource in &seat.resources {
            match &resource.content {
                Content::McpServer { definition } => found.add_document("", definition),
                Content::Settings { text, .. } => {
                    let text = text.trim_start_matches('\u{feff}');
                    let parsed = serde_json::from_str(text).or_else(|_| toml::from_str(text));
                    // One that cannot be parsed refuses the launch, and so is given to no seat.
                    parsed.iter().for_each(|settings| found.add_document("", settings));
                }
                Content::Skill { .. } | Content::Subagent { .. } | Content::Plugin { .. } => {}
            }
        }
        found
    }

    /// Each name with its value. A name may have had several.
    pub(crate) fn named(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(value, name)| (name.as_str(), value.as_str()))
    }

    pub(super) fn values(&self) -> Vec<String> {
        self.0.keys().cloned().collect()
    }

    pub(super) fn merge(&mut self, other: &Self) {
        self.0.extend(other.0.clone());
    }

    /// A value that the user has called a secret, whatever it looks like.
    pub(super) fn add_secret(&mut self, name: &str, value: &str) {
        self.0.insert(value.to_owned(), name.to_owned());
    }

    /// A value that may be a credential, whatever its name.
    pub(super) fn add(&mut self, name: &str, value: &str) {
        if may_be_credential(value) && !is_setting(name, value) {
            self.0.entry(value.to_owned()).or_insert_with(|| name.to_owned());
        }
    }

    /// Those that their name, or a password in their address, shows to be credentials.
    pub(super) fn add_variables(&mut self, variables: &Env) {
        let own = variables.0.iter().filter(|(name, _)| !is_login_variable(name) && *name != "PWD");
        own.for_each(|(name, value)| self.add_if_credential(name, value));
    }

    fn add_if_credential(&mut self, name: &str, value: &str) {
        let is_count = name.to_uppercase().ends_with("TOKENS") && value.parse::<u64>().is_ok();
        if suggests_credential(name) && !is_count {
            let schemes = ["Bearer ", "bearer ", "Basic ", "token "];
            self.add(name, schemes.iter().find_map(|it| value.strip_prefix(it)).unwrap_or(value));
        }
        let Some((_, address)) = value.split_once("://") else { return };
        let authority = address.split('/').next().unwrap_or_default();
        if let Some((_, password)) = authority.rsplit_once('@').and_then(|it| it.0.split_once(':'))
        {
            self.add(name, value);
            self.add(name, password);
        }
        let query = address.split(['?', '&']).skip(1).filter_map(|pair| pair.split_once('='));
        query
            .filter(|(key, _)| suggests_credential(key))
            .for_each(|(key, value)| self.add(key, value));
    }

    /// As in `--token VALUE`, `--token=VALUE`, `TOKEN=VALUE`, `--env=TOKEN=VALUE` and
    /// `Authorization: VALUE`.
    fn add_arguments<'a>(&mut self, words: impl Iterator<Item = &'a str>) {
        let mut flag = "an argument";
        for word in words {
            let of_flag = word.strip_prefix('-').and_then(|it| Some(it.split_once('=')?.1));
            let texts = [word].into_iter().chain(of_flag);
            let pair = texts.flat_map(|it| [it.split_once('='), it.split_once(": ")]).flatten();
            let is_name = |name: &str| !name.contains([' ', '/']);
            pair.filter(|(name, _)| is_name(name))
                .for_each(|(name, value)| self.add_if_credential(name, value));
            if word.starts_with('-') && !word.contains('=') {
                flag = word;
            } else {
                self.add_if_credential(std::mem::replace(&mut flag, "an argument"), word);
            }
        }
    }

    fn add_document(&mut self, key: &str, value: &Value) {
        // These name a variable or a program that holds a credential, and are none themselves.
        let pointers = ["env_key", "env_var", "env_http_headers", "Helper"];
        match value {
            _ if pointers.iter().any(|suffix| key.ends_with(suffix)) => {}
            Value::String(text) => self.add_if_credential(key, text),
            Value::Array(words) if key == "args" => {
                self.add_arguments(words.iter().filter_map(Value::as_str));
            }
            Value::Object(map) => map.iter().for_each(|(key, value)| self.add_document(key, value)),
            _ => {}
        }
    }
}

pub(super) fn may_be_credential(value: &str) -> bool {
    let is_reference =
        value.contains("${secret:") || value.starts_with("${") && value.ends_with('}');
    value.len() >= SHORTEST && !is_reference && !is_path(value)
}

/// Such as `NODE_ENV=production`. Hiding it would take that word out of every seat's mail.
fn is_setting(name: &str, value: &str) -> bool {
    let is_word = value.len() <= LONGEST_SETTING
        && value.chars().skip(1).all(|it| it.is_ascii_lowercase() || "._-".contains(it));
    let is_bare_address = value
        .split_once("://")
        .is_some_and(|(_, rest)| !rest.trim_end_matches('/').contains(['/', '@', '?']));
    let names_credential =
        CREDENTIAL_ENDINGS.iter().any(|suffix| name.to_uppercase().ends_with(suffix));
    PLACEHOLDERS.contains(&value) || (is_word || is_bare_address) && !names_credential
}

fn suggests_credential(name: &str) -> bool {
    let name = HARMLESS_PARTS.iter().fold(name.to_uppercase(), |name, it| name.replace(it, "_"));
    CREDENTIAL_PARTS.iter().any(|part| name.contains(part))
        || name.split(['_', '-', '.']).any(|word| CREDENTIAL_WORDS.contains(&word))
}

/// A key in base64 may start with `/` too. Only a path leads into a folder that is there.
fn is_path(value: &str) -> bool {
    let first = Path::new(value.split(':').next().unwrap_or_default());
    let is_below_root = |path: &&Path| path.file_name().is_some();
    first.is_absolute() && first.ancestors().filter(is_below_root).any(Path::exists)
}

#[cfg(test)]
mod tests {
    use rig_model::Resource;
    use serde_json::json;

    use super::*;
    use crate::environment::env;

    #[test]
    fn a_credential_is_told_from_a_setting_and_from_a_path() {
        let mut found = Credentials::default();
        found.add_variables(&env(&[
            ("AWS_SECRET_ACCESS_KEY", "/hidden/1+x"),
            ("npm_config_authtoken", "hidden-2"),
            ("MYSQL_PWD", "hidden-3"),
            ("DATABASE_URL", "db://app:hidden-4@host/shop"),
            ("API_URL", "https://host:8080/a@b"),
            ("SSH_KEY_FILE", "/dev/not-made-yet"),
            ("SSH_AUTH_SOCK", "/gone/agent.1"),
            ("GIT_AUTHOR_NAME", "Somebody"),
            ("MAX_THINKING_TOKENS", "128000"),
            ("XKB_KEYBOARD", "dvorak"),
            ("GH_TOKEN", "${secret:GH}"),
            ("POSTGRES_PASSWORD", "postgres"),
            ("AUTH_PROVIDER", "github"),
            ("AUTH_URL", "https://login.example.org/"),
            ("CACHE_KEY_PREFIX", "checkout"),
            ("GIT_CONFIG_KEY_0", "safe.directory"),
            ("DB_PASS", "swordfish"),
        ]));
        assert_eq!(
            found.values(),
            [
                "/hidden/1+x",
                "db://app:hidden-4@host/shop",
                "hidden-2",
                "hidden-3",
                "hidden-4",
                "swordfish"
            ]
        );
    }

    #[test]
    fn a_launch_wrapper_spells_credentials_out() {
        let mut seat = Seat::new("dev.a".parse().unwrap(), "codex", "/shop".into());
        let words = "env DB_PASSWORD=hidden-1 doppler run --token hidden-2 -- \
                     systemd-run --setenv=A_KEY=hidden-3 --setenv=REGION=plain-1";
        seat.launch_wrapper = words.split(' ').map(str::to_owned).collect();
        assert_eq!(Credentials::of_spec(&seat).values(), ["hidden-1", "hidden-2", "hidden-3"]);
    }

    #[test]
    fn a_spec_spells_credentials_out_in_servers_settings_and_arguments() {
        let server = json!({
            "command": "serve",
            "args": ["--api-key", "hidden-1", "--token=hidden-2", "--name", "plain-1"],
            "env": {"DB_PASSWORD": "hidden-3", "REGION": "plain-2", "A_KEY": "${FROM_ENV}"},
            "headers": {"Authorization": "Bearer hidden-4"},
            "url": "https://host/mcp?mode=plain-3&api_key=hidden-5",
        });
        let settings = |text: &str| Content::Settings { kind: String::new(), text: text.into() };
        let mut seat = Seat::new("dev.a".parse().unwrap(), "codex", "/shop".into());
        for content in [
            Content::McpServer { definition: server },
            settings(r#"{"env": {"A_TOKEN": "hidden-6"}, "apiKeyHelper": "plain-4"}"#),
            settings("[p]\nbearer_token = 'hidden-7'\nenv_key = 'PLAIN_5'"),
        ] {
            let (name, source, version, clashes, is_shadowed) = Default::default();
            seat.resources.push(Resource { name, source, version, clashes, is_shadowed, content });
        }
        let expected: Vec<_> = (1..=7).map(|number| format!("hidden-{number}")).collect();
        assert_eq!(Credentials::of_spec(&seat).values(), expected);
    }
}
