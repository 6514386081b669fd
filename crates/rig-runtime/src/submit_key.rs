//! The key that submits a prompt. It is Enter unless the user has bound another.

use std::path::Path;

/// Where a running agent got its key bindings from.
#[derive(Debug, Clone, Copy)]
pub struct KeymapSources<'a> {
    pub config_dir: &'a Path,
    pub cwd: &'a Path,
    pub argv: &'a [String],
}

/// The better ones to press come first.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum SubmitKey {
    Enter,
    /// What a terminal sends for one other key.
    Single(Vec<u8>),
    /// What it sends for several keys in a row.
    Chord(Vec<u8>),
}

const ENTER: u32 = 13;
/// What stands between `ESC [` and `~` for F1 to F12.
const FUNCTION_KEYS: [u8; 12] = [11, 12, 13, 14, 15, 17, 18, 19, 20, 21, 23, 24];

impl SubmitKey {
    /// Reads a binding such as `meta+enter`, `ctrl-j` or `ctrl+x ctrl+s`. `None` for a key that
    /// nobody would submit with, such as an arrow.
    pub(crate) fn named(binding: &str) -> Option<Self> {
        let keys = binding.split_whitespace().map(|key| sequence(&key.to_lowercase()));
        match &keys.collect::<Option<Vec<_>>>()?[..] {
            [] => None,
            [key] if key == "\r" => Some(Self::Enter),
            [key] => Some(Self::Single(key.clone().into_bytes())),
            keys => Some(Self::Chord(keys.concat().into_bytes())),
        }
    }

    /// The best of the keys that a setting binds, or else what is wrong with that setting.
    pub(crate) fn best_of(
        bound: impl IntoIterator<Item = Self>,
        setting: &str,
        origin: &str,
    ) -> Result<Self, String> {
        bound
            .into_iter()
            .min()
            .ok_or_else(|| format!("{origin} leaves `{setting}` with no key that rig can press"))
    }
}

/// A key with modifiers is sent in the `CSI u` form, which names any of them without doubt.
fn sequence(key: &str) -> Option<String> {
    let mut words = key.rsplit(['+', '-']);
    let name = words.next()?;
    let held = words.map(modifier).try_fold(0, |held, bit| Some(held | bit?))?;
    if let Some(number) = name.strip_prefix('f').and_then(|it| it.parse::<usize>().ok()) {
        let code = FUNCTION_KEYS.get(number.checked_sub(1)?)?;
        let modifiers = if held == 0 { String::new() } else { format!(";{}", held + 1) };
        return Some(format!("\x1b[{code}{modifiers}~"));
    }
    let code = match name {
        "enter" | "return" => ENTER,
        "tab" => '\t'.into(),
        "space" => ' '.into(),
        _ => name.parse::<char>().ok()?.into(),
    };
    Some(match held {
        0 => char::from_u32(code)?.to_string(),
        _ => format!("\x1b[{code};{}u", held + 1),
    })
}

fn modifier(name: &str) -> Option<u8> {
    match name {
        "shift" => Some(1),
        "alt" | "meta" | "opt" | "option" => Some(2),
        "ctrl" | "control" => Some(4),
        "super" | "cmd" | "command" | "win" => Some(8),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_binding_becomes_what_a_terminal_sends() {
        let single = |bytes: &str| Some(SubmitKey::Single(bytes.into()));
        for (binding, expected) in [
            ("Return", Some(SubmitKey::Enter)),
            ("meta+enter", single("\x1b[13;3u")),
            ("ctrl-shift-j", single("\x1b[106;6u")),
            ("tab", single("\t")),
            ("f5", single("\x1b[15~")),
            ("ctrl+f12", single("\x1b[24;5~")),
            ("ctrl+f", single("\x1b[102;5u")),
            ("ctrl+x enter", Some(SubmitKey::Chord("\x1b[120;5u\r".into()))),
            ("ctrl+x pageup", None),
            ("hyper+enter", None),
            ("f0", None),
            ("", None),
        ] {
            assert_eq!(SubmitKey::named(binding), expected, "{binding}");
        }
    }
}
