use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use crate::{Project, rig_with};

const MIB: usize = 1 << 20;

fn rig_of(seats: usize, keys: &str) -> String {
    rig_with(keys)
        + &(1..seats).map(|number| format!("  - {{id: m{number}, {keys}}}\n")).collect::<String>()
}

#[test]
fn a_file_has_limits() {
    let project = Project::new(&[]);
    let laughs: String =
        (1..30).map(|n| format!("x-{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1)).collect();
    let tower: String = (1..99).map(|n| format!("x-{n}: &a{n} [*a{}]\n", n - 1)).collect();
    for (spec, cause) in [
        ("#".repeat(2 * MIB + 1), "limit of 2 MiB"),
        ("[".repeat(100_000), "limit of 64 levels"),
        ("- ".repeat(100_000), "limit of 64 levels"),
        (format!("x-0: &a0 x\n{tower}"), "limit of 64 levels"),
        (format!("x-0: &a0 x\n{laughs}"), "limit of 200000 values"),
        (format!("x-0: &a0 {}\n{laughs}", "x".repeat(10_000)), "limit of 128 MiB"),
        ("x-0: &a [*a]".to_owned(), "inside its own anchor"),
    ] {
        project.assert_refused(spec, cause);
    }
}

#[test]
fn a_team_has_limits() {
    let project = Project::new(&[("role.md", &"r".repeat(MIB))]);
    let chain: String = (2..2_000)
        .map(|n| format!("  - {{kind: delegates_to, from: m{}, to: m{n}}}\n", n - 1))
        .collect();
    let largest =
        format!("x-base: &base {{runtime: pi}}\n{}  edges:\n{chain}", rig_of(2_000, "<<: *base"));
    assert_eq!(project.load(largest).unwrap().team.seats.len(), 2_000);
    project.assert_refused(rig_of(2_001, ""), "limit of 2000 seats");
    project.assert_refused(rig_of(200, "") + "culture_file: role.md", "limit of 128 MiB");
    project.assert_refused(rig_of(200, "") + "env:\n  A: " + &"a".repeat(MIB), "limit of 128 MiB");
    let invalid = project.load(rig_of(300, "runtime: nothing")).unwrap_err();
    assert!(invalid.to_string().starts_with("the spec has 200 problems or more"));
}

#[test]
fn a_folder_has_limits() {
    let project = Project::new(&[("big/blob", "")]);
    fs::File::create(project.root.join("big/blob")).unwrap().set_len(1 << 40).unwrap();
    project.assert_refused(rig_with("plugin_dirs: big"), "limit of 32 MiB");
    for number in 0..=5_000 {
        project.write(&format!("many/{number}"), "");
    }
    project.assert_refused(rig_with("plugin_dirs: many"), "limit of 5000 files");
}

#[test]
fn loops_pipes_and_devices_are_not_read() {
    let project = Project::new(&[("looped/x", ""), ("piped/x", "")]);
    let path = |name| project.root.join(name);
    symlink(".", path("looped/again")).unwrap();
    symlink("self.md", path("self.md")).unwrap();
    symlink("/dev/zero", path("zero.md")).unwrap();
    assert!(Command::new("mkfifo").arg(path("piped/pipe")).status().unwrap().success());
    project.assert_refused(rig_with("plugin_dirs: looped"), "again: it is a link that leads back");
    project.assert_refused(rig_with("plugin_dirs: piped"), "pipe: it is a pipe");
    project.assert_refused(rig_with("agent_file: self.md"), "symbolic links");
    project.assert_refused(rig_with("agent_file: zero.md"), "or device");
    assert!(
        rig_spec::load(&path("piped/pipe"), &project.options())
            .unwrap_err()
            .to_string()
            .contains("it is a pipe")
    );
}
