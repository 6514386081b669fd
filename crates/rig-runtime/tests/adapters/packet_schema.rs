//! A restore packet names its runtime, and its schema lists the names that it may use.

use rig_model::packet::PacketRuntime;
use serde_json::{Value, json};

const SCHEMA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../schemas/restore-summary.json");

#[test]
fn the_packet_schema_lists_every_runtime() {
    let mut names: Vec<_> = rig_runtime::all().iter().map(|it| it.name().to_owned()).collect();
    names.push(PacketRuntime::EXTERNAL.to_string());
    let mut schema: Value = serde_json::from_slice(&std::fs::read(SCHEMA).unwrap()).unwrap();
    let listed = &mut schema["$defs"]["PacketRuntime"]["enum"];
    if *listed != json!(names) {
        if std::env::var_os("UPDATE_GENERATED").is_some() {
            *listed = json!(names);
            std::fs::write(SCHEMA, format!("{schema:#}\n")).unwrap();
        }
        // The list is compiled in, so the other schemas follow only in the next build.
        panic!("the runtimes have changed: run the tests twice with UPDATE_GENERATED=1");
    }

    for name in names {
        assert_eq!(json!(serde_json::from_value::<PacketRuntime>(json!(name)).unwrap()), name);
    }
    assert!("nothing".parse::<PacketRuntime>().is_err());
}
