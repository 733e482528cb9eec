//! From the extension's JSON to a suite on disk.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::files::{Cannot, is_plain_name, join_words, visible, write_new};
use crate::model::units::{parse_duration, parse_size};

const LONGEST_NAME: usize = 60;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ReceivedProblem {
    name: String,
    #[serde(default)]
    url: String,
    #[serde(default)]
    interactive: bool,
    time_limit: Option<f64>,
    memory_limit: Option<f64>,
    tests: Vec<Sample>,
    input: Option<Stream>,
    output: Option<Stream>,
}

#[derive(Deserialize)]
struct Sample {
    input: String,
    output: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stream {
    r#type: String,
    file_name: Option<String>,
}

pub(crate) struct Saved {
    pub folder: PathBuf,
    pub cases: usize,
    pub warnings: Vec<String>,
}

/// Writes the problem into a folder of its own below `parent`. It never replaces a file.
pub(crate) fn save(json: &[u8], parent: &Path) -> Result<Saved> {
    let problem: ReceivedProblem = serde_json::from_slice(json).context("it is not a problem")?;
    let mut warnings = Vec::new();
    let title = format!("# {}\n# {}\n", visible(&problem.name), visible(&problem.url));
    let mut files =
        vec![("problem.toml".to_owned(), format!("{title}{}", problem.settings(&mut warnings)))];
    for (number, Sample { input, output }) in (1..).zip(&problem.tests) {
        files.push((format!("{number}.in"), input.clone()));
        // One side of a dialogue is no answer.
        files.extend((!problem.interactive).then(|| (format!("{number}.out"), output.clone())));
    }
    if problem.interactive {
        warnings.push("it is interactive, so it needs an interactor of your own".to_owned());
    }
    let folder = folder_for(&problem.name, &title, parent);
    fs::create_dir_all(&folder).cannot("make", &folder)?;
    for (name, text) in files {
        let path = folder.join(&name);
        let is_new = write_new(&path, text.as_bytes());
        if !is_new.cannot("write", &path)?
            && fs::read(&path).ok().is_none_or(|old| old != text.as_bytes())
        {
            warnings.push(format!("{name} is kept as it is; remove it to get the judge's again"));
        }
    }
    Ok(Saved { folder, cases: problem.tests.len(), warnings })
}

impl ReceivedProblem {
    fn settings(&self, warnings: &mut Vec<String>) -> String {
        let time = self.time_limit.map(|number| format!("{}ms", number.round()));
        let memory = self.memory_limit.map(|number| format!("{}MiB", number.round()));
        let mut keys = toml::Table::new();
        for (key, value) in [
            ("time_limit", time.filter(|text| parse_duration(text).is_ok())),
            ("memory_limit", memory.filter(|text| parse_size(text).is_ok())),
        ] {
            match value {
                Some(value) => _ = keys.insert(key.into(), value.into()),
                None => warnings.push(format!("it has no usable {key}, so the default holds")),
            }
        }
        for (key, stream) in [("input_file", &self.input), ("output_file", &self.output)] {
            let Some(stream) = stream.as_ref().filter(|stream| !stream.r#type.starts_with("std"))
            else {
                continue;
            };
            match stream.file_name.clone().filter(|name| is_plain_name(name)) {
                Some(name) => _ = keys.insert(key.into(), name.into()),
                None => warnings.push(format!("it uses a file that has no plain name; set {key}")),
            }
        }
        keys.to_string()
    }
}

/// Returns the folder that has this problem already, or else one that is free.
fn folder_for(name: &str, title: &str, parent: &Path) -> PathBuf {
    let name = join_words(name, |character| !character.is_alphanumeric(), "-").to_lowercase();
    let name = String::from_iter(name.chars().take(LONGEST_NAME));
    let name = if name.is_empty() { "problem" } else { &name };
    let is_usable = |folder: &PathBuf| match folder.symlink_metadata() {
        Ok(found) if found.is_dir() => {
            fs::read_to_string(folder.join("problem.toml")).is_ok_and(|text| text.contains(title))
        }
        found => found.is_err(),
    };
    let numbered = (2..).map(|number: u32| parent.join(format!("{name}-{number}")));
    [parent.join(name)].into_iter().chain(numbered).find(is_usable).unwrap_or_default()
}
