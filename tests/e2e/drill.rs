//! `rig drill`.

use std::fs;
use std::path::{Path, PathBuf};

use rig_lab::{Lab, Runtime, Signal, each_runtime, eventually_some, is_alive, signal};

use crate::support::conversations::{lab_after, running_agent, use_every_kind_of_turn};
use crate::support::state::files_holding;
use crate::support::{A, TULIP};

each_runtime!(a_used_conversation_is_rehearsed);

fn a_used_conversation_is_rehearsed(runtime: Runtime) {
    let lab = running_agent(runtime);
    use_every_kind_of_turn(&lab);
    let (before, asked) = (lab.seat(A), lab.model().exchanges().len());
    let transcript = once_the_turn_is_closed(&lab, runtime, &before.transcript());
    let marker = lab.root().join("marker");
    (runtime.hooks.add_startup_programs)(&lab.home(), &marker);
    let node = lab.json(&["drill"]).ok().node(A);
    let expected = node["expectedMessages"].as_u64().unwrap();
    assert!(
        node["passed"] == true && expected >= 5 && node["receivedMessages"] == expected,
        "{node}"
    );
    let version = node["runtimeVersion"].as_str().unwrap();
    assert!(lab.program(runtime.program, &["--version"]).run().ok().stdout.contains(version));
    assert!(!marker.exists(), "the user's own hook or server ran");
    assert_eq!((lab.seat(A).pid(), lab.read(before.transcript())), (before.pid(), transcript));
    assert!(
        lab.model().exchanges()[asked..].iter().all(|it| !it.request.body.contains("rig drill"))
    );
    lab.trust(&[&lab.project()]);

    // An upgrade that garbles one message, and keeps the count.
    let script = r#"find "$HOME" -name '*.jsonl' -exec sed -i 's/pasted line 7 of/dropped/g' {} +; exec "$real" "$@""#;
    lab.stand_in(runtime.program, script);
    let node = lab.json(&["drill"]).exits(1).node(A);
    assert!(node["passed"] == false && node["receivedMessages"] == expected - 1, "{node}");
    lab.reinstall(runtime.program);
    assert_eq!(files_holding(&lab.root().join("tmp"), "pasted line 9"), [] as [PathBuf; 0]);
}

/// The transcript's text. A runtime goes on writing for a moment after its reply is on disk.
fn once_the_turn_is_closed(lab: &Lab, runtime: Runtime, transcript: &Path) -> String {
    eventually_some("the turn's closing line is on disk", || {
        let text = lab.read(transcript);
        let (_, since_reply) = text.rsplit_once(r#""role":"assistant""#)?;
        (since_reply.contains(runtime.transcript.turn_end) && text.ends_with('\n')).then_some(text)
    })
}

#[test]
fn a_drill_that_hangs_or_is_stopped_leaves_nothing_behind() {
    let (lab, _) = lab_after(Runtime::CLAUDE_CODE, &[TULIP]);
    lab.down();
    let started = lab.root().join("started");
    lab.stand_in(
        "claude",
        &format!("echo $$ > {0}.new; mv {0}.new {0}; exec sleep 3600", started.display()),
    );
    let copies = || files_holding(&lab.root().join("tmp"), TULIP).len();
    let hang = || {
        let drill = lab.command(&["drill", "--json"]).spawn();
        let pid: u32 = eventually_some("the runtime starts", || {
            fs::read_to_string(&started).ok()?.trim().parse().ok()
        });
        fs::remove_file(&started).unwrap();
        assert_eq!(copies(), 1);
        (drill, pid)
    };

    let (drill, runtime) = hang();
    signal(drill.pid(), Signal::INT);
    drill.wait().refused("interrupted");
    assert!(!is_alive(runtime) && copies() == 0);

    let (drill, runtime) = hang();
    signal(drill.pid(), Signal::KILL);
    drill.wait();
    let node = lab.json(&["drill", "--timeout", "0.2"]).exits(1).node(A);
    assert!(node["detail"].as_str().unwrap().contains("no answer within"), "{node}");
    assert!(!is_alive(runtime) && copies() == 0);
}
