//! Graders and stubs: a package's code that is built with each submission, and calls it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::settings::LanguageFiles;

/// Each language by its name, with its usual extension and then the others of its files.
const LANGUAGES: [(&str, &[&str]); 9] = [
    ("c", &["c", "h"]),
    ("cpp", &["cpp", "cc", "cxx", "h", "hpp"]),
    ("go", &["go"]),
    ("java", &["java"]),
    ("javascript", &["js"]),
    ("kotlin", &["kt"]),
    ("pascal", &["pas"]),
    ("python", &["py"]),
    ("rust", &["rs"]),
];

/// Gives each language the files that are written in it. A grader knows the submission by the name
/// of the `task`.
pub(in crate::formats) fn by_language(
    files: &[PathBuf],
    task: Option<&str>,
) -> BTreeMap<String, LanguageFiles> {
    let task = task.filter(|name| crate::files::is_plain_name(name));
    let of_language = |(language, extensions): (&str, &[&str])| {
        let is_own = |file: &&PathBuf| {
            extensions.iter().any(|extension| file.extension() == Some(extension.as_ref()))
        };
        let files = Vec::from_iter(files.iter().filter(is_own).cloned());
        let submission_name = task.map(|task| format!("{task}.{}", extensions[0]));
        (!files.is_empty()).then(|| (language.to_owned(), LanguageFiles { files, submission_name }))
    };
    LANGUAGES.into_iter().filter_map(of_language).collect()
}
