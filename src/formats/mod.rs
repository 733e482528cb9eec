//! Finding suites, and a loader for each format. Nothing above this folder knows a format.

mod classroom;
mod cms;
mod contest;
mod course;
mod cph;
mod defaults;
mod discovery;
mod dmoj;
#[cfg(any(test, fuzzing))]
mod fuzzing;
mod hydro;
mod kattis;
mod loader;
mod other_judges;
mod plain;
mod polygon;
mod problem_toml;
mod settings_file;
mod settings_text;
mod submissions;
mod table;
mod tps;
mod unit_tests;
mod vpl;

pub(crate) use self::discovery::discover::{DiscoveryOptions, EmptySuite, NoCase, discover};
pub(crate) use self::discovery::one_case::{folder_of_case, keep_case};
pub(crate) use self::discovery::origin::read_text;
#[cfg(any(test, fuzzing))]
pub(crate) use self::fuzzing::{check_lists_of_cases, check_settings};
pub(crate) use self::loader::{ListTests, TestSources};
pub(crate) use self::plain::is_case_file;
pub(crate) use self::polygon::may_give_points;
pub(crate) use self::problem_toml::read_languages;
pub(crate) use self::table::format_names;
