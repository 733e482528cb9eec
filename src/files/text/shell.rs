//! The words and commands of a shell line, as far as they can be told without running it.

use std::ops::Range;

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Word {
    pub text: String,
    /// It stands where the shell expects a command.
    pub is_command: bool,
}

/// One command with its arguments.
#[derive(Debug, Default)]
pub(crate) struct ShellCommand {
    pub words: Vec<String>,
    /// Each without white space, such as `<in` or `2>&1`.
    pub redirections: Vec<String>,
    /// The operators between it and the next command, such as `|` or `&&`.
    pub operator: String,
    /// The index of the command within whose parentheses it stands.
    pub outer: Option<usize>,
}

enum ShellToken {
    /// Without its quotes.
    Word(String),
    /// White space, or one character of an operator.
    Break(char),
}

/// After one of these, a command follows.
const BEFORE_A_COMMAND: [&str; 14] = [
    "if", "then", "else", "elif", "do", "while", "until", "!", "{", "time", "exec", "env",
    "timeout", "valgrind",
];

fn tokens(line: &str) -> Vec<ShellToken> {
    spanned_tokens(line).into_iter().map(|(token, _)| token).collect()
}

/// A break comes with its place. That of the line end after a comment takes in the comment.
fn spanned_tokens(line: &str) -> Vec<(ShellToken, Range<usize>)> {
    let (mut tokens, mut text, mut quote) = (Vec::new(), String::new(), None);
    let mut characters = line.char_indices().chain([(line.len(), '\n')]);
    while let Some((at, character)) = characters.next() {
        match (quote, character) {
            (None | Some('"'), '\\') => {
                text.extend(characters.next().map(|(_, next)| next).filter(|&next| next != '\n'))
            }
            (None, '\'' | '"') => quote = Some(character),
            (Some(open), _) if character == open => quote = None,
            (None, '#') if text.is_empty() => {
                let end =
                    characters.by_ref().find(|&(_, next)| next == '\n').map_or(at, |(end, _)| end);
                tokens.push((ShellToken::Break('\n'), at..end + 1));
            }
            (None, _) if character.is_whitespace() || ";|&()<>`".contains(character) => {
                if !text.is_empty() {
                    tokens.push((ShellToken::Word(std::mem::take(&mut text)), at..at));
                }
                tokens.push((ShellToken::Break(character), at..at + character.len_utf8()));
            }
            _ => text.push(character),
        }
    }
    tokens
}

/// Returns the words, and also the parts of those that hold spaces or `=`, since any may be a path.
pub(crate) fn shell_words(line: &str) -> Vec<Word> {
    let (mut words, mut expects_command, mut is_redirected) = (Vec::new(), true, false);
    for token in tokens(line) {
        match token {
            ShellToken::Word(text) => {
                let is_command = expects_command && !is_redirected;
                // Variables, flags and numbers stand between `env` or `timeout` and the command.
                let leads_on = BEFORE_A_COMMAND.contains(&text.as_str())
                    || text.contains('=')
                    || text.starts_with(|first: char| first == '-' || first.is_ascii_digit());
                expects_command &= is_redirected || leads_on;
                is_redirected = false;
                add(&mut words, text, is_command && !leads_on);
            }
            ShellToken::Break('<' | '>') => is_redirected = true,
            // As in `2>&1`.
            ShellToken::Break('&') if is_redirected => {}
            ShellToken::Break(';' | '|' | '&' | '(' | '`' | '\n') => {
                (expects_command, is_redirected) = (true, false)
            }
            ShellToken::Break(_) => {}
        }
    }
    words
}

/// Whether it may run more than one command.
pub(crate) fn is_compound(line: &str) -> bool {
    line.trim().contains([';', '|', '&', '(', '`', '\n'])
}

/// Returns the commands in the order in which they begin. What stands in parentheses is the word `$`
/// in the command around it.
pub(crate) fn shell_commands(line: &str) -> Vec<ShellCommand> {
    let (mut commands, mut current) = (vec![ShellCommand::default()], 0);
    let (mut tokens, mut redirection) = (tokens(line).into_iter().peekable(), String::new());
    while let Some(token) = tokens.next() {
        let is_redirected = redirection.contains(['<', '>']);
        let precedes_redirection = matches!(tokens.peek(), Some(ShellToken::Break('<' | '>')));
        let outer = commands[current].outer;
        if matches!(token, ShellToken::Word(_) | ShellToken::Break('('))
            && !commands[current].operator.is_empty()
        {
            current = commands.len();
            commands.push(ShellCommand { outer, ..ShellCommand::default() });
        }
        let command = &mut commands[current];
        match token {
            ShellToken::Word(text) if is_redirected => {
                command.redirections.push(std::mem::take(&mut redirection) + &text)
            }
            // As in `2>&1` and `&>file`.
            ShellToken::Word(text) if precedes_redirection && text.parse::<u8>().is_ok() => {
                redirection = text
            }
            ShellToken::Break('&') if is_redirected || precedes_redirection => {
                redirection.push('&')
            }
            ShellToken::Word(text) => command.words.push(text),
            ShellToken::Break(arrow @ ('<' | '>')) => redirection.push(arrow),
            ShellToken::Break('(') => {
                command.words.push("$".to_owned());
                commands.push(ShellCommand { outer: Some(current), ..ShellCommand::default() });
                (current, redirection) = (commands.len() - 1, String::new());
            }
            ShellToken::Break(')') if outer.is_some() => current = outer.unwrap_or(current),
            ShellToken::Break(end @ (';' | '|' | '&' | ')' | '\n')) => command.operator.push(end),
            ShellToken::Break(_) => {}
        }
    }
    commands
}

fn add(words: &mut Vec<Word>, text: String, is_command: bool) {
    let parts =
        text.split(|character: char| character.is_whitespace() || "=;|&()<>`".contains(character));
    let parts = parts.filter(|part| !part.is_empty() && *part != text);
    words.extend(parts.map(|part| Word { text: part.to_owned(), is_command: false }));
    words.push(Word { text, is_command });
}

/// Returns where the pipelines are, without any keyword before them.
pub(crate) fn pipelines(line: &str) -> Vec<Range<usize>> {
    let (mut found, mut start) = (Vec::new(), 0);
    let mut tokens = spanned_tokens(line).into_iter().peekable();
    while let Some((token, place)) = tokens.next() {
        let end = match token {
            ShellToken::Break(';' | '\n' | '(' | ')') => Some(place.end),
            ShellToken::Break(mark @ ('&' | '|')) => {
                let is_same = |(next, at): &(ShellToken, Range<usize>)| {
                    matches!(next, ShellToken::Break(next) if *next == mark)
                        && at.start == place.end
                };
                tokens.next_if(is_same).map(|(_, second)| second.end)
            }
            _ => None,
        };
        found.extend(end.map(|end| std::mem::replace(&mut start, end)..place.start));
    }
    let without_keywords = |range: Range<usize>| {
        let mut text = line[range.clone()].trim_start();
        let keywords = ["if ", "then ", "else ", "elif ", "do ", "! ", "{ "];
        while let Some(rest) = keywords.iter().find_map(|keyword| text.strip_prefix(keyword)) {
            text = rest.trim_start();
        }
        let start = range.end - text.len();
        start..start + text.trim_end().len()
    };
    found.into_iter().map(without_keywords).filter(|range| !range.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn commands_are_told_from_their_arguments() {
        for (line, expected) in [
            ("./a ./b", "./a"),
            ("cat x|./a 'b; ./c' >./d; ./e && ! ./f", "cat ./a ./e ./f"),
            ("A=1 timeout 5 ./a 2>&1 ./b # ./c\n<./d ./e", "./a ./e"),
            ("diff <(./a) $(./b \\\n./c)", "diff ./a ./b"),
        ] {
            let commands = shell_words(line).into_iter().filter(|word| word.is_command);
            assert_eq!(Vec::from_iter(commands.map(|word| word.text)).join(" "), expected);
        }
    }

    #[test]
    fn commands_come_with_what_follows_them() {
        for (line, expected) in [
            ("./a 1 2>&1 <x | b &>y && c", "./a 1|, b&&, c"),
            ("./a $(b; c) d || e", "./a $ $ d||, b;, c, e"),
            ("(a | b) & # c", "$&, a|, b"),
        ] {
            let show = |command: &ShellCommand| command.words.join(" ") + command.operator.trim();
            assert_eq!(Vec::from_iter(shell_commands(line).iter().map(show)).join(", "), expected);
        }
        assert_eq!(
            shell_commands("a < x 2>&1 b &> y >>z")[0].redirections,
            ["<x", "2>&1", "&>y", ">>z"]
        );
    }

    proptest! {
        #![proptest_config(crate::seeded(300))]

        #[test]
        fn every_quoted_word_is_found(given in prop::collection::vec("[ -~]{1,8}", 0..6)) {
            let found = shell_words(&shlex::try_join(given.iter().map(String::as_str)).unwrap());
            prop_assert!(given.iter().all(|text| found.iter().any(|word| word.text == *text)));
        }
    }
}
