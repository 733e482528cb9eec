//! For each language's row: the small mistakes that people make in it.

use crate::files::text::tokens::Comments;

/// Tokens, and what may stand in their place. Several of those are parted by ` | `.
pub(super) type Swap = (&'static str, &'static str);

#[derive(Debug)]
pub(crate) struct Slips {
    pub(super) comments: Comments,
    /// A statement ends with its line, and not with a semicolon.
    pub(super) has_line_statements: bool,
    pub(super) truth: [&'static str; 2],
    pub(super) and_or: [&'static str; 2],
    /// What stands in the place of a statement that is left out.
    pub(super) nothing: &'static str,
    /// These apply between two operands, beside the `OPERATORS` of every language.
    pub(super) operators: &'static [Swap],
    pub(super) words: &'static [&'static [Swap]],
    /// Each set is made throughout a file, strings included, as a type and its format go together.
    pub(super) throughout: &'static [&'static [(&'static str, &'static str)]],
    /// Mistakes that the language cannot spell, each with the words that show it. They use `helpers`.
    pub(super) imitations: &'static [(Swap, &'static str)],
    pub(super) helpers: &'static str,
}

pub(super) const OPERATORS: &[Swap] = &[
    ("<", "<= | + 1 < | !="),
    ("<=", "< | =="),
    (">", ">= | != | > 1 +"),
    (">=", "> | =="),
    ("==", "<= | >="),
    ("!=", "< | >"),
    ("+", "-"),
    ("-", "+"),
    ("*", "+"),
    ("%", "+ 0 *"),
    ("+=", "="),
    ("-=", "+="),
];

const COMMON: &[Swap] = &[
    ("min", "max"),
    ("max", "min"),
    ("break", "continue"),
    ("continue", "break"),
    ("while", "if"),
    ("ceil", "floor"),
    ("floor", "ceil"),
    ("round", "floor"),
];

const BRACED: &[Swap] = &[
    ("else if", "if"),
    ("true", "false"),
    ("false", "true"),
    ("double", "float | int"),
    ("( double )", ""),
    ("( float )", ""),
    ("( long )", ""),
    ("long", "int"),
    ("1L", "1"),
];

const C_WORDS: &[Swap] = &[
    ("long long", "int"),
    ("( long long )", ""),
    ("int64_t", "int"),
    ("1LL", "1"),
    ("0LL", "0"),
    ("abs", ""),
    ("llabs", "abs | "),
    ("fabs", ""),
    ("tolower", ""),
    ("toupper", ""),
    ("isalpha", "islower | isalnum"),
    ("isalnum", "isalpha"),
    ("INT_MIN", "0"),
    ("LLONG_MIN", "0 | -1000000"),
    ("INT_MAX", "1000000"),
    ("LLONG_MAX", "1000000"),
    ("lower_bound", "upper_bound"),
    ("upper_bound", "lower_bound"),
    ("multiset", "set"),
    ("set", "multiset"),
];

const JAVA_WORDS: &[Swap] = &[
    ("Math . abs", ""),
    ("Math . floorMod", "Math.floorDiv"),
    ("nextLong", "nextInt"),
    ("Integer . MIN_VALUE", "0"),
    ("Long . MIN_VALUE", "0"),
    ("Integer . MAX_VALUE", "1000000"),
    ("Long . MAX_VALUE", "1000000"),
    (". toLowerCase ( )", ""),
    (". toUpperCase ( )", ""),
    ("Character . toLowerCase", ""),
    ("isLetter", "isLowerCase | isLetterOrDigit"),
    ("equalsIgnoreCase", "equals"),
    (". trim ( )", ""),
    ("indexOf", "lastIndexOf"),
];

const PYTHON_WORDS: &[Swap] = &[
    ("elif", "if"),
    ("True", "False"),
    ("False", "True"),
    ("not", ""),
    ("abs", ""),
    ("round", "int"),
    ("float", "int"),
    ("sorted", "list"),
    ("set", "list"),
    ("any", "all"),
    ("all", "any"),
    (". lower ( )", ""),
    (". upper ( )", ""),
    (". strip ( )", ""),
    (". split ( )", ".split(' ') | .split()[:-1] | .split()[1:] | .split()[:20]"),
    ("isalpha", "islower | isalnum"),
    ("isalnum", "isalpha"),
    ("find", "rfind"),
    ("bisect_left", "bisect_right"),
    ("bisect_right", "bisect_left"),
];

pub(in crate::program) const C: Slips = Slips {
    comments: Comments::Slashes,
    has_line_statements: false,
    truth: ["0", "1"],
    and_or: ["&&", "||"],
    nothing: ";",
    operators: &[("&&", "||"), ("||", "&&")],
    words: &[COMMON, BRACED, C_WORDS],
    throughout: &[
        &[("long long int", "int"), ("long long", "int"), ("%lld", "%d")],
        &[("double", "float"), ("%lf", "%f")],
    ],
    imitations: &[],
    helpers: "",
};

pub(in crate::program) const JAVA: Slips = Slips {
    truth: ["false", "true"],
    words: &[COMMON, BRACED, JAVA_WORDS],
    throughout: &[&[
        ("long", "int"),
        ("Long>", "Integer>"),
        ("Long.parseLong", "Integer.parseInt"),
        ("nextLong", "nextInt"),
    ]],
    ..C
};

pub(in crate::program) const JAVASCRIPT: Slips = Slips {
    operators: &[("&&", "||"), ("||", "&&"), ("===", "<= | >="), ("!==", "< | >")],
    throughout: &[],
    ..JAVA
};

pub(in crate::program) const PYTHON: Slips = Slips {
    comments: Comments::Hash,
    has_line_statements: true,
    truth: ["False", "True"],
    and_or: ["and", "or"],
    nothing: "pass",
    operators: &[("and", "or"), ("or", "and"), ("/", "//")],
    words: &[COMMON, PYTHON_WORDS],
    throughout: &[],
    imitations: &[
        (("*", "* _slip.narrow *"), "the product in 32 bits"),
        (("+", "+ _slip.narrow +"), "the sum in 32 bits"),
        (("//", "// _slip.truncated //"), "the quotient rounded towards zero"),
        (("//", "// _slip.rounded //"), "the quotient rounded to the nearest"),
        (("%", "% _slip.truncated %"), "a remainder that can be negative"),
        (("sum", "_slip.sum"), "the sum in 32 bits"),
        (("print", "_slip.print"), "the numbers in 32 bits"),
        (("int", "_slip.int"), "the numbers in 32 bits"),
        (("max", "_slip.max"), "the maximum starting from 0"),
        (("min", "_slip.min"), "the minimum starting from 1000000"),
        (("range", "_slip.late"), "the range without its first"),
        (("range", "_slip.early"), "the range without its last"),
        (("range", "_slip.long"), "the range one longer"),
        (("sorted", "_slip.distinct"), "equal items dropped"),
    ],
    helpers: include_str!("slip.py"),
};
