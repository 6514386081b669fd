//! An MCP client that speaks to `rig mcp serve` as an agent does.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};

use rig_lab::{Lab, TIMEOUT, eventually_some};
use serde_json::{Value, json};

use super::{address, column};

pub(crate) struct McpClient {
    pub server: Child,
    /// What the server tells an agent about itself.
    pub instructions: Value,
    lines: Receiver<String>,
}

impl McpClient {
    /// The server of this member's seat, past its handshake.
    pub(crate) fn of(lab: &Lab, member: &str) -> Self {
        let command = lab.command(&["mcp", "serve"]).in_seat(&address(member));
        let mut command = command.into_command();
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (stdout, (sender, lines)) = (server.stdout.take().unwrap(), mpsc::channel());
        std::thread::spawn(move || {
            BufReader::new(stdout).lines().map_while(Result::ok).try_for_each(|it| sender.send(it))
        });
        let mut client = Self { server, instructions: Value::Null, lines };
        let about = json!({"name": "test", "version": "1"});
        let hello =
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": about});
        let mut welcome = client.ask("initialize", hello);
        assert_eq!(welcome["serverInfo"]["name"], "rig");
        client.instructions = welcome["instructions"].take();
        client.write(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        client
    }

    pub(crate) fn write(&mut self, message: Value) {
        writeln!(self.server.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    #[track_caller]
    pub(crate) fn read(&mut self) -> Value {
        serde_json::from_str(&self.lines.recv_timeout(TIMEOUT).unwrap()).unwrap()
    }

    #[track_caller]
    pub(crate) fn ask(&mut self, method: &str, params: Value) -> Value {
        self.write(json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
        let mut response = self.read();
        assert!(response["id"] == 1 && response["result"].is_object(), "{response}");
        response["result"].take()
    }

    pub(crate) fn tools(&mut self) -> Vec<String> {
        let listed = self.ask("tools/list", json!({}));
        serde_json::from_value(column(&listed["tools"], "name")).unwrap()
    }

    /// Gives whether the result is an error, and its JSON.
    #[track_caller]
    pub(crate) fn call(&mut self, tool: &str, arguments: Value) -> (bool, Value) {
        let result = self.ask("tools/call", json!({"name": tool, "arguments": arguments}));
        let text = result["content"][0]["text"].as_str().unwrap();
        (result["isError"].as_bool().unwrap(), serde_json::from_str(text).unwrap())
    }

    #[track_caller]
    pub(crate) fn answer(&mut self, tool: &str, arguments: Value) -> Value {
        let (is_error, answer) = self.call(tool, arguments);
        assert!(!is_error, "{answer}");
        answer
    }

    /// Asserts a refusal with this code, a message and a hint.
    #[track_caller]
    pub(crate) fn refused(&mut self, tool: &str, arguments: Value, code: &str) {
        let (is_error, answer) = self.call(tool, arguments);
        assert!(is_error, "{answer}");
        let error = &answer["error"];
        let is_explained = error["message"].is_string() && error["hint"].is_string();
        assert!(error["code"] == code && is_explained, "expected {code}: {error}");
    }
}

impl Drop for McpClient {
    /// The server ends by itself once its client has gone.
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        if !std::thread::panicking() {
            let status = eventually_some("the server ends", || self.server.try_wait().unwrap());
            assert!(status.success(), "{status}");
        }
    }
}
