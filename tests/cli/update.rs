//! `run --update`

use crate::support::{Folder, Said};

fn update(folder: &Folder, program: &str, flags: &[&str]) -> Said {
    folder
        .script("tool", program)
        .casejudge(&[&["run", "tests", "tool", "--update"], flags].concat())
}

#[test]
fn missing_and_changed_answers_are_written_and_listed() {
    let folder = Folder::new();
    folder
        .write("tests/new.in", "1\n")
        .write("tests/same.in", "2\n")
        .write("tests/same.ans", "2 \n");
    folder.write("tests/windows.in", "3\n4\n").write("tests/windows.ans", "\u{feff}old\r\n");
    let said = update(&folder, "cat", &["--compare", "lines"]);
    said.exits(0).says("added tests/new.ans").says("changed tests/windows.ans").never_says("same.");
    let answers = ["new", "same", "windows"].map(|name| folder.read(&format!("tests/{name}.ans")));
    assert_eq!(answers, ["1\n", "2 \n", "\u{feff}3\r\n4\r\n"]);
    update(&folder, "cat", &["--compare", "lines"]).exits(0).says("0 answers written");
}

#[test]
fn a_new_answer_is_named_as_its_layout_wants() {
    for (input, answer) in [
        ("input1.txt", "output1.txt"),
        ("in/01.txt", "out/01.txt"),
        ("inputs/Input_1.txt", "outputs/Output_1.txt"),
        ("task.in.1", "task.out.1"),
        ("01", "01.a"),
        ("a.stdin", "a.stdout"),
        ("a.args", "a.out"),
    ] {
        let folder = Folder::new();
        update(folder.write(format!("tests/{input}"), ""), "echo 1", &[]).exits(0);
        assert_eq!(folder.read(&format!("tests/{answer}")), "1\n");
    }
}

#[test]
fn every_expected_output_is_brought_up_to_date() {
    let folder = Folder::new();
    folder.write("tests/1.args", "").write("tests/1.rc", "2").write("tests/1.err", "old");
    folder.write("tests/1.after/made", "old");
    update(&folder, "echo e >&2; echo f > made; exit 2", &[]).exits(0);
    assert_eq!([folder.read("tests/1.err"), folder.read("tests/1.after/made")], ["e\n", "f\n"]);
    assert!(!folder.path("tests/1.out").exists());
}

#[test]
fn nothing_is_taken_from_a_run_that_went_wrong() {
    for (program, code, reason) in [
        ("exit 1", "0", "exited with code 1"),
        ("exit 0", "2", "code 2 was expected"),
        ("kill -SEGV $$", "any", "SIGSEGV"),
        ("sleep 5", "any", "wall-time limit"),
    ] {
        let folder = Folder::new();
        folder.case("tests/1", "", "old").write("tests/2.in", "");
        let flags = ["--wall-limit", "1", "--exit-code", code];
        let said = update(&folder, &format!("echo new; {program}"), &flags);
        said.exits(2).says("wrote nothing for 2").says(reason);
        assert_eq!(folder.read("tests/1.out"), "old");
        assert!(!folder.path("tests/2.out").exists());
    }
}

#[test]
fn what_an_output_must_not_replace_is_refused() {
    let folder = Folder::new();
    folder.case("tests/1", "", "a.*").script("no", "grep -q a $2");
    for mode in ["regex", "contains"] {
        update(&folder, "echo b", &["--compare", mode]).exits(2).says("patterns");
    }
    update(&folder, "echo b", &["-c", "true"]).exits(2).says("one program");
    update(&folder, "echo b", &["--checker", "no", "--protocol", "simple"])
        .exits(1)
        .says("checker rejects");
    assert_eq!(folder.read("tests/1.out"), "a.*");

    let mut zip = zip::ZipWriter::new(std::fs::File::create(folder.path("t.zip")).unwrap());
    zip.start_file("1.in", zip::write::SimpleFileOptions::default()).unwrap();
    zip.finish().unwrap();
    folder.casejudge(&["run", "t.zip", "tool", "--update"]).exits(2).says("unpack it first");
}
