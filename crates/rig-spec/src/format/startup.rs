//! The `startup` block, which an agent, a profile, a rig, a pod and a member may each have.

use rig_model::Occasion;

use super::block::block;
use super::values::{Text, choices};
use crate::problem::Located;

block! {
    Startup as "startup" {
        /// Files that the seat is given.
        files: Vec<Located<StartupFile>>,
        /// What is sent to the seat once it is ready.
        actions: Vec<Located<Action>>,
    }
}

block! {
    StartupFile as "start-up file" {
        /// Relative to the file that names it.
        path: Option<Text>,
        /// How it reaches the seat. The default, `auto`, goes by its name.
        delivery_hint: Option<Delivery>,
        /// Whether it is an error for the file to be missing. The default is true.
        required: Option<bool>,
        /// The launches that it is for. The default is both.
        applies_on: Option<Vec<Occasion>>,
        /// `file`. A `context_pack` has no effect.
        kind: Option<FileKind>,
        /// The name of a context pack.
        name: Option<Text>,
        /// The version of a context pack.
        version: Option<Text>,
    }
    ignores {
        orientation: "the file is delivered by its `delivery_hint`",
    }
}

block! {
    Action as "action" requires [r#type, value] {
        /// `send_text` or `slash_command`. A `startup_proof` has no effect.
        r#type: Option<ActionKind>,
        /// The text or command.
        value: Option<Text>,
        /// Whether it is safe to send again. The default is true.
        idempotent: Option<bool>,
        /// `after_files`, the default, goes before `after_ready`.
        phase: Option<Phase>,
        /// The launches that it is for. The default is both.
        applies_on: Option<Vec<Occasion>>,
    }
}

rig_model::words! {
    pub(crate) enum Delivery { Auto = "auto", Guidance = "guidance_merge", Skill = "skill_install", Typed = "send_text" }
}

rig_model::words! {
    pub(crate) enum FileKind { File = "file", ContextPack = "context_pack" }
}

rig_model::words! {
    pub(crate) enum ActionKind { SendText = "send_text", SlashCommand = "slash_command", Proof = "startup_proof" }
}

rig_model::words! {
    pub(crate) enum Phase { AfterFiles = "after_files", AfterReady = "after_ready" }
}

choices!(Delivery, FileKind, ActionKind, Phase);
