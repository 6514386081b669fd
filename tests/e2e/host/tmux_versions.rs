//! The oldest and the newest tmux, and those with a known fault.

use rig_lab::{Lab, eventually};

use crate::support::{A, HERON, SH, TULIP};

fn lab_with(version: &str) -> Lab {
    let lab = crate::lab();
    lab.use_tmux(version);
    lab
}

fn a_team_lives_its_whole_life(version: &str) {
    let lab = lab_with(version);
    lab.spec(&["id: a, runtime: codex", "id: sh, runtime: terminal, command: echo ready; cat"]);
    lab.up().expect_seat(A, "fresh");
    let socket = lab.seat(SH).text("tmuxSocket").to_owned();
    let tmux = |arguments: &[&str]| lab.tmux(socket.as_ref(), arguments).run().ok().stdout;
    assert_eq!(tmux(&["display", "-p", "#{version}"]).trim(), version);
    // tmux 3.7 refuses these in a name.
    let names = tmux(&["list-windows", "-a", "-F#{session_name} #{window_name}"]);
    assert!(!names.contains(['.', ':']), "{names}");

    let terminal = lab.by_hand("rig attach team");
    terminal.wait_for("1 dev.a   2 dev.sh");
    terminal.wait_for("dev.a@team idle");
    lab.json(&["send", A, TULIP]).ok();
    lab.exchange("the message", |exchange| exchange.request.prompt().contains(TULIP));
    lab.seat_when(A, "has the turn on record", |row| row.recorded_messages() >= 2);
    lab.say(A, HERON);
    assert_eq!(lab.json(&["ps"]).ok().json()[0]["runningCount"], 2);

    lab.crash();
    lab.up().expect_seat(A, "resumed");
    let remembered = lab.remembered_prompts(A).concat();
    assert!(remembered.contains(TULIP) && remembered.contains(HERON), "{remembered}");
    lab.pane(SH).press(&["C-d"]);
    lab.wait_state(SH, "exited");
    assert_eq!(lab.up().node(SH)["action"], "launched");
    lab.down();
    eventually("nothing is left", || lab.processes().is_empty());
}

#[test]
fn on_the_oldest() {
    a_team_lives_its_whole_life("3.2a");
}

#[test]
fn on_the_newest() {
    a_team_lives_its_whole_life("3.6a");
}

#[test]
fn a_persons_paste_keeps_its_line_breaks() {
    for version in ["3.2a", "3.5a", "3.6a"] {
        let lab = lab_with(version);
        // It asks for brackets and for extended keys, as an agent does.
        lab.write("show.sh", r"stty raw -echo; printf '\033[?2004h\033[>4;2mready'; exec cat -vE");
        lab.spec(&["id: sh, runtime: terminal, command: sh show.sh"]);
        lab.up();
        let terminal = lab.by_hand("rig attach dev.sh");
        terminal.wait_for("ready");
        terminal.press(&["-l", "\x1b[200~one\rtwo\nthree\x1b[201~"]);
        terminal.wait_for("^[[201~");
        let screen = terminal.screen();
        assert!(screen.contains("one^Mtwo$"), "on {version}:\n{screen}");
    }
}

#[test]
fn doctor_names_a_known_fault() {
    let lab = crate::lab();
    lab.keep_only(&[]);
    for (version, result) in [("3.2a", "ok"), ("3.5a", "note"), ("3.6a", "ok")] {
        lab.use_tmux(version);
        let finding = lab.json(&["doctor"]).json()["checks"][0].take();
        assert_eq!(finding["result"], result, "{finding}");
        assert!(finding["detail"].as_str().unwrap().starts_with(version), "{finding}");
    }
}
