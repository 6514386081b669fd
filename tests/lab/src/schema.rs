//! Checks what `rig` prints against the schemas that the project publishes.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use jsonschema::Validator;
use serde_json::Value;

use crate::files::checkout;

static COMPILED: Mutex<BTreeMap<String, Arc<Validator>>> = Mutex::new(BTreeMap::new());

#[track_caller]
pub(crate) fn check_output(arguments: &[String], is_error: bool, document: &Value) {
    let names = if is_error { vec!["error".to_owned()] } else { candidates(arguments) };
    let Some(name) = names.iter().find(|name| path(name).exists()) else {
        panic!("schemas/ has none of {names:?}\n{document:#}");
    };
    check(name, document);
}

#[track_caller]
pub(crate) fn check(name: &str, document: &Value) {
    let problems: Vec<_> = validator(name)
        .iter_errors(document)
        .map(|error| format!("at {}: {error}", error.instance_path()))
        .collect();
    assert!(problems.is_empty(), "not a valid {name}.json: {problems:#?}\n{document:#}");
}

/// The names that a command's schema may have, the most specific first: `ps-nodes`, then `ps`.
fn candidates(arguments: &[String]) -> Vec<String> {
    let (flags, words): (Vec<&str>, Vec<&str>) =
        arguments.iter().map(String::as_str).partition(|word| word.starts_with('-'));
    let flags = flags.iter().filter(|flag| **flag != "--json").map(|flag| flag.trim_matches('-'));
    let mut names = Vec::new();
    for length in (1..=words.len().min(2)).rev() {
        let command = words[..length].join("-");
        names.extend(flags.clone().map(|flag| format!("{command}-{flag}")));
        names.push(command);
    }
    names
}

fn path(name: &str) -> PathBuf {
    checkout().join(format!("schemas/{name}.json"))
}

fn validator(name: &str) -> Arc<Validator> {
    let compile = || {
        let text = std::fs::read(path(name)).expect("the schema exists");
        let schema = serde_json::from_slice(&text).expect("the schema is JSON");
        Arc::new(jsonschema::validator_for(&schema).expect("the schema is valid"))
    };
    let mut compiled = COMPILED.lock().unwrap_or_else(PoisonError::into_inner);
    Arc::clone(compiled.entry(name.to_owned()).or_insert_with(compile))
}
