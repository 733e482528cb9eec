//! Finding suites and their cases.

mod case;
mod checks;
mod constants;
mod data_files;
mod discover;
mod example;
mod filter;
mod formats;
mod generation;
mod groups;
mod hiding;
mod listing;
mod one_case;
mod origin;
mod pattern;
mod problem_toml;
mod secret;
mod settings_file;
mod types;
mod walk;

pub(crate) use case::{Case, CaseRules, Part, Source};
pub(crate) use checks::{Checks, Claim, Timing, ToolTest};
pub(crate) use constants::Constants;
use data_files::files_below;
pub(crate) use discover::{DiscoveryOptions, EmptySuite, discover};
pub(crate) use example::{Example, Requirement};
pub(crate) use filter::filter;
#[cfg(any(test, fuzzing))]
pub(crate) use formats::fuzzing::{check_lists_of_cases, check_settings};
pub(crate) use formats::unit_tests::{ListTests, TestSources};
pub(crate) use formats::{format_names, is_case_file, may_give_points};
pub(crate) use generation::Generation;
pub(crate) use hiding::what_students_see;
pub(crate) use one_case::{folder_of_case, keep_case};
pub(crate) use origin::read_text;
pub(crate) use problem_toml::read_languages;
pub(crate) use types::{Discovered, Procedure, Refused, Suite, Validator, ValidatorKind};

#[cfg(test)]
mod tests;
