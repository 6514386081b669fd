//! Completions, man pages and help.

use rig_lab::{Lab, files_under};

use super::SLEEPER;
use crate::lab;

/// What fish is offered for the last word of `line`.
fn offered(lab: &Lab, line: &str) -> Vec<String> {
    let words: Vec<_> = ["--"].into_iter().chain(line.split(' ')).collect();
    let run = lab.command(&words).env("RIG_COMPLETE", "fish").run().ok();
    let names = run.stdout.lines().map(|line| line.split('\t').next().unwrap().to_owned());
    names.filter(|name| !name.starts_with('-')).collect()
}

#[test]
fn tab_knows_the_rigs_and_seats() {
    let lab = lab();
    assert!(offered(&lab, "rig down ").is_empty() && !lab.rig_home().exists());
    lab.spec(&[format!("id: impl, {SLEEPER}"), format!("id: qa, {SLEEPER}")]);
    lab.spec_at("shop.yaml", "shop", &[format!("id: impl, {SLEEPER}")]);
    lab.up();
    lab.rig(&["up", "shop.yaml"]).ok();

    assert_eq!(offered(&lab, "rig down "), ["shop", "team"]);
    assert_eq!(offered(&lab, "rig capture "), ["dev.impl@shop", "dev.impl@team", "dev.qa"]);
    assert_eq!(offered(&lab, "rig receipt show dev-q"), ["dev-qa@team"]);
    assert_eq!(offered(&lab, "rig up sh"), ["shop", "shop.yaml"]);
    assert_eq!(offered(&lab, "rig attach t"), ["team"]);
    assert!(offered(&lab, "rig up --name ").is_empty());

    lab.write("bashrc", "PS1='bash> '\neval \"$(rig completions bash)\"\n");
    let bash = lab.by_hand("bash --rcfile bashrc");
    bash.wait_for("bash> ");
    bash.press(&["rig capt", "Tab", "dev.impl@s", "Tab"]);
    bash.wait_for("rig capture dev.impl@shop");
}

#[test]
fn each_command_has_a_man_page_with_its_examples() {
    let lab = lab();
    let pages = lab.json(&["man", "man1"]).ok().json()["pages"].take();
    assert_eq!(pages.as_array().unwrap().len(), files_under(&lab.project().join("man1")).len());
    assert!(lab.read("man1/rig.1").contains("rig\\-receipt(1)"));
    let page = lab.read("man1/rig-receipt-show.1");
    assert!(page.contains(".SH EXAMPLES\n.nf\nrig receipt show dev.impl\n"), "{page}");
}

#[test]
fn help_is_grouped_and_a_slip_finds_its_command() {
    let lab = lab();
    let help = lab.rig(&["--help"]).ok().stdout;
    assert!(help.contains("Start and stop:\n  init "), "{help}");
    assert_eq!(lab.rig(&["help"]).ok().stdout, help);
    for (typed, meant) in [
        (&["atach"][..], "'attach'"),
        (&["status"], "'ps'"),
        (&["up", "--trsut"], "'--trust'"),
        (&["init", "--template", "pari"], "'pair'"),
    ] {
        let run = lab.rig(typed).exits(2);
        assert!(run.stderr.contains("similar") && run.stderr.contains(meant), "{run}");
    }
    assert!(lab.json(&["stop"]).refused("usage")["hint"].to_string().contains("'down'"));
}
