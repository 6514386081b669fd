use std::fs;
use std::os::unix::fs::PermissionsExt;

use rig_host::{Signal, TmuxError, process};

use crate::support::{Server, TIMEOUT, is_in_pane, seat, until};

#[test]
fn the_server_starts_with_the_first_pane_and_goes_with_the_last() {
    let server = Server::new();
    assert_eq!(server.tmux.panes().unwrap(), []);
    assert!(server.tmux.version().unwrap().contains(char::is_numeric));
    // Each round meets a server that is just exiting, or its stale socket.
    for _ in 0..20 {
        let pane = server.open("dev.a@web", &["cat"]);
        server.tmux.close([&pane]).unwrap();
    }
    assert_eq!(server.tmux.panes().unwrap(), []);
    until(|| server.process().is_none());
}

#[test]
fn racing_first_starts_share_one_server_and_one_pane_for_each_seat() {
    let server = Server::new();
    let race = |racer| {
        let own = format!("dev.a{racer}@web");
        server.tmux.open(&[seat(&own, &["cat"]), seat("dev.shared@web", &["cat"])])
    };
    let results: Vec<_> = std::thread::scope(|scope| {
        let racers: Vec<_> = (0..8).map(|racer| scope.spawn(move || race(racer))).collect();
        racers.into_iter().flat_map(|racer| racer.join().unwrap()).collect()
    });
    let errors: Vec<_> = results.into_iter().filter_map(Result::err).collect();
    assert_eq!(errors, vec![TmuxError::SeatIsRunning("dev.shared@web".into()); 7]);
    assert_eq!(server.tmux.panes().unwrap().len(), 9);
}

#[test]
fn a_removed_socket_is_made_again_by_the_live_server() {
    let server = Server::new();
    let pane = server.open("dev.a@web", &["cat"]);
    fs::remove_file(server.tmux.socket()).unwrap();
    assert_eq!(server.tmux.panes().unwrap()[0].launch, pane.launch);

    fs::remove_dir_all(server.tmux.socket().parent().unwrap()).unwrap();
    let again = server.tmux.open(&[seat("dev.a@web", &["cat"])]);
    assert_eq!(again, [Err(TmuxError::SeatIsRunning("dev.a@web".into()))]);
}

#[test]
fn a_stopped_server_is_an_error_and_does_nothing_late() {
    let server = Server::new();
    let pane = server.open("dev.a@web", &["cat"]);
    let id = server.process().unwrap();
    process::signal(&id, Signal::Stop).unwrap();
    let (listed, closed) = std::thread::scope(|scope| {
        let closed = scope.spawn(|| server.tmux.close([&pane]));
        (server.tmux.panes(), closed.join().unwrap())
    });
    process::signal(&id, Signal::Continue).unwrap();
    assert!(matches!(listed, Err(TmuxError::NoAnswer { .. })), "{listed:?}");
    assert!(matches!(closed, Err(TmuxError::NoAnswer { .. })), "{closed:?}");
    assert!(!server.tmux.screen(&pane).unwrap().is_dead);
}

#[test]
fn a_pane_of_a_killed_server_is_not_mistaken_for_its_successor() {
    let server = Server::new();
    let old = server.open("dev.a@web", &["cat"]);
    let id = server.process().unwrap();
    process::signal(&id, Signal::Kill).unwrap();
    process::wait_until_gone(&[id], TIMEOUT);
    assert_eq!(server.tmux.panes().unwrap(), []);
    assert_eq!(server.tmux.screen(&old), Err(TmuxError::PaneGone));

    let new = server.open("dev.a@web2", &["cat"]);
    assert_eq!(new.id, old.id);
    assert_eq!(server.tmux.paste(&old, "x", true), Err(TmuxError::PaneGone));
    server.tmux.close([&old]).unwrap();
    assert_eq!(server.tmux.screen(&new).unwrap().text().unredacted(), "");
}

#[test]
fn a_long_home_gets_a_short_private_socket() {
    let server = Server::in_home(&"long".repeat(40));
    let pane = server.open("dev.a@web", &["cat"]);
    assert_eq!(server.tmux.panes().unwrap()[0].id, pane.id);
    let folder = server.tmux.socket().parent().unwrap();
    fs::set_permissions(folder, fs::Permissions::from_mode(0o755)).unwrap();
    assert!(matches!(server.tmux.panes(), Err(TmuxError::SocketFolder { .. })));
}

#[test]
fn nothing_of_the_caller_reaches_the_server() {
    if !is_in_pane() {
        let outer = Server::new();
        fs::write(outer.folder.path().join(".tmux.conf"), "set -g destroy-unattached on").unwrap();
        let home = format!("HOME={}", outer.folder.path().display());
        let variables = [&home, "LANG=C", "TMUX_TMPDIR=/nowhere", "DISPLAY=canary", "KEY=canary"];
        return outer.run_test("server::nothing_of_the_caller_reaches_the_server", &variables);
    }
    let server = Server::new();
    let pane = server.open("разработка.店@web", &["sh", "-c", "env; exec cat"]);
    assert_eq!(server.tmux.panes().unwrap()[0].seat, "разработка-店@web");
    server.shows(&pane, "TMUX_PANE=");
    assert!(!server.tmux.capture(&pane, 100).unwrap().unredacted().contains("canary"));
    assert!(!server.by_hand(&["show-environment", "-g"]).contains("canary"));
    let arguments = process::command_line(&server.process().unwrap()).unwrap();
    assert!(!arguments.concat().contains("web"), "{arguments:?}");
}

#[test]
fn a_missing_tmux_is_named() {
    if !is_in_pane() {
        return Server::new().run_test("server::a_missing_tmux_is_named", &["PATH=/nowhere"]);
    }
    let folder = tempfile::tempdir().unwrap();
    let tmux =
        rig_host::Tmux::new(&rig_home::Home::new(folder.path().into(), folder.path().into()));
    assert_eq!(tmux.panes(), Err(TmuxError::NotInstalled));
}
