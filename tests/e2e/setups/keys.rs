//! Enter makes a new line, and another key submits.

use rig_lab::{Lab, Runtime};
use serde_json::{Value, json};

use super::{add_to_codex_tui, deliver, lives_a_whole_life, wait_for_turns};
use crate::support::{HERON, TULIP};

fn bind_in_claude_code(lab: &Lab, bindings: Value) {
    let file = json!({"bindings": [{"context": "Chat", "bindings": bindings}]});
    lab.write(lab.home().join(".claude/keybindings.json"), file.to_string());
}

#[test]
fn claude_code_with_another_key() {
    let lab = crate::lab();
    bind_in_claude_code(&lab, json!({"enter": "chat:newline", "meta+enter": "chat:submit"}));
    lives_a_whole_life(&lab, Runtime::CLAUDE_CODE);
}

#[test]
fn claude_code_with_only_a_chord() {
    let lab = crate::lab();
    bind_in_claude_code(&lab, json!({"enter": "chat:newline"}));
    lives_a_whole_life(&lab, Runtime::CLAUDE_CODE);
}

#[test]
fn codex_with_another_key() {
    let lab = crate::lab();
    let keymap = "keymap.composer.submit = ['ctrl-enter']\nkeymap.editor.insert_newline = 'enter'";
    add_to_codex_tui(&lab, keymap);
    lives_a_whole_life(&lab, Runtime::CODEX);
}

#[test]
fn pi_with_another_key() {
    let lab = crate::lab();
    let bindings = json!({"tui.input.submit": "ctrl+enter", "tui.input.newLine": ["enter"]});
    lab.write(lab.home().join(".pi/agent/keybindings.json"), bindings.to_string());
    lives_a_whole_life(&lab, Runtime::PI);
}

#[test]
fn codex_keeps_the_key_that_it_started_with() {
    let lab = crate::lab();
    lab.team(Runtime::CODEX, &["a"]);
    lab.up();
    deliver(&lab, TULIP);
    wait_for_turns(&lab, 1);
    add_to_codex_tui(&lab, "keymap.composer.submit = 'f5'");
    deliver(&lab, HERON);
}

#[test]
fn a_setting_that_leaves_no_key_is_named() {
    let lab = crate::lab();
    let bindings =
        json!({"enter": "chat:newline", "ctrl+x enter": null, "pagedown": "chat:submit"});
    bind_in_claude_code(&lab, bindings);
    lab.team(Runtime::CLAUDE_CODE, &["a"]);
    for said in [lab.json(&["doctor"]).stdout, lab.up().stdout] {
        assert!(said.contains("keybindings.json leaves `chat:submit` with no key"), "{said}");
    }
}
