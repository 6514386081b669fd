//! The variables that a seat's process is given, and the credentials among them.

mod credentials;
mod given;
mod key;
mod login;
mod programs;
mod remembered;
mod rig;
mod stored;
mod template;

pub(crate) use self::credentials::Credentials;
pub(crate) use self::key::key;
pub use self::login::is_login_variable;
pub(crate) use self::programs::program_links;
pub(crate) use self::remembered::Shell;
pub(crate) use self::rig::Environments;
pub(crate) use self::stored::{
    credentials, environments, environments_from, fill_secrets, is_in_project, note_credentials,
    redactor, redactor_or_shapes_only, remember, retire_secret, seat_environment,
    take_daemons_login,
};
pub(crate) use self::template::secrets_in;

#[cfg(test)]
fn env(pairs: &[(&str, &str)]) -> rig_model::Env {
    rig_model::Env(
        pairs.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect(),
    )
}
