//! The table of languages. `docs/languages.md` explains the `{placeholders}`.

use super::batch::{self, Driver};
use super::compiler_cache::CompilerCache;
use super::debugging::{Debugging, rows};
use super::mutants::{self, Slips};
use super::references::Syntax;
use super::standards::{Standard, Standards};

pub(super) struct LanguageRow {
    pub name: &'static str,
    pub extensions: &'static [&'static str],
    /// For an interpreted language, a check of the syntax.
    pub compile: &'static str,
    /// Checks one source without the rest of its program. It then starts with `check_prefix`.
    pub check: &'static str,
    pub check_prefix: &'static str,
    pub flags: &'static str,
    /// A macro among the flags that stays defined when the user replaces them.
    pub kept_macro: Option<&'static str>,
    pub standards: Option<&'static Standards>,
    pub run: &'static str,
    /// Arguments that only make the runtime start sooner.
    pub quick_start: &'static [&'static str],
    /// Its cases may be forked from one started interpreter, by `fork_server.py`.
    pub forks: bool,
    pub install: &'static str,
    /// The least program that loads the language's runtime. If even it fails, the machine is at fault.
    pub trivial: &'static str,
    pub compiler_cache: Option<&'static CompilerCache>,
    pub batch: Option<&'static Driver>,
    pub debugging: Option<&'static Debugging>,
    pub slips: Option<&'static Slips>,
    pub syntax: Syntax,
    /// Another language whose sources its compiler takes too.
    pub also_builds: &'static str,
    /// Time factor, extra seconds, memory factor, extra MiB.
    pub baekjoon: (f64, u64, f64, u64),
}

pub(super) const NO_EXTRA: (f64, u64, f64, u64) = (1.0, 0, 1.0, 0);

/// What a row has unless it says otherwise, and so all that a language of the user's own starts with.
pub(super) const BLANK: LanguageRow = LanguageRow {
    name: "",
    extensions: &[],
    compile: "",
    check: "",
    check_prefix: "",
    flags: "",
    kept_macro: None,
    standards: None,
    run: "{binary}",
    quick_start: &[],
    forks: false,
    install: "it",
    trivial: "",
    compiler_cache: None,
    batch: None,
    debugging: None,
    slips: None,
    syntax: Syntax::Unknown,
    also_builds: "",
    baekjoon: NO_EXTRA,
};

pub(super) const C: LanguageRow = LanguageRow {
    name: "c",
    extensions: &["c"],
    compile: "gcc {includes} -o {binary} {sources} {flags} -lm",
    check: "gcc {includes} -fsyntax-only {main} {flags}",
    flags: "-O2 -std=gnu17 -pthread -DONLINE_JUDGE",
    kept_macro: Some("ONLINE_JUDGE"),
    standards: Some(&Standards {
        usual: Standard { name: "C17", flags: &["-std=gnu17"] },
        newer: &[
            Standard { name: "C23", flags: &["-std=gnu23"] },
            Standard { name: "C23", flags: &["-std=gnu2x"] },
        ],
        options: &["-std=", "--std", "-ansi"],
    }),
    install: "GCC (Debian and Ubuntu: gcc)",
    trivial: "int main(void) { return 0; }\n",
    debugging: Some(&rows::C),
    slips: Some(&mutants::rows::C),
    syntax: Syntax::C,
    ..BLANK
};

pub(super) const PYTHON_2: &str = "python2";

const PYTHON: LanguageRow = LanguageRow {
    name: "python",
    extensions: &["py", "py3"],
    // Importing `py_compile` takes longer than the check, so it only words the errors.
    compile: "python3 -I -S -c 'import sys\ntry: [compile(open(name, \"rb\").read(), name, \"exec\") for name in sys.argv[1:]]\n\
              except Exception: import py_compile; sys.exit(py_compile.main())' {sources}",
    check: "python3 -I -m py_compile {main}",
    run: "python3 -B {flags} {main}",
    forks: true,
    batch: Some(&batch::python::DRIVER),
    install: "Python 3 (Debian and Ubuntu: python3)",
    trivial: "pass",
    debugging: Some(&rows::PYTHON),
    slips: Some(&mutants::rows::PYTHON),
    syntax: Syntax::Python,
    baekjoon: (3.0, 2, 2.0, 32),
    ..BLANK
};

const JAVA: LanguageRow = LanguageRow {
    name: "java",
    extensions: &["java"],
    compile: "javac -J-XX:+UseSerialGC -J-XX:TieredStopAtLevel=1 -J-XX:-UsePerfData \
              -encoding UTF-8 -proc:none {flags} -d {out} {sources}",
    check: "javac -J-XX:-UsePerfData -encoding UTF-8 -proc:none {flags} \
            -XDshould-stop.ifNoError=PARSE -XDshould-stop.ifError=PARSE {main}",
    run: "java {jvm} -cp {out} {class}",
    // The JDK's class archive is mapped where it was made for, which spares rewriting its pointers.
    // Older JVMs lack the option. An archive of our own would change objects' hash codes.
    quick_start: &[
        "-XX:+IgnoreUnrecognizedVMOptions",
        "-XX:+UnlockDiagnosticVMOptions",
        "-XX:ArchiveRelocationMode=0",
    ],
    install: "a JDK (Debian and Ubuntu: default-jdk-headless)",
    trivial: "public class Main { public static void main(String[] arguments) {} }",
    debugging: Some(&rows::JVM),
    slips: Some(&mutants::rows::JAVA),
    batch: Some(&batch::java::DRIVER),
    syntax: Syntax::Java,
    baekjoon: (2.0, 1, 2.0, 16),
    ..BLANK
};

pub(super) const TABLE: &[LanguageRow] = &[
    C,
    LanguageRow {
        name: "cpp",
        extensions: &["cpp", "cc", "cxx", "c++", "C"],
        compile: "g++ {includes} -o {binary} {sources} {flags}",
        check: "g++ {includes} -fsyntax-only {main} {flags}",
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
    LanguageRow {
        name: "rust",
        extensions: &["rs"],
        compile: "rustc {flags} --crate-name main -o {binary} {main}",
        check: "rustc {flags} --crate-name main --crate-type lib --emit metadata -o {binary} {main}",
        // The crate is parsed and then switched off, so its modules are not looked for.
        check_prefix: "#![cfg(any())] ",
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
    LanguageRow {
        name: "pypy",
        extensions: &["pypy"],
        compile: "pypy3 -I -m py_compile {sources}",
        check: "pypy3 -I -m py_compile {main}",
        run: "pypy3 -B {flags} {main}",
        forks: false,
        install: "PyPy 3 (Debian and Ubuntu: pypy3)",
        baekjoon: (3.0, 2, 2.0, 128),
        ..PYTHON
    },
    LanguageRow {
        name: PYTHON_2,
        extensions: &["py2"],
        compile: "python2 -E -s -m py_compile {sources}",
        check: "python2 -E -s -m py_compile {main}",
        run: "python2 -B {flags} {main}",
        batch: None,
        forks: false,
        install: "Python 2, which the program's name or #! line asks for,",
        debugging: Some(&rows::PYTHON_2),
        also_builds: "python",
        ..PYTHON
    },
    JAVA,
    LanguageRow {
        name: "javascript",
        extensions: &["js", "mjs", "cjs"],
        compile: "node --check {main}",
        check: "node --check {main}",
        run: "node --stack-size={stack_kib} --max-old-space-size={old_mib} \
              --max-semi-space-size={young_mib} {flags} {main}",
        install: "Node.js (Debian and Ubuntu: nodejs)",
        debugging: Some(&rows::NODE),
        slips: Some(&mutants::rows::JAVASCRIPT),
        syntax: Syntax::JavaScript,
        baekjoon: (3.0, 2, 2.0, 0),
        ..BLANK
    },
    LanguageRow {
        name: "go",
        extensions: &["go"],
        compile: "go build {flags} -o {binary} {sources}",
        check: "go fmt {main}",
        install: "Go (Debian and Ubuntu: golang-go)",
        trivial: "package main\nfunc main() {}",
        compiler_cache: Some(&CompilerCache {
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
    LanguageRow {
        name: "kotlin",
        extensions: &["kt"],
        compile: "kotlinc {flags} -include-runtime -d {binary}.jar {sources}",
        check: "",
        batch: None,
        run: "java {jvm} -jar {binary}.jar",
        install: "the Kotlin compiler and a JDK",
        trivial: "fun main(arguments: Array<String>) { arguments.toList() }",
        syntax: Syntax::Package,
        ..JAVA
    },
];

/// A folder that brings its own `build` and `run` scripts.
pub(super) const SCRIPTED: LanguageRow = LanguageRow {
    name: "build script",
    compile: "sh -c './build && cp -R ./* \"$0\"' {out}",
    run: "{out}/run",
    install: "a shell",
    ..BLANK
};

/// A small nursery, and a heap that grows on demand, keep resident memory near what is really in use.
pub(super) const JVM: &str = "-XX:+UseSerialGC -XX:-UsePerfData -Xmn16m -Xms24m -Xmx{heap_mib}m -XX:MinHeapFreeRatio=20 \
    -Xss{stack_kib}k -Dfile.encoding=UTF-8 -Djava.io.tmpdir=. -DONLINE_JUDGE=true";
