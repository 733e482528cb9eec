//! Every kind of archive, wherever one is read.

use std::io::{Cursor, Write};

use crate::grade::{HALF, RIGHT, course, grade, rows, zipped};

type Entries<'a> = &'a [(&'a str, &'a [u8])];

fn tar(entries: Entries<'_>) -> Vec<u8> {
    let mut writer = tar::Builder::new(Vec::new());
    for (name, content) in entries {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        writer.append_data(&mut header, name, *content).unwrap();
    }
    writer.into_inner().unwrap()
}

fn tar_gz(entries: Entries<'_>) -> Vec<u8> {
    let mut writer = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    writer.write_all(&tar(entries)).unwrap();
    writer.finish().unwrap()
}

fn seven_zip(entries: Entries<'_>) -> Vec<u8> {
    let mut writer = sevenz_rust2::ArchiveWriter::new(Cursor::new(Vec::new())).unwrap();
    for (name, content) in entries {
        let entry = sevenz_rust2::ArchiveEntry::new_file(name);
        writer.push_archive_entry(entry, Some(*content)).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

type Pack = fn(Entries<'_>) -> Vec<u8>;
const KINDS: [(&str, Pack); 5] =
    [("zip", zipped), ("tar", tar), ("tar.gz", tar_gz), ("TGZ", tar_gz), ("7z", seven_zip)];

#[test]
fn a_suite_a_download_and_a_submission_may_each_be_any_archive() {
    for (ending, pack) in KINDS {
        let folder = course();
        let (suite, class) = (format!("lab.{ending}"), format!("class.{ending}"));
        let work = pack(&[("hw/sol.sh", RIGHT.as_bytes()), ("hw/empty.txt", b"")]);
        folder.write(&suite, pack(&[("1.in", b"4\n"), ("1.out", b"8\n")]));
        let entries: Entries<'_> = &[
            (&format!("학생.{ending}"), &work),
            (&format!("cut.{ending}"), &work[..work.len() / 2]),
            ("renamed.zip", &work),
            ("half.sh", HALF.as_bytes()),
        ];
        let said =
            folder.write(&class, pack(entries)).casejudge(&["grade", &suite, &class, "--out=out"]);
        said.exits(0).says("lab: 4 students").says("cut short");
        assert_eq!(rows(&folder, "id|score"), ["cut|", "half|0", "renamed|100", "학생|100"]);
    }
}

#[test]
fn outputs_may_be_handed_in_as_any_archive() {
    let folder = course();
    folder.write(
        "task/task.yaml",
        "name: a\nn_input: 2\noutput_only: true\ntime_limit: 1\nmemory_limit: 64",
    );
    for (number, answer) in ["2\n", "8\n"].iter().enumerate() {
        folder.write(format!("task/input/input{number}.txt"), "1\n");
        folder.write(format!("task/output/output{number}.txt"), answer);
    }
    for (ending, pack) in KINDS {
        let name = format!("outputs.{ending}");
        folder.write(
            &name,
            pack(&[("mine/output_000.txt", b"2\n"), ("mine/output_001.txt", b"9\n")]),
        );
        folder.judge(&["task", &name]).gives("AC WA");
    }
}

#[test]
fn canvas_numbers_a_second_upload_within_the_ending() {
    let folder = course();
    folder.write("class/one_1_70_hw.tar.gz", tar_gz(&[("sol.sh", HALF.as_bytes())]));
    folder.write("class/one_1_71_hw.tar-1.gz", tar_gz(&[("sol.sh", RIGHT.as_bytes())]));
    grade(&folder, &[]).exits(0);
    assert_eq!(rows(&folder, "id|score"), ["1|100"]);
}

#[test]
fn an_archive_only_wraps_a_repository_and_stands_for_the_exercise_of_its_name() {
    for (ending, pack) in KINDS {
        let folder = course();
        let tests =
            r#"{"tests": [{"run": "sh sol.sh", "input": "4", "output": "8", "points": 1}]}"#;
        folder.write("tests/.github/classroom/autograding.json", tests);
        folder.write(format!("class/a/twice.{ending}"), pack(&[("hw/sol.sh", RIGHT.as_bytes())]));
        folder.casejudge(&["grade", "tests", "class", "--out=first"]).exits(0).says("1 AC");
        folder.write("cases/problem.toml", "program = 'twice'").write("class/a/other.sh", HALF);
        grade(&folder, &[]).exits(0).says("1 AC");
    }
}
