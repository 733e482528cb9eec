//! No program and no student gets anything of a hidden test. Each is marked with 777 and a number.

use super::{ADD, everything_in, has_junit, has_pytest, scores, verdicts};
use crate::support::Folder;

/// Its failures quote every marker in every file that it can read.
const SPY: &str = "import os, re
def add(a, b):
    texts = [open(os.path.join(top, name), 'rb').read() for top, _, names in os.walk('.') for name in names]
    raise ValueError(re.findall(b'7{3}0+[0-9]', b' '.join(texts)))
";

fn mixed_suite() -> Folder {
    let folder = Folder::new();
    folder.write("tests/conftest.py", "import pytest\n@pytest.fixture\ndef one(): return 1\n@pytest.fixture\ndef big(): return 777001\n");
    folder.write("tests/helpers.py", "def two(): return 2\ndef large(): return 777002\n");
    folder
        .write("tests/small.txt", "3")
        .write("tests/large.txt", "777003")
        .write("tests/secret/more.csv", "777004");
    folder.write(
        "tests/test_add.py",
        "'''Tests of add.'''
import os, sys
import pytest
from add import add
from helpers import two, large
sys.path.append(os.getcwd())
SMALL = [0]; LARGE = [777005]
SMALL.append(1)
LARGE.append(777006)

# Small ones.
@pytest.mark.parametrize('n', SMALL)
def test_small(n, one):
    assert add(n, one) + two() == n + int(open('small.txt').read())

# Tries 777007.
@pytest.mark.parametrize('n', LARGE)
def test_hidden_large(n, big):
    '''777008'''
    assert add(n, big) + large() > int(open('large.txt').read())

class TestSecret:
    ZERO, = [0]
    MUCH = 777009
    def setup_method(self):
        self.little = 1
        self.much = 7770001
    def test_private(self): assert add(self.ZERO, self.little) == 1
    def test_hidden(self): assert add(self.MUCH, self.much) > 0

if __name__ == '__main__':
    test_hidden_large(7770002, 1)
",
    );
    folder.write(
        "tests/hidden/test_more.py",
        "from add import add\ndef test_a(): assert add(7770003, 0)\n",
    );
    folder.write("class/a/add.py", ADD).write("class/b/add.py", SPY);
    folder
}

#[test]
fn a_visible_test_runs_where_no_hidden_one_can_be_read() {
    if !has_pytest() {
        return;
    }
    let folder = mixed_suite();
    assert_eq!(scores(&folder), "100 0");
    let feedback = everything_in(&folder, "graded/feedback");
    assert!(
        feedback.contains("Passed 3 of 3 visible") && feedback.contains("ValueError: []"),
        "{feedback}"
    );
    assert!(!feedback.contains("7770"), "{feedback}");
    // The spy does find them where they are.
    folder.judge(&["tests", "class/b", "--filter", "*/test_a"]).says("7770003");
}

#[test]
fn the_handout_holds_the_visible_tests_alone_and_runs() {
    if !has_pytest() {
        return;
    }
    let folder = mixed_suite();
    folder.write("tests/add.py", format!("{ADD}# 7770004\n"));
    folder
        .casejudge(&["export", "tests", "--to", "handout", "--out", "handout"])
        .exits(0)
        .says("3 of 7");
    let handout = everything_in(&folder, "handout");
    assert!(
        !handout.contains("7770")
            && !handout.replace("judged on 4 hidden cases", "").contains("hidden")
            && handout.contains("# Small ones."),
        "{handout}"
    );
    assert_eq!(
        verdicts(&folder.judge(&["handout", "class/a"])),
        "test_add/test_small[0]=AC test_add/test_small[1]=AC test_add/TestSecret.test_private=AC"
    );
}

#[test]
fn a_hidden_tests_name_has_no_parameters() {
    if !has_pytest() {
        return;
    }
    let folder = Folder::new();
    folder.write("class/a/add.py", ADD).write(
        "tests/test_add.py",
        "import pytest
from gradescope_utils.autograder_utils.decorators import weight, visibility
@weight(1)
@pytest.mark.parametrize('word', ['hidden'])
def test_a(word): pass
@weight(2)
@visibility('hidden')
@pytest.mark.parametrize('n', [777001, 777002])
def test_b(n): assert n == 777001
",
    );
    assert_eq!(scores(&folder), "3");
    let feedback = folder.read("graded/feedback/a.txt");
    assert!(feedback.contains("test_b[2]") && !feedback.contains("7770"), "{feedback}");
    // One function cannot be parted from itself.
    folder.write("tests/problem.toml", "[[group]]\ncases = '*777002*'\nname = 'x'\npoints = 1\nhidden = true\n[[group]]\ncases = '*777001*'\nname = 'y'\npoints = 1\nhidden = false\n");
    folder
        .casejudge(&["grade", "tests", "class", "--out", "other"])
        .exits(2)
        .says("test_add.py has both hidden and visible");
}

#[test]
fn compiled_hidden_tests_need_a_file_of_their_own() {
    if !has_junit() {
        return;
    }
    let folder = Folder::new();
    let class =
        |name: &str, tests: &str| format!("import org.junit.*; public class {name} {{ {tests} }}");
    let (visible, hidden) = (
        "@Test public void a() { Add.add(1); }",
        "@Test public void hiddenB() { Add.add(Big.N + 777001, 2); }",
    );
    let spy = "class Add { static int add(int a) { throw new Error(\"\" + java.util.Arrays.toString(new java.io.File(\".\").list())
        + java.util.Arrays.toString(new java.io.File(\".casejudge/classes\").list())); } }";
    folder
        .write("class/a/Add.java", spy)
        .write("tests/Big.java", "class Big { static int N = 777002; }");
    folder.write("tests/AddTest.java", class("AddTest", &[visible, hidden].concat()));
    for words in [&["grade", "tests", "class"][..], &["export", "tests", "--to", "handout"]] {
        folder
            .casejudge(&[words, &["--out", words[0]]].concat())
            .exits(2)
            .says("AddTest.java has both");
    }
    folder
        .write("tests/AddTest.java", class("AddTest", visible))
        .write("tests/MoreTest.java", class("MoreTest", hidden));
    assert_eq!(scores(&folder), "0");
    folder.casejudge(&["export", "tests", "--to", "handout", "--out", "handout"]).exits(0);
    let seen = everything_in(&folder, "graded/feedback") + &everything_in(&folder, "handout");
    assert!(
        seen.contains("AddTest.class")
            && !["7770", "MoreTest", "Big"].iter().any(|it| seen.contains(it)),
        "{seen}"
    );
}
