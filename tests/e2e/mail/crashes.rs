//! Whoever is killed, and whenever, a message arrives once.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use rig_lab::{Runtime, Signal, each_runtime, eventually, is_alive, signal};

use super::{
    KILL_LAUNCHER, assert_once_in_order, interfere, send, send_without_waiting, sent_to_model,
    status_of, statuses, wait_for_status, watch_typing,
};
use crate::support::A;
use crate::support::conversations::running_agent;

each_runtime!(mail_outlives_its_recipient);

fn mail_outlives_its_recipient(runtime: Runtime) {
    let lab = running_agent(runtime);
    send(&lab, "first", "sent before the crash").ok();
    lab.prompt(A, "HOLD: turn");
    lab.wait_state(A, "busy");
    send_without_waiting(&lab, "inside", "sent into the queue");
    wait_for_status(&lab, "inside", runtime.mail.status_while_busy);
    let launcher = lab.pane(A).pid();
    signal(lab.seat(A).pid(), Signal::KILL);
    eventually("the pane is dead", || !is_alive(launcher));

    assert_eq!(
        status_of(&send_without_waiting(&lab, "exited", "touch ran").exits(1).json()),
        "held/exited"
    );
    assert!(lab.seat(A)["paneId"].is_string(), "tmux has survived");
    lab.down();
    assert_eq!(
        status_of(&send_without_waiting(&lab, "stopped", "sent while stopped").exits(1).json()),
        "held/stopped"
    );
    assert_eq!(
        status_of(&send_without_waiting(&lab, "first", "sent before the crash").ok().json()),
        "delivered"
    );
    lab.model().release("turn");
    lab.up().expect_seat(A, "resumed");
    wait_for_status(&lab, "stopped", "delivered");

    assert_eq!(statuses(&lab), ["delivered"; 4]);
    let texts = ["before the crash", "into the queue", "touch ran", "while stopped"];
    assert_once_in_order(&sent_to_model(&lab), &texts);
    assert!(!lab.project().join("ran").exists());
}

#[test]
fn the_transcript_decides_after_a_launcher_is_killed_in_mid_delivery() {
    let lab = crate::lab();
    watch_typing(&lab);
    lab.team(Runtime::CLAUDE_CODE, &["a"]);
    lab.up();
    lab.say(A, "hello");
    let transcript = lab.seat(A).transcript();
    // The reply too: killed between finishing it and writing it, the runtime would really lose it.
    let until_written = format!(
        "until grep -q 'Heard: .rig message after-enter' {}; do sleep 0.05; done; {KILL_LAUNCHER}",
        transcript.display()
    );
    for (moment, line) in [("before-enter", KILL_LAUNCHER), ("after-enter", &until_written)] {
        lab.wait_state(A, "idle");
        interfere(&lab, moment, line);
        send_without_waiting(&lab, moment, &format!("sent {moment}"));
        wait_for_status(&lab, moment, "held/exited");
        lab.up().expect_seat(A, "resumed");
        wait_for_status(&lab, moment, "delivered");
    }
    assert_once_in_order(&sent_to_model(&lab), &["sent before-enter", "sent after-enter"]);
}

#[test]
fn two_hundred_messages_arrive_once_while_all_sides_are_killed() {
    const SENDERS: usize = 8;
    const EACH: usize = 25;
    /// How many messages are sent between two kills of the recipient.
    const BETWEEN_KILLS: usize = 45;
    let lab = running_agent(Runtime::CLAUDE_CODE);
    lab.say(A, "hello");
    let posted = AtomicUsize::new(0);
    let text = |sender: usize, number: usize| format!("<note {number} of {sender}>");
    let chance =
        |most: u64| std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), 0) % most;

    let send_all = |sender| {
        for number in 0..EACH {
            let (id, text) = (format!("{sender}-{number}"), text(sender, number));
            let arguments = ["send", A, &text, "--id", &id, "--wait", "0.3"];
            if chance(2) == 0 {
                let mut command = lab.command(&arguments).into_command();
                let mut doomed = command.stdout(std::process::Stdio::null()).spawn().unwrap();
                std::thread::sleep(Duration::from_millis(chance(40)));
                doomed.kill().unwrap();
                doomed.wait().unwrap();
            }
            let run = lab.rig(&arguments);
            assert!(run.code < 2, "{run}");
            posted.fetch_add(1, Ordering::Relaxed);
        }
    };
    std::thread::scope(|scope| {
        for sender in 0..SENDERS {
            scope.spawn(move || send_all(sender));
        }
        for kill in 1..=SENDERS * EACH / BETWEEN_KILLS {
            eventually("more are posted", || {
                posted.load(Ordering::Relaxed) >= kill * BETWEEN_KILLS
            });
            std::thread::sleep(Duration::from_millis(chance(400)));
            let victim = if kill % 2 == 0 { lab.pane(A).pid() } else { lab.seat(A).pid() };
            signal(victim, Signal::KILL);
            lab.wait_state(A, "exited");
            // Claude Code writes a turn a moment after taking it, so a kill can cost the newest.
            let run = lab.json(&["up"]);
            if run.stdout.contains("the runtime did not write its last turns") {
                lab.json(&["up", "--accept-loss", A]).ok().expect_seat(A, "operator_recovered");
            } else {
                run.ok().expect_seat(A, "resumed");
            }
        }
    });

    eventually("no message waits", || statuses(&lab).iter().all(|it| !it.starts_with(['h', 'q'])));
    assert_eq!(statuses(&lab), ["delivered"; SENDERS * EACH]);
    let heard = sent_to_model(&lab);
    for sender in 0..SENDERS {
        let texts: Vec<_> = (0..EACH).map(|number| text(sender, number)).collect();
        assert_once_in_order(&heard, &texts);
    }
}
