//! The flags that a grading folder keeps, so that a run without them gives the same marks.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use serde::{Deserialize, Serialize};

use crate::cli::call::Call;
use crate::commands::grade::GradingFolder;
use crate::files::{
    Cannot, hash_file, path_from, read_text_file, replace_file, shell_option, show_path,
};

const FILE: &str = "flags.json";
/// Shards keep theirs apart, since their folders may be copied over one that has final marks.
const SHARDS_FILE: &str = "shard-flags.json";
/// The one flag that version 0.1 kept, in a file of this name.
const LATE_PENALTY: &str = "late-penalty";
/// These steer one run. The sheet of `adjust` is kept by itself, and outlasts `--reset-flags`.
const NEVER_KEPT: [&str; 12] = [
    "reveal",
    "out",
    "no-sandbox",
    "filter",
    "shard",
    "rejudge",
    "jobs",
    "strict",
    "drop-missing",
    "reset-flags",
    "skip-reference",
    "adjust",
];
const PATHS: [&str; 6] =
    ["checker", "interactor", "files", "provide", "allow-read", "settings-from"];
/// The folder keeps a copy of these, since next week's download will have the same name.
const SHEETS: [&str; 2] = ["gradebook", "roster"];
const TOLERANCES: [&str; 3] = ["tolerance", "abs-tolerance", "rel-tolerance"];

/// By each flag's long name. A switch has no values, and a path is absolute.
type Values = BTreeMap<String, Vec<String>>;

/// Users store this. A field may be added; none may change or go.
#[derive(Default, Serialize, Deserialize)]
struct Stored {
    /// Where the grading folder was. If it has moved, what lay around it may have moved along.
    folder: PathBuf,
    flags: Values,
}

pub(super) struct KeptFlags {
    given: Values,
    /// Those of the last run that still hold.
    kept: Values,
    out: PathBuf,
}

impl KeptFlags {
    pub(super) fn read(call: &Call, out: &Path, is_reset: bool) -> Result<Self> {
        let given = given_flags(call)?;
        let mut kept = Values::new();
        if !is_reset {
            let state = |name| GradingFolder::state_in(out, name);
            let penalty = fs::read_to_string(state(LATE_PENALTY)).unwrap_or_default();
            if !state(FILE).exists() && !penalty.trim().is_empty() {
                kept.insert(LATE_PENALTY.to_owned(), vec![penalty.trim().to_owned()]);
            }
            for path in [FILE, SHARDS_FILE].map(state).into_iter().filter(|path| path.exists()) {
                let mend = || {
                    format!(
                        "{} is damaged; give the flags again, with --reset-flags",
                        show_path(&path)
                    )
                };
                let stored: Stored =
                    serde_json::from_slice(&read_text_file(&path).with_context(mend)?)
                        .with_context(mend)?;
                let later = stored.moved_to(&out.canonicalize()?);
                drop_replaced(&mut kept, &later);
                kept.extend(later);
            }
        }
        drop_replaced(&mut kept, &given);
        Ok(Self { given, kept, out: out.to_owned() })
    }

    /// Returns the arguments as if the kept flags had been given too.
    pub(super) fn apply<A: clap::FromArgMatches>(&self, call: &Call, args: A) -> Result<A> {
        if self.kept.is_empty() {
            return Ok(args);
        }
        let mut words = Vec::from_iter(std::env::args_os());
        let kept = self.kept.iter().flat_map(|(name, values)| {
            let word = |value: &std::ffi::OsStr| {
                OsString::from_iter([format!("--{name}=").as_ref(), value])
            };
            match &values[..] {
                [] => vec![format!("--{name}").into()],
                _ if SHEETS.contains(&name.as_str()) => vec![word(self.copy_of(name).as_os_str())],
                values => values.iter().map(|value| word(value.as_ref())).collect(),
            }
        });
        // They go after the command's name.
        words.splice(2..2, kept);
        let unfit = |error: clap::Error| {
            anyhow!("the kept flags do not fit: {}; give --reset-flags", error.kind())
        };
        let matches = (call.definition)().try_get_matches_from(words).map_err(unfit)?;
        let (_, own) = matches.subcommand().context("the command is not grade")?;
        A::from_arg_matches(own).map_err(unfit)
    }

    pub(super) fn is_given(&self, name: &str) -> bool {
        self.given.contains_key(name)
    }

    /// Returns where the kept sheets once lay. One may lie among the submissions.
    pub(super) fn original_sheets(&self) -> impl Iterator<Item = &Path> {
        SHEETS.iter().filter_map(|name| self.kept.get(*name)?.first()).map(Path::new)
    }

    /// Returns the lines that tell the user which flags are added.
    pub(super) fn describe(&self) -> Vec<String> {
        let here = std::env::current_dir().unwrap_or_default();
        let (mut words, mut remarks) = (Vec::new(), Vec::new());
        for (name, values) in &self.kept {
            words.extend(values.is_empty().then(|| format!("--{name}")));
            for value in values {
                let path = Path::new(value);
                words.push(shell_option(
                    name,
                    path.strip_prefix(&here).ok().filter(|_| is_path(name)).unwrap_or(path),
                ));
                let differs = |now| hash_file(&self.copy_of(name)).is_ok_and(|copy| copy != now);
                if SHEETS.contains(&name.as_str()) && hash_file(path).is_ok_and(differs) {
                    remarks.push(format!("{} has changed since. It is used as it was, until you give --{name} again.", show_path(path)));
                }
            }
        }
        let kept = (!words.is_empty())
            .then(|| format!("Kept from the last run, until --reset-flags: {}", words.join(" ")));
        kept.into_iter().chain(remarks).collect()
    }

    /// Keeps this run's flags for the next.
    pub(super) fn save(&self, is_shard: bool) -> Result<()> {
        let state = |name| GradingFolder::state_in(&self.out, name);
        for name in SHEETS {
            if let Some(path) = self.given.get(name).and_then(|values| values.last()) {
                write_if_changed(&self.copy_of(name), &fs::read(path).cannot("read", path)?)?;
            }
        }
        let flags = self.kept.clone().into_iter().chain(self.given.clone()).collect();
        let folder = self.out.canonicalize()?.to_string_lossy().into_owned().into();
        let bytes = serde_json::to_vec_pretty(&Stored { folder, flags })?;
        write_if_changed(&state(if is_shard { SHARDS_FILE } else { FILE }), &bytes)?;
        if !is_shard {
            let _ = fs::remove_file(state(SHARDS_FILE));
        }
        Ok(())
    }

    fn copy_of(&self, sheet: &str) -> PathBuf {
        GradingFolder::state_in(&self.out, sheet)
    }
}

impl Stored {
    fn moved_to(mut self, folder: &Path) -> Values {
        let paths =
            self.flags.iter_mut().filter(|(name, _)| is_path(name) && self.folder != folder);
        for value in paths.flat_map(|(_, values)| values) {
            let mut moved = folder.to_owned();
            for part in path_from(&self.folder, value.as_ref()).components() {
                if part == Component::ParentDir { _ = moved.pop() } else { moved.push(part) }
            }
            if moved.exists() {
                // That ending stands for a folder's contents.
                *value = moved.to_string_lossy().into_owned()
                    + if value.ends_with("/.") { "/." } else { "" };
            }
        }
        self.flags
    }
}

fn is_path(name: &str) -> bool {
    PATHS.contains(&name) || SHEETS.contains(&name)
}

/// Returns those of the command line's flags that are kept.
fn given_flags(call: &Call) -> Result<Values> {
    let (mut command, here) = ((call.definition)(), std::env::current_dir()?);
    command.build();
    let flags =
        command.find_subcommand("grade").into_iter().flat_map(|grade| grade.get_arguments());
    let mut given = Values::new();
    for (name, values) in
        call.given_values(flags).into_iter().filter(|(name, _)| !NEVER_KEPT.contains(name))
    {
        let whole = |value: OsString| if is_path(name) { here.join(value).into() } else { value };
        given.insert(
            name.to_owned(),
            values.into_iter().map(|value| whole(value).to_string_lossy().into_owned()).collect(),
        );
    }
    Ok(given)
}

/// Drops the `earlier` flags that `later` ones replace. A comparison replaces as it does a suite's.
fn drop_replaced(earlier: &mut Values, later: &Values) {
    let is_strict = |flags: &Values| {
        let mode = flags.get("compare").and_then(|values| values.last());
        mode.is_some_and(|mode| ["lines", "exact", "regex"].contains(&mode.as_str()))
    };
    let has_tolerance = TOLERANCES.iter().any(|name| later.contains_key(*name));
    let drops_mode = has_tolerance && is_strict(earlier);
    let is_exact = later.get("compare").is_some_and(|values| values == &["exact"]);
    earlier.retain(|name, _| match name.as_str() {
        _ if later.contains_key(name) => false,
        "compare" => !drops_mode,
        "ignore-case" => !is_exact,
        name => !(TOLERANCES.contains(&name) && (has_tolerance || is_strict(later))),
    });
}

fn write_if_changed(path: &Path, bytes: &[u8]) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == bytes) {
        return Ok(());
    }
    replace_file(path, |out| out.write_all(bytes))
}
