//! What a single source takes from its folder, and what it leaves there.

use super::{PYTHON, adding, judge};
use crate::support::{Folder, has};

/// A folder with the suite, and these files in `w`.
fn beside(files: &[(&str, &str)]) -> Folder {
    let folder = adding();
    files.iter().for_each(|(name, text)| _ = folder.write(format!("w/{name}"), text));
    folder
}

#[test]
fn cpp_takes_libraries_and_the_source_of_a_header() {
    if !has("g++") {
        return;
    }
    let main = "#include <cstdio>\n#include <queue>\n#include <lib/one>\n#include \"two.h\"\n\
        #include \"zero.cpp\"\nint main() { printf(\"%d\\n\", one() + two() + zero()); }";
    let folder = beside(&[
        ("a.cpp", main),
        ("lib/one", "#include <lib/one.hpp>"),
        ("lib/one.hpp", "inline int one() { return 1; }"),
        ("lib/one.cpp", "#include \"one.hpp\"\nint main() {}"),
        ("two.h", "int two();"),
        ("two.cpp", "#include \"two.h\"\nint two() { return 2; }"),
        ("zero.cpp", "int zero() { return 0; }"),
        ("queue", "\x7fELF }"),
    ]);
    judge(&folder, &["w/a.cpp"]).gives("AC");
}

#[test]
fn no_case_is_taken_for_a_module() {
    if !has("gcc") || !has("node") {
        return;
    }
    let folder = Folder::new();
    for name in ["1", "2.json"] {
        folder.write(format!("suite/input/{name}"), "").write(format!("suite/output/{name}"), "{}");
    }
    folder.write(
        "a.c",
        "#include <stdio.h>\nint main() {\n#include \"suite/output/1\"\nputs(\"{}\"); }",
    );
    folder.write("a.js", "console.log(require('./suite/output/2.json'))");
    judge(&folder, &["a.c", "a.js"]).gives("CE RE");
}

#[test]
fn python_takes_modules_and_packages_but_the_standard_library_wins() {
    if !has("python3") {
        return;
    }
    let main = "import heapq, os\nfrom lib.one import ONE\nimport two\nheapq.heapify([])\n\
        print(ONE + two.TWO + os.path.exists(os.path.dirname(__file__) + '/other.py'))";
    let folder = beside(&[
        ("a.py", main),
        ("lib/__init__.py", ""),
        ("lib/one.py", "from .base import ONE"),
        ("lib/base.py", "ONE = 1"),
        ("two.py", "TWO = 2"),
        ("heapq.py", PYTHON),
        ("other.py", PYTHON),
    ]);
    judge(&folder, &["w/a.py"]).gives("AC").says("left out heapq.py");
    judge(folder.write("w/two.py", "TWO = 5"), &["w/a.py"]).gives("WA");
}

#[test]
fn java_takes_the_classes_that_it_uses_and_no_other_solution() {
    if !has("javac") {
        return;
    }
    let solution = |name| {
        format!(
            "package p; class In {{}} public class {name} {{ public static void main(String[] a) {{}} }}"
        )
    };
    let main = "package p; import java.util.*; import p.lib.*; class In {}
        public class Main { public static void main(String[] a) { int[] A = {}; new Stack<In>().clear();
        System.out.println(A.length + One.ONE + new Two().two); } }";
    let folder = beside(&[
        ("1000.java", main),
        ("lib/One.java", "package p.lib; public class One { public static int ONE = 1; }"),
        (
            "Two.java",
            "package p; class Two { int two = 2; Main m; public static void main(String[] a) {} }",
        ),
        ("A.java", &solution("A")),
        ("Main.java", &solution("Main")),
        ("Stack.java", &solution("Stack")),
    ]);
    judge(&folder, &["w/1000.java"]).gives("AC");
}

#[test]
fn rust_takes_its_modules() {
    if has("rustc") {
        let folder = beside(&[
            ("a.rs", "mod util;\nfn main() { println!(\"{}\", util::deep::THREE) }"),
            ("util.rs", "pub mod deep;"),
            ("util/deep.rs", "pub const THREE: u8 = 3;"),
        ]);
        judge(&folder, &["w/a.rs"]).gives("AC");
    }
}

#[test]
fn javascript_takes_modules_and_installed_packages() {
    if has("node") {
        let folder = beside(&[
            ("a.js", "console.log(require('./lib') + require('two'))"),
            ("lib/index.js", "module.exports = require('../one.json')"),
            ("one.json", "1"),
            ("node_modules/two/package.json", r#"{"dependencies": {"@a/base": "1"}}"#),
            ("node_modules/two/index.js", "module.exports = require('@a/base')"),
            ("node_modules/@a/base/index.js", "module.exports = 2"),
            ("package.json", r#"{"type": "module"}"#),
            ("b.js", "import { three } from './three.js'\nconsole.log(three)"),
            ("three.js", "export const three = 3"),
        ]);
        judge(&folder, &["w/a.js", "w/b.js"]).gives("AC AC");
    }
}

#[test]
fn go_takes_the_files_that_declare_what_it_uses() {
    if has("go") {
        let main =
            "package main\nimport \"fmt\"\nfunc main() { n := one(); fmt.Println(n + T{}.two()) }";
        let folder = beside(&[
            ("a.go", main),
            ("one.go", "package main\ntype T struct{}\nfunc one() int { return ONE }"),
            ("constants.go", "package main\nconst (\n\tONE = 1\n)"),
            ("methods.go", "package main\nfunc (t T) two() int { return 2 }"),
            ("other.go", "package main\nfunc one() int { return 0 }\nfunc main() {}"),
            ("draft.go", "package main\nvar n = unfinished"),
        ]);
        judge(&folder, &["w/a.go"]).gives("AC");
    }
}

#[test]
fn kotlin_takes_the_files_that_declare_what_it_uses() {
    if has("kotlinc") {
        let folder = beside(&[
            ("a.kt", "fun main() { val n = 1; println(n.plusTwo()) }"),
            ("util.kt", "fun Int.plusTwo() = this + 2"),
            ("other.kt", "fun Int.plusTwo() = 0\nfun main() {}"),
            ("draft.kt", "val n = unfinished"),
        ]);
        judge(&folder, &["w/a.kt"]).gives("AC");
    }
}
