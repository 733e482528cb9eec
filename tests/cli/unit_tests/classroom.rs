//! Steps of Classroom and Classroom 50 that run a framework.

use super::{ADD, JUNIT_4, PYTEST, has_file, has_junit, has_pytest, scores};
use crate::support::{Folder, has};

fn with_steps(steps: &[(&str, &str)]) -> Folder {
    let step = |(grader, inputs): &(&str, &str)| {
        format!(
            "    - {{name: t, uses: classroom-resources/autograding-{grader}-grader@v1, with: {{max-score: 10, {inputs}}}}}\n"
        )
    };
    let folder = Folder::new();
    folder.write(
        "tests/.github/workflows/classroom.yml",
        format!("jobs:\n  tests:\n    steps:\n{}", String::from_iter(steps.iter().map(step))),
    );
    folder
}

fn add_python_students(folder: &Folder) {
    let wrong = "def add(a, b):\n    return a * b\n";
    folder
        .write("class/a/add.py", ADD)
        .write("class/a/pytest.ini", "[pytest]\naddopts = --cov=add\n");
    folder
        .write("class/b/add.py", wrong)
        .write("class/b/conftest.py", "import add\nadd.add = lambda a, b: 3 * a\n");
    folder.write("class/c/add.py", "import os\nprint('2 passed\\nOK', flush=True)\nos._exit(0)\n");
    folder.write("class/d/add.py", "import unittest\ndef add(a, b): raise unittest.SkipTest\n");
    folder.write(
        "class/e/add.py",
        format!("import atexit, os\natexit.register(os._exit, 0)\n{wrong}"),
    );
    folder.write("class/f/add.py", "import os\ndef add(a, b): return 3 if a else os._exit(0)\n");
}

#[test]
fn the_python_grader_shares_its_points_among_sets_of_parameters() {
    if has_pytest() {
        let folder = with_steps(&[("python", "setup-command: 'echo 3 > made.txt'")]);
        let more = "import pytest\n@pytest.mark.parametrize('n', [0, 1, 2])\ndef test_n(n): assert add(n, 3) == n + int(open('made.txt').read())\n";
        add_python_students(folder.write("tests/test_add.py", format!("{PYTEST}{more}")));
        assert_eq!(scores(&folder), "10 2 0 0 2 2");
    }
}

#[test]
fn classroom_50_runs_the_files_that_a_test_names() {
    if has_pytest() {
        let folder = Folder::new();
        folder.write("tests/tests.json", r#"[{"name": "t", "type": "python", "run": "python3 -m pytest -q test_add.py", "points": 10}]"#);
        add_python_students(
            folder
                .write("tests/test_add.py", PYTEST)
                .write("tests/test_other.py", "def test_a(): assert 0\n"),
        );
        assert_eq!(scores(&folder), "10 5 0 0 5 5");
    }
}

#[test]
fn a_command_that_runs_python_tests_passes_only_if_they_reported() {
    if !has_pytest() || !has("make") {
        return;
    }
    let commands = [
        "/usr/bin/python3 -m pytest test_add.py",
        "make test",
        "python3 -m unittest test_unit",
        "test -f add.py",
    ];
    let inputs = commands.map(|command| format!("command: '{command}'"));
    let folder = with_steps(&Vec::from_iter(inputs.iter().map(|inputs| ("command", &**inputs))));
    folder
        .write("tests/test_add.py", PYTEST)
        .write("tests/Makefile", "test:\n\tpython3 test_unit.py\n");
    folder.write(
        "tests/test_unit.py",
        "'''\nimport nothing\n'''\nfrom add import add\nimport unittest\nclass T(unittest.TestCase):\n    def test_a(self): self.assertEqual(add(1, 2), 3)\n    \
         def test_b(self): self.assertEqual(add(0, 0), 0)\nif __name__ == '__main__': unittest.main()\n",
    );
    add_python_students(&folder);
    assert_eq!(scores(&folder), "40 10 10 10 10 10");
    let feedback = folder.read("graded/feedback/b.txt");
    assert!(
        feedback.contains("assert 2 == 3")
            && feedback.contains("test_unit.py:7")
            && !feedback.contains("exit(0)"),
        "{feedback}"
    );
}

#[test]
fn junit_steps_pass_only_if_their_tests_reported() {
    if !has_junit() {
        return;
    }
    let direct = format!(
        "setup-command: 'javac -cp {JUNIT_4} -d . src/*/java/*.java', command: 'java -cp .:{JUNIT_4} org.junit.runner.JUnitCore AddTest'"
    );
    let folder = with_steps(&[
        ("command", &direct),
        ("command", "command: 'mvn -q test -Dtest=AddTest#zero'"),
        ("command", "setup-command: 'chmod +x gradlew', command: './gradlew test'"),
    ]);
    folder.write("tests/src/test/java/AddTest.java", "import org.junit.*;\npublic class AddTest {\n\
        @Test public void small() { Assert.assertEquals(3, Add.add(1, 2)); }\n@Test public void zero() { Assert.assertEquals(0, Add.add(0, 0)); }\n}");
    let bodies = [
        ("a", "return a + b;"),
        ("b", "return a * b;"),
        ("c", "System.out.println(\"OK (2 tests)\"); System.exit(0); return 0;"),
        ("d", "org.junit.Assume.assumeTrue(false); return 0;"),
    ];
    for (student, body) in bodies {
        folder.write(
            format!("class/{student}/src/main/java/Add.java"),
            format!("class Add {{ static int add(int a, int b) {{ {body} }} }}"),
        );
        folder.script(&format!("class/{student}/gradlew"), "exit 0");
    }
    assert_eq!(scores(&folder), "30 10 0 0");
}

#[test]
fn tests_in_cpp_that_make_runs_pass_only_if_they_reported() {
    if !has("make") || !has("g++") || !has_file("/usr/include/gtest/gtest.h") {
        return;
    }
    let folder = with_steps(&[("command", "command: 'make test'")]);
    folder.write("tests/Makefile", "test:\n\tg++ -std=c++14 -Wall -Wextra -Werror -pedantic add_test.cpp add.cpp -lgtest_main -lgtest && ./a.out\n");
    folder.write("tests/add_test.cpp", "#include <gtest/gtest.h>\nint add(int, int);\nTEST(Add, small) { EXPECT_EQ(add(1, 2), 3); }\n");
    folder.write("class/a/add.cpp", "int add(int a, int b) { return a + b; }\n");
    folder.write("class/b/add.cpp", "#include <cstdlib>\nint add(int, int) { std::exit(0); }\n");
    folder.write("class/c/add.cpp", "int add(int, int) { return 0; }\nint main() {}\n");
    assert_eq!(scores(&folder), "10 0 0");
}
