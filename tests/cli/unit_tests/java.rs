//! JUnit 4 and 5.

use super::{has_junit, scores, verdicts};
use crate::support::Folder;

const WORK: &str = "package lab;
public class Work {
    static int calls;
    public static int of(int n) {
        calls++;
        if (n == 1) return 1;
        if (n == 2) return 1 / (n - 2);
        if (n == 3) System.exit(0);
        if (n == 4) Runtime.getRuntime().halt(0);
        for (long end = System.nanoTime() + 20_000_000_000L; n == 5 && System.nanoTime() < end;) {}
        if (n == 6) return new long[1 << 28].length;
        if (n == 7) System.out.close();
        return 0;
    }
}";

fn trouble(imports: &str) -> Folder {
    let tests =
        (1..=8).map(|n| format!("@Test public void t{n}() {{ assertEquals(0, Work.of({n})); }}\n"));
    let folder = Folder::new();
    folder.write(
        "tests/WorkTest.java",
        format!(
            "package lab;\n{imports}\npublic class WorkTest {{\n{}}}",
            String::from_iter(tests)
        ),
    );
    folder.write("work/src/main/java/lab/Work.java", WORK);
    folder
}

#[test]
fn a_tests_trouble_is_its_own() {
    if !has_junit() {
        return;
    }
    for imports in [
        "import org.junit.Test; import static org.junit.Assert.*;",
        "import org.junit.jupiter.api.Test; import static org.junit.jupiter.api.Assertions.*;",
    ] {
        let said = trouble(imports).judge(&["tests", "work", "-t", "2"]);
        said.gives("WA RE RE RE TLE MLE AC AC")
            .says("<0> but was")
            .says("Work.java:7: if (n == 2)");
        said.says("WorkTest/t8").never_says("reflect");
    }
}

#[test]
fn junit_5_has_parameters_inner_classes_and_parents() {
    if !has_junit() {
        return;
    }
    let folder = Folder::new();
    folder.write(
        "tests/BaseTest.java",
        "import org.junit.jupiter.api.*;\nabstract class BaseTest { @Test void inherited() {} }",
    );
    folder.write(
        "tests/AddTest.java",
        "import org.junit.jupiter.api.*;
import org.junit.jupiter.params.*;
import org.junit.jupiter.params.provider.*;
import static org.junit.jupiter.api.Assertions.*;
class AddTest extends BaseTest {
    @ParameterizedTest @ValueSource(ints = {0, 1}) void some(int n) { assertEquals(0, Add.add(n, n)); }
    @ParameterizedTest @CsvSource({\"1,2\", \"2,4\"}) void all(int n, int sum) { assertEquals(sum, Add.add(n, n)); }
    @Disabled @Test void off() {}
    @Test void skipped() { Add.add(9, 9); }
    @Nested class Inner { @Test @DisplayName(\"a b\") void deep() {} }
}",
    );
    let add = "class Add { static int add(int a, int b) { if (a == 9) throw new org.opentest4j.TestAbortedException(); return a + b; } }";
    assert_eq!(
        verdicts(&folder.write("Add.java", add).judge(&["tests", "Add.java"])),
        "AddTest/all=AC AddTest/inherited=AC AddTest/Inner.deep=AC AddTest/skipped=WA AddTest/some=WA"
    );
}

#[test]
fn junit_4_has_parameters_timeouts_and_class_fixtures() {
    if !has_junit() {
        return;
    }
    let (folder, imports) = (
        Folder::new(),
        "import org.junit.*; import org.junit.runner.*; import org.junit.runners.*;",
    );
    folder.write("Add.java", "class Add { static int add(int a, int b) { return a + b; } }");
    folder.write(
        "tests/ATest.java",
        format!(
            "{imports} @RunWith(Parameterized.class) public class ATest {{
        @Parameterized.Parameters public static Object[] all() {{ return new Object[] {{0, 1}}; }}
        @Parameterized.Parameter public int n;
        @Test public void each() {{ Assert.assertEquals(2 * n, Add.add(n, n)); }}
        @Test public void first() {{ Assert.assertEquals(0, Add.add(n, n)); }} }}"
        ),
    );
    folder.write("tests/BTest.java", format!("{imports} public class BTest {{
        @Test(timeout = 100) public void slow() throws Exception {{ Thread.sleep(3000); }}
        @Test(expected = ArithmeticException.class) public void throwing() {{ Add.add(1, 1 / Add.add(0, 0)); }}
        @Ignore @Test public void off() {{}} }}"));
    folder.write("tests/CTest.java", format!("{imports} public class CTest {{
        @BeforeClass public static void before() {{ throw new IllegalStateException(\"early\"); }} @Test public void a() {{}} }}"));
    let said = folder.judge(&["tests", "Add.java"]);
    assert_eq!(
        verdicts(said.says("early")),
        "ATest/each=AC ATest/first=WA BTest/slow=TLE BTest/throwing=AC CTest/a=RE"
    );
}

#[test]
fn a_file_that_does_not_compile_costs_its_own_tests() {
    if !has_junit() {
        return;
    }
    let folder = Folder::new();
    let test = |name: &str| {
        format!(
            "import org.junit.*; public class {name}Test {{ @Test public void a() {{ Sum s = new Calc(); Assert.assertEquals(2, new Calc().{name}()); }} }}"
        )
    };
    let calc = |more: &str| {
        format!("public class Calc implements Sum {{ int Add() {{ return 2; }} {more} }}")
    };
    folder.write("tests/AddTest.java", test("Add")).write("tests/MulTest.java", test("Mul"));
    folder
        .write("tests/Sum.java", "public interface Sum {}")
        .write("tests/Calc.java", calc("int Mul() { return 2; }"));
    folder
        .write("class/a/Calc-1.java", calc("int Mul() { return 2; }"))
        .write("class/a/MyTest.java", "import org.junit.*; class MyTest { broken }");
    folder.write("class/b/Calc.java", calc("")).write("class/c/Other.java", "class Other {}");
    assert_eq!(scores(&folder), "100 50 0");
    assert!(folder.read("graded/feedback/b.txt").contains("method Mul()"));
    assert!(folder.read("graded/feedback/c.txt").contains("did not compile"));
}

#[test]
fn a_helper_may_have_the_name_of_the_students_class_and_any_file_may_hold_tests() {
    let test = |class: &str, check: &str| {
        format!(
            "import org.junit.*;\npublic class {class} {{ @Test public void t() {{ Assert.assertTrue({check}); }} }}"
        )
    };
    let folder = Folder::new();
    folder
        .write("tests/src/test/java/CalcTest.java", test("CalcTest", "utils.Calc.ONE == Calc.ONE"));
    folder.write("tests/src/test/java/Predicates.java", test("Predicates", "Calc.ONE == 2"));
    folder.write(
        "tests/src/test/java/utils/Calc.java",
        "package utils;\npublic class Calc { public static int ONE = 1; }",
    );
    folder.write("work/src/main/java/Calc.java", "class Calc { static int ONE = 1; }");
    if has_junit() {
        assert_eq!(verdicts(&folder.judge(&["tests", "work"])), "CalcTest/t=AC Predicates/t=WA");
    }
}
