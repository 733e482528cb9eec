//! The files beside a program's sources that it may read while it runs.
//!
//! Reports and build products are left behind, so that changing one judges nothing again.

use super::file::{Entry, SourceFile, common_folder, extension, is_data, stem};
use super::listing::{LIBRARIES, Owner, SubmittedFiles};
use super::selection::LARGEST;
use super::support_files::is_support_file;
use crate::model::Diagnostic;
use crate::program::Languages;

/// How a program finds its own folder. It may then open any file there without naming it.
pub(super) const OWN_LOCATION: [&str; 8] =
    ["__file__", "__FILE__", "__dir", "argv[0]", "path[0]", "import.meta", "$0", "BASH_SOURCE"];

/// Files of these kinds are data even if the program only learns their names when it runs.
const DATA_EXTENSIONS: [&str; 6] = ["txt", "csv", "tsv", "dat", "json", "xml"];
const OPENS_FILES: [&str; 9] = [
    "fopen(",
    "fstream",
    "File(",
    "FileReader(",
    "Files.",
    "File::open",
    "fs::read",
    "os.Open",
    "ReadFile(",
];
const REDIRECTS: [&str; 5] = ["freopen", "stdin =", "stdin=", "setIn(", "rdbuf("];
/// Authors try their programs on files of these names, and many a program prefers such a file to
/// its standard input.
const SAMPLE_NAMES: [&str; 7] = ["in", "input", "out", "output", "ans", "sample", "stdin"];

/// Returns the data for the program's working folder. It is named from `root`, the folder of the
/// sources, and from the top of the submission, where an IDE starts a program.
pub(super) fn for_working_folder(
    files: &[Entry],
    program: &[&SourceFile],
    root: &str,
    owner: Owner<'_>,
    languages: &Languages,
) -> Result<Vec<SourceFile>, Diagnostic> {
    let text = String::from_iter(program.iter().map(|file| file.text()));
    let opens_any = OPENS_FILES.iter().any(|sign| text.contains(sign))
        || text.split("open(").skip(1).any(|rest| !rest.starts_with(['0', '1', '"', '\'']));
    let redirects = REDIRECTS.iter().any(|sign| text.contains(sign));
    let is_sample = |name: &str| {
        let own = stem(name)
            .trim_end_matches(|character: char| character.is_ascii_digit())
            .to_lowercase();
        let is_so_named = [own, extension(name)].iter().any(|part| SAMPLE_NAMES.contains(&&**part));
        let reads_stdin =
            ["stdin", "System.in", "cin", "input("].iter().any(|sign| text.contains(sign));
        (is_so_named && reads_stdin && !name.contains('/')) || (redirects && is_quoted(&text, name))
    };
    let is_used = |entry: &Entry, name: &str| {
        let is_likely = DATA_EXTENSIONS.contains(&&*extension(name))
            && !["readme", "license", "report"]
                .iter()
                .any(|word| name.to_lowercase().contains(word))
            && !is_support_file(entry);
        (opens_any && is_likely) || name.split('/').any(|part| is_quoted(&text, part))
    };
    let top = common_folder(files.iter().map(|entry| &*entry.name));
    let mut room = if let Owner::Student = owner { LARGEST } else { u64::MAX };
    let mut data: Vec<SourceFile> = Vec::new();
    for base in [root, top] {
        for entry in files {
            let Some(name) = entry.name.strip_prefix(base) else { continue };
            if languages.of(name.as_ref()).is_none()
                && is_data(name)
                && is_used(entry, name)
                && !is_sample(name)
                && !program.iter().any(|file| file.path == entry.path)
                && entry.program_kind() != Some(crate::files::ProgramKind::Binary)
                && owner.may_read_as_data(entry)
                && entry.size() <= room
            {
                let file = entry.renamed(name).read(None)?;
                if !file.is_replaced_by(&data) {
                    room -= entry.size();
                    data.push(file);
                }
            }
        }
    }
    Ok(data)
}

fn is_quoted(text: &str, name: &str) -> bool {
    let is_bound = |character| "\"'`/".contains(character);
    text.match_indices(name).any(|(at, _)| {
        text[..at].ends_with(is_bound) && text[at + name.len()..].starts_with(is_bound)
    })
}

/// `root` is the folder of the submission that the program's names start from.
pub(super) fn gather(
    listing: &SubmittedFiles,
    program: &[SourceFile],
    root: &str,
    owner: Owner<'_>,
) -> Result<Vec<SourceFile>, Diagnostic> {
    let text = String::from_iter(program.iter().map(SourceFile::text));
    let is_interpreted = program.iter().any(|file| match &file.language {
        Some(language) => language.is_interpreted(),
        None => file.bytes.starts_with(b"#!"),
    });
    let looks_around = is_interpreted && OWN_LOCATION.iter().any(|sign| text.contains(sign));
    let references = Vec::from_iter(program.iter().flat_map(SourceFile::references));
    let is_used = |name: &str| {
        looks_around
            || name.split('/').any(|part| is_quoted(&text, part))
            || references.iter().any(|reference| reference == name)
            || (is_interpreted && extension(name) == "so")
    };
    let uses_libraries = references.iter().any(|reference| reference.starts_with(LIBRARIES));
    let files = listing.files.iter().map(|entry| (entry, false));
    let libraries = listing.libraries.iter().filter(|_| uses_libraries).map(|entry| (entry, true));
    let mut room = if let Owner::Student = owner { LARGEST } else { u64::MAX };
    let mut data = Vec::new();
    for (entry, is_library) in files.chain(libraries) {
        let Some(name) = entry.name.strip_prefix(root) else { continue };
        let is_new = !program.iter().any(|file| file.path == entry.path || file.name == name);
        if is_new
            && (is_library || is_used(name))
            && owner.may_read_as_data(entry)
            && entry.size() <= room
        {
            room -= entry.size();
            data.push(entry.renamed(name).read(None)?);
        }
    }
    Ok(data)
}
