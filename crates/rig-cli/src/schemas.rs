//! Keeps `schemas/` equal to what the types say. `UPDATE_GENERATED=1` writes the files anew.

use std::path::Path;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};

use crate::commands::{attach, everyday, inspect, keeping, spec, team, unattended, up, work};

/// Each is named for the command that prints it, with the flag that changes its shape.
pub(crate) type Schemas = Vec<(&'static str, Schema)>;

pub(crate) fn of<T: JsonSchema>(name: &'static str) -> (&'static str, Schema) {
    (
        name,
        SchemaSettings::draft2020_12().for_serialize().into_generator().into_root_schema_for::<T>(),
    )
}

fn all() -> Schemas {
    let core = vec![
        ("rig", rig_spec::rig_schema()),
        ("agent", rig_spec::agent_schema()),
        of::<crate::failure::Refusal>("error"),
        of::<rigs::Report>("up"),
        of::<rigs::Plan>("up-plan"),
        of::<up::Started>("start"),
        of::<rigs::DownReport>("down"),
        of::<rigs::RemoveReport>("remove"),
        of::<Vec<rigs::RigStatus>>("ps"),
        of::<Vec<rigs::SeatStatus>>("ps-nodes"),
        of::<attach::Attachment>("attach"),
        of::<rigs::Capture>("capture"),
        of::<rigs::Transcript>("transcript"),
        of::<rigs::ReconcileReport>("reconcile"),
        of::<rigs::SnapshotReport>("snapshot"),
        of::<Vec<rigs::SnapshotSummary>>("snapshot-list"),
        of::<Vec<rigs::AttemptSummary>>("receipt-list"),
        of::<rig_core::ShownReceipt>("receipt-show"),
        of::<rigs::Verification>("receipt-verify"),
        of::<rig_receipt::Validation>("restore-packet-validate"),
        of::<spec::Valid>("spec-validate"),
        of::<rigs::Inspection>("inspect"),
        of::<inspect::Conflicts>("inspect-conflicts"),
        of::<Vec<rigs::Found>>("discover"),
        of::<rigs::Report>("restore"),
        of::<rigs::Report>("adopt"),
        of::<rig_receipt::Summary>("restore-packet"),
    ];
    [
        core,
        team::schemas(),
        work::schemas(),
        keeping::schemas(),
        unattended::schemas(),
        everyday::schemas(),
    ]
    .concat()
}

/// `path` is relative to the top of the project.
pub(crate) fn assert_generated(path: &str, expected: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path);
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        std::fs::write(&path, expected).unwrap();
    }
    let is_current = std::fs::read_to_string(&path).is_ok_and(|found| found == expected);
    assert!(is_current, "{} is out of date: run the tests with UPDATE_GENERATED=1", path.display());
}

#[test]
fn the_published_schemas_are_current() {
    for (name, schema) in all() {
        assert_generated(
            &format!("schemas/{name}.json"),
            &(serde_json::to_string_pretty(&schema).unwrap() + "\n"),
        );
    }
}
