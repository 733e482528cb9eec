//! The table of languages. `docs/languages.md` explains the `{placeholders}`.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::debugging::{Debugging, rows};
use super::references::Syntax;
use super::seed::Seed;
use super::standards::{Standard, Standards};
use crate::model::Limits;
use crate::model::units::MIB;
use crate::settings::{Allowance, LanguageSettings, ProgramSettings};

struct Row {
    name: &'static str,
    extensions: &'static [&'static str],
    /// For an interpreted language, a check of the syntax.
    compile: &'static str,
    flags: &'static str,
    /// A macro among the flags that stays defined when the user replaces them.
    kept_macro: Option<&'static str>,
    standards: Option<&'static Standards>,
    run: &'static str,
    install: &'static str,
    /// The least program that loads the language's runtime. If even it fails, the machine is at fault.
    trivial: &'static str,
    seed: Option<&'static Seed>,
    debugging: Option<&'static Debugging>,
    syntax: Syntax,
    /// Another language whose sources its compiler takes too.
    also_builds: &'static str,
    /// Time factor, extra seconds, memory factor, extra MiB.
    baekjoon: (f64, u64, f64, u64),
}

const NO_EXTRA: (f64, u64, f64, u64) = (1.0, 0, 1.0, 0);

/// What a row has unless it says otherwise, and so all that a language of the user's own starts with.
const BLANK: Row = Row {
    name: "",
    extensions: &[],
    compile: "",
    flags: "",
    kept_macro: None,
    standards: None,
    run: "{binary}",
    install: "it",
    trivial: "",
    seed: None,
    debugging: None,
    syntax: Syntax::Unknown,
    also_builds: "",
    baekjoon: NO_EXTRA,
};

const C: Row = Row {
    name: "c",
    extensions: &["c"],
    compile: "gcc {includes} -o {binary} {sources} {flags} -lm",
    flags: "-O2 -std=gnu17 -pthread -DONLINE_JUDGE",
    kept_macro: Some("ONLINE_JUDGE"),
    install: "GCC (Debian and Ubuntu: gcc)",
    trivial: "int main(void) { return 0; }\n",
    debugging: Some(&rows::C),
    syntax: Syntax::C,
    ..BLANK
};

const PYTHON: Row = Row {
    name: "python",
    extensions: &["py", "py3"],
    compile: "python3 -I -m py_compile {sources}",
    run: "python3 -B {flags} {main}",
    install: "Python 3 (Debian and Ubuntu: python3)",
    trivial: "pass",
    debugging: Some(&rows::PYTHON),
    syntax: Syntax::Python,
    baekjoon: (3.0, 2, 2.0, 32),
    ..BLANK
};

const JAVA: Row = Row {
    name: "java",
    extensions: &["java"],
    compile: "javac -J-XX:+UseSerialGC -J-XX:TieredStopAtLevel=1 -J-XX:-UsePerfData \
              -encoding UTF-8 -proc:none {flags} -d {out} {sources}",
    run: "java {jvm} -cp {out} {class}",
    install: "a JDK (Debian and Ubuntu: default-jdk-headless)",
    trivial: "public class Main { public static void main(String[] arguments) {} }",
    debugging: Some(&rows::JVM),
    syntax: Syntax::Java,
    baekjoon: (2.0, 1, 2.0, 16),
    ..BLANK
};

const TABLE: &[Row] = &[
    C,
    Row {
        name: "cpp",
        extensions: &["cpp", "cc", "cxx", "c++", "C"],
        compile: "g++ {includes} -o {binary} {sources} {flags}",
        flags: "-O2 -std=gnu++17 -pthread -DONLINE_JUDGE",
        standards: Some(&Standards {
            usual: Standard { name: "C++17", flags: &["-std=gnu++17"] },
            newer: &[
                Standard { name: "C++26", flags: &["-std=gnu++26"] },
                Standard { name: "C++23", flags: &["-std=gnu++2b"] },
                Standard { name: "C++20", flags: &["-std=gnu++2a"] },
            ],
            options: &["-std=", "--std", "-ansi"],
        }),
        install: "G++ (Debian and Ubuntu: g++)",
        trivial: "int main() { void *volatile it = operator new(1); operator delete(it); }\n",
        also_builds: "c",
        ..C
    },
    Row {
        name: "rust",
        extensions: &["rs"],
        compile: "rustc {flags} --crate-name main -o {binary} {main}",
        flags: "-O --edition 2021 -C strip=debuginfo",
        standards: Some(&Standards {
            usual: Standard { name: "Rust 2021", flags: &["--edition", "2021"] },
            newer: &[Standard { name: "Rust 2024", flags: &["--edition", "2024"] }],
            options: &["--edition"],
        }),
        install: "Rust (through rustup)",
        trivial: "fn main() {}",
        debugging: Some(&rows::RUST),
        syntax: Syntax::Rust,
        baekjoon: (1.0, 0, 1.0, 16),
        ..BLANK
    },
    PYTHON,
    Row {
        name: "pypy",
        extensions: &["pypy"],
        compile: "pypy3 -I -m py_compile {sources}",
        run: "pypy3 -B {flags} {main}",
        install: "PyPy 3 (Debian and Ubuntu: pypy3)",
        baekjoon: (3.0, 2, 2.0, 128),
        ..PYTHON
    },
    JAVA,
    Row {
        name: "javascript",
        extensions: &["js", "mjs", "cjs"],
        compile: "node --check {main}",
        run: "node --stack-size={stack_kib} --max-old-space-size={old_mib} \
              --max-semi-space-size={young_mib} {flags} {main}",
        install: "Node.js (Debian and Ubuntu: nodejs)",
        debugging: Some(&rows::NODE),
        syntax: Syntax::JavaScript,
        baekjoon: (3.0, 2, 2.0, 0),
        ..BLANK
    },
    Row {
        name: "go",
        extensions: &["go"],
        compile: "go build {flags} -o {binary} {sources}",
        install: "Go (Debian and Ubuntu: golang-go)",
        trivial: "package main\nfunc main() {}",
        seed: Some(&Seed {
            source: "package main\nimport (_ \"bufio\"; _ \"bytes\"; _ \"container/heap\"; \
                     _ \"container/list\"; _ \"flag\"; _ \"fmt\"; _ \"io/ioutil\"; _ \"log\"; \
                     _ \"math/big\"; _ \"math/rand\"; _ \"regexp\"; _ \"sort\")\nfunc main() {}",
            folder: ".cache/go-build",
        }),
        debugging: Some(&rows::GO),
        syntax: Syntax::Package,
        baekjoon: (1.0, 2, 1.0, 512),
        ..BLANK
    },
    Row {
        name: "kotlin",
        extensions: &["kt"],
        compile: "kotlinc {flags} -include-runtime -d {binary}.jar {sources}",
        run: "java {jvm} -jar {binary}.jar",
        install: "the Kotlin compiler and a JDK",
        trivial: "fun main(arguments: Array<String>) { arguments.toList() }",
        syntax: Syntax::Package,
        ..JAVA
    },
];

/// A folder that brings its own `build` and `run` scripts.
const SCRIPTED: Row = Row {
    name: "build script",
    compile: "sh -c './build && cp -R ./* \"$0\"' {out}",
    run: "{out}/run",
    install: "a shell",
    ..BLANK
};

/// A small nursery, and a heap that grows on demand, keep resident memory near what is really in use.
const JVM: &str = "-XX:+UseSerialGC -XX:-UsePerfData -Xmn16m -Xms24m -Xmx{heap_mib}m -XX:MinHeapFreeRatio=20 \
    -Xss{stack_kib}k -Dfile.encoding=UTF-8 -Djava.io.tmpdir=. -DONLINE_JUDGE=true";

#[derive(Clone, Debug)]
pub(crate) struct Language {
    pub name: String,
    pub extensions: Vec<String>,
    pub install: &'static str,
    /// The commands, with `{flags}` and `{jvm}` filled in. Empty where there is nothing to do.
    pub(super) compile: Vec<String>,
    pub(super) run: Vec<String>,
    pub(super) flags: Vec<String>,
    /// The compile command with `{flags}` still in it.
    template: Vec<String>,
    /// A macro that was added to the user's flags.
    pub(super) added_macro: Option<&'static str>,
    /// There are none to choose from where the user has named one.
    pub(super) standards: Option<&'static Standards>,
    pub(super) tries_newest_first: bool,
    pub(super) trivial: Option<&'static str>,
    pub(super) seed: Option<&'static Seed>,
    pub(super) debugging: Option<&'static Debugging>,
    /// The name and text of a source of the judge's own that is built with the program.
    pub(super) added_source: Option<(&'static str, &'static str)>,
    /// Variables that the program runs with.
    pub(super) environment: Vec<(&'static str, String)>,
    pub(super) syntax: Syntax,
    also_builds: &'static str,
    baekjoon: (f64, u64, f64, u64),
    own: LanguageSettings,
}

pub(crate) struct Languages {
    /// The user's rows come first, so that they win an extension.
    pub all: Vec<Language>,
    pub(super) scripted: Language,
}

impl Languages {
    pub(crate) fn new(own: &BTreeMap<String, LanguageSettings>) -> Result<Self> {
        let changed = own.iter().map(|(name, own)| {
            Language::new(name, TABLE.iter().find(|row| row.name == name), own)
                .with_context(|| format!("[language.{name}]"))
        });
        let unchanged = TABLE.iter().filter(|row| !own.contains_key(row.name));
        let standard = |row: &Row| Language::new(row.name, Some(row), &LanguageSettings::default());
        Ok(Self {
            all: changed.chain(unchanged.map(standard)).collect::<Result<_>>()?,
            scripted: standard(&SCRIPTED)?,
        })
    }

    /// Returns a stand-in language that only runs the main file, with this command before it.
    pub(super) fn executed_by(&self, interpreter: &[String]) -> Language {
        let run = [interpreter, &["{main}".to_owned()]].concat();
        Language { compile: Vec::new(), run, ..self.scripted.clone() }
    }

    pub(crate) fn knows(&self, file: impl AsRef<Path>) -> bool {
        self.of(file.as_ref()).is_some()
    }

    /// Finds a file's language by its extension: as written, since `.C` is not `.c`, and else in lower case.
    pub(crate) fn of(&self, path: &Path) -> Option<&Language> {
        let extension = path.extension()?.to_str()?;
        let claims = |wanted: &str| {
            self.all.iter().find(|language| language.extensions.iter().any(|own| own == wanted))
        };
        claims(extension).or_else(|| claims(&extension.to_ascii_lowercase()))
    }
}

impl Language {
    fn new(name: &str, row: Option<&Row>, own: &LanguageSettings) -> Result<Self> {
        let is_complete =
            own.extensions.is_some() && own.compile.as_ref().or(own.run.as_ref()).is_some();
        ensure!(
            row.is_some() || is_complete,
            "a new language needs `extensions`, and `compile` or `run`; the known ones are {}",
            Vec::from_iter(TABLE.iter().map(|row| row.name)).join(", ")
        );
        let row = row.unwrap_or(&BLANK);
        let argv = |own: &Option<String>, standard: &str| {
            let line = own.as_deref().unwrap_or(standard).replace("{jvm}", JVM);
            shlex::split(&line).with_context(|| format!("{line:?} has an unclosed quote"))
        };
        let mut flags = argv(&own.flags, row.flags)?;
        let template = argv(&own.compile, row.compile)?;
        let words = || flags.iter().chain(&template);
        let standards = row.standards.filter(|standards| {
            let mut stated = flags.iter().filter(|_| own.flags.is_some()).chain(&template);
            template.iter().any(|word| word == "{flags}")
                && !stated.any(|word| standards.options.iter().any(|it| word.starts_with(it)))
        });
        let added_macro = row.kept_macro.filter(|name| !words().any(|it| it.contains(name)));
        flags.extend(added_macro.map(|name| format!("-D{name}")));
        let run = with_flags(&argv(&own.run, row.run)?, &flags);
        ensure!(!run.is_empty(), "`run` is empty; give the command that starts the program");
        let usual = || row.extensions.iter().map(|&it| it.to_owned()).collect();
        Ok(Self {
            name: name.to_owned(),
            extensions: own.extensions.clone().unwrap_or_else(usual),
            install: row.install,
            compile: with_flags(&template, &flags),
            template,
            added_macro,
            standards,
            tries_newest_first: false,
            run,
            trivial: (!row.extensions.is_empty()).then_some(row.trivial),
            seed: row.seed,
            debugging: row.debugging,
            added_source: None,
            environment: Vec::new(),
            syntax: row.syntax,
            also_builds: row.also_builds,
            baekjoon: row.baekjoon,
            own: own.clone(),
            flags,
        })
    }

    /// Returns the language with `standard` in the place of the usual one.
    pub(super) fn in_standard(&self, standard: &Standard) -> Self {
        let usual = self.standards.map_or(&[][..], |standards| standards.usual.flags);
        let others = self.flags.iter().map(String::as_str).filter(|word| !usual.contains(word));
        let flags = Vec::from_iter(others.chain(standard.flags.iter().copied()).map(str::to_owned));
        Self { compile: with_flags(&self.template, &flags), flags, ..self.clone() }
    }

    /// Returns the language with more flags and another source, if its command has a place for flags.
    pub(super) fn with_more(
        &self,
        flags: &str,
        source: Option<(&'static str, &'static str)>,
    ) -> Option<Self> {
        let mut language = Self { added_source: source, ..self.clone() };
        if !flags.is_empty() {
            let at = self.template.iter().position(|word| word == "{flags}")?;
            language.template.splice(at..at, source.map(|(name, _)| name.to_owned()));
            language.flags.extend(flags.split_whitespace().map(str::to_owned));
            language.compile = with_flags(&language.template, &language.flags);
        }
        Some(language)
    }

    /// Puts the jars that a build keeps on Java's class path.
    pub(super) fn use_jars(&mut self) {
        let jars = format!("{{out}}/{}/*", super::java::JARS);
        if let Some(at) = self.run.windows(2).position(|words| words == ["-cp", "{out}"]) {
            self.run[at + 1] = format!("{{out}}:{jars}");
        }
        if self.own.compile.is_none() {
            self.compile.splice(1..1, ["-cp".to_owned(), format!(".:{jars}")]);
        }
    }

    /// Names the standards that are tried, in their order.
    pub(super) fn choice_of_standards(&self) -> Option<String> {
        let mut names = [self.standards?.usual.name, "newest"];
        names.rotate_left(usize::from(self.tries_newest_first));
        Some(names.join(", "))
    }

    /// The programs that its commands start.
    pub(crate) fn tools(&self) -> Vec<&str> {
        let firsts = [self.compile.first(), self.run.first()].into_iter().flatten();
        let mut tools: Vec<&str> =
            firsts.map(String::as_str).filter(|word| !word.starts_with('{')).collect();
        tools.dedup();
        tools
    }

    /// Whether the user has changed how it is built.
    pub(super) fn is_customised(&self) -> bool {
        self.own.compile.is_some() || self.own.flags.is_some()
    }

    /// Whether the user's `run` names other code, which may ask more of a program than to start.
    pub(super) fn is_run_by_a_harness(&self) -> bool {
        let is_other_code = |word: &String| !word.starts_with('-') && !word.contains('{');
        self.own.run.is_some() && self.run[1..].iter().any(is_other_code)
    }

    /// Whether it can build sources of the language `name`.
    pub(super) fn builds(&self, name: &str) -> bool {
        self.name == name || self.also_builds == name
    }

    pub(super) fn uses(&self, placeholder: &str) -> bool {
        self.compile.iter().chain(&self.run).any(|word| word.contains(placeholder))
    }

    /// Whether its commands are told which file or class to start.
    pub(super) fn names_entry_point(&self) -> bool {
        self.uses("{main}") || self.uses("{class}")
    }

    pub(super) fn makes_a_binary(&self) -> bool {
        self.run[0] == "{binary}"
    }

    /// Whether the sources are needed to run it.
    pub(super) fn is_interpreted(&self) -> bool {
        self.run.iter().any(|word| word.contains("{main}") || word == "{sources}")
    }

    pub(super) fn limits(&self, settings: &ProgramSettings) -> Limits {
        let (time_factor, extra_seconds, memory_factor, extra_mib) =
            if settings.allowance == Some(Allowance::Baekjoon) { self.baekjoon } else { NO_EXTRA };
        let base = settings.limits;
        let time = base.time.mul_f64(self.own.time_factor.unwrap_or(time_factor))
            + self.own.extra_time.unwrap_or(Duration::from_secs(extra_seconds));
        let memory = (base.memory as f64 * self.own.memory_factor.unwrap_or(memory_factor)) as u64
            + self.own.extra_memory.unwrap_or(extra_mib * MIB);
        // A wall limit that the user chose grows by as much as the default one would.
        Limits { time, memory, wall: base.wall + time.saturating_sub(base.time) * 2, ..base }
    }
}

/// Goes by the standard table, for a file of a project, which has no language of its own.
pub(super) fn debugging_of(file: &Path) -> Option<&'static Debugging> {
    let extension = file.extension()?.to_str()?;
    TABLE.iter().find(|row| row.extensions.contains(&extension))?.debugging
}

fn with_flags(template: &[String], flags: &[String]) -> Vec<String> {
    let filled = |word| if word == "{flags}" { flags } else { std::slice::from_ref(word) };
    template.iter().flat_map(filled).cloned().collect()
}
