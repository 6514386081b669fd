//! What Codex adds to a spec.

use rig_model::{Permissions, Sandbox};

use crate::spec_vocabulary::{FragmentContent, FragmentType, KeyValue, MemberKey, SpecVocabulary};

pub(super) const CONFIG_FRAGMENT: &str = "codex_config_fragment";

pub(super) const READ_ONLY: &str = "read-only";
pub(super) const WORKSPACE_WRITE: &str = "workspace-write";
pub(super) const FULL_ACCESS: &str = "danger-full-access";

/// The strictest comes first.
pub(super) const SANDBOXES: [&str; 3] = [READ_ONLY, WORKSPACE_WRITE, FULL_ACCESS];

/// A spec may name all of these. A launch refuses those that Codex does not have.
const APPROVALS: [&str; 4] = ["untrusted", "on-failure", "on-request", "never"];

pub(super) static VOCABULARY: SpecVocabulary = SpecVocabulary {
    member_keys: &[
        MemberKey {
            name: "codex_permissions",
            description: "Codex's sandbox and approvals.",
            value: KeyValue::Keys(PERMISSION_KEYS, |permissions| _ = sandbox(permissions)),
        },
        MemberKey {
            name: "codex_config_profile",
            description: "A profile in your Codex configuration.",
            value: KeyValue::Name(|permissions, name| {
                permissions.config_profile = Some(name.to_owned())
            }),
        },
    ],
    plugin_type: Some("codex"),
    fragment_types: &[FragmentType {
        name: CONFIG_FRAGMENT,
        content: FragmentContent::Settings(check_toml),
    }],
    skill_folders: &[".agents/skills"],
    ..SpecVocabulary::NONE
};

const PERMISSION_KEYS: &[MemberKey] = &[
    MemberKey {
        name: "sandbox",
        description: "What commands may touch.",
        value: KeyValue::OneOf(&SANDBOXES, |permissions, word| {
            sandbox(permissions).mode = Some(word.to_owned());
        }),
    },
    MemberKey {
        name: "approval",
        description: "When Codex asks a person.",
        value: KeyValue::OneOf(&APPROVALS, |permissions, word| {
            sandbox(permissions).approval = Some(word.to_owned());
        }),
    },
    MemberKey {
        name: "network_access",
        description: "Whether commands may use the network.",
        value: KeyValue::Switch(|permissions, on| sandbox(permissions).network_access = Some(on)),
    },
    MemberKey {
        name: "writable_roots",
        description: "Absolute folders that commands may write in, besides the seat's own.",
        value: KeyValue::Paths(|permissions, roots| {
            sandbox(permissions).writable_roots = Some(roots)
        }),
    },
    MemberKey {
        name: "exclude_tmpdir_env_var",
        description: "Keeps commands from writing in `$TMPDIR`.",
        value: KeyValue::Switch(|permissions, on| sandbox(permissions).excludes_tmpdir = Some(on)),
    },
    MemberKey {
        name: "exclude_slash_tmp",
        description: "Keeps commands from writing in `/tmp`.",
        value: KeyValue::Switch(|permissions, on| {
            sandbox(permissions).excludes_slash_tmp = Some(on)
        }),
    },
    MemberKey {
        name: "filesystem",
        description: "In place of `sandbox`: paths, each with the access that commands have to it.",
        value: KeyValue::WordByPath(&["read", "write", "deny"], |permissions, path, access| {
            if !["/", "~/", ":"].iter().any(|start| path.starts_with(start)) {
                return Err("write an absolute path, one under `~/`, or `:workspace_roots` for the seat's folder".to_owned());
            }
            sandbox(permissions).filesystem.insert(path.to_owned(), access.to_owned());
            Ok(())
        }),
    },
];

fn sandbox(permissions: &mut Permissions) -> &mut Sandbox {
    permissions.sandbox.get_or_insert_default()
}

fn check_toml(text: &str) -> Result<(), String> {
    text.parse::<toml::Table>().map(drop).map_err(|error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        format!("{} at line {}", error.message(), before.matches('\n').count() + 1)
    })
}
