//! Seats that share a login whose refresh token is for one use.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, RwLock};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use rig_lab::{Lab, Runtime, eventually};
use serde_json::{Value, json};

use crate::support::{A, B};

const IN_2100: u64 = 4_102_444_800;

fn tokens(expiry: u64, refresh_token: &str) -> Value {
    let claims =
        json!({"exp": expiry, "https://api.openai.com/auth": {"chatgpt_account_id": "one"}});
    let token = format!("e30.{}.made-up", URL_SAFE_NO_PAD.encode(claims.to_string()));
    json!({"id_token": token, "access_token": token, "refresh_token": refresh_token, "account_id": "one"})
}

/// Stands in for the token endpoint, and for the backend, which has nothing.
#[derive(Default)]
struct Issuer {
    /// Each refresh token that it was sent.
    sent: Mutex<Vec<String>>,
    /// It gives no tokens while a test holds this.
    pause: RwLock<()>,
}

impl Issuer {
    /// Logs the lab's Codex in here, with a login that has expired.
    fn of(lab: &mut Lab) -> Arc<Self> {
        let (issuer, listener) =
            (Arc::<Self>::default(), TcpListener::bind("127.0.0.1:0").unwrap());
        let url = format!("http://{}", listener.local_addr().unwrap());
        lab.set_env("CODEX_REFRESH_TOKEN_URL_OVERRIDE", format!("{url}/token"));
        let config = lab.home().join(".codex/config.toml");
        lab.write(&config, format!("chatgpt_base_url = '{url}'\n{}", lab.read(&config)));
        let login = json!({"auth_mode": "chatgpt", "tokens": tokens(1, "first"), "last_refresh": "2026-01-01T00:00:00Z"});
        lab.write(config.with_file_name("auth.json"), login.to_string());
        let serving = Arc::clone(&issuer);
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let issuer = Arc::clone(&serving);
                std::thread::spawn(move || issuer.answer(BufReader::new(stream)));
            }
        });
        issuer
    }

    fn answer(&self, mut stream: BufReader<TcpStream>) {
        let mut head = String::new();
        while stream.read_line(&mut head).is_ok_and(|length| length > 2) {}
        let length = head.lines().find_map(|it| it.strip_prefix("content-length: ")?.parse().ok());
        let request = serde_json::from_reader(stream.by_ref().take(length.unwrap_or(0)));
        let (status, body) = match request.unwrap_or(Value::Null)["refresh_token"].as_str() {
            Some(token) => {
                self.sent.lock().unwrap().push(token.to_owned());
                drop(self.pause.read());
                (200, tokens(IN_2100, "second").to_string())
            }
            None => (404, String::new()),
        };
        let head =
            format!("HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {}", body.len());
        let _ = write!(stream.get_mut(), "{head}\r\n\r\n{body}");
    }

    fn sent(&self) -> Vec<String> {
        self.sent.lock().unwrap().clone()
    }
}

#[test]
fn an_expired_login_is_refreshed_once_by_the_seats_of_two_commands() {
    let mut lab = crate::lab();
    let issuer = Issuer::of(&mut lab);
    // Its pane opens after theirs, unless they are held back.
    let last = "id: sh, runtime: terminal, command: touch $RIG_NAME.opened; sleep 3600";
    let members = ["id: a, runtime: codex", "id: b, runtime: codex", last];
    let pause = issuer.pause.write().unwrap();
    let commands = ["one", "two"].map(|rig| {
        let spec = format!("{rig}.yaml");
        lab.spec_at(&spec, rig, &members);
        lab.command(&["up", &spec, "--json"]).spawn()
    });
    eventually("a refresh has begun, and the terminals run", || {
        let has_opened = |rig| lab.project().join(format!("{rig}.opened")).exists();
        !issuer.sent().is_empty() && has_opened("one") && has_opened("two")
    });
    let has_process = |seat: &&rig_lab::Seat| seat["runtime"] == "codex" && !seat["pid"].is_null();
    assert!(lab.seats().iter().filter(has_process).count() <= 1);
    drop(pause);

    for run in commands.map(|command| command.wait().ok()) {
        run.expect_seat(A, "fresh/first_launch");
        run.expect_seat(B, "fresh/first_launch");
    }
    assert_eq!(issuer.sent(), ["first"]);
}

#[test]
fn a_fresh_login_holds_no_seat_back_and_one_that_is_not_refreshed_holds_none_for_good() {
    let mut lab = crate::lab();
    let issuer = Issuer::of(&mut lab);
    lab.team(Runtime::CODEX, &["a", "b"]);
    lab.stand_in("codex", r#"touch "$RIG_SEAT.tried"; exit 1"#);
    lab.json(&["up"]).exits(1);
    assert!(
        ["dev-a", "dev-b"]
            .iter()
            .all(|seat| lab.project().join(format!("{seat}@team.tried")).exists())
    );

    let login = json!({"auth_mode": "chatgpt", "tokens": tokens(IN_2100, "first"), "last_refresh": "2026-01-01T00:00:00Z"});
    lab.write("../home/.codex/auth.json", login.to_string());
    // Neither starts until both have been launched.
    let meet = r#"[ -z "$RIG_SEAT" ] || {
        touch "$RIG_SEAT.here"; until [ -e dev-a@team.here -a -e dev-b@team.here ]; do sleep 0.05; done; }"#;
    lab.stand_in("codex", &format!("{meet}\nexec \"$real\" \"$@\""));
    lab.up();
    assert_eq!(issuer.sent(), [""; 0]);
}
