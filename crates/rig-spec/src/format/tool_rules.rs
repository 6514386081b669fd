//! Lists of tool patterns, as a policy file or a runtime's own key holds them.

use rig_model::Rules;

use super::block::block;

block! {
    ToolRules as "rules" {
        /// Tool patterns that run without asking, such as `Bash(git status:*)`.
        allow: Vec<String>,
        /// Tool patterns that need a person's approval.
        ask: Vec<String>,
        /// Tool patterns that never run.
        deny: Vec<String>,
    }
}

impl From<ToolRules> for Rules {
    fn from(ToolRules { allow, ask, deny }: ToolRules) -> Self {
        Self { allow, ask, deny }
    }
}
