//! A handout's unit tests: the files that the visible ones run with, and no others.

use std::collections::BTreeSet;

use anyhow::Result;

use super::TARGET;
use crate::commands::export::inexpressible;
use crate::commands::export::settings_file::Keys;
use crate::commands::export::tree::{Tree, TreeFile};
use crate::frameworks::{Harness, UnitTests};

pub(super) fn write(tests: &UnitTests, keys: &mut Keys, tree: &mut Tree) -> Result<()> {
    if tests.report.is_some() {
        return Err(inexpressible(
            TARGET,
            "`test_report`, whose tests only the reference can list",
        ));
    }
    let visible = tests.parts.iter().filter(|part| !part.is_hidden);
    let sources = BTreeSet::from_iter(visible.map(|part| &tests.sources[part.source].name));
    keys.set("unit_tests", Some(Vec::from_iter(sources.iter().map(|name| globset::escape(name)))));
    let files = tests.handout();
    // Without the solution beside them, they could no longer be told from it.
    let helpers = files.iter().filter(|file| {
        !file.is_lent && Harness::of(&file.name).is_some() && !sources.contains(&file.name)
    });
    let helpers = Vec::from_iter(helpers.map(|file| file.name.clone()));
    keys.set("provide", Some(helpers).filter(|names| !names.is_empty() && tests.stand_alone));
    files.iter().try_for_each(|file| tree.add(&file.name, TreeFile::Bytes(file.bytes.to_vec())))
}
