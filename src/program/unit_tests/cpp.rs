//! The commands for Catch2 and GoogleTest.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::listing::ANSWER;
use super::sorting::reached;
use super::{Commands, Context, quoted_words};
use crate::files::shell_quote;
use crate::files::text::names::{extension, file_name, folder_name, is_header};
use crate::frameworks::cpp::{HARNESS, LISTENERS, is_framework_file, library};
use crate::frameworks::{Harness, OWN_FOLDER, SuiteFile, Test};
use crate::model::Diagnostic;
use crate::program::libraries::in_variable;
use crate::program::references::{any_names, defines_main, includes};

/// It is tried where the usual standard does not compile.
const NEWER_STANDARD: &str = "-std=gnu++2b";

/// A framework with the harness, compiled once for all submissions.
struct Runtime {
    entry: crate::program::CacheEntry,
    /// Flags for the compiler, and for the linker.
    includes: String,
    libraries: String,
    prefix: Option<PathBuf>,
}

/// Returns the installations beside the system's that the user's environment names.
pub(super) fn prefixes() -> Vec<PathBuf> {
    let includes = ["CPLUS_INCLUDE_PATH", "CPATH"].into_iter().flat_map(in_variable);
    let above = includes.filter_map(|folder| folder.parent().map(Path::to_owned));
    let prefixes =
        ["CONDA_PREFIX", "CMAKE_PREFIX_PATH"].into_iter().flat_map(in_variable).chain(above);
    prefixes
        .filter(|prefix| {
            ["catch2", "gtest"].iter().any(|name| prefix.join("include").join(name).is_dir())
        })
        .collect()
}

/// Returns the files that a test includes in quotes, and that the suite does not give.
pub(super) fn lacked_includes(test: &SuiteFile, given: &[SuiteFile]) -> Vec<String> {
    let text =
        if Harness::of(&test.name) == Some(Harness::Cpp) { test.text() } else { String::new() };
    let quoted = includes(&text).filter(|&(name, is_quoted)| is_quoted && !is_framework_file(name));
    let names = quoted.map(|(name, _)| file_name(name).to_owned());
    names.filter(|name| given.iter().all(|file| file_name(&file.name) != name)).collect()
}

/// The preprocessor decides which tests there are. Of the headers it gets only the suite's own.
pub(super) fn list(context: Context<'_>) -> Result<Vec<Test>> {
    runtime(context)?;
    let own = Vec::from_iter(context.given.iter().filter(|file| {
        !file.is_lent
            && !is_framework_file(&file.name)
            && Harness::of(&file.name) == Some(Harness::Cpp)
    }));
    let without_others = |file: &&SuiteFile| {
        let is_kept = |line: &&str| {
            includes(line)
                .all(|(name, _)| own.iter().any(|own| any_names(&[name.to_owned()], &own.name)))
        };
        file.with_text(
            &Vec::from_iter(file.text().replace("#error", "//").lines().filter(is_kept)).join("\n"),
        )
    };
    let folders = search_flags("-iquote", own.iter().map(|file| &*file.name));
    let (compiler, flags) = compiler(context);
    let line = format!(
        "{compiler} {flags} {folders} -w -E -P -x c++ {} -o {ANSWER}",
        local(&context.source.name)
    );
    let mut tests = crate::frameworks::cpp::tests(
        &context.ask_for_text(&line, &Vec::from_iter(own.iter().map(without_others)))?,
    );
    let source = own.iter().find(|file| file.name == context.source.name);
    let written =
        crate::frameworks::cpp::tests(&source.map(|file| file.text()).unwrap_or_default());
    let kept = BTreeSet::from_iter(tests.iter().map(|test| test.id.clone()));
    let dropped = written.into_iter().filter(|test| !kept.contains(&test.id));
    tests.extend(dropped.map(|test| Test { is_off: true, ..test }));
    Ok(tests)
}

pub(super) fn commands(context: Context<'_>) -> Result<Commands> {
    let Context { given, own, source, tests, .. } = context;
    let Runtime { entry, includes: framework, libraries, prefix } = runtime(context)?;
    let is_unit = |name: &str| {
        Harness::of(name) == Some(Harness::Cpp) && !is_header(name) && extension(name) != "tpp"
    };
    let used = reached(given, given.iter().position(|file| file.name == source.name).into_iter());
    let is_other_test = |file: &SuiteFile| {
        file.name != source.name && tests.sources.iter().any(|other| other.name == file.name)
    };
    let teachers = given.iter().enumerate().filter(|(at, file)| {
        !is_framework_file(&file.name) && (used.contains(at) || !is_other_test(file))
    });
    let texts = teachers
        .map(|(_, file)| (&*file.name, file.text()))
        .chain(own.iter().map(|file| (&*file.name, file.text())));
    let texts = Vec::from_iter(texts.filter(|(name, _)| Harness::of(name) == Some(Harness::Cpp)));
    // A source that a test includes must not be compiled a second time.
    let test =
        given.iter().find(|file| file.name == source.name).map(SuiteFile::text).unwrap_or_default();
    let included = Vec::from_iter(includes(&test).map(|(name, _)| name.to_owned()));
    let others = texts.iter().filter(|(name, text)| {
        *name != source.name
            && is_unit(name)
            && !any_names(&included, name)
            && !text.contains("CATCH_CONFIG_")
    });
    let is_teachers = |name: &str| given.iter().any(|file| file.name == name && !file.is_lent);
    let starts_tests = |text: &str| defines_main(text) && text.contains("RUN_ALL_TESTS");
    let (mains, others): (Vec<_>, Vec<_>) =
        others.partition(|(name, text)| is_teachers(name) && starts_tests(text));
    let has_c_linkage = texts.iter().any(|(_, text)| text.contains("extern \"C\""));

    let (compiler, flags) = compiler(context);
    let names = || given.iter().map(|file| &*file.name).chain(own.iter().map(|file| &*file.name));
    let search = format!(
        "-iquote {OWN_FOLDER}/include {} {framework} {}",
        search_flags("-iquote", names()),
        search_flags("-idirafter", names())
    );
    let mut build = format!(
        "mkdir -p {OWN_FOLDER}\nbuild() {{\nrm -f {OWN_FOLDER}/*.[oa]; : >{OWN_FOLDER}/errors\n"
    );
    for (index, (name, _)) in others.iter().enumerate() {
        let compile = if has_c_linkage && name.ends_with(".c") {
            "gcc -O2".to_owned()
        } else {
            format!("{compiler} {flags} $1 -x c++")
        };
        build += &format!(
            "{compile} {search} -w -c {} -o {OWN_FOLDER}/{index}.o 2>>{OWN_FOLDER}/errors && ar rcs {OWN_FOLDER}/own.a {OWN_FOLDER}/{index}.o\n",
            local(name)
        );
    }
    // Tests may start the program itself, which they know by the name of its main source.
    let starts_programs = texts.iter().any(|(name, text)| {
        is_teachers(name) && ["system(", "popen("].iter().any(|call| text.contains(call))
    });
    let programs = others
        .iter()
        .enumerate()
        .filter(|(_, (name, text))| starts_programs && !is_teachers(name) && defines_main(text));
    for (index, (name, _)) in programs {
        let program = local(crate::files::text::names::stem(name));
        build += &format!(
            "{compiler} {OWN_FOLDER}/{index}.o {OWN_FOLDER}/own.a {flags} -o {program} 2>/dev/null\n"
        );
    }
    // Only the objects that the tests need are taken from the archive, and the first `main` wins.
    let (test_object, harness) =
        (format!("{OWN_FOLDER}/test.o"), shell_quote(entry.path.join(ANSWER)));
    let main = mains.first().map(|(name, _)| local(name)).unwrap_or_default();
    let objects = if starts_tests(&test) {
        format!("{test_object} {harness}")
    } else {
        format!("{main} {harness} {test_object}")
    };
    let unoptimised = if context.language.is_customised() { "" } else { "-O0" };
    let libraries = if texts.iter().any(|(_, text)| text.contains("gmock.h"))
        && libraries.contains("-lgtest")
    {
        format!("-lgmock {libraries}")
    } else {
        libraries
    };
    build += &format!(
        "{compiler} {unoptimised_flags} $1 {search} -w -c {source} -o {test_object} || {{ cat {OWN_FOLDER}/errors >&2; return 1; }}\n\
         ar rcs {OWN_FOLDER}/own.a\n\
         {compiler} $1 {search} {objects} {OWN_FOLDER}/own.a {flags} {libraries} -Wl,--wrap=main,--allow-multiple-definition -o {OWN_FOLDER}/tests 2>{OWN_FOLDER}/link && return\n\
         [ -s {OWN_FOLDER}/errors ] && cat {OWN_FOLDER}/errors >&2 || cat {OWN_FOLDER}/link >&2; return 1\n}}\n",
        unoptimised_flags = format_args!("{flags} {unoptimised}"),
        source = local(&source.name),
    );
    build += "build";
    build.extend(
        context.language.standards.map(|_| format!(" || build {NEWER_STANDARD} 2>/dev/null")),
    );
    let path = prefix
        .as_ref()
        .map(|prefix| format!("LD_LIBRARY_PATH={} ", shell_quote(prefix.join("lib"))))
        .unwrap_or_default();
    // The harness has the framework's code already, which takes ten seconds to compile.
    let without_main =
        |file: &SuiteFile| file.with_text(&test.replace("CATCH_CONFIG_MAIN", "CASEJUDGE_HAS_MAIN"));
    let mut files =
        Vec::from_iter(given.iter().filter(|file| file.name == source.name).map(without_main));
    files.extend(forwarding_headers(context, &texts));
    Ok(Commands {
        build: Some(build),
        run: format!("{path}exec {OWN_FOLDER}/tests"),
        files,
        readable: readable(prefix.as_deref()).into_iter().chain([entry.path.clone()]).collect(),
        entries: vec![entry],
        javac: None,
    })
}

/// Tests include Catch2's one header by any path. Returns a file for each that leads to the real one.
fn forwarding_headers(context: Context<'_>, texts: &[(&str, String)]) -> Vec<SuiteFile> {
    let target = match context.given.iter().find(|file| file_name(&file.name) == "catch.hpp") {
        Some(copy) => format!("\"{}\"", copy.name),
        None => "<catch2/catch.hpp>".to_owned(),
    };
    let names =
        texts.iter().flat_map(|(file, text)| includes(text).map(move |(name, _)| (*file, name)));
    let wanted = names.filter(|(_, name)| {
        file_name(name) == "catch.hpp" && !target.contains(&format!("\"{name}\""))
    });
    let place = |(file, name): (&str, &str)| match name.strip_prefix("../") {
        Some(rest) => Some(format!("{}{rest}", folder_name(folder_name(file).strip_suffix('/')?))),
        None => Some(format!("{OWN_FOLDER}/include/{}", name.trim_start_matches("./"))),
    };
    let places = BTreeSet::from_iter(wanted.filter_map(place));
    let free = places.into_iter().filter(|name| {
        crate::files::is_inside(name.as_ref())
            && context.given.iter().all(|file| file.name != *name)
    });
    free.map(|name| SuiteFile { name, ..SuiteFile::own("", format!("#include {target}\n")) })
        .collect()
}

fn runtime(context: Context<'_>) -> Result<Runtime> {
    let (framework, given) = (context.source.framework, context.given);
    let library = library(framework);
    let mut files =
        Vec::from_iter(given.iter().filter(|file| is_framework_file(&file.name)).cloned());
    let copy = files
        .iter()
        .find(|file| file_name(&file.name) == library.copy)
        .map(|file| file.name.clone());
    let prefix = prefixes()
        .into_iter()
        .find(|prefix| copy.is_none() && prefix.join("include").join(library.header).exists());
    // A copy's headers are included by paths from any of the folders above them.
    let folders = files.iter().flat_map(|file| Path::new(&file.name).ancestors().skip(1).take(4));
    let folders = BTreeSet::from_iter(
        folders.filter(|_| copy.is_some()).map(|folder| Path::new(".").join(folder)),
    );
    let folders = folders.into_iter().chain(prefix.iter().map(|prefix| prefix.join("include")));
    let includes =
        Vec::from_iter(folders.map(|folder| format!("-isystem {}", shell_quote(folder)))).join(" ");
    let libraries = match (&copy, &prefix) {
        (Some(_), _) => String::new(),
        (None, Some(prefix)) => format!("-L {} {}", shell_quote(prefix.join("lib")), library.link),
        (None, None) => library.link.to_owned(),
    };
    let mock = files.iter().find(|file| copy.is_some() && file_name(&file.name) == "gmock-all.cc");
    let headers = match &copy {
        Some(copy) => String::from_iter(
            [copy]
                .into_iter()
                .chain(mock.map(|file| &file.name))
                .map(|name| format!("#include \"../{name}\"\n")),
        ),
        None => format!("#include <{}>\n", library.header),
    };
    let more = if copy.is_none() { library.more_headers } else { "" };
    let settings = format!(
        "#define {}\n#define CATCH_CONFIG_RUNNER\n#define CATCH_AMALGAMATED_CUSTOM_MAIN\n#define CATCH_CONFIG_NO_POSIX_SIGNALS\n",
        library.switch
    );
    let main = SuiteFile::own("harness.cpp", format!("{settings}{headers}{more}{HARNESS}"));
    let (compiler, flags) = compiler(context);
    let line = format!(
        "{compiler} {flags} -O0 -w {includes} -c {} -o {ANSWER} && {compiler} {ANSWER} {flags} {libraries} -Wl,--wrap=main -o {OWN_FOLDER}/tests",
        main.name
    );
    files.extend([main, SuiteFile::own("listeners.hpp", LISTENERS)]);
    match context.ask(&line, &files, &readable(prefix.as_deref())) {
        Ok(entry) => Ok(Runtime { entry, includes, libraries, prefix }),
        Err(error) => {
            let said = error.into_failure()?.message;
            Err(Diagnostic::from(framework.missing().to_string()).hint(said).into())
        }
    }
}

fn readable(prefix: Option<&Path>) -> Vec<PathBuf> {
    prefix.into_iter().flat_map(|prefix| ["include", "lib"].map(|name| prefix.join(name))).collect()
}

fn compiler(context: Context<'_>) -> (String, String) {
    (quoted_words(context.language.compile.first()), quoted_words(&context.language.flags))
}

/// Returns `flag` before the top folder, and before each that holds a header, a source or a folder
/// of headers.
fn search_flags<'a>(flag: &str, names: impl Iterator<Item = &'a str>) -> String {
    let code = names.filter(|name| Harness::of(name) == Some(Harness::Cpp));
    let folders = code.flat_map(|name| Path::new(name).ancestors().skip(1).take(2));
    let folders = BTreeSet::from_iter(folders.chain([Path::new("")]));
    Vec::from_iter(
        folders.iter().map(|folder| format!("{flag} {}", shell_quote(Path::new(".").join(folder)))),
    )
    .join(" ")
}

/// Returns a file's name as a word that no compiler takes for a flag.
fn local(name: &str) -> String {
    shell_quote(if name.starts_with(['-', '@']) { format!("./{name}") } else { name.to_owned() })
}
