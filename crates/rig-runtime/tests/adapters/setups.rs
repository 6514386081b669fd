//! Screens, keys and folders that are not the default ones.

use rig_host::{Cursor, Screen};
use rig_model::{Dialog, Env};
use rig_runtime::{Input, KeymapSources, SubmitKey};

use crate::bench::{Bench, agent};

/// Reads a screen in which `‸` stands for the cursor, or `¦` for a hidden one.
fn read(runtime: &str, drawing: &str) -> Input {
    let cursor = drawing.lines().enumerate().find_map(|(row, line)| {
        let column = line.chars().position(|it| matches!(it, '‸' | '¦'))?;
        Some(Cursor { column, row, is_shown: line.contains('‸') })
    });
    agent(runtime).read_screen(&Screen::parse(&drawing.replace(['‸', '¦'], ""), cursor))
}

#[test]
fn codex_without_colour_is_read_from_its_cursor() {
    let history = "────────\n› an earlier prompt\n\n• 1. Yes, it is done\n────────\n\n";
    let footer = "\n\n  stub-model · Select a name";
    for (composer, expected) in [
        ("› ‸\x1b[2mAsk Codex to do anything\x1b[0m", Input::Empty),
        ("› ‸a draft", Input::Draft),
        ("› 1. Yes‸", Input::Draft),
        ("›\n\n  › ‸", Input::Draft),
        ("! ls‸", Input::Draft),
    ] {
        assert_eq!(read("codex", &format!("{history}{composer}{footer}")), expected, "{composer}");
    }
    let approval = "› 1. Yes, proceed (y)\n  2. No\n\n  Press ctrl+y to confirm or f2 to cancel¦";
    assert_eq!(read("codex", &format!("{history}{approval}")), Input::Dialog(Dialog::Permission));
}

#[test]
fn claude_code_without_colour_has_its_cursor_before_a_hint() {
    let ruled = |style: &str, line: &str| format!("{style}────────\x1b[0m\n{line}\n────────");
    for (style, line, expected) in [
        ("", "❯\u{a0}¦run the tests", Input::Empty),
        ("", "❯\u{a0}run the tests¦", Input::Draft),
        ("", "❯\u{a0}¦run\n  the tests", Input::Draft),
        ("\x1b[37m", ">\u{a0}¦run the tests", Input::Draft),
        ("\x1b[37m", ">\u{a0}¦", Input::Empty),
    ] {
        assert_eq!(read("claude-code", &ruled(style, line)), expected, "{style:?} {line}");
    }
}

#[test]
fn claude_code_for_a_screen_reader_has_no_rules() {
    let history = "claude: run this\n$ ls\n────────\n> quoted\n────────\nmanual mode on\n";
    let dialog = |title: &str| format!("Permission Required: {title}\nEnter y/n:‸\nq to cancel");
    for (end, expected) in [
        ("$‸".to_owned(), Input::Empty),
        ("$\u{a0} one\ntwo‸".to_owned(), Input::Draft),
        (dialog("Trust this folder?"), Input::Dialog(Dialog::Trust)),
        (dialog("Bash command\nDo you want to proceed?"), Input::Dialog(Dialog::Permission)),
    ] {
        assert_eq!(read("claude-code", &format!("{history}{end}")), expected, "{end}");
    }
}

#[test]
fn codex_takes_its_submit_key_from_the_layer_that_wins() {
    let bench = Bench::new("codex");
    let project = rig_runtime::real_path(bench.write("project/file", "").parent().unwrap());
    let key = |argv: &[&str]| {
        let argv: Vec<_> = argv.iter().map(ToString::to_string).collect();
        let config_dir = &bench.config_dir();
        agent("codex").submit_key(&KeymapSources { config_dir, cwd: &project, argv: &argv })
    };
    let named = |bytes: &str| Ok(SubmitKey::Single(bytes.into()));
    assert_eq!(key(&[]), Ok(SubmitKey::Enter));
    bench.write(".codex/config.toml", "tui.keymap.global.submit = 'f5'");
    assert_eq!(key(&[]), named("\x1b[15~"));
    bench.write(".codex/own.config.toml", "tui.keymap.composer.submit = ['home', 'alt-enter']");
    assert_eq!(key(&["-p", "own"]), named("\x1b[13;3u"));
    assert_eq!(key(&["/bin/op", "run", "--", "/bin/codex", "-p", "own"]), named("\x1b[13;3u"));
    bench.write("project/.codex/config.toml", "tui.keymap.composer.submit = 'f6'");
    assert_eq!(key(&[]), named("\x1b[15~"));
    let trust = format!("projects={{{project:?}={{trust_level='trusted'}}}}");
    assert_eq!(key(&["-c", &trust]), named("\x1b[17~"));
    let passed = key(&["-p", "own", "-c", "tui={keymap={composer={submit=[]}}}"]);
    assert!(passed.unwrap_err().contains("`tui.keymap.composer.submit`"));
}

#[test]
fn key_bindings_are_read_as_an_editor_saves_them() {
    let bench = Bench::new("pi");
    bench.write(
        ".pi/agent/keybindings.json",
        "\u{feff}{\r\n\"tui.input.submit\": \"Ctrl+J\"\r\n}\r\n",
    );
    let config_dir = &bench.config_dir();
    let key = agent("pi").submit_key(&KeymapSources { config_dir, cwd: config_dir, argv: &[] });
    assert_eq!(key, Ok(SubmitKey::Single("\x1b[106;5u".into())));
}

#[test]
fn pi_finds_its_folder_below_a_tilde() {
    let mut env = Env::default();
    env.set("HOME", "/home/user");
    env.set("PI_CODING_AGENT_DIR", "~/work");
    assert_eq!(agent("pi").config_dir(&env), Some("/home/user/work".into()));
}

#[test]
fn a_setting_that_cannot_work_is_named() {
    let moved = ["--settings", r#"{"env": {"CLAUDE_CONFIG_DIR": "/elsewhere"}}"#];
    assert!(Bench::new("claude-code").with_args(&moved).refusal().contains("CLAUDE_CONFIG_DIR"));
    let mut bench = Bench::new("codex");
    bench.env.set("TERM", "dumb");
    assert!(bench.refusal().contains("TERM=dumb"));
}
