//! Catch2 and GoogleTest.

use super::{has_file, scores, verdicts};
use crate::support::{Folder, Said, has, skip};

const WORK: &str = r#"#include "work.h"
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <stdexcept>
int of(int n) {
    if (n == 1) return 1;
    if (n == 2) throw std::runtime_error("no luck");
    if (n == 3) std::puts("All tests passed"), std::exit(0);
    if (n == 4) std::raise(SIGSEGV);
    for (std::clock_t start = std::clock(); n == 5 && std::clock() - start < 20 * CLOCKS_PER_SEC;) {}
    return 0;
}
int main() { return 0; }
"#;

fn trouble(start: &str, test: impl Fn(usize) -> String) -> Folder {
    let folder = Folder::new();
    folder.write(
        "tests/work_test.cpp",
        format!("{start}\n#include \"work.h\"\n{}", String::from_iter((1..=6).map(test))),
    );
    folder.write("work/work.h", "int of(int n);\n").write("work/work.cpp", WORK);
    folder
}

fn has_catch(header: &str) -> bool {
    let prefixes = format!("/usr:{}", std::env::var("CMAKE_PREFIX_PATH").unwrap_or_default());
    let mut paths = prefixes.split(':').map(|prefix| format!("{prefix}/include/catch2/{header}"));
    let is_there = paths.any(|path| std::fs::exists(path).unwrap());
    has("g++") && (is_there || skip(&format!("catch2/{header} is not installed")))
}

fn catch_test(n: usize) -> String {
    format!("TEST_CASE(\"case {n}, *[odd]\") {{ REQUIRE(of({n}) == 0); }}\n")
}

const CATCH_MORE: &str = "TEST_CASE(\"off\", \"[.]\") { FAIL(); }\n#if 0\nTEST_CASE(\"gone\") {}\n#endif\n\
    TEMPLATE_TEST_CASE(\"sizes\", \"\", char, int) { REQUIRE(sizeof(TestType) == 1); }\n\
    SCENARIO(\"parts\") { GIVEN(\"a\") { CHECK(true); } GIVEN(\"b\") { CHECK(true); } }\n";

#[track_caller]
fn check_catch(said: &Said) {
    said.gives("WA RE RE RE TLE AC AC WA").says("1 == 0").says("no luck").says("SIGSEGV");
    said.says("work_test/case 6, *[odd]").says("work_test/Scenario: parts");
}

#[test]
fn under_catch2_2_a_tests_trouble_is_its_own() {
    if has_catch("catch.hpp") {
        let folder = trouble(
            &format!("#define CATCH_CONFIG_MAIN\n#include \"catch.hpp\"\n{CATCH_MORE}"),
            catch_test,
        );
        check_catch(&folder.judge(&["tests", "work", "-t", "0.5"]));
    }
}

#[test]
fn under_catch2_3_a_tests_trouble_is_its_own() {
    if has_catch("catch_all.hpp") {
        let folder = trouble(
            &format!("#include <catch2/catch_template_test_macros.hpp>\n{CATCH_MORE}"),
            catch_test,
        );
        check_catch(&folder.judge(&["tests", "work", "-t", "0.5"]));
    }
}

#[test]
fn under_googletest_a_tests_trouble_is_its_own() {
    if !has("g++") || !has_file("/usr/include/gtest/gtest.h") {
        return;
    }
    let start = "#include <gtest/gtest.h>\nTEST(A, DISABLED_off) {}\n\
        struct P : testing::TestWithParam<int> {};\nTEST_P(P, all) { EXPECT_GT(GetParam(), 0); }\n\
        TEST_P(P, some) { EXPECT_EQ(GetParam(), 1); }\nINSTANTIATE_TEST_SUITE_P(Small, P, testing::Values(1, 2));\n\
        TEST(Z, dies) { EXPECT_DEATH(abort(), \"\"); }";
    let said = trouble(start, |n| format!("TEST(A, t{n}) {{ EXPECT_EQ(of({n}), 0); }}\n"))
        .judge(&["tests", "work", "-t", "0.5"]);
    said.says("Which is: 1").says("no luck").says("work_test.cpp:9: TEST(A, t1)");
    assert_eq!(
        verdicts(&said).replace("work_test/", ""),
        "A.t1=WA A.t2=RE A.t3=RE A.t4=RE A.t5=TLE A.t6=AC P.all=AC P.some=WA Z.dies=AC"
    );
}

#[test]
fn the_suites_header_serves_and_its_solution_does_not() {
    if !has("g++") || !has_file("/usr/include/gtest/gtest.h") {
        return;
    }
    let (folder, add) =
        (Folder::new(), "#include \"add.h\"\nint add(int a, int b) { return a + b; }\n");
    folder.write("tests/add.h", "int add(int a, int b);\n").write("tests/add.cpp", add);
    folder.write("tests/add_test.cpp", "#include \"gtest/gtest.h\"\n#include \"add.h\"\nint one;\nTEST(Add, small) { EXPECT_EQ(add(one, 2), 3); }\n\
        int main(int count, char **words) { one = 1; testing::InitGoogleTest(&count, words); return RUN_ALL_TESTS(); }\n");
    folder.write("class/a/add.cpp", add).write("class/a/scratch.cpp", "not C++");
    folder.write("class/b/main.cpp", "int main() {}\n");
    folder.write(
        "class/c/add.cpp",
        format!("#include <cstdlib>\n{add}int early = (std::exit(0), 0);\n"),
    );
    folder.write("class/d/add.cpp", "int add(int a, int b) { return a + b }\n");
    assert_eq!(scores(&folder), "100 0 0 0");
    assert!(folder.read("graded/feedback/d.txt").contains("add.cpp:1"));
}

#[test]
fn a_missing_framework_names_its_package() {
    if has("g++") {
        let folder = Folder::new();
        folder
            .write("tests/a_test.cpp", "#include <gtest/gtest.h>\nTEST(A, b) {}\n")
            .write("a.cpp", "int a;");
        folder.write("tests/problem.toml", "[language.cpp]\nflags = '-nostdinc'\n");
        folder.judge(&["tests", "a.cpp"]).exits(2).says("libgtest-dev");
    }
}

#[test]
fn a_starter_header_need_not_build_and_a_test_may_start_the_program() {
    let tests = "#include <gtest/gtest.h>\n#include \"add.h\"\nTEST(Add, Small) { EXPECT_EQ(sum::add(1, 2), 3); }\n\
                 TEST(Add, Runs) { EXPECT_EQ(system(\"./main\"), 0); }\n\
                 #ifdef ALL\nTEST(Add, A) {}\nTEST(Add, B) {}\n#endif\n";
    let folder = Folder::new();
    folder.write("tests/add_test.cpp", tests).write("tests/add.h", "namespace sum {}");
    folder.write("work/add.h", "namespace sum { inline int add(int a, int b) { return a + b; } }");
    if has("g++") && has_file("/usr/include/gtest/gtest.h") {
        let said = folder.write("work/main.cpp", "int main() {}").judge(&["tests", "work"]);
        said.gives("AC AC").says("2 of 4 tests are switched off");
    }
}
