//! What lies beside the submissions, and students who could be lost among it.

use crate::grade::{HALF, RIGHT, course, grade, rows, zipped};

#[test]
fn a_sheet_beside_the_submissions_is_no_student() {
    let folder = course();
    folder.write("class/cs-sum-a/sol.sh", RIGHT).write("class/cs-sum-b/sol.sh", HALF);
    folder.write("class/scores.csv", "username,score\n").write("class/clone.sh", HALF);
    grade(&folder, &["--layout=classroom"]).exits(0).says("clone.sh is no repository");
    assert_eq!(rows(&folder, "id|score"), ["a|100", "b|50"]);

    let folder = course();
    folder.write("class/one_1_70_sol.sh", RIGHT).write("class/two_2_71_sum.xlsx", "");
    folder.write("class/a.csv", "").write("class/b.xlsx", "").write("class/c.ods", "");
    grade(&folder, &["--strict"]).exits(0).says("Canvas");
    assert_eq!(rows(&folder, "id|score"), ["1|100", "2|"]);

    let folder = course();
    folder.write("class/a.sh", RIGHT).write("class/b.xlsx", "").write("class/Grades-1.csv", "");
    grade(&folder, &[]).exits(0).says("Grades-1.csv is a sheet");
    assert_eq!(rows(&folder, "id|score"), ["a|100", "b|"]);
}

#[test]
fn a_student_whose_folder_is_the_suite_is_marked_or_named() {
    let tests = r#"{"tests": [{"run": "sh sol.sh", "input": "4", "output": "8", "points": 1}]}"#;
    for (names, marks) in
        [(["lab-a", "lab-b"], &["lab-a|1", "lab-b|0"][..]), (["a", "b"], &["b|0"])]
    {
        let (folder, [a, b]) = (course(), names.map(|name| format!("class/{name}")));
        folder.write(format!("{a}/.github/classroom/autograding.json"), tests);
        folder.write(format!("{a}/sol.sh"), RIGHT).write(format!("{b}/sol.sh"), HALF);
        let said = folder.casejudge(&["grade", &a, "class", "--out=out"]);
        assert_eq!(rows(&folder, "id|score"), marks);
        assert_eq!(said.exits(0).stderr.contains("a holds the suite"), marks.len() == 1);
    }
    let folder = course();
    folder.write("class/lab-a/sol.sh", RIGHT).case("class/lab-a/tests/1", "4\n", "8\n");
    folder.write("class/lab-b/sol.sh", HALF);
    folder.casejudge(&["grade", "class/lab-a/tests", "class", "--out=out"]).exits(0);
    assert_eq!(rows(&folder, "id|score"), ["lab-a|100", "lab-b|0"]);
}

#[test]
fn downloads_side_by_side_or_within_each_other_are_one_class() {
    let (right, half) = (RIGHT.as_bytes(), HALF.as_bytes());
    let folder = course();
    folder.write("class/monday/a_1_70_sol.sh", RIGHT).write("class/monday/b_2_71_sol.sh", HALF);
    folder.write("class/tuesday.zip", zipped(&[("c_3_72_sol.sh", right), ("d_4_73_sol.sh", half)]));
    grade(folder.write("class/export.csv", ""), &[]).exits(0);
    assert_eq!(rows(&folder, "id|score"), ["1|100", "2|50", "3|100", "4|50"]);

    let folder = course();
    folder.write("class/a_1_70_sol.sh", RIGHT).write("class/b_2_71_sol.sh", HALF);
    folder
        .write("class/late/c_LATE_3_72_sol.sh", RIGHT)
        .write("class/late/d_LATE_4_73_sol.sh", RIGHT);
    grade(&folder, &[]).exits(0);
    assert_eq!(rows(&folder, "id|late"), ["1|no", "2|no", "3|yes", "4|yes"]);

    let folder = course();
    folder.write("class/a/ex_1_2_sol.sh", RIGHT).write("class/b/sol.sh", HALF);
    grade(folder.write("class/.gitta.sh", RIGHT), &[]).exits(0).says(".gitta.sh is hidden");
    assert_eq!(rows(&folder, "id|score"), ["a|100", "b|50"]);
}
