//! `${secret:NAME}` in the value of a variable.

use std::collections::BTreeMap;

use rig_model::Explain;

use crate::error::{Cause, Result};

pub(super) const SECRET_OPENING: &str = "${secret:";

/// The names in each `${secret:NAME}`.
pub(crate) fn secrets_in(template: &str) -> impl Iterator<Item = &str> {
    template.split(SECRET_OPENING).skip(1).filter_map(|rest| Some(rest.split_once('}')?.0))
}

#[derive(Debug, thiserror::Error)]
#[error("the secret {0} is not set")]
pub(crate) struct SecretMissing(pub(crate) String);

impl Explain for SecretMissing {
    fn code(&self) -> &'static str {
        "secret_missing"
    }

    fn hint(&self) -> String {
        format!("Set it with `rig secret set {}`.", self.0)
    }
}

impl Cause for SecretMissing {}

/// `template` with each `${secret:NAME}` replaced by its value.
pub(super) fn fill(
    template: &str,
    secrets: &BTreeMap<String, String>,
) -> Result<String, SecretMissing> {
    let (mut filled, mut rest) = (String::new(), template);
    while let Some((before, after)) = rest.split_once(SECRET_OPENING)
        && let Some((name, after)) = after.split_once('}')
    {
        filled += before;
        filled += secrets.get(name).ok_or_else(|| SecretMissing(name.to_owned()))?;
        rest = after;
    }
    Ok(filled + rest)
}
