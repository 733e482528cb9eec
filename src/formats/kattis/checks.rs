//! What a package brings for checking itself: its time multipliers, and tests of its validators.

use std::path::Path;

use anyhow::Result;
use walkdir::WalkDir;

use super::data::{DataReader, GROUP_FILES, Inherited};
use super::rules::KattisRules;
use super::yaml::Yaml;
use crate::model::units::parse_duration;
use crate::suite::names::name_in;
use crate::suite::{Case, CaseRules, Claim, Source, Timing, ToolTest};

/// The plural names are those of drafts, and `bad` is that of BAPCtools.
const FOLDERS: &str = "invalid_input invalid_inputs bad invalid_answer invalid_answers invalid_output \
     invalid_outputs valid_output valid_outputs";

pub(super) fn timing(limits: &Yaml, is_legacy: bool) -> Result<Timing> {
    let factor = |text: &str| {
        let factor = text.parse().ok().filter(|factor| (1.0..=1000.0).contains(factor));
        factor.ok_or_else(|| "give a number from 1 to 1000".to_owned())
    };
    let (multipliers, usual) = (limits.inner("time_multipliers")?, Timing::default());
    let (ac_to_limit, limit_to_tle) =
        if is_legacy { (5.0, 2.0) } else { (usual.ac_to_limit, usual.limit_to_tle) };
    Ok(Timing {
        ac_to_limit: (multipliers.parse("ac_to_time_limit", factor)?)
            .or(limits.parse("time_multiplier", factor)?)
            .unwrap_or(ac_to_limit),
        limit_to_tle: (multipliers.parse("time_limit_to_tle", factor)?)
            .or(limits.parse("time_safety_margin", factor)?)
            .unwrap_or(limit_to_tle),
        resolution: limits.parse("time_resolution", parse_duration)?.unwrap_or(usual.resolution),
        counts_wrong_programs: !is_legacy,
        defines_limit: true,
    })
}

/// Adds each test's rules to `all`.
pub(super) fn tool_tests(
    rules: &KattisRules<'_>,
    all: &mut Vec<CaseRules>,
) -> Result<Vec<ToolTest>> {
    let DataReader { origin, data, constants, .. } = *rules.reader;
    let mut tests = Vec::new();
    for folder in FOLDERS.split_whitespace().filter(|folder| data.join(folder).is_dir()) {
        for entry in WalkDir::new(data.join(folder)).sort_by_file_name() {
            let input = entry?.into_path();
            if input.extension().is_none_or(|end| end != "in") {
                continue;
            }
            let folders = input.ancestors().skip(1).take_while(|path| path.starts_with(data));
            let mut files = vec![input.with_extension("yaml")];
            files.extend(
                folders.flat_map(|folder| GROUP_FILES.iter().rev().map(|name| folder.join(name))),
            );
            let yamls = files.iter().rev().map(|file| Yaml::read(origin, file, constants));
            let yamls = yamls.collect::<Result<Vec<_>>>()?;
            let inherited = yamls.iter().fold(Inherited::default(), |above, yaml| above.and(yaml));

            let answer = Some(input.with_extension("ans")).filter(|path| path.exists());
            let claim = match folder.trim_end_matches('s') {
                "invalid_output" => Claim::WrongOutput(input.with_extension("out")),
                "valid_output" => Claim::RightOutput(input.with_extension("out")),
                "invalid_answer" => Claim::InvalidAnswer,
                "bad" if answer.is_some() => Claim::InvalidAnswer,
                _ => Claim::InvalidInput,
            };
            let name = name_in(data.parent().unwrap_or(Path::new("")), &input.with_extension(""))
                .into_owned();
            let mut case = Case::new(name, Source::File(input), answer.map(Source::File));
            case.invocation.arguments =
                inherited.words("args")?.into_iter().map(Into::into).collect();
            case.rules = all.len();
            all.push(rules.of(&inherited, Default::default())?);
            tests.push(ToolTest { case, claim });
        }
    }
    Ok(tests)
}
