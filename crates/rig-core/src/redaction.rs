//! Hides secrets in what a calling seat reads or passes on. The operator sees everything.

use std::sync::LazyLock;

use rig_model::Redactor;

use crate::environment::redactor;
use crate::error::{Error, Result};
use crate::session::Session;

pub(crate) fn callers_redactor(session: &Session) -> Result<&Redactor, Error> {
    #[expect(clippy::disallowed_methods, reason = "no seat is calling")]
    static OPERATORS: LazyLock<Redactor> = LazyLock::new(Redactor::for_operator);
    let Some(seat) = session.caller() else { return Ok(&OPERATORS) };
    if let Some(redactor) = session.redactor.get() {
        return Ok(redactor);
    }
    let made = redactor(session, Some(&seat.rig))?;
    Ok(session.redactor.get_or_init(|| made))
}

/// For stored mail and work, which is not redacted if the operator wrote it.
pub(crate) fn redact_for_caller<'a>(
    session: &Session,
    texts: impl IntoIterator<Item = &'a mut String>,
) -> Result<(), Error> {
    callers_redactor(session).map(|redactor| redactor.redact_each_mail(texts))
}
