//! Numbers as sheets write them: with a decimal point or comma, and maybe with thousands marks.

use unicode_normalization::UnicodeNormalization;

use crate::model::units::is_number;

/// The marks between thousands that are never decimal marks.
const SPACERS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::commands::grade) enum DecimalMark {
    Point,
    Comma,
}

impl DecimalMark {
    /// Returns the only decimal mark that the cell can be read with. `10` and `1,000` show none.
    pub(crate) fn shown_by(cell: &str) -> Option<Self> {
        match (Self::Point.read(cell), Self::Comma.read(cell)) {
            (Some(_), None) => Some(Self::Point),
            (None, Some(_)) => Some(Self::Comma),
            _ => None,
        }
    }

    /// Returns the decimal mark of these cells, unless they show none or both.
    pub(crate) fn shown_by_all<'a>(cells: impl IntoIterator<Item = &'a str>) -> Option<Self> {
        let mut marks = cells.into_iter().filter_map(Self::shown_by);
        marks.next().filter(|&first| marks.all(|mark| mark == first))
    }

    pub(crate) fn read(self, cell: &str) -> Option<f64> {
        if cell.contains(|digit| ('０'..='９').contains(&digit)) {
            return self.read(&String::from_iter(cell.nfkc()));
        }
        // A higher power is an id that a spreadsheet has rounded.
        if let Some((digits, power)) = cell.split_once('E')
            && power.starts_with(['+', '-'])
            && power.parse::<i8>().is_ok_and(|power| power < 5)
        {
            return format!("{}e{power}", self.read(digits)?).parse().ok();
        }
        let (decimal, thousands) = match self {
            Self::Point => ('.', ','),
            Self::Comma => (',', '.'),
        };
        let (sign, digits) = cell.strip_prefix('-').map_or(("", cell), |digits| ("-", digits));
        let (whole, decimals) = digits.split_once(decimal).unwrap_or((digits, "0"));
        let groups = Vec::from_iter(
            whole.split(|character| character == thousands || SPACERS.contains(&character)),
        );
        let is_grouped = groups[0].len() <= 3
            && !groups[0].starts_with('0')
            && groups[1..].iter().all(|group| group.len() == 3);
        let is_valid = (groups.len() == 1 || is_grouped)
            && groups.iter().all(|group| is_number(group))
            && is_number(decimals);
        is_valid.then(|| format!("{sign}{}.{decimals}", groups.concat()).parse().ok())?
    }

    /// Rewrites a number that has a decimal point.
    pub(crate) fn write(self, number: &str) -> String {
        match self {
            Self::Point => number.to_owned(),
            Self::Comma => number.replace('.', ","),
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Point => "point",
            Self::Comma => "comma",
        }
    }
}

/// Reads a number with either decimal mark. `1,000` has two readings, so it needs `known`.
pub(in crate::commands::grade) fn number(cell: &str, known: Option<DecimalMark>) -> Option<f64> {
    match (DecimalMark::Point.read(cell), DecimalMark::Comma.read(cell)) {
        (Some(one), Some(other)) if one != other => known?.read(cell),
        (one, other) => one.or(other),
    }
}

pub(in crate::commands::grade) fn is_numeric(cell: &str) -> bool {
    number(cell, Some(DecimalMark::Point)).is_some()
}

/// Returns the digits of cells such as `Participant 12` or `s1001`, with their rows, provided that
/// most of the cells have the same text before their digits.
pub(in crate::commands::grade) fn split_prefix<'a>(
    cells: impl Iterator<Item = (usize, &'a str)>,
) -> Option<Vec<(usize, &'a str)>> {
    let split = |&(row, cell): &(usize, &'a str)| {
        let (prefix, digits) =
            cell.split_at(cell.find(|character: char| character.is_ascii_digit())?);
        let is_word = prefix.contains(char::is_alphabetic);
        (is_word && is_number(digits)).then(|| (prefix.trim().to_lowercase(), (row, digits)))
    };
    let cells = Vec::from_iter(cells);
    let (first, _) = cells.iter().find_map(split)?;
    let alike = cells.iter().filter_map(split).filter(|(prefix, _)| *prefix == first);
    Some(Vec::from_iter(alike.map(|(_, row)| row))).filter(|alike| alike.len() * 2 > cells.len())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::DecimalMark::{Comma, Point};
    use super::*;

    #[test]
    fn a_cell_shows_a_decimal_mark_only_if_it_has_one_reading() {
        for cell in ["4.5", "0.125", "1,000.00", "1234.567", "1,000,000", "-2.50"] {
            assert_eq!(DecimalMark::shown_by(cell), Some(Point), "{cell}");
        }
        for cell in ["10", "1,000", "1.000", "1,2,3", "1.2.2026", "1, 2", "12,34.5", ".", ""] {
            assert_eq!(DecimalMark::shown_by(cell), None, "{cell}");
        }
        assert_eq!(
            ["7.5E+00", "0,75E+01", "７．５"].map(|cell| number(cell, None)),
            [Some(7.5); 3]
        );
        assert_eq!(number("2.03E+07", None), None);
        assert_eq!(number("1,000", None), None);
        assert_eq!(number("1,000", Some(Point)), Some(1000.0));
        assert_eq!(number("1,000", Some(Comma)), Some(1.0));
    }

    proptest! {
        #![proptest_config(crate::seeded(200))]

        #[test]
        fn two_decimals_read_the_same_in_every_notation(
            thousands in 1..1000u32,
            units in 0..1000u32,
            cents in 0..100u32,
            (spacer, decimal, mark) in prop::sample::select(vec![
                ("", '.', Point), (",", '.', Point), ("'", '.', Point),
                ("", ',', Comma), (".", ',', Comma), ("\u{202f}", ',', Comma),
            ]),
        ) {
            let cell = format!("{thousands}{spacer}{units:03}{decimal}{cents:02}");
            let value = f64::from(thousands * 100_000 + units * 100 + cents) / 100.0;
            prop_assert_eq!(number(&cell, None), Some(value));
            prop_assert_eq!(DecimalMark::shown_by(&cell), Some(mark));
        }
    }
}
