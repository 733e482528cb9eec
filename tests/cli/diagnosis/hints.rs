//! Hints at common mistakes.

use crate::support::{Folder, Said, has};

fn judge(name: &str, source: &str, input: &str, answer: &str) -> Said {
    let folder = Folder::new();
    folder.write(name, source).case("suite/1", input, answer);
    folder.judge(&["suite", name, "--no-diagnose", "-t", "10"])
}

#[test]
fn a_file_that_is_read_is_not_taken_for_one_that_is_written() {
    let source = "#include <stdio.h>\nint main(void) { freopen(\"walk.in\", \"r\", stdin); }";
    judge("a.c", source, "", "1").says("--input-file walk.in").never_says("--output-file");
    if has("javac") {
        let source = "class Main { public static void main(String[] a) throws Exception {\n\
                      new java.util.Scanner(new java.io.File(\"words.txt\")); } }";
        judge("Main.java", source, "", "1")
            .says("--input-file words.txt")
            .never_says("sandbox may");
    }
}

#[test]
fn a_right_output_with_a_wrong_exit_code() {
    let source = "#include <stdio.h>\nvoid main() { printf(\"%d\\n\", 42); }";
    // What `void main` returns is left to the processor, but 3 is usual.
    judge("a.c", source, "", "42").gives("RE").says("the output is right").says("`int main`");
    judge("a.c", source, "", "43").gives("RE").never_says("the output is right");
}

#[test]
fn mistakes_in_python() {
    if !has("python3") {
        return;
    }
    let thread = "import threading\nthreading.Thread(target=lambda: 1 // 0).start()";
    judge("a.py", thread, "", "1").gives("WA").says("a thread crashed");

    let prompts = "a = int(input('First: '))\nb = int(input('Second: '))\nprint('Sum:', a + b)";
    let hint = "the answer also holds the input";
    judge("a.py", prompts, "0\n2\n", "First: 0\nSecond: 2\nSum: 2\n").gives("WA").says(hint);
    judge("a.py", prompts, "0\n2\n", "First: 0\nSecond: 2\nSum: 3\n").never_says(hint);
    judge("a.py", "print(int(input()) * 2)", "5\n", "5\n10\n").gives("WA").never_says(hint);

    let manager = "import multiprocessing\nif __name__ == '__main__': multiprocessing.Manager()";
    judge("a.py", manager, "", "1").says("Manager needs a socket").never_says("--allow-read");
}

#[test]
fn compile_errors_that_compilers_explain_badly() {
    let fails = |name, source| {
        let said = judge(name, source, "", "1");
        said.gives("CE").never_says("give a folder");
        said
    };
    fails("a.c", "#include <conio.h>\nint main(void) {}").says("only on Windows");
    fails("a.c", "#include \"pch.h\"\nint main(void) {}").says("Visual Studio");
    if cfg!(target_arch = "x86_64") {
        let arrays = "int a[900000000], b[900000000];\nint main(int n) { return a[n] + b[n]; }";
        fails("a.c", arrays).says("an array is too large");
    }
    if has("rustc") {
        fails("a.rs", "use proconio::input;\nfn main() {}").says("only the standard library");
    }
}
