use std::process::Command;

use serde_json::{Value, json};

use super::escaping::hostile;
use super::{fixture, report, run};
use crate::support::{Folder, Said, has};

/// Opens the page in Chromium and gives what the JavaScript in `probe` returns.
fn in_browser(results: &Value, probe: &str) -> Value {
    let page = report(results, &["--html", "-"]).stdout;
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
