//! Settings that change only how a runtime draws itself.

use rig_lab::{Runtime, each_runtime, eventually};
use serde_json::json;

use super::{add_settings, add_to_codex_tui, heard_with, lives_a_whole_life, messages};
use crate::support::{A, TULIP};

each_runtime!(without_colour);

fn without_colour(runtime: Runtime) {
    let mut lab = crate::lab();
    for (name, value) in [("NO_COLOR", "1"), ("FORCE_COLOR", "0"), ("CI", "true"), ("LANG", "C")] {
        lab.set_env(name, value);
    }
    lives_a_whole_life(&lab, runtime);
}

#[test]
fn claude_code_for_a_screen_reader() {
    let mut lab = crate::lab();
    lab.set_env("CLAUDE_AX_SCREEN_READER", "1");
    lab.trust(&[]);
    lab.team(Runtime::CLAUDE_CODE, &["a"]);
    assert_eq!(lab.json(&["up"]).exits(1).node(A)["reason"], "trust_dialog");
    lab.down();
    lab.json(&["up", "--trust"]).ok();
    lab.pane(A).wait_for("Screen Reader Mode");
    lab.rig(&["down", "--delete"]).ok();
    lives_a_whole_life(&lab, Runtime::CLAUDE_CODE);
}

#[test]
fn claude_code_drawn_another_way() {
    let mut lab = crate::lab();
    let status_line = r"printf '❯ ~/shop\n────────────────\n$ main\n'";
    add_settings(
        &lab,
        Runtime::CLAUDE_CODE,
        json!({
            "editorMode": "vim", "theme": "light-ansi", "tui": "default", "language": "German",
            "verbose": true, "prefersReducedMotion": true,
            "statusLine": {"type": "command", "command": status_line},
            "env": {"CLAUDE_CODE_SKIP_PROMPT_HISTORY": "1"},
        }),
    );
    lab.set_env("CLAUDE_CODE_ACCESSIBILITY", "1");
    lab.set_env("CLAUDE_CODE_DISABLE_TERMINAL_TITLE", "1");
    // It draws its prompt in ASCII there.
    lab.stand_in("claude", r#"TERM=linux exec "$real" "$@""#);
    lives_a_whole_life(&lab, Runtime::CLAUDE_CODE);
}

#[test]
fn codex_drawn_another_way() {
    let lab = crate::lab();
    add_to_codex_tui(
        &lab,
        r#"alternate_screen = "never"
animations = false
raw_output_mode = true
vim_mode_default = true
disable_paste_burst = true
status_line = []
terminal_title = []"#,
    );
    lives_a_whole_life(&lab, Runtime::CODEX);
}

#[test]
fn pi_drawn_another_way() {
    let lab = crate::lab();
    let look = json!({"tuiMode": "regular", "editorPaddingX": 2, "showHardwareCursor": true});
    add_settings(&lab, Runtime::PI, look);
    lab.write(
        lab.home().join(".pi/agent/extensions/look.js"),
        r#"import { CustomEditor } from "@earendil-works/pi-coding-agent";
class Bare extends CustomEditor {
  render(width) { return super.render(width - 2).slice(1, -1).map((line) => "> " + line); }
}
export default (pi) => pi.on("session_start", (_, { ui }) => {
  ui.setEditorComponent((tui, theme, keys) => new Bare(tui, theme, keys));
  ui.setFooter(() => ({ render: () => ["my own footer"], invalidate() {} }));
});"#,
    );
    lives_a_whole_life(&lab, Runtime::PI);
    lab.pane(A).wait_for("my own footer");
}

/// Without colour, Claude Code draws a hint just as it draws a draft whose cursor is at its start.
#[test]
fn a_plain_hint_is_told_from_a_draft() {
    let mut lab = crate::lab();
    lab.set_env("NO_COLOR", "1");
    lab.team(Runtime::CLAUDE_CODE, &["a"]);
    lab.up();
    let pane = lab.pane(A);
    pane.prompt("FAIL: 500");
    pane.wait_for("Send a message to try again");
    heard_with(&lab, "over the hint");

    lab.wait_state(A, "idle");
    pane.paste("my own words");
    pane.wait_for("my own words");
    pane.press(&["Home"]);
    eventually("the cursor is before the draft", || pane.cursor_column() == 2);
    lab.rig(&["send", A, TULIP, "--wait", "0"]);
    eventually("the mail is held", || messages(&lab)[1]["reason"] == "draft");
    pane.press(&["Enter"]);
    let own = lab.exchange("the draft", |it| it.request.prompt().contains("my own words"));
    assert_eq!(own.request.prompt(), "my own words");
    eventually("the mail is delivered", || messages(&lab)[1]["status"] == "delivered");
}
