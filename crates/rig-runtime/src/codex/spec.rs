//! What Codex adds to a spec.

use crate::spec_vocabulary::{FragmentContent, FragmentType, KeyValue, MemberKey, SpecVocabulary};

pub(super) const CONFIG_FRAGMENT: &str = "codex_config_fragment";

/// The strictest comes first.
pub(super) const SANDBOXES: [&str; 3] = ["read-only", "workspace-write", "danger-full-access"];

/// A spec may name all of these. A launch refuses those that Codex does not have.
const APPROVALS: [&str; 4] = ["untrusted", "on-failure", "on-request", "never"];

pub(super) static VOCABULARY: SpecVocabulary = SpecVocabulary {
    member_keys: &[
        MemberKey {
            name: "codex_permissions",
            description: "Codex's sandbox and approvals.",
            value: KeyValue::Keys(PERMISSION_KEYS, |permissions| {
                permissions.sandbox.get_or_insert_default();
            }),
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
            permissions.sandbox.get_or_insert_default().mode = Some(word.to_owned());
        }),
    },
    MemberKey {
        name: "approval",
        description: "When Codex asks a person.",
        value: KeyValue::OneOf(&APPROVALS, |permissions, word| {
            permissions.sandbox.get_or_insert_default().approval = Some(word.to_owned());
        }),
    },
];

fn check_toml(text: &str) -> Result<(), String> {
    text.parse::<toml::Table>().map(drop).map_err(|error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        format!("{} at line {}", error.message(), before.matches('\n').count() + 1)
    })
}
