//! `doctor`.

use std::path::Path;

use rig_api::{Diagnosis, DoctorResult};
use rig_model::counted;

use crate::args::current_folder;
use crate::context::{CommandResult, Context};
use crate::output::{Cell, Page, Show, Table, Tone, Toned};

/// Check tmux, the agents, their logins, this project's spec and rig's own state. It changes nothing
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  rig doctor           Each finding with its remedy; exit status 1 if one needs you
  rig doctor --json")]
pub(crate) struct Doctor {}

impl Doctor {
    pub(crate) fn run(self, context: &Context) -> CommandResult {
        let here = current_folder()?;
        let spec = context.call(rig_api::FindSpec)?.map(|spec| here.join(spec));
        let folder = spec.as_deref().and_then(Path::parent).unwrap_or(&here).to_owned();
        context.reply(&context.call(rig_api::Doctor { folder })?)
    }
}

impl Toned for DoctorResult {
    fn tone(&self) -> Tone {
        match self {
            Self::Ok => Tone::Good,
            Self::Note => Tone::Notable,
            Self::Unknown => Tone::Warning,
            Self::Problem => Tone::Bad,
        }
    }
}

impl Show for Diagnosis {
    fn show(&self, page: &mut Page) {
        let mut table = Table::new(["CHECK", "RESULT", "DETAIL"]);
        for finding in &self.checks {
            let detail = match &finding.remedy {
                Some(remedy) => Cell::plain(format!("{}\n{remedy}", finding.detail)),
                None => Cell::toned(&finding.detail, Tone::Quiet),
            };
            table.row([Cell::plain(&finding.check), Cell::word(finding.result), detail]);
        }
        page.table(table);
        page.gap();
        match self.checks.iter().filter(|finding| finding.result == DoctorResult::Problem).count() {
            0 => {
                page.line("Found no problem.");
                page.next(&self.next_command, "for a team in this folder");
            }
            problems => {
                page.line(format!("Found {}.", counted(problems, "problem")));
                page.next("rig doctor", "check again, after the steps above");
            }
        }
    }

    fn needs_a_person(&self) -> bool {
        !self.healthy
    }
}
