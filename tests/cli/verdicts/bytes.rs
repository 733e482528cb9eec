//! The program gets the user's bytes, and what is compared is what it wrote.

use crate::support::{Folder, has};

const PNG: &[u8] = b"\x89PNG\r\n\x1a\n\0\r\x01";

#[test]
fn only_text_on_standard_input_is_cleaned() {
    let large = [&b"\r\n".repeat(200_000)[..], b"\0"].concat();
    for (input, flags, size) in [
        (&b"\xEF\xBB\xBFa\r\n"[..], &[][..], 2),
        (b"\xFF\xFEa\0\r\0\n\0", &[], 2),
        (PNG, &[], PNG.len()),
        (b"\xEF\xBB\xBF\r\n\0", &[], 6),
        (&large, &[], large.len()),
        (b"a\r\n", &["--compare", "exact"], 3),
        (b"a\r\n", &["--input-file", "in"], 3),
        (b"a\r\n", &["--args", "{input}"], 3),
    ] {
        let folder = Folder::new();
        folder
            .case("t/1", input, format!("{size}\n"))
            .script("size", "cat - in \"$@\" 2>&- | wc -c");
        folder.judge(&[&["t", "size"], flags].concat()).gives("AC");
    }
}

#[test]
fn a_binary_answer_is_compared_byte_for_byte() {
    let folder = Folder::new();
    folder.case("t/1", "", b"P5\0\r 1.0a").write("t/2.in", "").write("t/2.after/f", b"P5\0\r 1.0a");
    for (bytes, verdicts) in [(r"\r 1.0a", "AC AC"), (r"\n 1.0a", "WA WA"), (r"\r 1.0A\n", "WA WA")]
    {
        folder.script("p", &format!("printf 'P5\\0{bytes}' | tee f"));
        folder.write("t/2.out", b"P5\0\r 1.0a");
        for flags in [&[][..], &["--compare", "unordered"], &["--tolerance", "1", "--ignore-case"]]
        {
            folder.judge(&[&["t", "p"], flags].concat()).gives(verdicts).never_says("would accept");
        }
    }
    folder.write("a", b"\0\r\n").write("b", b"\0\n");
    folder.casejudge(&["compare", "a", "b"]).exits(1).says("binary file");
    let long = "1\n".repeat(200_000);
    for (last, code) in [("\0", 1), ("2", 0)] {
        folder.write("a", format!("{long}{last}\n")).write("b", format!("{long}{last} \n"));
        folder.casejudge(&["compare", "a", "b", "--compare", "tokens"]).exits(code);
    }
}

#[test]
fn a_checker_gets_binary_files_as_they_are() {
    let folder = Folder::new();
    folder
        .case("t/1", PNG, PNG)
        .script("check", "cmp $1 $2 && cmp $2 $3 && [ $(wc -c < $3) = 11 ]");
    folder.judge(&["t", "-c", "cat", "--checker", "check", "--protocol", "simple"]).gives("AC");
}

#[test]
fn a_text_that_is_turned_into_a_binary_file_keeps_its_line_ends() {
    let folder = Folder::new();
    folder.write("t/1.in", "a\r\n").write("t/2.in", "b\r\n").script("pack", "cat; printf '\\0'");
    folder.casejudge(&["make", "t", "--reference", "pack", "--filter", "1"]).exits(0);
    folder.write("t/2.out", "\u{feff}old\r\n\0");
    folder.casejudge(&["run", "t", "pack", "--update"]).exits(0);
    assert_eq!([folder.read("t/1.out"), folder.read("t/2.out")], ["a\r\n\0", "b\r\n\0"]);
}

#[test]
fn golden_files_are_compared_exactly() {
    let folder = Folder::new();
    folder.write("t/problem.toml", "inputs = '*.src'\nargs = '{input}'");
    folder.write("t/a.src", "x \n").write("t/a.expected", "x\n");
    folder.judge(&["t", "-c", "cat"]).gives("WA");
    folder.judge(&["t", "-c", "cat", "--compare", "lines"]).gives("AC");
    for saved in ["x\r\n", "\u{feff}x\n"] {
        folder.write("t/a.expected", saved);
        folder.judge(&["t", "-c", "cat"]).exits(2).says("a.expected").says("--compare");
        folder.judge(&["t", "-c", "cat", "--compare", "lines"]).gives("AC");
    }
}

#[test]
fn a_formatters_suite_must_state_its_comparison() {
    let folder = Folder::new();
    folder.case("t/1", "a\n", "a\n").case("t/2", "a  \n\n", "a\n").write("class/a.sh", "");
    for command in [&["run", "t", "-c", "cat"][..], &["grade", "t", "class", "--out", "g"]] {
        folder.casejudge(command).exits(2).says("`cat` would pass");
    }
    folder.judge(&["t", "-c", "cat", "--filter", "1"]).exits(2);
    folder.judge(&["t", "-c", "cat", "--compare", "exact"]).gives("AC WA");
    // One other case shows that the suite is about more than white space.
    folder.case("t/3", "a\n", "b\n").judge(&["t", "-c", "cat", "--filter", "2"]).gives("AC");
}

#[test]
fn a_failure_that_may_rest_on_a_guessed_encoding_is_held_back() {
    if !has("python3") {
        return;
    }
    let folder = Folder::new();
    let source =
        |encoding: &'static encoding_rs::Encoding, text| encoding.encode(text).0.into_owned();
    // Two bytes are too few to tell one encoding from another.
    folder.case("t/1", "", "对\n").write("p.py", source(encoding_rs::GBK, "print('对')"));
    folder.judge(&["t", "p.py"]).gives("JE").says("--encoding");
    folder.judge(&["t", "p.py", "--encoding", "GBK"]).gives("AC");
    folder.judge(&["t", "p.py", "--encoding", "cp949"]).gives("WA");
    folder.judge(&["t", "p.py", "--encoding", "elvish"]).exits(2).says("no known encoding");
    folder.write("t/problem.toml", "encoding = 'gbk'").judge(&["t", "p.py"]).gives("AC");

    // No guess can change a case that has only ASCII, or only the source's own letters.
    let wrong = "# 두 수의 합을 구하여 출력하는 프로그램입니다\nprint('합계', 4)";
    folder.write("q.py", source(encoding_rs::EUC_KR, wrong));
    folder.case("u/1", "", "3\n").case("u/2", "", "합계 3\n").case("u/3", "", "합계 4\n");
    folder.judge(&["u", "q.py"]).gives("WA WA AC");
}
