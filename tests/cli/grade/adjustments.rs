//! Marks that are changed by hand, and for lateness.

use super::exercises::assignment;
use super::{HALF, RIGHT, course, grade, rows};
use crate::support::{Folder, Said};

fn adjust(folder: &Folder, sheet: impl AsRef<[u8]>, flags: &[&str]) -> Said {
    grade(folder.write("adjust.csv", sheet), &[&["--adjust", "adjust.csv"], flags].concat())
}

#[test]
fn adjustments_settle_blanks_and_outlast_the_flag_and_new_work() {
    let folder = assignment();
    folder.write("class/a/one.sh", RIGHT).write("class/a/two.sh", HALF);
    folder.write("class/b/one.sh", RIGHT).write("class/b/other.sh", RIGHT);
    folder.write("class/c/work.rar", "Rar!");
    let sheet =
        "id,exercise,score,add,comment\na,,,-1.5,=<b>style\na,two,,+2,\nB,Two,20,,\nc,,33,,\n";
    adjust(&folder, sheet, &[])
        .exits(0)
        .never_says("No mark")
        .says("3 marks: 1 WA, 2 set by hand\n");
    let columns = "id|score|judged_score|two|added|comment";
    assert_eq!(rows(&folder, columns), ["a|25.5|25|17|0.5|'=<b>style", "b|30||20||", "c|33||||"]);
    let text = folder.read("out/feedback/a.txt");
    for part in ["Score: 25.5/40", "Judged 25/40", "added 0.5 points", "Comment: =<b>style"] {
        assert!(text.contains(part), "{part}: {text}");
    }
    assert!(!folder.read("out/feedback/c.txt").contains("no mark yet"));

    std::fs::remove_file(folder.path("adjust.csv")).unwrap();
    grade(folder.write("class/a/two.sh", RIGHT), &[]).exits(0).says("still apply");
    assert_eq!(rows(&folder, "score"), ["40.5", "30", "33"]);
    adjust(&folder, "id,add\na,-99\n", &[]).exits(0).says("no longer count").says("\"c, 33\"");
    assert_eq!(rows(&folder, "score"), ["0", "", ""]);
    adjust(&folder, "id\n", &[]).exits(0);
    assert_eq!(rows(&folder, "score"), ["40", "", ""]);
}

#[test]
fn a_sheet_may_come_from_any_spreadsheet_and_a_wrong_one_changes_nothing() {
    let folder = course();
    folder.write("class/0260001.sh", HALF);
    let korean = encoding_rs::EUC_KR
        .encode("ID;Name;Add;Comment\r\n260001;학생 하나;2,5;잘 했습니다\r\n;;;\r\n")
        .0;
    let wide =
        "\u{feff}Lab 1\n\nid\tadd\n'0260001\t'+2.5\n".encode_utf16().flat_map(u16::to_le_bytes);
    for sheet in [korean.to_vec(), wide.collect()] {
        adjust(&folder, sheet, &[]).exits(0);
        assert_eq!(rows(&folder, "score"), ["52.5"]);
    }
    for (sheet, cause) in [
        ("id,score\n260002,1", "no student has the id \"260002\""),
        ("id,scoer\n260001,1", "column \"scoer\""),
        ("student,score\n260001,1", "no column id"),
        ("id,score\n260001,1,5", "without a name"),
        ("id,score\n260001,50%", "no clear number"),
        ("id,score\n260001,1\n260001,2", "another score"),
        ("id,exercise,score\n260001,nine,1", "no exercise \"nine\""),
        ("id,due\n260001,3/4/2026", "could be the month"),
        ("id,score\n,1", "no id"),
    ] {
        adjust(&folder, sheet, &[]).exits(2).says("adjust.csv").says(cause).never_says("to judge");
    }
    grade(&folder, &[]).exits(0);
    assert_eq!(rows(&folder, "score"), ["52.5"]);
}

#[test]
fn a_student_of_the_gradebook_who_handed_in_nothing_can_be_adjusted() {
    let folder = course();
    let export = "Student,ID,SIS Login ID,Section,Lab (5)\n    Points Possible,,,,10\nA,1,a,S,\nB,2,b,S,\nC,3,c,S,\n";
    folder.write("class/a_1_9_sol.sh", RIGHT).write("export.csv", export);
    adjust(&folder, "id,score,due\n2,70,\n3,,2026-03-09", &["--gradebook", "export.csv"]).exits(0);
    assert_eq!(rows(&folder, "student|score"), ["a|100", "B|70"]);
    assert!(folder.read("out/upload/marks.csv").ends_with("A,1,a,S,10\nB,2,b,S,7\n"));
}

#[test]
fn each_started_day_costs_its_share_and_an_own_due_date_counts() {
    let folder = course();
    let times = [
        ("a", "03-02-23-59-59"),
        ("b", "03-03-00-00-00"),
        ("c", "03-04-00-00-00"),
        ("d", "03-04-00-00-00"),
        ("e", "04-01-00-00-00"),
        ("f", "03-04-00-00-00"),
    ];
    for (user, time) in times {
        folder.write(format!("class/Lab_{user}_attempt_2026-{time}_sol.sh"), RIGHT);
    }
    let flags = ["--due", "2026-03-02 23:59 +09:00", "--late-penalty", "10%"];
    let sheet = "id,due,add,score\nc,,5,\nd,2026-03-03,,\nf,,,95\n";
    adjust(folder.write("class/unknown.sh", RIGHT), sheet, &flags)
        .exits(0)
        .says("taken to be in UTC+09:00, that of --due")
        .says("not penalised (1):\n  unknown");
    let expected = [
        "100|no|0|",
        "90|yes|1|10",
        "85|yes|2|20",
        "90|yes|1|10",
        "0|yes|30|100",
        "95|yes|2|",
        "100|||",
    ];
    assert_eq!(rows(&folder, "score|late|days_late|late_penalty"), expected);
    assert!(folder.read("out/feedback/b.txt").contains("1 day late, which cost 10 points"));
    grade(&folder, &[]).exits(0).says("Kept from the last run");
    assert_eq!(rows(&folder, "score|late|days_late|late_penalty"), expected);
    grade(&folder, &["--late-penalty", "110"]).exits(2).says("0 to 100");
    grade(&folder, &["--due", "next week"]).exits(2).says("2026-03-02 23:59");
}

#[test]
fn summer_time_starts_no_further_day() {
    let folder = course();
    folder.write("class/Lab_a_attempt_2026-10-25-12-00-00_sol.sh", RIGHT);
    let mut command = folder.command(&["grade", "cases", "class", "--out", "out"]);
    command.args(["--due", "2026-10-24 12:00"]).env("TZ", "CET-1CEST,M3.5.0,M10.5.0/3");
    Said::by(&mut command).exits(0).says("UTC+02:00, this machine's");
    assert_eq!(rows(&folder, "score|days_late|handed_in"), ["100|1|2026-10-25 12:00:00 +01:00"]);
}

#[test]
fn canvas_tells_one_day_which_an_extension_makes_unknown() {
    let folder = course();
    for owner in ["a_1", "b_LATE_2", "c_LATE_3"] {
        folder.write(format!("class/{owner}_9_sol.sh"), HALF);
    }
    adjust(&folder, "id,due\n3,2026-03-09", &["--late-penalty", "10"]).exits(0);
    assert_eq!(rows(&folder, "score|days_late"), ["50|0", "45|1", "50|"]);
}

#[test]
fn moodles_worksheet_tells_the_delay_and_its_own_extensions() {
    let folder = course();
    let extension = " - Extension granted until: Friday, 6 March 2026, 11:59 PM";
    let mut sheet =
        "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (submission)\n".to_owned();
    for (id, status, day) in [(1, "", 2), (2, " - 1 day 9 hours late", 4), (3, extension, 5)] {
        folder.write(format!("class/S{id}_{id}_assignsubmission_file/sol.sh"), RIGHT);
        sheet += &format!(
            "Participant {id},S{id},\"Submitted for grading{status}\",,10,\"Monday, {day} March 2026, 9:00 AM\"\n"
        );
    }
    let flags = ["--late-penalty", "10", "--gradebook", "sheet.csv", "--due", "2026-03-01"];
    grade(folder.write("sheet.csv", sheet), &flags[..2])
        .exits(0)
        .says("nobody's lateness is known");
    assert_eq!(rows(&folder, "score"), ["100", "100", "100"]);
    grade(&folder, &flags[..4]).exits(0);
    assert_eq!(rows(&folder, "score"), ["100", "80", "100"]);
    grade(&folder, &flags).exits(0);
    assert_eq!(rows(&folder, "score"), ["90", "70", "100"]);
    assert!(folder.read("out/gradebook.csv").contains("late,7,10,"));
}

#[test]
fn an_open_quote_or_a_huge_file_is_refused_in_every_kind_of_sheet() {
    let folder = course();
    folder.write("class/a.sh", RIGHT).write("class/b.sh", HALF);
    folder.write("open.csv", "id,comment,add\na,\"good work,\nb,,5\n");
    std::fs::File::create(folder.path("huge.csv")).unwrap().set_len(33 << 20).unwrap();
    for flag in ["--adjust", "--roster", "--gradebook"] {
        grade(&folder, &[flag, "open.csv"]).exits(2).says("\"good work,\" is never closed");
        grade(&folder, &[flag, "huge.csv"]).exits(2).says("over 32 MiB");
    }
    adjust(&folder, "id,comment,add\na,a 5\" disk,\nb,\"two\nlines\",\"5\"", &[]).exits(0);
    assert_eq!(rows(&folder, "score|comment"), ["100|a 5\" disk", "55|two lines"]);
}

#[test]
fn dates_that_a_spreadsheet_has_rewritten_make_nobody_late() {
    let folder = course();
    folder.write("class/1-9 - A - Mar 4, 2026 1159 PM/sol.sh", RIGHT);
    let flags = ["--due=2026-03-02", "--late-penalty=10"];
    adjust(&folder, "id,due\n1,2026-03-04 23:59:00\n", &flags).exits(0);
    assert_eq!(rows(&folder, "score|days_late"), ["100|0"]);

    let folder = course();
    folder.write("class/A_7_assignsubmission_file/sol.sh", RIGHT).write(
        "sheet.csv",
        "Identifier,Full name,Status,Grade,Maximum Grade,Due date,Last modified (submission)\n\
         Participant 7,A,Submitted for grading,,10,4/1/2026 23:59,3/20/2026 9:00\n",
    );
    grade(&folder, &[&flags[..], &["--gradebook=sheet.csv"]].concat()).exits(0);
    assert_eq!(rows(&folder, "score|days_late"), ["100|0"]);
}

#[test]
fn no_time_zone_is_named_where_no_time_was_read() {
    let folder = course();
    folder.write("class/one_LATE_1_70_sol.sh", RIGHT);
    grade(&folder, &["--late-penalty=10"]).exits(0).says("costs 10%").never_says("time zone");
}
