//! BAPCtools's list of a package's cases. Repositories often hold the list but not the cases.

use std::path::Path;

use serde_json::Value;
use walkdir::WalkDir;

use crate::formats::settings_file::parse_yaml;

pub(super) const FILE: &str = "generators/generators.yaml";

/// Whether the list `text`, from `path`, names more samples or secret cases than the package has.
pub(in crate::formats) fn lacks_generated_cases(path: &Path, text: &str) -> bool {
    // A numbered case may have no name, and the parser takes no null as a key.
    let text = text.replace("- ~:", "- '':").replace("- :", "- '':");
    let list = parse_yaml::<Value>(&text);
    let (Ok(list), Some(root)) = (list, path.ancestors().nth(2)) else {
        return false;
    };
    ["sample", "secret"].into_iter().any(|name| {
        let files = WalkDir::new(root.join("data").join(name)).follow_links(true).into_iter();
        let inputs = files
            .flatten()
            .filter(|entry| entry.path().extension().is_some_and(|extension| extension == "in"));
        inputs.count() < fewest_cases(&list["data"][name])
    })
}

/// Returns how many inputs an entry makes at least. It is a command, a case or a folder.
fn fewest_cases(entry: &Value) -> usize {
    let in_map = |map: &Value| -> usize {
        map.as_object().map_or(0, |entries| entries.values().map(fewest_cases).sum())
    };
    match (entry, &entry["data"]) {
        (Value::String(command), _) => usize::from(!command.is_empty()),
        (_, Value::Array(maps)) => maps.iter().map(in_map).sum(),
        (_, Value::Null) => usize::from(["generate", "in"].iter().any(|key| !entry[key].is_null())),
        (_, map) => in_map(map),
    }
}
