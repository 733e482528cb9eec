//! Listing the files below a folder, suite by suite.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use walkdir::{DirEntry, WalkDir};

use super::listing::Listing;
use super::origin::{Origin, is_suite};
use crate::files::{is_compiled, is_ignored_name};
use crate::formats::other_judges;
use crate::formats::problem_toml::FILE as SETTINGS_FILE;
use crate::suite::DEEPEST_NESTING;

/// Links to links can spell out more paths than could ever be walked, with no loop among them.
const MOST_LINKS_TO_A_FOLDER: usize = 100;

/// The listing of `start`, which lies in the suite at `root`, then one for each suite below it.
/// A folder in a known format is not entered, since its loader knows where its cases are.
pub(in crate::formats) fn walk(
    origin: &Origin,
    root: &Path,
    start: &Path,
    warnings: &mut Vec<String>,
) -> Result<Vec<Listing>> {
    let mut listings = vec![Listing { root: root.to_owned(), ..Listing::default() }];
    // The suites that the walk is inside, as (depth, index).
    let mut inside: Vec<(usize, usize)> = Vec::new();
    let mut followed = HashMap::new();
    warnings.extend(passed_over(origin, start));
    let mut entries = WalkDir::new(start).min_depth(1).follow_links(true).into_iter();
    while let Some(entry) = entries.next() {
        let depth = entry.as_ref().map_or_else(walkdir::Error::depth, DirEntry::depth);
        while inside.pop_if(|(start, _)| *start >= depth).is_some() {}
        let listing = &mut listings[inside.last().map_or(0, |&(_, index)| index)];
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                listing.add_failure(origin, start, error)?;
                continue;
            }
        };
        if !entry.file_type().is_dir() {
            refuse_misnamed_settings(origin, &entry)?;
            listing.foreign_files.extend(other_judges::recognise(entry.path()));
            listing.add_file(origin, entry);
            continue;
        }
        let name = entry.file_name().to_string_lossy();
        if crate::formats::plain::is_case_folder(&name) && !is_ignored_name(&name) {
            if entry.path_is_symlink() {
                listing.links.insert(entry.path().to_owned());
            }
            listing.case_folders.push(entry.into_path());
            entries.skip_current_dir();
            continue;
        }
        let is_own_suite = is_suite(origin, entry.path());
        if origin.formats.ignores(&name)
            || name == "casejudge-found"
            || origin.skips(entry.path())
            || (!is_own_suite && holds_no_cases(origin, entry.path(), &name, warnings))
        {
            entries.skip_current_dir();
            continue;
        }
        ensure!(
            depth <= DEEPEST_NESTING,
            "{} lies more than the limit of {DEEPEST_NESTING} folders deep; move it up",
            origin.show(entry.path())
        );
        warnings.extend(passed_over(origin, entry.path()));
        if entry.path_is_symlink() {
            check_link(origin, entry.path(), &mut followed)?;
            listing.links.insert(entry.path().to_owned());
        }
        if is_own_suite {
            if origin.format_of(entry.path()).is_some() {
                entries.skip_current_dir();
            }
            inside.push((depth, listings.len()));
            listings.push(Listing { root: entry.into_path(), ..Listing::default() });
        }
    }
    Ok(listings)
}

/// Returns a warning if the folder has a course system's tests, and plain cases have won over them.
fn passed_over(origin: &Origin, folder: &Path) -> Option<String> {
    let (file, format) =
        crate::formats::table::course_file_in(folder).filter(|_| origin.formats.named.is_none())?;
    origin.format_of(folder).is_none().then(|| {
        format!(
            "not read: {}, as there are plain cases too; choose with --format {format} or \
             --format plain",
            origin.show(&file)
        )
    })
}

impl Listing {
    fn add_file(&mut self, origin: &Origin, entry: DirEntry) {
        let name = entry.file_name().to_string_lossy();
        let is_in = |folder| entry.path().parent().is_some_and(|parent| parent.ends_with(folder));
        if let Some(format) = origin.formats.of_file(&name).filter(|format| is_in(format.folder)) {
            return self.suite_files.push((entry.into_path(), format));
        }
        if is_ignored_name(&name) || (name == "a.out" && is_compiled(entry.path())) {
            return;
        }
        if !entry.file_type().is_file() {
            self.unusable.insert(entry.path().to_owned(), "is not a regular file");
        } else if entry.path_is_symlink() {
            self.links.insert(entry.path().to_owned());
        }
        // A copy has no spare room, which adds up in a large suite.
        self.files.push(entry.path().to_owned());
    }

    fn add_failure(&mut self, origin: &Origin, start: &Path, error: walkdir::Error) -> Result<()> {
        let path = error.path().unwrap_or(start).to_owned();
        if path != start
            && path.file_name().is_some_and(|name| is_ignored_name(&name.to_string_lossy()))
        {
            return Ok(());
        }
        let Some(cause) = error.into_io_error() else { return Err(link_loop(origin, &path)) };
        if crate::files::platform::is_link_loop(&cause) {
            return Err(link_loop(origin, &path));
        }
        if !path.is_symlink() || path.exists() {
            bail!("cannot read {}: {cause}", origin.show(&path));
        }
        self.unusable.insert(path.clone(), "is a link that leads nowhere");
        self.files.push(path);
        Ok(())
    }
}

/// Overlooking it would drop the limits, and show hidden cases to students.
fn refuse_misnamed_settings(origin: &Origin, file: &DirEntry) -> Result<()> {
    let names = [SETTINGS_FILE, "problem.toml.txt", "problems.toml"];
    let is_meant = names.iter().any(|name| file.file_name().eq_ignore_ascii_case(name));
    ensure!(
        !is_meant || file.path().with_file_name(SETTINGS_FILE).symlink_metadata().is_ok(),
        "{} would not be read; rename it to {SETTINGS_FILE}",
        origin.show(file.path())
    );
    Ok(())
}

/// Whether a folder is known to hold programs or what their tools leave behind.
fn holds_no_cases(origin: &Origin, folder: &Path, name: &str, warnings: &mut Vec<String>) -> bool {
    match name {
        "target" => {
            folder.join("CACHEDIR.TAG").exists() || folder.with_file_name("Cargo.toml").exists()
        }
        "venv" | "env" => folder.join("pyvenv.cfg").exists(),
        // Polygon's tests of its own tools.
        "checker-tests" | "validator-tests" => true,
        "submissions" => {
            let mut entries = WalkDir::new(folder).into_iter().flatten();
            if entries.any(|entry| entry.path().extension().is_some_and(|end| end == "in")) {
                warnings.push(format!(
                    "{} is taken to hold programs, so the .in files in it are not judged; \
                     if they are cases, rename the folder",
                    origin.show(folder)
                ));
            }
            true
        }
        _ => false,
    }
}

fn check_link(origin: &Origin, link: &Path, followed: &mut HashMap<PathBuf, usize>) -> Result<()> {
    let real = |path: &Path| {
        path.canonicalize().with_context(|| format!("cannot follow {}", origin.show(link)))
    };
    let target = real(link)?;
    // walkdir would notice a link to above the start only after walking all that lies there.
    if real(link.parent().unwrap_or(link))?.starts_with(&target) {
        return Err(link_loop(origin, link));
    }
    let times = followed.entry(target).or_default();
    *times += 1;
    ensure!(
        *times <= MOST_LINKS_TO_A_FOLDER,
        "links lead to the folder behind {} more than {MOST_LINKS_TO_A_FOLDER} times; remove some",
        origin.show(link)
    );
    Ok(())
}

fn link_loop(origin: &Origin, link: &Path) -> anyhow::Error {
    anyhow!("{} is a link that leads round in a loop; remove it", origin.show(link))
}
