//! `state`.

use rig_api::{Collected, Forgotten, Rebuilt, StateCheck, StateFinding, StateUsage, byte_size};
use rig_model::{ConversationId, counted};

use crate::context::{CommandResult, Context};
use crate::output::{Cell, Page, Show, Table, Tone};

/// Measure, check, rebuild and thin out what rig stores
#[derive(Debug, clap::Subcommand)]
#[command(after_help = "Examples:\n  rig state status\n  rig state check")]
pub(crate) enum Command {
    /// Show the size of each class of state, and the bounds on it
    #[command(after_help = "Examples:\n  rig state status")]
    Status,
    /// Read the database, snapshots and vault, and list what is wrong
    #[command(after_help = "It exits with 1 if it finds anything.\n\nExamples:\n  rig state check")]
    Check,
    /// Make indexes again from the vault, and recover a corrupt or missing database
    #[command(after_help = "Examples:\n  rig state rebuild")]
    Rebuild,
    /// Remove all that is beyond the retention bounds
    #[command(after_help = "Examples:\n  rig state gc")]
    Gc,
    /// Remove a conversation from the vault, packets, receipts and backups, for good
    #[command(after_help = "\
The runtime's own transcript stays, and so does mail.

Examples:
  rig state forget 0b5e2c1a-7f3d-4e8a-9c21-6d4f0a1b2c3d")]
    Forget {
        /// The conversation's resume token
        token: ConversationId,
    },
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> CommandResult {
        match self {
            Self::Status => context.reply(&context.call(rig_api::MeasureState)?),
            Self::Check => context.reply(&context.call(rig_api::CheckState)?),
            Self::Rebuild => context.reply(&context.call(rig_api::RebuildState)?),
            Self::Gc => context.reply(&context.call(rig_api::CollectGarbage)?),
            Self::Forget { token } => {
                context.reply(&context.call(rig_api::Forget { conversation: token })?)
            }
        }
    }
}

impl Show for StateUsage {
    fn show(&self, page: &mut Page) {
        let bounds = &self.bounds;
        let mut table = Table::new(["CLASS", "PART", "SIZE", "KEEPS"]);
        for part in &self.parts {
            let keeps = match part.name.as_str() {
                "database" => Some(format!(
                    "{} snapshots of each kind per rig, {} events",
                    bounds.snapshots, bounds.events
                )),
                "vault" => Some(format!(
                    "each occupant, and {} former conversations per seat",
                    bounds.former_conversations
                )),
                "receipts" => Some(format!("{} attempts per rig", bounds.attempts)),
                "backups" => Some(format!("the newest {}", bounds.backups)),
                "set_aside" => {
                    Some(format!("{} per conversation, and of the database", bounds.set_aside))
                }
                _ => None,
            };
            table.row([
                Cell::plain(part.class),
                Cell::plain(&part.name),
                byte_size(part.bytes).into(),
                Cell::maybe(keeps.map(Cell::from)),
            ]);
        }
        page.table(table);
        page.gap();
        page.line(format!("{} in {}", byte_size(self.total_bytes), self.home.display()));
        page.line(format!("Set the bounds under [retention] in {}", self.config_file.display()));
    }
}

fn show_findings(findings: &[StateFinding], page: &mut Page) {
    for finding in findings {
        page.cells([Cell::toned(&finding.code, Tone::Bad), format!(": {}", finding.detail).into()]);
        page.line(format!("  {}", finding.remedy));
    }
}

impl Show for StateCheck {
    fn show(&self, page: &mut Page) {
        show_findings(&self.findings, page);
        if self.sound {
            let (snapshots, conversations) = (
                counted(self.snapshot_count, "snapshot"),
                counted(self.conversation_count, "conversation"),
            );
            page.cells([
                Cell::toned("sound", Tone::Good),
                format!(": the database, {snapshots} and {conversations}").into(),
            ]);
        }
    }

    fn needs_a_person(&self) -> bool {
        !self.sound
    }
}

impl Show for Rebuilt {
    fn show(&self, page: &mut Page) {
        if let Some(recovery) = &self.recovery {
            let rigs = counted(recovery.rigs.len(), "rig");
            page.cells([
                Cell::toned("Recovered", Tone::Notable),
                format!(" the database, with {rigs}: {}", recovery.cause).into(),
            ]);
            recovery
                .kept_aside
                .iter()
                .for_each(|it| page.line(format!("The broken one is in {}", it.display())));
            if !recovery.missing.is_empty() {
                page.gap();
                page.cells([Cell::toned("Not recovered:", Tone::Warning)]);
            }
            recovery.missing.iter().for_each(|it| page.line(format!("  {it}")));
            page.gap();
            page.next("rig start", "check the seats that run, and restore the others");
        }
        page.line(format!(
            "Rebuilt the index of {}.",
            counted(self.conversation_count, "conversation")
        ));
        show_findings(&self.findings, page);
    }

    fn needs_a_person(&self) -> bool {
        !self.findings.is_empty()
    }
}

impl Show for Collected {
    fn show(&self, page: &mut Page) {
        let removed = &self.removed;
        let counts = [
            (removed.snapshots, "snapshot"),
            (removed.attempts, "attempt"),
            (removed.backups, "backup"),
            (removed.events, "event"),
            (removed.definitions, "seat definition"),
            (removed.set_aside, "set-aside file"),
            (removed.former_conversations, "former conversation"),
        ];
        let listed: Vec<_> = counts
            .into_iter()
            .filter(|it| it.0 > 0)
            .map(|(count, noun)| counted(count, noun))
            .collect();
        let what = if listed.is_empty() {
            "Nothing was beyond its bound".to_owned()
        } else {
            format!("Removed {}", listed.join(", "))
        };
        page.line(format!("{what}; {} freed.", byte_size(self.freed_bytes)));
    }
}

impl Show for Forgotten {
    fn show(&self, page: &mut Page) {
        page.warnings(&self.warnings);
        let receipts = counted(self.receipt_count, "receipt");
        page.line(format!(
            "Forgot {}: it is gone from the vault, {receipts} and the backups.",
            self.resume_token
        ));
        for file in &self.remaining_files {
            page.line(format!("The runtime's own file remains: {}", file.display()));
        }
        for seat in &self.occupant_of {
            let seat = page.seat(seat);
            page.line(format!(
                "It is still the occupant of {seat}: `rig up` resumes and copies it again if the runtime has it, and else asks."
            ));
        }
    }
}
