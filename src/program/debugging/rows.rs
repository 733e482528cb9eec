//! For each language's row: how to find the line at which a program went wrong.

use crate::check::phrases::compilers;
use crate::check::trace::TraceFormat;

#[derive(Debug)]
pub(crate) struct Debugging {
    pub(super) trace: TraceFormat,
    /// What a rebuild adds to the flags, so that faults are caught where they happen.
    pub(super) checks: &'static str,
    pub(super) environment: &'static [(&'static str, &'static str)],
    pub(super) probe: Option<Probe>,
    /// What the rebuild's warnings hold if they point at a bug, and not at style.
    pub(super) bug_warnings: &'static [&'static str],
    /// Advice on a compile error, after the signs of which any one calls for it.
    pub(super) compile_hints: &'static [(&'static [&'static str], &'static str)],
}

/// Code that runs inside the program, and prints samples of its stack if `CASEJUDGE_SAMPLES` is set.
#[derive(Clone, Copy, Debug)]
pub(super) enum Probe {
    /// A source that is built with the program.
    Source { name: &'static str, text: &'static str },
    /// Arguments that make the interpreter run it, before the main file.
    Arguments(&'static [&'static str]),
}

const fn traceback(trace: TraceFormat) -> Debugging {
    Debugging {
        trace,
        checks: "",
        environment: &[],
        probe: None,
        bug_warnings: &[],
        compile_hints: &[],
    }
}

pub(in crate::program) const JVM: Debugging = traceback(TraceFormat::Jvm);
pub(in crate::program) const NODE: Debugging = traceback(TraceFormat::Node);
pub(in crate::program) const PYTHON_2: Debugging = traceback(TraceFormat::Python);
pub(in crate::program) const GO: Debugging = traceback(TraceFormat::Go);

pub(in crate::program) const PYTHON: Debugging = Debugging {
    probe: Some(Probe::Arguments(&["-c", include_str!("probe.py")])),
    ..traceback(TraceFormat::Python)
};

pub(in crate::program) const RUST: Debugging = Debugging {
    checks: "-C overflow-checks=on -C debuginfo=1 -C strip=none --error-format short",
    environment: &[("RUST_BACKTRACE", "1")],
    bug_warnings: compilers::RUST_BUG_WARNINGS,
    compile_hints: compilers::RUST_COMPILE_HINTS,
    ..traceback(TraceFormat::Rust)
};

pub(in crate::program) const C: Debugging = Debugging {
    trace: TraceFormat::Sanitizer,
    // `-Og` is the least at which GCC sees uninitialised variables. The checks that are left out
    // fire in working programs. Older sanitizers crash at random in position-independent ones.
    checks: "-Og -g1 -no-pie -fno-omit-frame-pointer -fno-optimize-sibling-calls \
             -fsanitize=address,undefined -fno-sanitize-recover=all \
             -fno-sanitize=alignment,vptr,shift-base,nonnull-attribute,vla-bound,object-size,pointer-overflow \
             -U_FORTIFY_SOURCE -D_GLIBCXX_ASSERTIONS -Wall -Wextra -Wno-error -fdiagnostics-color=never",
    // Looking for leaks needs `ptrace`, and a leak fails no case.
    environment: &[
        (
            "ASAN_OPTIONS",
            "detect_leaks=0:handle_abort=1:handle_sigill=1:allocator_may_return_null=1:\
             alloc_dealloc_mismatch=0:new_delete_type_mismatch=0:detect_odr_violation=0:\
             detect_stack_use_after_return=0:quarantine_size_mb=32:malloc_context_size=0",
        ),
        ("UBSAN_OPTIONS", "print_stacktrace=1"),
    ],
    probe: Some(Probe::Source { name: "casejudge-probe.c", text: include_str!("probe.c") }),
    bug_warnings: compilers::C_BUG_WARNINGS,
    compile_hints: compilers::C_COMPILE_HINTS,
};
