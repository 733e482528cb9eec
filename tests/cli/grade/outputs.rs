//! What the teacher and the students get.

use super::{HALF, RIGHT, course, files, grade, rows};
use crate::support::{Folder, Said, has};

#[test]
fn the_table_suits_excel_and_holds_no_formula() {
    let folder = course();
    for name in ["=1+1", "@a;-2", "Case", "case_", "학생, \"하나\"\x1b"] {
        folder.write(format!("class/{name}.sh"), RIGHT);
    }
    grade(&folder, &[]).exits(0);
    let table = folder.read("out/grades.csv");
    assert!(table.starts_with("\u{feff}student,id,score,max_score,verdict,"));
    let expected = [
        "'=1+1|'=1+1.sh|feedback/1_1.txt",
        "'@a;'-2|'@a;'-2.sh|feedback/a_-2.txt",
        "Case|Case.sh|feedback/Case.txt",
        "case_|case_.sh|feedback/case+2.txt",
        "학생, \"하나\"\\x1B|학생, \"하나\"\\x1B.sh|feedback/학생___하나.txt",
    ];
    assert_eq!(rows(&folder, "student|files|feedback"), expected);
    assert!(folder.read("out/report.html").contains("5 of 5 students passed every case"));
    folder.casejudge(&["report", "out/results.json"]).exits(0);
}

#[test]
fn feedback_is_the_same_whatever_the_hidden_cases_hold() {
    let feedback = |name: &str, input: &str| {
        let folder = Folder::new();
        let groups = "[[group]]\nname = 'open'\npoints = 40\n\
                      [[group]]\nname = 'closed'\npoints = 60\nhidden = true";
        folder.write("cases/problem.toml", groups).case("cases/open/1", "0\n", "0\n");
        folder.case(&format!("cases/closed/{name}"), input, format!("answer {input}"));
        folder.write("class/a.sh", "#!/bin/sh\nread n; echo $n; echo $n >&2; exit $((n % 2 * n))");
        folder.script("check", "cat \"$1\" \"$3\" >&2; cmp -s \"$2\" \"$3\"");
        grade(&folder, &["--checker", "check", "--protocol", "simple"]).exits(0);
        assert!(folder.read("out/results.json").contains(input.trim()));
        (folder.read("out/feedback/a.txt"), rows(&folder, "verdict").remove(0))
    };
    let (wrong, crashed) = (feedback("even", "8642\n"), feedback("odd", "7531\n"));
    assert_eq!([&wrong.1, &crashed.1], ["WA", "RE"]);
    assert_eq!(wrong.0, crashed.0);
    assert!(wrong.0.contains("Score: 40/100") && wrong.0.contains("closed: 0/60"), "{}", wrong.0);
}

#[test]
fn a_program_cannot_carry_a_hidden_input_into_a_visible_case() {
    let folder = Folder::new();
    let groups = "[[group]]\nname = 'closed'\npoints = 1\nhidden = true";
    folder.write("cases/problem.toml", groups).case("cases/closed/1", "7531\n", "0\n");
    folder.case("cases/open/1", "shown\n", "0\n");
    let stash = folder.path("stash").display().to_string();
    folder.write("class/a.sh", format!("#!/bin/sh\ncat >> {stash}; cat {stash}"));
    grade(&folder, &["--no-sandbox", "-j", "1"]).exits(0);
    assert!(folder.read("stash").contains("7531"));
    let text = folder.read("out/feedback/a.txt");
    assert!(text.contains("shown") && !text.contains("7531"), "{text}");

    let run = ["run", "cases", "class/a.sh", "--no-sandbox", "-j1", "--gradescope=results.json"];
    folder.write("stash", "").casejudge(&run).exits(1);
    assert!(folder.read("stash").contains("7531"));
    let text = folder.read("results.json");
    assert!(text.contains("shown") && !text.contains("7531"), "{text}");
}

#[test]
fn feedback_explains_failures_without_the_teachers_paths_or_flags() {
    if !has("python3") {
        return;
    }
    let folder = course();
    let recoded =
        encoding_rs::EUC_KR.encode("# 풀이\nprint(__file__)\nimport json\njson.loads('')").0;
    folder
        .write("class/crash.py", "open('data.txt')")
        .write("class/recoded.py", recoded)
        .write("class/wrong.py", "print(int(input()) * 2.0)");
    grade(&folder, &[]).exits(0);
    let expected = [
        ("crash", "File \"crash.py\", line 1"),
        ("recoded", "…/decoder.py"),
        ("wrong", "Passed 0 of 2 cases"),
    ];
    for (student, part) in expected {
        let text = folder.read(&format!("out/feedback/{student}.txt"));
        assert!(text.contains(part) && text.contains("input:"), "{text}");
        let unwanted = ["\"/", " /", "casejudge", " --", "\x1b"];
        assert_eq!(unwanted.into_iter().find(|part| text.contains(part)), None, "{text}");
    }
}

#[test]
fn outputs_follow_the_class_and_the_teachers_files_survive() {
    let folder = course();
    folder.write("class/a/old.sh", HALF).write("class/b.sh", HALF).write("class/c.sh", HALF);
    grade(folder.write("out/grades.csv", "mine"), &[]).exits(2).says("not made by casejudge");
    assert_eq!(folder.read("out/grades.csv"), "mine");
    std::fs::rename(folder.path("out/grades.csv"), folder.path("out/mine.csv")).unwrap();
    grade(&folder, &[]).exits(0);

    std::fs::remove_file(folder.path("class/a/old.sh")).unwrap();
    std::fs::remove_file(folder.path("class/b.sh")).unwrap();
    folder.write("class/a/new.sh", RIGHT).write("out/sources/b/notes", "mine");
    folder.write("out/feedback/a.txt", "well tried").write("out/feedback/c.txt", "see me");
    grade(&folder, &["--drop-missing"])
        .exits(0)
        .says("feedback/a.txt was edited")
        .says("left as it is");
    assert_eq!(files(&folder, "out/sources"), ["a/new.sh", "b/notes", "c/c.sh"]);
    assert_eq!(files(&folder, "out/feedback"), ["a.txt", "c.txt"]);
    assert!(folder.read("out/feedback/a.txt").contains("100/100"));
    let kept = ["edited/1/feedback/a.txt", "feedback/c.txt", "mine.csv"];
    assert_eq!(
        kept.map(|name| folder.read(&format!("out/{name}"))),
        ["well tried", "see me", "mine"]
    );

    folder.write("class/d.sh", RIGHT).write("out/feedback/d.txt", "mine");
    grade(&folder, &[]).exits(2).says("feedback/d.txt was not made");
    assert_eq!(folder.read("out/feedback/d.txt"), "mine");
    folder.casejudge(&["grade", "cases", "out/sources", "--out", "out"]).exits(2).says("move it");
}

#[test]
fn full_marks_equal_the_maximum_however_odd_the_points() {
    let folder = course();
    let group = |case| format!("[[group]]\ncases = '{case}'\npoints = {}\n", 100.0 / 3.0);
    folder.case("cases/3", "3\n", "6\n").write("cases/problem.toml", [1, 2, 3].map(group).concat());
    grade(folder.write("class/a.sh", RIGHT), &[]).exits(0);
    assert_eq!(rows(&folder, "score|max_score|group 1"), ["100|100|33.33"]);
    assert!(folder.read("out/feedback/a.txt").contains("1: 33.33/33.33"));
}

#[test]
fn filtered_marks_say_so_and_stay_out_of_the_gradebook() {
    let folder = course();
    folder.write("class/a.sh", HALF).write("sheet.csv", "");
    grade(&folder, &["--filter", "1", "--gradebook", "sheet.csv"]).exits(2).says("--filter");
    assert!(!folder.path("out").exists());
    grade(&folder, &["--filter", "1"]).exits(0).says("only 1 of 2 cases");
    grade(&folder, &["--filter", "*"]).exits(0).never_says("cover only");
}

#[test]
fn hidden_failures_leave_room_for_the_evidence_of_visible_ones() {
    let folder = Folder::new();
    folder.write("cases/problem.toml", "[[group]]\nname = 'closed'\npoints = 1\nhidden = true");
    for number in 0..101 {
        folder.case(&format!("cases/closed/{number}"), number.to_string(), "0\n");
    }
    folder.case("cases/open/1", "shown\n", "0\n").executable("class/a.sh", HALF);
    grade(&folder, &[]).exits(0);
    assert!(folder.read("out/feedback/a.txt").contains("shown"));

    let detailed = |said: Said| {
        let cases = said.json()["runs"][0]["cases"].as_array().unwrap().clone();
        Vec::from_iter(cases.iter().map(|case| case.get("detail").is_some()))
    };
    let whole = detailed(folder.judge(&["cases", "class/a.sh"]));
    assert_eq!(whole[98..], [true, false, false, true]);
    for (shard, file) in [("1/2", "1.json"), ("2/2", "2.json")] {
        folder.write(file, folder.judge(&["cases", "class/a.sh", "--shard", shard]).stdout);
    }
    assert_eq!(detailed(folder.casejudge(&["report", "1.json", "2.json", "--json", "-"])), whole);
}
