//! A pane's screen in its own colours, refitted to a view of another size.

use ratatui::style::{Color, Modifier, Style};
use ratatui::text::{Line, Span};
use rig_api::StyledLine;

use super::text::{Glyph, Lines, glyphs, styled, wrap};

/// A shorter run of one character is text, not a rule or padding.
const SHORTEST_FILLER: usize = 4;

pub(super) fn lines(screen: &[StyledLine], width: usize) -> Lines {
    let mut style = Style::new();
    let mut lines = Lines::new();
    let mut follows_blank = true;
    for line in screen {
        let (mut spans, mut start) = (Vec::<Span<'_>>::new(), 0);
        for (at, codes) in &line.styles {
            let end = line.text.len().min(*at);
            spans.push(styled(line.text.get(start..end).unwrap_or_default(), style));
            (style, start) = (restyle(style, codes), end);
        }
        spans.push(styled(line.text.get(start..).unwrap_or_default(), style));
        // Runtimes pad the space between their history and their input box.
        let is_blank = line.text.is_empty();
        if !(std::mem::replace(&mut follows_blank, is_blank) && is_blank) {
            lines.extend(wrap(squeeze(glyphs(&spans), width), width));
        }
    }
    lines.pop_if(|line: &mut Line<'_>| line.width() == 0);
    lines
}

/// Shortens a line's longest rule or gap, if that is enough to make it fit.
fn squeeze(mut glyphs: Vec<Glyph>, width: usize) -> Vec<Glyph> {
    let excess = glyphs.iter().map(|it| it.width).sum::<usize>().saturating_sub(width);
    let is_filler =
        |glyph: &Glyph| glyph.span.content.starts_with(|c| matches!(c, ' ' | '─'..='▟'));
    let mut end = 0;
    let runs =
        glyphs.chunk_by(|a, b| is_filler(a) && a.span.content == b.span.content).map(|run| {
            end += run.len();
            (run.len(), end)
        });
    if let Some((_, end)) =
        runs.max().filter(|(length, _)| *length >= SHORTEST_FILLER.max(excess + 1))
    {
        glyphs.drain(end - excess..end);
    }
    glyphs
}

/// Applies SGR codes. Those that only blink, hide or decorate further are passed over.
fn restyle(mut style: Style, codes: &str) -> Style {
    let mut codes = codes
        .split(';')
        .map(|code| if code.is_empty() { Some(0) } else { code.parse::<u8>().ok() });
    while let Some(code) = codes.next() {
        style = match code {
            Some(0) => Style::new(),
            Some(1) => style.bold(),
            Some(2) => style.dim(),
            Some(3) => style.italic(),
            Some(4) => style.underlined(),
            Some(7) => style.reversed(),
            Some(22) => style.remove_modifier(Modifier::BOLD | Modifier::DIM),
            Some(code @ 30..=37) => style.fg(Color::Indexed(code - 30)),
            Some(code @ 40..=47) => style.bg(Color::Indexed(code - 40)),
            Some(code @ 90..=97) => style.fg(Color::Indexed(code - 82)),
            Some(code @ 100..=107) => style.bg(Color::Indexed(code - 92)),
            Some(39) => style.fg(Color::Reset),
            Some(49) => style.bg(Color::Reset),
            Some(layer @ (38 | 48 | 58)) => {
                let mut next = || codes.next().flatten().unwrap_or(0);
                let colour = match next() {
                    2 => Color::Rgb(next(), next(), next()),
                    _ => Color::Indexed(next()),
                };
                match layer {
                    38 => style.fg(colour),
                    48 => style.bg(colour),
                    _ => style,
                }
            }
            _ => style,
        };
    }
    style
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(text: &str, styles: &[(usize, &str)]) -> StyledLine {
        let styles = styles.iter().map(|(at, codes)| (*at, (*codes).to_owned())).collect();
        StyledLine { text: text.to_owned(), styles }
    }

    #[test]
    fn a_wide_screen_loses_its_padding_and_none_of_its_words() {
        let raw = format!(
            "{} a ─\n\n\n\nleft{}right\none two three four\n\n",
            "─".repeat(40),
            " ".repeat(40)
        );
        let screen: Vec<_> = raw.lines().map(|text| line(text, &[])).collect();
        let lines = lines(&screen, 12);
        let lines: Vec<_> =
            lines.iter().map(|line| line.to_string().trim_end().to_owned()).collect();
        assert_eq!(lines, ["──────── a ─", "", "left   right", "one two", "three four"]);
    }

    #[test]
    fn colours_hold_across_lines_until_they_are_reset() {
        let lines = lines(&[line("a", &[(3, "1;38;2;1;2;3")]), line("bc", &[(1, "0")])], 80);
        let styles: Vec<_> = lines.iter().flat_map(|line| &line.spans).map(|it| it.style).collect();
        assert_eq!(
            styles,
            [Style::new(), Style::new().bold().fg(Color::Rgb(1, 2, 3)), Style::new()]
        );
    }
}
