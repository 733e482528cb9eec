//! A teacher at the class page: from mistakes and decisions to the upload.

use serde_json::json;

use super::browser::Browser;
use crate::support::{Folder, has};

const RIGHT: &str = "n = int(input())\nprint(2 * n)\n";
const CRASHING: &str = "n = int(input())\n# <img src=x>\nprint(2 * n * n // n)\n";
const FORMULA: &str = "=1+1; -2, \"quoted\" <b>\nsecond line";

fn class() -> Folder {
    let folder = Folder::new();
    folder
        .write("lab/code/problem.toml", "points = 8")
        .write("lab/style/problem.toml", "manual = true\npoints = 2");
    folder.case("lab/code/zero", "0\n", "0\n").case(
        "lab/code/long",
        format!("3\n{}", "x\n".repeat(50)),
        "6\n",
    );
    let sources =
        [("main.py", RIGHT), ("main.py", CRASHING), ("main.py", CRASHING), ("notes.pdf", "%PDF")];
    for (id, (name, source)) in (1..).zip(sources) {
        folder.write(format!("class/s{id}_{id}_10{id}_{name}"), source);
    }
    let rows = String::from_iter((1..=4).map(|id| format!("S{id},{id},s{id},A,\n")));
    folder.write(
        "export.csv",
        format!("Student,ID,SIS Login ID,Section,Lab (5)\n    Points Possible,,,,10\n{rows}"),
    );
    folder.write("first.csv", "id,add,comment,#why\n1,-1,Earlier,kept");
    let flags = ["--gradebook", "export.csv", "--adjust", "first.csv"];
    folder
        .casejudge(&[&["grade", "lab", "class", "--out", "out"], &flags[..]].concat())
        .exits(0)
        .says("3 students to mark by hand");
    folder
}

#[test]
fn decisions_on_the_page_reach_the_upload_and_the_feedback() {
    for mut browser in Browser::each().filter(|_| has("python3")) {
        let folder = class();
        let page = format!("file://{}", folder.path("out/report.html").display());
        browser.open("", 1280);
        browser.visit(&page);
        browser.shows("#attention", "Handed in: notes.pdf. Mend their files");
        browser.click(".mistake summary");
        browser.fill(".mistake textarea", FORMULA);
        for part in
            ["2 students: code: RE on zero: ZeroDivisionError", "s2 (2) s3 (3)", "# <img src=x>"]
        {
            browser.shows(".mistake", part);
        }
        browser.shows(".mistake .marked", "print(2 * n * n // n)");
        browser.holds("all('.marked')[0].dataset.margin == '3' && !all('img')[0]");
        for mark in ["2", "1,5", "1"] {
            browser.fill(".manual input", mark);
            browser.press("Enter");
        }
        browser.holds("all('.manual a')[0].href.endsWith('/out/sources/s4_4/style/notes.pdf')");
        browser.fill(".manual input", "none");
        browser.holds("all('#save')[0].disabled");
        browser.fill(".manual input", "0");

        browser.visit(&page);
        browser.shows("#saving", "5 unsaved changes");
        browser.click("#attention button");
        browser.fill(".student[open] input", "3");
        browser.click("#save");
        folder.write("adjustments.csv", browser.downloaded("adjustments.csv"));
        let sheet = folder.read("adjustments.csv");
        assert!(sheet.contains("\"'=1+1;' -2, ") && sheet.contains("kept"), "{sheet}");
        let command = browser.ask("texts('#then code')[0]");
        let words = Vec::from_iter(command.as_str().unwrap().split(' ').skip(1));
        folder.casejudge(&words).exits(0).says("4 marks").never_says("no longer count");

        let marks = folder.read("out/upload/marks.csv");
        let marks =
            Vec::from_iter(marks.lines().skip(2).map(|row| row.rsplit(',').next().unwrap()));
        assert_eq!(marks, ["9", "5.5", "5", "3"]);
        for (student, comment) in [("s1_1", "Earlier"), ("s2_2", FORMULA), ("s3_3", FORMULA)] {
            assert!(
                folder.read(&format!("out/feedback/{student}.txt")).contains(comment),
                "{student}"
            );
        }
        let upload = std::fs::File::open(folder.path("out/upload/feedback.zip")).unwrap();
        assert_eq!(zip::ZipArchive::new(upload).unwrap().len(), 4);

        browser.visit(&page);
        browser.click(".mistake summary");
        browser.wait_for("all('.mistake textarea').length > 0");
        assert_eq!(
            browser.ask("[all('.mistake textarea')[0].value, shown('#saving').length]"),
            json!([FORMULA, 0])
        );
    }
}

#[test]
fn what_is_open_has_an_address_and_filters_survive_leaving() {
    if !has("python3") {
        return;
    }
    let page = class().read("out/report.html");
    for mut browser in Browser::each() {
        browser.open(&page, 850);
        browser.holds("document.documentElement.scrollWidth <= innerWidth");
        browser.holds(
            "const light = (colour) => colour.match(/\\d+/g).slice(0, 3).reduce((sum, part) => sum + (part / 255) ** 2.2 / 3, 0.05);
             const [box] = all('#find');
             light(getComputedStyle(box, '::placeholder').color) / light(getComputedStyle(box).backgroundColor) > 4.5",
        );
        browser.fill("#find-student", "s");
        browser.fill("#find", "zero");
        browser.click("#failures");
        browser.leave_and_go_back();
        browser.holds("all('#find')[0].value == 'zero' && all('#failures')[0].checked");
        assert_eq!(browser.ask("texts('.verdicts thead th')"), json!(["Case", "s2 (2)", "s3 (3)"]));

        browser.click("#hardest button");
        browser.shows("dialog", "RE s2 (2)RE s3 (3)");
        browser.click("dialog .members button");
        let address = browser.ask("location.href");
        browser.visit(address.as_str().unwrap());
        browser.shows("dialog", "s2 (2) on code");
        browser.shows("dialog .marked", "// n");
        browser.press("Escape");

        browser.click(".student:nth-child(3) summary");
        browser.wait_for("location.hash == '#student=3'");
        let address = browser.ask("location.href");
        browser.visit(address.as_str().unwrap());
        assert_eq!(browser.ask("texts('.student[open] .name')"), json!(["s3 (3)"]));
    }
}

#[test]
fn a_long_case_names_its_file_leads_with_its_command_and_scrolls() {
    let folder = Folder::new();
    let lines = "a long line\n".repeat(50);
    folder.case("tests/long", &lines, &lines).script("p.sh", "tr a b | tee /dev/stderr");
    let page = folder.casejudge(&["run", "tests", "p.sh", "--html", "-"]).stdout;
    for mut browser in Browser::each() {
        browser.open(&page, 390);
        browser.click("td[data-view]");
        let labels =
            browser.ask("all('dialog h3').slice(0, 2).map((label) => label.firstChild.data)");
        assert_eq!(labels, json!(["rerun", "input, from long.in"]));
        browser.press("PageDown");
        browser.wait_for("all('#view')[0].scrollTop > 0");
    }
}
