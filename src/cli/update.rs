//! `casejudge run --update`

use anyhow::{Result, ensure};

use crate::commands::setup::Setup;
use crate::commands::update::{self, Change};
use crate::files::show_path;
use crate::model::units::count;
use crate::program::plan;
use crate::report::console::note;
use crate::settings::ProgramSpec;

/// Writes the answers of every suite, and lists what changed.
pub(super) fn write_answers(setup: &Setup, specs: &[ProgramSpec]) -> Result<()> {
    ensure!(specs.len() == 1, "--update takes its answers from one program; name exactly one");
    setup.problems.iter().try_for_each(update::check)?;
    let here = std::env::current_dir()?;
    let show = |path: &std::path::Path| show_path(path.strip_prefix(&here).unwrap_or(path));
    let mut written = 0;
    for problem in &setup.problems {
        let recipe = plan::of_spec(&setup.builder, &specs[0], &problem.settings.programs)?;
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
