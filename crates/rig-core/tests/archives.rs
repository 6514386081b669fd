//! Archives that are made by hand, to the letter of the format.

#![allow(clippy::unwrap_used)]

use rig_api::{Caller, Client, Import};
use rig_core::Core;
use rig_model::Env;
use serde_json::{Value, json};

/// Format 1, which every release must go on reading.
fn manifest() -> Value {
    let file = json!({"path": "SKILL.md", "bytes": "6869", "isExecutable": false});
    let skill = json!({
        "name": "review", "source": "shared", "version": null, "clashes": false, "isShadowed": false,
        "content": {"skill": {"description": "Reviews", "files": [file]}},
    });
    let seat = json!({
        "id": "dev.a", "runtime": "pi", "cwd": "/shop", "label": null, "model": null, "effort": null,
        "args": [], "env": {}, "command": null, "restorePolicy": "resume_if_possible",
        "restart": "on-failure", "worktree": false, "managesSeats": false, "guidance": [],
        "resources": [skill], "startup": [],
        "permissions": {"onlyGivenMcpServers": false, "unenforceable": []},
    });
    json!({
        "format": 1,
        "team": {"name": "shop", "specPath": "/shop/rig.yaml", "seats": [seat], "edges": []},
        "cwd": null,
        "isNamedByFlag": false,
        "snapshot": [{"seat": "dev.a", "occupant": "t", "conversations": ["t"]}],
        "conversations": [{
            "token": "t", "runtime": "pi", "configDir": "/u/.pi/agent", "isMoved": false,
            "wasBusy": false, "fingerprints": [],
        }],
    })
}

/// The code of the refusal, after which nothing may have been written; or `imported`.
fn import(manifest: &Value, entry: Option<(&str, tar::EntryType)>) -> String {
    let json = manifest.to_string();
    let mut tar = tar::Builder::new(Vec::new());
    let first = ("rig-export.json", tar::EntryType::Regular, json.as_str());
    for (name, kind, text) in [first].into_iter().chain(entry.map(|(name, kind)| (name, kind, "")))
    {
        let mut header = tar::Header::new_gnu();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_entry_type(kind);
        header.set_size(text.len() as u64);
        header.set_cksum();
        tar.append(&header, text.as_bytes()).unwrap();
    }
    let mut bytes = tar.into_inner().unwrap();
    bytes.extend(format!("\nblake3 {}\n", blake3::hash(&bytes)).bytes());

    let folder = tempfile::tempdir().unwrap();
    let archive = &folder.path().join("shop.rig");
    std::fs::write(archive, bytes).unwrap();
    let env = Env([("HOME".into(), folder.path().display().to_string())].into());
    let client = Client::new(Core::new(&env), Caller::from_env(env));
    let Err(error) =
        client.call(Import { archive: archive.clone(), mappings: Vec::new(), name: None })
    else {
        return "imported".to_owned();
    };
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1, "{error:?}");
    error.code
}

#[test]
fn the_first_format_is_read_and_a_newer_one_is_named() {
    assert_eq!(import(&manifest(), None), "imported");
    assert_eq!(import(&json!({"format": 2}), None), "archive_newer");
}

#[test]
fn no_name_in_the_manifest_leads_out_of_its_folder() {
    let (unsafe_path, bad_name) = ("archive_unsafe", "archive_damaged");
    for (pointer, code) in [
        ("/team/name", bad_name),
        ("/team/seats/0/id", bad_name),
        ("/snapshot/0/occupant", bad_name),
        ("/conversations/0/token", bad_name),
        ("/conversations/0/configDir", unsafe_path),
        ("/team/specPath", unsafe_path),
        ("/team/seats/0/cwd", unsafe_path),
        ("/team/seats/0/resources/0/name", unsafe_path),
        ("/team/seats/0/resources/0/source", unsafe_path),
        ("/team/seats/0/resources/0/content/skill/files/0/path", unsafe_path),
    ] {
        for path in ["../out", "/shop/../out"] {
            let mut manifest = manifest();
            *manifest.pointer_mut(pointer).unwrap() = json!(path);
            assert_eq!(import(&manifest, None), code, "{path} at {pointer}");
        }
    }
}

#[test]
fn only_sound_packs_of_listed_conversations_are_taken() {
    use tar::EntryType::{Link, Regular, Symlink};

    for (name, kind, code) in [
        ("vault/t/../../out.pack", Regular, "archive_unsafe"),
        ("vault/../out.pack", Regular, "archive_unsafe"),
        ("/vault/t/1-t.pack", Regular, "archive_unsafe"),
        ("vault/other/1-t.pack", Regular, "archive_unsafe"),
        ("vault/t/1-t.pack", Symlink, "archive_unsafe"),
        ("vault/t/1-t.pack", Link, "archive_unsafe"),
        ("vault/t/1-t.pack", Regular, "archive_damaged"),
    ] {
        assert_eq!(import(&manifest(), Some((name, kind))), code, "{name} as {kind:?}");
    }
}
