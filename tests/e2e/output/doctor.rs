//! `rig doctor`.

use rig_lab::Runtime;

use super::session::Session;
use crate::support::SLEEPING_A;

/// Whichever tmux this machine has, it gives the version that `rig` was tested with.
fn with_tested_tmux() -> Session {
    let session = Session::new();
    session.stand_in("tmux", r#"[ "$1" = -V ] && echo 'tmux 3.3a' || exec "$real" "$@""#);
    session
}

#[test]
fn healthy() {
    let session = with_tested_tmux();
    session.keep_only(&[Runtime::CLAUDE_CODE]);
    session.run(&["rig doctor"]);
    session.up();
    session.run(&["rig doctor"]);
    session.assert_snapshot();
}

#[test]
fn a_fault_is_a_problem_only_if_the_team_needs_what_has_it() {
    let session = with_tested_tmux();
    session.keep_only(&[]);
    session.run(&["rm rig.yaml; rig doctor"]);

    session.comment(
        "The team is one terminal. Claude Code is untested and logged out, and Pi is broken.",
    );
    session.stand_in(
        "claude",
        r#"[ "$1" = --version ] && echo '9.0.1 (Claude Code)' || echo '{"loggedIn": false}'"#,
    );
    session.stand_in("pi", "echo 'node: not found' >&2; exit 127");
    session.spec(&[SLEEPING_A]);
    session.run(&["CLAUDE_CODE_SKIP_PROMPT_HISTORY=1 rig doctor"]);

    session.comment("Now the team needs every runtime, no folder is trusted, and tmux is old.");
    session.trust(&[]);
    session.stand_in("tmux", "echo 'tmux 3.1c'");
    session.spec(&[
        "id: a, runtime: claude-code",
        "id: b, runtime: claude-code, env: {CLAUDE_CODE_SKIP_PROMPT_HISTORY: '1'}",
        "id: c, runtime: codex",
        "id: d, runtime: pi, cwd: gone",
    ]);
    session.run(&["rig doctor"]);
    session.run_json("doctor");
    session.assert_snapshot();
}

#[test]
fn a_secret_that_the_spec_or_an_alert_needs_is_asked_for() {
    let session = with_tested_tmux();
    session.keep_only(&[]);
    session.spec(&["id: a, runtime: terminal, env: {KEY: '${secret:TOKEN}'}"]);
    session.configure("[alerts]\nwebhook = '${secret:TOKEN}'\n");
    session.run(&["rig doctor", "echo made-up | rig secret set TOKEN", "rig doctor"]);
    session.assert_snapshot();
}
