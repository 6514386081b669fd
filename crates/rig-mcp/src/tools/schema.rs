//! A tool's input schema, in the plain subset of JSON Schema that every model provider takes.

use rmcp::model::JsonObject;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::Value;

pub(super) fn input_schema<T: JsonSchema>() -> JsonObject {
    let settings = SchemaSettings::draft2020_12().with(|settings| {
        (settings.inline_subschemas, settings.meta_schema) = (true, None);
    });
    let generator = settings.with_transform(RecursiveTransform(simplify)).into_generator();
    let mut schema = std::mem::take(generator.into_root_schema_for::<T>().ensure_object());
    schema.entry("properties").or_insert_with(|| JsonObject::new().into());
    schema
}

/// An argument that is optional is simply left out, so nothing need say that it may be null.
fn simplify(schema: &mut Schema) {
    for key in ["title", "format", "default"] {
        schema.remove(key);
    }
    if let Some(kind) = schema.get_mut("type").filter(|kinds| kinds.is_array()) {
        *kind = kind[0].take();
    }
    if let Some(Value::Array(words)) = schema.get_mut("enum") {
        words.retain(|word| !word.is_null());
    }
}
