//! What goes back into the course system.

use std::fs::File;
use std::io::read_to_string;

use super::{HALF, RIGHT, course, grade, rows};
use crate::support::{Folder, Said};

fn fill(folder: &Folder, sheet: &str, flags: &[&str]) -> Said {
    grade(folder.write("sheet.csv", sheet), &[&["--gradebook", "sheet.csv"], flags].concat())
}

/// The names and the texts in the feedback zip.
fn sent(folder: &Folder) -> (Vec<String>, Vec<String>) {
    let file = File::open(folder.path("out/upload/feedback.zip")).unwrap();
    let mut zip = zip::ZipArchive::new(file).unwrap();
    let count = zip.len();
    let entry = |at| {
        let entry = zip.by_index(at).unwrap();
        (entry.name().unwrap().into_owned(), read_to_string(entry).unwrap())
    };
    (0..count).map(entry).unzip()
}

#[test]
fn canvas_gets_one_assignment_and_names_that_its_importer_reads() {
    let folder = course();
    folder
        .write("class/one_LATE_1_70_sol.sh", RIGHT)
        .write("class/one_LATE_1_71_report.pdf", "%PDF");
    folder.write("class/20260002_2_80_link.sh", HALF).write("class/three_3_text.html", "<p>");
    let sheet = "Student;ID;SIS Login ID;Section;Notes;Lab 1 (501);Lab 2 (502);Final Score\n\
                 ;;;;;;Manual Posting;\n    Points Possible;;;;;10,00;25,00;(read only)\n\
                 =One;1;one;A;x;9,00;;90\nTwo;2;two;A;;8,00;;80\nThree;3;three;A;;7,00;4,00;70\n";
    let flags = ["--gradebook-column", "Lab 2"];
    let said = fill(&folder, sheet, &flags);
    said.exits(0).says("1. first settle 1 blank mark").says("2. upload/marks.csv");
    said.says("3. upload/feedback.zip").says("Re-Upload");
    said.says("send their feedback yourself (1):\n  three (3)");
    let expected = "Student,ID,SIS Login ID,Section,Lab 2 (502)\n    Points Possible,,,,25\n\
                    '=One,1,one,A,25\nTwo,2,two,A,12.5\n";
    assert_eq!(folder.read("out/upload/marks.csv"), expected);
    let (names, texts) = sent(&folder);
    assert_eq!(names, ["one_1_70_feedback.txt", "student20260002_2_80_feedback.txt"]);
    assert_eq!(texts[0], folder.read("out/feedback/one_1.txt"));

    fill(folder.write("out/feedback/one_1.txt", "see me"), sheet, &flags).exits(0);
    assert_eq!(sent(&folder).1[0], "see me");
    grade(&folder, &["--filter", "1"]).exits(0).never_says("To upload");
    assert_eq!(folder.read("out/upload/marks.csv"), expected);
}

#[test]
fn moodle_gets_comments_as_text_and_keeps_the_teachers_own() {
    let folder = course();
    folder.write("class/A_B_71_assignsubmission_file/sol.sh", RIGHT);
    folder.write("class/C_72_assignsubmission_file_/sol.sh", HALF);
    folder.write("adjust.csv", "id,comment\n71,\"<img src=x>;=1\"");
    for header in [
        "Identifier,Full name,Grade,Maximum Grade,Grade can be changed,Last modified (grade),Feedback comments",
        "ID,Name,Bewertung,Bestwertung,Änderbar,Zuletzt geändert,Feedback als Kommentar",
    ] {
        let sheet = format!(
            "{header}\nParticipant 71,A_B,,10,Yes,-,<p>Neat</p>\nParticipant 72,C,,10,No,-,\n\
             Participant 73,D,4,10,Yes,-,Old\n"
        );
        fill(&folder, &sheet, &["--adjust", "adjust.csv"]).exits(0).says("tick \"Allow updating");
        let upload = folder.read("out/upload/marks.csv");
        let expected = "Participant 71,A_B,10,10,Yes,-,<p>Neat</p><p>Automatic feedback:<br>Score: 100/100\
                        <br>Comment: &#60;img src=x&#62;;<span></span>=1</p>";
        assert_eq!(Vec::from_iter(upload.lines()), [header, expected]);
        fill(&folder, &upload, &[]).exits(0);
        assert_eq!(folder.read("out/upload/marks.csv"), upload);
    }
    let names =
        ["A B_71_assignsubmission_file/feedback.txt", "C_72_assignsubmission_file_/feedback.txt"];
    fill(
        &folder,
        "Identifier,Full name,Grade,Maximum Grade\nParticipant 71,A_B,,10\nParticipant 72,C,,10\n",
        &[],
    );
    assert_eq!(sent(&folder).0, names);
}

#[test]
fn without_the_worksheet_no_moodle_number_is_taken_for_a_students() {
    let folder = course();
    folder.write("class/Team A_2_assignsubmission_file/sol.sh", RIGHT);
    folder.write("class/Student Two_2_assignsubmission_file/sol.sh", HALF);
    grade(&folder, &[]).exits(0).says("grade again with Moodle's grading worksheet");
    assert_eq!(rows(&folder, "student|score"), ["Student Two|50", "Team A|100"]);
    assert!(!folder.path("out/upload").exists());
}

#[test]
fn canvas_gets_its_own_order_of_columns_and_a_word_on_a_second_penalty() {
    let folder = course();
    folder.write("class/one_LATE_1_70_sol.sh", RIGHT).write("class/two_2_80_sol.sh", HALF);
    let sheet = "Lab (7),Section,SIS Login ID,Notes,ID,Student\n10,,,,,Points Possible\n\
                 ,A,one,x,1,One\n,A,two,,2,Two\n";
    fill(&folder, sheet, &[]).exits(0).never_says("deduct again");
    let said = fill(&folder, sheet, &["--late-penalty", "10"]);
    said.exits(0)
        .says("1. 1 mark has a late penalty, which a late policy in Canvas would deduct again");
    let expected = "Student,ID,SIS Login ID,Section,Lab (7)\nPoints Possible,,,,10\n\
                    One,1,one,A,9\nTwo,2,two,A,5\n";
    assert_eq!(folder.read("out/upload/marks.csv"), expected);
}

#[test]
fn moodles_whole_days_are_a_little_more() {
    let folder = course();
    let mut sheet = "Identifier,Full name,Status,Grade,Maximum grade\n".to_owned();
    for (id, late) in [(1, "23 hours 59 mins"), (2, "1 day"), (3, "1 day 23 hours"), (4, "2 days")]
    {
        folder.write(format!("class/A_{id}_assignsubmission_file/sol.sh"), RIGHT);
        sheet += &format!("Participant {id},A,Submitted for grading – {late} late,,10\n");
    }
    fill(&folder, &sheet, &["--late-penalty", "10"]).exits(0);
    assert_eq!(rows(&folder, "days_late"), ["1", "2", "2", "3"]);
}

#[test]
fn blackboard_gets_one_item_in_the_notation_of_its_sheet() {
    let folder = course();
    folder.write("class/Lab_one_attempt_2026-03-02-09-00-00_sol.sh", RIGHT);
    folder.write("class/Lab_two_attempt_2026-03-02-09-00-00_sol.sh", HALF);
    let lab = "Lab [1] [Total Pts: 1,005.0 Score] |7";
    let sheet = format!(
        "Last Name\tFirst Name\tUsername\tAvailability\tTotal [Total Pts: up to 9 Score] |5\t\
         Essay [Total Pts: 9 Letter] |6\t{lab}\n\
         A\tB\tone\tYes\t1\tA\tNeeds Grading\nC\tD\ttwo\tYes\t2\t\tNeeds Grading\nE\tF\tx\tYes\t3\t\t4\n"
    );
    fill(&folder, &sheet, &[]).exits(0).says("Work Offline > Upload").never_says("became");
    let expected =
        format!("Last Name\tFirst Name\tUsername\t{lab}\nA\tB\tone\t1005\nC\tD\ttwo\t502.5\n");
    assert_eq!(folder.read("out/upload/marks.csv"), expected);
    fill(&folder, &sheet, &["--gradebook-column", "Total"]).exits(2).says("calculates it");
    fill(&folder, &sheet, &["--gradebook-column", "Essay"]).exits(2).says("display to Score");
}

#[test]
fn brightspace_names_may_have_the_students_own_id() {
    let folder = course();
    folder.write("class/11-900 - N0012026 - Same Name- 5 September, 2025 905 AM - a - b.sh", RIGHT);
    folder.write("class/12-900 - N0012027 - Same Name- 6 September, 2025 905 AM - sol.sh", HALF);
    let sheet = "OrgDefinedId,Last Name,First Name,Lab Points Grade <Numeric MaxPoints:8>,End-of-Line Indicator\n\
                 #N0012027,Name,Same,,#\n#N0012026,Name,Same,,#\n";
    folder.write("adjust.csv", "id,comment\n11,Neat");
    fill(&folder, sheet, &["--due", "2025-09-05", "--adjust", "adjust.csv"]).exits(0);
    let expected = ["Same Name|N0012026|no|a - b.sh|Neat", "Same Name|N0012027|yes|sol.sh|"];
    assert_eq!(rows(&folder, "student|id|late|files|comment"), expected);
    assert!(folder.read("out/upload/marks.csv").ends_with("#N0012027,4,#\n#N0012026,8,#\n"));
}

#[test]
fn a_moodle_groups_mark_and_feedback_reach_its_members_only() {
    let folder = course();
    folder.write("class/Team A B_2_assignsubmission_file/sol.sh", RIGHT);
    folder.write("class/Default group_assignsubmission_file/sol.sh", HALF);
    for header in [
        "Identifier,Full name,Status,Group,Grade,Maximum Grade",
        "ID,Name,Status,Gruppe,Bewertung,Bestwertung",
    ] {
        let sheet = format!(
            "{header}\nParticipant 1,One,x,Team: A_B,<1>,10\nParticipant 2,Two,x,Default group,<2>,10\n\
             Participant 3,Three,x,Team: A_B,<1>,10\nParticipant 4,Four,x,Team C,,10\n"
        );
        let with = |one, two| sheet.replace("<1>", one).replace("<2>", two);
        fill(&folder, &with("", ""), &[]).exits(0).never_says("not in the gradebook");
        assert_eq!(folder.read("out/gradebook.csv"), with("10", "5"));
        let (names, texts) = sent(&folder);
        let ids = Vec::from_iter(names.iter().map(|name| name.split('_').nth(1).unwrap()));
        assert_eq!(ids, ["2", "1", "3"]);
        assert!(texts[0].contains("50/100") && texts[2].contains("100/100"));
    }
    grade(&folder, &["--reset-flags"]).exits(0);
    assert!(!folder.path("out/upload").exists());
}

#[test]
fn brightspace_is_joined_by_name_and_namesakes_need_an_id() {
    let folder = course();
    folder.write("class/index.html", "<html>");
    folder.write("class/11-900 - Mary-Ann One - Sep 5, 2025 905 AM/sol.sh", HALF);
    folder.write("class/11-900 - Mary-Ann One - Sep 5, 2025 1205 PM/sol - final.sh", RIGHT);
    folder.write("class/12-900 - two2 Student Two - Sep 4, 2025 1159 PM - a - b.sh", HALF);
    folder.write("class/13-900 - Same Name - Sep 4, 2025 100 AM/sol.sh", RIGHT);
    let item = "Lab Points Grade <Numeric MaxPoints:8 Weight:5>";
    let sheet = format!(
        "OrgDefinedId,Username,Last Name,First Name,Download,{item},Quiz Points Grade <Numeric MaxPoints:2>,End-of-Line Indicator\n\
         #013,#one1,One,Mary-Ann,,,1,#\n#2,#two2,Two,Student,,,1,#\n#3,#s3,Name,Same,,,1,#\n#4,#s4,Name,Same,13,,1,#\n"
    );
    fill(&folder, &sheet, &[]).exits(2).says("--gradebook-column");
    let flags =
        ["--gradebook-column", "Lab", "--due", "2025-09-05 12:00", "--gradebook-id", "Download"];
    fill(&folder, &sheet, &flags[..4])
        .exits(0)
        .says("a Brightspace download")
        .says("several students have this name");
    assert_eq!(rows(&folder, "id|score|late"), ["11|100|yes", "13|100|no", "12|50|no"]);
    let expected = format!(
        "OrgDefinedId,Username,{item},End-of-Line Indicator\n#013,#one1,8,#\n#2,#two2,4,#\n"
    );
    assert_eq!(folder.read("out/upload/marks.csv"), expected);
    assert_eq!(sent(&folder).0[0], "11-900 - Mary-Ann One - Sep 5, 2025 1205 PM - feedback.txt");
    fill(&folder, &sheet, &flags).exits(0);
    assert_eq!(folder.read("out/upload/marks.csv"), expected + "#4,#s4,8,#\n");
}
