//! Breaks a line between words, where a terminal would break it inside one.

use console::measure_text_width;

use super::cell::Cell;

/// The width of the terminal that `stream` goes to, if it goes to one.
pub(super) fn width_of(stream: &console::Term) -> Option<usize> {
    stream.size_checked().map(|(_, columns)| usize::from(columns))
}

/// The cells as one painted line, or as several that keep its indent. A word is never split, nor is
/// a command in backticks, so that both can be copied.
pub(super) fn wrapped(cells: &[Cell], width: Option<usize>) -> String {
    let plain: String = cells.iter().map(Cell::text).collect();
    let indent = &plain[..plain.len() - plain.trim_start_matches(' ').len()];
    let mut breaks =
        breaks(&plain, indent.len(), width.unwrap_or(usize::MAX)).into_iter().peekable();
    let (mut painted, mut start) = (String::new(), 0);
    for cell in cells {
        let end = start + cell.text().len();
        while let Some(space) = breaks.next_if(|&space| space < end) {
            painted += &format!("{}\n{indent}", cell.paint(&plain[start..space]));
            start = space + 1;
        }
        painted += &cell.paint(&plain[start..end]);
        start = end;
    }
    painted
}

/// The offsets of the spaces that become line ends.
fn breaks(line: &str, indent: usize, width: usize) -> Vec<usize> {
    let mut is_in_code = false;
    let words = line[indent..].split(|c| {
        is_in_code ^= c == '`';
        c == ' ' && !is_in_code
    });
    let (mut breaks, mut offset, mut column) = (Vec::new(), indent, indent);
    for word in words {
        let length = measure_text_width(word);
        if column > indent && column + length > width {
            breaks.push(offset - 1);
            column = indent;
        }
        column += length + 1;
        offset += word.len() + 1;
    }
    breaks
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wrap(parts: &[&str], width: usize) -> String {
        wrapped(&parts.iter().map(Cell::plain).collect::<Vec<_>>(), Some(width))
    }

    #[test]
    fn lines_break_between_words_and_keep_their_indent() {
        assert_eq!(wrap(&["  one tw", "o three", " four"], 9), "  one two\n  three\n  four");
        assert_eq!(wrap(&["店店 店店 a"], 6), "店店\n店店 a");
    }

    #[test]
    fn paths_and_commands_stay_whole() {
        assert_eq!(
            wrap(&["/a/long/path run `rig up a` now"], 8),
            "/a/long/path\nrun\n`rig up a`\nnow"
        );
    }
}
