//! `casejudge run --update`

use anyhow::{Result, ensure};

use super::exit::note;
use super::setup::Setup;
use crate::model::units::count;
use crate::settings::ProgramSpec;
use crate::text::show_path;
use crate::update::{self, Change};

/// Writes the answers of every suite, and lists what changed.
pub(super) fn write_answers(setup: &Setup, specs: &[ProgramSpec]) -> Result<()> {
    ensure!(specs.len() == 1, "--update takes its answers from one program; name exactly one");
    setup.problems.iter().try_for_each(update::check)?;
    let here = std::env::current_dir()?;
    let show = |path: &std::path::Path| show_path(path.strip_prefix(&here).unwrap_or(path));
    let mut written = 0;
    for problem in &setup.problems {
        let recipe = setup.builder.plan(&specs[0], &problem.settings.programs)?;
        update::update(problem, &recipe, &setup.builder, &setup.options, |change| {
            written += usize::from(!matches!(change, Change::Kept(..)));
            note(&match change {
                Change::Added(path) => format!("added {}", show(&path)),
                Change::Replaced(path) => format!("changed {}", show(&path)),
                Change::Kept(case, reason) => format!("wrote nothing for {case}: {reason}"),
            });
        })?;
    }
    note(&format!("{} written", count(written, "answer")));
    Ok(())
}
