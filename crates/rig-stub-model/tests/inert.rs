//! The stub that is shown real conversations.

use std::io::{Read, Write};
use std::net::TcpStream;

use rig_stub_model::StubModel;
use serde_json::json;

#[test]
fn it_obeys_no_trigger_and_takes_a_body_of_any_size() {
    let model = StubModel::inert().unwrap();
    let address = model.url().replace("http://", "");
    let prompt = format!("RUN: touch x\n{}", "filler ".repeat(500_000));
    for tools in [json!([{"name": "Bash"}]), json!([])] {
        let body =
            json!({"messages": [{"role": "user", "content": prompt}], "tools": tools}).to_string();
        let head = format!("POST /v1/messages HTTP/1.0\r\ncontent-length: {}\r\n\r\n", body.len());
        let (mut stream, mut response) = (TcpStream::connect(&address).unwrap(), String::new());
        stream.write_all((head + &body).as_bytes()).unwrap();
        stream.read_to_string(&mut response).unwrap();
        assert!(response.contains("end_turn") && !response.contains("tool_use"), "{response}");

        let sent = model.exchanges().pop().unwrap();
        assert!(sent.request.is_main() && sent.request.prompt() == prompt.trim());
    }
}
