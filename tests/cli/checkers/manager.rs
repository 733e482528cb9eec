//! A manager that talks to several processes of a program.

use crate::support::{Folder, Said};

/// It hands the first process the input, and the second what the first made of it. It opens the
/// FIFOs in another order than it is given them.
const MANAGER: &str = "read n; exec 6> $4 5< $3 4> $2 3< $1
echo $n >&4; read code <&3 || { echo 0; exit; }
echo $code >&6; read back <&5; [ \"$back\" = $n ] && echo 1 || echo 0";

/// The program gets its index as `$1`, and talks on its standard streams.
fn manage(manager: &str, program: &str, fifo_arguments: bool, flags: &[&str]) -> Said {
    let folder = Folder::new();
    let settings = "interactor = '../manager'\nprotocol = 'cms'\n[manager]\nprocesses = 2";
    folder.write("s/1.in", "21\n").script("manager", manager);
    folder.write("s/problem.toml", format!("{settings}\nfifo_arguments = {fifo_arguments}"));
    let stub =
        if fifo_arguments { "echo not for the manager; exec > $2 < $1; shift 2" } else { "" };
    folder.script("program", &format!("{stub}\n{program}"));
    folder.judge(&[&["s", "program"], flags].concat())
}

#[test]
fn whichever_process_fails_first_gives_the_verdict() {
    for fifos in [false, true] {
        let judge = |first: &str, second: &str| {
            let program = format!("read n; if [ $1 = 0 ]; then {first}; else {second}; fi");
            manage(MANAGER, &program, fifos, &["-t", "0.5"])
        };
        let (encode, decode) = ("echo $((n + 1))", "echo $((n - 1))");
        judge(encode, decode).exits(0).gives("AC");
        judge(encode, "echo $n").gives("WA").says("0> 22").says("1< 22");
        judge("exit 3", "sleep 9").gives("RE").says("code 3");
        judge(encode, "exit 4").gives("RE").says("code 4");
        judge(&format!("{encode}; sleep 1; exit 5"), "echo 0; sleep 9").gives("WA");
        judge(&format!("{encode}; exit 5"), decode).gives("RE").says("code 5");
        judge(encode, "sleep 9").gives("TLE");
        // Each has a folder of its own.
        judge("echo $n > note; echo 0", "cat note || echo 0").gives("WA");
    }
}

#[test]
fn a_fifo_that_is_opened_late_has_not_ended() {
    manage(&format!("sleep 0.2; {MANAGER}"), "read n; echo $n", true, &[]).gives("AC");
}

#[test]
fn the_processes_share_the_time_limit() {
    // Each computes for 0.6 s, by the kernel's count of hundredths.
    let burn = "while read -r _ _ _ _ _ _ _ _ _ _ _ _ _ user system _ < /proc/$$/stat \
                && [ $((user + system)) -lt 60 ]; do :; done";
    let program = format!("read n; {burn}; echo $n");
    manage(MANAGER, &program, false, &["-t", "1", "--wall-limit", "60", "--no-sandbox"])
        .gives("TLE");
    manage(MANAGER, &program, false, &["-t", "9", "--no-sandbox"]).gives("AC");
}

#[test]
fn a_broken_manager_is_the_judges_error_and_a_lost_fifo_is_not() {
    manage("exit 1", "read n", true, &[]).gives("JE");
    manage(MANAGER, "rm fifo-*; exit 0", true, &[]).gives("WA");
}
