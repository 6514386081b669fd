//! `rig attach` from inside another tmux.

use rig_lab::eventually;

use super::UserTerminal;

const SHIFT_ENTER: &str = "\x1b[13;2u";

#[test]
fn a_team_is_entered_left_and_entered_again_from_a_tmux_with_the_same_prefix() {
    let lab = crate::lab();
    lab.spec(&[
        "id: a, runtime: terminal, command: echo first seat; cat",
        "id: b, runtime: terminal, command: echo second seat; cat",
    ]);
    lab.up();
    let own_tmux = format!("tmux -u -f /dev/null -S {}/tmp/own", lab.root().display());
    let inside = "$rig attach team; echo left once; read go; tmux set prefix C-a; $rig attach dev.b; \
                  $rig attach dev.b --shell";
    let terminal = UserTerminal::open(&lab, &format!("{own_tmux} new \"{inside}\""));
    terminal.line_with(&["first seat"]);
    terminal.line_with(&["dev.a@team running", "1 dev.a", "2 dev.b", "Ctrl-b Ctrl-b d: leave"]);
    terminal.pane.press(&["C-b", "C-b", "n"]);
    terminal.line_with(&["second seat"]);
    terminal.pane.press(&["C-b", "C-b", "d"]);
    terminal.line_with(&["left once"]);
    assert_eq!(lab.seat("dev.b")["state"], "idle");

    terminal.pane.press(&["Enter"]);
    terminal.line_with(&["dev.b@team running", "  Ctrl-b d: leave"]);
    terminal.pane.press(&["C-d"]);
    terminal.line_with(&["dev.b@team exited"]);
    terminal.pane.press(&["C-b", "d"]);
    terminal.line_with(&["dev.b@team running"]);
    terminal.type_in("echo \"in $RIG_SEAT\"\r");
    terminal.line_with(&["in dev-b@team"]);
}

#[test]
fn the_mouse_true_colour_and_shift_enter_pass_through() {
    let lab = crate::lab();
    let probe =
        r"stty raw -echo; printf '\033[?1000h\033[?1006h\033[38;2;1;2;3mready'; exec cat -v";
    lab.write("probe.sh", probe);
    lab.spec(&["id: a, runtime: terminal, command: sh probe.sh"]);
    lab.up();
    // Without the claim, tmux may draw once before it has recognised the terminal.
    let terminal = UserTerminal::open(&lab, "COLORTERM=truecolor $rig attach dev.a");
    terminal.line_with(&["ready"]);
    assert!(terminal.with_colours().contains("38;2;1;2;3m"), "{:?}", terminal.with_colours());
    assert_eq!(terminal.tmux(&["display", "-p", "#{mouse_any_flag}"]), "1\n");
    terminal.type_in(&format!("\x1b[<0;5;3M\x1b[<0;5;3m\x1b[<64;7;4M{SHIFT_ENTER}"));
    terminal.line_with(&["^[[<0;5;3M^[[<0;5;3m^[[<64;7;4M^[[13;2u"]);
}

#[test]
fn true_colour_is_not_forced_on_a_terminal_that_does_not_claim_it() {
    let lab = crate::lab();
    lab.spec(&["id: a, runtime: terminal, command: cat"]);
    lab.up();
    let seat = lab.seat("dev.a");
    let options = lab.tmux(seat.text("tmuxSocket").as_ref(), &["show", "-g", "terminal-features"]);
    assert!(!options.run().ok().stdout.contains("RGB"));
    // The terminal of a test is a tmux, which would be recognised, so only the request is seen.
    lab.stand_in("tmux", r#"case "$*" in *new-session*) ;; *" attach"*) echo "asked $*"; exit ;; esac; exec "$real" "$@""#);
    for (claim, is_asked) in [("", false), ("truecolor", true)] {
        let terminal = lab.by_hand(&format!("COLORTERM={claim} rig attach dev.a; cat"));
        terminal.wait_for("asked");
        assert_eq!(terminal.screen().contains("-T RGB"), is_asked);
    }
}

#[test]
fn shift_enter_starts_a_new_line_in_the_real_runtimes() {
    let mut lab = crate::lab();
    lab.set_env("COLORTERM", "truecolor");
    lab.spec(&["id: a, runtime: claude-code", "id: b, runtime: codex"]);
    lab.up();
    let terminal = UserTerminal::open(&lab, "$rig attach");
    for seat in ["a", "b"] {
        terminal.line_with(&[&format!("dev.{seat}@team idle")]);
        eventually("it draws in true colour", || terminal.with_colours().contains("8;2;"));
        terminal.type_in(&format!("upper-{seat}"));
        terminal.line_with(&[&format!("upper-{seat}")]);
        terminal.type_in(SHIFT_ENTER);
        terminal.type_in(&format!("lower-{seat}"));
        terminal.line_with(&[&format!("lower-{seat}")]);
        // Pasted, since Codex takes an Enter that closely follows typed keys for a part of them.
        let sent = lab.pane(&format!("dev.{seat}")).prompt(&format!("-end-{seat}"));
        let prompt = sent.request.prompt();
        assert!(prompt.contains(&format!("upper-{seat}\nlower-{seat}")), "{prompt:?}");
        terminal.pane.press(&["C-b", "n"]);
    }
}
