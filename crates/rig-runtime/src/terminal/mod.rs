//! A plain terminal: a command, or a shell to type in.

use crate::builder::{locate, quoted};
use crate::{Agent, Launch, LaunchError, LaunchRequest, Runtime};

const FALLBACK_SHELL: &str = "/bin/sh";

pub(crate) struct Terminal;

impl Runtime for Terminal {
    fn name(&self) -> &'static str {
        "terminal"
    }

    fn launch(&self, request: &LaunchRequest<'_>) -> Result<Launch, LaunchError> {
        let seat = request.seat;
        let asked = &seat.permissions;
        if !asked.unenforceable.is_empty() {
            let problem =
                "A terminal cannot enforce a restriction that the spec asks for".to_owned();
            return Err(LaunchError::refused(problem, &asked.unenforceable.join(" ")));
        }

        let mut launch = Launch::default();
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
                line.extend(seat.args.iter().map(|arg| format!(" {}", quoted(arg))));
                launch.argv.extend(["-c".to_owned(), line]);
            }
            None => launch.argv.extend(seat.args.iter().cloned()),
        }

        let unused = [("model", seat.model.is_some()), ("effort", seat.effort.is_some())];
        let unused = unused.iter().filter(|(_, is_set)| *is_set);
        launch
            .warnings
            .extend(unused.map(|(key, _)| format!("`{key}` means nothing to a terminal seat")));
        Ok(launch)
    }

    fn agent(&self) -> Option<&dyn Agent> {
        None
    }
}
