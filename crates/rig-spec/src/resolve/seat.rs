//! One member, laid over its profile and its agent's defaults.

use std::path::Path;

use rig_model::{Content, Env, Permissions, RestorePolicy, Seat, SeatId};

use super::agents::Role;
use super::permissions::policy_patterns;
use super::startup::Material;
use super::{CLAUDE_CODE, Origin, Resolver};
use crate::RuntimeInfo;
use crate::conflicts::settle;
use crate::format::{Member, Name, Pod, Preferences, RigFile, Text};
use crate::front_matter::FrontMatter;
use crate::problem::At;

const TERMINAL: &str = "terminal";
const TERMINAL_REF: &str = "builtin:terminal";
const NO_PROFILE: &str = "none";

/// What the rig gives to each of its seats.
pub(super) struct Shared<'a> {
    pub rig: &'a RigFile,
    pub origin: Origin,
    pub env: Env,
    pub policy: Permissions,
}

impl<'a> Resolver<'a> {
    /// Checks the member even when it has no usable id.
    pub(super) fn seat(
        &mut self,
        id: Option<SeatId>,
        member: &At<Member>,
        pod: &Pod,
        shared: &Shared,
    ) -> Option<Seat> {
        self.room()?;
        let role = self.role_of(member);
        let preferences: Vec<&Preferences> = role.iter().flat_map(Role::preferences).collect();
        let preferred = |own: &Option<Text>, key: fn(&Preferences) -> &Option<Text>| {
            own.as_ref()
                .or_else(|| preferences.iter().find_map(|layer| key(layer).as_ref()))
                .cloned()
        };
        let runtime = self.runtime_of(member, preferred(&member.runtime, |layer| &layer.runtime));
        let cwd = self.seat_folder(member.cwd.as_ref()).unwrap_or_default();
        let mut env = shared.env.clone();
        env.overlay(&self.env(&member.env));
        let mut model = self.option_value(preferred(&member.model, |layer| &layer.model));
        let effort = self.option_value(preferred(&member.effort, |layer| &layer.effort));
        let restore_policy = self
            .narrowed(role.iter().flat_map(Role::restore_policies).chain(&member.restore_policy));

        let (mut material, mut permissions) = (Material::default(), Permissions::default());
        if runtime.is_some_and(|runtime| !runtime.is_agent) {
            self.check_terminal(member);
            self.add_terminal_startup(&member.startup, &shared.origin, &mut material);
            model = None;
        } else {
            let runtime = runtime.map(|runtime| runtime.name);
            if let Some((command, runtime)) = member.command.as_ref().zip(runtime) {
                let help = "write `runtime: terminal`, or give the agent `args`";
                self.report.error(
                    &command.place,
                    format!("`command` is for terminal seats, and this one runs {runtime}; {help}"),
                );
            }
            permissions = self.permissions(member, runtime, &shared.policy);
            if let Some(role) = &role {
                self.add_role(role, runtime, &cwd, &mut material);
            }
            if let Some(culture) = &shared.rig.culture_file {
                self.add_culture(culture, &shared.origin, &mut material);
            }
            for layer in [&shared.rig.startup, &pod.startup, &member.startup] {
                self.add_startup(layer, &shared.origin, &mut material);
            }
            let declared_model =
                self.add_agent_file(member, &shared.origin, &mut material, &mut permissions);
            model = model.or(declared_model);
            self.add_own_keys(member, &shared.origin, &mut material);
        }
        let inherited = env
            .0
            .keys()
            .chain(env.0.values())
            .chain(&model)
            .chain(&effort)
            .chain(policy_patterns(&permissions));
        self.embed(inherited.map(|text| size_of::<String>() + text.len()).sum(), &member.place)?;

        let plain = Seat::new(id?, runtime?.name, cwd);
        Some(Seat {
            label: member.label.as_ref().map(Text::to_string),
            model,
            effort: effort.filter(|_| runtime.is_some_and(|runtime| runtime.is_agent)),
            args: member.args.iter().map(Text::to_string).collect(),
            env,
            command: member
                .command
                .as_ref()
                .map(Text::to_string)
                .filter(|command| !command.trim().is_empty()),
            restore_policy,
            restart: member.restart.unwrap_or(plain.restart),
            worktree: member.worktree,
            manages_seats: member.manages_seats,
            reaches: member.reaches.iter().map(|Name(rig)| rig.clone()).collect(),
            guidance: material.guidance,
            resources: settle(material.resources),
            permissions,
            startup: [material.typed_files, material.after_files, material.after_ready].concat(),
            ..plain
        })
    }

    fn role_of(&mut self, member: &Member) -> Option<Role> {
        let Some(reference) =
            member.agent_ref.as_ref().filter(|reference| reference.value != TERMINAL_REF)
        else {
            let profile = member
                .profile
                .as_ref()
                .filter(|profile| ![NO_PROFILE, "default"].contains(&profile.as_str()))?;
            return self.report.refuse(
                &profile.place,
                format!("the profile `{profile}` needs an `agent_ref` to be found in"),
            );
        };
        let base = self.spec_folder().to_owned();
        let agent = self.agent(reference, &base)?;
        self.role(agent, member.profile.as_ref(), &reference.place)
    }

    fn runtime_of(
        &mut self,
        member: &At<Member>,
        written: Option<Text>,
    ) -> Option<RuntimeInfo<'a>> {
        let reference = member.agent_ref.as_ref();
        let default = if reference.is_some_and(|reference| reference.value == TERMINAL_REF) {
            TERMINAL
        } else {
            CLAUDE_CODE
        };
        let runtime =
            self.runtime(&written.unwrap_or_else(|| member.place.holding(default.to_owned())))?;
        if let Some(reference) =
            reference.filter(|reference| (reference.value == TERMINAL_REF) == runtime.is_agent)
        {
            let message = format!(
                "`{reference}` does not go with `runtime: {}`; remove one of them",
                runtime.name
            );
            self.report.error(&reference.place, message);
        }
        Some(runtime)
    }

    /// Text that follows one of the runtime's flags, and must not read as a flag itself.
    fn option_value(&mut self, written: Option<Text>) -> Option<String> {
        let written = written.filter(|text| !text.trim().is_empty())?;
        if written.starts_with('-') {
            return self.report.refuse(
                &written.place,
                format!("`{written}` looks like a flag; flags go in `args`"),
            );
        }
        Some(written.trim().to_owned())
    }

    pub(super) fn narrowed<'p>(
        &mut self,
        layers: impl Iterator<Item = &'p At<RestorePolicy>>,
    ) -> RestorePolicy {
        layers.fold(RestorePolicy::ResumeIfPossible, |inherited, layer| {
            if layer.value < inherited {
                let message = format!("`{layer}` would keep more than the agent's `{inherited}`; a restore policy may only narrow");
                self.report.error(&layer.place, message);
            }
            inherited.max(layer.value)
        })
    }

    fn check_terminal(&mut self, member: &Member) {
        macro_rules! given {
            ($($key:ident),+) => {
                [$(member.$key.iter().next().map(|value| (stringify!($key), &value.place))),+].into_iter().flatten()
            };
        }
        let for_agents = given!(
            instructions,
            args,
            permission_policy,
            claude_permissions,
            claude_mcp,
            codex_permissions,
            codex_config_profile,
            agent_file,
            append_system_prompt_file,
            plugin_dirs,
            claude_token,
            launch_wrapper,
            process_limits
        );
        for (key, place) in for_agents {
            self.report.error(
                place,
                format!("`{key}` is for agent seats; a terminal seat only runs its `command`"),
            );
        }
        for (key, place) in given!(model, effort) {
            self.report.warn(place, format!("`{key}` has no effect on a terminal seat"));
        }
    }

    /// Adds the text of an `agent_file`, and returns the model that it declares.
    fn add_agent_file(
        &mut self,
        member: &Member,
        origin: &Origin,
        material: &mut Material,
        permissions: &mut Permissions,
    ) -> Option<String> {
        let written = member.agent_file.as_ref()?;
        let text = self.located_text(written, &origin.folder)?;
        let matter = FrontMatter::of(&text);
        for key in ["tools", "disallowedTools", "permissionMode", "hooks"]
            .into_iter()
            .filter(|key| matter.get(key).is_some())
        {
            let restriction = format!(
                "`{key}` in {written} cannot be enforced; remove it, and write `claude_permissions`"
            );
            self.cannot_enforce(restriction, &written.place, permissions);
        }
        material.guidance.push(origin.guidance(written, matter.body.to_owned()));
        self.option_value(
            matter
                .get("model")
                .filter(|model| model != "inherit")
                .map(|model| written.place.holding(model)),
        )
    }

    fn add_own_keys(&mut self, member: &Member, origin: &Origin, material: &mut Material) {
        if let Some(written) = &member.append_system_prompt_file {
            let text = self.located_text(written, &origin.folder);
            material.guidance.extend(text.map(|text| origin.guidance(written, text)));
        }
        if let Some(text) = member.instructions.as_ref().filter(|text| !text.trim().is_empty()) {
            let text = self.embed(text.len(), &text.place).map(|()| text.to_string());
            material.guidance.extend(text.map(|text| origin.guidance("instructions", text)));
        }
        for written in &member.plugin_dirs {
            let Some(folder) = self.locate(written, &origin.folder) else { continue };
            let name = Name::from_text(&folder.file_name().unwrap_or_default().to_string_lossy());
            let files = self.embed_folder(&folder, &written.place);
            material
                .resources
                .extend(files.map(|files| origin.resource(&name, Content::Plugin { files })));
        }
    }

    fn located_text(&mut self, written: &Text, base: &Path) -> Option<String> {
        let path = self.locate(written, base)?;
        self.embed_text(&path, &written.place)
    }
}
