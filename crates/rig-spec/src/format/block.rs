//! A map with a fixed set of keys.

use serde_json::json;

use super::values::entries_of;
use crate::problem::Report;
use crate::yaml::{Entry, Node};

/// Declares a block. A key that is left out, null or wrong keeps its default, so that reading goes on.
macro_rules! block {
    (
        $(#[$meta:meta])*
        $name:ident as $noun:literal $(requires [$($required:ident),+])? {
            $(#[doc = $doc:literal] $field:ident: $type:ty,)*
        }
        $(ignores { $($ignored:ident: $why:expr,)+ })?
    ) => {
        $(#[$meta])*
        #[derive(Debug, Default)]
        pub(crate) struct $name {
            $(#[doc = $doc] pub $field: $type,)*
        }

        impl $name {
            const KEYS: $crate::format::block::Keys = $crate::format::block::Keys {
                noun: $noun,
                fields: &[$((stringify!($field), $doc)),*],
                required: &[$($(stringify!($required)),+)?],
                ignored: &[$($((stringify!($ignored), $why)),+)?],
            };
        }

        impl $crate::format::Parse for $name {
            fn parse(node: &$crate::yaml::Node, key: &str, report: &mut $crate::problem::Report) -> Option<Self> {
                let mut block = Self::default();
                for (key, node) in Self::KEYS.check(node, key, report)? {
                    $(if key.value == $crate::format::block::spelling(stringify!($field)) {
                        block.$field = <$type>::parse(node, key, report).unwrap_or_default();
                    })*
                }
                Some(block)
            }

            fn schema() -> serde_json::Value {
                Self::KEYS.schema(vec![$(<$type>::schema()),*])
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
    pub noun: &'static str,
    /// With their descriptions.
    pub fields: &'static [(&'static str, &'static str)],
    pub required: &'static [&'static str],
    /// With the reasons that they have no effect.
    pub ignored: &'static [(&'static str, &'static str)],
}

impl Keys {
    fn names(&self) -> impl Iterator<Item = &'static str> {
        self.fields.iter().chain(self.ignored).map(|(field, _)| spelling(field))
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
                Some((name, why)) => report.ignore(&key.place, name, why),
                None if self.names().any(|name| name == key.value) => {}
                None if key.starts_with("//") => {
                    report.error(&key.place, crate::yaml::SLASH_COMMENT)
                }
                None if value.is_null() && key.contains(' ') => {
                    report.error(
                        &key.place,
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
                report.error(&node.place, format!("this {} needs `{name}`", self.noun));
            }
        }
        Some(entries.iter().filter(|(_, value)| !value.is_null()).collect())
    }

    pub(super) fn schema(&self, field_schemas: Vec<serde_json::Value>) -> serde_json::Value {
        let mut properties = serde_json::Map::new();
        for ((field, description), mut schema) in self.fields.iter().zip(field_schemas) {
            schema["description"] = description.trim().into();
            for (keyword, null) in [("type", json!("null")), ("enum", json!(null))] {
                let choices = schema.get_mut(keyword).and_then(|choices| choices.as_array_mut());
                if let Some(choices) = choices.filter(|_| !self.required.contains(field)) {
                    choices.push(null);
                }
            }
            properties.insert(spelling(field).to_owned(), schema);
        }
        for (name, why) in self.ignored {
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
