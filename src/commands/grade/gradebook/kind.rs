//! Telling the course systems' sheets and a teacher's own sheet apart.

use super::canvas::CanvasExport;
use super::moodle::Worksheet;
use crate::commands::grade::intake::Layout;
use crate::commands::grade::sheet::columns::Columns;

pub(super) enum GradebookKind {
    Canvas(CanvasExport),
    Moodle(Worksheet),
    Blackboard,
    Brightspace,
    Plain,
}

impl GradebookKind {
    pub(super) fn of(columns: Columns<'_>, download: Layout) -> Self {
        if super::brightspace::detect(columns) {
            return Self::Brightspace;
        }
        if super::blackboard::detect(columns) {
            return Self::Blackboard;
        }
        let moodle = || Worksheet::detect(columns, download).map(Self::Moodle);
        CanvasExport::detect(columns).map(Self::Canvas).or_else(moodle).unwrap_or(Self::Plain)
    }

    /// Returns the system that imports such a sheet.
    pub(super) fn system(&self) -> Layout {
        match self {
            Self::Canvas(_) => Layout::Canvas,
            Self::Moodle(_) => Layout::Moodle,
            Self::Blackboard => Layout::Blackboard,
            Self::Brightspace => Layout::Brightspace,
            Self::Plain => Layout::Plain,
        }
    }

    pub(super) fn worksheet(&self) -> Option<&Worksheet> {
        if let Self::Moodle(worksheet) = self { Some(worksheet) } else { None }
    }
}
