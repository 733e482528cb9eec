use std::process::Command;

use serde_json::{Value, json};

use super::escaping::hostile;
use super::{fixture, report, run};
use crate::support::{Folder, Said, has};

/// Opens the page in Chromium and gives what the JavaScript in `probe` returns.
fn in_browser(results: &Value, probe: &str) -> Value {
    probe_page(&report(results, &["--html", "-"]).stdout, probe)
}

fn probe_page(page: &str, probe: &str) -> Value {
    let nonce = page.split("nonce=\"").nth(1).unwrap().split('"').next().unwrap();
    let script = format!(
        "const all = (query) => [...document.querySelectorAll(query)];
         const shown = (query) => all(query).filter((element) => element.checkVisibility());
         const press = (key) => document.activeElement.dispatchEvent(new KeyboardEvent('keydown', {{key, bubbles: true}}));
         const found = JSON.stringify((() => {{ {probe} }})());
         document.documentElement.textContent = found.replace(/[<>&]/g, '_');"
    );
    let folder = Folder::new();
    folder.write("page.html", format!("{page}<script nonce=\"{nonce}\">{script}</script>"));
    let mut command = Command::new("timeout");
    command.args([
        "120",
        "chromium",
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
    ]);
    command.args([
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
    ]);
    command.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
    command.arg(format!("--user-data-dir={}", folder.path("profile").display()));
    let said = Said::by(command.arg("--dump-dom").arg(folder.path("page.html")));
    let found = said.exits(0).stdout.trim().trim_end_matches("</html>").rsplit('>').next().unwrap();
    serde_json::from_str(found)
        .unwrap_or_else(|_| panic!("the probe did not finish:\n{}", said.stderr))
}

#[test]
fn the_page_works_by_keyboard_and_shows_markup_as_text() {
    if !has("chromium") {
        return;
    }
    let found = in_browser(
        &hostile(),
        "const before = shown('.verdicts tbody tr').length;
         all('.verdicts [tabindex]')[0].focus();
         press('ArrowDown');
         press('Enter');
         const view = shown('dialog')[0].textContent;
         const counts = [before, all('figure').length, all('mark').length];
         all('#close')[0].click();
         all('#failures')[0].click();
         const rows = shown('.verdicts tbody tr').length;
         all('[data-view]').forEach((opener) => opener.click());
         return {counts: [...counts, rows, all('img').length], view};",
    );
    assert_eq!(found["counts"], json!([13, 4, 2, 11, 0]));
    for part in ["_img src=x_", "D.*", "KAKTUS", "queue is empty", "--filter edge/narrow"] {
        assert!(found["view"].as_str().unwrap().contains(part), "{part}: {found}");
    }
}

#[test]
fn the_class_page_leads_with_who_needs_attention_and_finds_a_student() {
    if !has("chromium") {
        return;
    }
    let folder = Folder::new();
    folder.case("cases/1", "1\n", "2\n").case("cases/2", "4\n", "8\n");
    for name in ["Étudiant Søn_71", "Other_72"] {
        let program = "#!/bin/sh\necho 2 # </script><img src=x>\n";
        folder.write(format!("class/{name}_assignsubmission_file/sol.sh"), program);
    }
    folder.write("class/<img src=x>\"_73_assignsubmission_file/essay.pdf", "%PDF");
    folder.write("adjust.csv", "id,add,comment\n71,5,<img src=x>");
    let grade = ["grade", "cases", "class", "--out", "out", "--adjust", "adjust.csv"];
    folder.casejudge(&grade).exits(0);
    let found = probe_page(
        &folder.read("out/report.html"),
        "const texts = (query) => shown(query).map((element) => element.textContent);
         const find = (text) => {
           all('#find')[0].value = text;
           all('#find')[0].dispatchEvent(new Event('input'));
           return texts('.student .name');
         };
         const found = [find('72'), find('nobody'), find('SON etudiant')];
         const student = texts('.student')[0];
         const views = shown('.student [data-view]').map((opener) => {
           opener.click();
           return texts('dialog')[0];
         });
         all('#close')[0].click();
         all('#attention button')[0].click();
         const opened = document.activeElement.textContent;
         const lead = all('main > *')[0].id;
         return {found, student, views, opened, lead, same: texts('#identical button'), images: all('img').length};",
    );
    assert_eq!(found["found"], json!([["Other (72)"], [], ["Étudiant Søn (71)"]]));
    assert_eq!(found["same"].as_array().unwrap().len(), 2);
    assert_eq!([&found["lead"], &found["images"]], [&json!("attention"), &json!(0)]);
    for (text, part) in [
        (&found["student"], "55/100"),
        (&found["student"], "judged 50/100"),
        (&found["student"], "Comment: _img src=x_"),
        (&found["views"][0], "WA 2"),
        (&found["views"][1], "echo 2 # _/script_"),
        (&found["opened"], "(73)"),
    ] {
        assert!(text.as_str().unwrap().contains(part), "{part}: {found}");
    }

    folder.casejudge(&[&grade[..], &["--filter", "1"]].concat()).exits(0);
    let page = folder.read("out/report.html");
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
        (page.matches("data-view=").count(), page.matches("queue is empty").count()),
        (20, 1)
    );
}
