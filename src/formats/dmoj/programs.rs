//! A problem's generators, and its checkers and interactors that are programs of their own.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde_json::{Map, Value};

use super::config::words;
use crate::formats::contest::{Additions, Package, refuse_unknown_keys, unsupported};
use crate::formats::discovery::origin::read_text;
use crate::settings::{LanguageSettings, Layer, ProgramSpec};
use crate::suite::names::file_name;

/// Its own limits are known too: casejudge's are ample, and a program that breaks one is `JE`.
const KEYS: &str = "files source lang language type flags args args_format_string feedback cached \
    unbuffered treat_checker_points_as_percentage time_limit memory_limit compiler_time_limit \
    preprocessing_time";
const UNBUFFERED_C: &str = "\n#include <stdio.h>\n\
    __attribute__((constructor)) static void casejudge_unbuffer(void) { setvbuf(stdout, 0, _IONBF, 0); }\n";
const UNBUFFERED_PYTHON: &str =
    "import io, sys\nsys.stdout = io.TextIOWrapper(io.FileIO(1, 'w'), write_through=True)\n";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum DmojOutput {
    Buffered,
    Unbuffered,
}

/// Reads a program that is given as its files, or as a mapping that has them.
pub(super) fn read(
    program: &Value,
    output: DmojOutput,
    package: &Package,
    settings: &mut Layer,
) -> Result<ProgramSpec> {
    refuse_unknown_keys(program.as_object().into_iter().flat_map(Map::keys), KEYS)?;
    let names = words(program.get("files").or(program.get("source")).unwrap_or(program));
    let sources = names.iter().map(|name| package.file(name)).collect::<Result<Vec<_>>>()?;
    let language = program.get("lang").unwrap_or(&program["language"]).as_str();
    let extension = sources.first().and_then(|main| main.extension()?.to_str());
    let path = match (extension, language) {
        (Some("py2"), _) | (Some("py"), Some("PY2" | "PYPY")) => {
            in_python_2(&sources[0], package, settings)?
        }
        (Some("py" | "py3"), _) if output == DmojOutput::Unbuffered => {
            unbuffered_python(&sources[0], package)?
        }
        (Some("c" | "cc" | "cpp"), _) => {
            let after_main = if output == DmojOutput::Unbuffered { UNBUFFERED_C } else { "" };
            let before_each = definitions(&program["flags"])?;
            package.tool(&sources, &Additions { before_each, after_main })?
        }
        _ => package.tool(&sources, &Additions::default())?,
    };
    Ok(ProgramSpec::Path(path))
}

/// Returns the lines that do what a compiler's `flags` would.
fn definitions(flags: &Value) -> Result<String> {
    let mut lines = String::new();
    for flag in words(flags) {
        if let Some(definition) = flag.strip_prefix("-D") {
            let (name, value) = definition.split_once('=').unwrap_or((definition, "1"));
            lines += &format!("#define {name} {value}\n");
        } else if !["-O", "-W", "-std="].iter().any(|start| flag.starts_with(start)) {
            bail!(unsupported(format!("the compiler flag {flag}")));
        }
    }
    Ok(lines)
}

/// Python 3 would run much of Python 2 with other results, so the suite gains a language.
fn in_python_2(source: &Path, package: &Package, settings: &mut Layer) -> Result<PathBuf> {
    let language = LanguageSettings {
        extensions: Some(vec!["py2".to_owned()]),
        run: Some("python2 -B -u {main}".to_owned()),
        ..LanguageSettings::default()
    };
    settings.language.insert("python2".to_owned(), language);
    if source.extension() == Some("py2".as_ref()) {
        return Ok(source.to_owned());
    }
    let copy = package.new_folder()?.join(file_name(source)).with_extension("py2");
    fs::copy(source, &copy)?;
    Ok(copy)
}

fn unbuffered_python(source: &Path, package: &Package) -> Result<PathBuf> {
    // JSON's strings are also Python's.
    let [text, name] =
        [read_text(source, &package.show(source))?, file_name(source)].map(Value::from);
    let copy = package.new_folder()?.join(file_name(source));
    fs::write(&copy, format!("{UNBUFFERED_PYTHON}exec(compile({text}, {name}, 'exec'))\n"))?;
    Ok(copy)
}
