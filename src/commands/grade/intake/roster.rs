//! The roster of GitHub Classroom or of Classroom 50, which says whose each login is.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::student::Student;
use crate::commands::grade::sheet::Sheet;
use crate::commands::grade::sheet::records::{SheetRow, header_with, read_records};
use crate::files::{join_words, show_path};
use crate::model::summary::frequencies;

/// The titles of the login, in GitHub Classroom and in Classroom 50.
const LOGINS: [&str; 2] = ["github username", "username"];
const STAFF: [&str; 4] = ["teacher", "instructor", "ta", "hta"];

#[derive(Clone)]
pub(crate) struct Roster(Vec<Member>);

#[derive(Clone)]
struct Member {
    identifier: String,
    name: String,
    login: Option<String>,
    /// What the name of their team's repository ends in.
    team: Option<String>,
    /// The whole name of the repository that Classroom 50 credits them for, in lower case.
    repository: Option<String>,
    is_staff: bool,
}

impl Roster {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        Self::read_file(path).with_context(|| format!("--roster {}", show_path(path)))
    }

    pub(super) fn read_file(path: &Path) -> Result<Self> {
        Self::of(&Sheet::read(path, &|sheet| header_with(sheet, &LOGINS).is_some())?)
    }

    #[cfg(any(test, fuzzing))]
    pub(crate) fn parse(bytes: &[u8]) -> Result<Self> {
        Self::of(&Sheet::parse(bytes, &|_| true)?)
    }

    fn of(sheet: &Sheet) -> Result<Self> {
        let (titles, records) = read_records(sheet, &LOGINS)?;
        let has = |wanted: &str| titles.iter().any(|title| title == wanted);
        ensure!(
            has("identifier") || has("username"),
            "it has no column identifier; download the roster from the classroom's Students tab"
        );
        let (mut members, mut identifiers) = (Vec::new(), HashMap::new());
        for member in records.iter().filter_map(Member::of) {
            let Member { identifier, login, .. } = &member;
            ensure!(
                !(identifier.contains("E+") && identifier.replace(',', ".").parse::<f64>().is_ok()),
                "a spreadsheet has rounded the identifier {identifier}; download the roster again"
            );
            if let Some(login) = login
                && let Some(earlier) = identifiers.insert(login.to_lowercase(), identifier.clone())
            {
                ensure!(
                    earlier.eq_ignore_ascii_case(identifier),
                    "{earlier} and {identifier} both have the login {login}; remove one"
                );
                continue;
            }
            members.push(member);
        }
        Ok(Self(members))
    }

    /// Takes over who is credited for which repository, which only Classroom 50's scores tell.
    pub(super) fn with_teams_of(mut self, scores: &Self) -> Self {
        let login = |member: &Member| member.login.as_ref().map(|login| login.to_lowercase());
        let credited =
            scores.0.iter().filter_map(|member| login(member).zip(member.repository.clone()));
        let credited = HashMap::<_, _>::from_iter(credited);
        for member in &mut self.0 {
            member.repository = login(member).and_then(|login| credited.get(&login).cloned());
        }
        self
    }

    /// Returns those who have no row among `students`.
    pub(super) fn absent(&self, students: &[Student]) -> Vec<Student> {
        let present = HashSet::<_>::from_iter(students.iter().map(|student| &student.id));
        let is_absent =
            |member: &&Member| !member.is_staff && !present.contains(&member.identifier);
        self.0.iter().filter(is_absent).map(Member::student).collect()
    }

    /// Logins hold hyphens too, so the assignment is the start that fits most of the names.
    pub(super) fn assignment(&self, names: &[&str]) -> Option<String> {
        let endings = HashSet::<_>::from_iter(self.0.iter().flat_map(Member::endings));
        let names = Vec::from_iter(names.iter().map(|name| name.to_lowercase()));
        let starts = names.iter().flat_map(|name| {
            let ends = name.match_indices('-').map(|(at, _)| at + 1).chain([0]);
            ends.filter(|&end| endings.contains(&name[end..])).map(|end| &name[..end])
        });
        let best = frequencies(starts).into_iter();
        let best = best.max_by_key(|&(start, uses)| (uses, Reverse(start.len())));
        best.map(|(start, _)| start.to_owned())
    }

    /// Returns the members for whom each of these repositories counts, by its name in lower case.
    pub(super) fn owners(&self, assignment: &str, names: &[&str]) -> HashMap<String, Vec<Student>> {
        let mut owners = HashMap::from_iter(names.iter().map(|name| (name.to_lowercase(), vec![])));
        for member in &self.0 {
            let own = member.endings().map(|ending| format!("{assignment}{ending}"));
            let own = HashSet::<_>::from_iter(own.filter(|name| owners.contains_key(name)));
            // Students write that address into their own results, so it never replaces their work.
            let credited = member.repository.iter().filter(|_| own.is_empty());
            for name in own.iter().chain(credited) {
                owners.entry(name.clone()).or_default().push(member.student());
            }
        }
        owners
    }
}

impl Member {
    fn of(record: &SheetRow) -> Option<Self> {
        let login = LOGINS.iter().find_map(|title| record.get(title));
        let login = login.map(|login| login.trim_start_matches('@'));
        // One who never chose their name has no identifier, and one who was only invited no login.
        let identifier = record.get("identifier").or(login).or(record.get("email"))?;
        let halves = ["first name", "last name"].into_iter().filter_map(|title| record.get(title));
        let whole = Some(Vec::from_iter(halves).join(" ")).filter(|name| !name.is_empty());
        let is_gap = |letter: char| !letter.is_alphanumeric() && letter != '_';
        // The address is like https://github.com/ORGANISATION/REPOSITORY/compare/A...B.
        let repository = record.get("review url").and_then(|url| url.split('/').nth(4));
        Some(Self {
            identifier: identifier.to_owned(),
            name: record
                .get("name")
                .or(whole.as_deref())
                .or(login)
                .unwrap_or(identifier)
                .to_owned(),
            login: login.map(str::to_owned),
            team: record.get("group name").map(|team| join_words(team, is_gap, "-")),
            repository: repository.map(str::to_lowercase),
            is_staff: record.get("role").is_some_and(|role| STAFF.contains(&&*role.to_lowercase())),
        })
    }

    /// Returns what the name of their repository may end in.
    fn endings(&self) -> impl Iterator<Item = String> {
        self.login.iter().chain(&self.team).map(|ending| ending.to_lowercase())
    }

    fn student(&self) -> Student {
        let (name, id, login) = (self.name.clone(), self.identifier.clone(), self.login.clone());
        Student { name, id, login, ..Student::default() }
    }
}
