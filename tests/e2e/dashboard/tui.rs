//! `rig tui` in a real pane.

use std::fs;

use rig_lab::{Runtime, Signal, eventually, is_alive, signal};

use super::Desk;

#[test]
fn it_refuses_without_a_terminal() {
    let lab = crate::lab();
    let piped = lab.command(&["tui"]).run().exits(2);
    assert!(piped.stdout.is_empty() && piped.stderr.contains("needs a terminal"), "{piped}");
    lab.json(&["tui"]).refused("usage");
}

#[test]
fn every_way_out_gives_the_terminal_back() {
    let lab = crate::lab();
    let round = "sh -c 'echo $$ >pid; exec $0 tui' $rig; \
                 [ \"$(stty -g)\" = \"$before\" ] && echo \"sane after $way\"; read go";
    let desk = Desk::open(
        &lab,
        &format!("before=$(stty -g); for way in q C-c TERM HUP INT hang-up; do {round}; done"),
    );
    let pid = || {
        desk.line_with(&["There are no rigs yet"]);
        lab.read("pid").trim().parse().unwrap()
    };
    let signals = [("TERM", Signal::TERM), ("HUP", Signal::HUP), ("INT", Signal::INT)];
    for (way, sent) in
        [("q", None), ("C-c", None)].into_iter().chain(signals.map(|it| (it.0, Some(it.1))))
    {
        let pid = pid();
        sent.map_or_else(|| desk.pane.press(&[way]), |sent| signal(pid, sent));
        desk.line_with(&[&format!("sane after {way}")]);
        assert_eq!(desk.tmux(&["display", "-p", "#{alternate_on} #{cursor_flag}"]), "0 1\n");
        desk.pane.press(&["Enter"]);
    }
    let pid = pid();
    desk.tmux(&["kill-pane"]);
    eventually("it ends with its terminal", || !is_alive(pid));
    assert!(!lab.rig_home().exists());
}

#[test]
fn it_follows_the_team_and_keeps_to_the_selected_seat() {
    let lab = crate::lab();
    let seat = |id: &str| format!("{{id: {id}, runtime: terminal, command: echo I am {id}; cat}}");
    let members = ["a", "b", "c"].map(seat).join(", ");
    let edges = "[{kind: delegates_to, from: dev.a, to: dev.b}]";
    lab.write(
        "rig.yaml",
        format!("name: team\npods: [{{id: dev, members: [{members}]}}]\nedges: {edges}\n"),
    );
    lab.up();
    let desk = Desk::open(&lab, "NO_COLOR=1 $rig tui");
    desk.line_with(&["3 seats", "nobody needs you"]);
    desk.line_with(&["enter attach", "q quit"]);
    desk.pane.press(&["j"]);
    desk.line_with(&["I am b"]);

    lab.pane("dev.c").press(&["C-d"]);
    desk.line_with(&["1 needs you"]);
    assert!(desk.line_with(&["dev.c", "exited"]) < desk.line_with(&["dev.a", "idle"]));
    desk.line_with(&["▌", "dev.b"]);
    let painted = desk.painted();
    assert!(!(31..=38).any(|colour| painted.contains(&format!("[{colour}"))), "{painted:?}");

    // Were it taken for keys, this would quit.
    desk.pane.paste("q");
    desk.pane.press(&["Enter"]);
    desk.line_with(&["dev-b@team running", "d: leave"]);
    desk.type_in("typed in the seat\r");
    desk.pane.press(&["C-b", "d"]);
    desk.line_with(&["▌", "dev.b"]);
    desk.line_with(&["typed in the seat"]);

    desk.pane.press(&["r"]);
    let refusal = lab.json(&["reconcile", "dev.b"]).exits(2).json();
    for part in ["message", "hint"] {
        desk.line_with(&[&format!("{:.40}", refusal["error"][part].as_str().unwrap())]);
    }
    desk.pane.press(&["BTab"]);
    desk.line_with(&["dev.a", "delegates_to", "dev.b"]);

    for (width, height) in [(1, 1), (12, 5), (200, 3), (200, 50)] {
        desk.resize(width, height);
    }
    desk.line_with(&["│", "I am b"]);
    desk.type_in("/exited\rc");
    desk.line_with(&["Start it"]);
    desk.pane.press(&["Enter"]);
    desk.line_with(&["dev.c is fresh (terminal)"]);
    desk.line_with(&["No seat matches"]);
    desk.pane.press(&["q"]);
    desk.line_with(&["ended with 0"]);
}

#[test]
fn a_person_answers_a_dialog_sends_and_decides_without_leaving_it() {
    let lab = crate::lab();
    lab.trust(&[]);
    lab.team(Runtime::ClaudeCode, &["a"]);
    lab.json(&["up"]).exits(1).expect_seat("dev.a", "attention_required/trust_dialog");
    let desk = Desk::open(&lab, "$rig tui");
    desk.line_with(&["dev.a", "needs_input", "attention_required"]);
    desk.pane.press(&["Enter"]);
    desk.line_with(&["dev-a@team needs_input"]);
    lab.give_trust("dev.a", &desk.pane);
    desk.line_with(&["dev-a@team idle"]);
    desk.pane.press(&["C-b", "d"]);
    desk.line_with(&["r reconcile"]);
    desk.pane.press(&["r"]);
    desk.line_with(&["dev.a is now fresh"]);

    desk.pane.press(&["s"]);
    desk.line_with(&["Send to dev.a@team"]);
    desk.pane.paste("quite $(a) tulip\nand a heron");
    desk.pane.press(&["Enter"]);
    lab.exchange("the message", |it| it.request.prompt().contains("quite $(a) tulip\nand a heron"));
    let seat = lab.seat_when("dev.a", "has its turn on record", |it| it["recordedMessages"] == 2);

    lab.down();
    fs::remove_dir_all(lab.rig_home().join("vault").join(seat.token())).unwrap();
    fs::remove_file(seat.transcript()).unwrap();
    lab.json(&["up"]).exits(1);
    desk.line_with(&["dev.a", "awaiting-decision"]);
    desk.pane.press(&["Tab"]);
    desk.line_with(&["✗ history"]);
    desk.line_with(&["– ready", "nothing was launched"]);
    desk.pane.press(&["c"]);
    desk.line_with(&["▸ Start a new conversation"]);
    for answer in ["Enter", "y"] {
        assert_eq!(lab.seat("dev.a")["restoreOutcome"], "awaiting-decision");
        desk.pane.press(&["Enter"]);
        desk.line_with(&["Go ahead?"]);
        desk.pane.press(&[answer]);
        desk.wait_until_gone("Go ahead?");
    }
    desk.line_with(&["dev.a is fresh (requested)"]);
    assert_ne!(lab.seat("dev.a").token(), seat.token());
}

#[test]
fn inside_a_seat_it_shows_that_rig_alone_and_no_secret() {
    let lab = crate::lab();
    lab.spec(&["id: a, runtime: terminal, command: echo it is $FLAG; sleep 3600"]);
    lab.spec_at("other.yaml", "other", &["id: x, runtime: terminal, command: sleep 3600"]);
    lab.json(&["up", "--env", "FLAG=planted"]).ok();
    lab.json(&["up", "other.yaml"]).ok();
    let desk = Desk::open(&lab, "RIG_SEAT=dev-a@team $rig tui");
    desk.line_with(&["it is [REDACTED]"]);
    assert!(!desk.pane.screen().contains("dev.x"));
}
