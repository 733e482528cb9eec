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
    grade(&folder, &["--reset-flags"]).exits(0);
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
    fill(&folder, b"PK\x03\x04", &[]).exits(2).says("save it as .xlsx or as CSV");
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

/// A class of plain files, in which 20260001 has full marks and 20260002 has half.
fn plain_class() -> Folder {
    let folder = course();
    folder.write("class/20260001.sh", RIGHT).write("class/20260002.sh", HALF);
    folder
}

/// Checks that `sheet` with its cells `<1>` and `<2>` empty comes back with `marks` in them.
#[track_caller]
fn fills(folder: &Folder, sheet: &str, flags: &[&str], marks: [&str; 2]) -> Said {
    let with = |[one, two]: [&str; 2]| sheet.replace("<1>", one).replace("<2>", two);
    let said = fill(folder, with(["", ""]), flags);
    said.exits(0);
    assert_eq!(folder.read("out/gradebook.csv"), with(marks));
    said
}

#[track_caller]
fn refuses(folder: &Folder, sheet: &str, flags: &[&str]) -> Said {
    let said = fill(folder, sheet.replace("<1>", "").replace("<2>", ""), flags);
    said.exits(2).says("sheet.csv").never_says("to judge");
    said
}

const LAB: [&str; 2] = ["--gradebook-column", "Lab"];
const LAB_OUT_OF_5: [&str; 4] = ["--gradebook-column", "Lab", "--gradebook-max", "5"];

#[test]
fn a_plain_sheets_maximum_comes_only_from_a_row_that_says_so() {
    let folder = plain_class();
    let sheet = |above: &str, below: &str| {
        format!("Name,Student ID,Lab\n{above}A,20260001,<1>\nB,20260002,<2>\n{below}")
    };
    for (above, below) in [
        ("Max,,20\n", ""),
        ("Max. points:,,20\nAverage,,12.5\n", ""),
        ("Weight,,0.1\n", "Out of,,20\nMax,,17\n"),
    ] {
        fills(&folder, &sheet(above, below), &LAB, ["20", "10"]);
    }
    for (above, below, seen) in [
        ("Max,,20\nAverage,,12.5\n", "", "12.5 for \"Average\""),
        ("Durchschnitt,,12.5\n", "", "12.5"),
        ("New Student,,7\n", "", "7 for"),
        ("", "Max,,17\n", "17 for"),
        ("Out of,,20\n", "Out of,,25\n", "25 for"),
        ("Out of,,\"1,000\"\n", "", "1,000"),
        ("Out of,,0\n", "", "\"0\""),
    ] {
        refuses(&folder, &sheet(above, below), &LAB).says("--gradebook-max").says(seen);
    }
    let grouped = sheet("Out of,,\"1,000\"\n", "C,20260003,7.5\n");
    fills(&folder, &grouped, &LAB, ["1000", "500"]);
    fills(&folder, "Lab,ID,Name\n8,,Out of\n<1>,20260001,A\n<2>,20260002,B\n", &LAB, ["8", "4"]);
    let ids_first = "Student ID,Lab\nPoints possible,8\n20260001,<1>\n20260002,<2>\n";
    fills(&folder, ids_first, &LAB, ["8", "4"]).never_says("no submission");
}

#[test]
fn canvas_has_its_maximum_in_the_row_of_points() {
    let folder = plain_class();
    let sheet = |above: &str| {
        format!(
            "LastName,FirstName,ID,SIS User ID,SIS Login ID,Section,Lab (7)\n{above}\
             A,A,1,20260001,a,S,<1>\nB,B,2,20260002,b,S,<2>\n"
        )
    };
    for above in [
        ",,,,,,Muted\n    Points Possible,,,,,,\"1,500.00\"\n",
        "Points Possible,,,,,,1500\nAverage,,,,,,12.5\n",
        "    Mögliche Punkte,,,,,,\"1.500,00\"\n",
    ] {
        fills(&folder, &sheet(above), &[], ["1500", "750"]);
    }
    for above in ["Average,,,,,,12.5\n", "    Points Possible,,,,,,0.00\n"] {
        refuses(&folder, &sheet(above), &[]).says("--gradebook-max");
    }
}

#[test]
fn a_plain_sheet_is_not_taken_for_a_systems_export() {
    let folder = course();
    folder.write("class/user1.sh", RIGHT).write("class/user2.sh", HALF);
    let logins = "Username,Lab,Year\nuser1,<1>,2026\nuser2,<2>,2026\n";
    refuses(&folder, logins, &[]).says("--gradebook-column");
    refuses(&folder, logins, &LAB).says("--gradebook-max");
    fills(&folder, logins, &LAB_OUT_OF_5, ["5", "2.5"]);
    let points_in_header = "Username,Exam (100),Lab\nuser1,70,\nuser2,80,\n";
    refuses(&folder, points_in_header, &["--reset-flags", "--gradebook-max=5"])
        .says("--gradebook-column");
}

#[test]
fn ids_are_found_inside_logins_and_addresses() {
    let folder = plain_class();
    for ids in [["s20260001", "s20260002"], ["20260001@a.example", "20260002@a.example"]] {
        let sheet = format!("Kennung,Lab\n{},<1>\n{},<2>\n", ids[0], ids[1]);
        fills(&folder, &sheet, &LAB_OUT_OF_5, ["5", "2.5"]);
    }
}

/// The columns from the grade on are the arguments. The department is the same for everyone.
fn german_worksheet(header: &str, one: &str, two: &str) -> String {
    format!(
        "ID,Vollständiger Name,Matrikelnummer,Abteilung,Status,{header},Zuletzt geändert\n\
         Teilnehmer/in71,학생 하나,,12,Abgegeben,{one},-\n\
         Teilnehmer/in72,학생 둘,,12,Abgegeben,{two},-\n"
    )
}

const GERMAN: &str = "Bewertung,Bestwertung,Bewertung kann geändert werden";

#[test]
fn moodle_is_told_by_its_cells_in_any_language() {
    let folder = moodle_class();
    let sheet =
        |most| german_worksheet(GERMAN, &format!("<1>,{most},Ja"), &format!("<2>,{most},Ja"));
    fills(&folder, &sheet("\"5,00\""), &[], ["5", "\"2,5\""]);
    // Moodle reads a point in every language, and a comma only in some.
    fills(&folder, &sheet("5").replace(',', ";"), &[], ["5", "2.5"]).never_says("decimal");
    refuses(&folder, &sheet("\"5,000\""), &[]).says("--gradebook-max");
    fills(&folder, &sheet("5"), &["--gradebook-max", "8"], ["8", "4"])
        .says("Moodle will skip them (1):\n  Teilnehmer/in71 / 학생 하나: 8");
}

#[test]
fn locked_moodle_rows_are_left_and_not_counted() {
    let folder = moodle_class();
    let with_workflow = "Note,Note maximale,Statut du flux,La note peut être modifiée";
    for (header, one, two) in [
        ("Grade,Maximum grade,Grade can be changed", "<1>,8,Yes", "3,8,No"),
        (GERMAN, "<1>,8,Ja", "3,8,Nein"),
        (with_workflow, "<1>,8,Non évalué,Oui", "<2>,8,Publié,Non"),
        ("성적,최대 성적,성적 변경 가능", "<1>,8,예", "<2>,8,아니오"),
    ] {
        fills(&folder, &german_worksheet(header, one, two), &[], ["8", ""])
            .says("locked or overridden in Moodle (1):\n  Teilnehmer/in72 / 학생 둘: earned 4")
            .says("with 1 mark out of 8")
            .never_says("became");
    }
}

#[test]
fn a_moodle_scale_is_refused() {
    let folder = moodle_class();
    for header in ["Grade,Scale,Grade can be changed", "Bewertung,Skala,Änderbar"] {
        let sheet = german_worksheet(header, ",\"0\n1\n2\",Ja", ",\"0\n1\n2\",Ja");
        for flags in [&[][..], &["--gradebook-column", "6", "--gradebook-max", "2"]] {
            refuses(&folder, &sheet, flags).says("on a scale");
        }
    }
}

#[test]
fn the_decimal_mark_comes_from_marks_only() {
    let folder = plain_class();
    let canvas = "Student,ID,SIS User ID,SIS Login ID,Section,Notes,Lab (7)\n\
                  Points Possible,,,,,,5\nA,1,20260001,a,\"1,2\",\"3,5\",<1>\nB,2,20260002,b,3,,<2>\n";
    fills(&folder, canvas, &[], ["5", "2.5"]).never_says("decimal");
    let plain = |header: &str, cell: &str, last: &str| {
        format!("ID;{header};Lab\n20260001;{cell};<1>\n20260002;3;<2>\n20260003;1;{last}\n")
    };
    for (sheet, half) in
        [(plain("Quiz", "1,5", "4.5"), "2.5"), (plain("Raum", "3.14", "4,5"), "2,5")]
    {
        fills(&folder, &sheet, &LAB_OUT_OF_5, ["5", half]).never_says("decimal");
    }
    for (sheet, half, notice) in [
        (plain("Quiz", "1.5", ""), "2.5", "2.5 has a point"),
        (plain("Section", "1.2", ""), "2,5", "2,5 has a comma"),
        (plain("Quiz", "1", "").replace(';', ","), "2.5", "2.5 has a point"),
    ] {
        fills(&folder, &sheet, &LAB_OUT_OF_5, ["5", half]).says(notice);
    }
}

#[test]
fn a_column_that_cannot_hold_marks_is_refused() {
    let check = |folder: &Folder, sheet: &str, usable: &str, reasons: &[(&str, &str)]| {
        for (column, reason) in reasons {
            refuses(folder, sheet, &["--gradebook-column", column, "--gradebook-max", "4"])
                .says("cannot hold marks")
                .says(reason)
                .says(usable)
                .never_says("2  ID");
        }
    };
    let folder = plain_class();
    let canvas = "Student,ID,SIS User ID,SIS Login ID,Section,Seat,Lab (7),Essay (8),Summe,\
                  Override Score,New\n    Points Possible,,,,,,4,4,(schreibgeschützt),,\n\
                  A,1,20260001,a,1,5,,A-,90,,<1>\nB,2,20260002,b,2,6,,B,80,,<2>\n";
    let reasons = [
        ("Student", "describes"),
        ("ID", "ids"),
        ("Section", "describes"),
        ("Seat", "notes"),
        ("Essay", "\"A-\""),
        ("Summe", "read only"),
        ("Override Score", "total"),
    ];
    check(&folder, canvas, "7  Lab (7)", &reasons);
    fills(&folder, canvas, &["--gradebook-column", "New", "--gradebook-max", "4"], ["4", "2"]);

    let plain = "Vorname,ID,Ausweis,Group,Lab,Sum\nA,20260001,700123,1,<1>,=E2*2\n\
                 B,20260002,700124,2,<2>,=E3*2\nC,20260003,700125,2,absent,=E4*2\n";
    let reasons = [("1", "text"), ("Ausweis", "ids"), ("Group", "describes"), ("Sum", "formulas")];
    check(&folder, plain, "5  Lab", &reasons);
    fills(&folder, plain, &LAB_OUT_OF_5, ["5", "2.5"]);

    let moodle = german_worksheet(GERMAN, ",5,Ja", ",5,Ja");
    let reasons = [("Bestwertung", "Moodle reads"), ("Matrikelnummer", "Moodle reads")];
    check(&moodle_class(), &moodle, "6  Bewertung", &reasons);
}

#[test]
fn a_sheet_that_matches_no_submission_stops_before_judging() {
    let folder = plain_class();
    refuses(&folder, "ID,Matrikel,Lab\n7,20260001,\n8,20260002,\n", &LAB_OUT_OF_5)
        .says("the ids 20260001, 20260002, and its column \"ID\" has 7, 8")
        .says("--gradebook-id")
        .says("2  Matrikel")
        .never_says("3  Lab");
    refuses(&folder, CANVAS, &["--gradebook-id", "Section"]).says("no submission has a row");
    assert!(!folder.path("out/grades.csv").exists());

    let (folder, sheet) = (moodle_class(), german_worksheet(GERMAN, ",5,Ja", ",5,Ja"));
    refuses(&folder, &sheet.replace("in7", "in9"), &[]).says("Teilnehmer/in91");
    refuses(&folder, &sheet.replace("학생", "Somebody else"), &[]).says("other names");

    // A German worksheet has the header `ID` too, but not Canvas's ids under it.
    let folder = course();
    folder.write("class/a_71_1_sol.sh", RIGHT).write("class/b_72_2_sol.sh", HALF);
    refuses(&folder, &sheet, &[]).says("--gradebook-id");
}
