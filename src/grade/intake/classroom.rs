//! GitHub Classroom: a repository `ASSIGNMENT-LOGIN` for each student, and a roster of the logins.

use std::cmp::Reverse;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::student::Student;
use super::{git, shared_start};
use crate::build::Entry;
use crate::grade::sheet::read_file;
use crate::grade::sheet::records::read_records;
use crate::model::summary::frequencies;
use crate::model::units::abridged_list;
use crate::text::{join_words, show_path};

pub(crate) struct Roster(Vec<Member>);

struct Member {
    identifier: String,
    name: String,
    login: Option<String>,
    team: Option<String>,
}

impl Roster {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let read = || Self::parse(&read_file(path)?);
        read().with_context(|| format!("--roster {}", show_path(path)))
    }

    pub(crate) fn parse(bytes: &[u8]) -> Result<Self> {
        let (titles, records) = read_records(bytes, "github username")?;
        ensure!(
            titles.iter().any(|title| title == "identifier"),
            "it has no column identifier; download the roster from the classroom's Students tab"
        );
        let mut members = Vec::<Member>::new();
        for record in records {
            let login = record.get("github username").map(|it| it.trim_start_matches('@'));
            // Whoever accepted the assignment without choosing their name has no identifier.
            let Some(identifier) = record.get("identifier") else { continue };
            ensure!(
                !(identifier.contains("E+") && identifier.replace(',', ".").parse::<f64>().is_ok()),
                "a spreadsheet has rounded the identifier {identifier}; download the roster again"
            );
            let has_login = |it: &&Member| {
                it.login.as_ref().zip(login).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b))
            };
            if let Some(earlier) = members.iter().find(has_login) {
                ensure!(
                    earlier.identifier == identifier,
                    "{} and {identifier} both have the login {}; remove one",
                    earlier.identifier,
                    login.unwrap_or_default()
                );
                continue;
            }
            members.push(Member {
                identifier: identifier.to_owned(),
                name: record.get("name").or(login).unwrap_or(identifier).to_owned(),
                login: login.map(str::to_owned),
                team: record.get("group name").map(str::to_owned),
            });
        }
        Ok(Self(members))
    }

    /// Returns those who have no row among `students`.
    pub(super) fn absent(&self, students: &[Student]) -> Vec<Student> {
        let is_absent = |member: &&Member| students.iter().all(|it| it.id != member.identifier);
        self.0.iter().filter(is_absent).map(Member::student).collect()
    }

    /// Logins hold hyphens too, so the assignment is the start that fits most repositories.
    fn assignment(&self, entries: &[Entry]) -> Option<String> {
        let endings = Vec::from_iter(self.0.iter().flat_map(Member::endings));
        let names = Vec::from_iter(entries.iter().map(|entry| owner(entry).to_lowercase()));
        let starts =
            names.iter().flat_map(|name| endings.iter().filter_map(|it| name.strip_suffix(it)));
        let starts = frequencies(starts.filter(|start| start.is_empty() || start.ends_with('-')));
        let best = starts.into_iter().max_by_key(|&(start, uses)| (uses, Reverse(start.len())));
        best.map(|(start, _)| start.to_owned())
    }
}

impl Member {
    /// Returns what the name of their repository may end in.
    fn endings(&self) -> impl Iterator<Item = String> {
        let is_gap = |it: char| !it.is_alphanumeric() && it != '_';
        let team = self.team.as_ref().map(|team| join_words(team, is_gap, "-"));
        self.login.iter().cloned().chain(team).map(|it| it.to_lowercase())
    }

    fn student(&self) -> Student {
        let (name, id, login) = (self.name.clone(), self.identifier.clone(), self.login.clone());
        Student { name, id, login, ..Student::default() }
    }
}

/// Whether most entries are repositories, and all are named after one assignment.
pub(super) fn is_likely(entries: &[Entry]) -> bool {
    let repositories = entries.iter().filter(|entry| git::is_repository(&entry.path)).count();
    let names = Vec::from_iter(entries.iter().map(owner));
    repositories > 1 && repositories * 2 > entries.len() && shared_start(&names, '-') > 0
}

pub(super) fn students(
    entries: &[Entry],
    roster: Option<&Roster>,
    warnings: &mut Vec<String>,
) -> Result<Vec<Student>> {
    let names = Vec::from_iter(entries.iter().map(owner));
    let assignment = match roster {
        Some(roster) => roster.assignment(entries).with_context(|| {
            let names = abridged_list(names.iter(), 3);
            format!(
                "no login in --roster ends a name such as {names}; give this classroom's roster"
            )
        })?,
        None => names.first().map_or("", |it| &it[..shared_start(&names, '-')]).to_lowercase(),
    };
    let mut students = Vec::new();
    for (entry, name) in entries.iter().zip(names) {
        let login = name.split_at_checked(assignment.len());
        let login = login.filter(|it| it.0.to_lowercase() == assignment).map_or(name, |it| it.1);
        let ending = login.to_lowercase();
        let owns = |member: &&Member| member.endings().any(|it| it == ending);
        let members = roster.iter().flat_map(|roster| &roster.0).filter(owns);
        let mut owners = Vec::from_iter(members.map(Member::student));
        if owners.is_empty() {
            let warning = || format!("{name} is nobody's in the roster, so its id is {login}");
            warnings.extend(roster.map(|_| warning()));
            owners.push(Student { name: login.into(), id: login.into(), ..Student::default() });
        }
        let shared = (owners.len() > 1).then(|| format!("handed in with the team {login}"));
        students.extend(owners.into_iter().map(|student| Student {
            handed_in: vec![entry.clone()],
            notes: Vec::from_iter(shared.clone()),
            ..student
        }));
    }
    Ok(students)
}

/// A login has no dot, so whatever follows one in a file's name is its extension.
fn owner(entry: &Entry) -> &str {
    let stem = entry.name.rsplit_once('.').filter(|_| !entry.is_folder());
    stem.map_or(&entry.name, |(stem, _)| stem)
}
