//! Workbooks wherever a sheet is read, and the limits of sheets.

use crate::grade::{HALF, RIGHT, course, grade, rows, zipped};
use crate::support::Folder;

const FORMATS: [&str; 5] = ["General", "0%", "000000", "yyyy-mm-dd", "yyyy-mm-dd hh:mm"];

/// Each tab is its name and its lines, with `|` between cells. A tab whose name starts with `_` is
/// hidden. A number may have `@` and an index into [`FORMATS`] after it. `=F` is a formula without
/// a value, and `=F=1` one with it.
fn workbook(tabs: &[(&str, &str)]) -> Vec<u8> {
    const BASE: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let cell = |place: String, text: &str| {
        let (value, style) = text.split_once('@').unwrap_or((text, "0"));
        match (text.strip_prefix('=').map(|rest| rest.split_once('=').unwrap_or((rest, ""))), value)
        {
            (Some((formula, value)), _) => {
                format!(r#"<c r="{place}"><f>{formula}</f><v>{value}</v></c>"#)
            }
            (_, "") => String::new(),
            _ if value.parse::<f64>().is_ok() => {
                format!(r#"<c r="{place}" s="{style}"><v>{value}</v></c>"#)
            }
            _ => format!(r#"<c r="{place}" t="inlineStr"><is><t>{text}</t></is></c>"#),
        }
    };
    let link = |id: usize, kind: &str, target: &str| {
        format!(r#"<Relationship Id="r{id}" Type="{BASE}/{kind}" Target="{target}"/>"#)
    };
    let (mut parts, mut names, mut links) =
        (Vec::new(), String::new(), link(0, "styles", "styles.xml"));
    for (id, (name, lines)) in (1..).zip(tabs) {
        let row = |(number, line): (usize, &str)| {
            let cells = ('A'..).zip(line.split('|'));
            let cells = cells.map(|(column, text)| cell(format!("{column}{number}"), text));
            format!(r#"<row r="{number}">{}</row>"#, String::from_iter(cells))
        };
        let data = String::from_iter((1..).zip(lines.lines()).map(row));
        parts.push((
            format!("xl/worksheets/{id}.xml"),
            format!("<worksheet><sheetData>{data}</sheetData></worksheet>"),
        ));
        let state = if name.starts_with('_') { "hidden" } else { "visible" };
        names += &format!(r#"<sheet name="{name}" sheetId="{id}" state="{state}" r:id="r{id}"/>"#);
        links += &link(id, "worksheet", &format!("worksheets/{id}.xml"));
    }
    let (formats, styles): (String, String) = (200..)
        .zip(FORMATS)
        .map(|(id, code)| {
            (
                format!(r#"<numFmt numFmtId="{id}" formatCode="{code}"/>"#),
                format!(r#"<xf numFmtId="{id}"/>"#),
            )
        })
        .unzip();
    let top = link(0, "officeDocument", "xl/workbook.xml");
    let others = [
        ("_rels/.rels", format!("<Relationships>{top}</Relationships>")),
        ("xl/_rels/workbook.xml.rels", format!("<Relationships>{links}</Relationships>")),
        (
            "xl/workbook.xml",
            format!(
                r#"<workbook xmlns:r="{BASE}"><sheets>{names}</sheets><calcPr fullCalcOnLoad="1"/></workbook>"#
            ),
        ),
        (
            "xl/styles.xml",
            format!(
                "<styleSheet><numFmts>{formats}</numFmts><cellXfs>{styles}</cellXfs></styleSheet>"
            ),
        ),
    ];
    parts.extend(others.map(|(name, text)| (name.to_owned(), text)));
    zipped(&Vec::from_iter(parts.iter().map(|(name, text)| (&**name, text.as_bytes()))))
}

fn class() -> Folder {
    let folder = course();
    folder.write("class/Lab_20260001_attempt_2026-03-02-09-00-00_sol.sh", RIGHT);
    folder.write("class/Lab_20260002_attempt_2026-03-02-09-00-00_sol.sh", HALF);
    folder
}

#[test]
fn adjustments_in_a_workbook_mean_what_it_shows_and_are_kept() {
    let folder = class();
    // Day 46083 is 2 March 2026.
    let changes = "Lab 1\n\n|ID|Add|Due|Remarks\n|20260001|=B1-2=-2.125|46083@3|private\n\
                   |2.0260002E7|0.30000000000000004|46083@4";
    let tabs =
        [("Class", "id|name\n20260001|One"), ("Changes", changes), ("_Old", "id|score\nx|1")];
    folder.write("adjust.xlsx", workbook(&tabs));
    for flags in [&["--adjust=adjust.xlsx"][..], &[]] {
        grade(&folder, flags).exits(0);
        assert_eq!(rows(&folder, "score|days_late|comment"), ["97.88|0|", "50.3|1|"]);
    }
    assert!(!folder.read("out/feedback/20260001.txt").contains("private"));
}

#[test]
fn a_workbook_that_could_be_misread_is_refused() {
    let folder = class();
    let row = "id|add\n20260001|";
    for (tabs, named) in [
        (&[("A", &*format!("{row}0.1@1"))][..], "\"10%\" is no clear number"),
        (&[("A", &*format!("{row}=1+1"))], "once a spreadsheet has saved it"),
        (&[("A", &*format!("{row}=1+1=0"))], "once a spreadsheet has saved it"),
        (&[("A", row), ("B", row)], "its tabs \"A\", \"B\" could each be meant"),
        (&[("A", "")], "it has no column id"),
    ] {
        folder.write("adjust.xlsx", workbook(tabs));
        grade(&folder, &["--adjust=adjust.xlsx"]).exits(2).says(named);
    }
    folder.write("adjust.xlsx", &workbook(&[("A", row)])[..300]);
    grade(&folder, &["--adjust=adjust.xlsx"]).exits(2).says("or it is damaged");
}

#[test]
fn a_roster_and_a_gradebook_may_be_workbooks() {
    let folder = course();
    folder.write("class/lab-a/sol.sh", RIGHT).write("class/lab-b/sol.sh", HALF);
    folder.write("roster.xlsx", workbook(&[("A", "identifier|github_username\n7@2|a\n8@2|b")]));
    let marks = "id|name|Lab|more\n|Out of|5\n7@2|+One\n8@2|Two||-1";
    folder.write("book.xlsx", workbook(&[("Notes", "Marks of this term"), ("Marks", marks)]));
    let flags = ["--roster=roster.xlsx", "--gradebook=book.xlsx", "--gradebook-column=Lab"];
    grade(&folder, &flags).exits(0);
    assert_eq!(folder.read("out/upload/marks.csv"), "\u{feff}id,Lab\n000007,5\n000008,2.5\n");
    let whole = "\u{feff}id,name,Lab,more\n,Out of,5,\n000007,'+One,5,\n000008,Two,2.5,-1\n";
    assert_eq!(folder.read("out/gradebook.csv"), whole);
}

#[test]
fn blank_rows_and_columns_cost_nothing_and_a_sheet_past_a_limit_is_refused() {
    let folder = class();
    let with = |text: String| grade(folder.write("adjust.csv", text), &["--adjust=adjust.csv"]);
    let (blank_rows, blank_columns) = (",\n".repeat(300_000), ",".repeat(16_000));
    with(format!("id,add{blank_columns}\n{blank_rows}20260002,1{blank_columns}\n")).exits(0);
    assert_eq!(rows(&folder, "score"), ["100", "51"]);
    with(format!("id{}\n", ",x".repeat(16_384))).exits(2).says("over 16384 columns");
    with(format!("id{}\n", ",".repeat(4 << 20))).exits(2).says("a line of over 4 MiB");
    with(format!("id{}\n{}", ",x".repeat(4000), "1\n".repeat(1000))).exits(2).says("4000000 cells");
    with(format!("id\n{}", "1\n".repeat(200_000))).exits(2).says("over 200000 filled rows");
    with(format!("id,add\n{}", ",\n".repeat(1_100_000))).exits(2).says("delete the blank ones");
}

#[test]
fn saved_results_past_their_limit_are_refused() {
    let folder = Folder::new();
    std::fs::File::create(folder.path("results.json")).unwrap().set_len(257 << 20).unwrap();
    folder.casejudge(&["report", "results.json"]).exits(2).says("it is over 256 MiB");
}
