//! Opens panes for seats. A session's name is unique in its server, so no seat gets two.

use rig_model::{Address, LaunchId};
use tmux_interface::{ClearHistory, NewSession, RenameSession, RespawnPane, SelectPane};

use super::client::{self, Chain, print, set_pane_option, with_params};
use super::error::TmuxError;
use super::pane::{self, Pane, PaneId};
use super::server::Tmux;
use super::settings;

/// The server answers nobody while it runs a script, so a long one is sent in parts.
const BATCH: usize = 64;

#[derive(Debug, Clone)]
pub struct NewPane {
    pub address: Address,
    pub launch: LaunchId,
    /// Run as it stands, by no shell, in `/`, with next to no environment.
    pub argv: Vec<String>,
    /// The seat's dead pane, which is used again so that whoever watches it stays attached.
    pub replaces: Option<PaneId>,
}

impl Tmux {
    /// Returns one result for each request, in order. Never ends a live pane.
    pub fn open(&self, wanted: &[NewPane]) -> Vec<Result<Pane, TmuxError>> {
        let mut results = Vec::with_capacity(wanted.len());
        for batch in wanted.chunks(BATCH) {
            match self.open_batch(batch) {
                Ok(opened) => results.extend(opened),
                Err(error) => {
                    results.resize(wanted.len(), Err(error));
                    break;
                }
            }
        }
        results
    }

    fn open_batch(&self, batch: &[NewPane]) -> Result<Vec<Result<Pane, TmuxError>>, TmuxError> {
        let chains = batch.iter().map(|new| new.chain(new.replaces));
        let mut results = self.run_open_script(batch, chains.collect())?;
        if results.iter().any(Result::is_err)
            && let Ok(panes) = self.panes()
        {
            for (new, result) in batch.iter().zip(&mut results).filter(|(_, it)| it.is_err()) {
                *result = self.retry_open(new, &panes);
            }
        }
        Ok(results)
    }

    /// A second try, for a seat whose session was not as the caller thought.
    fn retry_open(&self, new: &NewPane, panes: &[Pane]) -> Result<Pane, TmuxError> {
        let seat = new.address.session_name();
        let chain = match panes.iter().find(|pane| pane.seat == seat) {
            Some(pane) if pane.launch == new.launch.as_str() => return Ok(pane.clone()),
            Some(pane) if !pane.is_dead => {
                return Err(TmuxError::SeatIsRunning(new.address.to_string()));
            }
            Some(pane) => new.chain(Some(pane.id)),
            None => {
                // Panes that were split off by hand keep a session, and its name, alive.
                let rename = RenameSession::new().target_session(format!("={}", new.session()));
                let aside = format!("{} (before {})", new.session(), new.launch);
                let _ = client::run(&self.socket, &[vec![with_params(rename.build(), [aside])]]);
                new.chain(None)
            }
        };
        self.run_open_script(std::slice::from_ref(new), vec![chain])?.remove(0)
    }

    fn run_open_script(
        &self,
        batch: &[NewPane],
        chains: Vec<Chain>,
    ) -> Result<Vec<Result<Pane, TmuxError>>, TmuxError> {
        let reply = client::start_and_run(&self.socket, &[settings::script(), chains].concat())?;
        let opened: Vec<_> = reply.text.lines().filter_map(Pane::parse).collect();
        let result = |new: &NewPane| {
            let seat = new.address.session_name();
            let pane = opened.iter().find(|it| it.launch == new.launch.as_str() && it.seat == seat);
            pane.cloned().ok_or_else(|| TmuxError::Failed(reply.stderr.clone()))
        };
        Ok(batch.iter().map(result).collect())
    }
}

/// A name that tmux will not rewrite, and that no other name shares: none holds `,` or `+`.
pub(super) fn session_name(name: &str) -> String {
    let spell = |c| match c {
        // tmux would turn it into `_`.
        '.' => ",".to_owned(),
        // tmux escapes letters that are newer than the C library. These scripts are old enough.
        ..='ӿ' | 'ぁ'..='ヿ' | '一'..='龥' | '가'..='힣' => c.to_string(),
        _ => format!("+{:x}+", u32::from(c)),
    };
    name.chars().map(spell).collect()
}

impl NewPane {
    fn session(&self) -> String {
        session_name(&self.address.session_name())
    }

    fn chain(&self, dead_pane: Option<PaneId>) -> Chain {
        let Some(pane) = dead_pane else {
            // tmux 3.7 refuses a `.` here. The status line puts it back.
            let window = self.address.seat.to_string().replace('.', ",");
            let create = NewSession::new().detached().session_name(self.session());
            let create = create.window_name(window).start_directory("/");
            let mut chain = vec![with_params(create.build(), self.direct_argv())];
            chain.extend(self.label(&format!("={}:", self.session())));
            return chain;
        };
        let target = pane.to_string();
        let respawn = RespawnPane::new().target_pane(target.clone()).build();
        let mut chain = vec![
            with_params(respawn, self.direct_argv()),
            // Nothing of the last launch may pass for evidence of this one.
            ClearHistory::new().target_pane(target.clone()).build(),
            SelectPane::new().title("").target_pane(target.clone()).build(),
            set_pane_option(target.clone(), "@state", String::new()),
        ];
        chain.extend(self.label(&target));
        let is_ours_and_dead =
            format!("#{{&&:#{{pane_dead}},#{{m:{} *,#{{@seat}}}}}}", self.address.session_name());
        vec![client::when(pane, is_ours_and_dead, &chain, &[])]
    }

    fn label(&self, target: &str) -> Chain {
        vec![
            set_pane_option(
                target.to_owned(),
                "@seat",
                format!("{} {}", self.address.session_name(), self.launch),
            ),
            print(Some(target.to_owned()), pane::FORMAT),
        ]
    }

    /// tmux gives a lone word to a shell as a command line.
    fn direct_argv(&self) -> impl Iterator<Item = &str> {
        let prefix: &[&str] =
            if self.argv.len() < 2 { &["/bin/sh", "-c", "exec \"$@\"", "sh"] } else { &[] };
        prefix.iter().copied().chain(self.argv.iter().map(String::as_str))
    }
}
