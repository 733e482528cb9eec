//! What other tools print when something goes wrong. Any program can print the same, so a phrase
//! only adds a hint, starts a control run or holds a mark back. `last_words` has the one exception.

pub(crate) mod broken_tool;
pub(crate) mod build_failures;
pub(crate) mod compilers;
pub(crate) mod crashes;
pub(crate) mod last_words;
pub(crate) mod missing;
pub(crate) mod refusals;
