//! Folders of input and answer files, in any of the common layouts.

mod layouts;
mod pairing;

use anyhow::Result;

pub(crate) use self::layouts::{LOOKED_FOR, is_case_file};
pub(super) use self::pairing::pair;
use super::{FolderFormat, Loading, suite_of};
use crate::settings::Layer;
use crate::suite::Suite;

pub(in crate::suite) const PLAIN: FolderFormat =
    FolderFormat { name: "plain", detect: |_| true, load };

fn load(Loading { origin, listing, warnings, .. }: &mut Loading<'_>) -> Result<Suite> {
    Ok(suite_of(pair(origin, listing, warnings)?, Layer::default()))
}

/// Whether a case is hidden by its name alone: Kattis packages keep their secret cases there.
pub(crate) fn is_hidden_name(case: &str) -> bool {
    case.starts_with("data/secret/")
}
