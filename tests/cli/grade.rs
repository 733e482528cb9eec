//! `casejudge grade`

mod adjustments;
mod classroom;
mod exercises;
mod gradebook;
mod intake;
mod outputs;
mod record;
mod resolver;
mod resume;
mod teaching;
mod unearned;
mod upload;

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;

use crate::support::{Folder, Said};

const RIGHT: &str = "#!/bin/sh\nread n; echo $((n * 2))\n";
/// Right on the first of the two cases.
const HALF: &str = "#!/bin/sh\necho 2\n";
const PYTHON: &str = "print(int(input()) * 2)\n";
const C: &str =
    "#include <stdio.h>\nint main() { int n; scanf(\"%d\", &n); printf(\"%d\\n\", n * 2); }\n";

/// A folder with the suite `cases`, which asks for twice a number.
fn course() -> Folder {
    let folder = Folder::new();
    folder.case("cases/1", "1\n", "2\n").case("cases/2", "4\n", "8\n");
    folder
}

/// Grades `class` into `out`.
fn grade(folder: &Folder, flags: &[&str]) -> Said {
    folder.casejudge(&[&["grade", "cases", "class", "--out", "out"], flags].concat())
}

/// Each row of `out/grades.csv`, as the named columns with `|` between them.
#[track_caller]
fn rows(folder: &Folder, columns: &str) -> Vec<String> {
    let text = folder.read("out/grades.csv");
    let mut table = csv::Reader::from_reader(text.as_bytes());
    let header = table.headers().unwrap().clone();
    let place = |name| header.iter().position(|column| column == name).expect(name);
    let places: Vec<_> = columns.split('|').map(place).collect();
    let row = |row: csv::StringRecord| Vec::from_iter(places.iter().map(|&at| &row[at])).join("|");
    table.records().map(|record| row(record.unwrap())).collect()
}

/// The files below a folder, by their paths in it.
fn files(folder: &Folder, below: &str) -> Vec<String> {
    let top = folder.path(below);
    let entries = walkdir::WalkDir::new(&top).sort_by_file_name().into_iter().flatten();
    let entries = entries.filter(|entry| !entry.file_type().is_dir());
    entries.map(|entry| entry.path().strip_prefix(&top).unwrap().display().to_string()).collect()
}

/// Content that starts with `-> ` makes a link.
fn zipped(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in entries {
        let options = SimpleFileOptions::default();
        match content.strip_prefix(b"-> ") {
            Some(to) => writer.add_symlink(name, str::from_utf8(to).unwrap(), options).unwrap(),
            None => {
                writer.start_file(name, options).unwrap();
                writer.write_all(content).unwrap();
            }
        }
    }
    writer.finish().unwrap().into_inner()
}
