//! Telling a Canvas export, a Moodle worksheet and a teacher's own sheet apart.

use super::canvas::Export;
use super::columns::Columns;
use super::moodle::Worksheet;
use crate::grade::intake::Layout;

pub(super) enum Kind {
    Canvas(Export),
    Moodle(Worksheet),
    Plain,
}

impl Kind {
    pub(super) fn of(columns: Columns<'_>, download: Layout) -> Self {
        let moodle = || Worksheet::detect(columns, download).map(Self::Moodle);
        Export::detect(columns).map(Self::Canvas).or_else(moodle).unwrap_or(Self::Plain)
    }

    pub(super) fn worksheet(&self) -> Option<&Worksheet> {
        match self {
            Self::Moodle(worksheet) => Some(worksheet),
            _ => None,
        }
    }
}
