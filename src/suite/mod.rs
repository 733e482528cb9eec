//! Finding suites and their cases.

mod cph;
mod discover;
mod filter;
mod groups;
mod kattis;
mod layouts;
mod origin;
mod pairing;
mod pattern;
mod problem_toml;
mod secret;
mod submissions;
mod types;
mod walk;

pub(crate) use discover::{discover, discover_even_if_empty};
pub(crate) use filter::filter;
pub(crate) use layouts::is_case_file;
pub(crate) use origin::{read_text, read_yaml, scratch_folder};
pub(crate) use problem_toml::read_languages;
pub(crate) use submissions::{Submission, is_accepted_folder, plain_folder_name, submissions};
pub(crate) use types::{Case, CaseRules, Discovered, Package, Suite};

#[cfg(test)]
mod tests;
