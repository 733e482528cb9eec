//! The `languages.yaml` of a BAPCtools contest, which lies beside its packages.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;

use super::yaml::Yaml;
use crate::formats::discovery::origin::{Origin, is_public};
use crate::settings::LanguageSettings;
use crate::settings::values::parse_amount;

/// Has Python run by PyPy if the contest does, since its time limits are made for that.
pub(super) fn read(origin: &Origin, package: &Path) -> Result<BTreeMap<String, LanguageSettings>> {
    let Some(contest) = package.parent().filter(|folder| !is_public(folder)) else {
        return Ok(BTreeMap::new());
    };
    let languages = Yaml::read(origin, &contest.join("languages.yaml"), None)?;
    let mut commands = Vec::new();
    for code in languages.keys().filter(|code| code.contains("py") && !code.ends_with('2')) {
        let language = languages.inner(code)?;
        // One with a shebang takes only the files that ask for it.
        if language.words("files")?.iter().any(|glob| glob == "*.py")
            && language.get("shebang").is_none()
        {
            let priority = language.parse("priority", parse_amount)?.unwrap_or(0.0);
            commands.push((priority, language.text("run")?.unwrap_or_default()));
        }
    }
    let first = commands.into_iter().max_by(|a, b| a.0.total_cmp(&b.0));
    let pypy = first.filter(|(_, command)| command.contains("pypy")).map(|_| {
        let extensions = Some(["py", "py3", "pypy"].map(str::to_owned).into());
        ("pypy".to_owned(), LanguageSettings { extensions, ..LanguageSettings::default() })
    });
    Ok(pypy.into_iter().collect())
}
