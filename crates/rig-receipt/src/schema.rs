//! The schemas in `schemas/`, built into the program. A test checks that they match the types.

use std::sync::LazyLock;

use jsonschema::error::ValidationErrorKind;
use jsonschema::{ValidationError, Validator};
use rig_model::Violation;
use serde_json::Value;

pub(crate) static RECEIPT: LazyLock<Validator> =
    LazyLock::new(|| validator(include_str!("../../../schemas/receipt.json")));
pub(crate) static SUMMARY: LazyLock<Validator> =
    LazyLock::new(|| validator(include_str!("../../../schemas/restore-summary.json")));

fn validator(schema: &str) -> Validator {
    let schema = serde_json::from_str(schema).expect("an embedded schema is JSON");
    let options = jsonschema::options().should_validate_formats(true);
    options.build(&schema).expect("an embedded schema is valid")
}

pub(crate) fn violations(schema: &Validator, document: &Value) -> Vec<Violation> {
    if schema.is_valid(document) {
        return Vec::new();
    }
    schema.iter_errors(document).flat_map(|error| describe(&error)).collect()
}

fn describe(error: &ValidationError) -> Vec<Violation> {
    let at = |key: &str, value: &Value, rule: &str| {
        let field = format!("{}/{key}", error.instance_path()).trim_matches('/').replace('/', ".");
        let field = if field.is_empty() { "(document)" } else { &field };
        Violation { value: value.clone(), ..Violation::error(field, rule) }
    };
    let found = error.instance().as_ref();
    match error.kind() {
        ValidationErrorKind::Required { property } => {
            vec![at(property.as_str().unwrap_or_default(), &Value::Null, "is required")]
        }
        ValidationErrorKind::AdditionalProperties { unexpected } => {
            unexpected.iter().map(|key| at(key, &found[key], "is not a known key")).collect()
        }
        _ => vec![at("", found, &error.masked().to_string())],
    }
}

#[cfg(test)]
mod tests {
    use rig_model::packet::Summary;
    use rig_model::receipt::Receipt;
    use rig_model::{Check, CheckResult, Checks, OutcomeKind};
    use schemars::generate::SchemaSettings;
    use serde_json::json;

    use super::*;

    fn schema_of<T: schemars::JsonSchema>() -> Value {
        let settings = SchemaSettings::draft2020_12().for_serialize();
        settings.into_generator().into_root_schema_for::<T>().to_value()
    }

    /// A rule that `status` needs every check but the first `skipped` to have passed.
    fn needs_passes(status: OutcomeKind, skipped: usize) -> Value {
        let passed = json!({"properties": {"result": {"const": CheckResult::Passed}}});
        let names = Checks::not_launched(Check::unknown("")).each().map(|(name, _)| name.as_str());
        let checks: Value = names[skipped..].iter().map(|name| (*name, passed.clone())).collect();
        json!({
            "if": {"properties": {"outcome": {"const": status}}},
            "then": {"properties": {"checks": {"properties": checks}}},
        })
    }

    fn assert_current(name: &str, mut schema: Value) {
        let path = format!("{}/../../schemas/{name}", env!("CARGO_MANIFEST_DIR"));
        schema.sort_all_objects();
        let generated = format!("{schema:#}\n");
        if std::fs::read_to_string(&path).unwrap() != generated {
            std::fs::write(&path, generated).unwrap();
            panic!("schemas/{name} was out of date and has been rewritten; review and commit it");
        }
    }

    #[test]
    fn the_receipt_schema_is_current() {
        let mut schema = schema_of::<Receipt>();
        schema["allOf"] = json!([
            needs_passes(OutcomeKind::Resumed, 0),
            needs_passes(OutcomeKind::OperatorRecovered, 1)
        ]);
        assert_current("receipt.json", schema);
    }

    #[test]
    fn the_summary_schema_is_current() {
        assert_current("restore-summary.json", schema_of::<Summary>());
    }
}
