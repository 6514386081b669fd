//! A seat comes back as it was launched, whatever the caller's own settings are.

use std::fs;

use rig_lab::{Role, Runtime, each_runtime, files_under};

use super::*;

each_runtime!(
    a_restored_seat_keeps_its_settings_and_config_folder,
    switched_off_hooks_stay_off,
    an_outer_agents_markers_are_not_inherited,
);

fn a_restored_seat_keeps_its_settings_and_config_folder(runtime: Runtime) {
    let lab = crate::lab();
    let folder = lab.project().join("sub");
    fs::create_dir(&folder).unwrap();
    let model = runtime.pick(["claude-haiku-4-5", "other-model", "stub/other-model"]);
    // Each has an argument that shows in what the model is sent, and a permission setting.
    let args = runtime.pick([
        "[--disallowedTools, Write, --permission-mode, acceptEdits]",
        "[-c, 'model_reasoning_effort=\"low\"', -s, read-only]",
        "[--tools, 'read,bash']",
    ]);
    lab.spec(&[format!(
        "id: a, runtime: {runtime}, cwd: sub, model: {model}, args: {args}, \
         instructions: You keep the lighthouse., env: {{FLAVOUR: quince}}"
    )]);
    let token = launch_and_say(&lab, &TURNS[..1]);
    lab.crash();

    let elsewhere = lab.root().join("elsewhere");
    fs::create_dir(&elsewhere).unwrap();
    let up = lab.command(&["up", "team", "--json"]).cwd(&elsewhere).env("FLAVOUR", "turnip");
    assert_plainly_resumed(&up.env(runtime.config_variable(), &elsewhere).run().ok(), A, &token);

    let sent = &lab.say(A, "RUN: echo \"$FLAVOUR in $PWD.\"").request;
    assert_eq!(sent.texts(Role::User)[0], TURNS[0]);
    let result = sent.texts(Role::ToolResult).join("\n");
    assert!(result.contains(&format!("quince in {}.", folder.display())), "{result}");
    assert_eq!(sent.model, model.trim_start_matches("stub/"));
    assert!(sent.context.contains("You keep the lighthouse."));
    match runtime {
        Runtime::ClaudeCode => {
            assert!(!sent.tools.contains(&"Write".to_owned()), "{:?}", sent.tools);
            lab.pane(A).wait_for("accept edits on");
        }
        Runtime::Codex => {
            assert!(sent.body.contains(r#""effort":"low""#));
            lab.say(A, "RUN: touch forbidden");
            assert!(!folder.join("forbidden").exists());
        }
        Runtime::Pi => assert!(!sent.tools.contains(&"write".to_owned()), "{:?}", sent.tools),
    }
    assert_eq!(files_under(&elsewhere), [] as [std::path::PathBuf; 0]);
}

fn switched_off_hooks_stay_off(runtime: Runtime) {
    let lab = crate::lab();
    let (config, fired) = (lab.home().join(runtime.config_folder()), lab.root().join("fired"));
    let hook =
        json!([{"hooks": [{"type": "command", "command": format!("touch {}", fired.display())}]}]);
    let hooks = json!({"SessionStart": hook, "Stop": hook});
    let mut member = format!("id: a, runtime: {runtime}");
    match runtime {
        Runtime::ClaudeCode => {
            let settings = json!({"disableAllHooks": true, "hooks": hooks});
            lab.write(config.join("settings.json"), settings.to_string());
        }
        Runtime::Codex => {
            let settings = lab.read(config.join("config.toml"));
            lab.write(
                config.join("config.toml"),
                settings.replace("features = {", "features = { hooks = false,"),
            );
            lab.write(config.join("hooks.json"), json!({"hooks": hooks}).to_string());
        }
        Runtime::Pi => {
            let extension = format!(
                "import fs from 'node:fs'; export default () => fs.writeFileSync({}, '');",
                json!(fired)
            );
            lab.write(config.join("extensions/own.js"), extension);
            member.push_str(", args: [--no-extensions]");
        }
    }
    lab.spec(&[member]);
    let token = launch_and_say(&lab, &TURNS[..2]);
    let transcript = lab.seat(A).transcript();
    lab.crash();
    // Only a record that was kept without hooks can bring this back.
    fs::remove_file(transcript).unwrap();
    assert_resumed(&lab.up(), A, &token);
    assert_eq!(lab.truth(A), TURNS[..2]);
    assert!(!fired.exists());
}

fn an_outer_agents_markers_are_not_inherited(runtime: Runtime) {
    let mut lab = crate::lab();
    let switches = ["CLAUDECODE", "CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_SKIP_PROMPT_HISTORY"];
    let names = [
        "CLAUDE_CODE_MESSAGING_TOKEN",
        "CLAUDE_CODE_SESSION_ID",
        "CLAUDE_PROJECT_DIR",
        "CODEX_THREAD_ID",
        "PI_SESSION_FILE",
        "PI_SESSION_ID",
    ];
    switches.iter().for_each(|switch| lab.set_env(switch, "1"));
    names.iter().for_each(|name| lab.set_env(name, "of-the-outer-agent"));
    let given = lab.root().join("given");
    let record = format!("[ -t 0 ] && env >'{}'\nexec \"$real\" \"$@\"", given.display());
    lab.stand_in(runtime.program(), &record);
    lab.team(runtime, &["a"]);
    let token = launch_and_say(&lab, &TURNS[..1]);
    assert!(lab.read(lab.seat(A).transcript()).contains(TURNS[0]));

    crash_and_restore(&lab, &token);
    let given = lab.read(given);
    let is_marker = |line: &&str| {
        switches.iter().chain(&names).any(|name| line.starts_with(&format!("{name}=")))
    };
    assert_eq!(given.lines().filter(is_marker).collect::<Vec<_>>(), [""; 0]);
    assert!(given.contains("RIG_SEAT=dev-a@team"), "{given}");
}
