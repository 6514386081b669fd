//! Checks old receipts again, and writes packets on request.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rig_history::LooseFile;
use rig_model::{Address, AttemptId, Fingerprint, Message, Redactor, RigName, SeatId, Token};
use rig_receipt::{Packet, Source, Summary};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Error, Orchestrator};

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Verification {
    pub valid: bool,
    pub receipts: Vec<VerifiedReceipt>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct VerifiedReceipt {
    pub attempt_id: AttemptId,
    pub rig_name: RigName,
    pub logical_id: SeatId,
    pub problems: Vec<String>,
    /// Its conversation was forgotten, and with it the packet and all that the receipt quoted.
    pub forgotten: bool,
}

/// The caveat by which `rig state forget` marks a receipt.
pub const FORGOTTEN: &str = "forgotten: its packet and all that it quoted were removed on request";

pub enum PacketSource {
    Seat(Address),
    File(PathBuf),
}

/// What the vault said of each set of fingerprints, since many receipts share one.
type Answers = BTreeMap<(Token, Vec<String>), Option<String>>;

impl Orchestrator {
    /// Every receipt on record that matches what is given.
    pub fn verify_receipts(
        &self,
        rig: Option<&RigName>,
        seat: Option<&SeatId>,
        only: Option<AttemptId>,
    ) -> Result<Verification, Error> {
        let (mut receipts, mut answers) = (Vec::new(), Answers::new());
        for record in self.rigs()?.iter().filter(|it| rig.is_none_or(|rig| *rig == it.name)) {
            for attempt in self
                .store
                .attempts(&record.name, u32::MAX)?
                .iter()
                .filter(|it| only.is_none_or(|id| id == it.id))
            {
                for receipt in self
                    .store
                    .receipts(attempt.id)?
                    .into_iter()
                    .filter(|it| seat.is_none_or(|seat| *seat == it.seat))
                {
                    let folder = self
                        .home
                        .seat_attempt(&Address::new(&attempt.rig, &receipt.seat), attempt.id);
                    let problems = self.problems_of(&folder, &receipt.digest, &mut answers)?;
                    let is_marked = |it: rig_receipt::Receipt| it.caveats == [FORGOTTEN];
                    receipts.push(VerifiedReceipt {
                        forgotten: problems.is_empty()
                            && rig_receipt::read_receipt(&folder).is_ok_and(is_marked),
                        attempt_id: attempt.id,
                        rig_name: attempt.rig.clone(),
                        logical_id: receipt.seat,
                        problems,
                    });
                }
            }
        }
        if receipts.is_empty() && (seat.is_some() || only.is_some()) {
            return Err(Error::bad_choice(
                "no receipt matches that",
                "`rig receipt list` lists what there is.",
            ));
        }
        Ok(Verification { valid: receipts.iter().all(|it| it.problems.is_empty()), receipts })
    }

    fn problems_of(
        &self,
        folder: &Path,
        digest: &str,
        answers: &mut Answers,
    ) -> Result<Vec<String>, Error> {
        let tampering = rig_receipt::verify(folder, digest)?;
        if !tampering.is_empty() {
            return Ok(tampering.iter().map(|it| format!("{}: {}", it.file, it.change)).collect());
        }
        let receipt = rig_receipt::read_receipt(folder)?;
        let Some(token) = receipt.resume_token.filter(|_| !receipt.fingerprints.is_empty()) else {
            return Ok(Vec::new());
        };
        let key = (token, receipt.fingerprints.iter().map(|it| it.hash.clone()).collect());
        if !answers.contains_key(&key) {
            answers.insert(key.clone(), self.ask_vault(&key.0, &receipt.fingerprints)?);
        }
        Ok(answers.get(&key).cloned().flatten().into_iter().collect())
    }

    fn ask_vault(
        &self,
        token: &Token,
        fingerprints: &[Fingerprint],
    ) -> Result<Option<String>, Error> {
        let Some(conversation) =
            self.store.conversation(token)?.and_then(|record| self.conversation(&record))
        else {
            return Ok(Some(format!("conversation {token} is no longer in the vault")));
        };
        Ok(match conversation.vault_holds(fingerprints) {
            Ok(true) => None,
            Ok(false) => Some(format!(
                "the vault does not hold the bytes of conversation {token} that it describes"
            )),
            Err(error) => Some(error.to_string()),
        })
    }

    /// `amend` may change the summary before it is validated and written.
    pub fn write_packet(
        &self,
        source: &PacketSource,
        target: &Path,
        with_transcript: bool,
        amend: impl FnOnce(&mut Summary),
    ) -> Result<Summary, Error> {
        type Sink<'a> = &'a mut dyn FnMut(Message) -> std::io::Result<()>;
        let write =
            |mut packet: Packet,
             redactor: Redactor,
             messages: &dyn Fn(Sink<'_>) -> Result<(), rig_history::HistoryError>| {
                amend(&mut packet.summary);
                let mut stream = |sink: &mut dyn FnMut(Message)| {
                    let mut pass_on = |message| {
                        sink(message);
                        Ok(())
                    };
                    messages(&mut pass_on).map_err(std::io::Error::other)
                };
                Ok(rig_receipt::write_packet(
                    target,
                    &packet,
                    &redactor,
                    if with_transcript { Some(&mut stream) } else { None },
                )?)
            };
        match source {
            PacketSource::Seat(address) => {
                self.check_reach(&address.rig)?;
                let seat = self.existing_seat(address)?;
                let (conversation, baseline) = self.history(&seat)?;
                let finding = conversation.check(&baseline)?;
                let cwd = seat.launch.map_or(seat.cwd, |launch| launch.cwd);
                let mut packet =
                    Packet::new(Source::seat(address, &seat.runtime, cwd), finding.digest);
                (packet.token, packet.summary.caveats) = (seat.occupant, finding.caveats);
                packet.summary.durable_pointers.queue_pointers =
                    self.open_work(&address.rig)?.remove(&address.seat).unwrap_or_default();
                write(packet, self.redactor(Some(&address.rig))?, &|sink| {
                    conversation.messages(&baseline, sink)
                })
            }
            PacketSource::File(path) => {
                let file = LooseFile::open(path)?;
                file.token.iter().try_for_each(|it| self.check_reach_of_conversation(it))?;
                let session = file
                    .token
                    .as_ref()
                    .map_or_else(|| path.display().to_string(), ToString::to_string);
                let cwd = file.cwd.clone().unwrap_or_else(|| "/".into());
                let mut packet = Packet::new(
                    Source { session, rig: "none".into(), runtime: file.runtime.into(), cwd },
                    file.digest.clone(),
                );
                packet.token.clone_from(&file.token);
                packet.summary.caveats.extend((!file.is_whole).then(|| {
                    "The transcript is damaged: messages are missing from it.".to_owned()
                }));
                let redactor = self.redactor(None)?;
                write(packet, redactor, &|sink| file.messages(sink))
            }
        }
    }
}
