//! `secret`.

use rig_api::{ChangedSecret, PrepareSecret, RemoveSecret, Secret, SecretsReset};
use rig_model::counted;
use serde::Serialize;

use crate::args::secret::read_secret;
use crate::context::{CommandResult, Context};
use crate::output::{Cell, Page, Show, Table, ago};

/// Keep encrypted values that a spec names as ${secret:NAME}
#[derive(Debug, clap::Subcommand)]
#[command(after_help = "Examples:\n  rig secret set GITHUB_TOKEN\n  rig secret list")]
pub(crate) enum Command {
    /// Store a value of up to 64 KiB, read from stdin
    #[command(after_help = "Examples:\n  rig secret set GITHUB_TOKEN\n  \
        gh auth token | rig secret set GITHUB_TOKEN")]
    Set {
        /// The name by which specs and the config file ask for it
        name: String,
    },
    /// List the secrets' names, and the seats that use them
    #[command(after_help = "Examples:\n  rig secret list")]
    List,
    /// Forget a secret
    #[command(after_help = "Examples:\n  rig secret rm GITHUB_TOKEN")]
    Rm {
        /// Its name
        name: String,
    },
    /// After the key is lost, forget the secrets and launch environments that it sealed
    #[command(after_help = "Examples:\n  rig secret reset")]
    Reset {
        /// Forget them even though the key still works
        #[arg(long)]
        force: bool,
    },
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> CommandResult {
        match self {
            Self::Set { name } => {
                context.call(PrepareSecret { name: name.clone() })?;
                let value = read_secret(&name)?;
                context.reply(&context.call(rig_api::SetSecret { name, value })?)
            }
            Self::List => context.reply(&context.call(rig_api::ListSecrets)?),
            Self::Rm { name } => context.reply(&Removed(context.call(RemoveSecret { name })?)),
            Self::Reset { force } => context.reply(&context.call(rig_api::ResetSecrets { force })?),
        }
    }
}

#[derive(Serialize)]
struct Removed(ChangedSecret);

impl Show for ChangedSecret {
    fn show(&self, page: &mut Page) {
        let Self { name, existed, used_by, warnings } = self;
        page.warnings(warnings);
        page.line(format!("{name} is {}.", if *existed { "replaced" } else { "set" }));
        if used_by.is_empty() {
            page.line(format!("Use it in a spec as `env: {{KEY: \"${{secret:{name}}}\"}}`."));
        } else {
            page.line(format!("These get it at their next launch: {}.", page.seats(used_by)));
        }
    }
}

impl Show for Removed {
    fn show(&self, page: &mut Page) {
        let ChangedSecret { name, used_by, warnings, .. } = &self.0;
        page.warnings(warnings);
        page.line(format!("{name} is removed."));
        if !used_by.is_empty() {
            page.line(format!("These cannot be launched without it: {}.", page.seats(used_by)));
            page.next(format!("rig secret set {name}"), "set it again");
        }
    }
}

impl Show for Vec<Secret> {
    fn show(&self, page: &mut Page) {
        if self.is_empty() {
            page.line("No secret is set.");
            return page.next("rig secret set NAME", "set one");
        }
        let mut table = Table::new(["NAME", "SET", "USED BY"]);
        for Secret { name, set_at, used_by } in self {
            let users = (!used_by.is_empty()).then(|| page.seats(used_by).into());
            table.row([Cell::plain(name), ago(*set_at).into(), Cell::maybe(users)]);
        }
        page.table(table);
    }
}

impl Show for SecretsReset {
    fn show(&self, page: &mut Page) {
        page.warnings(&self.warnings);
        let secrets = counted(self.forgotten.len(), "secret");
        page.line(format!(
            "Forgot {secrets} and every launch environment. No conversation is lost."
        ));
        for name in &self.forgotten {
            page.next(format!("rig secret set {name}"), "set it again");
        }
        page.next("rig up", "store the environment anew, with any --env that it had");
    }
}
