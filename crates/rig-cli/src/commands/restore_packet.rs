//! `restore-packet`.

use std::path::PathBuf;

use rig_api::{PacketNotes, PacketSource, ReadPacket, SeatRef, ValidatePacket};
use rig_model::packet::{PacketRuntime, Summary};
use rig_model::{Severity, Validation};

use crate::context::{CommandResult, Context};
use crate::output::{Cell, Page, Show, Table, Tone};

/// What is known of a conversation, for an agent that does not have its memory
#[derive(Debug, clap::Subcommand)]
#[command(
    after_help = "Examples:\n  rig restore-packet write --source-session dev.impl --target ./handover\n  rig restore-packet read ./handover"
)]
pub(crate) enum Command {
    Write(Box<Write>),
    /// Print a packet's summary
    #[command(after_help = "Examples:\n  rig restore-packet read ./handover --json")]
    Read {
        /// The packet's folder
        #[arg(value_name = "DIR")]
        packet: PathBuf,
    },
    /// Check a packet against its schema
    #[command(after_help = "Examples:\n  rig restore-packet validate ./handover")]
    Validate {
        /// The packet's folder
        #[arg(value_name = "DIR")]
        packet: PathBuf,
    },
}

/// Write a packet for a seat, or for a transcript file
#[derive(Debug, clap::Args)]
#[command(
    group = clap::ArgGroup::new("source").required(true),
    after_help = "Examples:\n  rig restore-packet write --source-session dev.impl --target ./handover --full-transcript"
)]
pub(crate) struct Write {
    /// The folder to create
    #[arg(long, value_name = "DIR")]
    target: PathBuf,
    /// The seat whose conversation it describes
    #[arg(long, value_name = "SEAT", group = "source")]
    source_session: Option<String>,
    /// A transcript of any supported runtime
    #[arg(long, value_name = "FILE", group = "source")]
    source_jsonl: Option<PathBuf>,
    /// Also write transcript.md, with every message
    #[arg(long)]
    full_transcript: bool,
    /// The rig that is to take the work over
    #[arg(long, value_name = "NAME")]
    target_rig: Option<String>,
    /// The runtime that is to take it over
    #[arg(long, value_name = "RUNTIME")]
    target_runtime: Option<PacketRuntime>,
    /// Where the reader's role is written
    #[arg(long, value_name = "TEXT")]
    role_pointer: Option<String>,
    /// What the work is [default: made from the last messages]
    #[arg(long, value_name = "TEXT")]
    current_work_summary: Option<String>,
    /// Who goes on with it
    #[arg(long, value_name = "TEXT")]
    next_owner: Option<String>,
    /// What the reader may and may not do
    #[arg(long, value_name = "TEXT")]
    authority_boundaries: Option<String>,
    /// Something that the reader should know
    #[arg(long, value_name = "TEXT")]
    caveat: Vec<String>,
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> CommandResult {
        match self {
            Self::Write(write) => write.run(context),
            Self::Read { packet } => context.reply(&context.call(ReadPacket { folder: packet })?),
            Self::Validate { packet } => {
                context.reply(&context.call(ValidatePacket { folder: packet })?)
            }
        }
    }
}

impl Write {
    fn run(self, context: &Context) -> CommandResult {
        let source = match self.source_session {
            Some(seat) => PacketSource::Seat(SeatRef::typed(seat)),
            None => PacketSource::File(self.source_jsonl.unwrap_or_default()),
        };
        let notes = PacketNotes {
            target_rig: self.target_rig,
            target_runtime: self.target_runtime,
            role_pointer: self.role_pointer,
            current_work_summary: self.current_work_summary,
            next_owner: self.next_owner,
            authority_boundaries: self.authority_boundaries,
            caveats: self.caveat,
        };
        context.reply(&context.call(rig_api::WritePacket {
            source,
            target: self.target,
            with_transcript: self.full_transcript,
            notes,
        })?)
    }
}

impl Show for Summary {
    fn show(&self, page: &mut Page) {
        let mut table = Table::new(["PACKET", ""]);
        let mut row = |name: &str, value: String| table.row([name.into(), value.into()]);
        row(
            "source",
            format!(
                "{} ({}) in {}",
                page.seat(&self.source_session_id),
                self.source_runtime,
                self.source_cwd
            ),
        );
        row(
            "target",
            format!("{} ({}), owner {}", self.target_rig, self.target_runtime, self.next_owner),
        );
        row("written", self.generated_at.clone());
        row("work", self.current_work_summary.clone());
        row("messages", self.bounded_latest_transcript.message_count.to_string());
        self.touched_files.top_paths.iter().for_each(|file| row("touched", file.path.clone()));
        self.durable_pointers.queue_pointers.iter().for_each(|item| row("open item", item.clone()));
        self.caveats.iter().for_each(|caveat| row("caveat", caveat.clone()));
        page.table(table);
    }
}

impl Show for Validation {
    fn show(&self, page: &mut Page) {
        for error in &self.errors {
            let tone = if error.severity == Severity::Error { Tone::Bad } else { Tone::Warning };
            page.cells([
                Cell::toned(error.severity, tone),
                format!(": {}: {}", error.field, error.rule).into(),
            ]);
        }
        page.line(if self.valid { "The packet is valid." } else { "The packet is not valid." });
    }

    fn needs_a_person(&self) -> bool {
        !self.valid
    }
}
