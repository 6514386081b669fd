//! What Claude Code adds to a spec.

use serde_json::{Map, Value};

use crate::spec_vocabulary::{FragmentContent, FragmentType, KeyValue, MemberKey, SpecVocabulary};

pub(super) const SETTINGS_FRAGMENT: &str = "claude_settings_fragment";
const PERMISSIONS_KEY: &str = "claude_permissions";

pub(super) static VOCABULARY: SpecVocabulary = SpecVocabulary {
    member_keys: &[
        MemberKey {
            name: PERMISSIONS_KEY,
            description: "Claude Code's tool rules.",
            value: KeyValue::Rules(|permissions, rules| permissions.rules = Some(rules)),
        },
        MemberKey {
            name: "claude_mcp",
            description: "`none` keeps your own MCP servers from a Claude Code seat.",
            value: KeyValue::OneOf(&["none"], |permissions, _| {
                permissions.only_given_mcp_servers = true
            }),
        },
        MemberKey {
            name: "claude_token",
            description: "Cannot be enforced: the seat's launch is refused.",
            value: KeyValue::Unenforceable {
                instead: "write `env: {CLAUDE_CODE_OAUTH_TOKEN: \"${secret:NAME}\"}`",
            },
        },
    ],
    ignored_rig_keys: &[(
        "managed_blocks",
        "guidance reaches each seat without a change to CLAUDE.md",
    )],
    plugin_type: Some("claude"),
    fragment_types: &[
        FragmentType {
            name: SETTINGS_FRAGMENT,
            content: FragmentContent::Settings(check_json_object),
        },
        FragmentType { name: "claude_mcp_fragment", content: FragmentContent::McpServers },
        FragmentType {
            name: "claude_activity_hooks",
            content: FragmentContent::Ignored("rig follows each seat's activity by itself"),
        },
    ],
    skill_folders: &[".claude/skills"],
    agent_file_restrictions: &[
        ("tools", PERMISSIONS_KEY),
        ("disallowedTools", PERMISSIONS_KEY),
        ("permissionMode", PERMISSIONS_KEY),
        ("hooks", PERMISSIONS_KEY),
    ],
};

fn check_json_object(text: &str) -> Result<(), String> {
    serde_json::from_str::<Map<String, Value>>(text).map(drop).map_err(|error| error.to_string())
}
