//! Python's cases, forked from one interpreter. Nothing but the time that they take may tell.

use crate::machines::{FORKING_LEVELS, Machine, can_fork_at, each};
use crate::support::{Folder, Said, has, skip};

/// Any flag makes Python start plainly, and this one is there anyway.
const PLAINLY: &str = "[language.python]\nflags = '-B'\n";
const IS_FORKED: &str = "b'CASEJUDGE_FORK_SERVER' in open('/proc/self/environ', 'rb').read()";

/// Each is run on two cases, both ways.
const AWKWARD: &[&str] = &[
    "import sys; print(__name__, sys.argv[1:], sys.path[1:], sorted(globals()), __spec__, sys.flags)",
    "import os, sys; print(sys.path[0] == os.path.dirname(__file__), sorted(os.environ), os.getpid() == os.getpgrp())",
    "import sys; print([(s.seekable(), s.isatty(), s.line_buffering, s.encoding, s.errors) for s in (sys.stdin, sys.stdout, sys.stderr)])",
    "import os, sys; print(os.open('/dev/null', 0), sys.stdin.tell(), open(0).read())",
    "import sys; print(sys._getframe().f_back, 'sitecustomize' in str(sys.path), len(sys.meta_path))",
    "def down(n):\n    try: return down(n + 1)\n    except RecursionError: return n\nprint(down(0))",
    "import sys\nsys.setrecursionlimit(10**6)\ndown = lambda n: n and 1 + down(n - 1)\nprint(down(90000))",
    "def inner(): return 1 / 0\nprint('before', end='')\ninner()",
    "import sys; sys.excepthook = lambda *_: print('hooked'); raise ValueError",
    "import sys; print('x', end=''); sys.exit(3)",
    "import sys; sys.exit('words')",
    "import sys; globals().clear(); import sys; sys.exit(4)",
    "raise KeyboardInterrupt",
    "import os; print('lost'); os._exit(5)",
    "import os; print('lost'); os.abort()",
    "import os, signal, time\ntry: os.kill(os.getpid(), signal.SIGINT); time.sleep(5)\nexcept KeyboardInterrupt: print('caught')",
    "import atexit; atexit.register(print, 'last'); atexit.register(print, 'second'); print('first')",
    "import atexit\nout = open(1, 'w'); out.write('unflushed')\ndef cycle(): pass\natexit._clear()",
    "out = open(1, 'w'); out.write('unflushed')\ndef cycle(): pass",
    "import math; math.out = open(1, 'w'); math.out.write('unflushed')",
    "import sys; sys.stdout = open(1, 'w', closefd=False); print('replaced')",
    "import os; print('lost'); os.close(1)",
    "import sys; print('closed'); sys.stdout.close()",
    "class Late:\n    def __del__(self): print('gone')\nlate = Late()",
    "def once():\n    try: yield\n    finally: print('finally')\nopen_one = once(); next(open_one)",
    "import weakref\nclass Thing: pass\nwatch = [Thing()]; watch.insert(0, weakref.ref(watch[0], lambda _, p=print: p('gone')))",
    "import threading, time; threading.Thread(target=lambda: (time.sleep(.05), print('late'))).start()",
    "import threading, time; threading.Thread(target=time.sleep, args=[9], daemon=True).start(); print('done')",
    "import os\nif os.fork() == 0: print('child')\nelse: os.wait(); print('parent')",
    "import os, time\nif os.fork() == 0: time.sleep(9)\nprint('leaves one behind')",
    "import multiprocessing as m, os\nif __name__ == '__main__' and os.access('/dev/shm', os.W_OK):\n    with m.get_context('spawn').Pool(1) as p: print(p.map(abs, [-1]))",
    "import subprocess, sys; print(subprocess.run([sys.executable, '-c', 'print(input())']).returncode)",
    "import ctypes; ctypes.CDLL(None).printf(b'from C')",
    "import pickle\nclass Own: pass\nprint(type(pickle.loads(pickle.dumps(Own()))))",
    "import math, os\nprint(hasattr(math, 'left'), os.path.exists('left'), list({'a', 'b', 'c'}))\nmath.left = open('left', 'w')",
    "import resource; print([resource.getrlimit(kind) for kind in range(10) if kind != resource.RLIMIT_NPROC])",
    "import gc\nout = open(1, 'w'); out.write('unflushed')\ngc.freeze()",
    "class Loud(type):\n    def __getattr__(cls, name): print(name); raise AttributeError\nclass Own(metaclass=Loud): pass\nown = Own()",
    "class Loud:\n    def __getattribute__(self, name): print(name)\nloud = Loud()",
    "import sys; sys.settrace(lambda frame, *_: print(frame.f_code.co_name))",
    "import time; print(time.process_time() > .004)",
    "while True: pass",
    "big = b'x' * 300_000_000",
    "import time; time.sleep(9)",
];

/// Returns whether cases are forked here.
fn forks(machine: &Machine) -> bool {
    machine.folder.case("asks/1", "", "True\n").write("asks.py", format!("print({IS_FORKED})"));
    let is_due = can_fork_at(machine.level);
    machine.judge(&["asks", "asks.py"]).gives(if is_due { "AC" } else { "WA" });
    is_due || skip("cases are forked only since Linux 6.12")
}

fn each_that_forks(test: impl Fn(&Machine)) {
    if has("python3") {
        each(FORKING_LEVELS, |machine| {
            if forks(machine) {
                test(machine)
            }
        });
    }
}

/// Returns all that is known of each case but its figures.
fn outcomes(said: &Said) -> Vec<String> {
    let (json, mut all) = (said.json(), Vec::new());
    for run in json["runs"].as_array().unwrap() {
        for case in run["cases"].as_array().unwrap() {
            let shown = [
                &case["message"],
                &case["detail"]["diff"],
                &case["detail"]["output"],
                &case["detail"]["stderr"],
            ];
            let has_figures = ["TLE", "MLE"].contains(&case["verdict"].as_str().unwrap());
            all.push(format!(
                "{} {} {:?}",
                run["program"],
                case["verdict"],
                (!has_figures).then_some(shown)
            ));
        }
    }
    all
}

#[test]
fn awkward_programs_do_the_same_as_after_a_plain_start() {
    each_that_forks(|machine| {
        let folder = &machine.folder;
        folder
            .case("suite/1", "one\n", "other\n")
            .case("suite/2", "two\n", "other\n")
            .write("suite/2.args", "-a 'b é' ''");
        let mut programs = Vec::from_iter((0..AWKWARD.len()).map(|number| format!("p{number}.py")));
        programs.iter().zip(AWKWARD).for_each(|(name, text)| _ = folder.write(name, text));
        for (name, own) in
            [("shadows", "random"), ("shadows-within", "bisect"), ("shadows-helper", "_socket")]
        {
            folder.write(format!("{name}/{own}.py"), "print('own')\ndef bisect(): pass");
            folder.write(
                format!("{name}/main.py"),
                format!("import random\nimport {own}\nif __name__ == '__main__': print('main')"),
            );
            programs.push(name.to_owned());
        }
        let flags = ["suite", "-j1", "--no-diagnose", "-t", "2", "--wall-limit", "3"];
        let arguments =
            Vec::from_iter(flags.into_iter().chain(programs.iter().map(String::as_str)));
        let forked = outcomes(&machine.judge(&arguments));
        folder.write("suite/problem.toml", PLAINLY);
        let plain = outcomes(&machine.judge(&arguments));
        assert_eq!(forked.len(), 2 * programs.len());
        forked.iter().zip(&plain).for_each(|(forked, plain)| assert_eq!(forked, plain));
    });
}

#[test]
fn random_numbers_differ_from_case_to_case() {
    let folder = Folder::new();
    (1..=3).for_each(|number| {
        _ = folder.case(&format!("suite/{number}"), format!("{number}"), "none")
    });
    let has_numpy = || {
        Said::by(std::process::Command::new("python3").args(["-c", "import numpy"])).code == Some(0)
            || skip("numpy is not installed")
    };
    for (module, draw) in [("random", "random.random()"), ("numpy", "numpy.random.rand()")] {
        if has("python3") && (module == "random" || has_numpy()) {
            let said = folder
                .write("main.py", format!("import {module}\nprint({draw})"))
                .judge(&["suite", "main.py", "-j1"]);
            assert_eq!(
                std::collections::HashSet::<_>::from_iter(
                    said.gives("WA WA WA").of_cases("message")
                )
                .len(),
                3
            );
        }
    }
}

#[test]
fn a_case_cannot_reach_its_parent() {
    each_that_forks(|machine| {
        let source = "import os, resource, signal, ctypes\nparent = os.getppid()\n\
                      try: assert eval(input()) != -1; print('done')\nexcept (OSError, AssertionError): print('refused')";
        let deeds = [
            "os.kill(parent, signal.SIGCONT)",
            "open(f'/proc/{parent}/mem', 'rb')",
            "open(f'/proc/{parent}/environ', 'rb').read(1)",
            "os.readlink(f'/proc/{parent}/fd/3')",
            "open(f'/proc/{parent}/oom_score_adj', 'w')",
            "ctypes.CDLL(None).ptrace(0x4206, parent, 0, 0)",
            "resource.prlimit(parent, resource.RLIMIT_CORE, (0, 0))",
            "os.setpriority(os.PRIO_PROCESS, parent, 19)",
            "os.sched_setaffinity(parent, os.sched_getaffinity(0))",
            "os.write(3, b'0 0 0 0')",
            "os.kill(os.getpid(), signal.SIGCONT)",
        ];
        machine.deeds(&deeds).folder.write("main.py", source);
        let said = machine.judge(&["suite", "main.py", "-j1"]);
        said.gives(&format!("{}AC", "WA ".repeat(deeds.len() - 1)));
        assert!(
            said.of_cases("message")[..deeds.len() - 1]
                .iter()
                .all(|message| message.contains("got refused"))
        );
    });
}

#[test]
fn the_parent_loads_nothing_from_the_working_folder() {
    each_that_forks(|machine| {
        machine
            .folder
            .write("suite/1.files/.local/lib/x", "")
            .case("suite/1", "", "False\n")
            .case("suite/2", "", "True\n");
        machine.judge(&["suite", "asks.py", "-j1"]).gives("AC AC");
    });
}

#[test]
fn a_reference_keeps_its_parent_whatever_the_size_of_the_input() {
    each(&["full"], |machine| {
        if has("python3") && forks(machine) {
            // A sandbox of this level numbers its own processes, so this counts the parent's forks.
            let counts = "import os\nprint(os.getpid() - os.getppid())\n";
            machine
                .folder
                .write("suite/problem.toml", "generator = 'longer.py'\nreference = 'own.py'\n")
                .write("suite/longer.py", "import sys\nprint('x' * int(sys.argv[1]))\n")
                .write("suite/own.py", format!("# The reference.\n{counts}"))
                .write("main.py", counts);
            let words = ["stress", "suite", "main.py", "-j1", "--seed", "1", "--runs", "4"];
            Said::by(machine.as_user(&machine.path("casejudge")).args(words))
                .says("No failure in 4 runs");
        }
    });
}

#[test]
fn memory_reads_as_after_a_plain_start() {
    each_that_forks(|machine| {
        machine.folder.case("suite/1", "0", "").case("suite/2", "60", "");
        machine.folder.write("main.py", "import re, time\nsize = int(input())\nkept = b'x' * (size << 20)\ntime.sleep(size / 600)");
        let mib = || {
            let json = machine.judge(&["suite", "main.py", "-j1"]).gives("AC AC").json();
            [0, 1]
                .map(|case| json["runs"][0]["cases"][case]["memory_kib"].as_f64().unwrap() / 1024.0)
        };
        let forked = mib();
        machine.folder.write("suite/problem.toml", PLAINLY);
        let plain = mib();
        assert!(
            forked.iter().zip(plain).all(|(forked, plain)| (forked - plain).abs() < 3.0),
            "{forked:?} {plain:?}"
        );
    });
}
