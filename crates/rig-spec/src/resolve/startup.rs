//! Start-up blocks, sorted by how each item reaches the seat.

use std::path::Path;

use rig_model::{Guidance, Occasion, StartupStep};

use super::origin::Origin;
use super::resolver::Resolver;
use super::resources::skill_from_text;
use super::seat_content::SeatContent;
use crate::files::SKILL_FILE;
use crate::format::{
    Action, ActionKind, Delivery, FileKind, Name, Phase, SafePath, Startup, StartupFile,
};
use crate::problem::Located;

impl Resolver<'_> {
    pub(super) fn add_startup(
        &mut self,
        startup: &Startup,
        origin: &Origin,
        given: &mut SeatContent,
    ) {
        for file in &startup.files {
            self.add_file(file, origin, given);
        }
        for action in &startup.actions {
            self.add_action(action, origin, given);
        }
    }

    pub(super) fn add_culture(
        &mut self,
        path: &Located<SafePath>,
        origin: &Origin,
        given: &mut SeatContent,
    ) {
        let file = StartupFile {
            path: Some(path.location.attach_to(path.0.clone())),
            ..StartupFile::default()
        };
        self.add_file(&path.location.attach_to(file), origin, given);
    }

    pub(super) fn add_terminal_startup(
        &mut self,
        startup: &Startup,
        origin: &Origin,
        given: &mut SeatContent,
    ) {
        self.add_startup(startup, origin, given);
        let is_for_agents = !given.guidance.is_empty() || !given.resources.is_empty();
        if is_for_agents && let Some(file) = startup.files.first() {
            self.report.warn(
                &file.location,
                "guidance and skills in `files` have no effect on a terminal seat",
            );
            given.guidance.clear();
            given.resources.clear();
        }
    }

    fn add_file(
        &mut self,
        file: &Located<StartupFile>,
        origin: &Origin,
        given: &mut SeatContent,
    ) -> Option<()> {
        self.count_size(0, &file.location)?;
        if file.kind == Some(FileKind::ContextPack) {
            self.report.ignore(&file.location, "context_pack", "list the pack's files by `path`");
            return None;
        }
        let written = file
            .path
            .as_ref()
            .or_else(|| self.report.refuse(&file.location, "this start-up file needs `path`"))?;
        let path = origin.folder.join(SafePath::check(written, &mut self.report)?.0);
        if file.required == Some(false) && !path.exists() {
            self.report.warn(
                &written.location,
                format!("the optional file {} does not exist", path.display()),
            );
            return None;
        }
        let text = self.embed_text(&path, &written.location)?;
        let source = origin.label(written);
        let applies_on = occasions(file.applies_on.as_deref());
        match file
            .delivery_hint
            .filter(|hint| *hint != Delivery::Auto)
            .unwrap_or_else(|| delivery_of(written, &text))
        {
            Delivery::Skill => {
                given.resources.push(origin.resource(&skill_name(&path), skill_from_text(text)))
            }
            _ if text.trim().is_empty() => {}
            Delivery::Guidance => given.guidance.push(Guidance { source, text, applies_on }),
            Delivery::Typed | Delivery::Auto => {
                given.typed_files.push(StartupStep {
                    source,
                    text,
                    is_slash_command: false,
                    is_idempotent: true,
                    applies_on,
                });
            }
        }
        Some(())
    }

    fn add_action(
        &mut self,
        action: &Located<Action>,
        origin: &Origin,
        given: &mut SeatContent,
    ) -> Option<()> {
        let Action { r#type: Some(kind), value: Some(value), .. } = &action.value else {
            return None;
        };
        self.count_size(value.len(), &value.location)?;
        if *kind == ActionKind::Proof {
            self.report.ignore(
                &action.location,
                "startup_proof",
                "a seat is checked without sending it a prompt",
            );
            return None;
        }
        let step = StartupStep {
            source: origin.label("startup.actions"),
            text: value.to_string(),
            is_slash_command: *kind == ActionKind::SlashCommand,
            is_idempotent: action.idempotent.unwrap_or(true),
            applies_on: occasions(action.applies_on.as_deref()),
        };
        if !step.is_idempotent && step.applies_on.contains(&Occasion::Restore) {
            let message = "an action that is not idempotent cannot be sent again on restore; add `applies_on: [fresh_start]`";
            return self.report.refuse(&action.location, message);
        }
        match action.phase {
            Some(Phase::AfterReady) => given.after_ready.push(step),
            Some(Phase::AfterFiles) | None => given.after_files.push(step),
        }
        Some(())
    }
}

fn occasions(written: Option<&[Occasion]>) -> Vec<Occasion> {
    Occasion::ALL
        .iter()
        .copied()
        .filter(|occasion| written.is_none_or(|listed| listed.contains(occasion)))
        .collect()
}

fn delivery_of(path: &str, text: &str) -> Delivery {
    if path.ends_with(SKILL_FILE) || text.starts_with("# SKILL") {
        Delivery::Skill
    } else if path.to_lowercase().ends_with(".md") {
        Delivery::Guidance
    } else {
        Delivery::Typed
    }
}

/// `review/SKILL.md` and `review.md` are both the skill `review`.
fn skill_name(path: &Path) -> String {
    let name = if path.ends_with(SKILL_FILE) {
        path.parent().and_then(Path::file_name)
    } else {
        path.file_stem()
    };
    Name::from_text(&name.unwrap_or_default().to_string_lossy())
}
