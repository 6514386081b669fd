//! Names and folders are text, and are matched exactly.

use std::fs;

use rig_lab::{Lab, eventually, files_under, is_alive};
use serde_json::json;

use super::{COUNTED, assert_launches};
use crate::support::SH;

#[test]
fn nothing_aimed_at_web_touches_web2() {
    let lab = crate::lab();
    for name in ["web", "web2"] {
        let spec = lab.spec_at(&format!("{name}.yaml"), name, &[COUNTED]);
        lab.json(&["up", spec.to_str().unwrap()]).ok();
    }
    assert_launches(&lab, "web", 1);
    lab.pane("dev.sh@web2").submit("only web2 shows this");
    let (web, web2) = (lab.seat("dev.sh@web"), lab.seat("dev.sh@web2"));
    let kill_pane = ["kill-pane", "-t", web.text("paneId")];
    lab.tmux(web.text("tmuxSocket").as_ref(), &kill_pane).run().ok();
    eventually("web's seat has ended", || !is_alive(web.pid()));

    assert_eq!(lab.seat("dev.sh@web")["pid"], json!(null));
    assert!(!lab.rig(&["capture", "dev-sh@web"]).stdout.contains("only web2"));
    assert!(lab.rig(&["capture", "dev-sh@web2"]).ok().stdout.contains("only web2"));
    lab.json(&["down", "web"]).ok();
    assert_eq!(lab.json(&["up", "web"]).ok().node(SH)["action"], "launched");
    lab.json(&["down", "web", "--delete"]).ok();
    lab.json(&["down", "web"]).exits(2);
    assert_eq!(lab.seats(), [web2]);
    assert_launches(&lab, "web2", 1);
}

#[test]
fn an_awkward_name_works_or_is_refused_up_front() {
    let lab = crate::lab();
    let names = [
        "a.b",
        "a_b",
        "a:b",
        "a b",
        "команда",
        "a#(touch ran)",
        "a$(touch ran)",
        "a;",
        "-a",
        "../a",
        "a@b",
    ];
    for (index, name) in names.into_iter().enumerate() {
        let awkward_seat = format!("id: {}, runtime: terminal, command: sleep 3600", json!(name));
        let cases = [
            (json!(name).to_string(), COUNTED, SH.to_owned()),
            (format!("r{index}"), &awkward_seat, format!("dev.{name}")),
        ];
        for (case, (rig, member, seat)) in cases.into_iter().enumerate() {
            let (spec, before) = (format!("{index}-{case}.yaml"), lab.seats().len());
            lab.spec_at(&spec, &rig, &[member]);
            let run = lab.json(&["up", &spec]);
            if run.code == 2 {
                assert_eq!(lab.seats().len(), before, "{run}");
                continue;
            }
            let run = run.ok();
            assert_eq!(run.node(&seat)["action"], "launched");
            let row = lab.seat(&format!("{seat}@{}", run.json()["rigName"].as_str().unwrap()));
            assert!(is_alive(row.pid()));
            lab.rig(&["capture", "--", row.text("canonicalSessionName")]).ok();
        }
    }
    let mut panes: Vec<_> = lab.seats().iter().map(|row| row.text("paneId").to_owned()).collect();
    assert!(panes.len() >= 2, "even plain names were refused");
    panes.sort();
    assert!(panes.windows(2).all(|pair| pair[0] != pair[1]), "seats share a pane: {panes:?}");
    assert_nothing_ran(&lab);
}

#[test]
fn an_awkward_folder_is_only_a_folder() {
    let mut lab = crate::lab();
    let folders = [
        "#(touch ran)",
        "a; touch ran;",
        "$(touch ran) $HOME",
        "it's \"`touch ran`\"",
        "#{pane_id} #[x] папка\\",
    ];
    lab.set_env("RIG_HOME", lab.root().join("state #(touch ran); $x 'q'"));
    let members = folders.iter().enumerate().map(|(index, folder)| {
        fs::create_dir(lab.project().join(folder)).unwrap();
        format!(
            "id: s{index}, runtime: terminal, cwd: {}, command: 'pwd -P >here; exec sleep 3600'",
            json!(folder)
        )
    });
    lab.spec(&members.collect::<Vec<_>>());
    lab.up();
    for folder in folders.map(|folder| lab.project().join(folder)) {
        let here = || fs::read_to_string(folder.join("here")).unwrap_or_default();
        eventually(&format!("a seat runs in {folder:?}"), || {
            here() == format!("{}\n", folder.display())
        });
    }
    lab.down();
    assert_nothing_ran(&lab);
}

#[track_caller]
fn assert_nothing_ran(lab: &Lab) {
    let traces: Vec<_> =
        files_under(lab.root()).into_iter().filter(|file| file.ends_with("ran")).collect();
    assert!(traces.is_empty(), "{traces:?}");
}
