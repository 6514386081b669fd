//! A plain terminal: a command, or a shell to type in.

use crate::error::LaunchError;
use crate::launch::{Launch, LaunchRequest};
use crate::program::locate;
use crate::resume_adapter::Agent;
use crate::runtime::Runtime;
use crate::text::shell_quote;

const FALLBACK_SHELL: &str = "/bin/sh";

pub(crate) struct Terminal;

impl Runtime for Terminal {
    fn name(&self) -> &'static str {
        "terminal"
    }

    fn launch(&self, request: &LaunchRequest<'_>) -> Result<Launch, LaunchError> {
        let seat = request.seat;
        request.refuse_unenforceable("A terminal")?;

        let mut launch = Launch { argv: request.wrapper()?, ..Launch::default() };
        let wanted = request.env.get("SHELL").unwrap_or(FALLBACK_SHELL);
        let shell = locate(wanted, request.env, request.cwd).unwrap_or_else(|| {
            launch.warnings.push(format!(
                "the shell that SHELL names is missing, so the seat runs {FALLBACK_SHELL}"
            ));
            FALLBACK_SHELL.to_owned()
        });
        launch.argv.push(shell);
        match &seat.command {
            Some(command) => {
                let mut line = command.trim_end().to_owned();
                line.extend(seat.args.iter().map(|arg| format!(" {}", shell_quote(arg))));
                launch.argv.extend(["-c".to_owned(), line]);
            }
            None => launch.argv.extend(seat.args.iter().cloned()),
        }

        for (key, value) in [("model", &seat.model), ("effort", &seat.effort)] {
            if value.is_some() {
                launch.warnings.push(format!("`{key}` means nothing to a terminal seat"));
            }
        }
        Ok(launch)
    }

    fn agent(&self) -> Option<&dyn Agent> {
        None
    }
}
