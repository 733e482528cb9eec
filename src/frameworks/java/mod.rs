//! JUnit's tests, as the teacher's sources show them. Those do not compile without a solution, so
//! JUnit itself cannot be asked.

use std::ops::Range;

use super::Test;
use crate::files::text::tokens::{Token, closing, tokens};

/// The harness, by the names of its files.
pub(crate) const HARNESS: (&str, &str) = ("Harness.java", include_str!("Harness.java"));
const JUNIT_4: (&str, &str) = ("Junit4.java", include_str!("Junit4.java"));
const JUNIT_5: (&str, &str) = ("Junit5.java", include_str!("Junit5.java"));

const TEST_ANNOTATIONS: [&str; 6] =
    ["Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate", "Theory"];
/// Classes and their parents may be nested no deeper.
const DEEPEST: usize = 64;

/// A library that tests import, and where it comes from.
pub(crate) struct Library {
    pub import: &'static str,
    /// Its artifacts as Maven names them, with those that it needs.
    pub artifacts: &'static str,
    pub package: &'static str,
}

pub(crate) const LIBRARIES: &[Library] = &[
    Library {
        import: "org.junit.jupiter.api",
        artifacts: "org.junit.jupiter:junit-jupiter-api org.junit.jupiter:junit-jupiter-engine \
            org.junit.platform:junit-platform-commons org.junit.platform:junit-platform-engine \
            org.junit.platform:junit-platform-launcher org.opentest4j:opentest4j",
        package: "junit5",
    },
    Library {
        import: "org.junit.jupiter.params",
        artifacts: "org.junit.jupiter:junit-jupiter-params",
        package: "junit5",
    },
    Library {
        import: "org.junit.runner",
        artifacts: "junit:junit org.hamcrest:hamcrest-core",
        package: "junit4",
    },
    Library { import: "org.junit.Assert", artifacts: "junit:junit", package: "junit4" },
    Library {
        import: "org.hamcrest",
        artifacts: "org.hamcrest:hamcrest",
        package: "libhamcrest-java",
    },
    Library {
        import: "org.assertj",
        artifacts: "org.assertj:assertj-core",
        package: "libassertj-core-java",
    },
    Library {
        import: "org.mockito",
        artifacts: "org.mockito:mockito-core net.bytebuddy:byte-buddy \
            net.bytebuddy:byte-buddy-agent org.objenesis:objenesis",
        package: "libmockito-java",
    },
];

/// Returns the harness's file that runs a framework. Its class has the same name.
pub(crate) fn listener(framework: &super::Framework) -> (&'static str, &'static str) {
    if framework.name == "JUnit 5" { JUNIT_5 } else { JUNIT_4 }
}

#[derive(Default)]
struct JavaClass<'a> {
    /// Its name, after those of the classes around it.
    path: Vec<&'a str>,
    parents: Vec<&'a str>,
    is_abstract: bool,
    /// It or a class around it is switched off.
    is_off: bool,
    is_hidden: bool,
    methods: Vec<JavaMethod<'a>>,
}

struct JavaMethod<'a> {
    name: &'a str,
    marks: Marks,
    /// The braces of its body and what is between them.
    body: Range<usize>,
}

/// What the annotations and modifiers before a class or a method say.
#[derive(Clone, Default)]
struct Marks {
    is_test: bool,
    is_off: bool,
    is_hidden: bool,
    is_nested: bool,
    points: Option<f64>,
    display_name: Option<String>,
}

/// Returns the tests of a source. They may inherit some from classes in the `others`.
pub(crate) fn tests(source: &str, others: &[String]) -> Vec<Test> {
    let (package, own) = outline(source);
    let others = Vec::from_iter(others.iter().flat_map(|other| outline(other).1));
    let known = Vec::from_iter(own.iter().chain(&others));
    let is_main = |class: &JavaClass<'_>| Some(class.path[0]) == main_class(&own);
    let mut tests: Vec<Test> = Vec::new();
    for class in own.iter().filter(|class| !class.is_abstract) {
        let family = with_parents(class, &known);
        let is_junit_3 = family.iter().any(|class| class.parents.contains(&"TestCase"));
        let path = &class.path[usize::from(is_main(class))..];
        let first = tests.len();
        for JavaMethod { name, marks, .. } in family.iter().flat_map(|class| &class.methods) {
            let id = format!("{package}{}#{name}", class.path.join("$"));
            let is_test = marks.is_test || (is_junit_3 && name.starts_with("test"));
            if is_test && tests[first..].iter().all(|test| test.id != id) {
                tests.push(Test {
                    id,
                    name: [path, &[name]].concat().join("."),
                    is_off: class.is_off || marks.is_off,
                    is_hidden: class.is_hidden || marks.is_hidden,
                    points: marks.points,
                    description: marks.display_name.clone(),
                    ..Test::default()
                });
            }
        }
    }
    tests
}

/// Returns the outermost class of the first test, which the file is named after.
fn main_class<'a>(classes: &[JavaClass<'a>]) -> Option<&'a str> {
    let mut runnable = classes.iter().filter(|class| !class.is_abstract);
    let has_tests = |class: &&JavaClass<'_>| {
        !class.parents.is_empty() || class.methods.iter().any(|method| method.marks.is_test)
    };
    let first = runnable.clone().find(|class| super::has_test_name(class.path[0]));
    first.or_else(|| runnable.find(has_tests)).map(|class| class.path[0])
}

/// Returns where the bodies of a source's test methods are, and the methods' names.
pub(super) fn test_bodies(source: &str) -> Vec<(&str, Range<usize>)> {
    let methods = outline(source).1.into_iter().flat_map(|class| class.methods);
    let is_junit_3 = source.contains("junit.framework");
    let tests = methods
        .filter(|method| method.marks.is_test || (is_junit_3 && method.name.starts_with("test")));
    let mut bodies = Vec::from_iter(tests.map(|method| (method.name, method.body)));
    bodies.sort_by_key(|(_, body)| body.start);
    bodies
}

fn with_parents<'c, 'a>(
    class: &'c JavaClass<'a>,
    known: &[&'c JavaClass<'a>],
) -> Vec<&'c JavaClass<'a>> {
    let mut family = vec![class];
    for next in 0..DEEPEST {
        let Some(child) = family.get(next).copied() else { break };
        let find = |name| known.iter().copied().find(|class| class.path.last() == Some(name));
        family.extend(child.parents.iter().filter_map(find));
    }
    family
}

/// Returns the package, with a closing dot, and the classes.
fn outline(source: &str) -> (String, Vec<JavaClass<'_>>) {
    let tokens = tokens(source);
    let after = tokens.iter().skip_while(|token| token.text != "package").skip(1);
    let package = String::from_iter(after.map(|token| token.text).take_while(|text| *text != ";"));
    let mut classes = Vec::new();
    read_members(&tokens, &mut JavaClass::default(), source, &mut classes);
    (if package.is_empty() { package } else { package + "." }, classes)
}

/// Reads the body of `class`, or the whole file. The classes in it are added to `found`.
fn read_members<'a>(
    tokens: &[Token<'a>],
    class: &mut JavaClass<'a>,
    source: &str,
    found: &mut Vec<JavaClass<'a>>,
) {
    let text = |index: usize| tokens.get(index).map_or("", |token| token.text);
    let (mut marks, mut header, mut at) = (Marks::default(), Vec::new(), 0);
    while at < tokens.len() {
        match text(at) {
            "@" if text(at + 1) != "interface" => {
                at += 1;
                while text(at + 1) == "." {
                    at += 2;
                }
                let end = if text(at + 1) == "(" { closing(tokens, at + 1) } else { at };
                marks.add(text(at), tokens.get(at + 1..=end).unwrap_or_default());
                at = end;
            }
            "(" => {
                header.push("(");
                at = closing(tokens, at);
            }
            "{" => {
                let end = closing(tokens, at);
                let (marks, header) = (std::mem::take(&mut marks), std::mem::take(&mut header));
                let kind = header.iter().position(|word| ["class", "interface"].contains(word));
                let call = header.iter().position(|word| *word == "(").filter(|&call| call > 0);
                match (kind, call) {
                    _ if header.contains(&"=") => {}
                    (Some(kind), _) if kind + 1 < header.len() && class.path.len() < DEEPEST => {
                        let mut inner = class.inner(&header, kind, &marks, source);
                        read_members(&tokens[at + 1..end.max(at + 1)], &mut inner, source, found);
                        found.push(inner);
                    }
                    (None, Some(call)) => {
                        let body = tokens[at].at..tokens[end].at + tokens[end].text.len();
                        class.methods.push(JavaMethod { name: header[call - 1], marks, body });
                    }
                    _ => {}
                }
                at = end;
            }
            ";" => (marks, header) = Default::default(),
            word => header.push(word),
        }
        at += 1;
    }
}

impl<'a> JavaClass<'a> {
    /// Returns the class that a `header` declares within this one. `kind` is where `class` stands.
    fn inner(&self, header: &[&'a str], kind: usize, marks: &Marks, source: &str) -> Self {
        let parents = header.iter().skip_while(|word| !["extends", "implements"].contains(word));
        // JUnit 5 enters only the inner classes that are marked, and JUnit 4 needs a runner for it.
        let is_reached = self.path.is_empty() || marks.is_nested || source.contains("Enclosed");
        Self {
            path: [&self.path[..], &[header[kind + 1]]].concat(),
            parents: parents.copied().collect(),
            is_abstract: header.contains(&"abstract") || header[kind] == "interface",
            is_off: self.is_off || marks.is_off || !is_reached,
            is_hidden: self.is_hidden || marks.is_hidden,
            methods: Vec::new(),
        }
    }
}

impl Marks {
    fn add(&mut self, annotation: &str, arguments: &[Token<'_>]) {
        let has = |word: &str| arguments.iter().any(|token| token.text.contains(word));
        let value = |key: &str| {
            let after = arguments.iter().skip_while(|token| token.text != key).skip(2);
            String::from_iter(
                after.map(|token| token.text).take_while(|token| ![",", ")"].contains(token)),
            )
        };
        match annotation {
            "Disabled" | "Ignore" => self.is_off = true,
            "EnabledOnOs" => self.is_off |= !has("LINUX"),
            "DisabledOnOs" => self.is_off |= has("LINUX"),
            "Nested" => self.is_nested = true,
            "DisplayName" => {
                let literals = arguments
                    .iter()
                    .filter_map(|token| token.text.strip_prefix('"')?.strip_suffix('"'));
                self.display_name = Some(String::from_iter(literals).replace("\\\"", "\""));
            }
            "Tag" | "Category" => self.is_hidden |= has("hidden") || has("Hidden"),
            // Gradescope's library for Java.
            "GradedTest" => {
                let points = value("max_score").trim_end_matches(['d', 'f', 'D', 'F']).parse();
                self.points = Some(points.unwrap_or(1.0));
                let visibility = value("visibility").to_lowercase();
                self.is_hidden |= visibility.contains("hidden") || visibility.contains("after");
            }
            name => self.is_test |= TEST_ANNOTATIONS.contains(&name),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded(300))]

        #[test]
        fn comments_and_literals_add_no_test_and_hide_none(noise in "(@Test void x\\(\\) \\{|[{}();' 가]|\\\\\"){0,8}") {
            let source = format!(
                "package a.b; /* {noise} */ class ATest extends Base {{ String s = \"{noise}\"; // {noise}\n\
                 @Test(timeout = 1) void one() throws X {{ f('}}'); }} @Disabled(\"{noise}\") @Test void two() {{}}\n\
                 @Nested class In {{ @org.junit.jupiter.api.Test void three() {{}} }} void helper() {{}} }}"
            );
            let base = "abstract class Base { @Test void zero() {} }".to_owned();
            let tests = super::tests(&source, &[base]);
            let found = Vec::from_iter(tests.iter().map(|test| (&*test.id, &*test.name, test.is_off)));
            prop_assert_eq!(found, [
                ("a.b.ATest$In#three", "In.three", false),
                ("a.b.ATest#one", "one", false),
                ("a.b.ATest#two", "two", true),
                ("a.b.ATest#zero", "zero", false),
            ]);
        }

        #[test]
        fn any_text_can_be_read(source in "(class |@|Test|R\"|\\.| a|[{}();=\"'\\\\가]){0,30}") {
            let bodies = super::test_bodies(&source);
            prop_assert!(bodies.iter().all(|(_, body)| source[body.clone()].starts_with('{')), "not a body");
            super::tests(&source, &[]);
        }
    }
}
