//! Start-up blocks, sorted by how each item reaches the seat.

use std::path::Path;

use rig_model::{Guidance, Occasion, Resource, StartupStep};

use super::content::skill_from_text;
use super::{Origin, Resolver};
use crate::conflicts::SKILL_FILE;
use crate::format::{
    Action, ActionKind, Delivery, FileKind, Name, Phase, SafePath, Startup, StartupFile,
};
use crate::problem::At;

/// What a seat is given, gathered layer by layer.
#[derive(Default)]
pub(super) struct Material {
    pub guidance: Vec<Guidance>,
    pub resources: Vec<Resource>,
    pub typed_files: Vec<StartupStep>,
    pub after_files: Vec<StartupStep>,
    pub after_ready: Vec<StartupStep>,
}

impl Resolver<'_> {
    pub(super) fn add_startup(
        &mut self,
        startup: &Startup,
        origin: &Origin,
        material: &mut Material,
    ) {
        for file in &startup.files {
            self.add_file(file, origin, material);
        }
        for action in &startup.actions {
            self.add_action(action, origin, material);
        }
    }

    pub(super) fn add_culture(
        &mut self,
        path: &At<SafePath>,
        origin: &Origin,
        material: &mut Material,
    ) {
        let file = StartupFile {
            path: Some(path.place.holding(path.0.clone())),
            ..StartupFile::default()
        };
        self.add_file(&path.place.holding(file), origin, material);
    }

    pub(super) fn add_terminal_startup(
        &mut self,
        startup: &Startup,
        origin: &Origin,
        material: &mut Material,
    ) {
        self.add_startup(startup, origin, material);
        if let Some(file) = startup
            .files
            .first()
            .filter(|_| !material.guidance.is_empty() || !material.resources.is_empty())
        {
            self.report.warn(
                &file.place,
                "guidance and skills in `files` have no effect on a terminal seat",
            );
            material.guidance.clear();
            material.resources.clear();
        }
    }

    fn add_file(
        &mut self,
        file: &At<StartupFile>,
        origin: &Origin,
        material: &mut Material,
    ) -> Option<()> {
        self.embed(0, &file.place)?;
        if file.kind == Some(FileKind::ContextPack) {
            self.report.ignore(&file.place, "context_pack", "list the pack's files by `path`");
            return None;
        }
        let written = file
            .path
            .as_ref()
            .or_else(|| self.report.refuse(&file.place, "this start-up file needs `path`"))?;
        let path = origin.folder.join(SafePath::check(written, &mut self.report)?.0);
        if file.required == Some(false) && !path.exists() {
            self.report.warn(
                &written.place,
                format!("the optional file {} does not exist", path.display()),
            );
            return None;
        }
        let text = self.embed_text(&path, &written.place)?;
        let (source, applies_on) = (origin.label(written), occasions(file.applies_on.as_deref()));
        match file
            .delivery_hint
            .filter(|hint| *hint != Delivery::Auto)
            .unwrap_or_else(|| delivery_of(written, &text))
        {
            Delivery::Skill => {
                material.resources.push(origin.resource(&skill_name(&path), skill_from_text(text)))
            }
            _ if text.trim().is_empty() => {}
            Delivery::Guidance => material.guidance.push(Guidance { source, text, applies_on }),
            Delivery::Typed | Delivery::Auto => {
                material.typed_files.push(StartupStep {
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
        action: &At<Action>,
        origin: &Origin,
        material: &mut Material,
    ) -> Option<()> {
        let (kind, value) = (action.r#type?, action.value.value.as_ref()?);
        self.embed(value.len(), &value.place)?;
        if kind == ActionKind::Proof {
            self.report.ignore(
                &action.place,
                "startup_proof",
                "a seat is checked without sending it a prompt",
            );
            return None;
        }
        let step = StartupStep {
            source: origin.label("startup.actions"),
            text: value.to_string(),
            is_slash_command: kind == ActionKind::SlashCommand,
            is_idempotent: action.idempotent.unwrap_or(true),
            applies_on: occasions(action.applies_on.as_deref()),
        };
        if !step.is_idempotent && step.applies_on.contains(&Occasion::Restore) {
            let message = "an action that is not idempotent cannot be sent again on restore; add `applies_on: [fresh_start]`";
            return self.report.refuse(&action.place, message);
        }
        match action.phase {
            Some(Phase::AfterReady) => material.after_ready.push(step),
            Some(Phase::AfterFiles) | None => material.after_files.push(step),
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
