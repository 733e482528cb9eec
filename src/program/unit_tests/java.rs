//! The commands for JUnit.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, anyhow};

use super::listing::ANSWER;
use super::sorting::reached;
use super::{Commands, Context, quoted_words};
use crate::files::shell_quote;
use crate::files::text::names::{file_name, stem};
use crate::frameworks::java::{HARNESS, LIBRARIES, listener};
use crate::frameworks::{SuiteFile, Test};
use crate::model::units::MIB;
use crate::program::java::outline;
use crate::program::resolve::installed_jars;

pub(super) const CLASSES: &str = ".casejudge/classes";
pub(super) const JAVAC: &str = "javac -J-XX:+UseSerialGC -J-XX:TieredStopAtLevel=1 -J-XX:-UsePerfData -encoding UTF-8 -proc:none -nowarn";
const JAVA: &str = "java -ea -XX:+UseSerialGC -XX:-UsePerfData -Xmn16m -Xms24m -Xss64m -Dfile.encoding=UTF-8 -Djava.io.tmpdir=.tmp -Djava.awt.headless=true";
/// What lies in these was made by a build, or serves only its tool.
const MADE_FOLDERS: [&str; 6] = ["target", "build", "out", "bin", "gradle", ".mvn"];

/// Where the classes of the framework and of the tests' libraries are.
struct ClassPath {
    /// Within the working folder, or absolute.
    jars: Vec<String>,
    installed: Vec<PathBuf>,
}

/// What a part's build compiles, by paths within its folder or absolute ones.
pub(super) struct Javac {
    pub class_path: Vec<String>,
    pub sources: Vec<String>,
}

pub(super) fn list(context: Context<'_>) -> Result<Vec<Test>> {
    class_path(context)?;
    let sources = Vec::from_iter(teachers_sources(context).map(SuiteFile::text));
    let own = context.given.iter().find(|file| file.name == context.source.name);
    Ok(crate::frameworks::java::tests(&own.map(SuiteFile::text).unwrap_or_default(), &sources))
}

/// Returns the part's source, and those of the suite's that it uses.
fn teachers_sources(context: Context<'_>) -> impl Iterator<Item = &SuiteFile> {
    let given = context.given;
    // A student's code may use what the suite lends or provides, though the tests do not.
    let is_test = |name: &String| context.tests.sources.iter().any(|source| source.name == *name);
    let uses = Vec::from_iter(
        context
            .own
            .iter()
            .filter(|own| own.name.ends_with(".java"))
            .flat_map(|own| own.references()),
    );
    let is_start = |file: &SuiteFile| {
        file.name == context.source.name
            || (!is_test(&file.name) && uses.iter().any(|used| used == file_name(&file.name)))
    };
    let used = reached(given, (0..given.len()).filter(|&at| is_start(&given[at])));
    used.into_iter().map(move |at| &given[at]).filter(|file| file.name.ends_with(".java"))
}

pub(super) fn commands(context: Context<'_>) -> Result<Commands> {
    let (ClassPath { jars, installed }, harness) = class_path(context)?;
    let is_written =
        |name: &str| !name.split('/').rev().skip(1).any(|folder| MADE_FOLDERS.contains(&folder));
    let own = context.own.iter().filter(|file| is_written(&file.name));
    let mut own_sources = Vec::from_iter(
        own.clone()
            .filter(|file| file.name.ends_with(".java") && stem(&file.name) != "module-info"),
    );
    // Of two copies of a class, one is a backup.
    own_sources.sort_by_key(|file| (!file.name.contains("src/"), file.name.matches('/').count()));
    let mut classes = BTreeSet::new();
    own_sources
        .retain(|file| classes.insert((outline(&file.text()).package, file_name(&file.name))));
    let sources = teachers_sources(context)
        .map(|file| &file.name)
        .chain(own_sources.iter().map(|file| &file.name));
    let sources =
        Vec::from_iter(sources.map(|name| {
            if name.starts_with(['-', '@']) { format!("./{name}") } else { name.clone() }
        }));

    let out = CLASSES.to_owned();
    let own_jars = own.map(|file| file.name.clone()).filter(|name| name.ends_with(".jar"));
    // The user's flags could turn processors on, and a jar's manifest can name other folders.
    let is_plain = !context.language.is_customised() && own_jars.clone().next().is_none();
    let resources =
        [&context.tests.folder, "src/test/resources", "src/main/resources", "."].map(str::to_owned);
    // The framework comes first, so that no class of a student's stands in for one of its own.
    let harness_jar = harness.path.join(ANSWER).to_string_lossy().into_owned();
    let path = Vec::from_iter(jars.into_iter().chain([harness_jar, out.clone()]).chain(own_jars));
    let flags = quoted_words(&context.language.flags);
    let build = format!(
        "{JAVAC} {flags} -sourcepath '' -cp {} -d {out} {}",
        shell_quote(path.join(":")),
        quoted_words(&sources)
    );
    let javac = is_plain.then(|| Javac { class_path: path.clone(), sources: sources.clone() });
    let path = shell_quote(
        Vec::from_iter(path.into_iter().chain(resources).filter(|place| !place.is_empty()))
            .join(":"),
    );
    let (heap, class) =
        ((context.limits.memory / MIB).max(32), stem(listener(context.source.framework).0));
    Ok(Commands {
        build: Some(format!("mkdir -p {out} && {build}")),
        run: format!("exec {JAVA} -Xmx{heap}m -cp {path} casejudge.{class}"),
        files: vec![SuiteFile::own("sources", sources.join("\n"))],
        readable: installed.into_iter().chain([harness.path.clone()]).collect(),
        entries: vec![harness],
        javac,
    })
}

/// Also returns the compiled harness. That it compiles shows that the framework is there.
fn class_path(context: Context<'_>) -> Result<(ClassPath, crate::program::CacheEntry)> {
    let jars =
        Vec::from_iter(context.given.iter().filter(|file| file.name.ends_with(".jar")).cloned());
    let (name, text) = listener(context.source.framework);
    let code = String::from_iter(teachers_sources(context).map(SuiteFile::text)) + text;
    let mut path = ClassPath {
        jars: jars.iter().map(|jar| jar.name.clone()).collect(),
        installed: Vec::new(),
    };
    let holds = |package: &str| {
        let folder = package.replace('.', "/");
        jars.iter().any(|jar| memchr::memmem::find(&jar.bytes, folder.as_bytes()).is_some())
    };
    for library in
        LIBRARIES.iter().filter(|library| code.contains(library.import) && !holds(library.import))
    {
        let found = installed_jars(library.artifacts).ok_or_else(|| {
            anyhow!(
                "the tests need {}, which was not found; install it (Debian and Ubuntu: {}), or put its jars into the suite",
                library.import,
                library.package
            )
        })?;
        path.installed.extend(found);
    }
    path.jars.extend(path.installed.iter().map(|jar| jar.to_string_lossy().into_owned()));
    let own = [HARNESS, (name, text)].map(|(name, text)| SuiteFile::own(name, text));
    let line = format!(
        "mkdir classes && {JAVAC} -cp {} -d classes {} && cd classes && \
         \"$(dirname \"$(readlink -f \"$(command -v javac)\")\")/jar\" cf0 ../{ANSWER} .",
        shell_quote(path.jars.join(":")),
        quoted_words(own.iter().map(|file| &file.name))
    );
    match context.ask(&line, &[&own[..], &jars].concat(), &path.installed) {
        Ok(harness) => Ok((path, harness)),
        Err(error) => {
            let failure = error.into_failure()?;
            Err(crate::model::Diagnostic::from(context.source.framework.missing().to_string())
                .hint(failure.message)
                .into())
        }
    }
}
