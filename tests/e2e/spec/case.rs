//! Names that differ only in case, which a Mac's disk cannot tell apart.

use rig_model::{RigName, Seat, Team};
use rig_store::{RigOptions, Store};

fn terminal(id: &str) -> String {
    format!("id: {id}, runtime: terminal, command: sleep 3600")
}

#[test]
fn new_seats_pods_and_rigs_must_differ_by_more_than_case() {
    let lab = crate::lab();
    let pod = |id, member| format!("{{id: {id}, members: [{{{}}}]}}", terminal(member));
    for pods in [[pod("dev", "é"), pod("DEV", "É")], [pod("dev", "a"), pod("Dev", "b")]] {
        lab.write("rig.yaml", format!("{{name: team, pods: [{}]}}", pods.join(", ")));
        for command in [&["spec", "validate"][..], &["up", "--plan"], &["up"]] {
            lab.json(command).refused("invalid_name");
        }
    }
    assert!(!lab.rig_home().exists());

    lab.spec(&[terminal("qa")]);
    lab.up();
    lab.json(&["up", "--name", "Team"]).refused("rig_name_taken");
    lab.json(&["export", "team", "team.tar"]).ok();
    lab.json(&["import", "team.tar", "--name", "TEAM"]).refused("rig_name_taken");

    lab.spec(&[terminal("QA")]);
    assert!(lab.rig(&["up"]).exits(2).stderr.contains("`rig remove dev.qa@team`"));
    lab.json(&["remove", "dev.qa@team"]).ok();
    lab.up().expect_seat("dev.QA", "fresh");
}

#[test]
fn names_that_are_already_stored_go_on_working() {
    let lab = crate::lab();
    let members = [terminal("qa"), terminal("QA")];
    let rigs = [("rig.yaml", "team"), ("other.yaml", "TEAM")];
    let store = Store::open(&rig_home::Home::new(lab.rig_home(), lab.home())).unwrap();
    for (file, name) in rigs {
        let seat = |id: &str| Seat::new(id.parse().unwrap(), "terminal", lab.project());
        let team = Team {
            name: name.parse::<RigName>().unwrap(),
            spec_path: lab.spec_at(file, name, &members),
            seats: vec![seat("dev.qa"), seat("dev.QA")],
            edges: Vec::new(),
        };
        store.save_team(&team, &RigOptions::default()).unwrap();
    }
    drop(store);
    for (file, _) in rigs {
        lab.json(&["spec", "validate", file]).ok();
        lab.json(&["up", file]).ok().expect_seat("dev.QA", "fresh");
    }
    lab.crash();
    lab.json(&["start"]).ok();
    lab.spec(&[terminal("qa"), terminal("QA"), terminal("Qa")]);
    lab.json(&["up"]).refused("invalid_name");
}
