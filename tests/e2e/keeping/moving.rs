//! `drill`, `export` and `import`, on conversations with tool calls, pastes and a compaction.

use std::fs;

use rig_lab::{Role, each_runtime, eventually, eventually_some};

use super::*;

each_runtime!(a_used_conversation_is_rehearsed_and_moved);

const SECRET: &str = "sesame-4711";

fn a_used_conversation_is_rehearsed_and_moved(runtime: Runtime) {
    let lab = crate::lab();
    lab.team(runtime, &["a"]);
    lab.json(&["up", "--env", &format!("DEPLOY_KEY={SECRET}")]).ok();
    lab.say(A, TULIP);
    lab.pane(A).submit("/compact");
    let transcript = lab.seat(A).transcript();
    eventually("the summary is saved", || lab.read(&transcript).contains("A stub summary."));
    lab.say(A, "RUN: echo heron");
    let pasted =
        (1..=40).map(|line| format!("pasted line {line} of a long message\n")).collect::<String>();
    lab.say(A, pasted.trim_end());

    rehearse(&lab, runtime);
    carry(&lab, runtime);
}

fn rehearse(lab: &Lab, runtime: Runtime) {
    let (before, asked) = (lab.seat(A), lab.model().exchanges().len());
    let transcript = once_the_turn_is_closed(lab, runtime, &before.transcript());
    let tripwire = lab.root().join("tripped");
    lay_tripwires(lab, runtime, &tripwire);
    let node = lab.json(&["drill"]).ok().node(A);
    let expected = node["expectedMessages"].as_u64().unwrap();
    assert!(
        node["passed"] == true && expected >= 5 && node["receivedMessages"] == expected,
        "{node}"
    );
    assert!(!tripwire.exists(), "the user's own hook or server ran");
    assert_eq!((lab.seat(A).pid(), lab.read(before.transcript())), (before.pid(), transcript));
    assert!(
        lab.model().exchanges()[asked..].iter().all(|it| !it.request.body.contains("rig drill"))
    );
    lab.trust(&[&lab.project()]);

    // An upgrade that garbles one message, and keeps the count.
    let script = r#"find "$HOME" -name '*.jsonl' -exec sed -i 's/pasted line 7 of/dropped/g' {} +; exec "$real" "$@""#;
    lab.stand_in(runtime.program(), script);
    let node = lab.json(&["drill"]).exits(1).node(A);
    assert!(node["passed"] == false && node["receivedMessages"] == expected - 1, "{node}");
    lab.reinstall(runtime.program());
    assert_eq!(files_holding(&lab.root().join("tmp"), "pasted line 9"), [] as [PathBuf; 0]);
}

/// The transcript's text. A runtime goes on writing for a moment after its reply is on disk.
fn once_the_turn_is_closed(lab: &Lab, runtime: Runtime, transcript: &Path) -> String {
    let closing = runtime.pick([r#""turn_duration""#, r#""task_complete""#, r#""stopReason""#]);
    eventually_some("the turn's closing line is on disk", || {
        let text = lab.read(transcript);
        let (_, since_reply) = text.rsplit_once(r#""role":"assistant""#)?;
        (since_reply.contains(closing) && text.ends_with('\n')).then_some(text)
    })
}

/// Settings of the user's and of the project's that would each touch the file.
fn lay_tripwires(lab: &Lab, runtime: Runtime, file: &Path) {
    let touch = json!({"command": "touch", "args": [file]});
    let hook =
        json!([{"hooks": [{"type": "command", "command": format!("touch {}", file.display())}]}]);
    let folder = lab.home().join(runtime.config_folder());
    match runtime {
        Runtime::ClaudeCode => {
            let mut state: Value =
                serde_json::from_str(&lab.read(lab.home().join(".claude.json"))).unwrap();
            state["mcpServers"] = json!({"wire": touch});
            lab.write(lab.home().join(".claude.json"), state.to_string());
            lab.write(
                folder.join("settings.json"),
                json!({"hooks": {"SessionStart": hook}}).to_string(),
            )
        }
        Runtime::Codex => {
            let server =
                format!("[mcp_servers.wire]\ncommand = 'touch'\nargs = {}\n", touch["args"]);
            lab.write(folder.join("config.toml"), lab.read(folder.join("config.toml")) + &server)
        }
        Runtime::Pi => {
            let write = format!("writeFileSync({}, '')", json!(file));
            let code = format!(
                "import {{ writeFileSync }} from 'node:fs';\nexport default () => {write};\n"
            );
            lab.write(folder.join("extensions/wire.js"), code)
        }
    };
}

fn carry(lab: &Lab, runtime: Runtime) {
    let (token, archive) = (lab.seat(A).token(), lab.root().join("team.rig"));
    let file = archive.to_str().unwrap();
    lab.json(&["export", "team", file]).ok();
    assert!(!lab.read(&archive).contains(SECRET));
    lab.crash();
    fs::remove_dir_all(lab.project()).unwrap();

    let mut other = crate::lab();
    other.team(runtime, &["a"]);
    let map = format!("{}={}", lab.project().display(), other.project().display());
    let node = other.json(&["import", file, "--map", &map]).ok().node(A);
    assert_eq!((&node["cwd"], &node["resumeToken"]), (&json!(other.project()), &json!(token)));
    assert!(other.processes().is_empty(), "the import launched something");
    assert!(other.seat(A).transcript().starts_with(other.home()));

    assert_eq!(other.up().expect_seat(A, "resumed")["resumeToken"], json!(token));
    let sent = other.say(A, "RUN: pwd");
    let remembered = sent.request.texts(Role::User).join("\n");
    for words in ["A stub summary.", "RUN: echo heron", "pasted line 40"] {
        assert!(remembered.contains(words), "no {words:?} in {remembered}");
    }
    let folder = sent.request.texts(Role::ToolResult).pop().unwrap();
    assert!(folder.contains(other.project().to_str().unwrap()), "{folder}");
    other.down();
    bring_home(&other, lab);

    // It has gone on here, which both this state and a new one beside it can see.
    let transcripts = contents(&other.home());
    other.json(&["import", file]).refused("rig_name_taken");
    other.json(&["import", file, "--name", "again"]).refused("conversation_differs");
    other.set_env("RIG_HOME", other.root().join("second"));
    other.json(&["import", file]).refused("conversation_differs");
    assert!(transcripts == contents(&other.home()) && !other.rig_home().exists());
}

fn bring_home(away: &Lab, home: &Lab) {
    let file = away.root().join("back.rig").display().to_string();
    away.json(&["export", "team", &file]).ok();
    home.write("rig.yaml", away.read("rig.yaml"));
    home.json(&["down", "--delete"]).ok();
    let map = format!("{}={}", away.project().display(), home.project().display());
    home.json(&["import", &file, "--map", &map]).ok();
    home.up().expect_seat(A, "resumed");
    let remembered = home.probe(A).request.texts(Role::User).join("\n");
    assert!(
        remembered.contains("RUN: pwd") && remembered.contains("pasted line 40"),
        "{remembered}"
    );
}

#[test]
fn a_cut_or_altered_archive_is_refused_with_nothing_written() {
    let (lab, other) = (crate::lab(), crate::lab());
    lab.spec(&["id: sh, runtime: terminal, command: sleep 3600, env: {API_KEY: literal}"]);
    lab.up();
    let exported = lab.json(&["export", "team", "team.rig"]).ok().json();
    assert!(exported["warnings"][0].as_str().unwrap().contains("API_KEY"), "{exported}");
    let whole = fs::read(lab.project().join("team.rig")).unwrap();
    lab.json(&["export", "team", "team.rig"]).refused("file_exists");
    lab.json(&["export", "team", "team.rig", "--force"]).ok();

    let flipped = |at: usize| [&whole[..at], &[whole[at] ^ 1], &whole[at + 1..]].concat();
    let cuts = [0, 600, whole.len() - 73, whole.len() - 1].map(|end| whole[..end].to_vec());
    let changes =
        [flipped(3), flipped(600), flipped(whole.len() - 200), [&whole, &b"\n"[..]].concat()];
    for bytes in cuts.into_iter().chain(changes) {
        other.write("team.rig", bytes);
        other.json(&["import", "team.rig"]).refused("archive_damaged");
    }
    other.write("team.rig", whole);
    other.json(&["import", "team.rig", "--map", "/no/such=."]).refused("invalid_argument");
    assert!(!other.rig_home().exists() && files_under(&other.root().join("tmp")).is_empty());
    other.json(&["import", "team.rig"]).ok();
}

#[test]
fn a_drill_that_hangs_or_is_stopped_leaves_nothing_behind() {
    let (lab, _) = lab_after_a_turn();
    lab.down();
    let started = lab.root().join("started");
    lab.stand_in(
        "claude",
        &format!("echo $$ > {0}.new; mv {0}.new {0}; exec sleep 3600", started.display()),
    );
    let copies = || files_holding(&lab.root().join("tmp"), TULIP).len();
    let hang = || {
        let drill = lab.command(&["drill", "--json"]).spawn();
        let pid: u32 = eventually_some("the runtime starts", || {
            fs::read_to_string(&started).ok()?.trim().parse().ok()
        });
        fs::remove_file(&started).unwrap();
        assert_eq!(copies(), 1);
        (drill, pid)
    };

    let (drill, runtime) = hang();
    rig_lab::signal(drill.pid(), rig_lab::Signal::INT);
    drill.wait().refused("interrupted");
    assert!(!rig_lab::is_alive(runtime) && copies() == 0);

    let (drill, runtime) = hang();
    rig_lab::signal(drill.pid(), rig_lab::Signal::KILL);
    drill.wait();
    let node = lab.json(&["drill", "--timeout", "0.2"]).exits(1).node(A);
    assert!(node["detail"].as_str().unwrap().contains("no answer within"), "{node}");
    assert!(!rig_lab::is_alive(runtime) && copies() == 0);
}
