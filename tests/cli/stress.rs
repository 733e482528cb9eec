//! `casejudge stress`

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::{Folder, Said, has, repository};

/// `n`, then `n` numbers. Every fourth seed repeats one of them.
const GENERATOR: &str = r#"n=$((${N:-40} - $1 % 7)); echo $n
awk -v n=$n -v seed=$1 'BEGIN { for (i = 1; i <= n; i++)
    printf "%d%s", seed + 13 * (seed % 4 == 0 && i == n - 5 ? 7 : i), i < n ? " " : "\n" }'"#;
const VALIDATOR: &str = r#"read n; read -r line; read more && exit 1; set -- $line
[ "$n" = $# ] && [ $# -ge 1 ] || { echo the count is wrong >&2; exit 1; }"#;
const COUNTS_DISTINCT: &str = "read n; tr ' ' '\\n' | sort -u | wc -l";
const COUNTS_ALL: &str = "read n; echo $n";
const HELPERS: [&str; 6] = ["--generator", "gen", "--reference", "ref", "--seed", "1"];
const SAVED: &str = "casejudge-found/s-seed-4";

fn arrays() -> Folder {
    let folder = Folder::new();
    fs::create_dir(folder.path("s")).unwrap();
    folder.script("gen", GENERATOR).script("valid", VALIDATOR);
    folder.script("ref", COUNTS_DISTINCT).script("sol", COUNTS_ALL);
    folder
}

fn stress(folder: &Folder, flags: &[&str]) -> Said {
    folder.casejudge(&[&["stress", "s", "sol"], &HELPERS[..], flags].concat())
}

/// Runs the command that was printed.
fn rerun(folder: &Folder, said: &Said) -> Said {
    let line = said.stdout.lines().find_map(|line| line.trim().strip_prefix("casejudge run "));
    let words = shlex::split(line.expect("a command is printed")).unwrap();
    folder.judge(&Vec::from_iter(words.iter().map(String::as_str)))
}

#[test]
fn a_thousand_numbers_shrink_to_two() {
    let folder = arrays();
    folder.script("gen", &format!("N=1004\n{GENERATOR}"));
    let said = stress(&folder, &["--validator", "valid"]);
    said.exits(1).says("WA in run 4, on seed 4").says("Shrunk from");
    assert_eq!(folder.read(&format!("{SAVED}.in")), "2\n0 0\n");
    assert_eq!(folder.read(&format!("{SAVED}.out")).trim(), "1");
    rerun(&folder, &said).gives("WA");
}

#[test]
fn without_a_validator_the_smallest_generated_input_is_kept() {
    let folder = arrays();
    for jobs in ["1", "6"] {
        stress(&folder, &["--runs", "30", "-j", jobs])
            .exits(1)
            .says("smallest failing input of 30 generated")
            .says("from seed 20")
            .says("there is no validator");
        assert!(folder.read(&format!("{SAVED}.in")).starts_with("34\n33 46 "));
    }
    assert_eq!(fs::read_dir(folder.path("casejudge-found")).unwrap().count(), 2);
}

#[test]
fn wrong_programs_shrink_to_tiny_boards_at_any_number_of_jobs() {
    if !has("gcc") || !has("g++") {
        return;
    }
    for (puzzle, program, most_cells) in
        [("marbles", "both_fall.cpp", 20), ("flood", "water_enters_den.c", 8)]
    {
        let suite = repository(&format!("cases/{puzzle}"));
        let program = format!("{suite}/submissions/wrong_answer/{program}");
        let boards = ["1", "4"].map(|jobs| {
            let folder = Folder::new();
            let said = folder.casejudge(&["stress", &suite, &program, "--seed", "5", "-j", jobs]);
            said.exits(1).says("explanation:");
            rerun(&folder, &said).gives("WA");
            let saved = said.stdout.lines().find_map(|line| line.strip_prefix("Saved ")).unwrap();
            folder.read(saved.split(' ').next().unwrap())
        });
        assert_eq!(boards[0], boards[1]);
        assert!(boards[0].lines().skip(1).map(str::len).sum::<usize>() <= most_cells, "{boards:?}");
    }
}

#[test]
fn a_right_program_survives() {
    let (folder, suite) = (Folder::new(), repository("cases/flood"));
    let stress =
        |flags: &[&str]| folder.casejudge(&[&["stress", &suite, "builtin:flood"], flags].concat());
    stress(&["--runs", "300"]).exits(0).says("from --seed ").says("No failure in 300 runs");
    stress(&["--search-time", "1ms"]).exits(0).says("No failure in ");
    stress(&["--seed", &u64::MAX.to_string(), "--runs", "3"]).exits(0);
    stress(&["--case", "edge/widest"]).exits(0).says("nothing to shrink");
    assert!(!folder.path("casejudge-found").exists());
}

#[test]
fn a_failing_helper_is_never_the_programs_fault() {
    for (helper, body, words) in [
        ("gen", "echo oops >&2; exit 3", "seed 1: the generator gen exited with code 3\n  | oops"),
        ("gen", "echo 2; echo 1", "seed 1: the generator made an invalid input"),
        ("gen", "sleep 9", "the generator gen was idle"),
        ("ref", "kill -SEGV $$", "seed 1: the reference ref crashed"),
    ] {
        let folder = arrays();
        let flags = ["--validator", "valid", "--checker-time-limit", "200ms"];
        stress(folder.script(helper, body), &flags).exits(2).says(words);
        assert!(!folder.path("casejudge-found").exists());
    }
    let folder = arrays();
    stress(folder.script("check", "exit 9"), &["--checker", "check", "--protocol", "testlib"])
        .exits(2)
        .says("the checker");
    stress(folder.script("gen", "echo 1; echo 1"), &["--runs", "3"])
        .exits(0)
        .says("the same input");
}

#[test]
fn what_is_missing_is_named() {
    let folder = arrays();
    let stress = |flags: &[&str]| folder.casejudge(&[&["stress", "s", "sol"], flags].concat());
    stress(&[]).exits(2).says("pass --generator");
    stress(&["--generator", "gen"]).exits(2).says("pass --reference");
    stress(&["--generator", "builtin:flood", "--reference", "ref"]).exits(2).says("is a solver");
    stress(&["--case", "7"]).exits(2).says("7 is no case of the suite s");
    stress(&["--case", "gen", "--reference", "ref"]).exits(2).says("needs a validator");
    stress(&["--save", "sol/x"]).exits(2).says("not a folder");
    folder.casejudge(&["stress", &repository("cases"), "sol"]).exits(2).says("takes one suite");
    if has("gcc") {
        folder.write("bad.c", "int main( {");
        folder
            .casejudge(&["stress", &repository("cases/flood"), "bad.c"])
            .exits(1)
            .says("CE bad.c");
    }
}

#[test]
fn a_case_is_shrunk_to_the_same_kind_of_failure() {
    let folder = arrays();
    folder.script("sol", "read n; [ $n -ge 3 ] && exit 1; echo 0");
    folder.case("s/big", "6\n10 20 30 40 50 60\n", "6\n").write("other.txt", "4\n9 8 7 6\n");
    folder.write("s/problem.toml", "reference = '../ref'\nvalidator = '../valid'");
    for (case, saved) in [("big", "s-big-shrunk"), ("other.txt", "s-other-shrunk")] {
        folder.casejudge(&["stress", "s", "-c", "sh sol", "--case", case]).exits(1).says("RE");
        assert_eq!(folder.read(&format!("casejudge-found/{saved}.in")), "3\n0 0 0\n");
    }
}

#[test]
fn the_saved_case_is_judged_as_the_suite_is_and_overwrites_nothing() {
    let folder = arrays();
    folder.script("s/check", "[ \"$(cat $2)\" -eq \"$(($(cat $3) + 100))\" ]");
    folder
        .write("s/problem.toml", "checker = 'check'\nprotocol = 'testlib'\ninput_file = 'in.txt'");
    folder.script("ref", &format!("exec <in.txt; {COUNTS_DISTINCT}"));
    folder.write(format!("{SAVED}.out"), "mine");
    for (save, saved) in [("casejudge-found", "s-seed-4-2.in"), ("s/found", "s-seed-4.in")] {
        folder.script("sol", "read n <in.txt; echo $((n + 100))");
        let said = stress(&folder, &["--runs", "4", "--save", save]);
        said.exits(1).says(&format!("Saved {save}/{saved}"));
        rerun(&folder, &said).gives("WA");
        folder.script("sol", &format!("exec <in.txt; echo $(($({COUNTS_DISTINCT}) + 100))"));
        rerun(&folder, &said).gives("AC");
    }
    assert_eq!(folder.read(&format!("{SAVED}.out")), "mine");
}

#[test]
fn a_package_brings_its_validator_reference_and_flags() {
    let folder = arrays();
    folder.write("s/problem.yaml", "validator_flags: float_absolute_tolerance 0.5");
    folder.write("s/data/secret/1.in", "1\n1\n").write("s/data/secret/1.ans", "1\n");
    folder.script("s/input_validators/v", &format!("{VALIDATOR}\nexit 42"));
    folder.script("s/submissions/accepted/a", COUNTS_DISTINCT).script("sol", "read n; echo $n.1");
    let said = folder.casejudge(&["stress", "s", "sol", "--generator", "gen", "--seed", "1"]);
    said.exits(1).says("against the reference a").says("in run 4");
    assert_eq!(folder.read(&format!("{SAVED}.in")), "2\n0 0\n");
    folder.script("sol", "echo 1.2");
    rerun(&folder, &said).gives("AC");
}

#[test]
fn an_interactor_needs_no_reference() {
    let folder = arrays();
    folder.script("gen", "echo $(($1 * 10))").script("valid", "read n && [ $n -ge 0 ]");
    folder.script("talk", "read n <$1; echo $n; read reply; [ $reply = $n ]");
    folder.script("sol", "read n; [ $n -ge 37 ] && n=0; echo $n");
    let flags = ["--interactor", "talk", "--protocol", "testlib", "--validator", "valid"];
    let said = stress(&folder, &flags);
    said.exits(1).says("against the interactor").says("transcript");
    assert_eq!(folder.read(&format!("{SAVED}.in")), "37\n");
    rerun(&folder, &said).gives("WA");
}

#[test]
fn a_checker_after_an_interactor_gets_what_that_wrote_for_the_reference() {
    let folder = arrays();
    folder.script("gen", "echo $(($1 * 10))").script("valid", "read n && [ $n -ge 0 ]");
    folder.script("talk", "read n <$1; echo $n; read reply; echo $reply >$2");
    folder.script("check", "cmp -s $2 $3").script("ref", "read n; echo $n");
    folder.script("sol", "read n; [ $n -ge 37 ] && n=0; echo $n");
    let flags = ["--interactor=talk", "--checker=check", "--protocol=testlib", "--validator=valid"];
    stress(&folder, &flags).exits(1).says("against the reference");
    assert_eq!(folder.read(&format!("{SAVED}.out")), "37\n");
}

#[test]
fn slow_shrinking_is_cut_short() {
    let folder = arrays();
    folder.script("sol", "sleep 9");
    let flags = ["--validator", "valid", "--wall-limit", "200ms", "--shrink-time", "1ms"];
    stress(&folder, &flags).exits(1).says("TLE in run 1").says("cut short").says("Saved");
}

#[test]
fn a_reference_that_fails_on_a_candidate_only_loses_that_candidate() {
    let folder = arrays();
    folder.script("ref", "read n; [ $n -ge 3 ] && tr ' ' '\\n' | sort -u | wc -l");
    stress(&folder, &["--validator", "valid"]).exits(1).says("could not be judged");
    assert_eq!(folder.read(&format!("{SAVED}.in")), "3\n0 0 0\n");
}

#[test]
fn an_interrupt_saves_the_best_so_far() {
    let folder = arrays();
    // Unconfined, the validator can say through a FIFO that shrinking has begun.
    assert!(
        std::process::Command::new("mkfifo").arg(folder.path("fifo")).status().unwrap().success()
    );
    let fifo = fs::File::options().read(true).write(true).open(folder.path("fifo")).unwrap();
    let stall = format!("echo >'{}'; sleep 9", folder.path("fifo").display());
    folder.script("valid", &format!("read n; [ $n -ge 30 ] || {{ {stall}; }}"));
    let flags = ["--validator", "valid", "--no-sandbox", "--shrink-time", "5"];
    let mut command = folder.command(&[&["stress", "s", "sol"], &HELPERS[..], &flags].concat());
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let (sender, stalled) = std::sync::mpsc::channel();
    std::thread::spawn(move || sender.send(BufReader::new(fifo).lines().next()));
    let _ = stalled.recv_timeout(std::time::Duration::from_secs(30));
    let pid = rustix::process::Pid::from_child(&child);
    rustix::process::kill_process(pid, rustix::process::Signal::INT).unwrap();
    Said::from(child.wait_with_output().unwrap()).exits(130).says("smallest input so far");
    assert!(folder.read(&format!("{SAVED}.in")).starts_with("36\n"));
}
