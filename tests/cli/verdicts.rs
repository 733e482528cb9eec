//! A verdict rests on evidence: the user's own bytes, how a program ended, and control runs.

mod bytes;
mod load;
mod shell_lines;
mod stale;
mod words;
