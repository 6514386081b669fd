//! A map with a fixed set of keys.

use serde_json::{Value, json};

use super::values::entries_of;
use crate::problem::Report;
use crate::yaml::{Entry, Node};

/// Declares a block. A key that is left out, null or wrong keeps its default, so that reading goes on.
///
/// A field's doc comment is its description in the schema, unless `=> EXPRESSION` gives another.
/// `..field: Type` and `..EXPRESSION` add keys and ignored keys that the runtimes declare.
macro_rules! block {
    (
        $(#[$meta:meta])*
        $name:ident as $noun:literal $(requires [$($required:ident),+])? {
            $(#[doc = $doc:literal] $field:ident: $type:ty $(=> $description:expr)?,)*
            $(..$rest:ident: $rest_type:ty,)?
        }
        $(ignores { $($ignored:ident: $why:expr,)+ $(..$more_ignored:expr,)? })?
    ) => {
        $(#[$meta])*
        #[derive(Debug, Default)]
        pub(crate) struct $name {
            $(#[doc = $doc] pub $field: $type,)*
            $(pub $rest: $rest_type,)?
        }

        impl $name {
            fn keys() -> $crate::format::block::Keys {
                $crate::format::block::Keys {
                    noun: $noun,
                    fields: [$(stringify!($field)),*].into_iter()$(.chain(<$rest_type>::names()))?.collect(),
                    required: &[$($(stringify!($required)),+)?],
                    ignored: [$($((stringify!($ignored), $why)),+)?].into_iter()$($(.chain($more_ignored))?)?.collect(),
                }
            }
        }

        impl $crate::format::values::Parse for $name {
            fn parse(node: &$crate::yaml::Node, key: &str, report: &mut $crate::problem::Report) -> Option<Self> {
                let mut block = Self::default();
                for (key, node) in Self::keys().check(node, key, report)? {
                    $(if key.value == $crate::format::block::spelling(stringify!($field)) {
                        block.$field = <$type>::parse(node, key, report).unwrap_or_default();
                    })*
                    $(block.$rest.read(key, node, report);)?
                }
                Some(block)
            }

            fn schema() -> serde_json::Value {
                let fields = [$({
                    let mut schema = <$type>::schema();
                    schema["description"] = $doc.trim().into();
                    $(schema["description"] = $description.into();)?
                    schema
                }),*];
                Self::keys().schema(fields.into_iter()$(.chain(<$rest_type>::schemas()))?)
            }
        }
    };
}

pub(super) use block;

/// Keys such as `ref` and `type` are raw identifiers in Rust.
pub(super) fn spelling(field: &str) -> &str {
    field.strip_prefix("r#").unwrap_or(field)
}

pub(super) struct Keys {
    /// What problems call the block.
    pub noun: &'static str,
    pub fields: Vec<&'static str>,
    pub required: &'static [&'static str],
    /// With the reasons that they have no effect.
    pub ignored: Vec<(&'static str, &'static str)>,
}

impl Keys {
    fn names(&self) -> impl Iterator<Item = &'static str> {
        let ignored = self.ignored.iter().map(|(name, _)| *name);
        self.fields.iter().map(|field| spelling(field)).chain(ignored)
    }

    /// Reports unknown, missing and ignored keys, and returns the entries that have a value.
    pub(super) fn check<'a>(
        &self,
        node: &'a Node,
        key: &str,
        report: &mut Report,
    ) -> Option<Vec<&'a Entry>> {
        let entries = entries_of(node, key, report)?;
        let mut misspelt = Vec::new();
        for (key, value) in
            entries.iter().filter(|(key, _)| !key.starts_with("x-") && key.value != "$schema")
        {
            match self.ignored.iter().find(|(name, _)| *name == key.value) {
                Some(_) if value.is_null() => {}
                Some((name, why)) => report.ignore(&key.location, name, why),
                None if self.names().any(|name| name == key.value) => {}
                None if key.starts_with("//") => {
                    report.error(&key.location, crate::yaml::SLASH_COMMENT)
                }
                None if value.is_null() && key.contains(' ') => {
                    report.error(
                        &key.location,
                        format!(
                            "`{key}` reads as a key; inside `{{ }}`, text with a comma needs quotes"
                        ),
                    );
                }
                None => misspelt.extend(report.unknown(
                    key,
                    &format!("{} key", self.noun),
                    self.names(),
                )),
            }
        }
        for name in self.required.iter().map(|field| spelling(field)) {
            if node.get(name).is_none_or(|value| value.is_null()) && !misspelt.contains(&name) {
                report.error(&node.location, format!("this {} needs `{name}`", self.noun));
            }
        }
        Some(entries.iter().filter(|(_, value)| !value.is_null()).collect())
    }

    /// `field_schemas` are in the order of `fields`.
    pub(super) fn schema(&self, field_schemas: impl Iterator<Item = Value>) -> Value {
        let mut properties = serde_json::Map::new();
        for (field, mut schema) in self.fields.iter().zip(field_schemas) {
            for (keyword, null) in [("type", json!("null")), ("enum", json!(null))] {
                let choices = schema.get_mut(keyword).and_then(|choices| choices.as_array_mut());
                if !self.required.contains(field)
                    && let Some(choices) = choices
                {
                    choices.push(null);
                }
            }
            properties.insert(spelling(field).to_owned(), schema);
        }
        for (name, why) in &self.ignored {
            let schema =
                json!({"description": format!("Has no effect: {why}."), "deprecated": true});
            properties.insert((*name).to_owned(), schema);
        }
        json!({
            "type": ["object"],
            "properties": properties,
            "required": self.required.iter().map(|field| spelling(field)).collect::<Vec<_>>(),
            "patternProperties": {"^(x-|\\$schema$)": true},
            "additionalProperties": false,
        })
    }
}
