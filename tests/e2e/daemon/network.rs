//! How an alert reaches its server: through proxies, over TLS, and after an outage.

use std::fs;

use rig_lab::{Invocation, Lab, Signal, checkout, eventually, eventually_some, signal};
use serde_json::Value;

use crate::support::daemon::{daemon_status_when, let_daemon_time_pass, wait_for_event};
use crate::support::{A, SLEEPING_A};

/// `rig` takes only 127.0.0.1 for this machine, so this stands for a server elsewhere.
const HOST: &str = "127.0.0.2";

/// A lab with the servers of `peer.js`, and a seat to raise alerts about.
struct Network {
    lab: Lab,
    ports: Value,
}

impl Network {
    fn new() -> Self {
        let lab = crate::lab();
        let certify = format!(
            "new='openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes'
             $new -subj /CN=root -keyout root.key -out root.pem
             $new -subj /CN=peer -keyout key.pem -out cert.pem -CA root.pem -CAkey root.key \\
                  -addext subjectAltName=IP:{HOST} -addext basicConstraints=CA:FALSE"
        );
        lab.program("sh", &["-ec", &certify]).run().ok();
        let ports = lab.write("ports", "");
        let script = checkout().join("tests/e2e/daemon/peer.js");
        lab.program("node", &[script.to_str().unwrap()]).spawn();
        let ports = eventually_some("the peer listens", || lab.read(&ports).parse().ok());
        lab.spec(&[format!("{SLEEPING_A}, restart: never")]);
        Self { lab, ports }
    }

    /// Replaces each `<name>` with the address of that server.
    fn fill(&self, text: &str) -> String {
        let ports = self.ports.as_object().unwrap().iter();
        ports.fold(text.to_owned(), |text, (name, port)| {
            text.replace(&format!("<{name}>"), &format!("{HOST}:{port}"))
        })
    }

    /// `rig daemon VERB`, with no proxy but those of `variables`.
    fn daemon(&self, verb: &str, variables: &str) -> Invocation {
        let command = self.lab.command(&["daemon", verb, "--json"]).env("RIG_CLOCK_SPEED", "100");
        let own = self.lab.variables().keys().filter(|it| it.to_lowercase().ends_with("_proxy"));
        let bare = own.fold(command, |command, name| command.env_remove(name));
        let pairs = variables.split(' ').filter_map(|pair| pair.split_once('='));
        pairs.fold(bare, |command, (name, value)| command.env(name, self.fill(value)))
    }

    fn restart_daemon(&self, url: &str, variables: &str) {
        self.lab.json(&["daemon", "stop"]).ok();
        self.lab.write("log", "");
        self.lab.configure(&format!("[alerts]\nwebhook = '{}'", self.fill(url)));
        self.daemon("start", variables).run().ok();
    }

    fn raise_alert(&self) {
        self.lab.up();
        signal(self.lab.seat(A).pid(), Signal::KILL);
        self.lab.wait_state(A, "exited");
    }

    #[track_caller]
    fn expect_log(&self, expected: &str) {
        let alerts = |log: &str| log.matches("alert").count();
        eventually(expected, || alerts(&self.lab.read("log")) >= alerts(expected));
        assert_eq!(self.lab.read("log"), expected);
    }

    /// Waits for more tries than an alert that is refused would get.
    #[track_caller]
    fn expect_waiting(&self, problem: &str) {
        let status = daemon_status_when(&self.lab, problem, |status| {
            let unsent = &status["unsentAlerts"][0];
            unsent["tries"].as_u64() > Some(6)
                && unsent["problem"].as_str().is_some_and(|it| it.contains(problem))
        });
        assert_eq!(status["unsentAlerts"][0]["givenUp"], false);
        assert_eq!(self.lab.read("log"), "");
    }
}

#[test]
fn an_alert_takes_the_proxy_that_is_set_and_trusts_the_roots_that_are() {
    let network = Network::new();
    for (url, variables, route) in [
        ("https://<tls>", "", "alert\n"),
        ("https://<tls>", "ALL_PROXY=socks5://<socks>", "socks\nalert\n"),
        ("https://<tls>", "ALL_PROXY=socks5://<socks> HTTPS_PROXY=<proxy>", "proxy\nalert\n"),
        ("http://<plain>", "http_proxy=socks5h://<socks> HTTPS_PROXY=<proxy>", "socks\nalert\n"),
        ("https://<tls>", "HTTPS_PROXY=<proxy> NO_PROXY=127.0.0.0/8", "alert\n"),
    ] {
        network.restart_daemon(url, &format!("SSL_CERT_FILE=root.pem {variables}"));
        network.raise_alert();
        network.expect_log(route);
    }
}

#[test]
fn an_alert_with_no_safe_way_out_waits_until_it_has_one() {
    let network = Network::new();
    network.restart_daemon("https://<tls>", "");
    network.raise_alert();
    network.expect_waiting("UnknownIssuer");
    network.restart_daemon("https://<tls>", "SSL_CERT_FILE=root.pem HTTPS_PROXY=sock5://<socks>");
    network.expect_waiting("HTTPS_PROXY is not a proxy");
    network.restart_daemon("https://<tls>", "SSL_CERT_FILE=root.pem");
    network.expect_log("alert\n");
}

#[test]
fn alerts_outlast_an_outage_and_the_journal_and_then_heed_retry_after() {
    let network = Network::new();
    let lab = &network.lab;
    let down = lab.write("down", "");
    network.restart_daemon("http://<plain>", "");
    let config = lab.read("../home/.config/rig/config.toml");
    for count in [1, 2] {
        network.raise_alert();
        wait_for_event(lab, A, "seat_crashed", count);
    }
    network.expect_waiting("");
    lab.configure(&format!(
        "{config}\ncommand = 'cd ~/../project; test ! -e down && echo >> told'\n[retention]\nevents = 1"
    ));
    network.raise_alert();
    daemon_status_when(lab, "the command has failed often", |status| {
        let mut unsent = status["unsentAlerts"].as_array().unwrap().iter();
        unsent.any(|it| it["channel"] == "command" && it["tries"].as_u64() > Some(6))
    });
    lab.json(&["state", "gc"]).ok();

    lab.write("busy", "600");
    fs::remove_file(down).unwrap();
    eventually("the server has asked for a pause", || lab.read("log") == "busy\n");
    let_daemon_time_pass(lab, 120);
    assert_eq!(lab.read("log"), "busy\n");
    network.expect_log("busy\nalert\nalert\nalert\n");
    eventually("the command has told of it", || {
        fs::read_to_string(lab.project().join("told")).is_ok_and(|told| told == "\n")
    });
}

#[test]
fn the_service_gets_the_proxy_and_the_roots_and_shows_no_password() {
    let network = Network::new();
    let lab = &network.lab;
    lab.write("log", "");
    lab.configure(&network.fill("[alerts]\nwebhook = 'https://<tls>'"));
    lab.stand_in("loginctl", "echo Linger=yes");
    // As systemd does, it starts the daemon with the unit's variables alone.
    lab.stand_in(
        "systemctl",
        r#"[ "$2" = restart ] || exit 0
           eval "env -i $(sed -n 's/^Environment=//p' ~/.config/systemd/user/$3 | tr '\n' ' ') rig daemon start""#,
    );
    let variables = "HTTPS_PROXY=http://me:planted%21word@<proxy> SSL_CERT_FILE=root.pem";
    let installed = network.daemon("install", variables).run().ok();
    let unit = lab.read(installed.json()["path"].as_str().unwrap());
    let printed = network.daemon("install", variables).into_command().arg("--print").output();
    let printed = String::from_utf8(printed.unwrap().stdout).unwrap();
    for text in [&unit, &installed.stdout, &printed] {
        assert!(text.contains("HTTPS_PROXY") && !text.contains("planted"), "{text}");
    }
    network.raise_alert();
    network.expect_log("proxy as me:planted!word\nalert\n");
}
