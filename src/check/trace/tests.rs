use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::TraceFormat::*;
use super::*;

fn reader(format: TraceFormat, paths: &[&'static str]) -> TraceReader<'static> {
    let file = |&path| OwnFile { built_as: path, name: path, text: b"one\n  two\r\nthree" };
    TraceReader { format, files: paths.iter().map(file).collect() }
}

fn fault(format: TraceFormat, paths: &[&'static str], stderr: &str) -> Option<String> {
    reader(format, paths).fault(stderr).map(|finding| finding.to_string())
}

#[test]
fn files_with_like_names_are_told_apart() {
    let python = "Traceback (most recent call last):\n  File \"/b/my app/queue.py\", line 2, in f\n  \
                  File \"/usr/lib/python3.11/queue.py\", line 3, in get\n  \
                  File \"/b/dequeue.py\", line 1, in g\nEmpty\n";
    let found = fault(Python, &["queue.py", "my app/queue.py"], python);
    assert_eq!(found.unwrap(), "my app/queue.py:2: Empty\n    two");

    let java = "Exception in thread \"main\" Wrapped\n\tat Main.main(Main.java:1)\nCaused by: \
                java.lang.Error: x\n\tat a.Util.f(Util.java:2)\n\tat Main.main(Main.java:3)\n";
    let found = fault(Jvm, &["Main.java", "a/Util.java"], java);
    assert_eq!(found.unwrap(), "a/Util.java:2: java.lang.Error: x\n    two");
    let found = fault(Jvm, &["Main.java", "a/Util.java", "b/Util.java"], java);
    assert_eq!(found.unwrap(), "Main.java:3: java.lang.Error: x\n    three");
}

#[test]
fn a_line_that_does_not_exist_is_not_named() {
    for line in ["0", "4", "99999999999999999999999", ""] {
        let stderr = format!("a.c:{line}:1: runtime error: division by zero");
        assert_eq!(fault(Sanitizer, &["a.c"], &stderr), None);
    }
}

#[test]
fn whole_samples_count_wherever_the_text_was_cut() {
    let sample =
        |line| format!("\n{SAMPLE_START}\n  #0 in f a.c:{line}\n{SAMPLE_END}\nown a.c:1\n");
    let text = [1, 2, 3, 2, 3, 2, 1].map(sample).concat();
    let cut = &text[text.find("#0").unwrap()..text.rfind(SAMPLE_END).unwrap()];
    let found = reader(Sanitizer, &["a.c"]).slow_lines(cut);
    assert_eq!(
        Vec::from_iter(found.iter().map(Finding::to_string)),
        [
            "a.c:2: the time goes here, in 3 of 5 samples\n    two",
            "a.c:3: the time goes here, in 2 of 5 samples\n    three"
        ]
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn whatever_is_printed_a_finding_is_two_lines_about_an_own_file(
        pieces in prop::collection::vec(prop::sample::select(vec![
            "\n", "\n", "a.c:2", "é", "\n\tat a.c:1", "\n  File \"a.c\", line 3", "\npanic: ", "ABRT",
            ": runtime error: ", "ERROR: AddressSanitizer: ", "\nthread 'x' panicked at ", "b.c:1",
            ": warning: ", SAMPLE_START, SAMPLE_END,
        ]), 0..30),
    ) {
        let text = pieces.concat();
        for format in [Sanitizer, Rust, Go, Python, Jvm, Node] {
            let reader = reader(format, &["a.c"]);
            let others = reader.slow_lines(&text).into_iter().chain(reader.warnings(&text, &[""]));
            for shown in others.chain(reader.fault(&text)).map(|finding| finding.to_string()) {
                prop_assert!(shown.starts_with("a.c:") && shown.lines().count() == 2, "{shown}");
            }
        }
    }
}
