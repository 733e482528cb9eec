//! A package's validators. A program of another protocol gets a wrapper that speaks Kattis's.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::data::{DataLayout, ExportedGroup};
use super::{PackageNames, refuse};
use crate::commands::export::Export;
use crate::commands::export::program::ProgramFiles;
use crate::commands::export::settings_file::choice;
use crate::commands::export::tree::{Tree, TreeFile};
use crate::files::{ProgramKind, program_kind};
use crate::judge::{Problem, SUCCESS_CODES};
use crate::model::{Mode, Scoring};
use crate::program::Builder;
use crate::settings::{ProgramSpec, Protocol};
use crate::suite::{Case, ValidatorKind};

const OUTPUT_VALIDATOR: &str = "output_validators/checker";

pub(super) enum OutputValidator {
    Default,
    /// Ours, for a comparison that the default validator lacks.
    Comparison,
    /// The suite's own, which speaks the protocol already.
    Own,
    Wrapper {
        scores: bool,
    },
}

impl OutputValidator {
    pub(super) fn add(
        problem: &Problem,
        layout: &DataLayout<'_>,
        builder: &Builder,
        tree: &mut Tree,
    ) -> Result<Self> {
        let tools = ProgramFiles::of_judging(problem, builder)?;
        let may_score = layout.is_scored
            && layout.cases().any(|case| problem.suite.rules[case.rules].full_score.is_some());
        match &tools[..] {
            [] if compares_itself(problem, layout)? => {
                tree.add(
                    "output_validators/compare.py",
                    TreeFile::text(include_str!("compare.py")),
                )?;
                Ok(Self::Comparison)
            }
            [] => Ok(Self::Default),
            [(_, own)] if own.protocol == Protocol::Kattis && !may_score => {
                own.copy_to(OUTPUT_VALIDATOR, tree).map(|()| Self::Own)
            }
            _ => {
                let protocol = json!({"protocol": tools[0].1.protocol});
                wrap(&tools, protocol, OUTPUT_VALIDATOR.as_ref(), tree)?;
                Ok(Self::Wrapper { scores: may_score })
            }
        }
    }

    /// Returns the value of `validation` in `problem.yaml`.
    pub(super) fn validation(&self, problem: &Problem) -> String {
        let kind = if matches!(self, Self::Default) { "default" } else { "custom" };
        let interactive = if problem.is_interactive() { " interactive" } else { "" };
        let score = if matches!(self, Self::Wrapper { scores: true }) { " score" } else { "" };
        format!("{kind}{interactive}{score}")
    }

    /// Returns its flags for the cases of a folder that have the suite's rules of this index.
    pub(super) fn flags(
        &self,
        problem: &Problem,
        folder: &ExportedGroup<'_>,
        index: usize,
    ) -> Vec<String> {
        let (rules, compared) = (&problem.suite.rules[index], problem.comparisons[index]);
        let mut flags = Vec::new();
        let mut flag = |name: &str, value: Option<f64>| {
            flags
                .extend(value.into_iter().flat_map(|number| [name.to_owned(), number.to_string()]));
        };
        if matches!(self, Self::Default | Self::Comparison) {
            flag("float_absolute_tolerance", compared.abs_tolerance);
            flag("float_relative_tolerance", compared.rel_tolerance);
        }
        match self {
            Self::Default => {
                flags.extend((!compared.ignore_case).then(|| "case_sensitive".into()));
                let spaces_count = compared.mode == Mode::TokensAndSpaces;
                flags.extend(spaces_count.then(|| "space_change_sensitive".into()));
            }
            Self::Comparison => {
                flags.extend(match compared.mode {
                    Mode::TokensByLine => Some("tokens_by_line".into()),
                    Mode::TokensByFilledLine => Some("tokens_by_filled_line".into()),
                    mode => choice(mode),
                });
                flags.extend(compared.ignore_case.then(|| "ignore_case".into()));
            }
            Self::Own => flags.clone_from(&rules.checker_arguments),
            &Self::Wrapper { scores } => {
                flag("--points", scores.then(|| folder.accept_score()));
                flag("--full-score", rules.full_score);
                let is_partial = scores && folder.scoring != Scoring::All;
                flags.extend(is_partial.then(|| "--partial".into()));
                flags.extend(rules.only_checker_arguments.then(|| "--no-files".into()));
                if !rules.checker_arguments.is_empty() {
                    flags.push("--".into());
                    flags.extend_from_slice(&rules.checker_arguments);
                }
            }
        }
        flags
    }
}

/// Whether the comparison is one that `compare.py` has, and not one of the default validator's.
pub(super) fn compares_itself(problem: &Problem, layout: &DataLayout<'_>) -> Result<bool> {
    let mut kinds = BTreeSet::new();
    for index in BTreeSet::from_iter(layout.cases().map(|case| case.rules)) {
        let compared = problem.comparisons[index];
        let has_tolerance = compared.abs_tolerance.or(compared.rel_tolerance).is_some();
        kinds.insert(match compared.mode {
            Mode::Tokens | Mode::TokensAndSpaces => false,
            Mode::TokensByLine | Mode::TokensByFilledLine => true,
            Mode::Lines | Mode::Exact | Mode::Unordered if !has_tolerance => true,
            mode => {
                let name = choice(mode).map_or("of this format".into(), |word| format!("`{word}`"));
                let tolerance = if has_tolerance { " with a tolerance" } else { "" };
                return refuse(&format!("the comparison {name}{tolerance}"));
            }
        });
    }
    let is_binary = |case: &&Case| {
        case.answer().is_some_and(|answer| answer.open().is_ok_and(|answer| answer.is_binary()))
    };
    if let Some(case) = layout.cases().filter(|_| kinds.contains(&false)).find(is_binary) {
        return refuse(&format!(
            "the binary answer of {} beside a comparison by tokens",
            case.name
        ));
    }
    match kinds.len() {
        1 => Ok(kinds.contains(&true)),
        _ => refuse("comparisons that differ between cases"),
    }
}

pub(super) fn add_input_validators(
    problem: &Problem,
    builder: &Builder,
    export: &mut Export,
) -> Result<()> {
    let (folder, mut names) = (Path::new("input_validators"), PackageNames::default());
    // The user's own validator replaces the format's, and may follow either convention.
    let of_format = problem.suite.validators.iter();
    let all = match &problem.settings.validator {
        Some(own) => vec![(own.clone(), ValidatorKind::Program(SUCCESS_CODES))],
        None => of_format
            .map(|validator| (ProgramSpec::Path(validator.path.clone()), validator.kind))
            .collect(),
    };
    for (spec, kind) in &all {
        let ValidatorKind::Program(codes) = *kind else {
            // These are grammars, which the contest's tools run.
            let (name, path) = (names.unique(&spec.short_name(), ""), spec.path().cloned());
            export.tree.add(folder.join(name), TreeFile::Copy(path.unwrap_or_default()))?;
            continue;
        };
        let program = ProgramFiles::of(spec, problem, builder)?;
        let place = folder.join(names.unique(&program.stem(), ""));
        let settings = json!({"success_codes": codes});
        match codes {
            [42] => program.copy_to(place, &mut export.tree)?,
            _ => wrap(&[("validator", program)], settings, &place, &mut export.tree)?,
        }
    }
    if all.is_empty() {
        export
            .tree
            .add(folder.join("plain_text.py"), TreeFile::text(include_str!("plain_text.py")))?;
        export.warnings.push(
            "the suite has no validator to export, so the package's only checks that inputs are \
             text; set `validator` to check their bounds"
                .into(),
        );
    }
    Ok(())
}

/// Writes a program with its own `build` and `run`, which starts the `tools` as `settings` say.
fn wrap(
    tools: &[(&str, ProgramFiles)],
    mut settings: Value,
    folder: &Path,
    tree: &mut Tree,
) -> Result<()> {
    let mut build = "#!/bin/sh\nset -e\n".to_owned();
    for (role, tool) in tools {
        tool.copy_to(folder.join(role), tree)?;
        let (compile, run) = commands(role, tool)?;
        if !compile.is_empty() {
            build += &format!("(cd {role} && {compile})\n");
        }
        settings[role] = json!(run);
    }
    tree.add(folder.join("build"), TreeFile::Executable(build.into()))?;
    tree.add(folder.join("run"), TreeFile::Executable(include_bytes!("wrapper.py").into()))?;
    tree.add(folder.join("wrapper.json"), TreeFile::text(format!("{settings:#}\n")))
}

/// Returns the shell line that builds a tool in its folder, and the words that run it. The last
/// word is a path from the wrapper's folder.
fn commands(role: &str, tool: &ProgramFiles) -> Result<(String, Vec<String>)> {
    let main = tool.main.to_string_lossy();
    let compile = |compiler: &str| -> Result<_> {
        let texts = tool.files.iter().map(|(_, path)| std::fs::read(path));
        let texts = texts.collect::<Result<Vec<_>, _>>()?;
        let names = tool.files.iter().filter(|(name, _)| {
            // A source that another includes must not be compiled a second time.
            let quoted = format!("{}\"", name.file_name().unwrap_or_default().display());
            let is_included =
                texts.iter().any(|bytes| memchr::memmem::find(bytes, quoted.as_bytes()).is_some());
            let is_source = name.extension().is_some_and(|extension| {
                extension == "c" || Some(extension) == tool.main.extension()
            });
            *name == tool.main || (is_source && !is_included)
        });
        let names = Vec::from_iter(names.map(|(name, _)| format!("./{}", name.display())));
        let sources = shlex::try_join(names.iter().map(String::as_str))?;
        Ok((
            format!("{compiler} -O2 -DONLINE_JUDGE -I. -o built {sources} -lm"),
            vec![format!("{role}/built")],
        ))
    };
    let run = |words: &[&str]| {
        words.iter().map(|&word| word.to_owned()).chain([format!("{role}/{main}")]).collect()
    };
    let file =
        |wanted: &Path| tool.files.iter().find(|(name, _)| name == wanted).map(|file| &file.1);
    match tool.language.as_deref() {
        Some("c") => compile("gcc"),
        Some("cpp") => compile("g++"),
        Some("python" | "pypy") => Ok((String::new(), run(&["python3", "-B"]))),
        Some("javascript") => Ok((String::new(), run(&["node"]))),
        None if tool.is_folder && file("build".as_ref()).is_some() => {
            Ok(("chmod +x build && ./build".into(), run(&[])))
        }
        None if file(&tool.main).and_then(|path| program_kind(path))
            == Some(ProgramKind::Script) =>
        {
            Ok((format!("chmod +x ./{}", shlex::try_quote(&main)?), run(&[])))
        }
        other => {
            let kind = other.map_or("that has no source".into(), |name| format!("in {name}"));
            refuse(&format!("a wrapped {role} {kind}"))
        }
    }
}
