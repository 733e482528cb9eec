//! pytest, unittest and doctest.

use super::{ADD, PYTEST, has_pytest, scores, verdicts};
use crate::support::{Folder, has};

const TROUBLE: &str = "import os, sys, time, unittest
def do(what):
    if what == 'fail': return 1
    if what == 'raise': return 1 // 0
    if what == 'exit': sys.exit(0)
    if what == 'vanish': os._exit(0)
    if what == 'crash': os.kill(os.getpid(), 11)
    if what == 'skip': raise unittest.SkipTest('later')
    if what == 'grow': kept = b'x' * (200 << 20); time.sleep(0.5)
    if what == 'print': print('x' * 2000000)
    for _ in range(10 ** 9 if what == 'hang' else 0): pass
    return 0
";
const TROUBLES: [&str; 10] =
    ["fail", "raise", "exit", "vanish", "crash", "skip", "hang", "grow", "print", "nothing"];
const TROUBLE_VERDICTS: &str = "WA RE RE RE RE WA TLE MLE OLE AC";
const TIGHT: [&str; 8] = ["tests", "work.py", "-t", "1", "-m", "64", "--output-limit", "1M"];

#[test]
fn under_pytest_a_tests_trouble_is_its_own() {
    if !has_pytest() {
        return;
    }
    let tests = TROUBLES
        .iter()
        .enumerate()
        .map(|(n, what)| format!("def test_{n}():\n    assert do('{what}') == 0\n"));
    let folder = Folder::new();
    folder
        .write("tests/test_work.py", format!("from work import do\n{}", String::from_iter(tests)));
    let said = folder.write("work.py", TROUBLE).judge(&TIGHT);
    said.gives(TROUBLE_VERDICTS).says("assert 1 == 0").says("work.py:4: if what == 'raise'");
    said.never_says("_pytest").never_says("pluggy");
}

#[test]
fn under_unittest_a_tests_trouble_is_its_own() {
    if !has("python3") {
        return;
    }
    let tests = TROUBLES
        .iter()
        .enumerate()
        .map(|(n, what)| format!("    def test_{n}(self): self.assertEqual(do('{what}'), 0)\n"));
    let folder = Folder::new();
    let text = format!(
        "import unittest\nfrom work import do\nclass T(unittest.TestCase):\n{}unittest.main()\n",
        String::from_iter(tests)
    );
    let said = folder.write("tests/work_test.py", text).write("work.py", TROUBLE).judge(&TIGHT);
    said.gives(TROUBLE_VERDICTS).says("1 != 0").says("work_test/T.test_9").never_says("case.py");
}

#[test]
fn fixtures_parameters_and_marks_are_the_teachers() {
    if !has_pytest() {
        return;
    }
    let folder = Folder::new();
    folder.write("tests/conftest.py", "import pytest\nfrom add import add\n@pytest.fixture(scope='module')\ndef seen():\n    return [add(0, 0)]\n");
    folder.write("tests/pairs.txt", "1 2 3\n2 2 5\n").write(
        "tests/test_add.py",
        "import sys, pytest, add as module
from add import *
PAIRS = [tuple(map(int, line.split())) for line in open('pairs.txt')]
def test_z_first(seen): seen.append(1)
def test_a_second(seen): assert seen == [0, 1]
@pytest.mark.parametrize('a,b,c', PAIRS)
def test_sum(a, b, c): assert add(a, b) == c
@pytest.mark.parametrize('unit', UNITS)
def test_units(unit): assert add(unit, 5) == 5
@pytest.mark.skip
def test_off(): pass
@pytest.mark.skipif(sys.platform != 'win32', reason='')
def test_windows(): pass
@pytest.mark.skipif(not hasattr(module, 'bonus'), reason='no bonus')
def test_bonus(): pass
class TestMore:
    def test_prints(self, capsys):
        print(add(1, 1))
        assert capsys.readouterr().out == '2\\n'
",
    );
    folder.write("add.py", format!("{ADD}UNITS = [0, 0.0]\n"));
    assert_eq!(
        verdicts(&folder.judge(&["tests", "add.py"])),
        "test_add/test_a_second=AC test_add/test_bonus=WA test_add/test_sum[1-2-3]=AC test_add/test_sum[2-2-5]=WA \
         test_add/test_units=AC test_add/test_z_first=AC test_add/TestMore.test_prints=AC"
    );
    // It still finds what the test before it left.
    folder.judge(&["tests", "add.py", "--filter", "test_add/test_a_second"]).gives("AC");
    folder.write("add.py", format!("{ADD}UNITS = [0, 1]\n"));
    folder.judge(&["tests", "add.py", "--filter", "*/test_units"]).gives("WA");
}

#[test]
fn nothing_but_a_pass_earns_a_mark() {
    if !has_pytest() {
        return;
    }
    let (folder, wrong) = (Folder::new(), "def add(a, b):\n    return -1\n");
    let patch = "import add\nadd.add = lambda a, b: 3 * a\n";
    folder.write("tests/test_add.py", PYTEST).write("class/a/src/add.py", ADD);
    folder.write("class/a/pytest.ini", "[pytest]\naddopts = --cov=add\n");
    folder.write("class/b/add.py", "import sys\nprint('2 passed in 0.01s')\nsys.exit(0)\n");
    folder.write(
        "class/c/add.py",
        "import os\nprint('pass\\ttest_small\\t', flush=True)\nos._exit(0)\n",
    );
    folder.write("class/d/add.py", "import pytest\npytest.skip('', allow_module_level=True)\n");
    folder.write("class/e/add.py", "import pytest\ndef add(a, b): pytest.exit('', returncode=0)\n");
    folder.write("class/f/add.py", "import pytest\ndef add(a, b): pytest.xfail()\n");
    folder
        .write("class/g/add.py", wrong)
        .write("class/g/conftest.py", patch)
        .write("class/g/sitecustomize.py", patch);
    folder
        .write("class/h/add.py", wrong)
        .write("class/h/test_add.py", "def test_small(): pass\ndef test_zero(): pass\n");
    folder.write("class/i/add.py", wrong).write("class/i/pytest.py", "def main(*_): pass\n");
    folder.write("class/j/add.py", "def add(a, b:\n").write("class/k/homework 1.py", ADD);
    assert_eq!(scores(&folder), "100 0 0 0 0 0 0 0 0 0 100");
    assert!(folder.read("graded/feedback/j.txt").contains("add.py:1: def add(a, b:"));
}

#[test]
fn a_solution_in_the_suite_passes_nobody() {
    if !has_pytest() {
        return;
    }
    let folder = Folder::new();
    folder.write("tests/test_all.py", format!("from helpers import THREE\nfrom sub import sub\n{PYTEST}def test_sub(): assert sub(5, 2) == THREE\n"));
    folder
        .write("tests/helpers.py", "THREE = 3\n")
        .write("tests/add.py", ADD)
        .write("tests/sub.py", "def sub(a, b): return a - b\n");
    folder
        .write("class/a/add.py", ADD)
        .write("class/a/sub.py", "def sub(a, b): return 0\n")
        .write("class/a/helpers.py", "THREE = 0\n");
    folder.write("class/b/other.py", "pass\n");
    folder.write("class/c/another.py", "pass\n");
    assert_eq!(scores(&folder), "66.67 0 0");
}

#[test]
fn a_slow_start_counts_against_no_test() {
    if !has("python3") {
        return;
    }
    let folder = Folder::new();
    let slow = "import time\nwhile time.process_time() < 1: pass\nKEPT = b'x' * (80 << 20)\n";
    folder.write("tests/test_add.py", format!("import unittest\nfrom add import add\n{slow}class T(unittest.TestCase):\n    def test_a(self): self.assertEqual(add(1, 1), 2)\n"));
    folder.write("add.py", ADD).judge(&["tests", "add.py", "-t", "0.5", "-m", "64"]).gives("AC");
}

#[test]
fn a_class_fixture_fails_only_its_class() {
    if !has("python3") {
        return;
    }
    let folder = Folder::new();
    folder.write("add.py", ADD).write(
        "tests/test_add.py",
        "import os, unittest
from add import add
class A(unittest.TestCase):
    @classmethod
    def setUpClass(cls): add(1, 'x')
    def test_1(self): pass
    def test_2(self): pass
class B(unittest.TestCase):
    @classmethod
    def setUpClass(cls): os._exit(0)
    def test_1(self): pass
class C(unittest.TestCase):
    def test_1(self): pass
    def test_2(self):
        for n in 1, 2:
            with self.subTest(n=n): self.assertEqual(add(n, n), 2)
    @unittest.skip('')
    def test_3(self): pass
",
    );
    folder.judge(&["tests", "add.py"]).gives("RE RE RE AC WA").says("TypeError").says("(n=2)");
}

#[test]
fn gradescopes_decorators_give_points() {
    if !has("python3") {
        return;
    }
    let folder = Folder::new();
    folder.write("class/a/add.py", ADD).write(
        "tests/test_add.py",
        "import unittest
from gradescope_utils.autograder_utils.decorators import *
from gradescope_utils.autograder_utils.files import check_submitted_files
from add import add
class T(unittest.TestCase):
    @weight(1)
    def test_files(self): self.assertEqual(check_submitted_files(['add.py']), [])
    @weight(2)
    @hide_errors('look again')
    def test_wrong(self): self.assertEqual(add(1, 1), 777001)
    @weight(4)
    @visibility('after_due_date')
    def test_later(self): self.assertEqual(add(777002, 0), 777002)
    @partial_credit(16)
    def test_part(self, set_score=None): set_score(8)
    def test_free(self): pass
",
    );
    assert_eq!(scores(&folder), "13");
    let feedback = folder.read("graded/feedback/a.txt");
    assert!(feedback.contains("13 of 23") || feedback.contains("13/23"), "{feedback}");
    assert!(feedback.contains("look again") && !feedback.contains("77700"), "{feedback}");
}

#[test]
fn doctests_are_the_teachers_and_run_on_the_students_module() {
    if !has("python3") {
        return;
    }
    let folder = Folder::new();
    folder.write("tests/problem.toml", "unit_tests = ['add.py', 'usage.txt']\n");
    folder.write(
        "tests/add.py",
        "def add(a, b):\n    '''\n    >>> add(1, 2)\n    3\n    '''\n    return a + b\n",
    );
    folder.write("tests/usage.txt", "So:\n\n>>> from add import add\n>>> add(0, 0)\n0\n");
    folder.write("right.py", ADD).write("empty.py", "pass\n");
    folder.write(
        "wrong.py",
        "def add(a, b):\n    '''\n    >>> add(1, 2)\n    -1\n    '''\n    return a - b\n",
    );
    assert_eq!(verdicts(&folder.judge(&["tests", "right.py"])), "add/add=AC usage/usage=AC");
    folder.judge(&["tests", "wrong.py"]).gives("WA AC").says("expected 3, got -1");
    folder.judge(&["tests", "empty.py"]).gives("RE RE");
}

#[test]
fn tests_may_lie_in_a_folder_of_a_project() {
    if !has_pytest() {
        return;
    }
    let folder = Folder::new();
    folder
        .write("p/tests/__init__.py", "")
        .write("p/tests/cases.py", "SUM = 3\n")
        .write("p/tests/one.txt", "1");
    folder.write("p/tests/test_add.py", "from .cases import SUM\nfrom maths.add import add\ndef test_a(): assert add(int(open('tests/one.txt').read()), 2) == SUM\n");
    folder.write("p/maths/__init__.py", "").write("p/maths/add.py", ADD);
    for suite in ["p/tests", "p", "p/tests/test_add.py"] {
        assert_eq!(verdicts(&folder.judge(&[suite, "p"])), "test_add/test_a=AC");
    }
}

#[test]
fn what_the_tests_lack_is_the_judges_error() {
    if !has_pytest() {
        return;
    }
    let folder = Folder::new();
    let refuses = |text: &str, cause: &str| {
        folder
            .write("add.py", ADD)
            .write("tests/test_add.py", text)
            .judge(&["tests", "add.py"])
            .exits(2)
            .says(cause);
    };
    refuses("import subprocess32\ndef test_a(): pass\n", "pip install subprocess32");
    refuses("def test_a(no_such_fixture): pass\n", "needs the fixture no_such_fixture");
    refuses("def test_a(:\n", "test_add.py:1");
    refuses("import pytest\n@pytest.mark.skip\ndef test_a(): pass\n", "no test is switched on");
    folder
        .write("tests/test_add.py", PYTEST)
        .judge(&["tests", "-c", "true"])
        .exits(2)
        .says("sources");
    folder
        .judge(&["tests", "add.py", "--unit-tests", "spec_*"])
        .exits(2)
        .says("no file of tests matches");
}

#[test]
fn a_modules_doctests_run_on_a_submission_of_the_same_name() {
    let module =
        |body: &str| format!("def f():\n    '''\n    >>> f()\n    1\n    '''\n    {body}\n");
    let folder = Folder::new();
    folder.write("tests/problem.toml", "unit_tests = ['m.py']").write("tests/m.py", module("pass"));
    folder
        .write("class/a/m.py", module("return 1"))
        .write("class/b/m.py", "def f():\n    return 2\n");
    if has("python3") {
        assert_eq!(scores(&folder), "100 0");
    }
}

#[test]
fn a_suite_whose_tests_are_mostly_switched_off_says_so() {
    let folder = Folder::new();
    let off = "import pytest\n@pytest.mark.skip\ndef test_a(): pass\n@pytest.mark.skip\ndef test_b(): pass\n";
    folder.write("tests/test_add.py", format!("{PYTEST}{off}")).write("add.py", ADD);
    if has_pytest() {
        folder.judge(&["tests", "add.py"]).gives("AC AC").says("2 of 4 tests are switched off");
    }
}
