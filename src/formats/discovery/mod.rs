//! Finding the suites below a path, and the format of each.

mod answer_paths;
pub(in crate::formats) mod discover;
pub(in crate::formats) mod foreign_file;
pub(in crate::formats) mod listing;
pub(in crate::formats) mod one_case;
pub(in crate::formats) mod origin;
mod project_tree;
#[cfg(test)]
mod tests;
pub(in crate::formats) mod walk;
