//! Only a runtime's adapter knows that runtime, so no other code has its name in it.

use super::modules::Modules;

/// Its root lists the adapters, and each has a folder that is named for its runtime.
const ADAPTERS_CRATE: &str = "rig-runtime";
/// It writes the settings that point each runtime at the stub.
const STUB_MODEL_CRATE: &str = "rig-stub-model";

/// `runtimes` are single words in lower case.
pub(super) fn check(crate_name: &str, modules: &Modules, runtimes: &[&str]) -> Vec<String> {
    let names_a_runtime =
        |text: &String| words(text).iter().any(|word| runtimes.contains(&word.as_str()));
    let mut problems = Vec::new();
    for (path, module) in &modules.0 {
        let is_exempt = match crate_name {
            ADAPTERS_CRATE => path.first().is_none_or(names_a_runtime),
            other => other == STUB_MODEL_CRATE,
        };
        if is_exempt {
            continue;
        }
        for text in module.texts.iter().filter(|text| names_a_runtime(&text.value)) {
            let (place, text) = (module.place(text.line), &text.value);
            problems.push(format!("{place}: {text:?} names a runtime; ask its adapter"));
        }
    }
    problems.dedup();
    problems
}

/// Splits at all but letters, and at each capital that follows a small letter.
fn words(text: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_small_letter = false;
    for character in text.chars() {
        if follows_small_letter && character.is_uppercase() {
            spaced.push(' ');
        }
        spaced.push(character);
        follows_small_letter = character.is_lowercase();
    }
    spaced.split(|it: char| !it.is_alphabetic()).map(str::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn problems(source: &str) -> Vec<String> {
        check("rig-core", &Modules::of(&[("lib.rs", source)]), &["claude", "pi"])
    }

    #[test]
    fn a_name_in_code_fails() {
        assert_eq!(
            problems("\nconst DIR: &str = \".claude/skills\";"),
            ["lib.rs:2: \".claude/skills\" names a runtime; ask its adapter"]
        );
        for source in [
            "enum Kind { ClaudeCode }",
            "struct Seat { is_pi: bool }",
            "use other::{CLAUDE_CODE};",
            "mod pi {}",
            "fn f() { println!(\"a\\nClaude Code\"); }",
            "words! { Kind { First = \"pi\" } }",
            "#[serde(rename = \"claude_mcp\")] struct Choice;",
        ] {
            assert_eq!(problems(source).len(), 1, "{source}");
        }
    }

    #[test]
    fn in_the_adapters_crate_only_the_root_and_the_adapters_may_name_one() {
        let modules = Modules::of(&[
            ("lib.rs", "mod claude_code; mod shared;"),
            ("claude_code/mod.rs", "mod screen; pub struct ClaudeCode;"),
            ("claude_code/screen.rs", "const TITLE: &str = \"Claude Code\";"),
            ("shared.rs", "use crate::ClaudeCode;"),
        ]);
        assert_eq!(
            check(ADAPTERS_CRATE, &modules, &["claude"]),
            ["shared.rs:1: \"ClaudeCode\" names a runtime; ask its adapter"]
        );
        assert_eq!(check("rig-core", &modules, &["claude"]).len(), 4);
    }

    #[test]
    fn tests_comments_help_and_longer_words_pass() {
        for source in [
            "#[cfg(test)] mod tests { const NAME: &str = \"pi\"; }",
            "#![cfg(test)] const NAME: &str = \"pi\";",
            "/// Claude Code.\nstruct Seat; // Pi",
            "keys! { /** Claude Code's. */ rules: Rules }",
            "#[command(after_help = \"rig up --runtime pi\")] struct Up;",
            "fn pipe(pid: Api) -> &str { \"a spin\" }",
        ] {
            assert_eq!(problems(source), [""; 0], "{source}");
        }
    }
}
