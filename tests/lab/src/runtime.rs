//! The agent CLIs that tests run.

use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Runtime {
    ClaudeCode,
    Codex,
    Pi,
}

impl Runtime {
    pub const ALL: [Self; 3] = [Self::ClaudeCode, Self::Codex, Self::Pi];

    pub fn program(self) -> &'static str {
        self.pick(["claude", "codex", "pi"])
    }

    /// Its config folder, below the home folder.
    pub fn config_folder(self) -> &'static str {
        self.pick([".claude", ".codex", ".pi/agent"])
    }

    /// The variable that moves its config folder.
    pub fn config_variable(self) -> &'static str {
        self.pick(["CLAUDE_CONFIG_DIR", "CODEX_HOME", "PI_CODING_AGENT_DIR"])
    }

    /// The folder of all its transcripts, below the home folder.
    pub fn transcript_folder(self) -> &'static str {
        self.pick([".claude/projects", ".codex/sessions", ".pi/agent/sessions"])
    }

    /// This runtime's entry of a list in the order of [`Runtime::ALL`].
    pub fn pick<T: Copy>(self, choices: [T; 3]) -> T {
        choices[self as usize]
    }
}

/// Its word in a spec.
impl fmt::Display for Runtime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.pick(["claude-code", "codex", "pi"]))
    }
}

/// For each `fn name(runtime: Runtime)`, makes the tests `name::claude_code`, `name::codex` and `name::pi`.
#[macro_export]
macro_rules! each_runtime {
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            #[test]
            fn claude_code() {
                super::$test($crate::Runtime::ClaudeCode);
            }

            #[test]
            fn codex() {
                super::$test($crate::Runtime::Codex);
            }

            #[test]
            fn pi() {
                super::$test($crate::Runtime::Pi);
            }
        }
    )+};
}
