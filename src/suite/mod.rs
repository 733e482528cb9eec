//! A suite, its cases and its groups as neutral data, whichever format they came from.

mod case;
mod checks;
pub(crate) mod comments;
mod constants;
mod data_files;
mod example;
mod filter;
mod generation;
pub(crate) mod groups;
pub(crate) mod hiding;
pub(crate) mod names;
pub(crate) mod pattern;
pub(crate) mod template;
mod types;

pub(crate) use self::case::{Case, CaseRules, Part, Source};
pub(crate) use self::checks::{Checks, Claim, Timing, ToolTest};
pub(crate) use self::constants::Constants;
pub(crate) use self::data_files::{DEEPEST_NESTING, files_below};
pub(crate) use self::example::{Example, Requirement, Subset};
pub(crate) use self::filter::filter;
pub(crate) use self::generation::Generation;
pub(crate) use self::hiding::what_students_see;
pub(crate) use self::types::{Discovered, Procedure, Refused, Suite, Validator, ValidatorKind};
