//! What a seat may do. A restriction that cannot be carried out is never dropped: it refuses the launch.

use rig_model::{Builtin, Permissions, Policy, Rules, Sandbox};

use super::{CLAUDE_CODE, CODEX, Resolver, read_yaml};
use crate::format::{Member, Parse, SafePath, Text, ToolRules};
use crate::problem::{Place, Report};
use crate::yaml::Value;

impl Resolver<'_> {
    pub(super) fn permissions(
        &mut self,
        member: &Member,
        runtime: Option<&str>,
        inherited: &Permissions,
    ) -> Permissions {
        let mut permissions = member
            .permission_policy
            .as_ref()
            .map_or_else(|| inherited.clone(), |own| self.policy(own));
        permissions.rules = member.claude_permissions.as_deref().map(rules);
        permissions.only_given_mcp_servers = member.claude_mcp.is_some();
        permissions.config_profile =
            member.codex_config_profile.as_ref().map(|name| name.0.to_string());
        permissions.sandbox = member.codex_permissions.as_ref().map(|codex| Sandbox {
            mode: codex.sandbox.map(|mode| mode.to_string()),
            approval: codex.approval.map(|approval| approval.to_string()),
        });

        for (key, place, meant_for) in [
            (
                "claude_permissions",
                member.claude_permissions.as_ref().map(|key| &key.place),
                CLAUDE_CODE,
            ),
            ("claude_mcp", member.claude_mcp.as_ref().map(|key| &key.place), CLAUDE_CODE),
            ("codex_permissions", member.codex_permissions.as_ref().map(|key| &key.place), CODEX),
            (
                "codex_config_profile",
                member.codex_config_profile.as_ref().map(|key| &key.place),
                CODEX,
            ),
        ] {
            if let Some((place, runtime)) =
                place.zip(runtime).filter(|(_, runtime)| *runtime != meant_for)
            {
                let restriction = format!(
                    "`{key}` is for {meant_for}, not {runtime}; remove it, and write a `permission_policy`"
                );
                self.cannot_enforce(restriction, place, &mut permissions);
            }
        }
        for (key, given, instead) in [
            (
                "claude_token",
                &member.claude_token,
                "write `env: {CLAUDE_CODE_OAUTH_TOKEN: \"${secret:NAME}\"}`",
            ),
            ("launch_wrapper", &member.launch_wrapper, "run `rig` itself inside the wrapper"),
            (
                "process_limits",
                &member.process_limits,
                "run `rig` itself under the limit, as with `systemd-run -p TasksMax=N`",
            ),
        ] {
            if let Some(given) = given {
                self.cannot_enforce(
                    format!("`{key}` cannot be enforced; remove it, and {instead}"),
                    &given.place,
                    &mut permissions,
                );
            }
        }
        permissions
    }

    pub(super) fn cannot_enforce(
        &mut self,
        restriction: String,
        place: &Place,
        permissions: &mut Permissions,
    ) {
        self.report.warn(place, format!("{restriction}. Until then the seat is not launched"));
        permissions.unenforceable.push(restriction);
    }

    /// The permissions that a `permission_policy` stands for.
    pub(super) fn policy(&mut self, written: &Text) -> Permissions {
        let mut permissions = Permissions::default();
        if let Some(name) = written.strip_prefix("builtin:").map(str::trim) {
            permissions.policy = name.parse().ok().map(Policy::Builtin);
            if permissions.policy.is_none() {
                let known = Builtin::ALL.iter().map(|builtin| builtin.as_str());
                self.report.unknown(
                    &written.place.holding(name.to_owned()),
                    "built-in policy",
                    known,
                );
            }
        } else if written.parse::<Builtin>().is_ok() {
            self.report.error(
                &written.place,
                format!("write `builtin:{written}`, or `./{written}` for a file"),
            );
        } else if written.value != "none" && SafePath::check(written, &mut self.report).is_some() {
            match self.policy_file(written) {
                Ok(rules) => permissions.policy = Some(Policy::Rules(rules)),
                Err(cause) => {
                    let instead = "write a `builtin:` policy, or a YAML or JSON file of `allow`, `ask` and `deny` lists";
                    let restriction = format!(
                        "the policy file {written} cannot be read as rules ({cause}); {instead}"
                    );
                    self.cannot_enforce(restriction, &written.place, &mut permissions);
                }
            }
        }
        permissions
    }

    fn policy_file(&self, written: &Text) -> Result<Rules, String> {
        let path = self.spec_folder().join(&written.value);
        let mut report = Report::default();
        let parsed = read_yaml(&path, &Place::start_of(&path), &mut report).and_then(|root| {
            // Claude Code's settings keep the same lists under `permissions`.
            let is_alone = matches!(&root.value, Value::Map(keys) if keys.iter().filter(|(key, _)| key.value != "$schema").count() == 1);
            ToolRules::parse(root.get("permissions").filter(|_| is_alone).unwrap_or(&root), "permission_policy", &mut report)
        });
        match (report.first_error(), parsed.as_ref().map(rules)) {
            (Some(problem), _) => Err(problem.message.clone()),
            (None, Some(rules)) if rules != Rules::default() => Ok(rules),
            (None, _) => Err("it holds none".to_owned()),
        }
    }
}

pub(super) fn policy_patterns(permissions: &Permissions) -> impl Iterator<Item = &String> {
    let rules =
        if let Some(Policy::Rules(rules)) = &permissions.policy { Some(rules) } else { None };
    rules.into_iter().flat_map(|rules| [&rules.allow, &rules.ask, &rules.deny]).flatten()
}

fn rules(written: &ToolRules) -> Rules {
    Rules { allow: written.allow.clone(), ask: written.ask.clone(), deny: written.deny.clone() }
}
