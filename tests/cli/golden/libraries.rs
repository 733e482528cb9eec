//! Headers from above the source, and from the search paths.

use crate::support::{Folder, Said, has};

const MAIN: &str = "#include <cstdio>\n#include \"../lib/x.hpp\"\n#include <acl/all>\n\
                    int main() { printf(\"%d\\n\", X + Y); }";

fn library() -> Folder {
    let folder = Folder::new();
    folder.write("lib/x.hpp", "#pragma once\n#include \"deep/z.hpp\"\nconst int X = Z;");
    folder.write("lib/deep/z.hpp", "#include \"../../top.h\"").write("top.h", "#define Z 1");
    folder
        .write("include/acl/all", "#include \"acl/y.hpp\"")
        .write("include/acl/y.hpp", "const int Y = 2;");
    folder.write("work/main.cpp", MAIN).case("tests/1", "", "3\n");
    folder
}

fn with_path(folder: &Folder, arguments: &[&str]) -> Said {
    Said::by(folder.command(arguments).env("CPLUS_INCLUDE_PATH", "include"))
}

#[test]
fn the_users_own_program_finds_its_library_and_follows_its_changes() {
    if has("g++") {
        let (folder, run) =
            (library(), ["run", "work/main.cpp", "--reuse", "--no-diagnose", "--json", "-"]);
        with_path(&folder, &run).gives("AC");
        with_path(folder.write("top.h", "#define Z 2"), &run).gives("WA");
    }
}

#[test]
fn a_student_gets_no_file_from_outside_the_submission() {
    if has("g++") {
        let folder = library();
        folder.write("class/a/main.cpp", "#include <acl/y.hpp>\nint main() {}");
        folder.write("class/b/main.cpp", "#include \"../../top.h\"\nint main() {}");
        with_path(&folder, &["grade", "tests", "class", "--out", "out"]).never_says("WA");
        let gradescope = ["run", "work/main.cpp", "--gradescope", "results.json", "--json", "-"];
        with_path(&folder, &gradescope).gives("CE");
    }
}

#[test]
fn no_program_includes_an_answer() {
    if has("g++") {
        let source =
            "#include <cstdio>\nint main() { printf(\"%d\\n\",\n#include \"../tests/1.out\"\n); }";
        library().write("work/main.cpp", source).judge(&["work/main.cpp"]).gives("CE");
    }
}
