//! What compilers say of a likely bug, and the errors that deserve a hint.

/// Phrases of a compile error, and the hint that any of them earns.
pub(crate) type CompileHint = (&'static [&'static str], &'static str);

pub(crate) const RUST_BUG_WARNINGS: &[&str] = &[
    "cannot return without recursing",
    "comparison is useless",
    "unused comparison",
    "unused arithmetic operation",
];

pub(crate) const RUST_COMPILE_HINTS: &[CompileHint] = &[(
    &["unlinked crate", "undeclared crate", "a missing crate", "missing crate", "find crate"],
    "only the standard library is at hand here: do without the crate, or check the name",
)];

pub(crate) const C_BUG_WARNINGS: &[&str] = &[
    "uninitialized]",
    "[-Wreturn-type]",
    "[-Wreturn-local-addr]",
    "[-Wreturn-stack-address]",
    "[-Wformat=]",
    "[-Wformat]",
    "assignment used as truth value",
    "assignment as a condition",
    "do not have their mathematical meaning",
    "around comparison in operand",
    "[-Wempty-body]",
    "[-Wmisleading-indentation]",
    "[-Wdiv-by-zero]",
    "[-Woverflow]",
    "[-Wshift-count-overflow]",
    "[-Wsizeof-array-argument]",
    "[-Wsizeof-pointer-",
    "[-Waddress]",
    "[-Wint-conversion]",
    "[-Wsequence-point]",
    "[-Winfinite-recursion]",
    "has no effect",
    "[-Wbool-compare]",
    "[-Wtautological-compare]",
    "[-Wmultichar]",
];

pub(crate) const C_COMPILE_HINTS: &[CompileHint] = &[
    (
        &["pch.h: No", "stdafx.h: No", "pch.h' file", "stdafx.h' file"],
        "that header belongs to a Visual Studio project: remove its #include",
    ),
    (
        &[
            "indows.h: No",
            "conio.h: No",
            "tchar.h: No",
            "direct.h: No",
            " dos.h: No",
            " io.h: No",
            " process.h: No",
            "indows.h' file",
            "conio.h' file",
        ],
        "that header exists only on Windows: remove its #include, and calls such as getch()",
    ),
    (
        &[
            "relocation truncated to fit",
            "failed to convert GOTPCREL",
            "exceeds maximum object size",
            "’ is too large",
            "' is too large",
            "array is too large",
        ],
        "an array is too large: together, global and static arrays must stay under 2 GiB, and \
             under the memory limit",
    ),
];
