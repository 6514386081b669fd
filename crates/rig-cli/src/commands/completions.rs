//! `completions`.

use schemars::JsonSchema;
use serde::Serialize;

use crate::completion::Shell;
use crate::context::{Context, Outcome};
use crate::output::{Page, Show, Toned};

pub(crate) struct Completions {
    /// Your shell
    shell: Shell,
}

impl Completions {
    pub(crate) fn run(self, context: &Context) -> Outcome {
        context.reply(&Script { script: self.shell.script()? })
    }
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Script {
    script: String,
}

impl Show for Script {
    fn show(&self, page: &mut Page) {
        page.line(&self.script);
    }
}
