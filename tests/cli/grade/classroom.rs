//! GitHub Classroom's repositories and roster.

use std::process::Command;

use super::{HALF, RIGHT, course, grade, rows};
use crate::support::{Folder, Said, has};

const ROSTER: &str = "\"identifier\",\"github_username\",\"github_id\",\"name\"\n\
                      \"1001\",\"Kim\",\"1\",\"Student One\"\n\"1002\",\"a-kim\",\"2\",\"\"\n\"1003\",\"\",\"\",\"\"\n";

fn git(folder: &Folder, repository: &str, day: u8, arguments: &[&str]) {
    let mut command = Command::new("git");
    command.args(["-c", "user.name=S", "-c", "user.email=s@example.org"]).args(arguments);
    command
        .env("GIT_CONFIG_GLOBAL", "/dev/null")
        .env_remove("GIT_DIR")
        .env_remove("GIT_INDEX_FILE");
    command.env("GIT_COMMITTER_DATE", format!("2026-03-{day:02}T08:00:00+09:00"));
    Said::by(command.current_dir(folder.path(format!("class/{repository}")))).exits(0);
}

fn repository(folder: &Folder, name: &str, program: &str, day: u8) {
    folder.write(format!("class/{name}/sol.sh"), program);
    git(folder, name, day, &["init", "-q"]);
    git(folder, name, day, &["add", "."]);
    git(folder, name, day, &["commit", "-qm", "Solve it"]);
}

#[test]
fn repositories_are_joined_to_the_roster_and_nothing_of_theirs_runs() {
    if !has("git") {
        return;
    }
    let folder = course();
    repository(&folder, "lab-1-kim", RIGHT, 3);
    repository(&folder, "lab-1-a-kim", HALF, 4);
    repository(&folder, "lab-1-guest", HALF, 1);
    let hook = folder.path("hook").display().to_string();
    folder.script("hook", &format!("touch {}", folder.path("ran").display()));
    for setting in ["core.fsmonitor", "core.pager", "gpg.program"] {
        git(&folder, "lab-1-kim", 1, &["config", setting, &hook]);
    }
    let flags = ["--due", "2026-03-02T23:00Z", "--late-penalty", "10", "--roster", "roster.csv"];
    grade(folder.write("roster.csv", ROSTER), &flags[..4]).exits(0).says("GitHub Classroom");
    assert_eq!(rows(&folder, "id|score"), ["a-kim|45", "guest|50", "kim|100"]);
    folder.write("adjust.csv", "id,add,score\nkim,1,\n1003,,7");
    let said = grade(&folder, &[&flags[..], &["--adjust", "adjust.csv"]].concat());
    said.exits(0).says("lab-1-guest is nobody's").says("0 to judge");
    let mut found = rows(&folder, "id|student|score");
    found.sort();
    assert_eq!(found, ["1001|Student One|101", "1002|a-kim|45", "1003|1003|7", "guest|guest|50"]);
    assert!(!folder.path("ran").exists());
}

#[test]
fn the_last_commit_is_found_however_it_is_stored() {
    if !has("git") {
        return;
    }
    let folder = course();
    repository(&folder, "a", RIGHT, 1);
    // Commits with long messages that are alike are packed as deltas of each other.
    let message = String::from_iter((0..300).map(|number| format!("{number} ")));
    for day in 2..=6 {
        git(
            &folder,
            "a",
            day,
            &["commit", "--allow-empty", "-qm", &message[..900 - usize::from(day)]],
        );
    }
    let days_late = || {
        grade(&folder, &["--due", "2026-03-01 23:00 UTC"]).exits(0);
        rows(&folder, "days_late").remove(0)
    };
    assert_eq!(days_late(), "4");
    git(&folder, "a", 1, &["gc", "-q"]);
    assert_eq!(days_late(), "4");
    git(&folder, "a", 1, &["-c", "repack.useDeltaBaseOffset=false", "repack", "-qadf"]);
    git(&folder, "a", 1, &["checkout", "-q", "HEAD~"]);
    assert_eq!(days_late(), "3");
    folder.write("class/a/.git/HEAD", "ref: ../../../roster.csv");
    assert_eq!(days_late(), "");
}

#[test]
fn a_teams_repository_counts_for_each_member_and_a_wrong_roster_is_refused() {
    let folder = course();
    folder.write("class/lab-the-team/sol.sh", RIGHT).write("class/lab-solo/sol.sh", HALF);
    let with =
        |roster: &str| grade(folder.write("roster.csv", roster), &["--roster", "roster.csv"]);
    with("identifier,github_username,group_name\n1,a,The Team\n2,b,The Team\n3,c,solo\n4,d,\n")
        .exits(0)
        .says("no repository (1):\n  d (4)");
    assert_eq!(rows(&folder, "id|score"), ["1|100", "2|100", "3|50"]);
    assert!(!folder.read("out/report.html").contains("Identical submissions"));
    with(ROSTER).exits(2).says("no login in --roster");
    with("identifier,login\n1,solo").exits(2).says("no column github_username");
    with("identifier,github_username\n1,solo\n2,Solo").exits(2).says("both have the login");
}

#[test]
fn a_roster_that_a_spreadsheet_has_saved_still_joins_or_is_refused() {
    let folder = course();
    folder.write("class/lab-a/sol.sh", RIGHT).write("class/lab-b/sol.sh", HALF);
    folder.write("sheet.csv", "id,mark\n20260001,\n20260002,\n");
    let flags = ["--gradebook=sheet.csv", "--gradebook-column=mark", "--gradebook-max=10"];
    let with = |rows: &str| {
        folder.write("roster.csv", format!("identifier;github_username;name\n{rows}"));
        grade(&folder, &[&flags[..], &["--roster=roster.csv"]].concat())
    };
    with("20,260,001;a;Student\u{a0}One\n20\u{a0}260\u{a0}002;b;Two\n").exits(0);
    assert_eq!(rows(&folder, "student"), ["Student One", "Two"]);
    assert_eq!(folder.read("out/gradebook.csv"), "id,mark\n20260001,10\n20260002,5\n");
    with("2,026E+07;a;One\n2,026E+07;b;Two\n").exits(2).says("has rounded the identifier");
}

#[test]
fn every_row_counts_for_one_who_is_marked_by_hand_alone() {
    let folder = course();
    folder.write("class/lab-kim/sol.sh", RIGHT).write("roster.csv", ROSTER);
    folder.write("adjust.csv", "id,add,score,comment\n1003,2,,oral exam\n1003,,7,\n1002,1,,\n");
    grade(&folder, &["--roster=roster.csv", "--adjust=adjust.csv"]).exits(0);
    assert_eq!(rows(&folder, "id|score|comment"), ["1001|100|", "1003|9|oral exam"]);
}

#[test]
fn classroom_50s_scores_name_the_students_and_their_groups() {
    let folder = course();
    folder.write("class/cs-sum-a-kim/sol.sh", RIGHT).write("class/cs-sum-a-lee/sol.sh", HALF);
    folder.write("class/cs-sum-a-kim/results.json", "[]");
    let review = "https://github.com/org/cs-sum-a-kim/compare/1...2";
    let scores = format!(
        "username,first_name,last_name,email,section,score,review_url\n\
         a-kim,Student,One,,,1,{review}\na-kim,Student,One,,,0,{review}\n\
         a-lee,,,,,1,{review}\nmate,Student,Three,,,1,{review}\nidle,Student,Four,,,,\n"
    );
    let said = grade(folder.write("class/scores.csv", scores), &["--strict"]);
    said.exits(0).says("no repository (1):\n  Student Four (idle)");
    let expected = ["a-lee|a-lee|50", "Student One|a-kim|100", "Student Three|mate|100"];
    assert_eq!(rows(&folder, "student|id|score"), expected);

    let roster = "username,first_name,last_name,email,section,github_id,role\n\
                  A-Kim,K,One,,,1,student\na-lee,L,Two,,,2,student\nmate,M,Three,,,3,\n\
                  head,H,Five,,,5,teacher\n,I,Six,six@example.org,,,student\n";
    let said = folder.write("roster.csv", roster).casejudge(&[
        "grade",
        "cases",
        "class",
        "--out=again",
        "--roster=roster.csv",
    ]);
    said.exits(0).says("3 marks").says("no repository (1):\n  I Six");
}

#[test]
fn a_team_member_without_an_identifier_has_a_mark() {
    let folder = course();
    folder.write("class/lab-team/sol.sh", RIGHT);
    folder.write("roster.csv", "identifier,github_username,group_name\n1,a,Team\n,b,Team\n");
    grade(&folder, &["--roster=roster.csv"]).exits(0);
    assert_eq!(rows(&folder, "id|score"), ["1|100", "b|100"]);
}

#[test]
fn tests_that_read_the_history_get_it_without_gits_settings() {
    if !has("git") {
        return;
    }
    let folder = course();
    let tests = r#"{"tests": [{"run": "test $(git log --oneline | wc -l) -gt 1", "points": 1},
                              {"run": "! grep -r 777001 .git", "points": 2}]}"#;
    folder.write("tests/.github/classroom/autograding.json", tests);
    repository(&folder, "lab-a", RIGHT, 1);
    git(&folder, "lab-a", 2, &["commit", "--allow-empty", "-qm", "Again"]);
    git(&folder, "lab-a", 2, &["remote", "add", "origin", "https://777001@example.org/a"]);
    git(&folder, "lab-a", 2, &["gc", "-q"]);
    repository(&folder, "lab-b", RIGHT, 1);
    folder.write("class/lab-c/sol.sh", RIGHT);
    folder
        .casejudge(&["grade", "tests", "class", "--out=out"])
        .says("git history, and it has none");
    assert_eq!(rows(&folder, "id|score"), ["a|3", "b|2", "c|"]);
}
