//! Makes spans and lines. All text passes through here, so none can steer the terminal.

use std::fmt::Display;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;
use rig_model::{Tone, printable};

pub(super) type Lines = Vec<Line<'static>>;

/// The terminal's own colours, which suit a light theme as well as a dark one.
pub(super) fn style(tone: Tone) -> Style {
    let style = Style::new();
    match tone {
        Tone::Plain => style,
        Tone::Strong => style.bold(),
        Tone::Quiet => style.dim(),
        Tone::Good => style.green(),
        Tone::Notable => style.cyan(),
        Tone::Warning => style.yellow(),
        Tone::Bad => style.red(),
    }
}

pub(super) fn styled(text: impl Display, style: Style) -> Span<'static> {
    Span::styled(printable(&text.to_string()).replace('\t', "    "), style)
}

pub(super) fn toned(text: impl Display, tone: Tone) -> Span<'static> {
    styled(text, style(tone))
}

pub(super) fn plain(text: impl Display) -> Span<'static> {
    toned(text, Tone::Plain)
}

pub(super) fn quiet(text: impl Display) -> Span<'static> {
    toned(text, Tone::Quiet)
}

pub(super) fn ago(then: jiff::Timestamp) -> String {
    rig_model::ago(jiff::Timestamp::now().duration_since(then).as_secs())
}

/// One character as the terminal counts them, with its width.
pub(super) struct Glyph {
    pub span: Span<'static>,
    pub width: usize,
}

pub(super) fn glyphs(spans: &[Span<'_>]) -> Vec<Glyph> {
    let glyph = |text: &str, style| {
        let span = Span::styled(text.to_owned(), style);
        Glyph { width: span.width(), span }
    };
    let mut glyphs = Vec::new();
    for span in spans {
        for (index, part) in span.content.split('\n').enumerate() {
            if index > 0 {
                glyphs.push(Glyph { span: "\n".into(), width: 0 });
            }
            let part = Span::raw(part);
            glyphs.extend(part.styled_graphemes(span.style).map(|it| glyph(it.symbol, it.style)));
        }
    }
    glyphs
}

/// Breaks at line feeds, and at spaces where it can.
pub(super) fn wrap(glyphs: Vec<Glyph>, width: usize) -> Lines {
    let line = |glyphs: Vec<Glyph>| glyphs.into_iter().map(|it| it.span).collect::<Line<'_>>();
    let (mut lines, mut row, mut used) = (Vec::new(), Vec::<Glyph>::new(), 0);
    for glyph in glyphs {
        let is_full = used + glyph.width > width && !row.is_empty();
        if glyph.span.content == "\n" || (is_full && glyph.span.content == " ") {
            lines.push(line(std::mem::take(&mut row)));
            used = 0;
            continue;
        }
        if is_full {
            let space =
                row.iter().rposition(|it| it.span.content == " ").filter(|at| *at > width / 3);
            let rest = row.split_off(space.map_or(row.len(), |at| at + 1));
            lines.push(line(std::mem::replace(&mut row, rest)));
            used = row.iter().map(|it| it.width).sum();
        }
        used += glyph.width;
        row.push(glyph);
    }
    lines.push(line(row));
    lines
}

/// `body` wrapped beside `label`, so that it forms a column.
pub(super) fn hang(label: Vec<Span<'static>>, body: &[Span<'_>], width: usize) -> Lines {
    let indent: usize = label.iter().map(Span::width).sum();
    let mut label = Some(label);
    let beside = |line: Line<'static>| {
        let lead = label.take().unwrap_or_else(|| vec![" ".repeat(indent).into()]);
        lead.into_iter().chain(line.spans).collect()
    };
    wrap(glyphs(body), width.saturating_sub(indent)).into_iter().map(beside).collect()
}

pub(super) fn paragraph(body: &[Span<'_>], width: usize) -> Lines {
    hang(Vec::new(), body, width)
}

/// Adds a heading and its body, or nothing if there is no body.
pub(super) fn section(
    lines: &mut Lines,
    heading: &str,
    body: impl IntoIterator<Item = Line<'static>>,
) {
    let mut body = body.into_iter().peekable();
    if body.peek().is_some() {
        if !lines.is_empty() {
            lines.push(Line::default());
        }
        lines.push(toned(heading, Tone::Strong).into());
        lines.extend(body);
    }
}

/// Exactly `width` columns: padded, or cut with an ellipsis.
pub(super) fn fit(spans: Vec<Span<'static>>, width: usize) -> Vec<Span<'static>> {
    let mut spans: Vec<_> =
        spans.into_iter().map(|it| Span::styled(it.content.replace('\n', " "), it.style)).collect();
    let mut used: usize = spans.iter().map(Span::width).sum();
    if used > width {
        used = 0;
        let kept = glyphs(&spans).into_iter().take_while(|glyph| {
            let fits = used + glyph.width < width;
            used += if fits { glyph.width } else { 0 };
            fits
        });
        spans = kept.map(|glyph| glyph.span).collect();
        if width > 0 {
            spans.push(quiet("…"));
        }
        used += 1;
    }
    spans.push(" ".repeat(width.saturating_sub(used)).into());
    spans
}

pub(super) fn put(lines: impl IntoIterator<Item = Line<'static>>, area: Rect, cells: &mut Buffer) {
    lines.into_iter().zip(area.rows()).for_each(|(line, row)| line.render(row, cells));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_wrapped_and_cut_by_its_width_on_screen() {
        let lines = hang(vec![plain("> ")], &[plain("red fox 日本語日本\n\x1b[2J")], 10);
        let lines: Vec<_> = lines.iter().map(ToString::to_string).collect();
        assert_eq!(lines, ["> red fox ", "  日本語日", "  本", "  \u{fffd}[2J"]);
        assert_eq!(Line::from(fit(vec![plain("日本語")], 4)).to_string(), "日… ");
    }
}
