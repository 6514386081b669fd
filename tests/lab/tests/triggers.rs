//! The stub's triggers on the real runtimes, with no `rig` involved.

use rig_lab::{Lab, Pane, Role, Runtime, each_runtime, eventually, is_alive};

each_runtime!(every_trigger_works);

fn every_trigger_works(runtime: Runtime) {
    let lab = Lab::new("/bin/sh");
    let pane = lab.agent_by_hand(runtime);

    let results = turn(&lab, &pane, "RUN: echo a$((1+1)) RUN: echo b$((1+2)) THEN: WRITE: note hi");
    assert!(results.contains("a2") && results.contains("b3"), "{results}");
    assert_eq!(lab.read("note"), "hi\n");

    let tool = runtime.read_note_prompt;
    assert!(turn(&lab, &pane, tool).lines().any(|line| line.ends_with("hi")));

    pane.prompt("ASK: touch approved");
    if let Some(question) = runtime.screen.approval {
        pane.wait_for(question);
        assert!(!lab.project().join("approved").exists());
        eventually("the approval is taken", || {
            pane.press(&["Enter"]);
            lab.project().join("approved").exists()
        });
    }
    pane.wait_for("Heard: ask:");

    pane.prompt("HOLD: gate");
    pane.wait_for("Working");
    assert!(!pane.screen().contains("Heard: hold:"));
    lab.model().release("gate");
    pane.wait_for("Heard: hold:");

    pane.prompt("FAIL: 401");
    pane.wait_for(runtime.screen.login_refused);

    turn(&lab, &pane, "SUBAGENT: run an errand");
    lab.exchange("the subagent's prompt", |sent| {
        sent.request.texts(Role::User) == ["run an errand"]
    });

    assert_eq!(lab.model().refused_hosts(), runtime.hosts_contacted);
    let (root, processes) = (lab.root().to_owned(), lab.processes());
    drop(lab);
    assert!(!root.exists() && processes.len() >= 2);
    assert!(!processes.iter().any(|process| is_alive(process.pid)));
}

/// The tool results of the conversation, once this turn has ended.
fn turn(lab: &Lab, pane: &Pane<'_>, prompt: &str) -> String {
    pane.prompt(prompt);
    let last = lab.exchange(prompt, |sent| sent.request.prompt() == prompt && sent.reply.is_some());
    pane.wait_for(&format!("Reply {}.", last.number));
    last.request.texts(Role::ToolResult).join("\n")
}
