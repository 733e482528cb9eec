//! Deciding, before anything is judged, which cells get the marks and how they are written.

use anyhow::Result;

use super::join::Join;
use super::kind::GradebookKind;
use super::mark_column::MarkColumns;
use super::{GradebookOptions, maximum};
use crate::commands::grade::intake::Class;
use crate::commands::grade::sheet::Sheet;
use crate::commands::grade::sheet::columns::Columns;
use crate::commands::grade::sheet::numbers::{DecimalMark, number};

pub(super) struct MarkTarget {
    pub kind: GradebookKind,
    pub join: Join,
    pub column: usize,
    pub title: String,
    pub maximum: f64,
    pub decimal_mark: DecimalMark,
    /// Whether a plain sheet's column left the decimal mark open, so the teacher should check it.
    pub is_decimal_mark_inferred: bool,
    /// The worksheet's own maximum. Moodle skips a mark above it.
    pub upload_limit: Option<f64>,
}

impl MarkTarget {
    pub(super) fn find(sheet: &Sheet, class: &Class, options: &GradebookOptions) -> Result<Self> {
        let columns = Columns::of(sheet)?;
        let kind = GradebookKind::of(columns, class.layout);
        let mut join = Join::find(columns, &kind, class, options.id.as_deref())?;
        // Where the ids come first, the label `Points possible` stands among them.
        join.rows.retain(|(_, id)| !maximum::is_label(id));
        let mark_columns = MarkColumns { columns, kind: &kind, join: &join, options };
        let column = mark_columns.choose()?;
        let stated = maximum::stated(columns, &kind, &join, column);

        // Only marks are evidence of the decimal mark: a section `1,2` or a room `3.14` is not.
        let cells = |column| columns.cells(column).map(|(_, cell)| cell);
        let in_column =
            DecimalMark::shown_by_all(stated).or_else(|| DecimalMark::shown_by_all(cells(column)));
        let shown = in_column.or_else(|| {
            DecimalMark::shown_by_all(mark_columns.usable().into_iter().flat_map(cells))
        });
        // Canvas and Moodle read a point in every language. Spreadsheets separate cells with
        // semicolons where the comma is the decimal mark.
        let is_plain = matches!(kind, GradebookKind::Plain);
        let likes_commas = matches!(kind, GradebookKind::Plain | GradebookKind::Blackboard)
            && sheet.has_semicolons();
        let usual = if likes_commas { DecimalMark::Comma } else { DecimalMark::Point };

        let maximum = match options.most {
            Some(maximum) => maximum,
            None => maximum::read(columns, &join, column, stated, shown)?,
        };
        Ok(Self {
            join,
            column,
            title: columns.title(column).to_owned(),
            maximum,
            decimal_mark: shown.unwrap_or(usual),
            is_decimal_mark_inferred: is_plain && in_column.is_none(),
            upload_limit: kind.worksheet().and(stated).and_then(|cell| number(cell, shown)),
            kind,
        })
    }
}
