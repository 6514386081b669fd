//! A pane of a second server stands in for the person's terminal, and for their own tmux.

use std::process::Command;

use rig_host::Pane;

use crate::support::{Server, is_in_pane, until};

fn run_in(terminal: &Server, command: &Command) -> Pane {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    terminal.open("own.shell@user", &words.map(|word| word.to_str().unwrap()).collect::<Vec<_>>())
}

#[test]
fn the_status_line_shows_the_seat_its_state_and_the_way_out() {
    let (server, terminal) = (Server::new(), Server::new());
    let pane = server.open("dev.a@web", &["cat"]);
    let view = run_in(&terminal, &server.tmux.attach_command(&pane).unwrap());
    terminal.shows(&view, "Ctrl-b d: leave");
    server.tmux.set_state(&pane, "needs_input #[x]").unwrap();
    terminal.shows(&view, "dev.a@web needs_input [x]");
    terminal.tmux.send_keys(&view, &["C-d"]).unwrap();
    terminal.shows(&view, "dev.a@web exited");
}

#[test]
fn shift_enter_reaches_a_program_that_asks_for_it() {
    let (server, terminal) = (Server::new(), Server::new());
    let script = r"stty raw -echo; printf '\033[>4;1mready'; exec cat -v";
    let pane = server.open("dev.a@web", &["sh", "-c", script]);
    let view = run_in(&terminal, &server.tmux.attach_command(&pane).unwrap());
    terminal.shows(&view, "ready");
    terminal.tmux.send_keys(&view, &["S-Enter"]).unwrap();
    server.shows(&pane, "^[[13;2u");
}

#[test]
fn a_team_view_has_a_window_for_each_seat_and_leaves_nothing_behind() {
    let (server, terminal) = (Server::new(), Server::new());
    let team = ["dev.z@web.2", "dev.a@web.2", "qa.b@web.2"].map(|name| server.open(name, &["cat"]));
    let attach = || server.tmux.attach_team_command(&"web.2".parse().unwrap(), &team).unwrap();
    let sessions = || server.by_hand(&["list-sessions"]).lines().count();

    let without_a_terminal = attach().output().unwrap();
    assert!(!without_a_terminal.status.success());
    until(|| sessions() == 3);

    let view = run_in(&terminal, &attach());
    terminal.shows(&view, "1 dev.z   2 dev.a   3 qa.b");
    assert_eq!(server.tmux.panes().unwrap().len(), 3);
    server.tmux.close([&team[0]]).unwrap();
    until(|| !terminal.tmux.screen(&view).unwrap().text().unredacted().contains("dev.z"));
    terminal.tmux.send_keys(&view, &["C-b", "d"]).unwrap();
    until(|| sessions() == 2);
    assert_eq!(server.tmux.panes().unwrap(), team[1..]);
}

#[test]
fn from_inside_a_seat_the_terminal_is_switched() {
    if is_in_pane() {
        let home = std::env::var_os("HOME").unwrap();
        let tmux = rig_host::Tmux::new(&rig_home::Home::new(home.clone().into(), home.into()));
        let team = tmux.panes().unwrap();
        let mut switch = tmux.attach_team_command(&"web".parse().unwrap(), &team).unwrap();
        return assert!(switch.status().unwrap().success());
    }
    let (server, terminal) = (Server::new(), Server::new());
    let pane = server.open("dev.a@web", &["cat"]);
    let view = run_in(&terminal, &server.tmux.attach_command(&pane).unwrap());
    terminal.shows(&view, "dev.a@web");
    let home = format!("HOME={}/state", server.folder.path().display());
    server.run_test("attach::from_inside_a_seat_the_terminal_is_switched", &[&home]);
    terminal.shows(&view, "1 dev.a   2 test.run");
}
