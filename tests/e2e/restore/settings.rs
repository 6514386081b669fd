//! A seat comes back as it was launched, whatever the caller's own settings are.

use std::fs;
use std::path::PathBuf;

use rig_lab::{CustomSettings, Role, Runtime, each_runtime, files_under};

use crate::support::conversations::{
    assert_plainly_resumed, assert_resumed, crash_and_restore, launch_and_say,
};
use crate::support::{A, TURNS};

each_runtime!(
    a_restored_seat_keeps_its_settings_and_config_folder,
    switched_off_hooks_stay_off,
    an_outer_agents_markers_are_not_inherited,
);

fn a_restored_seat_keeps_its_settings_and_config_folder(runtime: Runtime) {
    let lab = crate::lab();
    let folder = lab.project().join("sub");
    fs::create_dir(&folder).unwrap();
    let custom = runtime.custom_settings;
    let CustomSettings { model, args, .. } = custom;
    lab.spec(&[format!(
        "id: a, runtime: {runtime}, cwd: sub, model: {model}, args: {args}, \
         instructions: You keep the lighthouse., env: {{FLAVOUR: quince}}"
    )]);
    let conversation_id = launch_and_say(&lab, &TURNS[..1]);
    lab.crash();

    let elsewhere = lab.root().join("elsewhere");
    fs::create_dir(&elsewhere).unwrap();
    let up = lab.command(&["up", "team", "--json"]).cwd(&elsewhere).env("FLAVOUR", "turnip");
    assert_plainly_resumed(
        &up.env(runtime.files.config_variable, &elsewhere).run().ok(),
        A,
        &conversation_id,
    );

    let sent = &lab.say(A, "RUN: echo \"$FLAVOUR in $PWD.\"").request;
    assert_eq!(sent.texts(Role::User)[0], TURNS[0]);
    let result = sent.texts(Role::ToolResult).join("\n");
    assert!(result.contains(&format!("quince in {}.", folder.display())), "{result}");
    assert_eq!(sent.model, custom.model_in_request);
    assert!(sent.context.contains("You keep the lighthouse."));
    if let Some(tool) = custom.withheld_tool {
        assert!(!sent.tools.contains(&tool.to_owned()), "{:?}", sent.tools);
    }
    if let Some(text) = custom.in_request {
        assert!(sent.body.contains(text));
    }
    if let Some(text) = custom.on_screen {
        lab.pane(A).wait_for(text);
    }
    if custom.forbids_writing {
        lab.say(A, "RUN: touch forbidden");
        assert!(!folder.join("forbidden").exists());
    }
    assert_eq!(files_under(&elsewhere), [] as [PathBuf; 0]);
}

fn switched_off_hooks_stay_off(runtime: Runtime) {
    let lab = crate::lab();
    let fired = lab.root().join("fired");
    let args = (runtime.hooks.add_switched_off)(&lab.home(), &fired);
    lab.spec(&[format!("id: a, runtime: {runtime}, args: [{args}]")]);
    let conversation_id = launch_and_say(&lab, &TURNS[..2]);
    let transcript = lab.seat(A).transcript();
    lab.crash();
    // Only a record that was kept without hooks can bring this back.
    fs::remove_file(transcript).unwrap();
    assert_resumed(&lab.up(), A, &conversation_id);
    assert_eq!(lab.remembered_prompts(A), TURNS[..2]);
    assert!(!fired.exists());
}

fn an_outer_agents_markers_are_not_inherited(runtime: Runtime) {
    let mut lab = crate::lab();
    let markers = || Runtime::all().flat_map(|outer| outer.nesting_variables);
    for name in markers() {
        lab.set_env(name, "1");
    }
    let given = lab.root().join("given");
    let record = format!("[ -t 0 ] && env >'{}'\nexec \"$real\" \"$@\"", given.display());
    lab.stand_in(runtime.program, &record);
    lab.team(runtime, &["a"]);
    let conversation_id = launch_and_say(&lab, &TURNS[..1]);
    assert!(lab.read(lab.seat(A).transcript()).contains(TURNS[0]));

    crash_and_restore(&lab, &conversation_id);
    let given = lab.read(given);
    let is_marker = |line: &&str| markers().any(|name| line.starts_with(&format!("{name}=")));
    assert_eq!(given.lines().filter(is_marker).collect::<Vec<_>>(), [""; 0]);
    assert!(given.contains("RIG_SEAT=dev-a@team"), "{given}");
}
