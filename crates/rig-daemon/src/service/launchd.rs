//! A launchd agent. It has not been run on macOS.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rig_model::Env;

use super::manager::{ServiceManager, run_tool, user_id};
use crate::error::Error;
use crate::markup::escape_markup;

/// Together longer than the 20 s after which launchd kills a service that does not stop.
const BOOTSTRAP_TRIES: u32 = 50;
const UNLOAD_PAUSE: Duration = Duration::from_millis(500);

pub(super) struct Launchd;

impl ServiceManager for Launchd {
    fn path(&self, name: &str, user_home: &Path, _config_base: &Path) -> PathBuf {
        user_home.join(format!("Library/LaunchAgents/{name}.plist"))
    }

    fn text(&self, name: &str, argv: &[String], env: &Env) -> String {
        let arguments: String = argv.iter().map(|word| format!("    {}\n", string(word))).collect();
        let variable =
            |(name, value): (_, &String)| format!("    <key>{name}</key>{}\n", string(value));
        let variables: String = env.0.iter().map(variable).collect();
        format!(
            r#"<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>Label</key><string>{name}</string>
  <key>ProgramArguments</key>
  <array>
{arguments}  </array>
  <key>EnvironmentVariables</key>
  <dict>
{variables}  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <!-- The seats that it starts must outlive it, and must not be throttled as background work. -->
  <key>AbandonProcessGroup</key><true/>
  <key>ProcessType</key><string>Interactive</string>
</dict>
</plist>
"#
        )
    }

    fn enable(&self, path: &Path) -> Result<(), Error> {
        run_tool("launchctl", &["enable", &target(path)]).map(drop)
    }

    fn start(&self, path: &Path) -> Result<(), Error> {
        // It fails where no earlier version is loaded.
        let _ = self.disable(path);
        let arguments = ["bootstrap", &domain(), &path.to_string_lossy()];
        retry_while_unloading(UNLOAD_PAUSE, || run_tool("launchctl", &arguments)).map(drop)
    }

    fn disable(&self, path: &Path) -> Result<(), Error> {
        run_tool("launchctl", &["bootout", &target(path)]).map(drop)
    }

    fn boot_warning(&self) -> Option<String> {
        Some(
            "launchd starts the daemon when you log in, not at boot. macOS may deny it and its seats \
             your Documents, Desktop and Downloads: keep projects elsewhere, or give `rig` Full Disk \
             Access in System Settings"
                .to_owned(),
        )
    }
}

/// `bootout` returns before the service is gone, and until then `bootstrap` fails with error 5.
fn retry_while_unloading(
    pause: Duration,
    mut bootstrap: impl FnMut() -> Result<String, Error>,
) -> Result<String, Error> {
    for _ in 1..BOOTSTRAP_TRIES {
        match bootstrap() {
            Err(Error::ServiceManager { problem, .. }) if problem.contains("failed: 5:") => {
                std::thread::sleep(pause);
            }
            result => return result,
        }
    }
    bootstrap()
}

fn domain() -> String {
    format!("gui/{}", user_id())
}

fn target(path: &Path) -> String {
    format!("{}/{}", domain(), path.file_stem().unwrap_or_default().display())
}

fn string(text: &str) -> String {
    format!("<string>{}</string>", escape_markup(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_error_of_a_service_that_is_still_unloading_is_tried_again() {
        let tries = |problem: &str, failures: u32| {
            let mut tries = 0;
            let result = retry_while_unloading(Duration::ZERO, || {
                tries += 1;
                let error = Error::ServiceManager { command: "".into(), problem: problem.into() };
                if tries > failures { Ok(String::new()) } else { Err(error) }
            });
            (tries, result.is_ok())
        };
        let unloading = "Bootstrap failed: 5: Input/output error";
        assert_eq!(tries(unloading, 2), (3, true));
        assert_eq!(tries(unloading, u32::MAX), (BOOTSTRAP_TRIES, false));
        assert_eq!(tries("Bootstrap failed: 125: Domain does not support it", 2), (1, false));
    }

    #[test]
    fn the_agent_abandons_its_seats_and_keeps_a_path_as_text() {
        let text = Launchd.text("rig-1", &["/a&b/</string>".into()], &Env::default());
        assert!(text.contains("<string>/a&amp;b/&lt;/string&gt;</string>"), "{text}");
        assert!(text.contains("<key>AbandonProcessGroup</key><true/>"), "{text}");
    }
}
