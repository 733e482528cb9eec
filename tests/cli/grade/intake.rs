//! Who handed in what.

mod archives;
mod neighbours;
mod sheets;

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::process::Command;

use super::{C, HALF, PYTHON, RIGHT, course, files, grade, rows, zipped};
use crate::support::{Said, has};

#[test]
fn canvas_gives_names_ids_lateness_and_the_last_upload() {
    let folder = course();
    let (right, half) = (RIGHT.as_bytes(), HALF.as_bytes());
    let download = zipped(&[
        ("학생_11_900_sol.sh", right),
        ("학생_LATE_12_901_13460_sol-1.sh", half),
        ("again_13_902_sol.sh", half),
        ("again_13_950_sol-2.sh", right),
        ("nested_14_903_work.zip", &zipped(&[("a/b.zip", &zipped(&[("hw/sol.sh", right)]))])),
        ("typed_15_text.html", b"<p>sorry</p>"),
        ("LATE_anon_Xy3kP_904_sol.sh", right),
        ("__MACOSX/._nested_14_903_work.zip", b"litter"),
    ]);
    folder.write("class", download);
    grade(&folder, &[]).exits(0).says("Canvas").says("typed (15): no program").says("text.html");
    let expected = [
        "again|13|no|100|sol.sh",
        "anon|Xy3kP|yes|100|sol.sh",
        "nested|14|no|100|sol.sh",
        "typed|15|no||",
        "학생|11|no|100|sol.sh",
        "학생|12|yes|50|13460_sol.sh",
    ];
    assert_eq!(rows(&folder, "student|id|late|score|files"), expected);
    assert_eq!(files(&folder, "out/feedback").len(), 6);
}

#[test]
fn moodle_is_read_in_folders_and_flat() {
    let folder = course();
    folder
        .write("class/Lab 1/Student One_21_assignsubmission_file/sol.sh", RIGHT)
        .write("class/Lab 1/Student One_21_assignsubmission_onlinetext/onlinetext.html", "hello")
        .write("class/Lab 1/Student One_22_assignsubmission_file_/sol.sh", HALF)
        .write("class/Lab 1/Student Two_23_assignsubmission_file_my_sol.sh", RIGHT);
    grade(&folder, &[]).exits(0).says("Moodle");
    let expected =
        ["Student One|21|100|sol.sh", "Student One|22|50|sol.sh", "Student Two|23|100|my_sol.sh"];
    assert_eq!(rows(&folder, "student|id|score|files"), expected);
}

#[test]
fn blackboard_gives_the_last_attempt_under_the_names_in_its_receipt() {
    let folder = course();
    let last = "Lab_1_s_01_attempt_2026-03-02-09-00-00";
    let receipt = format!(
        "Name: Student One (s_01)\r\nFiles:\r\n\tOriginal filename: 풀이.sh\r\n\tFilename: {last}_d480.sh\r\n"
    );
    folder
        .write("class/Lab_1_s_01_attempt_2026-03-01-23-59-59_old.sh", HALF)
        .write(format!("class/{last}_d480.sh"), RIGHT)
        .write(format!("class/{last}.txt"), receipt)
        .write("class/Lab_1_t_02_attempt_2026-03-01-10-00-00_sol.sh", HALF)
        .write("class/Lab_1_u03_attempt_2026-03-01-10-00-00.txt", "Name: Student Three (u03)\n");
    grade(&folder, &[]).exits(0).says("took the last of 2 attempts");
    let expected = ["Student One|s_01|100|풀이.sh", "Student Three|u03||", "t_02|t_02|50|sol.sh"];
    assert_eq!(rows(&folder, "student|id|score|files"), expected);
}

#[test]
fn a_name_that_no_folder_could_hold_costs_only_that_students_mark() {
    let folder = course();
    let long = "Lab_long_attempt_2026-03-02-09-00-00";
    let receipt = format!("Name: L (long)\nOriginal: {}.sh\nFile: {long}_a.sh", "x".repeat(300));
    folder
        .write("class/Lab_fine_attempt_2026-03-02-09-00-00_a.sh", RIGHT)
        .write(format!("class/{long}_a.sh"), RIGHT)
        .write(format!("class/{long}.txt"), receipt);
    grade(&folder, &[]).exits(0).says("too long");
    assert_eq!(rows(&folder, "id|score"), ["fine|100", "long|"]);
}

#[test]
fn names_in_cp949_are_read_in_zips_and_on_disk() {
    let folder = course();
    let korean = encoding_rs::EUC_KR.encode("학생.sh").0;
    let mut download = zipped(&[("class/XXXX.sh", RIGHT.as_bytes()), ("class/b.sh", b"")]);
    for at in Vec::from_iter(memchr::memmem::find_iter(&download, b"XXXX.sh")) {
        download[at..at + korean.len()].copy_from_slice(&korean);
    }
    grade(folder.write("class", download), &[]).exits(0);
    assert_eq!(rows(&folder, "student|score"), ["b|", "학생|100"]);

    if cfg!(target_os = "linux") {
        std::fs::remove_file(folder.path("class")).unwrap();
        folder.write(folder.path("class").join(OsStr::from_bytes(&korean)), HALF);
        grade(&folder, &[]).exits(0);
        assert_eq!(rows(&folder, "student|score"), ["학생|50"]);
    }
}

#[test]
fn a_class_in_five_languages_is_marked() {
    if !["gcc", "g++", "python3", "javac", "node"].into_iter().all(has) {
        return;
    }
    let java = "public class Main { public static void main(String[] a) { \
                System.out.println(Twice.of(new java.util.Scanner(System.in).nextInt())); } }";
    let helper = "class Twice { static int of(int n) { return n * 2; } \
                  public static void main(String[] a) {} }";
    let folder = course();
    folder
        .write("class/a_1_1_sol.c", C)
        .write("class/b_2_2_두 배.cpp", C.replace("n * 2", "2"))
        .write("class/c_3_3_sol.py", "raise SystemExit(3)")
        .write("class/d_4_4_Main-1.java", java)
        .write("class/d_4_5_Twice-1.java", helper)
        .write("class/d_4_6_Main.class", b"\xca\xfe\xba\xbe")
        .write("class/e_5_7_sol.js", "console.log(require('fs').readFileSync(0, 'utf8') * 2)")
        .write("class/f_6_8_sol.c", "int main() { return oops; }");
    grade(&folder, &[]).exits(0);
    assert_eq!(
        rows(&folder, "score|verdict"),
        ["100|AC", "50|WA", "0|RE", "100|AC", "100|AC", "0|CE"]
    );
    assert!(folder.read("out/feedback/f_6.txt").contains("oops"));
    assert_eq!(files(&folder, "out/sources/d_4"), ["Main.java", "Twice.java"]);
    // A compile error is as final as any other result.
    grade(&folder, &[]).exits(0).says("0 to judge");
}

#[test]
fn the_program_is_found_among_whatever_else_was_handed_in() {
    if !has("gcc") || !has("python3") {
        return;
    }
    let folder = course();
    folder.write("sol.c", C);
    Said::by(Command::new("gcc").args(["sol.c", "-o", "sol"]).current_dir(folder.path("")))
        .exits(0);
    let binary = std::fs::read(folder.path("sol")).unwrap();
    folder
        .write("class/binary.zip", zipped(&[("a.out", &binary), ("README", b"run it")]))
        .write("class/copies/sol.py", PYTHON)
        .write("class/copies/sol (1).py", PYTHON)
        .write("class/copies/sol.zip", zipped(&[("sol.py", PYTHON.as_bytes())]))
        .write(
            "class/ide/hw/src/main.c",
            format!("#include \"twice.h\"\n{}", C.replace("n * 2", "twice(n)")),
        )
        .write("class/ide/hw/src/twice.c", "// int main() {}\nint twice(int n) { return n * 2; }")
        .write("class/ide/hw/include/twice.h", "int twice(int);")
        .write("class/ide/hw/cmake-build-debug/CMakeFiles/Id.c", "int main() {}")
        .write("class/ide/hw/.git/hooks/update", HALF)
        .write("class/j.binary", &binary)
        .write("class/modules/sol.py", "from twice import twice\nprint(twice(int(input())))")
        .write("class/modules/twice.py", "def twice(n): return n * 2")
        .write("class/modules/test_sol.py", "import sol\ndef test_it(): pass")
        .write("class/modules/env/pyvenv.cfg", "")
        .write("class/modules/env/lib/pip.py", "print(0)")
        .write("class/scripts/sol.c", C)
        .write("class/scripts/sol", &binary)
        .write("class/scripts/build", HALF)
        .write("class/scripts/run", HALF)
        .write("class/with_2026001.pdf", "%PDF")
        .executable("class/with_2026001.py", &format!("#!/opt/their/python\n{PYTHON}"));
    grade(&folder, &[]).exits(0).never_says("attention");
    let expected = [
        "binary|100|a.out",
        "copies|100|sol.py",
        "ide|100|main.c twice.c twice.h",
        "j.binary|100|j.binary",
        "modules|100|sol.py twice.py",
        "scripts|100|sol.c",
        "2026001|100|with_2026001.py",
    ];
    assert_eq!(rows(&folder, "id|score|files"), expected);
}

#[test]
fn what_cannot_be_judged_gets_a_blank_mark_and_its_reason() {
    let folder = course();
    let nest = |inner: Vec<u8>| zipped(&[("in.zip", &inner)]);
    folder
        .write("class/blank.py", "\u{feff}\r\n")
        .write("class/cut.zip", &zipped(&[("sol.sh", RIGHT.as_bytes())])[..40])
        .write("class/deep.zip", nest(nest(nest(zipped(&[("sol.sh", RIGHT.as_bytes())])))))
        .write("class/escape.zip", zipped(&[("../../sol.sh", RIGHT.as_bytes())]))
        .write("class/essay.docx", zipped(&[("word/sol.sh", RIGHT.as_bytes())]))
        .write("class/fine.sh", RIGHT)
        .write("class/mixed/sol.c", C)
        .write("class/mixed/sol.py", PYTHON)
        .write("class/packed.rar", "Rar!")
        .write("class/twoc/old/sol.c", "int main() {}")
        .write("class/twoc/sol.c", C)
        .write("class/twopy/main.py", "print('hi')")
        .write("class/twopy/sol.py", PYTHON)
        .write("class/windows.exe", b"MZ\x90\0");
    std::fs::create_dir(folder.path("class/void")).unwrap();
    let said = grade(&folder, &[]);
    said.exits(0).says("need your attention (11)").never_says("/casejudge-");
    let reasons = [
        "is empty",
        "damaged",
        "inside 3 other archives",
        "outside the archive",
        "only essay.docx",
        "",
        "ambiguous",
        "only zip, 7z",
        "old/sol.c, sol.c",
        "main.py, sol.py",
        "is empty",
        "for Windows",
    ];
    let rows = rows(&folder, "score|max_score|note");
    assert_eq!(rows.len(), reasons.len());
    for (row, reason) in rows.iter().zip(reasons) {
        let start = if reason.is_empty() { "100|100|" } else { "|100|" };
        assert!(row.starts_with(start) && row.contains(reason), "{row} lacks {reason}");
    }
}

#[test]
fn nothing_outside_a_submission_can_be_reached_from_it() {
    let folder = course();
    folder.executable("cases/model", RIGHT).write("class/honest.sh", RIGHT);
    let at = |name: &str| folder.path(name).display().to_string();
    let link = format!("-> {}", at("cases/model"));
    let peek = format!(
        "#!/bin/sh\nfor f in {} {} \"${{0%/*}}\"/../*/honest.sh; do test -r \"$f\" && . \"$f\" && exit; done\n",
        at("class/honest.sh"),
        at("out/sources/honest/honest.sh")
    );
    grade(&folder, &[]).exits(0);
    folder
        .write("class/borrow.sh", format!("#!{}\n", at("cases/model")))
        .write("class/packed.zip", zipped(&[("sol.sh", link.as_bytes())]))
        .write("class/peek.sh", peek)
        .write("class/stray.zip", zipped(&[("sol.sh", HALF.as_bytes()), ("x", link.as_bytes())]));
    symlink("honest.sh", folder.path("class/link.sh")).unwrap();
    grade(&folder, &[]).exits(0).says("links are not followed").says("not an interpreter");
    let expected = ["borrow|", "honest|100", "link|", "packed|", "peek|0", "stray|50"];
    assert_eq!(rows(&folder, "student|score"), expected);
    // The same program does find a classmate's work when nothing stops it.
    grade(&folder, &["--no-sandbox"]).exits(0);
    assert_eq!(rows(&folder, "student|score")[4], "peek|100");
}

#[test]
fn the_suite_the_class_and_the_output_may_lie_inside_each_other() {
    let folder = course();
    folder.write("cases/handed/a/sol.sh", RIGHT).case("cases/handed/a/mine", "1\n", "wrong\n");
    folder.write("cases/handed/a/problem.toml", "nonsense").write("b.sh", HALF);
    for _ in 0..2 {
        folder.casejudge(&["grade", "cases", "cases/handed", "--out", "cases/handed/x"]).exits(0);
        assert!(folder.read("cases/handed/x/grades.csv").contains("a,a,100,100,AC,,2,2,"));
        assert_eq!(files(&folder, "cases/handed/x/feedback"), ["a.txt"]);
    }
    std::fs::remove_dir_all(folder.path("cases/handed")).unwrap();
    for out in ["earlier", "out"] {
        folder.casejudge(&["grade", "cases", ".", "--out", out]).exits(0).says("1 student,");
    }
    assert_eq!(rows(&folder, "student|score"), ["b|50"]);
}

#[test]
fn wrong_arguments_are_refused_before_any_work() {
    let folder = course();
    grade(&folder, &[]).exits(2).says("cannot open class");
    assert!(!folder.path("out").exists());
    grade(folder.write("class/.DS_Store", ""), &[]).exits(2).says("holds no submission");
    folder.write("class/a.sh", RIGHT);
    folder.casejudge(&["grade", "cases", "class", "--out", "class"]).exits(2).says("the inputs");
    folder.casejudge(&["grade", "cases", "class/a.sh", "--out", "out"]).exits(2).says("not a zip");
    let unsafely = |flags: &[&str]| {
        let arguments = [&["grade", "cases", "class", "--out", "out"], flags].concat();
        Said::by(folder.command(&arguments).env("CASEJUDGE_SANDBOX", "none"))
    };
    unsafely(&[]).exits(2).says("--no-sandbox");
    assert!(!folder.path("out/grades.csv").exists());
    unsafely(&["--no-sandbox"]).exits(0);
}

#[test]
fn names_that_only_look_like_canvas_stay_apart() {
    for (one, two, ids) in [
        ("hw_1_20260000_sol", "hw_1_20260001_sol", ["20260000", "20260001"]),
        ("2026_1_20260000_one", "2026_1_20260001_two", ["20260000", "20260001"]),
        ("one_1_2026_a", "two_1_2026_b", ["one_1_2026_a", "two_1_2026_b"]),
    ] {
        let folder = course();
        folder.write(format!("class/{one}.sh"), RIGHT).write(format!("class/{two}.sh"), HALF);
        grade(&folder, &[]).exits(0).says("look like Canvas's");
        assert_eq!(rows(&folder, "id"), ids);
    }
    let folder = course();
    folder.write("class/one_4021_9000001_sol.sh", HALF).write("class/one_4021_9000002_a.pdf", "");
    folder.write("class/one_4021_9000050_sol-1.sh", RIGHT);
    grade(&folder, &[]).exits(0).says("read as a Canvas download");
    assert_eq!(rows(&folder, "id|score"), ["4021|100"]);
}

#[test]
fn a_name_that_starts_with_a_dot_is_not_lost() {
    let folder = course();
    let download = zipped(&[
        (". One_11_assignsubmission_file/sol.sh", RIGHT.as_bytes()),
        ("Two_12_assignsubmission_file/sol.sh", HALF.as_bytes()),
        ("._Two_12_assignsubmission_file", b"litter"),
        (".three.sh", RIGHT.as_bytes()),
    ]);
    let said = grade(folder.write("class", download), &[]);
    said.exits(0).says(".three.sh is hidden").never_says("._Two");
    assert_eq!(rows(&folder, "student|score"), [". One|100", "Two|50"]);
}

#[test]
fn only_unit_tests_that_nothing_imports_are_left_out() {
    if !has("python3") {
        return;
    }
    let folder = course();
    let module = "def twice(n): return n * 2\ndef test_it(): pass\n";
    folder
        .write("class/a/shortest_path.py", format!("import twice\n{PYTHON}def test_it(): pass"))
        .write("class/a/twice.py", "x = 1")
        .write("class/b/sol.py", "from test_kit import twice\nprint(twice(int(input())))")
        .write("class/b/test_kit.py", module)
        .write("class/b/SolTest.py", "import unittest");
    grade(&folder, &[]).exits(0);
    let expected =
        ["100|shortest_path.py twice.py|", "100|sol.py test_kit.py|left out b/SolTest.py"];
    assert_eq!(rows(&folder, "score|files|note"), expected);
}

#[test]
fn a_script_or_a_source_in_another_language_is_a_rival() {
    let folder = course();
    folder
        .write("class/a/Program.cs", "class Program {}")
        .write("class/a/gen.py", "print(1)")
        .write("class/b/solve.sh", RIGHT)
        .write("class/b/gen.py", "print(1)")
        .write("class/b/run_all.sh", HALF);
    grade(&folder, &[]).exits(0).says("a/Program.cs, gen.py").says("judge: b/solve.sh, gen.py");
    assert_eq!(rows(&folder, "score"), ["", ""]);
}

#[test]
fn a_second_version_under_a_students_number_is_not_a_second_student() {
    let folder = course();
    folder
        .write("class/20260002.sh", HALF)
        .write("class/20260002 (1).sh", RIGHT)
        .write("class/20260003.sh", RIGHT);
    grade(&folder, &[]).exits(0).says("attention");
    assert_eq!(rows(&folder, "id|score"), ["20260002|", "20260003|100"]);
}

#[test]
fn layout_overrides_a_wrong_guess() {
    let folder = course();
    folder.write("class/cs_101_4711_kim.sh", RIGHT).write("class/cs_101_4712_lee.sh", HALF);
    grade(&folder, &[]).says("1 student, read as a Canvas download");
    grade(&folder, &["--layout", "plain", "--strict"]).exits(0);
    assert_eq!(rows(&folder, "student|score"), ["cs_101_4711_kim|100", "cs_101_4712_lee|50"]);
    grade(&folder, &["--layout", "moodle"]).exits(2).says("no submission is named as in a Moodle");
}

#[test]
fn a_named_layout_holds_inside_a_folder_and_among_other_files() {
    let folder = course();
    for name in ["kim_11_900_sol.sh", "x.sh", "y.sh"] {
        folder.write(format!("class/download/{name}"), RIGHT);
    }
    grade(&folder, &["--layout", "canvas"]).exits(0).says("x.sh is not named as in a Canvas");
    assert_eq!(rows(&folder, "student|id"), ["kim|11", "x|x", "y|y"]);
}
