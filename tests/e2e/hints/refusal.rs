//! Provokes a refusal, and follows its hint.

use std::cell::Cell;
use std::ops::Deref;

use rig_lab::Run;

use super::{new_team, quoted, sh};
use crate::support::scripted::ScriptedTeam;

/// The lab of one error code.
pub(super) struct Case {
    team: ScriptedTeam,
    code: &'static str,
    /// How many refusals were provoked, and how many of them were then got past.
    met: Cell<u32>,
    passed: Cell<u32>,
}

impl Deref for Case {
    type Target = ScriptedTeam;

    fn deref(&self) -> &ScriptedTeam {
        &self.team
    }
}

impl Case {
    pub(super) fn run(code: &'static str, body: fn(&Self)) {
        let case = Self { team: new_team(), code, met: Cell::new(0), passed: Cell::new(0) };
        body(&case);
        assert!(case.met.get() > 0 && case.met == case.passed, "a hint was not followed");
    }

    /// Sets the scene with a line that must succeed.
    #[track_caller]
    pub(super) fn given(&self, line: &str) -> &Self {
        sh(self, line).ok();
        self
    }

    /// Launched, with a turn of each agent on record.
    #[track_caller]
    pub(super) fn running(&self) -> &Self {
        self.up();
        self.all_say();
        self
    }

    #[track_caller]
    pub(super) fn stopped(&self) -> &Self {
        self.running().given("rig down")
    }

    /// With the work item `q-1` for `dev.b`.
    #[track_caller]
    pub(super) fn with_item(&self) -> &Self {
        self.given("rig up && rig queue create --to dev.b --body Gate")
    }

    #[track_caller]
    pub(super) fn refuses(&self, line: &str) -> Refusal<'_> {
        let error = sh(self, &format!("{line} --json")).refused(self.code);
        self.refusal(line, error["hint"].as_str().unwrap())
    }

    /// For a line that `--json` would change, and which so cannot show its code.
    #[track_caller]
    pub(super) fn refuses_in_words(&self, line: &str, words: &str) -> Refusal<'_> {
        let run = sh(self, line).exits(2);
        assert!(run.stderr.contains(words), "{run}");
        self.refusal(line, run.stderr.split_once("hint: ").unwrap().1)
    }

    pub(super) fn refusal(&self, line: &str, hint: &str) -> Refusal<'_> {
        self.met.set(self.met.get() + 1);
        Refusal { case: self, line: line.to_owned(), hint: hint.to_owned(), shown: String::new() }
    }
}

#[must_use = "a case ends by showing that the refusal is past"]
pub(super) struct Refusal<'a> {
    case: &'a Case,
    line: String,
    hint: String,
    /// What the last command of the hint printed.
    shown: String,
}

impl Refusal<'_> {
    /// Puts a value in place of a word in capitals, which the hint leaves to the person.
    #[track_caller]
    pub(super) fn fill(mut self, placeholder: &str, value: &str) -> Self {
        self.assert_says(placeholder);
        self.hint = self.hint.replace(placeholder, value);
        self
    }

    /// Runs, as printed, the hint's command that starts with these words.
    #[track_caller]
    pub(super) fn run(mut self, start: &str) -> Self {
        let run = self.case.program("sh", &["-c", self.quote(start)]).stdin("typed in").run();
        assert!(run.code < 2, "the hint was refused too: {}\n{run}", self.hint);
        self.shown = run.stdout + &run.stderr;
        self
    }

    /// As [`Self::run`], for a command whose job is to fail in sight.
    #[track_caller]
    pub(super) fn run_refused(mut self, start: &str) -> Self {
        self.shown = sh(self.case, self.quote(start)).exits(2).stderr;
        self
    }

    /// Does by hand what the hint asks for in these words.
    #[track_caller]
    pub(super) fn by_hand(self, words: &str, line: &str) -> Self {
        self.act(words, || drop(sh(self.case, line).ok()));
        self
    }

    #[track_caller]
    pub(super) fn act(&self, words: &str, act: impl FnOnce()) {
        self.assert_says(words);
        act();
    }

    /// The refused line now works.
    #[track_caller]
    pub(super) fn retry(self) {
        let run = sh(self.case, &self.line);
        self.end(run);
    }

    /// It works with the flag of the hint that starts like this.
    #[track_caller]
    pub(super) fn retry_adding(self, flag: &str) {
        let run = sh(self.case, &format!("{} {}", self.line, self.quote(flag)));
        self.end(run);
    }

    /// It works with one part changed, as the hint asks in these words.
    #[track_caller]
    pub(super) fn retry_changed(self, words: &str, from: &str, to: &str) {
        self.assert_says(words);
        assert!(self.line.contains(from));
        let run = sh(self.case, &self.line.replacen(from, to, 1));
        self.end(run);
    }

    /// It works with a value that the hint's command listed.
    #[track_caller]
    pub(super) fn retry_with_listed(self, from: &str, listed: &str) {
        assert!(self.shown.contains(listed), "no {listed:?} in {}", self.shown);
        self.retry_changed("", from, listed);
    }

    /// The hint's command does the job in place of the refused one, and prints this.
    #[track_caller]
    pub(super) fn shows(self, text: &str) {
        assert!(self.shown.contains(text), "no {text:?} in {}", self.shown);
        self.case.passed.set(self.case.passed.get() + 1);
    }

    #[track_caller]
    fn end(self, run: Run) {
        run.ok();
        self.shows("");
    }

    #[track_caller]
    fn quote(&self, start: &str) -> &str {
        let found = quoted(&self.hint).find(|it| it.starts_with(start));
        found.unwrap_or_else(|| panic!("no `{start}` in the hint: {}", self.hint))
    }

    #[track_caller]
    fn assert_says(&self, words: &str) {
        assert!(self.hint.contains(words), "no {words:?} in the hint: {}", self.hint);
    }
}
