//! `rig daemon` and `rig events`.

use rig_lab::{Signal, signal};

use super::session::Session;
use crate::support::daemon::{daemon_status_when, wait_for_event};
use crate::support::{A, SLEEPING_A};

#[test]
fn start_and_stop() {
    let session = Session::new();
    session.spec(&[format!("{SLEEPING_A}, restart: never")]);
    session.up();
    session.run(&["rig daemon status", "rig daemon start", "rig daemon start", "rig daemon run"]);

    session.comment("The seat is killed.");
    signal(session.seat(A).pid(), Signal::KILL);
    wait_for_event(&session, A, "restart_withheld", 1);
    daemon_status_when(&session, "it lists the seat", |status| {
        status["seats"][0].is_object() && status["health"][0].is_object()
    });
    session.run(&["rig daemon status", "rig daemon stop", "rig daemon stop"]);
    session.configure("[alerts]\nwebhok = 'x'");
    session.run(&["rig daemon start"]);
    session.assert_snapshot();
}

#[test]
fn the_service() {
    let session = Session::new();
    session.stand_in("loginctl", "echo Linger=no");
    session.stand_in("systemctl", "echo no bus >&2; exit 1");
    session.run(&["rig daemon install --print", "rig daemon install"]);

    session.comment("Now systemd answers.");
    session.stand_in("systemctl", r#"[ "$2" != restart ] || rig daemon start"#);
    session.run(&["rig daemon install", "rig daemon uninstall", "rig daemon uninstall"]);
    session.assert_snapshot();
}

#[test]
fn events() {
    let session = Session::new();
    session.spec(&[SLEEPING_A]);
    session.up();
    session.down();
    session.run(&[
        "rig events",
        "rig events --last 1",
        "rig events --after 1",
        "rig events --rig taem",
    ]);
    session.assert_snapshot();
}
