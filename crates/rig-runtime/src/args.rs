//! A member's `args`. They are searched for flags that would silently override those of `rig`.

use crate::error::LaunchError;

pub(crate) struct UserArgs {
    options: Vec<String>,
    /// A lone `--` and all that follows it.
    operands: Vec<String>,
}

impl UserArgs {
    pub(crate) fn new(args: &[String]) -> Self {
        let (options, operands) =
            args.split_at(args.iter().position(|arg| arg == "--").unwrap_or(args.len()));
        Self { options: options.to_vec(), operands: operands.to_vec() }
    }

    /// The first of `flags` that is given.
    pub(crate) fn find<'f>(&self, flags: &[&'f str]) -> Option<&'f str> {
        flags.iter().copied().find(|flag| {
            self.options.iter().any(|arg| arg == flag || joined_value(arg, flag).is_some())
        })
    }

    /// Fails if any of `flags` is given.
    pub(crate) fn refuse(
        &self,
        flags: &[&str],
        because: &str,
        remedy: &str,
    ) -> Result<(), LaunchError> {
        match self.find(flags) {
            Some(flag) => {
                Err(LaunchError::refused(format!("`{flag}` in `args` {because}"), remedy))
            }
            None => Ok(()),
        }
    }

    pub(crate) fn refuse_choice_of_conversation(&self, flags: &[&str]) -> Result<(), LaunchError> {
        self.refuse(
            flags,
            "would choose the conversation, which rig does for each launch",
            "Remove it. To give the seat a conversation, run `rig adopt SEAT TOKEN`.",
        )
    }

    pub(crate) fn refuse_other_modes(&self, flags: &[&str]) -> Result<(), LaunchError> {
        self.refuse(
            flags,
            "would take the conversation out of the seat's pane, or leave it unsaved",
            "Remove it.",
        )
    }

    pub(crate) fn refuse_own_permissions(&self, flags: &[&str]) -> Result<(), LaunchError> {
        self.refuse(
            flags,
            "would override the permissions that the spec sets",
            "Remove one of the two.",
        )
    }

    /// Removes each use of `flags` whose value is `wanted`, and returns the values.
    pub(crate) fn take_if(&mut self, flags: &[&str], wanted: impl Fn(&str) -> bool) -> Vec<String> {
        let mut taken = Vec::new();
        let mut rest = std::mem::take(&mut self.options).into_iter().peekable();
        while let Some(arg) = rest.next() {
            let value = if flags.contains(&arg.as_str()) {
                rest.next_if(|value| wanted(value))
            } else {
                flags
                    .iter()
                    .find_map(|flag| joined_value(&arg, flag))
                    .filter(|value| wanted(value))
                    .map(str::to_owned)
            };
            match value {
                Some(value) => taken.push(value),
                None => self.options.push(arg),
            }
        }
        taken
    }

    pub(crate) fn take(&mut self, flags: &[&str]) -> Vec<String> {
        self.take_if(flags, |_| true)
    }

    pub(crate) fn into_words(self) -> impl Iterator<Item = String> {
        self.options.into_iter().chain(self.operands)
    }
}

/// The value in `--flag=value`, `-f=value` or `-fvalue`.
fn joined_value<'a>(arg: &'a str, flag: &str) -> Option<&'a str> {
    let rest = arg.strip_prefix(flag)?;
    let is_short = flag.len() == 2;
    match rest.strip_prefix('=') {
        None if is_short && !rest.is_empty() => Some(rest),
        value => value,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_flag_is_taken_and_operands_are_not() {
        let words =
            ["-m", "a", "--model=b", "-mc", "--models", "d", "--", "-m", "e"].map(str::to_owned);
        let mut args = UserArgs::new(&words);
        assert_eq!(args.take(&["-m", "--model"]), ["a", "b", "c"]);
        assert_eq!(args.find(&["-m", "--model"]), None);
        assert_eq!(args.into_words().collect::<Vec<_>>(), ["--models", "d", "--", "-m", "e"]);
    }
}
