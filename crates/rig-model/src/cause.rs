//! Finds the line that says why a program died. It is seldom the last: stack traces, version
//! banners and the tools that started the program all print after it.

use crate::text::shortened;

const LONGEST_CAUSE: usize = 160;
/// How far back from the end a line may be, not counting those that are indented or noise. An
/// error further up is likelier to be one that the program outlived.
const LINES_BACK: usize = 8;

/// A line with one of these, in lower case, tells of trouble.
const TROUBLE: &[&str] = &[
    "error",
    "err!",
    "exception",
    "fatal",
    "panic",
    "fail",
    "cannot",
    "can't",
    "could not",
    "couldn't",
    "unable",
    "not found",
    "no such",
    "missing",
    "denied",
    "refused",
    "in use",
    "invalid",
    "unknown",
    "unrecognized",
    "unexpected",
    "not allowed",
    "not permitted",
    "killed",
    "segmentation fault",
];

/// A line that starts with one of these only repeats that something went wrong.
const NOISE: &[&str] = &[
    // Node, and the package managers that run it.
    "Node.js v",
    "Emitted 'error' event",
    "throw ",
    "Lifecycle script",
    "command ",
    "path ",
    "workspace ",
    "location ",
    "A complete log",
    "Failed at the",
    "ELIFECYCLE",
    "error Command failed",
    "info Visit",
    "error: script \"",
    // Rust and Go.
    "note: ",
    "stack backtrace:",
    "error: could not compile",
    "error: process didn't exit",
    "For more information",
    "Some errors have",
    "exit status ",
    "[signal ",
    "make: ***",
    "make[",
];

/// The line of `output` that best says why its program ended. `None` if it printed nothing.
pub fn cause_of_exit(output: &str) -> Option<String> {
    // Go prints every goroutine after a panic, with no indentation.
    let is_goroutine = |line: &&str| line.starts_with("goroutine ") && line.ends_with("]:");
    let lines = output.lines().map(str::trim_end).take_while(|line| !is_goroutine(line));
    let lines: Vec<_> = lines.map(without_npm_prefix).filter(|it| !it.trim().is_empty()).collect();

    let (mut last, mut passed) = (None, 0);
    for (at, line) in lines.iter().enumerate().rev().filter(|(_, line)| !is_noise(line)) {
        // A Rust panic has its place on one line, and its message on the next.
        let is_panic = line.contains("panicked at") && line.ends_with(':');
        let said = lines.get(at + 1).filter(|_| is_panic).unwrap_or(line);
        let lower = line.to_lowercase();
        if TROUBLE.iter().any(|word| lower.contains(word)) {
            return Some(shortened(said.trim(), LONGEST_CAUSE));
        }
        last = last.or(Some(*line));
        passed += usize::from(!line.starts_with(char::is_whitespace));
        if passed == LINES_BACK {
            break;
        }
    }
    last.or(lines.last().copied()).map(|line| shortened(line.trim(), LONGEST_CAUSE))
}

fn without_npm_prefix(line: &str) -> &str {
    let rest = ["npm error", "npm ERR!"].iter().find_map(|prefix| line.strip_prefix(prefix));
    rest.map_or(line, |rest| rest.strip_prefix(' ').unwrap_or(rest))
}

fn is_noise(line: &str) -> bool {
    let text = line.trim_start();
    let is_numbered = text.split_once(": ").is_some_and(|(number, rest)| {
        number.parse::<u32>().is_ok() && (rest.contains("::") || !rest.contains(' '))
    });
    let is_frame = ["at ", "from ", "File \""].iter().any(|it| text.starts_with(it)) || is_numbered;
    // Such as `code: 'ERR_INVALID_URL',` in what Node prints of an error.
    let is_property = text.split_once(": ").is_some_and(|(key, _)| {
        key != "error"
            && key.starts_with(char::is_lowercase)
            && key.chars().all(char::is_alphanumeric)
    });
    let is_indented = text.len() < line.len();
    (is_indented && (is_frame || is_property)) || NOISE.iter().any(|it| text.starts_with(it))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each case is what a program printed, with `>>` before the line that has the cause.
    const CASES: &str = include_str!("cause_cases.txt");

    #[test]
    fn the_cause_is_found_among_what_follows_it() {
        for case in CASES.split("\n====\n") {
            let marked = case.lines().find_map(|line| line.strip_prefix(">>")).unwrap();
            let found = cause_of_exit(&case.replacen(">>", "", 1));
            assert_eq!(found.as_deref(), Some(without_npm_prefix(marked).trim()), "{case}");
        }
    }

    #[test]
    fn silence_has_no_cause_and_a_long_line_is_cut() {
        assert_eq!(cause_of_exit("\n  \n"), None);
        assert_eq!(cause_of_exit(&"é".repeat(999)).unwrap().chars().count(), LONGEST_CAUSE + 1);
    }
}
