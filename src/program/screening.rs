//! What students may read of a build's output, when the suite's own files were part of the build.
//!
//! Those files may hold hidden cases. A message that points into one is kept, since it says what the
//! student's code lacks, but without the quoted line and without the values in it.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;

use super::java::is_word;

/// So many tokens in a row are a quotation if one of them is a literal.
const RUN_WITH_LITERAL: usize = 3;
/// So many are one in any case. Fewer may be a function's signature.
const RUN: usize = 8;
const MOST_LINES: usize = 2000;
const WIDEST_LINE: usize = 1000;

/// A file of the build.
pub(super) struct File<'a> {
    pub name: &'a Path,
    pub text: &'a [u8],
    pub is_hidden: bool,
}

/// A line of the output.
struct OutputLine<'a> {
    text: &'a str,
    /// Whether it has a margin, as the excerpts of GCC, clang and rustc do.
    has_margin: bool,
    /// What follows the margin.
    tokens: Vec<&'a str>,
    /// Whether the file that it names, if it names one, is hidden.
    names_hidden: Option<bool>,
}

pub(super) fn screen(output: &str, files: &[File<'_>]) -> String {
    let mut names = HashMap::new();
    for file in files {
        let name = file.name.file_name().unwrap_or_default().to_string_lossy().into_owned();
        *names.entry(name).or_default() |= file.is_hidden;
    }
    let output = without_colours(output);
    let lines =
        Vec::from_iter(output.lines().take(MOST_LINES).map(|text| OutputLine::new(text, &names)));
    let pieces = Pieces::find(&lines, files);
    let (mut screened, mut is_in_hidden, mut was_dropped) = (String::new(), false, false);
    for (index, line) in lines.iter().enumerate() {
        let next = lines.get(index + 1);
        // rustc names the file on the line after its message.
        let below = next.filter(|next| next.text.trim_start().starts_with("-->"));
        let names_hidden = below.map_or(line.names_hidden, |below| below.names_hidden);
        is_in_hidden = names_hidden.unwrap_or(is_in_hidden);
        let is_own = pieces.own.contains(&line.tokens[..]);
        let is_excerpt =
            line.has_margin || (names_hidden.is_none() && next.is_some_and(OutputLine::is_caret));
        let is_dropped = if line.is_caret() || line.text.trim_start().starts_with("-->") {
            was_dropped
        } else if is_own {
            false
        } else {
            pieces.is_secret(&line.tokens)
                || (is_in_hidden && is_excerpt)
                || (names_hidden == Some(true) && line.is_beside_the_point())
                || line.text.contains(": in function `")
        };
        was_dropped = is_dropped;
        if !is_dropped {
            let is_plain =
                is_own || line.is_caret() && line.tokens.iter().all(|token| !is_number(token));
            screened +=
                &if is_plain { line.text.to_owned() } else { pieces.mask(line, is_in_hidden) };
            screened.push('\n');
        }
    }
    screened
}

/// A build file may ask for colours, whose codes would split what is quoted.
fn without_colours(output: &str) -> String {
    let mut parts = output.split("\x1b[");
    let first = parts.next().unwrap_or_default();
    let rest =
        parts.filter_map(|part| Some(part.split_once(|end: char| end.is_ascii_alphabetic())?.1));
    [first].into_iter().chain(rest).collect()
}

impl<'a> OutputLine<'a> {
    fn new(text: &'a str, names: &HashMap<String, bool>) -> Self {
        let text = text.char_indices().nth(WIDEST_LINE).map_or(text, |(end, _)| &text[..end]);
        let numbered = text.trim_start();
        let rest = numbered.trim_start_matches(|digit: char| digit.is_ascii_digit());
        let marks: &[char] =
            if rest.len() < numbered.len() { &['|', '+', '-', '~'] } else { &['|'] };
        // A longer number is more likely a value than the number of a line.
        let code =
            rest.trim_start().strip_prefix(marks).filter(|_| numbered.len() - rest.len() < 5);
        let named = |part: &str| {
            let starts = part.match_indices(['/', ' ', '[']).map(|(at, _)| at + 1);
            [0].into_iter().chain(starts).find_map(|start| names.get(&part[start..]).copied())
        };
        Self {
            text,
            has_margin: code.is_some(),
            tokens: tokens(code.unwrap_or(text)),
            names_hidden: text.split([':', '"', '(']).find_map(named).filter(|_| code.is_none()),
        }
    }

    /// Whether it only points at the line above it.
    fn is_caret(&self) -> bool {
        let text = self.text.trim();
        text.starts_with('|')
            || (text.contains('^') && text.chars().all(|mark| "^~ ".contains(mark)))
    }

    /// A warning fails no build, and a heading only names the function that the error is in.
    fn is_beside_the_point(&self) -> bool {
        self.text.ends_with(':') || self.text.split(": ").any(|part| part == "warning")
    }
}

/// Those pieces of the output that also stand in the build's files.
#[derive(Default)]
struct Pieces<'a> {
    hidden: HashSet<&'a [&'a str]>,
    own: HashSet<&'a [&'a str]>,
}

impl<'a> Pieces<'a> {
    fn find(lines: &'a [OutputLine<'a>], files: &[File<'_>]) -> Self {
        let all = lines.iter().flat_map(|line| line.pieces().map(|range| &line.tokens[range]));
        let all = HashSet::<&[&str]>::from_iter(all);
        // The key's tokens live as long as the output, and those of a file do not.
        let by_text =
            HashMap::<String, _>::from_iter(all.into_iter().map(|piece| (piece.join(" "), piece)));
        let mut pieces = Self::default();
        for file in files.iter().filter(|file| !file.text.contains(&0)) {
            let found = if file.is_hidden { &mut pieces.hidden } else { &mut pieces.own };
            for line in String::from_utf8_lossy(file.text).lines() {
                let tokens = tokens(line);
                // Students must be told the name of a file that they lack.
                let most = if tokens.starts_with(&["#", "include"]) { 1 } else { usize::MAX };
                let texts = pieces_of(&tokens).take(most).map(|range| tokens[range].join(" "));
                found.extend(texts.filter_map(|text| by_text.get(&text).copied()));
            }
        }
        pieces
    }

    fn is_secret(&self, piece: &[&str]) -> bool {
        self.hidden.contains(piece) && !self.own.contains(piece)
    }

    /// Puts `…` in the place of what the line quotes. In a message about a hidden file every number
    /// goes, since the compiler may have worked it out from what stands there.
    fn mask(&self, line: &OutputLine<'_>, is_in_hidden: bool) -> String {
        let OutputLine { text, tokens, .. } = line;
        let mut is_masked = vec![false; tokens.len()];
        for range in line.pieces().filter(|range| self.is_secret(&tokens[range.clone()])) {
            // The name of a function that is called tells students where to look.
            let is_call =
                range.len() > 1 && tokens[range.start + 1] == "(" && is_name(tokens[range.start]);
            is_masked[range.start + usize::from(is_call)..range.end].fill(true);
        }
        let start_of = |token: &str| token.as_ptr() as usize - text.as_ptr() as usize;
        let (mut masked, mut copied) = (String::new(), 0);
        for (index, token) in tokens.iter().enumerate() {
            let (before, after) = (&text[..start_of(token)], tokens.get(index + 1));
            if is_number(token) {
                let is_place = before.ends_with(':') && line.names_hidden.is_some();
                let is_count = token.len() == 1
                    && before.chars().next_back().is_none_or(|last| last == ' ')
                    && after.is_none_or(|next| is_name(next));
                is_masked[index] = !is_place && (is_masked[index] || (is_in_hidden && !is_count));
            }
            if is_masked[index] {
                if index == 0 || !is_masked[index - 1] {
                    masked.extend([&before[copied..], "…"]);
                }
                copied = before.len() + token.len();
            }
        }
        masked + &text[copied..]
    }
}

impl OutputLine<'_> {
    /// A message may also end in a string's text without its quotes, as that of an assertion does.
    fn pieces(&self) -> impl Iterator<Item = Range<usize>> {
        let colons = self.tokens.iter().enumerate().filter(|(_, token)| **token == ":");
        let tails = colons.map(|(at, _)| at + 1..self.tokens.len()).filter(|tail| !tail.is_empty());
        pieces_of(&self.tokens).chain(tails)
    }
}

/// Returns the parts of a line that would give it away: first all of it, and then its numbers, its
/// strings and its runs of tokens.
fn pieces_of<'a>(tokens: &'a [&str]) -> impl Iterator<Item = Range<usize>> + 'a {
    let runs = |length: usize| (length..=tokens.len()).map(move |end| end - length..end);
    let is_literal = |token: &&str| is_number(token) || ["\"", "'"].contains(token);
    let numbers = runs(1).filter(|at| is_number(tokens[at.start]) && tokens[at.start].len() > 1);
    let is_quote = |&at: &usize| tokens[at] == "\"" && (at == 0 || tokens[at - 1] != "\\");
    let quotes = Vec::from_iter((0..tokens.len()).filter(is_quote));
    let strings = Vec::from_iter(quotes.chunks_exact(2).map(|pair| pair[0] + 1..pair[1]));
    let with_literal =
        runs(RUN_WITH_LITERAL).filter(move |run| tokens[run.clone()].iter().any(is_literal));
    let pieces = std::iter::once(0..tokens.len()).chain(numbers).chain(strings);
    pieces.chain(with_literal).chain(runs(RUN)).filter(|piece| !piece.is_empty())
}

/// Words, and single marks of punctuation.
fn tokens(line: &str) -> Vec<&str> {
    let (mut tokens, mut rest) = (Vec::new(), line.trim_start());
    while let Some(first) = rest.chars().next() {
        let word = rest.find(|character| !is_word(character)).unwrap_or(rest.len());
        let (token, after) = rest.split_at(word.max(first.len_utf8()));
        tokens.push(token);
        rest = after.trim_start();
    }
    tokens
}

fn is_number(token: &str) -> bool {
    token.starts_with(|first: char| first.is_ascii_digit())
}

fn is_name(token: &str) -> bool {
    token.starts_with(is_word) && !is_number(token)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn screened(output: &str, hidden: &str) -> String {
        let file =
            |name: &'static str, text, is_hidden| File { name: name.as_ref(), text, is_hidden };
        screen(
            output,
            &[file("t.c", hidden.as_bytes(), true), file("a.c", b"int f(int a);", false)],
        )
    }

    #[test]
    fn a_message_keeps_its_sense_and_loses_its_values() {
        let hidden = "#include \"f.h\"\nassert(f(3) == 0x2a, \"no luck\");";
        for (said, shown) in [
            ("t.c:2:1: error: invalid: f(3) == 0x2a (no)", "t.c:2:1: error: invalid: f… (no)\n"),
            ("t.c:12:1: note: it is '(7 == 42)'", "t.c:12:1: note: it is '(… == …)'\n"),
            ("t.c:2:1: error: failed: no luck", "t.c:2:1: error: failed: …\n"),
            ("t.c:1:1: error: f.h: No such file", "t.c:1:1: error: f.h: No such file\n"),
            (
                "t.c:2:1: error: f takes 2 words\n 2 | ...ssert(f\n   | ^",
                "t.c:2:1: error: f takes 2 words\n",
            ),
            ("t.c:2:1: warning: unused 'name'", ""),
            ("\x1b[1massert(f(3)\x1b[m == 0x2a, \"no luck\");", ""),
            (
                "a.c:1:5: note: here\n 1 | int f(int a);\n   |  ^",
                "a.c:1:5: note: here\n 1 | int f(int a);\n   |  ^\n",
            ),
        ] {
            assert_eq!(screened(said, hidden), shown);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(300))]

        #[test]
        fn no_hidden_number_is_shown(before in "[ -9;-~가\n]{0,30}", after in "[ -~\n]{0,30}") {
            let shown = screened(&format!("{before} 777001 {after}"), "f(777001);");
            prop_assert!(!shown.contains("777001"), "{shown}");
        }
    }
}
