//! Finding suites and their cases.

mod types;

pub(crate) use types::{Case, Found, Package, Suite};
