//! What spreadsheets do to the text of a cell.

use crate::files::visible;

/// Returns the id in lower case, without what a spreadsheet adds to numbers or drops from them, and
/// without the `#` by which Brightspace prevents that.
pub(in crate::commands::grade) fn normal_id(id: &str) -> String {
    let id = id.trim().trim_start_matches('#');
    let bare = id.trim_start_matches(['\'', '=']).trim_matches('"');
    let bare = bare.strip_suffix(".0").unwrap_or(bare);
    let groups = Vec::from_iter(bare.split([',', '.', ' ', '\u{a0}', '\u{202f}']));
    let has_thousands = groups[0].len() <= 3 && groups[1..].iter().all(|group| group.len() == 3);
    let bare = if has_thousands { &groups.concat() } else { bare };
    bare.parse::<u128>().map_or_else(|_| id.to_lowercase(), |number| number.to_string())
}

/// Puts an apostrophe wherever a spreadsheet could see a formula begin.
pub(in crate::commands::grade) fn escape_formulas(cell: &str) -> String {
    mend_formulas(&visible(cell), |part| format!("'{part}"))
}

/// Takes out the apostrophes that [`escape_formulas`] puts in.
pub(in crate::commands::grade) fn unescape_formulas(cell: &str) -> String {
    let is_escaped = |rest: &&str| mend_formulas(rest, |_| String::new()) != **rest;
    Vec::from_iter(
        cell.split(';').map(|part| part.strip_prefix('\'').filter(is_escaped).unwrap_or(part)),
    )
    .join(";")
}

/// A formula can begin at the start, and after a semicolon, which divides cells in much of the world.
pub(in crate::commands::grade) fn mend_formulas(
    cell: &str,
    mend: impl Fn(&str) -> String,
) -> String {
    const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
    let escape = |part: &str| {
        let start = part
            .trim_start_matches(|character: char| character.is_whitespace() || character == '"');
        if start.starts_with(FORMULA_STARTS) { mend(part) } else { part.to_owned() }
    };
    Vec::from_iter(cell.split(';').map(escape)).join(";")
}
