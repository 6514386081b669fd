//! Checks a message and stores it. Nothing is typed here.

use std::fmt;

use rig_model::{Address, Redactor};
use rig_store::mail::{MessageKind, NewMessage};
use rig_store::{SeatRecord, Store};

use crate::text::visible;
use crate::{MAX_MESSAGE_BYTES, MailError};

const MAX_ID_BYTES: usize = 128;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Sender {
    Seat(Address),
    Person,
    Rig,
}

impl fmt::Display for Sender {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Seat(address) => address.fmt(f),
            Self::Person => f.write_str("operator"),
            Self::Rig => f.write_str("rig"),
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Letter<'a> {
    pub from: &'a Sender,
    pub text: &'a str,
    /// A seat takes each id once. Without one, an id is made up.
    pub id: Option<&'a str>,
    pub kind: MessageKind,
}

impl<'a> Letter<'a> {
    pub fn new(from: &'a Sender, text: &'a str) -> Self {
        Self { from, text, id: None, kind: MessageKind::Message }
    }

    pub fn with_id(self, id: &'a str) -> Self {
        Self { id: Some(id), ..self }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Posted {
    pub id: String,
    /// Whether the seat had a message with this id already, so that nothing was stored.
    pub is_duplicate: bool,
    pub is_redacted: bool,
}

/// `redactor` is the sender's.
pub fn post(
    store: &Store,
    seat: &SeatRecord,
    letter: Letter<'_>,
    redactor: &Redactor,
) -> Result<Posted, MailError> {
    let to = &seat.address;
    let is_agent = rig_runtime::named(&seat.runtime).is_some_and(|it| it.agent().is_some());
    match (is_agent, letter.kind == MessageKind::Raw) {
        (true, true) => return Err(MailError::NotTerminal(to.clone())),
        (false, false) => return Err(MailError::NeedsRaw(to.clone())),
        _ => {}
    }
    if letter.text.len() > MAX_MESSAGE_BYTES {
        return Err(MailError::TooLarge);
    }
    let original = redactor.redact_mail(letter.text);
    let text = visible(&original);
    if is_agent && text.trim().is_empty() {
        return Err(MailError::Empty);
    }
    let id = letter.id.map_or_else(|| Ok(new_id()), |id| checked_id(&redactor.redact_mail(id)))?;
    let sender = letter.from.to_string();
    let is_new = store.add_message(NewMessage {
        to,
        id: &id,
        kind: letter.kind,
        sender: &sender,
        stamp: &random_word(),
        launch: None,
        is_once: false,
        text: &text,
        original: Some(&*original).filter(|original| *original != text),
    })?;
    // A notice tells of things as they stand, so its repeat may be worded otherwise.
    if !is_new
        && letter.kind != MessageKind::Notice
        && let Some(first) = store.message(to, &id)?
        && (first.sender != sender || !store.message_said(first.number, &text)?)
    {
        return Err(MailError::IdTaken { id, to: first.to, sender: first.sender });
    }
    Ok(Posted { id, is_duplicate: !is_new, is_redacted: original != letter.text })
}

pub fn new_id() -> String {
    format!("m-{}", random_word())
}

fn checked_id(id: &str) -> Result<String, MailError> {
    let is_valid = (1..=MAX_ID_BYTES).contains(&id.len())
        && id.chars().all(|c| c.is_alphanumeric() || "-_.:/@#".contains(c));
    if is_valid { Ok(id.to_owned()) } else { Err(MailError::BadId(id.to_owned())) }
}

/// 48 random bits, in hexadecimal.
pub(crate) fn random_word() -> String {
    uuid::Uuid::new_v4().simple().to_string()[..12].to_owned()
}
