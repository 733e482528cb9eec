//! The ways in which judges name inputs and answers.

use std::borrow::Cow;
use std::path::Path;

use crate::files::is_template;
use crate::model::units::is_number;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum CaseRole {
    Input,
    Answer,
}

/// What a file's path says it is. An input and an answer with the same key make a case.
pub(super) struct NameMatch<'a> {
    pub key: Cow<'a, str>,
    pub role: CaseRole,
}

pub(super) struct NamingScheme {
    pub claim: fn(path: &str) -> Option<NameMatch<'_>>,
    /// What a claimed file amounts to when no layout finds its partner.
    pub if_unpaired: fn(path: &str) -> IfUnpaired,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum IfUnpaired {
    HalfACase,
    /// Worth a warning, but too likely a scratch file to fail the run.
    Doubtful,
    Unrelated,
}

/// Each layout is tried on the files that those before it left unpaired.
pub(super) const LAYOUTS: [NamingScheme; 5] = [
    NamingScheme { claim: by_extension, if_unpaired: unless_template },
    NamingScheme { claim: by_inner_extension, if_unpaired: |_| IfUnpaired::HalfACase },
    NamingScheme { claim: by_folder, if_unpaired: if_numbered },
    NamingScheme { claim: by_word, if_unpaired: if_numbered },
    NamingScheme { claim: polygon, if_unpaired: if_a_number },
];

pub(crate) const LOOKED_FOR: &str = "NAME.in or NAME.inp beside NAME.out, .expected, .ans, .sol or .ok; NAME.args; NAME.run; \
    01 beside 01.a; task.in.1 beside task.out.1; input1.txt beside output1.txt; \
    folders in/ and out/; .cph/*.prob; a Kattis package";

/// The name of the case whose input is at `path`.
pub(in crate::formats) fn case_name(path: &str) -> String {
    match by_inner_extension(path) {
        Some(claim) => claim.key.into_owned(),
        None => split_extension(path).0.to_owned(),
    }
}

/// Whether some layout would take the file for an input or an answer.
pub(crate) fn is_case_file(path: &Path) -> bool {
    let name = path.to_string_lossy();
    let fits = |layout: &NamingScheme| {
        (layout.claim)(&name).is_some() && (layout.if_unpaired)(&name) != IfUnpaired::Unrelated
    };
    // Polygon's inputs may have any name.
    LAYOUTS.iter().any(fits) || (path.extension().is_none() && path.with_extension("a").is_file())
}

/// Returns what a file is by its name alone.
pub(super) fn role_of_file(name: &str) -> Option<CaseRole> {
    let mut layouts =
        LAYOUTS.iter().filter(|layout| (layout.if_unpaired)(name) != IfUnpaired::Unrelated);
    layouts.find_map(|layout| (layout.claim)(name)).map(|claim| claim.role)
}

/// `x.in`, `x.out`
pub(super) fn by_extension(path: &str) -> Option<NameMatch<'_>> {
    let (stem, extension) = split_extension(path);
    Some(NameMatch { key: stem.into(), role: role_of_extension(extension)? })
}

/// COCI's `task.in.1a`, and `x.in.txt` as Notepad saves it.
fn by_inner_extension(path: &str) -> Option<NameMatch<'_>> {
    let (rest, last) = split_extension(path);
    let is_text = last.eq_ignore_ascii_case("txt");
    if !is_text && (!last.starts_with(|first: char| first.is_ascii_digit()) || last == "7z") {
        return None;
    }
    let claim = by_extension(rest)?;
    Some(if is_text {
        claim
    } else {
        NameMatch { key: format!("{}.{last}", claim.key).into(), ..claim }
    })
}

/// `in/01.txt`, `out/01.txt`; `input/input0.txt`, `output/output0.txt`
fn by_folder(path: &str) -> Option<NameMatch<'_>> {
    let (stem, extension) = split_extension(path);
    if !is_data(extension) && role_of_extension(extension).is_none() {
        return None;
    }
    let (folders, stem) = split_folder(stem);
    let mut folders: Vec<&str> = folders.split('/').collect();
    let at = folders.iter().rposition(|folder| role_of_word(folder).is_some())?;
    let role = role_of_word(std::mem::take(&mut folders[at]))?;
    let stem = without_role_word(stem).map_or_else(|| stem.to_owned(), |(_, rest)| rest);
    Some(NameMatch { key: format!("{}{stem}", folders.join("/")).into(), role })
}

/// `input000.txt`, `output000.txt`; `sample_in_1.txt`, `sample_out_1.txt`
fn by_word(path: &str) -> Option<NameMatch<'_>> {
    let (stem, extension) = split_extension(path);
    let is_number = is_number(extension);
    if !is_data(extension) && !is_number {
        return None;
    }
    let (folder, stem) = split_folder(if is_number { path } else { stem });
    let (role, rest) = without_role_word(stem)?;
    Some(NameMatch { key: format!("{folder}{rest}").into(), role })
}

/// `01`, `01.a`
fn polygon(path: &str) -> Option<NameMatch<'_>> {
    match split_extension(path) {
        (stem, "") => Some(NameMatch { key: stem.into(), role: CaseRole::Input }),
        (stem, "a" | "A") => Some(NameMatch { key: stem.into(), role: CaseRole::Answer }),
        _ => None,
    }
}

fn unless_template(path: &str) -> IfUnpaired {
    let stem = split_folder(split_extension(path).0).1;
    // Many tools write files such as `y.output` or `job.stdout`.
    let is_of_a_tool = rank(path) > 1
        && by_extension(path).is_some_and(|claim| claim.role == CaseRole::Answer)
        && !stem.contains(|character: char| character.is_ascii_digit());
    if is_template(stem) || is_of_a_tool { IfUnpaired::Unrelated } else { IfUnpaired::HalfACase }
}

fn if_numbered(path: &str) -> IfUnpaired {
    let (folder, stem) = split_folder(split_extension(path).0);
    if stem.eq_ignore_ascii_case("readme") {
        IfUnpaired::Unrelated
    } else if path.contains(|digit: char| digit.is_ascii_digit())
        || folder.split('/').any(|folder| role_of_word(folder).is_some())
    {
        IfUnpaired::HalfACase
    } else {
        IfUnpaired::Doubtful
    }
}

fn if_a_number(path: &str) -> IfUnpaired {
    let stem = split_folder(split_extension(path).0).1;
    match stem {
        // What a mistyped `2>&1` leaves behind. Polygon's own names have two digits.
        "1" | "2" => IfUnpaired::Doubtful,
        _ if is_number(stem) => IfUnpaired::HalfACase,
        _ => IfUnpaired::Unrelated,
    }
}

fn role_of_extension(extension: &str) -> Option<CaseRole> {
    let answers = ["expected", "out", "ans", "sol", "ok", "stdout", "output", "golden", "exp"];
    role_among(extension, &["in", "inp", "stdin", "input"], &answers)
}

/// Where a case has several inputs or several answers, those of the lowest rank count.
pub(super) fn rank(path: &str) -> u8 {
    let extensions = split_folder(path).1.rsplit('.').take(2);
    let extension = extensions.into_iter().find(|extension| role_of_extension(extension).is_some());
    match extension.unwrap_or_default().to_ascii_lowercase().as_str() {
        "expected" | "golden" | "exp" => 0,
        "stdin" | "stdout" => 2,
        "input" | "output" => 3,
        _ => 1,
    }
}

/// Returns the name of the answer that would pair with the input at `path`. `extension` is that of
/// the suite's other answers.
pub(super) fn answer_name(path: &str, extension: Option<&str>) -> Option<String> {
    let (stem, own) = split_extension(path);
    let usual = match own {
        "stdin" => "stdout",
        "input" => "output",
        _ => "out",
    };
    let extension =
        extension.filter(|extension| role_of_extension(extension) == Some(CaseRole::Answer));
    if by_inner_extension(path).is_some() && by_extension(path).is_none() {
        return Some(format!("{}.{own}", answer_name(stem, None)?));
    }
    if by_extension(path).is_none() && (by_folder(path).is_some() || by_word(path).is_some()) {
        let runs =
            path.as_bytes().chunk_by(|a, b| a.is_ascii_alphabetic() == b.is_ascii_alphabetic());
        let swapped = runs.flat_map(|run| match run {
            _ if str::from_utf8(run).ok().and_then(role_of_word) != Some(CaseRole::Input) => {
                run.to_vec()
            }
            [b'I', b'N', rest @ ..] => [b"OUT", rest].concat(),
            [b'I', _, rest @ ..] => [b"Out", rest].concat(),
            _ => [b"out", &run[2..]].concat(),
        });
        return String::from_utf8(swapped.collect()).ok();
    }
    Some(format!("{stem}.{}", if own.is_empty() { "a" } else { extension.unwrap_or(usual) }))
}

pub(super) fn role_of_word(word: &str) -> Option<CaseRole> {
    let answers = ["out", "output", "outputs", "ans", "answer", "answers", "expected"];
    role_among(word, &["in", "input", "inputs"], &answers)
}

fn role_among(word: &str, inputs: &[&str], answers: &[&str]) -> Option<CaseRole> {
    let among = |words: &[&str]| words.iter().any(|known| known.eq_ignore_ascii_case(word));
    if among(inputs) { Some(CaseRole::Input) } else { among(answers).then_some(CaseRole::Answer) }
}

/// Takes out the first run of letters that names a role.
fn without_role_word(stem: &str) -> Option<(CaseRole, String)> {
    let mut start = 0;
    for run in stem.as_bytes().chunk_by(|a, b| a.is_ascii_alphabetic() == b.is_ascii_alphabetic()) {
        let end = start + run.len();
        if let Some(role) = role_of_word(&stem[start..end]) {
            return Some((role, [&stem[..start], &stem[end..]].concat()));
        }
        start = end;
    }
    None
}

fn is_data(extension: &str) -> bool {
    ["", "txt", "dat"].iter().any(|known| known.eq_ignore_ascii_case(extension))
}

pub(super) fn split_extension(path: &str) -> (&str, &str) {
    match path.bytes().rposition(|byte| byte == b'.' || byte == b'/') {
        Some(at) if path.as_bytes()[at] == b'.' => (&path[..at], &path[at + 1..]),
        _ => (path, ""),
    }
}

/// The folder keeps its closing slash.
fn split_folder(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |at| at + 1))
}
