use std::fs::{self, File, Permissions};
use std::io::Read;
use std::os::unix::fs::{FileTypeExt, OpenOptionsExt, PermissionsExt, symlink};
use std::os::unix::net::UnixListener;

use serde_json::json;

use super::{fixture, report, results, run, saved};
use crate::support::{Folder, Said, repository};

#[test]
fn format_1_opens_and_is_written_back_whole() {
    assert_eq!(report(&fixture(), &["--json", "-"]).exits(2).json(), fixture());
    let part = repository("tests/fixtures/format-1-part.json");
    Folder::new().casejudge(&["report", &part]).says("(part 2/2) was cut short by an interruption");
}

#[test]
fn verdicts_and_scores_come_from_the_cases() {
    let run = &report(&results("AC WA"), &["--json", "-"]).exits(1).json()["runs"][0];
    assert_eq!(
        [&run["verdict"], &run["passed"], &run["score"]],
        [&json!("WA"), &json!(1), &json!(50.0)]
    );
}

#[test]
fn results_open_as_powershell_saves_them_and_from_a_pipe() {
    let text = format!("\u{feff}{:#}\r\n", results("AC"));
    let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    Folder::new().casejudge_with_input(&["report", "-"], bytes).exits(0).says("1/1 passed");
}

#[test]
fn what_is_not_results_is_refused_by_name() {
    let mut generous = results("WA");
    generous["runs"][0]["cases"][0]["score"] = json!(7);
    for (text, cause) in [
        (r#"{"format": 2, "runs": {"new": "shape"}}"#, "upgrade casejudge"),
        (r#"{"format": 2, "runs": []}"#, "upgrade casejudge"),
        (r#"{"format": 1, "runs": []}"#, "no runs"),
        (r#"{"format": 1, "runs": [{"su"#, "cut short"),
        ("", "cut short"),
        ("<html>", "give a file that --json wrote"),
        (&generous.to_string(), "between 0 and 1"),
    ] {
        let said = Folder::new().write("r.json", text).casejudge(&["report", "r.json"]);
        said.exits(2).says("r.json").says(cause);
    }
}

#[test]
fn a_bad_path_is_refused_before_anything_is_written() {
    let folder = saved(&results("AC"));
    folder.write("old.xml", "old").write("sol.cpp", "int main() {}").write("dir/x", "");
    for (flags, cause) in [
        (&["--html", "absent/r.html"][..], "there is no folder absent"),
        (&["--html", "dir"], "it is a folder"),
        (&["--html", "dir/../old.xml"], "both write to"),
        (&["--html", "-", "--json", "/dev/stdout"], "both write to standard output"),
        (&["--html", "sol.cpp"], "would be lost"),
        (&["--html", "r.json"], "would replace the results"),
        (&["--baseline", "absent.json"], "absent.json"),
    ] {
        folder
            .casejudge(&[&["report", "r.json", "--junit", "old.xml"], flags].concat())
            .exits(2)
            .says(cause);
        assert_eq!(folder.read("old.xml"), "old");
        assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 4);
    }
}

#[test]
fn one_report_failing_spares_its_old_file_and_the_other_reports() {
    let folder = saved(&json!({"format": 1, "runs": [run("a", "AC"), run("b", "AC")]}));
    folder.write("g.json", "old");
    // A socket passes every check, and then cannot be opened.
    UnixListener::bind(folder.path("socket")).unwrap();
    let flags = ["--junit", "socket", "--markdown", "r.md", "--gradescope", "g.json"];
    let said = folder.casejudge(&[&["report", "r.json"], &flags[..]].concat());
    said.exits(2).says("cannot write socket").says("one program").says("1/1 passed");
    assert_eq!(folder.read("g.json"), "old");
    assert!(folder.read("r.md").contains("100%"));
}

#[test]
fn links_and_permissions_survive() {
    let folder = saved(&results("AC"));
    folder.write("real/old.md", "old");
    fs::set_permissions(folder.path("real/old.md"), Permissions::from_mode(0o640)).unwrap();
    symlink("real/old.md", folder.path("link")).unwrap();
    symlink("real/new.xml", folder.path("dangling")).unwrap();
    folder.casejudge(&["report", "r.json", "--markdown", "link", "--junit", "dangling"]).exits(0);
    assert!(folder.path("link").is_symlink() && folder.read("real/old.md").contains("100%"));
    assert!(folder.read("real/new.xml").contains("<testcase"));
    assert_eq!(fs::metadata(folder.path("link")).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn streams_are_written_into_not_replaced() {
    let folder = saved(&results("AC"));
    let fifo = folder.path("fifo");
    rustix::fs::mkfifoat(rustix::fs::CWD, &fifo, 0o600.into()).unwrap();
    let mut reader = File::options().read(true).custom_flags(libc::O_NONBLOCK).open(&fifo).unwrap();
    let log =
        File::options().append(true).open(folder.write("log", "before\n").path("log")).unwrap();
    let flags = ["--junit=fifo", "--markdown=/dev/stdout"];
    let said = Said::by(folder.command(&["report", "r.json"]).args(flags).stdout(log));
    assert!(said.exits(0).stderr.contains("1/1 passed"));
    assert!(folder.read("log").starts_with("before\n## casejudge"));
    let mut xml = String::new();
    reader.read_to_string(&mut xml).unwrap();
    assert!(xml.contains("</testsuites>") && fs::metadata(fifo).unwrap().file_type().is_fifo());
}

#[test]
fn cases_and_sources_are_never_replaced_but_reports_are() {
    let folder = saved(&results("AC"));
    let report = |flag, name| folder.casejudge(&["report", "r.json", flag, name]);
    let cases = ["s/1.out", "s/01", "s/01.a", "s/output1.txt", "s/in/a.txt", "s/x.out.1"];
    for name in cases.into_iter().chain(["sol.mjs", "sol.hs", "problem.yaml"]) {
        folder.write(name, "mine");
        report("--json", name).exits(2).says("would be lost");
        assert_eq!(folder.read(name), "mine");
    }
    folder.write("s/empty.out", "").write("tmp.Xy3kP", "");
    report("--json", "s/empty.out").exits(2);
    report("--json", "tmp.Xy3kP").exits(0);
    for flag in ["--json", "--junit", "--markdown", "--html", "--gradescope", "--json"] {
        report(flag, "results.out").exits(0);
    }
}
