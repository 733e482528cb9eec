//! Evidence that tests ran, where a suite's own command starts them in a way of its own.
//!
//! The teacher's sources get a probe, which logs events to a file. It goes along wherever make or a
//! script takes them, and every line keeps its number.

use super::{Framework, Harness, cpp, java, python};
use crate::files::text::names::{file_name, stem};

/// The variable that names the log. Without it, a probe does nothing.
pub(crate) const VARIABLE: &str = "CASEJUDGE_REPORT";
/// The log, within the working folder.
pub(crate) const LOG: &str = ".casejudge/report";
/// The file that a probe in Python loads, and its text.
pub(crate) const FOR_PYTHON: (&str, &str) =
    (".casejudge/report.py", include_str!("python/casejudge_probe.py"));
/// The file that says how a failure in Python is described.
pub(crate) const DESCRIBER: (&str, &str) = (".casejudge/casejudge_failure.py", python::FAILURE);

/// Returns a source with a probe in it, if it holds tests.
pub(crate) fn add_to(name: &str, source: &str) -> Option<String> {
    let framework = Framework::of(name, source, false)?;
    match framework.harness {
        Harness::Python if file_name(name) != "conftest.py" => Some(in_python(source)),
        Harness::Java => in_java(name, source),
        Harness::Cpp
            if !cpp::is_framework_file(name) && !crate::files::text::names::is_header(name) =>
        {
            (!cpp::tests(source).is_empty()).then(|| in_cpp(source, framework))
        }
        _ => None,
    }
}

fn in_python(source: &str) -> String {
    let load = format!(
        "exec(open(__import__('os').getenv('{VARIABLE}') + '.py').read(), \
         {{'tests': globals(), '__name__': 'probe'}}) if __import__('os').getenv('{VARIABLE}') else 0"
    );
    let (mut is_in_string, mut at) = (false, 0);
    // It comes before the first import, which may be that of a program that exits.
    let mut lines = source.split_inclusive('\n');
    let first = lines.find(|line| {
        let is_import = ["import ", "from "].iter().any(|word| line.starts_with(word));
        if is_import && !is_in_string && !line.contains("__future__") {
            return true;
        }
        is_in_string ^= (line.matches("\"\"\"").count() + line.matches("'''").count()) % 2 == 1;
        at += line.len();
        false
    });
    let joint = if first.is_some() { [" ", "; "] } else { ["\n", "\n"] };
    let (before, after) = (&source[..at], &source[at..]);
    let end = "globals().get('_casejudge_end', int)()";
    format!("{before}{}{load}{}{after}\n{end}\n", joint[0].trim_matches(' '), joint[1])
}

fn in_java(name: &str, source: &str) -> Option<String> {
    let bodies = java::test_bodies(source);
    let class = format!(
        "{}Probe$",
        stem(name).replace(|character: char| !character.is_alphanumeric(), "_")
    );
    let may_be_expected =
        source.contains("ExpectedException") || source.replace(' ', "").contains("expected=");
    let (mut probed, mut copied) = (String::new(), 0);
    for (test, body) in bodies.iter().filter(|(_, body)| source[body.clone()].ends_with('}')) {
        probed += &source[copied..body.start];
        probed += &format!(
            "{{ {class}.say(\"pass\", \"\"); try {} catch (Throwable thrown$) \
             {{ {class}.threw(\"{test}\", thrown$, {may_be_expected}); throw thrown$; }} }}",
            &source[body.clone()]
        );
        copied = body.end;
    }
    let probe = include_str!("java/Probe.java").replace("Probe", &class);
    let probe = probe.replace("FILE", &file_name(name).replace(['"', '\\'], "_"));
    (copied > 0).then(|| format!("{probed}{}\n{probe}", &source[copied..]))
}

fn in_cpp(source: &str, framework: &Framework) -> String {
    let switch = cpp::library(framework).switch;
    let (before, headers) = match framework.name {
        "Catch2 2" => ("#define CATCH_CONFIG_EXTERNAL_INTERFACES\n#line 1\n", ""),
        "Catch2 3" if !source.contains("catch_amalgamated") => (
            "",
            "#include <catch2/catch_test_case_info.hpp>\n\
             #include <catch2/reporters/catch_reporter_event_listener.hpp>\n\
             #include <catch2/reporters/catch_reporter_registrars.hpp>\n",
        ),
        _ => ("", ""),
    };
    // Catch 1 has no listeners of this kind, and its tests stay a plain command.
    format!(
        "{before}{source}\n{headers}\
         #if !defined(CASEJUDGE_PROBE) && (defined(CATCH_REGISTER_LISTENER) || defined(GTEST_TEST))\n\
         #define CASEJUDGE_PROBE\n#define {switch}\n{}{}#endif\n",
        include_str!("cpp/probe.hpp"),
        cpp::LISTENERS
    )
}
