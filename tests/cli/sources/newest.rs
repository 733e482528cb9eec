//! What only the newest toolchains show. `scripts/try-toolchains` installs them and runs these.

use super::{C, adding, grade, judge};
use crate::machines::{SANDBOXES, each};
use crate::support::Said;

#[test]
#[ignore = "needs Java 25"]
fn a_compact_java_source_may_have_records_and_classes_beside_it() {
    let folder = adding();
    let main = |sum: &str| format!("void main() {{ IO.println({sum}); }}\n");
    folder.write("1000.java", main("3"));
    folder.write(
        "record.java",
        main("new Pair(1, 2).a() + 2") + "public record Pair(int a, int b) {}",
    );
    folder.write("inner.java", main("new Main().sum") + "class Main { int sum = 3; }");
    folder.write("class/ada/App.java", main("Help.SUM"));
    folder.write("class/ada/Help.java", "class Help { static final int SUM = 3; }");
    judge(&folder, &["1000.java", "record.java", "inner.java"]).gives("AC AC AC");
    judge(&folder, &["class/ada", "class/ada/App.java"]).gives("AC AC");
    assert_eq!(grade(&folder, &[]), "100");
}

#[test]
#[ignore = "needs Python 3.14"]
fn pools_of_processes_work_without_a_socket() {
    let source = "import concurrent.futures as futures, multiprocessing, socket, sys
if __name__ == '__main__':
    assert multiprocessing.get_start_method() == 'forkserver'
    with multiprocessing.Pool(2) as one, futures.ProcessPoolExecutor(2) as other:
        print(sum(one.map(abs, [-1])) + sum(other.map(abs, [-2])))
    try: socket.socket(socket.AF_UNIX)
    except OSError: pass
    else: sys.exit('a socket was allowed')
";
    each(SANDBOXES, |machine| {
        machine.folder.case("suite/1", "", "3\n").write("a.py", source);
        for program in [&["a.py"][..], &["-c", "python3 a.py"]] {
            let mut command = machine.command(&[&["suite", "-t", "10"], program].concat());
            Said::by(command.env("PATH", std::env::var_os("PATH").unwrap())).gives("AC");
        }
    });
}

#[test]
#[ignore = "needs GCC 15"]
fn c_may_be_c17_or_c23() {
    let folder = adding();
    folder.write("new.c", format!("bool yes = true;\n{C}"));
    folder.write("old.c", format!("typedef int bool;\n{C}"));
    judge(&folder, &["new.c"]).gives("AC").says("built as C23");
    judge(&folder, &["old.c"]).gives("AC").never_says("built as");
}

#[test]
#[ignore = "needs CMake 4, outside /usr"]
fn cmake_builds_a_project_that_asks_for_an_old_version() {
    let folder = adding();
    let project = "cmake_minimum_required(VERSION 2.8)\nproject(a C)\nadd_executable(a a.c)\n";
    judge(folder.write("a/CMakeLists.txt", project).write("a/a.c", C), &["a"]).gives("AC");
}

#[test]
#[ignore = "needs clang"]
fn clang_and_gcc_agree_on_a_missing_header() {
    let folder = adding();
    for compiler in ["clang", "gcc"] {
        folder.write("a/Makefile", format!("a: a.c\n\t{compiler} -o a a.c\n"));
        judge(folder.write("a/a.c", C), &["a"]).gives("AC");
        judge(folder.write("a/a.c", "#include <stdoi.h>"), &["a"]).gives("CE").says("stdoi.h");
    }
}

#[test]
#[ignore = "needs Python 2"]
fn python_2_runs_what_asks_for_it() {
    let folder = adding();
    folder.write("old.py", "#!/usr/bin/env python2\nimport half\nprint half.of(7)\n");
    folder.write("half.py", "def of(n): return n / 2\n").write("bad.py2", "print (");
    judge(&folder, &["old.py", "bad.py2"]).gives("AC CE");
    folder.write("three.py", "print(3)");
    let stress = ["stress", "suite", "-c", "cat", "--generator", "old.py", "--runs", "2"];
    folder.casejudge(&[&stress[..], &["--reference", "three.py"]].concat()).exits(0);
}
