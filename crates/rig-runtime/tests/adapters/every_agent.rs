use rig_model::Content;
use serde_json::json;

use crate::bench::{Bench, settings};

const AGENTS: [&str; 3] = ["claude-code", "codex", "pi"];

#[test]
fn arguments_that_choose_a_conversation_are_refused() {
    for (runtime, arg) in [
        ("claude-code", "--continue"),
        ("claude-code", "--resume=abc"),
        ("claude-code", "-rabc"),
        ("codex", "resume"),
        ("codex", "--last"),
        ("pi", "--session-id"),
        ("pi", "-c"),
    ] {
        assert!(
            Bench::new(runtime).with_args(&[arg]).refusal().contains("rig adopt"),
            "{runtime} {arg}"
        );
    }
}

#[test]
fn what_cannot_be_enforced_refuses_the_launch() {
    for runtime in AGENTS.into_iter().chain(["terminal"]) {
        let mut bench = Bench::new(runtime);
        bench.seat.permissions.unenforceable.push("Remove `process_limits`".to_owned());
        assert!(bench.refusal().contains("Remove `process_limits`"), "{runtime}");
    }
}

#[test]
fn a_missing_program_says_how_to_install_it() {
    for runtime in AGENTS {
        let mut bench = Bench::new(runtime);
        bench.env.set("PATH", "/nowhere");
        assert!(bench.refusal().contains("npm install -g @"), "{runtime}");
    }
}

#[test]
fn a_model_in_args_wins_with_a_warning() {
    for runtime in AGENTS {
        let mut bench = Bench::new(runtime).with_args(&["--model=mine"]);
        bench.seat.model = Some("theirs".to_owned());
        let launch = bench.launch();
        assert!(!launch.argv.contains(&"theirs".to_owned()), "{runtime}");
        assert!(launch.warnings[0].contains("`model: theirs`"), "{runtime}");
    }
}

#[test]
fn a_long_role_and_secrets_stay_out_of_argv() {
    for runtime in AGENTS {
        let mut bench = Bench::new(runtime);
        bench.role = "A long role.\n".repeat(20_000);
        bench.env.set("KEY", "hush");
        let local = json!({"command": "db", "args": ["--key", "hush"], "env": {"KEY": "hush"}});
        let remote = json!({"url": "https://example.com/mcp", "headers": {"Key": "${KEY}"}});
        bench.give("shared", "local", Content::McpServer { definition: local });
        bench.give("shared", "remote", Content::McpServer { definition: remote });
        let fragment = "shell_environment_policy.set.KEY = 'hush'\n\
                        mcp_servers.a = { command = 'a', env = { KEY = 'hush' } }\n\
                        model_providers.b.http_headers.Key = 'hush'";
        bench.give("shared", "config", settings("codex_config_fragment", fragment));

        let launch = bench.launch();
        let argv = launch.argv.join(" ");
        assert!(argv.len() < 4096 && !argv.contains("hush"), "{argv}");
        assert!(
            launch.files.iter().any(|file| file.bytes.starts_with(bench.role.as_bytes())),
            "{runtime}"
        );
    }
}
