//! Problems that ask for functions, and bring the `main` that calls them.

use std::fs;

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value};

use super::files::DataFiles;
use crate::files::{Cannot, read_text_file};
use crate::formats::contest::refuse_unknown_keys;
use crate::settings::{LanguageFiles, Layer};

/// Builds each submission in C or C++ with the problem's own `main`, as DMOJ does: it gets the header
/// without asking, and a `main` of its own is renamed.
pub(super) fn add(grader: &Value, files: &DataFiles<'_>, settings: &mut Layer) -> Result<()> {
    let keys = grader.as_object().into_iter().flat_map(Map::keys);
    refuse_unknown_keys(keys, "entry header allow_main")?;
    let [entry, header] = ["entry", "header"].map(|key| {
        files.find(
            grader[key].as_str().with_context(|| format!("`signature_grader` lacks `{key}`"))?,
        )
    });
    let (entry, header) = (entry?, header?);
    let name = header.file_name().unwrap_or_default().to_string_lossy();
    ensure!(!name.contains(['"', '\n']), "the header {name:?} cannot be included; rename it");
    let definition = "#define SIGNATURE_GRADER 1\n";
    let renaming =
        if grader["allow_main"] == true { "" } else { "#define main main_of_submission\n" };
    for language in ["c", "cpp"] {
        let (folder, submission) = (files.package.new_folder()?, format!("submission.{language}"));
        let [main, wrapper] =
            ["grader", "wrapper"].map(|stem| folder.join(format!("{stem}.{language}")));
        let text = read_text_file(&entry).cannot("read", &entry)?;
        fs::write(&main, [definition.as_bytes(), &text].concat())?;
        fs::write(
            &wrapper,
            format!("{definition}#include \"{name}\"\n{renaming}#include \"{submission}\"\n"),
        )?;
        let own = LanguageFiles {
            files: vec![main, wrapper, header.clone()],
            submission_name: Some(submission),
        };
        settings.provide_by_language.insert(language.to_owned(), own);
    }
    Ok(())
}
