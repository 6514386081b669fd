//! A command that dies is reported with the line that says why.

use std::net::TcpListener;

/// Waits for a line of input if it is given an argument.
const SERVER: &str = "
const listen = () => require('net').createServer().listen(process.env.PORT, '127.0.0.1');
process.argv[2] ? process.stdin.once('data', listen) : listen();";

#[test]
fn a_port_that_is_in_use_is_named_at_the_launch_and_later() {
    let lab = crate::lab();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port();
    lab.write("server.js", SERVER);
    let node = lab.program("sh", &["-c", &format!("PORT={port} node server.js 2>died")]);
    node.run().exits(1);
    // Node may take longer to die than a terminal is watched, so the first seat replays that.
    lab.spec(&[
        "id: early, runtime: terminal, command: 'cat died; exit 1'".to_owned(),
        format!("id: late, runtime: terminal, command: 'PORT={port} node server.js wait'"),
    ]);
    let cause =
        format!("status 1: Error: listen EADDRINUSE: address already in use 127.0.0.1:{port}");
    let failed = lab.json(&["up"]).exits(1).expect_seat("dev.early", "failed");
    assert!(failed["detail"].as_str().unwrap().ends_with(&cause), "{failed}");

    lab.pane("dev.late").submit("now");
    lab.wait_state("dev.late", "exited");
    rig_lab::eventually("ps has the cause twice", || {
        lab.rig(&["ps"]).ok().stdout.lines().filter(|line| line.ends_with(&cause)).count() == 2
    });
}
