//! GitHub Classroom and Classroom 50: a repository `ASSIGNMENT-LOGIN` for each student.

use anyhow::{Context, Result};

use super::student::Student;
use super::{Roster, git, shared_start};
use crate::files::archive;
use crate::model::summary::gather;
use crate::model::units::abridged_list;
use crate::program::Entry;

/// Classroom 50 puts this beside the repositories. It has the columns of a roster.
const SCORES: &str = "scores.csv";

/// Whether most entries are repositories, and are named after one assignment.
pub(super) fn is_likely(entries: &[Entry]) -> bool {
    let repositories = entries.iter().filter(|entry| git::is_repository(&entry.path)).count();
    let start = assignment(entries);
    let is_other = |entry: &&Entry| is_packed(entry) || entry.name.starts_with(&start);
    repositories > 1
        && repositories * 2 > entries.iter().filter(is_other).count()
        && !start.is_empty()
}

/// Returns the roster that Classroom 50's scores are, if they lie among the repositories.
pub(super) fn scores(entries: &[Entry]) -> Option<Roster> {
    let file = entries.iter().find(|entry| entry.name == SCORES && entry.is_plain_file())?;
    let names = Vec::from_iter(entries.iter().filter(|entry| entry.is_folder()).map(owner));
    let roster = Roster::read_file(&file.path).ok()?;
    roster.assignment(&names).filter(|start| !start.is_empty()).map(|_| roster)
}

/// Returns the start that the names of most entries share, such as `lab-1-`.
pub(super) fn assignment(entries: &[Entry]) -> String {
    let packed = entries.iter().filter(|entry| is_packed(entry));
    let names = match Vec::from_iter(packed.map(owner)) {
        names if names.is_empty() => Vec::from_iter(entries.iter().map(owner)),
        names => names,
    };
    let by_first_word = gather(names.clone(), |name| name.split('-').next(), Vec::push);
    let most = by_first_word.into_iter().find(|(_, alike)| alike.len() * 2 > names.len());
    most.map_or("", |(_, alike)| &alike[0][..shared_start(&alike, '-')]).to_owned()
}

pub(super) fn students(
    entries: &[Entry],
    roster: Option<&Roster>,
    warnings: &mut Vec<String>,
) -> Result<Vec<Student>> {
    let names = Vec::from_iter(entries.iter().map(owner));
    let assignment = match roster {
        Some(roster) => roster.assignment(&names).with_context(|| {
            let names = abridged_list(names.iter(), 3);
            format!(
                "no login in --roster ends a name such as {names}; give this classroom's roster"
            )
        })?,
        None => assignment(entries).to_lowercase(),
    };
    let members = roster.map(|roster| roster.owners(&assignment, &names)).unwrap_or_default();
    let mut students = Vec::new();
    for (entry, name) in entries.iter().zip(names) {
        let login = name.split_at_checked(assignment.len());
        let login = login.filter(|(start, _)| start.to_lowercase() == assignment);
        if login.is_none() && !is_packed(entry) {
            warnings
                .push(format!("{} is no repository, so it is not taken for a student", entry.name));
            continue;
        }
        let login = login.map_or(name, |(_, login)| login);
        let mut owners = members.get(&name.to_lowercase()).cloned().unwrap_or_default();
        if owners.is_empty() {
            let warning = || format!("{name} is nobody's in the roster, so its id is {login}");
            warnings.extend(roster.map(|_| warning()));
            owners.push(Student { name: login.into(), id: login.into(), ..Student::default() });
        }
        let shared = (owners.len() > 1).then(|| format!("handed in with the team {login}"));
        students.extend(owners.into_iter().map(|student| {
            Student {
                handed_in: vec![entry.clone()],
                notes: Vec::from_iter(shared.clone()),
                // As it is spelt in the id that they had before a roster was given.
                login: student.login.clone().map(|own| {
                    if own.eq_ignore_ascii_case(login) { login.to_owned() } else { own }
                }),
                ..student
            }
        }));
    }
    Ok(students)
}

/// Whether it is a folder or an archive, as a repository is.
fn is_packed(entry: &Entry) -> bool {
    entry.is_folder() || archive::stem(&entry.name).is_some()
}

/// A login has no dot, so whatever follows one in a file's name is its extension.
fn owner(entry: &Entry) -> &str {
    let name = &*entry.name;
    let stem = archive::stem(name).or(name.rsplit_once('.').map(|(stem, _)| stem));
    stem.filter(|_| !entry.is_folder()).unwrap_or(name)
}
