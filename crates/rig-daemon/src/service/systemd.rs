//! A systemd user unit.

use std::path::{Path, PathBuf};

use rig_model::Env;

use super::manager::{ServiceManager, run_tool, user_id};
use crate::error::Error;

pub(super) struct Systemd;

impl ServiceManager for Systemd {
    fn path(&self, name: &str, _user_home: &Path, config_base: &Path) -> PathBuf {
        config_base.join(format!("systemd/user/{name}.service"))
    }

    fn text(&self, _name: &str, argv: &[String], env: &Env) -> String {
        // systemd refuses a program whose path holds a quote or a backslash, but not an argument.
        let words = ["-c", r#"exec "$0" "$@""#].into_iter().chain(argv.iter().map(String::as_str));
        let words: Vec<_> = words.map(|word| quoted(&word.replace('$', "$$"))).collect();
        let variable =
            |(name, value)| format!("Environment={}\n", quoted(&format!("{name}={value}")));
        format!(
            "[Unit]\n\
             Description=rig supervisor\n\
             StartLimitIntervalSec=0\n\
             \n\
             [Service]\n\
             ExecStart=/bin/sh {}\n\
             {}\
             Restart=on-failure\n\
             RestartSec=5\n\
             # The seats that it starts must outlive it, and it must outlive one that runs out of memory.\n\
             KillMode=process\n\
             OOMPolicy=continue\n\
             TasksMax=infinity\n\
             \n\
             [Install]\n\
             WantedBy=default.target\n",
            words.join(" "),
            env.0.iter().map(variable).collect::<String>(),
        )
    }

    fn enable(&self, path: &Path) -> Result<(), Error> {
        run_tool("systemctl", &["--user", "daemon-reload"])?;
        // By its path, since the manager may have another XDG_CONFIG_HOME than this shell.
        run_tool("systemctl", &["--user", "enable", &path.to_string_lossy()]).map(drop)
    }

    fn start(&self, path: &Path) -> Result<(), Error> {
        run_tool("systemctl", &["--user", "restart", &unit(path)]).map(drop)
    }

    fn disable(&self, path: &Path) -> Result<(), Error> {
        run_tool("systemctl", &["--user", "disable", "--now", &unit(path)]).map(drop)
    }

    fn boot_warning(&self) -> Option<String> {
        let lingers =
            run_tool("loginctl", &["show-user", &user_id().to_string(), "--property=Linger"]);
        (!lingers.is_ok_and(|answer| answer == "Linger=yes")).then(|| {
            "lingering is not on, so the daemon starts only when you log in, and it and its seats \
             end when you log out; `loginctl enable-linger` turns it on"
                .to_owned()
        })
    }
}

fn unit(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn quoted(word: &str) -> String {
    let spell = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        '%' => "%%".to_owned(),
        _ if c.is_ascii_control() => format!("\\x{:02x}", u32::from(c)),
        _ => c.to_string(),
    };
    format!("\"{}\"", word.chars().map(spell).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_cannot_end_its_word_or_its_line() {
        let odd = "/a \"b\" \\ 5% $c\nKillMode=x";
        let text =
            Systemd.text("rig-1", &[odd.into()], &Env([("RIG_HOME".into(), odd.into())].into()));
        assert!(text.contains(r#" "/a \"b\" \\ 5%% $$c\x0aKillMode=x""#), "{text}");
        assert!(
            text.contains(r#"Environment="RIG_HOME=/a \"b\" \\ 5%% $c\x0aKillMode=x""#),
            "{text}"
        );
    }
}
