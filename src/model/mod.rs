//! Plain data that every layer shares. Nothing here does I/O.

mod comparison;
mod detail;
mod facts;
mod limits;
mod results;
mod score;
mod settings;
pub(crate) mod summary;
pub(crate) mod units;
mod verdict;

pub(crate) use comparison::{Comparison, Mode};
pub(crate) use detail::{Detail, Diff, Excerpt, Explanation, Frame};
pub(crate) use facts::{Breach, Ending, Facts};
pub(crate) use limits::Limits;
pub(crate) use results::{CaseResult, FORMAT, Identity, Results, Run, Shard};
pub(crate) use score::{Group, Scoring, is_secret};
pub(crate) use settings::{Allowance, LanguageSettings, ProgramSpec, Protocol, Settings};
pub(crate) use verdict::Verdict;
