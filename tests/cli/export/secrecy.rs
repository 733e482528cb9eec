//! Nothing that students receive holds anything of a hidden case or of the reference.

use std::fs::File;

use super::{MARKER, everything_in, export, with_secrets};
use crate::support::Folder;

/// Each copies its input to another place where the judge may pick it up.
const ECHOES: [&str; 5] = [
    "read -r line; echo \"x$line\"; echo \"x$line\" >&2",
    "read -r line; echo \"$line\" >&2; exit 3",
    "read -r line; echo \"$line\" >\"$line\"; echo \"$line\" >made; \"./$line\"",
    "read -r line; echo \"$line\" >&2; kill -SEGV $$",
    "read -r line; yes \"$line\" | head -c 100000",
];

#[test]
fn a_marker_in_every_secret_reaches_no_student() {
    let folder = Folder::new();
    let limits = "output_limit = '10KiB'\npoints = 5";
    with_secrets(&folder, "lab/plain", &format!("program = 'a.sh'\n{limits}"));
    let checked = format!("program = 'b.sh'\n{limits}\nchecker = 'check'\nprotocol = 'simple'");
    with_secrets(&folder, "lab/checked", &checked);
    folder.script("lab/checked/check", "head -n1 \"$@\" | tee /dev/stderr; cmp -s \"$2\" \"$3\"");
    folder.write("lab/plain/secret/1.after/made", format!("{MARKER} too\n"));
    folder.case(&format!("lab/plain/secret/{MARKER}"), format!("{MARKER}2\n"), MARKER);
    let mut sheet = "Identifier,Full name,Grade,Maximum Grade,Feedback comments\n".to_owned();
    for (id, body) in (1..).zip(ECHOES) {
        let own = format!("class/S{id}_{id}_assignsubmission_file");
        folder.script(&format!("{own}/a.sh"), body).script(&format!("{own}/b.sh"), body);
        sheet += &format!("Participant {id},S{id},,10,\n");
        let results = format!("received/gradescope-{id}.json");
        folder
            .write(&results, "")
            .casejudge(&["run", "lab", &own, "--gradescope", &results])
            .exits(1);
    }
    folder.write("sheet.csv", sheet);
    folder.casejudge(&["grade", "lab", "class", "--out=out", "--gradebook=sheet.csv"]).exits(0);
    export(&folder, "lab", "handout", "received/handout").exits(0);
    let zip = zip::ZipArchive::new(File::open(folder.path("out/upload/feedback.zip")).unwrap());
    zip.unwrap().extract(folder.path("received/zip")).unwrap();
    for name in ["feedback", "upload/marks.csv"] {
        std::fs::rename(
            folder.path("out").join(name),
            folder.path("received").join(name.replace('/', "-")),
        )
        .unwrap();
    }

    // The teacher sees the echoes of hidden cases, and students see those of visible ones.
    assert!(folder.read("out/results.json").contains(&format!("x{MARKER}")));
    for (name, sign) in [
        ("feedback", "x2"),
        ("zip", "x2"),
        ("gradescope-1.json", "x2"),
        ("upload-marks.csv", "Score: "),
        ("handout", "open/2.in"),
    ] {
        assert!(everything_in(&folder.path("received").join(name)).contains(sign), "{name}");
    }
    let received = everything_in(&folder.path("received"));
    assert!(!received.contains(MARKER), "{received}");
}
