//! What Claude Code does to pasted text before its model gets it.

use std::ops::RangeInclusive;

/// Unicode's default-ignorable characters, and the format characters that it removes besides.
const INVISIBLE: &[RangeInclusive<char>] = &[
    '\u{ad}'..='\u{ad}',
    '\u{34f}'..='\u{34f}',
    '\u{115f}'..='\u{1160}',
    '\u{17b4}'..='\u{17b5}',
    '\u{180b}'..='\u{180f}',
    '\u{200b}'..='\u{200f}',
    '\u{2060}'..='\u{206f}',
    '\u{3164}'..='\u{3164}',
    '\u{fe00}'..='\u{fe0f}',
    '\u{feff}'..='\u{feff}',
    '\u{ffa0}'..='\u{ffa0}',
    '\u{fff0}'..='\u{fffb}',
    '\u{13430}'..='\u{1343f}',
    '\u{1bca0}'..='\u{1bca3}',
    '\u{1d173}'..='\u{1d17a}',
    '\u{e0000}'..='\u{e0fff}',
];

/// Claude Code turns a tab into four spaces, removes invisible characters, and escapes its own tag
/// for a paste. It keeps some invisible characters that an emoji or a script needs. Its rules for
/// that are not copied here, so this may say yes when nothing would change.
pub(super) fn alters(text: &str) -> bool {
    let is_invisible = |c: char| !c.is_ascii() && INVISIBLE.iter().any(|range| range.contains(&c));
    text.contains('\t') || text.contains(is_invisible) || text.contains("pasted_content")
}
