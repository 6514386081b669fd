//! What a seat may do. A restriction that cannot be carried out is never dropped: it refuses the launch.

use rig_model::{Builtin, Permissions, Policy};
use rig_runtime::KeyValue;

use super::policy_file::{self, PolicyFile};
use super::resolver::Resolver;
use crate::format::{GivenKey, Member, SafePath, Text};
use crate::problem::Location;

impl Resolver<'_> {
    pub(super) fn permissions(
        &mut self,
        member: &Member,
        runtime: Option<&str>,
        inherited: &Permissions,
    ) -> Permissions {
        let Permissions { policy, unenforceable, .. } = match &member.permission_policy {
            Some(own) => self.policy(own),
            None => inherited.clone(),
        };
        let mut permissions =
            Permissions { policy, unenforceable, ..member.runtime_keys.permissions.clone() };

        let mut refused_everywhere = Vec::new();
        for GivenKey { owner, key, location } in member.runtime_keys.given() {
            if let KeyValue::Unenforceable { instead } = key.value {
                refused_everywhere.push((key.name, location, instead));
            } else if let Some(runtime) = runtime
                && runtime != owner.name()
            {
                let restriction = format!(
                    "`{}` is for {}, not {runtime}; remove it, and write a `permission_policy`",
                    key.name,
                    owner.name()
                );
                self.cannot_enforce(restriction, location, &mut permissions);
            }
        }
        if let Some(given) = &member.process_limits {
            let instead = "write `launch_wrapper: [systemd-run, --user, --scope, -p, TasksMax=N]`";
            refused_everywhere.push(("process_limits", &given.location, instead));
        }
        for (key, location, instead) in refused_everywhere {
            let restriction = format!("`{key}` cannot be enforced; remove it, and {instead}");
            self.cannot_enforce(restriction, location, &mut permissions);
        }
        permissions
    }

    pub(super) fn cannot_enforce(
        &mut self,
        restriction: String,
        location: &Location,
        permissions: &mut Permissions,
    ) {
        self.report.warn(location, format!("{restriction}. Until then the seat is not launched"));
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
                    &written.location.attach_to(name.to_owned()),
                    "built-in policy",
                    known,
                );
            }
        } else if written.parse::<Builtin>().is_ok() {
            self.report.error(
                &written.location,
                format!("write `builtin:{written}`, or `./{written}` for a file"),
            );
        } else if written.value != "none" && SafePath::check(written, &mut self.report).is_some() {
            match policy_file::read(&self.spec_folder().join(&written.value)) {
                Ok(PolicyFile { policy, note }) => {
                    permissions.policy = Some(policy);
                    if let Some(note) = note {
                        self.report.warn(&written.location, format!("{written}: {note}"));
                    }
                }
                Err(cause) => {
                    let restriction = format!(
                        "the policy file {written} cannot be used ({cause}); correct it, or write a `builtin:` policy"
                    );
                    self.cannot_enforce(restriction, &written.location, &mut permissions);
                }
            }
        }
        permissions
    }
}

pub(super) fn policy_patterns(permissions: &Permissions) -> impl Iterator<Item = &String> {
    let rules =
        if let Some(Policy::Rules(rules)) = &permissions.policy { Some(rules) } else { None };
    rules.into_iter().flat_map(|rules| [&rules.allow, &rules.ask, &rules.deny]).flatten()
}
