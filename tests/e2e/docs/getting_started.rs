//! The commands of `docs/getting-started.md`, run as they are written there.

use rig_lab::{Lab, Runtime};

const PAGE: &str = include_str!("../../../docs/getting-started.md");

/// Runs the `sh` blocks under a heading, and returns what they printed.
fn follow(lab: &Lab, section: &str) -> String {
    let blocks = section.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let run = |line: &str| {
        if !line.starts_with("rig attach") {
            return lab.program("sh", &["-c", line]).run().ok().stdout;
        }
        let terminal = lab.by_hand(&format!("{line}; echo \"[left $?]\"; sleep 600"));
        terminal.wait_for("Ctrl-b d");
        terminal.press(&["C-b", "d"]);
        terminal.wait_for("[left 0]");
        String::new()
    };
    blocks.flat_map(str::lines).map(run).collect()
}

#[test]
fn the_page_takes_a_new_user_through_a_crash_and_back() {
    let mut lab = crate::lab();
    lab.trust(&[]);
    lab.set_env("RIG_HOME", "");
    lab.keep_only(&[Runtime::CLAUDE_CODE, Runtime::CODEX]);
    let mut sections = PAGE.split("\n## ").skip(1);
    let mut next = |heading: &str| {
        let section = sections.next().unwrap();
        assert!(section.starts_with(heading), "expected {heading:?} next:\n{section}");
        follow(&lab, section)
    };

    assert!(next("Install").contains("Found no problem"));
    next("Start a team");
    assert_eq!(lab.seat("dev.impl").text("runtime"), "claude-code");
    assert_eq!(lab.seat("dev.qa").text("runtime"), "codex");

    next("Give it work");
    let before = lab.seat_when("dev.impl", "has answered", |seat| {
        seat.state() == "idle" && seat.recorded_messages() >= 2
    });
    lab.crash();
    assert!(next("After a crash").contains("dev.impl@project: resumed"));
    assert_eq!(lab.seat("dev.impl").conversation_id(), before.conversation_id());
    assert_eq!(lab.seat("dev.qa").text("restoreOutcome"), "fresh");
    let remembered = lab.remembered_prompts("dev.impl");
    assert!(remembered.iter().any(|prompt| prompt.contains("lacks most")), "{remembered:?}");

    next("Stop");
    assert!(lab.seats().iter().all(|seat| seat.state() == "stopped"));
    assert_eq!(lab.git(&["status", "--porcelain"]), "?? rig.yaml\n");
    assert!(lab.home().join(".local/state/rig").is_dir());
    sections.for_each(|rest| assert!(!rest.contains("```sh"), "this is not run:\n{rest}"));
}
