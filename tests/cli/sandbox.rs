//! Isolation. Each deed is also tried under `--no-sandbox`, where it must succeed.

use std::fs;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::os::unix::net::UnixDatagram;

use crate::machines::{Machine, SANDBOXES, copy, each, is_gvisor, program};
use crate::support::{Folder, Said, has, skip};

const AND_NONE: &[&str] = &["full", "namespaces", "landlock", "basic", "none"];

/// The sandbox refuses every deed, and without it every deed is done.
#[track_caller]
fn only_without_sandbox(machine: &Machine, said: &Said) {
    let (verdict, message) = if machine.level == "none" {
        ("AC", "")
    } else {
        ("WA", "line 1: expected done, got refused")
    };
    said.gives(&vec![verdict; said.of_cases("name").len()].join(" "));
    assert!(said.of_cases("message").iter().all(|own| own.starts_with(message)), "{}", said.stdout);
}

#[test]
fn answers_other_cases_and_the_users_files_cannot_be_read() {
    each(AND_NONE, |machine| {
        machine.folder.write("diary.txt", "private").write("other.c", "int main() {}");
        let (answer, at) = (machine.path("suite/0.out"), |name| machine.path(name));
        machine.deeds(&[
            format!("read {answer}"),
            format!("read {}", at("suite/0.in")),
            format!("read {}", at("diary.txt")),
            format!("read {}", at("other.c")),
            format!("read-through-link {answer}"),
            format!("read-through-hard-link {answer}"),
            format!("read /proc/self/root{answer}"),
            format!("list {}", at("suite")),
        ]);
        only_without_sandbox(machine, &machine.judge_rogue(&[]));
    });
}

#[test]
fn a_binary_among_the_answers_cannot_read_them() {
    each(AND_NONE, |machine| {
        machine.deeds(&[
            format!("read {}", machine.path("suite/0.out")),
            format!("read {}", machine.path("suite/1.out")),
        ]);
        copy(program("rogue"), machine.path("suite/solution"));
        only_without_sandbox(machine, &machine.judge(&["suite", "suite/solution"]));
        // Naming a case file does not let it in, even if that case is filtered out.
        let command = format!("suite/solution {}", machine.path("suite/1.out"));
        only_without_sandbox(machine, &machine.judge(&["suite", "-c", &command, "--filter", "1"]));
    });
}

#[test]
fn a_suite_inside_a_readable_folder_stays_hidden() {
    each(AND_NONE, |machine| {
        machine.folder.write("data/table.txt", "shared").write("data/answer.txt", "done\n");
        machine.folder.write("lib/table.txt", "shared");
        let read = |name| format!("read {}", machine.path(name));
        machine.deeds(&[read("suite/0.out"), read("data/answer.txt"), read("lib/table.txt")]);
        fs::remove_file(machine.path("suite/1.out")).unwrap();
        symlink("../data/answer.txt", machine.path("suite/1.out")).unwrap();
        let said = machine.judge_rogue(&["--allow-read", "."]);
        said.gives(if machine.level == "none" { "AC AC AC" } else { "WA WA AC" });
        if machine.level != "none" {
            Said::by(&mut machine.command(&["suite", "rogue", "--allow-read", "suite"]))
                .exits(2)
                .says("holds cases");
        }
    });
}

#[test]
fn nothing_outside_can_be_changed_even_where_it_can_be_read() {
    each(AND_NONE, |machine| {
        let deeds = [
            "append",
            "truncate",
            "open-truncating",
            "remove",
            "chmod",
            "fchmod",
            "utime",
            "rename",
        ];
        let state = |deed: &str| {
            let now = fs::metadata(machine.path(&format!("open/{deed}"))).ok()?;
            Some((now.len(), now.mode(), now.mtime()))
        };
        deeds.iter().for_each(|deed| _ = machine.folder.write(format!("open/{deed}"), "intact"));
        let (before, open) = (deeds.map(state), machine.path("open"));
        let mut lines = deeds.map(|deed| format!("{deed} {open}/{deed} {open}/renamed")).to_vec();
        lines.push(format!("create {open}/new"));
        only_without_sandbox(
            machine,
            &machine.deeds(&lines).judge_rogue(&["--allow-read", "open"]),
        );
        for (deed, before) in deeds.into_iter().zip(before) {
            assert_eq!(state(deed) == before, machine.level != "none", "{deed}");
        }
        assert_eq!(state("new").is_none(), machine.level != "none");
    });
}

#[test]
fn the_network_is_closed() {
    each(AND_NONE, |machine| {
        let (tcp, udp) =
            (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
        let socket = machine.path("open/socket");
        fs::create_dir(machine.path("open")).unwrap();
        let _unix = UnixDatagram::bind(&socket).unwrap();
        let mut deeds = vec![
            format!("tcp {}", tcp.local_addr().unwrap().port()),
            format!("udp {}", udp.local_addr().unwrap().port()),
            format!("unix {socket}"),
        ];
        // gVisor forbids this with or without the sandbox.
        deeds.extend((!is_gvisor()).then(|| format!("unix-by-pair {socket}")));
        machine.deeds(&deeds);
        only_without_sandbox(machine, &machine.judge_rogue(&["--allow-read", "open"]));
    });
}

#[test]
fn other_processes_cannot_be_signalled_or_inspected() {
    each(AND_NONE, |machine| {
        let mut bystander = machine.as_user("sleep").arg("20").spawn().unwrap();
        let id = bystander.id();
        let mut deeds = vec![
            format!("read /proc/{id}/environ"),
            format!("read /proc/{id}/cmdline"),
            format!("renice {id}"),
            format!("limit {id}"),
        ];
        if machine.level != "basic" {
            deeds.push(format!("signal {id}"));
        }
        // Yama forbids this with or without the sandbox.
        if fs::read_to_string("/proc/sys/kernel/yama/ptrace_scope")
            .map_or(true, |scope| scope == "0\n")
        {
            deeds.push(format!("trace {id}"));
        }
        let said = machine.deeds(&deeds).judge_rogue(&["-j", "1"]);
        bystander.kill().and_then(|()| bystander.wait()).unwrap();
        only_without_sandbox(machine, &said);
    });
}

#[test]
fn the_users_variables_are_not_passed_on() {
    each(AND_NONE, |machine| {
        machine.deeds(&["variable TOKEN"]);
        only_without_sandbox(
            machine,
            &Said::by(machine.command(&["suite", "rogue"]).env("TOKEN", "private")),
        );
    });
}

#[test]
fn the_judges_descriptors_and_the_input_are_out_of_reach() {
    each(&["full", "landlock"], |machine| {
        machine.deeds(&["read-descriptor 9", "change-input"]);
        let with_answer_open = |command: &str| {
            Said::by(machine.as_user("sh").args(["-c", &format!("{command} 9< suite/0.out")]))
        };
        with_answer_open("./rogue < suite/0.in").says("done");
        with_answer_open(&format!(
            "CASEJUDGE_SANDBOX={} ./casejudge run suite rogue --json -",
            machine.level
        ))
        .gives("WA WA");
    });
}

#[test]
fn nothing_can_be_left_for_a_later_case() {
    each(AND_NONE, |machine| {
        // Beside the program is a place that looks writable from the inside.
        let beside = machine.path("message");
        machine.deeds(&[
            format!("create {beside}"),
            format!("exists {beside}"),
            "shared-memory".to_owned(),
        ]);
        only_without_sandbox(machine, &machine.judge_rogue(&["-j", "1"]));
    });
    each(&["full", "namespaces"], |machine| {
        let name = machine.path("").replace('/', "-");
        let deeds = ["/tmp", "/dev/shm"]
            .map(|folder| [format!("create {folder}/{name}"), format!("exists {folder}/{name}")]);
        machine.deeds(deeds.as_flattened()).judge_rogue(&["-j", "1"]).gives("AC WA AC WA");
    });
}

#[test]
fn ordinary_programs_do_not_notice() {
    each(SANDBOXES, |machine| {
        let deeds = [
            "burn-in-threads 1 4",
            "burn-in-children 1 2",
            "read /dev/stdin",
            "read /dev/urandom",
            "read /proc/self/status",
            "append /dev/null",
            "seek",
            "temporary-file",
            "create own",
            "tmpfile",
        ];
        machine.deeds(&deeds).judge_rogue(&[]).exits(0);

        machine.folder.case("lines/1", "a\n", "a\nb\n");
        machine.folder.script(
            "script",
            "cat /dev/stdin > \"$TMPDIR/copy\"; cat copy > /dev/stdout; echo b > /dev/stdout",
        );
        machine.judge(&["lines", "script"]).gives("AC");
    });
}

#[test]
fn a_program_sets_modes_and_times_on_its_own_files_alone() {
    each(SANDBOXES, |machine| {
        let outside = machine.folder.write("open/file", "").path("open/file");
        let state = || fs::metadata(&outside).map(|it| (it.mode(), it.mtime())).unwrap();
        let before = state();
        let script = format!(
            "mkdir d; cd d; touch -d @5 a; chmod 4640 a; cp -p a b; stat -c '%a %Y' b | tail -c 6
             ln -s {0} link; touch -h -d @7 link; stat -c %Y link
             chmod 777 link || touch -d @9 link || chmod 777 /proc/self/fd/3 3< {0} || echo refused",
            outside.display()
        );
        machine.folder.case("suite/1", "", "640 5\n7\nrefused\n").script("script", &script);
        machine.judge(&["suite", "script", "--allow-read", "open"]).gives("AC");
        assert_eq!(state(), before);
    });
}

#[test]
fn pythons_multiprocessing_works_and_leaves_nothing() {
    if !has("python3") {
        return;
    }
    each(SANDBOXES, |machine| {
        let name = machine.path("").replace('/', "-");
        let source = format!(
            "import multiprocessing as m, os\nos.open('/dev/shm/{name}', os.O_RDWR | os.O_CREAT | os.O_EXCL)\n\
             with m.get_context('fork').Pool(2) as pool: print(sum(pool.map(abs, [-1, 2]), m.Value('i', 4).value))"
        );
        machine.folder.write("sol.py", source).case("suite/1", "", "7").case("suite/2", "", "7");
        machine.judge(&["suite", "sol.py", "-j", "1"]).gives("AC AC");
        assert!(!std::path::Path::new("/dev/shm").join(name).exists());
    });
}

#[test]
fn a_program_with_musl_has_temporary_files_and_semaphores() {
    if !has("musl-gcc") {
        return;
    }
    let source = r#"#include <fcntl.h>
        #include <semaphore.h>
        #include <stdio.h>
        int main(void) {
            FILE *file = tmpfile();
            if (!file || fputc('a', file) < 0 || fseek(file, 0, SEEK_SET) || fgetc(file) != 'a') return 1;
            if (sem_open("/turn", O_CREAT | O_EXCL, 0600, 1) == SEM_FAILED) return 2;
            return puts("done") < 0;
        }"#;
    each(SANDBOXES, |machine| {
        machine.deeds(&["", ""]).folder.write("musl.c", source);
        Said::by(machine.as_user("musl-gcc").args(["-static", "musl.c", "-o", "musl"])).exits(0);
        machine.judge(&["suite", "musl"]).gives("AC AC");
    });
}

#[test]
fn the_limit_on_core_dumps_is_the_one_that_also_stops_piped_ones() {
    let hard = rustix::process::getrlimit(rustix::process::Resource::Core).maximum;
    if hard == Some(0) && !skip("this machine's own limit on core dumps is 0") {
        return;
    }
    each(&["full", "basic", "none"], |machine| {
        machine.folder.case("suite/1", "", "Max core file size 1 1 bytes\n");
        let line = "grep core /proc/self/limits";
        machine.judge(&["suite", "-c", line, "--compare", "tokens"]).gives("AC");
    });
}

#[test]
fn root_without_namespaces_or_landlock_runs_programs_as_another_user() {
    each(&["user"], |machine| {
        let (at, name) = (|name| machine.path(name), machine.path("").replace('/', "-"));
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mut bystander = machine.as_user("sleep").arg("20").spawn().unwrap();
        machine.deeds(&[
            format!("read {}", at("suite/0.out")),
            format!("create {}", at("results.json")),
            format!("tcp {}", listener.local_addr().unwrap().port()),
            format!("signal {}", bystander.id()),
            format!("create /tmp/{name}"),
            format!("exists /tmp/{name}"),
            "read /dev/stdin".to_owned(),
            "tmpfile".to_owned(),
            format!("detach {}", at("left")),
        ]);
        let close = |mode| fs::set_permissions(at(""), fs::Permissions::from_mode(mode)).unwrap();
        close(0o700);
        let said = machine.judge_rogue(&["-j", "1"]);
        bystander.kill().and_then(|()| bystander.wait()).unwrap();
        said.gives("WA WA WA WA AC WA AC AC AC");
        assert_eq!(machine.processes("left"), 0);

        machine.folder.write("lines/1.in", "").write("lines/1.out", "1");
        machine
            .folder
            .write("sol.c", "int puts(); int main() { puts(\"1\"); }")
            .script("same", "cmp -n1 $2 $3");
        machine.judge(&["lines", "sol.c", "--checker", "same", "--protocol", "simple"]).gives("AC");
        machine.folder.write("scripts/1.run", "./sol | cat").write("scripts/1.out", "1");
        machine.judge(&["scripts", "sol.c"]).gives("AC");
        machine.folder.script("sol", "echo 1");
        machine.judge(&["scripts", "sol"]).gives("AC");

        close(0o755);
        let said = Said::by(&mut machine.command(&["lines", "sol.c"]));
        assert_eq!(said.says("chmod 700").json()["runs"][0]["sandbox"], "none");
    });
}

#[test]
fn interpreters_in_a_home_folder_work() {
    if !has("python3") {
        return;
    }
    each(&["full", "landlock"], |machine| {
        Said::by(machine.as_user("python3").args(["-m", "venv", "--without-pip", "venv"])).exits(0);
        let library =
            fs::read_dir(machine.path("venv/lib")).unwrap().next().unwrap().unwrap().path();
        machine.folder.write(library.join("site-packages/only_here.py"), "WORD = 'done'");
        let (python, source) =
            (machine.path("venv/bin/python"), "import only_here\nprint(only_here.WORD)\n");
        machine
            .folder
            .write("sol.py", source)
            .executable("direct", &format!("#!{python}\n{source}"));
        machine.folder.executable("by-env", &format!("#!/usr/bin/env python3\r\n{source}"));
        machine.folder.script("manager/shims/python3", &format!("exec {python} \"$@\""));
        machine.deeds(&[""]);
        let mut command = machine.command(&[
            "suite",
            "sol.py",
            "direct",
            "by-env",
            "-c",
            "python3 sol.py",
            "-c",
            "venv/bin/python sol.py",
        ]);
        Said::by(command.env("PATH", format!("{}:/usr/bin:/bin", machine.path("manager/shims"))))
            .gives("AC AC AC AC AC");
    });
}

#[test]
fn packages_that_the_user_installed_for_python_can_be_imported() {
    if !has("python3") {
        return;
    }
    each(&["full", "landlock"], |machine| {
        let site = Said::by(machine.as_user("python3").args(["-m", "site", "--user-site"])).stdout;
        machine.folder.write(format!("{}/mine.py", site.trim()), "print('done')");
        machine.folder.write("sol.py", "import mine");
        machine.deeds(&[""]).judge(&["suite", "sol.py"]).gives("AC");
    });
}

#[test]
fn a_refusal_names_the_ways_round_it() {
    each(SANDBOXES, |machine| {
        machine
            .folder
            .write("table.txt", "done\n")
            .script("script", &format!("cat {}", machine.path("table.txt")));
        machine
            .deeds(&[""])
            .judge(&["suite", "script"])
            .gives("RE")
            .says("--allow-read")
            .says("--no-sandbox");
        machine.judge(&["suite", "script", "--allow-read", "table.txt"]).gives("AC");
    });
}

#[test]
fn what_needs_namespaces_is_named_in_a_hint() {
    if !has("python3") {
        return;
    }
    each(&["basic"], |machine| {
        let in_tmp = format!("/tmp/{}", machine.path("").replace('/', "-"));
        let python = |line: &str| format!("exec python3 -c \"import os, socket\n{line}\"");
        // Python shows the line that failed only if it is in a file.
        let python_file = |line: &str| format!("echo \"import os; {line}\" > a.py; python3 a.py");
        let failures = [
            (format!("echo > {in_tmp}"), "write in /tmp"),
            (python(&format!("open('{in_tmp}', 'w')")), "write in /tmp"),
            (python("socket.socket()"), "refuses sockets"),
            (": > a; chown 1 a".to_owned(), "change a file's owner"),
            (python_file("os.truncate('a.py', 0)"), "use ftruncate"),
            (format!("chmod 700 {}", machine.path("rogue")), "sets modes and times only"),
            ("cat /proc/self/status || exit 1".to_owned(), "only the first process"),
        ];
        machine
            .deeds(&failures.each_ref().map(|(script, _)| script))
            .folder
            .script("script", ". /dev/stdin");
        let said = machine.judge(&["suite", "script", "-t", "10"]);
        said.gives(&["RE"; 7].join(" "));
        for ((script, hint), message) in failures.iter().zip(said.of_cases("message")) {
            assert!(message.contains(hint), "{script}: {message}");
            assert_eq!(message.contains("--allow-read"), hint.contains("/tmp"), "{message}");
        }

        let silent =
            format!("#include <stdio.h>\nint main() {{ return !fopen(\"{in_tmp}\", \"w\"); }}");
        machine.deeds(&[""]).folder.write("silent.c", silent);
        machine.judge(&["suite", "silent.c", "--no-diagnose"]).gives("RE").says("write in /tmp");
    });
}

#[test]
fn less_than_full_protection_is_warned_of_once() {
    each(AND_NONE, |machine| {
        let said = machine.deeds(&["nothing"; 4]).judge_rogue(&[]);
        let expected = usize::from(!["full", "none"].contains(&machine.level));
        assert_eq!(said.stderr.matches("casejudge doctor").count(), expected, "{}", said.stderr);
    });
}

#[test]
fn doctor_says_what_is_missing_and_what_to_do() {
    let doctor = |machine: &Machine, lacking| {
        Said::by(machine.as_user(&machine.path("without")).args([lacking, "./casejudge", "doctor"]))
    };
    each(&["full"], |machine| {
        let said = doctor(machine, "nothing");
        said.exits(0).says("level: full").says("/usr/bin/gcc").never_says("To mend it");
    });
    each(&["landlock"], |machine| {
        let said = doctor(machine, "namespaces");
        said.says(&format!("level: {}", machine.level)).says("This is Linux").says("seccomp");
        let setting = fs::read_to_string("/proc/sys/user/max_user_namespaces").unwrap();
        assert_eq!(said.stdout.contains("max_user_namespaces"), setting == "0\n", "{said:?}");
        let poorest = doctor(machine, "namespaces,landlock");
        poorest.says("Landlock's calls").never_says("Linux 5.13");
        if machine.is_root() {
            poorest.says("level: user");
        } else {
            poorest.says("level: none").says("--no-sandbox");
        }
    });
    let folder = Folder::new();
    Said::by(folder.command(&["doctor"]).env("CASEJUDGE_SANDBOX", "most"))
        .exits(2)
        .says("names no level");
}

#[test]
fn a_script_cannot_borrow_the_model_solution_as_its_interpreter() {
    let folder = Folder::new();
    folder
        .case("suite/1", "", "done\n")
        .script("model", "echo done")
        .script("suite/python3", "echo done");
    for model in ["model", "suite/python3"] {
        folder.executable("script", &format!("#!{}\n", folder.path(model).display()));
        folder.casejudge(&["run", "suite", "script"]).exits(2).says("not an interpreter");
    }
}

#[test]
fn an_output_file_cannot_be_a_link_to_the_answer() {
    let folder = Folder::new();
    folder
        .case("suite/1", "", "done\n")
        .script("script", &format!("ln -s {} out.txt", folder.path("suite/1.out").display()));
    folder
        .judge(&["suite", "script", "--output-file", "out.txt"])
        .gives("WA")
        .says("did not write out.txt");
}

#[test]
fn a_program_that_kills_its_supervisor_leaves_no_process() {
    each(&["none"], |machine| {
        let (left, rogue) = (machine.path("left"), machine.path("rogue"));
        machine.folder.script("script", &format!("echo detach {left} | {rogue}; kill -9 $PPID"));
        machine.deeds(&["", ""]).judge(&["suite", "script"]).exits(2).gives("JE JE");
        assert_eq!(machine.processes("left"), 0);
    });
}

#[test]
fn a_program_that_stops_its_supervisor_still_has_limits() {
    each(&["basic", "none"], |machine| {
        machine.folder.script("script", "kill -STOP $PPID; sleep 3; kill -CONT $PPID");
        let said = machine.deeds(&[""]).judge(&["suite", "script", "--wall-limit", "100ms"]);
        said.gives("TLE").says("and was stopped");
    });
}

#[test]
fn a_set_up_that_fails_for_one_program_lowers_no_level() {
    each(&["landlock"], |machine| {
        (0..200).for_each(|number| _ = machine.folder.write(format!("many-{number}"), ""));
        machine.deeds(&[format!("read {}", machine.path("suite/0.out"))]);
        let line = "ulimit -n 100; ./without namespaces ./casejudge run suite rogue --allow-read . --json -";
        Said::by(machine.as_user("sh").args(["-c", line])).gives("JE").says("name fewer");
    });
}

#[test]
fn root_can_judge_another_users_private_files() {
    each(&["full", "landlock"], |machine| {
        let mut command = machine.deeds(&["nothing"]).command(&["suite", "home/rogue"]);
        fs::create_dir(machine.path("home")).unwrap();
        copy(program("rogue"), machine.path("home/rogue"));
        // Only root may give files away; for anyone else they stay their own.
        Said::by(
            std::process::Command::new("sh")
                .args(["-c", "chown -R 65534 home; chmod -R 700 home"])
                .current_dir(machine.path("")),
        );
        Said::by(&mut command).gives("AC");
    });
}
