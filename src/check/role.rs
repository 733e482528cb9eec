//! The parts that a problem's own programs play.

use std::fmt;

use crate::settings::ProgramSpec;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Checker,
    Interactor,
    Grader,
    Generator,
    Reference,
    Validator,
}

impl Role {
    /// Returns a name for messages, such as `the generator gen.py`.
    pub(crate) fn title(self, spec: &ProgramSpec) -> String {
        format!("the {self} {}", spec.short_name())
    }
}

impl fmt::Display for Role {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&format!("{self:?}").to_lowercase())
    }
}
