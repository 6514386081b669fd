//! Deleting a stopped rig, and naming the work and mail that go with it.

use rig_home::{crash_point, remove_tree};
use rig_model::RigName;
use rig_queue::{Notice, one_line};
use rig_store::mail::MessageRecord;

use crate::environment::program_links;
use crate::mail::{MessageKind, Sender};
use crate::{Error, Orchestrator};

impl Orchestrator {
    /// A line for each open item of the rig, and for each message that has not reached its seat.
    pub fn unfinished(&self, rig: &RigName) -> Result<Vec<String>, Error> {
        self.check_reach(rig)?;
        let mut lines = Vec::new();
        for (owner, items) in self.store.open_items(Some(rig))? {
            lines.extend(
                items.iter().map(|it| format!("{}'s work item {}", owner.seat, one_line(it))),
            );
        }
        for message in self.store.unarrived_messages(Some(rig))? {
            // A start-up step is in the spec, and a notice tells of what is named already.
            if message.launch.is_none() && message.kind != MessageKind::Notice {
                let MessageRecord { id, sender, to, preview, .. } = message;
                let preview = preview.split_whitespace().collect::<Vec<_>>().join(" ");
                lines.push(format!(
                    "the undelivered message {id} from {sender} to {}: {preview}",
                    to.seat
                ));
            }
        }
        self.redact_for_caller(&mut lines)?;
        Ok(lines)
    }

    /// Removes all that rig keeps of a stopped rig. The runtimes' own transcripts stay.
    pub(crate) fn delete(&self, rig: &RigName) -> Result<Vec<String>, Error> {
        let seats = self.store.seats(Some(rig))?;
        let mut warnings: Vec<_> =
            self.unfinished(rig)?.iter().map(|what| format!("deleted with it: {what}")).collect();
        warnings.extend(seats.iter().filter_map(|seat| self.release_worktree(&seat.address).err()));
        let tokens = self.store.conversations_only_of(rig)?;
        // Files first: if this is cut short, the rig is still there to be deleted again.
        tokens.iter().try_for_each(|token| remove_tree(&self.home.vault(token)))?;
        remove_tree(&self.home.rig_receipts(rig))?;
        remove_tree(&self.home.rig_run(rig))?;
        remove_tree(&self.home.rig_turn_logs(rig))?;
        remove_tree(&program_links(&self.home, rig))?;
        crash_point("delete.files_removed");
        let delete_rows = || {
            self.tell_other_rigs(rig)?;
            tokens.iter().try_for_each(|token| self.store.delete_conversation(token))?;
            Ok::<_, Error>(self.store.delete_rig(rig)?)
        };
        self.home.drawing_on_reserve(|| self.store.transaction(delete_rows))?;
        self.home.drawing_on_reserve(|| self.store.replace_backups())?;
        Ok(warnings)
    }

    /// A seat elsewhere would otherwise wait for ever for the work or the answer that it asked for.
    fn tell_other_rigs(&self, rig: &RigName) -> Result<(), Error> {
        for item in self.store.open_items(Some(rig))?.into_values().flatten() {
            if let Some(to) = item.source.clone().filter(|source| source.rig != *rig) {
                let text = format!("Rig {rig} was deleted, and with it {}", one_line(&item));
                self.tell(&Sender::Rig, &[Notice { to, text, is_to_owner: false }], None)?;
            }
        }
        let seats = self.store.seats(Some(rig))?;
        seats.iter().try_for_each(|seat| self.bounce_mail(&seat.address).map(drop))
    }
}
