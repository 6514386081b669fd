//! What real agents are started with, and what they leave behind.

use std::collections::BTreeSet;
use std::fs;

use rig_lab::{Role, Runtime, each_runtime, eventually, files_under, is_alive};

each_runtime!(a_huge_role_and_environment_arrive_unseen, down_takes_what_is_rigs_and_no_more);

fn a_huge_role_and_environment_arrive_unseen(runtime: Runtime) {
    let mut lab = crate::lab();
    let role = format!("{}The end of the role.", "Mind the \\\"gap\\\"; it's $5. ".repeat(4200));
    assert!(role.len() > 100 * 1024);
    for index in 0..40 {
        lab.set_env(&format!("BULK_{index}"), "hush-inherited ".repeat(300));
    }
    let member =
        format!("id: a, runtime: {runtime}, env: {{SPEC: hush-spec}}, instructions: \"{role}\"");
    lab.spec(&[member]);
    lab.json(&["up", "--env", "FLAG=hush-flag"]).ok().expect_seat("dev.a", "fresh");

    let shown: Vec<_> =
        lab.processes().into_iter().filter(|it| it.command.contains("hush-")).collect();
    assert!(shown.is_empty(), "{shown:#?}");
    let sent = &lab.say("dev.a", "RUN: echo $SPEC $FLAG ${#BULK_39}").request;
    assert!(sent.texts(Role::ToolResult).concat().contains("hush-spec hush-flag 4500"));
    assert!(sent.context.contains(&role.replace("\\\"", "\"")));
}

fn down_takes_what_is_rigs_and_no_more(runtime: Runtime) {
    let lab = crate::lab();
    let stubborn = r#"id: sh, runtime: terminal, command: 'sh stubborn.sh'"#;
    lab.write(
        "stubborn.sh",
        "trap '' HUP TERM\n(perl -MPOSIX -e 'setsid; exec qw(sleep 3601)' &)\nsleep 3602\n",
    );
    lab.spec(&[&format!("id: a, runtime: {runtime}, instructions: You review."), stubborn]);
    lab.git(&["add", "."]);
    lab.git(&["commit", "--quiet", "--message=Add the team"]);

    // A run by hand comes first, so that the runtime's own changes to its settings are not
    // blamed on rig.
    let start_by_hand = || {
        let pane = lab.agent_by_hand(runtime);
        pane.prompt("I am the user's own");
        pane.wait_for("Heard: I am the user's own");
        pane
    };
    start_by_hand();
    lab.crash();
    let users_things = || {
        let mut files = files_under(&lab.project());
        files.push(lab.home().join(runtime.files.settings));
        files.into_iter().map(|file| (fs::read(&file).unwrap(), file)).collect::<BTreeSet<_>>()
    };
    let before = users_things();

    lab.up();
    lab.say("dev.a", "hello");
    for command in
        [&["snapshot", "team"][..], &["ps"], &["transcript", "dev.a"], &["down"], &["up"]]
    {
        lab.rig(command).ok();
    }
    let by_hand = start_by_hand();
    lab.prompt("dev.a", "RUN: (sleep 3603 &); sleep 3604");
    let sleepers =
        || lab.processes().iter().filter(|it| it.command.starts_with("sleep 360")).count();
    eventually("all four descendants run", || sleepers() == 4);

    lab.down();
    assert_eq!(sleepers(), 0);
    let state = lab.rig_home().display().to_string();
    eventually("nothing of the rig is left", || {
        !lab.processes().iter().any(|it| it.mentions(&format!("{state}/")))
    });
    assert!(is_alive(by_hand.pid()));
    assert_eq!(by_hand.prompt("still here").request.texts(Role::User)[0], "I am the user's own");

    let after = users_things();
    let changed: BTreeSet<_> = before.symmetric_difference(&after).map(|(_, file)| file).collect();
    assert!(changed.is_empty(), "{changed:#?}");
    for file in Runtime::all().flat_map(|runtime| runtime.files.state) {
        assert!(!lab.read(lab.home().join(file)).contains(&state), "{file}");
    }
}
