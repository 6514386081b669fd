//! The tools. Each is a struct of arguments, whose doc comments the model reads, and one call into
//! the library that the command of the same name uses.

mod look;
mod mail;
mod queue;
mod seats;

use std::io::Read;
use std::time::Duration;

use rig_home::Home;
use rmcp::model::{JsonObject, ToolAnnotations};
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::McpError;
use crate::bound::fitted;
use crate::caller::Caller;

/// Below the minute after which Codex gives up on a call.
const LONGEST_WAIT: Duration = Duration::from_secs(45);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Access {
    Reads,
    Writes,
    ManagesSeats,
}

trait Call: DeserializeOwned + JsonSchema {
    const NAME: &str;
    const ACCESS: Access;
    /// The most bytes of JSON that it answers with.
    const ROOM: usize = 32 * 1024;

    fn run(self, caller: &Caller) -> Result<impl Serialize, McpError>;
}

pub(crate) struct Tool {
    pub name: &'static str,
    access: Access,
    schema: fn() -> JsonObject,
    run: fn(&Caller, &mut dyn Read) -> Result<Value, McpError>,
}

const fn tool<C: Call>() -> Tool {
    Tool { name: C::NAME, access: C::ACCESS, schema: schema::<C>, run: run::<C> }
}

const TOOLS: &[Tool] = &[
    tool::<look::Whoami>(),
    tool::<look::Ps>(),
    tool::<mail::Send>(),
    tool::<mail::Broadcast>(),
    tool::<mail::Inbox>(),
    tool::<queue::Create>(),
    tool::<queue::List>(),
    tool::<queue::Show>(),
    tool::<queue::Claim>(),
    tool::<queue::Update>(),
    tool::<queue::Handoff>(),
    tool::<look::Capture>(),
    tool::<look::Transcript>(),
    tool::<look::Receipt>(),
    tool::<seats::Up>(),
    tool::<seats::Down>(),
    tool::<seats::Remove>(),
];

pub(crate) fn named(name: &str) -> Result<&'static Tool, McpError> {
    let tool = TOOLS.iter().find(|tool| tool.name == name);
    tool.ok_or_else(|| McpError::UnknownTool(rig_model::shortened(name, 64)))
}

pub(crate) fn offered(manages_seats: bool) -> Vec<rmcp::model::Tool> {
    let describe = |tool: &Tool| {
        let mut schema = (tool.schema)();
        let description = schema.remove("description").unwrap_or_default();
        let annotations = ToolAnnotations::new()
            .read_only(tool.access == Access::Reads)
            .destructive(tool.access == Access::ManagesSeats)
            .open_world(false);
        let description = description.as_str().unwrap_or_default().replace('\n', " ");
        rmcp::model::Tool::new(tool.name, description, schema).with_annotations(annotations)
    };
    let is_offered = |tool: &&Tool| manages_seats || tool.access != Access::ManagesSeats;
    TOOLS.iter().filter(is_offered).map(describe).collect()
}

/// Answers one call, whose arguments are a JSON object. `own_seat` is `RIG_SEAT`.
pub fn call(
    home: Home,
    own_seat: Option<&str>,
    name: &str,
    mut arguments: impl Read,
) -> Result<Value, McpError> {
    let (tool, caller) = (named(name)?, Caller::new(home, own_seat)?);
    if tool.access == Access::ManagesSeats && !caller.manages_seats()? {
        return Err(McpError::NotGranted(tool.name));
    }
    (tool.run)(&caller, &mut arguments)
}

fn run<C: Call>(caller: &Caller, arguments: &mut dyn Read) -> Result<Value, McpError> {
    let call: C = serde_json::from_reader(arguments)
        .map_err(|source| McpError::Arguments { tool: C::NAME, source })?;
    let result = serde_json::to_value(call.run(caller)?).map_err(McpError::Unwritable)?;
    Ok(fitted(result, C::ROOM))
}

/// In the plain subset of JSON Schema that every model provider takes.
fn schema<C: Call>() -> JsonObject {
    let settings = SchemaSettings::draft2020_12().with(|settings| {
        (settings.inline_subschemas, settings.meta_schema) = (true, None);
    });
    let generator = settings.with_transform(RecursiveTransform(simplify)).into_generator();
    let mut schema = std::mem::take(generator.into_root_schema_for::<C>().ensure_object());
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

fn patience(seconds: Option<u64>) -> Option<Duration> {
    seconds.map(|seconds| Duration::from_secs(seconds).min(LONGEST_WAIT))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every seat pays for the list in tokens, on every request.
    #[test]
    fn the_list_is_short_and_plain_and_every_tool_is_described() {
        let tools = offered(true);
        assert!(tools.iter().all(|tool| tool.description.as_ref().is_some_and(|it| it.len() > 20)));
        let text = serde_json::to_string(&tools).unwrap();
        assert!(text.len() < 10_000, "{} bytes", text.len());
        for fancy in ["$ref", "anyOf", "oneOf", "null"] {
            assert!(!text.contains(fancy), "{fancy} in {text}");
        }
    }
}
