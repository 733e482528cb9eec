//! Time spent waiting for a core is the machine's.

use std::process::{Child, Command};

use crate::support::{BINARY, Folder, Said, has};

/// Busy loops on the one core that the judge gets. Each also ends by itself.
struct Load(Vec<Child>);

impl Drop for Load {
    fn drop(&mut self) {
        for child in &mut self.0 {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}

/// It works for as many milliseconds of CPU time as its input says, and then sleeps for as many.
const WORK: &str = "#include <stdio.h>\n#include <time.h>\n#include <unistd.h>\n\
    int main() { int busy, idle; scanf(\"%d%d\", &busy, &idle); \
    while (clock() < busy * 1000L); usleep(idle * 1000); }";

#[test]
fn a_busy_machine_costs_a_program_no_wall_time() {
    if !has("taskset") {
        return;
    }
    let folder = Folder::new();
    folder.case("t/1", "400 0", "").case("t/2", "0 9000", "").write("p.c", WORK);
    folder.judge(&["t", "p.c", "--filter", "1"]).gives("AC");
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let cores = status.lines().find_map(|line| line.strip_prefix("Cpus_allowed_list:")).unwrap();
    let core = cores.trim().split(['-', ',']).next().unwrap();
    // Each has a session of its own, as the program has, since the kernel may share a core by sessions.
    let spin = |_| {
        let line = "while ((SECONDS < 30)); do :; done";
        Command::new("taskset").args(["-c", core, "setsid", "bash", "-c", line]).spawn().unwrap()
    };
    let _load = Load((0..5).map(spin).collect());
    let plain = folder.command(&[]);
    let mut judge = Command::new("taskset");
    judge.args([
        "-c",
        core,
        BINARY,
        "run",
        "t",
        "p.c",
        "--wall-limit",
        "1",
        "--no-diagnose",
        "--json",
        "-",
    ]);
    judge
        .current_dir(folder.path(""))
        .envs(plain.get_envs().filter_map(|(name, value)| Some((name, value?))));
    Said::by(&mut judge).gives("AC TLE").says("was idle");
}
