//! Which installed tool is used, and that nothing outlives the tools and libraries it came from.

use std::process::Command;

use super::{C, adding, scores};
use crate::support::{Folder, Said, has};

/// Runs the judge with `folders` before the system's on `PATH`.
fn with_path(folder: &Folder, folders: &[&str], arguments: &[&str]) -> Said {
    let own = folders.iter().map(|name| folder.path(name));
    let path = std::env::join_paths(own.chain(["/usr/bin".into(), "/bin".into()])).unwrap();
    Said::by(folder.command(arguments).args(["-t", "10"]).env("PATH", path))
}

fn reusing(folder: &Folder, program: &[&str]) -> Said {
    with_path(
        folder,
        &["own/bin"],
        &[&["run", "suite", "--reuse", "--json", "-"], program].concat(),
    )
}

/// Makes the virtual environment `own`, and returns the path of a module in it.
fn environment(folder: &Folder) -> String {
    let mut python = Command::new("/usr/bin/python3");
    Said::by(python.args(["-m", "venv", "--without-pip"]).arg(folder.path("own"))).exits(0);
    let version = std::fs::read_dir(folder.path("own/lib")).unwrap().next().unwrap().unwrap();
    format!("{}/site-packages/tables.py", version.path().display())
}

#[test]
fn no_result_outlives_a_python_module() {
    if !has("python3") {
        return;
    }
    let folder = adding();
    let (module, source) = (environment(&folder), "import tables\nprint(tables.SUM)\n");
    folder.write("a.py", source).write("project/a.py", source);
    folder.executable("script", &format!("#!/usr/bin/env python3\n{source}"));
    folder.script("shell", &format!("python3 -c '{source}'"));
    let in_folder = ["project", "--run", "python3 a.py"];
    for program in [&["a.py"][..], &["-c", "python3 a.py"], &["script"], &["shell"], &in_folder] {
        reusing(folder.write(&module, "SUM = 3"), program).gives("AC");
        reusing(&folder, program).gives("AC").says("reused");
        reusing(folder.write(&module, "SUM = 44"), program).gives("WA");
        std::fs::remove_file(&module).unwrap();
        reusing(&folder, program).never_says("\"AC\"").never_says("\"WA\"");
    }
}

#[test]
fn no_result_or_build_outlives_a_header_or_a_wrapper() {
    if !has("gcc") || !has("make") {
        return;
    }
    let folder = adding();
    let wrapper = format!("exec /usr/bin/gcc -I{} \"$@\"", folder.path("own/include").display());
    let source = format!("#include <lib/more.h>\n{}", C.replace("a + b", "a + b + MORE"));
    folder.write("a.c", &source).write("project/a.c", &source);
    folder.write("project/Makefile", "a: a.o\n\tgcc -o a a.o\na.o: a.c\n\tgcc -c a.c\n");
    for program in ["a.c", "project"] {
        let _ = std::fs::remove_dir_all(folder.path("own"));
        reusing(folder.script("own/bin/gcc", &wrapper), &[program]).never_says("\"AC\"");
        let header = |text: &str| folder.write("own/include/lib/more.h", text);
        reusing(header("#define MORE 0"), &[program]).gives("AC");
        reusing(header("#define MORE 10"), &[program]).gives("WA");
        reusing(header("enum { MORE = WANTED };"), &[program]).gives("CE");
        reusing(folder.script("own/bin/gcc", &format!("{wrapper} -DWANTED=0")), &[program])
            .gives("AC");
    }
}

#[test]
fn no_result_outlives_a_package_of_nodes() {
    if has("node") {
        let folder = adding();
        std::fs::create_dir_all(folder.path("own/bin")).unwrap();
        crate::machines::copy("/usr/bin/node", folder.path("own/bin/node"));
        folder.write("a.js", "console.log(require('sum'))");
        reusing(folder.write("own/lib/node/sum.js", "module.exports = 3"), &["a.js"]).gives("AC");
        reusing(folder.write("own/lib/node/sum.js", "module.exports = 44"), &["a.js"]).gives("WA");
    }
}

#[test]
fn builds_and_shell_lines_find_the_python_that_the_users_shell_would() {
    if !has("gcc") || !has("make") || !has("python3") {
        return;
    }
    let folder = Folder::new();
    folder.write(environment(&folder), "SUM = 3");
    // The compiler's installation has a Python too, which the user's own comes before.
    folder
        .script("other/bin/gcc", "exec /usr/bin/gcc \"$@\"")
        .script("other/bin/python3", "echo 0");
    let ask = "python3 -c 'import tables; print(tables.SUM)'";
    folder.write("lines/1.run", format!("./a; {ask}")).write("lines/1.out", "3\n");
    folder.case("suite/1", "", "3\n").write("a.c", "int main() {}");
    folder.write("project/a.c", "#include <stdio.h>\nint main() { printf(\"%d\", SUM); }");
    folder.write("project/Makefile", format!("a:\n\tgcc -o a a.c -DSUM=`{ask}`\n"));
    let path = ["own/bin", "other/bin"];
    for (suite, program) in [("lines", "a.c"), ("suite", "project")] {
        with_path(&folder, &path, &["run", suite, program, "--json", "-"]).gives("AC");
    }
}

#[test]
fn no_mark_outlives_the_compiler_that_gave_it() {
    if has("gcc") {
        let folder = adding();
        folder.script("old/bin/gcc", "exec /usr/bin/gcc \"$@\" -std=gnu89");
        folder.write("class/a.c", C.replace("int a, b;", "int a, b; for (int i = 0; i < 1; i++)"));
        for (path, mark) in [(&["old/bin"][..], "0"), (&[], "100")] {
            with_path(&folder, path, &["grade", "suite", "class", "--out", "out"]);
            assert_eq!(scores(&folder), mark);
        }
    }
}
