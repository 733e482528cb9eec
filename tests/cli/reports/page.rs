use serde_json::{Value, json};

use super::browser::{Browser, WIDTHS};
use super::escaping::hostile;
use super::{fixture, report, results, run, saved};
use crate::support::Folder;

const FITS_THE_SCREEN: &str = "document.documentElement.scrollWidth <= innerWidth";
const ROW_NAMES: &str = "texts('.verdicts tbody th')";

fn page(results: &Value) -> String {
    report(results, &["--html", "-"]).stdout
}

fn programs(count: usize, verdicts: &str) -> Value {
    let runs = (0..count).map(|index| run(&format!("program-{index:02}.py"), verdicts));
    json!({"format": 1, "runs": Vec::from_iter(runs)})
}

#[test]
fn the_page_works_by_keyboard_and_shows_markup_as_text() {
    for mut browser in Browser::each() {
        for width in WIDTHS {
            browser.open(&page(&hostile()), width);
            assert_eq!(browser.ask("shown('.verdicts tbody tr').length"), 13);
            browser.ask("all('#find')[0].focus()");
            ["Tab", "ArrowDown", "Enter"].iter().for_each(|key| browser.press(key));
            for part in ["<img src=x>", "D.*", "KAKTUS", "queue is empty", "--filter edge/narrow"] {
                browser.shows("dialog", part);
            }
            assert_eq!(browser.ask("[all('figure').length, all('mark').length]"), json!([4, 2]));
            browser.holds("all('#view')[0].scrollTop = 1e6; all('#view')[0].scrollTop > 0 && isSeen(all('#close')[0])");
            browser.press("Escape");
            browser.holds("!shown('dialog')[0] && document.activeElement.matches('td[data-view]')");
            browser.ask("all('#failures')[0].click()");
            assert_eq!(browser.ask("shown('.verdicts tbody tr').length"), 11);
            browser.holds("all('[data-view]').forEach((opener) => opener.click()); !all('img')[0]");
            browser.holds(FITS_THE_SCREEN);
        }
    }
}

#[test]
fn the_page_of_verify_fits_the_screen() {
    for mut browser in Browser::each() {
        let (folder, mut groups) = (Folder::new(), String::new());
        for number in 1..=9 {
            folder.case(&format!("s/{number}"), format!("{number}\n"), format!("{number}\n"));
            groups +=
                &format!("[[group]]\nname = 'subtask-{number}'\ncases = '{number}'\npoints = 5\n");
        }
        folder.write("s/problem.toml", groups).script("s/submissions/accepted/right.sh", "cat");
        folder.script("s/submissions/wrong_answer/wrong_on_the_second_case_only.sh", "sed s/2/0/");
        folder.casejudge(&["verify", "s", "--html", "page.html"]).exits(0);
        for width in WIDTHS {
            browser.open(&folder.read("page.html"), width);
            browser.holds(FITS_THE_SCREEN);
            browser.shows("table", "wrong_on_the_second_case_only.sh");
        }
    }
}

#[test]
fn names_and_the_focus_stay_in_view() {
    for mut browser in Browser::each() {
        for (width, count) in WIDTHS.into_iter().flat_map(|width| [(width, 6), (width, 60)]) {
            browser.open(&page(&programs(count, &"AC WA ".repeat(30))), width);
            browser.holds(FITS_THE_SCREEN);
            browser.holds("all('.verdicts small').every((time) => time.offsetHeight < 25)");
            browser.holds(
            "all('#rates')[0].parentElement.scrollLeft = 1e6; isSeen(all('#rates tbody th')[0])",
        );
            browser.ask("all('#find')[0].focus()");
            let keys =
                "Tab End PageDown PageDown PageDown ArrowUp PageUp PageUp ArrowLeft Home PageUp";
            for key in keys.split(' ') {
                browser.press(key);
                browser.holds("const cell = document.activeElement; cell.matches('td') && isSeen(cell) && isSeen(cell.parentElement.cells[0])");
            }
            browser.holds(
            "const [plot] = all('.plot'); plot.scrollIntoView();
             plot.scrollWidth <= plot.clientWidth && [all('.plot span')[1], ...all('.plot text')].every(
                 (label) => label.getBoundingClientRect().right <= innerWidth && label.getBoundingClientRect().height > 9)",
        );
            if browser.print() {
                browser.holds("all('.dense').every((grid) => grid.scrollWidth <= innerWidth)");
            }
        }
    }
}

#[test]
fn find_looks_in_every_case_and_every_program() {
    for mut browser in Browser::each() {
        let large = page(&results(&format!("{}WA", "AC ".repeat(99_999))));
        for width in WIDTHS {
            browser.open(&large, width);
            browser.shows("[role=status]", "1,000 of 100,000 cases");
            assert_eq!(browser.ask(&format!("{ROW_NAMES}[0]")), "100000");
            browser.ask("all('.more')[0].click()");
            browser.shows("[role=status]", "2,000 of 100,000 cases");
            for (query, first) in [("98765", "98765"), ("7", "7"), ("SOL.py 54321", "54321")] {
                browser.fill("#find", query);
                assert_eq!(browser.ask(&format!("{ROW_NAMES}[0]")), first);
            }
            browser.fill("#find", "nowhere");
            browser.shows("[role=status]", "No case matches");

            for count in [3, 12] {
                browser.open(&page(&programs(count, &"AC ".repeat(600))), width);
                browser.fill("#find", "599");
                assert_eq!(browser.ask("all('.verdicts td').length"), count);
                browser.fill("#find", "am-02");
                assert_eq!(
                    browser.ask("texts('.verdicts thead th')"),
                    json!(["Case", "program-02.py"])
                );
            }
        }
    }
}

#[test]
fn a_failed_gate_leads_a_page_on_which_every_case_passed() {
    for mut browser in Browser::each() {
        let folder = saved(&results("AC AC"));
        folder.write("old.json", results("AC WA AC").to_string());
        let flags = ["--baseline", "old.json", "--min-pass-rate", "90", "--html", "-"];
        let said = folder.casejudge(&[&["report", "r.json"], &flags[..]].concat());
        for width in WIDTHS {
            browser.open(&said.exits(1).stdout, width);
            browser.shows("body > header .bad", "A gate fails");
            browser.holds("all('#gates .badge').every(isSeen)");
            assert_eq!(browser.ask("texts('#gates .badge')"), json!(["fails", "holds", "note"]));
            assert_eq!(browser.ask("texts('#gates li')"), json!(["3", "2: was WA"]));
        }
    }
}

#[test]
fn a_new_failure_gets_evidence_first_and_the_others_keep_their_command() {
    let folder = Folder::new();
    for number in 1..=120 {
        folder.case(&format!("my cases/{number}"), format!("{number}\tx\n\ny\n"), "last\n");
    }
    let judge = |flags: &[&str]| folder.casejudge(&[&["run", "my cases", "p.sh"], flags].concat());
    folder.script("p.sh", "read n _; [ $n != 120 ] || echo last");
    judge(&["--json", "old.json"]).exits(1);
    folder.script("p.sh", "echo other");
    judge(&["--baseline", "old.json", "--html", "whole.html"]).exits(1).says("--filter 120");
    judge(&["--shard", "1/2", "--json", "1.json"]);
    judge(&["--shard", "2/2", "--json", "2.json"]);
    let merge = ["report", "1.json", "2.json", "--baseline", "old.json", "--html", "merged.html"];
    folder.casejudge(&merge).exits(1).says("--filter 120");

    for mut browser in Browser::each() {
        for (width, file) in WIDTHS.into_iter().zip(["whole.html", "merged.html"]) {
            browser.open(&folder.read(file), width);
            browser.shows(".verdicts tbody tr:first-child", "120WA new");
            browser.ask("all('#gates button')[0].click()");
            let rerun = "casejudge run 'my cases' p.sh --filter 120";
            for (button, copied) in [("at(1)", "120\tx\n\ny\n"), ("at(0)", rerun)] {
                browser.ask(&format!("all('.copy').{button}.focus()"));
                browser.press("Enter");
                assert_eq!(browser.ask("navigator.clipboard.readText()"), copied);
            }
            let selected = browser
                .ask("getSelection().selectAllChildren(all('.lines')[0]); `${getSelection()}`");
            assert_eq!(selected.as_str().unwrap().trim_end(), "120\tx\n\ny");
            browser.press("Escape");
            browser.ask("all('td[data-view]').at(-1).click()");
            browser.shows("dialog", "a run keeps those of 100 failures");
            browser.shows("dialog", "casejudge run 'my cases' p.sh --filter 119");
        }
    }
}

#[test]
fn the_class_page_leads_with_who_needs_attention_and_finds_a_student() {
    let folder = Folder::new();
    folder.case("cases/1", "1\n", "2\n").case("cases/2", "4\n", "8\n");
    for name in ["Étudiant Søn_71", "Other_72"] {
        let program = "#!/bin/sh\necho 2 # </script><img src=x>\n";
        folder.write(format!("class/{name}_assignsubmission_file/sol.sh"), program);
    }
    for id in 8000..8058 {
        let name =
            format!("class/Student With A Rather Long Name_{}_assignsubmission_file", id * 10);
        folder.write(format!("{name}/sol.sh"), format!("echo {id}"));
    }
    folder.write("class/<img src=x>\"_73_assignsubmission_file/essay.pdf", "%PDF");
    folder.write("adjust.csv", "id,add,comment\n71,5,<img src=x>");
    let grade = ["grade", "cases", "class", "--out", "out", "--adjust", "adjust.csv"];
    folder.casejudge(&grade).exits(0);
    for mut browser in Browser::each() {
        for width in WIDTHS {
            browser.open(&folder.read("out/report.html"), width);
            browser.holds(
                "all('main > *')[0].id == 'attention' && all('#identical button').length == 2",
            );
            let searches = [
                ("72", json!(["Other (72)"])),
                ("nobody", json!([])),
                ("SON etudiant", json!(["Étudiant Søn (71)"])),
            ];
            for (query, found) in searches {
                browser.fill("#find-student", query);
                assert_eq!(browser.ask("texts('.student .name')"), found);
            }
            for part in ["55/100", "judged 50/100", "Comment: <img src=x>"] {
                browser.shows(".student", part);
            }
            browser.holds(FITS_THE_SCREEN);
            for (tabs, part) in [(2, "WA 2"), (1, "echo 2 # </script>")] {
                (0..tabs).for_each(|_| browser.press("Tab"));
                browser.press("Enter");
                browser.shows("dialog", part);
                browser.press("Escape");
            }
            browser.ask("all('#attention button')[0].focus()");
            browser.press("Enter");
            browser.shows("summary:focus", "(73)");
            browser.holds("isSeen(document.activeElement) && !all('img')[0]");
            browser.fill("#find", "etudiant");
            browser.shows(".verdicts thead", "Étudiant Søn");
            browser.print();
            assert_eq!(browser.ask("shown('.student').length"), 61);
        }
    }

    folder.casejudge(&[&grade[..], &["--filter", "1"]].concat()).exits(0);
    let page = folder.read("out/trial/report.html");
    assert!(page.contains("<b>Partial marks:</b>") && !page.contains("passed every case"));
}

#[test]
fn the_page_may_load_nothing() {
    let page = report(&fixture(), &["--html", "-"]).stdout;
    assert!(page.contains("default-src 'none'") && page.contains("class=\"limit\""));
    assert!(
        ["unsafe-", "http:", "https:", "src=", "href="].iter().all(|word| !page.contains(word))
    );
}

#[test]
fn evidence_that_many_programs_share_is_stored_once() {
    let program = |index| {
        let mut run = run(&format!("student-{index:03}"), "AC WA");
        run["cases"][1]["detail"] = fixture()["runs"][0]["cases"][1]["detail"].clone();
        run
    };
    let results = json!({"format": 1, "runs": (0..20).map(program).collect::<Vec<_>>()});
    let page = report(&results, &["--html", "-"]).stdout;
    assert_eq!(
        (page.matches("\"view\":").count(), page.matches("queue is empty").count()),
        (20, 1)
    );
}

#[test]
fn showing_more_keeps_the_order_to_the_end() {
    for mut browser in Browser::each() {
        browser.open(&page(&results(&format!("{}WA", "AC ".repeat(1499)))), 1280);
        browser.click(".more");
        let ends = "const names = all('.verdicts tbody th'); [names[0].textContent, names.length]";
        assert_eq!(browser.ask(ends), json!(["1500", 1500]));
    }
}
