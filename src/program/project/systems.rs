//! The table of build systems. `docs/projects.md` describes each.

use anyhow::Result;

use super::dependencies::{self, Offline};
use super::head_start::{BuildShell, HeadStart};
use super::versions::{self, Version};
use super::{crates, objects};

/// It is given the build's shell line. An error only says why there is no head start.
type MakeHeadStart = fn(BuildShell<'_>, &str) -> Result<HeadStart>;

/// It is given the build file.
type ReadVersion = fn(&str) -> Option<Version>;

pub(in crate::program) struct BuildSystem {
    /// The names of its build file.
    pub files: &'static [&'static str],
    pub tool: &'static str,
    pub install: &'static str,
    /// A shell line.
    pub line: &'static str,
    /// A shell line that writes the least project, unless the language's own control is enough.
    pub trivial: &'static str,
    /// A shell line that fails only if the build file is sound, and a dependency is not at hand.
    pub finds_dependencies: Option<&'static str>,
    /// The version that a build file asks for, and a shell line that prints the installed one.
    pub(super) version: Option<(ReadVersion, &'static str)>,
    /// The folder whose own files are the programs that it made. Without one they lie anywhere.
    pub products: Option<&'static str>,
    pub cpu_seconds: u64,
    /// It builds whatever files it is told to, in any language.
    pub is_general: bool,
    /// How it finds the dependencies that the user has downloaded already.
    pub offline: Option<fn() -> Offline>,
    pub head_start: Option<MakeHeadStart>,
}

/// Where a folder has several build files, the first row wins: a Makefile may only call another tool.
pub(super) const TABLE: &[BuildSystem] = &[
    BuildSystem {
        files: &["Cargo.toml"],
        tool: "cargo",
        install: "Rust (through rustup)",
        line: "cargo build --quiet --release --target-dir target",
        trivial: "mkdir src; echo 'fn main() {}' >src/main.rs
            printf '[package]\\nname = \"a\"\\nversion = \"1.0.0\"\\n' >Cargo.toml",
        finds_dependencies: Some(
            "! cargo metadata --no-deps --format-version 1 || cargo tree --edges normal,build",
        ),
        version: Some((versions::of_cargo, "rustc --version")),
        products: Some("target/release"),
        cpu_seconds: 600,
        is_general: false,
        offline: Some(dependencies::of_cargo),
        head_start: Some(crates::head_start),
    },
    BuildSystem {
        files: &["go.mod"],
        tool: "go",
        install: "Go (Debian and Ubuntu: golang-go)",
        line: "go build -o .out/ ./...",
        trivial: "",
        finds_dependencies: Some("! go mod edit -json || go list -deps ./... || go mod download"),
        version: Some((versions::of_go, "go version")),
        products: Some(".out"),
        cpu_seconds: 300,
        is_general: false,
        offline: Some(dependencies::of_go),
        head_start: None,
    },
    BuildSystem {
        files: &["CMakeLists.txt"],
        tool: "cmake",
        install: "CMake (Debian and Ubuntu: cmake)",
        // The build type `Release` would also turn `assert` off.
        line: "CFLAGS=-O2 CXXFLAGS=-O2 cmake -S . -B .out -Wno-dev >/dev/null && cmake --build .out >/dev/null",
        trivial: "printf 'cmake_minimum_required(VERSION 3.5)\\nproject(a C)\\n' >CMakeLists.txt",
        finds_dependencies: None,
        version: Some((versions::of_cmake, "cmake --version")),
        products: None,
        cpu_seconds: 300,
        is_general: true,
        offline: Some(dependencies::of_cmake),
        head_start: None,
    },
    BuildSystem {
        files: &["GNUmakefile", "makefile", "Makefile"],
        tool: "make",
        install: "Make (Debian and Ubuntu: make)",
        line: "make -s",
        trivial: "echo all: >Makefile",
        finds_dependencies: None,
        version: None,
        products: None,
        cpu_seconds: 120,
        is_general: true,
        offline: None,
        head_start: Some(objects::head_start),
    },
];

impl BuildSystem {
    pub(in crate::program) fn of(name: &str) -> Option<&'static Self> {
        TABLE.iter().find(|system| system.files.contains(&name))
    }

    /// Returns the system that builds a folder with files of these paths.
    pub(in crate::program) fn among<'a>(
        names: impl Iterator<Item = &'a str>,
    ) -> Option<&'static Self> {
        let rows =
            names.filter_map(|name| TABLE.iter().position(|system| system.files.contains(&name)));
        rows.min().map(|row| &TABLE[row])
    }
}
