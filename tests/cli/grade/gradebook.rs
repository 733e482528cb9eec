//! Filling in the teacher's own sheet.

use super::{HALF, RIGHT, course, grade};
use crate::support::{Folder, Said};

const CANVAS: &str = "\
Student,ID,SIS User ID,SIS Login ID,Section,Lab 1 (501),\"Lab 2, flood (502)\",Final Score (2026)
,,,,,,Manual Posting,
    Points Possible,,,,,10.00,25.00,(read only)
\"One, Student\",1,0026001,one,A,=9,,90.00
\"Two, Student\",2,0026002,two,A,8.00,3.00,80.00
\"Three, Student\",3,0026003,three,A,7.00,EX,70.00
\"Four, Student\",4,0026004,four,A,6.00,1.00,60.00
\"Five, Student\",5,0026005,five,A,5.00,,50.00
";

fn fill(folder: &Folder, sheet: impl AsRef<[u8]>, flags: &[&str]) -> Said {
    grade(folder.write("sheet.csv", sheet), &[&["--gradebook", "sheet.csv"], flags].concat())
}

fn moodle_class() -> Folder {
    let folder = course();
    folder.write("class/학생 하나_71_assignsubmission_file/sol.sh", RIGHT);
    folder.write("class/학생 둘_72_assignsubmission_file/sol.sh", HALF);
    folder
}

#[test]
fn canvas_is_filled_by_id_and_scaled_and_all_else_is_kept() {
    let folder = course();
    for (name, program) in
        [("x_1", RIGHT), ("x_2", HALF), ("x_3", RIGHT), ("x_4", ""), ("y_9", HALF)]
    {
        folder.write(format!("class/{name}_77_sol.sh"), program);
    }
    let said = fill(&folder, CANVAS, &[]);
    said.exits(2).says("--gradebook-column").says("6  Lab 1 (501)").never_says("Final Score");
    said.never_says("to judge");
    for column in ["lab 2, flood", "Lab 2, flood (502)", "7"] {
        fill(&folder, CANVAS, &["--gradebook-column", column])
            .exits(0)
            .says("not in the gradebook (1):\n  y (9)")
            .says("no submission (1):\n  Five, Student / 5")
            .says("the cell says EX")
            .says("3.00 became 12.5");
        let expected = CANVAS.replace("=9,,", "=9,25,").replace("8.00,3.00", "8.00,12.5");
        assert_eq!(folder.read("out/gradebook.csv"), expected);
    }
    assert_eq!(folder.read("sheet.csv"), CANVAS);
    grade(&folder, &["--gradebook", "out/gradebook.csv"]).exits(2).says("move it");
    // It would go out of date unseen.
    grade(&folder, &[]).exits(0);
    assert!(!folder.path("out/gradebook.csv").exists());
}

#[test]
fn plain_files_join_on_a_login_or_a_student_number() {
    for (one, two) in [("One", "two"), ("26001", "lab_0026002")] {
        let folder = course();
        folder.write(format!("class/{one}.sh"), RIGHT).write(format!("class/{two}.sh"), HALF);
        fill(&folder, CANVAS, &["--gradebook-column", "Lab 1"]).exits(0);
        let expected = CANVAS.replace("=9", "10").replace("8.00,3", "5,3");
        assert_eq!(folder.read("out/gradebook.csv"), expected);
    }
}

#[test]
fn moodle_is_filled_as_people_save_it() {
    let folder = moodle_class();
    let english = "\u{feff}Identifier,Full name,Status,Grade,Maximum Grade,Last modified (grade),Feedback comments\r\n\
                   Participant 71,학생 하나,Submitted,<1>,15.00,-,\"two\nlines\"\r\n\
                   Participant 72,학생 둘,Submitted,<2>,15.00,\"Monday, 2 March 2026, 9:00\",\r\n";
    let korean = "식별자;이름;학번;성적;최대 성적;최종 수정 (성적)\n\
                  참가자71;학생 하나;2026001;<1>;15,00;-\n참가자72;학생 둘;2026002;<2>;15,00;-\n";
    let saved = |text: &str, one, two| {
        let text = text.replace("<1>", one).replace("<2>", two);
        if text.contains(';') {
            encoding_rs::EUC_KR.encode(&text).0.into()
        } else {
            text.into_bytes()
        }
    };
    for (text, half) in [(english, "7.5"), (korean, "7,5")] {
        fill(&folder, saved(text, "", ""), &[]).exits(0).never_says("other name");
        let filled = std::fs::read(folder.path("out/gradebook.csv")).unwrap();
        assert_eq!(filled, saved(text, "15", half));
    }
    fill(&folder, saved(&english.replace("학생 둘", "Other"), "", ""), &[])
        .exits(0)
        .says("other name");
}

#[test]
fn a_sheet_that_does_not_say_enough_asks_for_a_flag() {
    let folder = moodle_class();
    let sheet = "who,number,mark\na,71,\nb,72,\n";
    let flags = ["--gradebook-id", "number", "--gradebook-column", "mark", "--gradebook-max", "4"];
    for given in [0, 2, 4] {
        fill(&folder, sheet, &flags[..given]).exits(2).says("sheet.csv").says(flags[given]);
    }
    fill(&folder, sheet, &flags).exits(0);
    assert_eq!(folder.read("out/gradebook.csv"), "who,number,mark\na,71,4\nb,72,2\n");
    fill(&folder, sheet, &["--gradebook-id", "nubmer"]).exits(2).says("2  number");
    // Canvas's ids are not Moodle's.
    fill(&folder, CANVAS, &[]).exits(2).says("--gradebook-id");
    fill(&folder, "", &[]).exits(2).says("empty");
    fill(&folder, b"PK\x03\x04", &[]).exits(2).says("save it as CSV");
}

#[test]
fn rows_that_share_an_id_are_left_and_listed() {
    let folder = course();
    folder.write("class/one.sh", RIGHT).write("class/7.sh", RIGHT).write("class/two.sh", HALF);
    let sheet = "email,mark\none@a.example,\none@b.example,\n007,\n7,\ntwo@a.example,\n";
    let flags = ["--gradebook-id", "email", "--gradebook-column", "mark", "--gradebook-max", "4"];
    let said = fill(&folder, sheet, &flags);
    said.exits(0).says("one@b.example: several rows").says("007: several rows");
    assert_eq!(
        folder.read("out/gradebook.csv"),
        sheet.replace("two@a.example,", "two@a.example,2")
    );
}

#[test]
fn a_groups_mark_does_not_go_to_the_participant_with_its_id() {
    let folder = course();
    for owner in ["Team 1_2", "9_3", "Four Student_4", "Participant_5"] {
        folder.write(format!("class/{owner}_assignsubmission_file/sol.sh"), RIGHT);
    }
    let sheet = "Identifier,Full name,Group,Grade,Maximum Grade\n\
                 Participant 2,Student Two,Team 2,3,10\nParticipant 3,Student Three,Team 2,,10\n\
                 Participant 4,Student Four,,0,10\nParticipant 5,,,0,10\n";
    fill(&folder, sheet, &[]).exits(0).says("Student Two: handed in as Team 1");
    assert_eq!(folder.read("out/gradebook.csv"), sheet.replace(",0,", ",10,"));
}
