//! An MCP client that speaks to `rig mcp serve` as an agent does.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};

use rig_lab::{Lab, PATIENCE};
use serde_json::{Value, json};

pub(super) struct Client {
    pub server: Child,
    lines: Receiver<String>,
}

impl Client {
    /// The server of this member's seat, past its handshake.
    pub(super) fn of(lab: &Lab, member: &str) -> Self {
        let command = lab.command(&["mcp", "serve"]).env("RIG_SEAT", super::address(member));
        let mut command = command.into_command();
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (stdout, (sender, lines)) = (server.stdout.take().unwrap(), mpsc::channel());
        std::thread::spawn(move || {
            BufReader::new(stdout).lines().map_while(Result::ok).try_for_each(|it| sender.send(it))
        });
        let mut client = Self { server, lines };
        let about = json!({"name": "test", "version": "1"});
        let hello =
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": about});
        assert_eq!(client.ask("initialize", hello)["serverInfo"]["name"], "rig");
        client.write(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        client
    }

    pub(super) fn write(&mut self, message: Value) {
        writeln!(self.server.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    #[track_caller]
    pub(super) fn read(&mut self) -> Value {
        serde_json::from_str(&self.lines.recv_timeout(PATIENCE).unwrap()).unwrap()
    }

    #[track_caller]
    pub(super) fn ask(&mut self, method: &str, params: Value) -> Value {
        self.write(json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
        let mut response = self.read();
        assert!(response["id"] == 1 && response["result"].is_object(), "{response}");
        response["result"].take()
    }

    pub(super) fn tools(&mut self) -> Vec<String> {
        let listed = self.ask("tools/list", json!({}));
        serde_json::from_value(super::each(&listed["tools"], "name")).unwrap()
    }

    #[track_caller]
    fn call(&mut self, tool: &str, arguments: Value, is_error: bool) -> Value {
        let result = self.ask("tools/call", json!({"name": tool, "arguments": arguments}));
        assert_eq!(result["isError"], is_error, "{result}");
        serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap()
    }

    #[track_caller]
    pub(super) fn answer(&mut self, tool: &str, arguments: Value) -> Value {
        self.call(tool, arguments, false)
    }

    /// Asserts a refusal with this code, a message and a hint.
    #[track_caller]
    pub(super) fn refused(&mut self, tool: &str, arguments: Value, code: &str) {
        let error = self.call(tool, arguments, true)["error"].take();
        let is_explained = error["message"].is_string() && error["hint"].is_string();
        assert!(error["code"] == code && is_explained, "expected {code}: {error}");
    }
}

impl Drop for Client {
    /// The server ends by itself once its client has gone.
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        if !std::thread::panicking() {
            let status =
                rig_lab::eventually_some("the server ends", || self.server.try_wait().unwrap());
            assert!(status.success(), "{status}");
        }
    }
}
