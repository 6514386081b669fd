use std::fs::File;
use std::time::SystemTime;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use rig_model::{Builtin, Policy, Rules, Sandbox};
use rig_runtime::{Activity, Holder, Identity, Launch, LoginRefresh};
use serde_json::json;

use crate::bench::{Bench, TOKEN, agent, skill, token, values};

const RUNTIME: &str = "codex";
const TITLE: &str = "01a2acc4-e8d9-7492-bdb4-1b1d7... | Ready";

fn config(launch: &Launch) -> toml::Table {
    values(launch, "-c").join("\n").parse().unwrap()
}

fn rollout(time: &str) -> String {
    format!(".codex/sessions/2026/12/25/rollout-2026-12-25T{time}-{TOKEN}.jsonl")
}

fn lock(bench: &Bench, thread: &str) -> File {
    let file =
        File::open(bench.write(format!(".codex/thread-writer-locks/{thread}.lock"), "")).unwrap();
    file.lock().unwrap();
    file
}

#[test]
fn a_folder_is_trusted_only_with_consent() {
    let mut bench = Bench::new(RUNTIME);
    assert!(!config(&bench.launch()).contains_key("projects"));
    bench.is_trusted = true;
    let folder = bench.seat.cwd.to_str().unwrap();
    assert_eq!(
        config(&bench.launch())["projects"][folder]["trust_level"].as_str(),
        Some("trusted")
    );
}

#[test]
fn the_users_hooks_and_instructions_are_kept_and_not_trusted() {
    let bench = Bench::new(RUNTIME)
        .with_args(&["-c", r#"hooks.Stop=[{hooks=[{type="command",command="mine"}]}]"#]);
    bench.write(".codex/config.toml", "developer_instructions = 'Be brief.'");
    let config = config(&bench.launch());
    assert_eq!(config["hooks"]["Stop"][0]["hooks"][0]["command"].as_str(), Some("mine"));
    let is_trusted = |key| {
        config["hooks"]["state"].get(format!("/<session-flags>/config.toml:stop:{key}")).is_some()
    };
    assert!(is_trusted("1:0") && !is_trusted("0:0"));
    assert!(
        config["developer_instructions"].as_str().unwrap().starts_with("Be brief.\n\nYou review.")
    );
}

#[test]
fn a_role_is_given_again_only_once_it_has_changed() {
    let mut bench = Bench::new(RUNTIME);
    bench.give("shared", "lint", skill("Finds\nmistakes."));
    let role = config(&bench.launch())["developer_instructions"].as_str().unwrap().to_owned();
    assert!(
        role.contains("- lint: Finds mistakes. (") && role.contains("/skills/lint/SKILL.md)"),
        "{role}"
    );

    bench.resumes = Some(
        bench.write(rollout("10-00-00"), json!({"role": "developer", "text": role}).to_string()),
    );
    assert_eq!(bench.launch().context, None);
    bench.role = "You test.".to_owned();
    assert!(bench.launch().context.unwrap().contains("You test."));

    bench.write(".codex/config.toml", "features.hooks = false");
    let launch = bench.launch();
    assert!(launch.context.is_none() && launch.warnings[0].contains("a changed role"));
}

#[test]
fn the_stricter_sandbox_holds_and_tool_rules_are_refused() {
    let mut bench = Bench::new(RUNTIME);
    assert!(values(&bench.launch(), "--sandbox").is_empty());
    bench.seat.permissions.policy = Some(Policy::Builtin(Builtin::Locked));
    bench.seat.permissions.sandbox =
        Some(Sandbox { mode: Some("danger-full-access".to_owned()), ..Sandbox::default() });
    let launch = bench.launch();
    assert_eq!((values(&launch, "--sandbox"), launch.warnings.len()), (vec!["read-only"], 1));

    bench.seat.permissions.policy =
        Some(Policy::Rules(Rules { deny: vec!["Bash(rm:*)".to_owned()], ..Rules::default() }));
    assert!(bench.refusal().contains("`Bash(rm:*)`"));
}

#[test]
fn a_seats_own_network_key_holds_wherever_its_sandbox_has_a_say() {
    let bench = |policy: Option<Builtin>, mode: Option<&str>, network| {
        let mut bench = Bench::new(RUNTIME);
        bench.seat.permissions.policy = policy.map(Policy::Builtin);
        let (mode, network_access) = (mode.map(str::to_owned), Some(network));
        bench.seat.permissions.sandbox =
            Some(Sandbox { mode, network_access, ..Sandbox::default() });
        bench
    };
    for (policy, network) in [
        (None, false),
        (Some(Builtin::Standard), true),
        (Some(Builtin::Open), false),
        (Some(Builtin::Yolo), false),
    ] {
        let launch = bench(policy, None, network).launch();
        assert_eq!(
            (values(&launch, "--sandbox"), &launch.warnings),
            (vec!["workspace-write"], &vec![])
        );
        assert_eq!(config(&launch)["sandbox_workspace_write"]["network_access"], network.into());
    }
    let locked = bench(Some(Builtin::Locked), None, true).launch();
    assert_eq!(values(&locked, "--sandbox"), ["read-only"]);
    assert!(locked.warnings[0].contains("network_access"));
    let refusal = bench(None, Some("danger-full-access"), false).refusal();
    assert!(refusal.contains("`network_access: false`"), "{refusal}");
}

#[test]
fn an_approval_that_codex_has_dropped_is_never_loosened() {
    let mut bench = Bench::new(RUNTIME);
    let asking = |word: &str| Some(Sandbox { approval: Some(word.into()), ..Sandbox::default() });
    bench.seat.permissions.sandbox = asking("on-failure");
    assert_eq!(values(&bench.launch(), "--ask-for-approval"), ["on-request"]);
    bench.seat.permissions.sandbox = asking("untrusted");
    assert!(bench.refusal().contains("`untrusted`"));
}

#[test]
fn a_filesystem_cannot_loosen_a_locked_seat() {
    let mut bench = Bench::new(RUNTIME).with_args(&["-c", "sandbox_mode=danger-full-access"]);
    bench.seat.permissions.policy = Some(Policy::Builtin(Builtin::Locked));
    let filesystem = [(":minimal", "read"), ("/a", "write"), ("/b", "deny")];
    let filesystem = filesystem.map(|(path, access)| (path.to_owned(), access.to_owned())).into();
    let sandbox = Sandbox { filesystem, network_access: Some(true), ..Sandbox::default() };
    bench.seat.permissions.sandbox = Some(sandbox.clone());
    let launch = bench.launch();
    let expected = toml::toml! {
        filesystem = { ":minimal" = "read", "/a" = "read", "/b" = "deny" }
        network = { enabled = false }
    };
    assert_eq!(config(&launch)["permissions"]["rig_seat"], expected.into());
    assert!(!launch.argv.concat().contains("sandbox") && launch.warnings.len() == 3, "{launch:?}");

    bench.seat.permissions.sandbox = Some(Sandbox { mode: Some("read-only".into()), ..sandbox });
    assert!(bench.refusal().contains("`filesystem` beside `sandbox`"));
}

#[test]
fn write_access_to_the_whole_disk_yields_to_a_policy() {
    let mut bench = Bench::new(RUNTIME);
    bench.seat.permissions.policy = Some(Policy::Builtin(Builtin::Standard));
    for (root, denied, folder) in [
        ("/", "~/.ssh", Some("write")),
        (":root", "/srv/keys", Some("write")),
        ("/usr/..", "~/", None),
    ] {
        let filesystem = [(root.into(), "write".into()), (denied.into(), "deny".into())].into();
        bench.seat.permissions.sandbox = Some(Sandbox { filesystem, ..Sandbox::default() });
        let launch = bench.launch();
        let given = &config(&launch)["permissions"]["rig_seat"]["filesystem"];
        assert_eq!(given[root], "read".into());
        assert_eq!(given.get(":workspace_roots").and_then(|it| it.as_str()), folder);
        assert!(launch.warnings[0].contains(&format!("write access to `{root}`")));
    }

    let writable_roots = Some(vec!["/".to_owned(), "/a".to_owned()]);
    bench.seat.permissions.sandbox = Some(Sandbox { writable_roots, ..Sandbox::default() });
    let options = &config(&bench.launch())["sandbox_workspace_write"];
    assert_eq!(options["writable_roots"], vec!["/a"].into());
}

#[test]
fn yolo_keeps_its_network_beside_writable_roots() {
    let mut bench = Bench::new(RUNTIME);
    bench.seat.permissions.policy = Some(Policy::Builtin(Builtin::Yolo));
    for (network_access, is_on) in [(None, true), (Some(false), false)] {
        let writable_roots = Some(vec!["/a".to_owned()]);
        bench.seat.permissions.sandbox =
            Some(Sandbox { writable_roots, network_access, ..Sandbox::default() });
        let options = &config(&bench.launch())["sandbox_workspace_write"];
        assert_eq!(options["network_access"], is_on.into());
    }
}

#[test]
fn args_cannot_loosen_a_policy() {
    let mut bench =
        Bench::new(RUNTIME).with_args(&["-c", "sandbox_workspace_write.network_access=true"]);
    bench.seat.permissions.policy = Some(Policy::Builtin(Builtin::Standard));
    let launch = bench.launch();
    assert_eq!(config(&launch)["sandbox_workspace_write"]["network_access"].as_bool(), Some(false));
    assert!(launch.warnings[0].contains("network_access"));
    assert!(bench.with_args(&["--yolo"]).refusal().contains("would override"));
}

#[test]
fn a_resume_needs_the_lock_the_checked_rollout_and_the_title() {
    let mut bench = Bench::new(RUNTIME);
    let checked = bench.write(rollout("11-00-00"), "{}");
    let older = File::open(bench.write(rollout("10-00-00"), "{}")).unwrap();
    older.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    bench.resumes = Some(checked.clone());
    bench.launch();
    let is_unknown = |title| matches!(bench.observe(Some(title)).identity, Identity::Unknown(_));
    let holder = || agent(RUNTIME).holder(&bench.config_dir(), &token());

    assert!(is_unknown(TITLE));
    assert_eq!(holder(), Holder::Nobody);
    let _lock = lock(&bench, TOKEN);
    assert_eq!(holder(), Holder::Process(Some(std::process::id())));
    assert!(is_unknown(TITLE), "only an older segment is open");
    let _open = File::open(checked).unwrap();
    assert!(is_unknown("01a2acc6-aa3a-7721-97c9-f61f9... | Ready"));
    assert_eq!(bench.observe(None).identity, Identity::NeedsTitle { token: Some(token()) });

    let _second = lock(&bench, "01a2acc6-aa3a-7721-97c9-f61f9e97dfdb");
    assert_eq!(bench.observe(None).identity, Identity::NeedsTitle { token: None });
    let asking = bench.observe(Some("[ . ] Action Required | 01a2acc4-e8d9-7492-bdb4-1b1d7..."));
    assert!(matches!(asking.identity, Identity::Proven { token, .. } if token.as_str() == TOKEN));
    assert_eq!(asking.activity, Activity::NeedsInput);
}

#[test]
fn a_thread_that_was_given_a_mode_gets_what_the_users_settings_give() {
    let mut bench = Bench::new(RUNTIME);
    bench.resumes = Some(bench.write(rollout("11-00-00"), "{}"));
    let mode = |bench: &Bench| {
        let passed = config(&bench.launch());
        let keys = ["sandbox_mode", "default_permissions", "approval_policy", "approvals_reviewer"];
        keys.map(|key| passed.get(key).and_then(|it| it.as_str()).unwrap_or("-")).join(" ")
    };
    assert_eq!(mode(&bench), "- - - -");
    bench.was_given_mode = true;
    assert_eq!(mode(&bench), "workspace-write - on-request user");
    bench.write(".codex/config.toml", "default_permissions = 'own'\napproval_policy = 'never'");
    assert_eq!(mode(&bench), "- own never user");

    // A project has a say only once it is trusted.
    bench.write("shop/.codex/config.toml", "sandbox_mode = 'danger-full-access'");
    bench.seat.cwd.push("shop");
    let is_loose = |bench: &Bench| bench.try_launch().unwrap().argv.concat().contains("danger");
    assert!(!is_loose(&bench));
    bench.is_trusted = true;
    assert!(is_loose(&bench));
    assert_eq!(mode(&bench.with_args(&["-s", "read-only", "-a", "never"])), "- - - user");
}

#[test]
fn the_profile_for_commits_keeps_the_sandboxs_options() {
    let mut bench = Bench::new(RUNTIME);
    bench.seat.permissions.policy = Some(Policy::Builtin(Builtin::Open));
    let options = "sandbox_workspace_write = { exclude_slash_tmp = true, writable_roots = ['/a'] }";
    bench.write(".codex/config.toml", options);
    let git = bench.write("main/worktrees/a/HEAD", "ref: refs/heads/a\n").with_file_name("");
    let link = bench.write(".git", format!("gitdir: {}", git.display()));
    bench.write(git.join("gitdir"), link.to_str().unwrap());
    bench.write(git.join("commondir"), "../..");
    let launch = bench.launch();
    let profile = &config(&launch)["permissions"]["rig_seat"];
    assert!(values(&launch, "--sandbox").is_empty());
    assert_eq!(config(&launch)["sandbox_mode"], "workspace-write".into());
    assert_eq!(profile["network"]["enabled"], true.into());
    assert_eq!(profile["workspace_roots"]["/a"], true.into());
    assert_eq!(profile["filesystem"][":slash_tmp"], "read".into());

    std::os::unix::fs::symlink("../config", git.join("config.worktree")).unwrap();
    let launch = bench.launch();
    assert_eq!(values(&launch, "--sandbox"), ["workspace-write"]);
    assert!(launch.warnings[0].contains("config.worktree is a link"), "{launch:?}");
}

#[test]
fn a_login_is_due_shortly_before_it_expires_or_when_it_is_old() {
    let bench = Bench::new(RUNTIME);
    let refresh = || agent(RUNTIME).login_refresh(&bench.seat.cwd);
    assert_eq!(refresh(), None);
    let now = jiff::Timestamp::now();
    let expiring_in = |minutes: i64| {
        let claims = format!(r#"{{"exp":{}}}"#, now.as_second() + minutes * 60);
        format!("e30.{}.x", URL_SAFE_NO_PAD.encode(claims))
    };
    for (access_token, days_old, is_due) in [
        (Some(expiring_in(4)), 0, true),
        (Some(expiring_in(60)), 9, false),
        (Some("opaque".to_owned()), 9, true),
        (Some("opaque".to_owned()), 7, false),
        (None, 9, false),
    ] {
        let refreshed = (now - jiff::SignedDuration::from_hours(24 * days_old)).to_string();
        let login = serde_json::json!({"tokens": {"access_token": access_token}, "last_refresh": refreshed});
        let file = bench.write("auth.json", login.to_string());
        assert_eq!(refresh(), is_due.then_some(LoginRefresh::Due(file)), "{login}");
    }
    bench.write("config.toml", "cli_auth_credentials_store = 'keyring'");
    assert!(matches!(refresh(), Some(LoginRefresh::Possible(_))));
}
