//! Expected and actual lines, one above the other.

use unicode_width::UnicodeWidthStr;

use super::layout::opens_command;
use super::style::{BAD, DIM, GOOD, PLAIN, paint};
use crate::model::Diff;
use crate::report::align::{self, Glyph, Row, Side};

/// Whole lines of at most `width` columns, with `^` under what differs.
pub(crate) fn draw_diff(diff: &Diff, width: usize) -> String {
    let mut rows = align::rows(diff);
    rows.iter_mut().for_each(escape_ci_commands);
    let highest = rows.iter().filter_map(|row| row.number).max().unwrap_or(1);
    let digits = highest.to_string().len();
    let room = width.saturating_sub("expected ".len() + digits + " │ ".width()).max(12);
    let gutter = |side: Side, number: Option<u64>| {
        let number = number.map(|number| number.to_string()).unwrap_or_default();
        let label = paint(colour(side), format_args!("{:>8}", side.label()));
        format!("{label} {}", paint(DIM, format_args!("{number:>digits$} │")))
    };
    let mut drawing = String::new();
    for (index, row) in rows.iter().enumerate() {
        let partner = match row.side {
            Side::Both => None,
            Side::Expected => rows.get(index + 1).filter(|next| next.side == Side::Actual),
            Side::Actual => rows[..index].last().filter(|last| last.side == Side::Expected),
        };
        let skip = glyphs_to_skip([Some(row), partner].into_iter().flatten(), room);
        let (text, carets) = draw_glyphs(row, skip, room);
        drawing += &format!("{} {text}{}\n", gutter(row.side, row.number), paint(DIM, row.remark));
        // One row of carets serves a pair, unless only the expected line has anything to point at.
        let has_carets_below = row.side == Side::Expected && partner.is_some_and(has_difference);
        if !carets.is_empty() && !has_carets_below {
            let carets = paint(colour(row.side).bold(), carets);
            drawing += &format!("{} {carets}\n", gutter(Side::Both, None));
        }
    }
    if diff.expected.cut || diff.actual.cut {
        drawing += &format!("{} {}\n", gutter(Side::Both, None), paint(DIM, "…"));
    }
    if diff.spaces_matter {
        drawing += &format!("{}\n", paint(DIM, "(· is a space, ↵ a line end)"));
    }
    drawing
}

fn colour(side: Side) -> anstyle::Style {
    match side {
        Side::Both => PLAIN,
        Side::Expected => GOOD,
        Side::Actual => BAD,
    }
}

fn has_difference(row: &Row) -> bool {
    row.glyphs.iter().any(|glyph| glyph.differs)
}

fn columns(glyphs: &[Glyph]) -> usize {
    glyphs.iter().map(|glyph| glyph.shown.width()).sum()
}

/// Spells out the `[` that would complete a CI runner's command.
fn escape_ci_commands(row: &mut Row) {
    let mut before = String::new();
    for glyph in &mut row.glyphs {
        if glyph.shown == "[" && opens_command(&before) {
            glyph.shown = "\\x5B".to_owned();
        }
        before += &glyph.shown;
    }
}

/// How many glyphs to leave out on the left, so that the first difference is in view.
fn glyphs_to_skip<'a>(rows: impl Iterator<Item = &'a Row>, room: usize) -> usize {
    let before_difference =
        |row: &'a Row| Some(&row.glyphs[..row.glyphs.iter().position(|glyph| glyph.differs)?]);
    match rows.filter_map(before_difference).min_by_key(|before| before.len()) {
        Some(before) if columns(before) + 8 > room => {
            let mut kept = 0;
            let overflows = |glyph: &Glyph| {
                kept += glyph.shown.width();
                kept > room / 2
            };
            before.iter().rposition(overflows).map_or(0, |last| last + 1)
        }
        _ => 0,
    }
}

/// The row's text, and the carets that go under it.
fn draw_glyphs(row: &Row, skip: usize, room: usize) -> (String, String) {
    let glyphs = row.glyphs.get(skip..).unwrap_or_default();
    let (mut text, mut carets) = (String::new(), String::new());
    if skip > 0 {
        text += &paint(DIM, "…");
        carets.push(' ');
    }
    let fits = carets.len() + columns(glyphs) <= room;
    for glyph in glyphs {
        let width = glyph.shown.width();
        if !fits && carets.len() + width >= room {
            text += &paint(DIM, "…");
            break;
        }
        if glyph.differs {
            text += &paint(colour(row.side).bold().underline(), &glyph.shown);
        } else {
            text += &glyph.shown;
        }
        carets += &if glyph.differs { "^" } else { " " }.repeat(width);
    }
    (text, carets.trim_end().to_owned())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::Excerpt;
    use crate::report::unstyled;

    fn drawn(expected: &str, actual: &str, spaces_matter: bool, width: usize) -> String {
        let whole = |text: &str| Excerpt { first_line: 1, text: text.to_owned(), cut: false };
        let diff = Diff { expected: whole(expected), actual: whole(actual), spaces_matter };
        unstyled(&draw_diff(&diff, width))
    }

    #[test]
    fn carets_stand_under_wide_characters() {
        let lines = ["expected 1 │ 두더지 6", "     got 1 │ 두더지 5", "           │        ^\n"];
        assert_eq!(drawn("두더지 6\n", "두더지 5\n", false, 80), lines.join("\n"));
    }

    #[test]
    fn missing_lines_do_not_make_the_rest_look_wrong() {
        let lines = [
            "         1 │ a",
            "expected 2 │ b",
            "expected 3 │ c",
            "     got   │ (no line here)",
            "         2 │ d\n",
        ];
        assert_eq!(drawn("a\nb\nc\nd\n", "a\nd\n", false, 80), lines.join("\n"));
    }

    #[test]
    fn white_space_is_shown_where_it_is_the_difference() {
        assert!(drawn("1 2\n", "1  2\n", false, 80).contains("1··2"));
        assert!(drawn("1\n", "1\r\n", true, 80).contains("1\\r↵"));
        assert!(!drawn("1 2\n", "1 3 \n", false, 80).contains('·'));
    }

    proptest! {
        #![proptest_config(crate::seeded(300))]

        #[test]
        fn the_difference_is_in_view_and_the_lines_fit(
            start in "[a가 \t#\\[\x1b]{0,150}",
            end in "[a가 #\\[]{0,150}",
            exact: bool,
            width in 40usize..100,
        ) {
            let drawing = drawn(&format!("{start}X{end}\n"), &format!("{start}Y{end}\n"), exact, width);
            prop_assert!(['X', 'Y', '^'].iter().all(|&mark| drawing.contains(mark)), "{drawing}");
            prop_assert!(drawing.lines().all(|line| line.width() <= width), "{drawing}");
            prop_assert!(!drawing.contains("##["), "{drawing}");
        }
    }
}
