//! Guessing the folder from which a project runs its tests.

use std::collections::BTreeMap;
use std::path::Path;

use crate::files::{path_from, start_of_file};
use crate::suite::template;

const LONGEST_START: u64 = 64 * 1024;

/// Returns the value for `root`, or nothing if each input is run in its own folder. Answers that
/// quote their input's path tell. Otherwise it is the folder that `init` was called in.
pub(super) fn guess<'a>(
    top: &Path,
    inputs: &[String],
    templates: impl Iterator<Item = &'a String>,
) -> Option<String> {
    let mut votes = BTreeMap::<_, usize>::new();
    for text in templates {
        for input in inputs {
            let answer = template::fill(text, top, input).ok();
            let Some(start) = answer.and_then(|file| start_of_file(&file, LONGEST_START).ok())
            else {
                continue;
            };
            let (said, path) = (String::from_utf8_lossy(&start), top.join(input));
            let is_quoted =
                |folder: &&Path| said.contains(&*path_from(folder, &path).to_string_lossy());
            if let Some(folder) = path.ancestors().skip(1).take_while(is_quoted).last() {
                *votes.entry(folder.to_owned()).or_default() += 1;
            }
        }
    }
    let here = std::env::current_dir().and_then(|here| here.canonicalize()).ok();
    let is_project = |here: &std::path::PathBuf| {
        top.starts_with(here)
            && here.parent().is_some()
            && Some(here) != std::env::home_dir().as_ref()
    };
    let root = match votes.into_iter().max_by_key(|(_, answers)| *answers) {
        Some((folder, _)) if top.starts_with(&folder) => folder,
        Some((folder, _)) if inputs.iter().all(|input| top.join(input).starts_with(&folder)) => {
            folder
        }
        Some(_) => return None,
        None => here.filter(is_project).unwrap_or(top.to_owned()),
    };
    let way = path_from(top, &root).to_string_lossy().into_owned();
    Some(if way.is_empty() { ".".to_owned() } else { way })
}
