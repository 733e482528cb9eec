//! The words and commands of a shell line, as far as they can be told without running it.

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Word {
    pub text: String,
    /// It stands where the shell expects a command.
    pub is_command: bool,
}

/// One command with its arguments, and without its redirections.
#[derive(Debug, Default)]
pub(crate) struct ShellCommand {
    pub words: Vec<String>,
    /// The operators between it and the next command, such as `|` or `&&`.
    pub operator: String,
    /// The index of the command within whose parentheses it stands.
    pub outer: Option<usize>,
}

enum Token {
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

fn tokens(line: &str) -> Vec<Token> {
    let (mut tokens, mut text, mut quote) = (Vec::new(), String::new(), None);
    let mut characters = line.chars().chain(['\n']);
    while let Some(character) = characters.next() {
        match (quote, character) {
            (None | Some('"'), '\\') => text.extend(characters.next().filter(|&next| next != '\n')),
            (None, '\'' | '"') => quote = Some(character),
            (Some(open), _) if character == open => quote = None,
            (None, '#') if text.is_empty() => {
                characters.by_ref().find(|&next| next == '\n');
                tokens.push(Token::Break('\n'));
            }
            (None, _) if character.is_whitespace() || ";|&()<>`".contains(character) => {
                if !text.is_empty() {
                    tokens.push(Token::Word(std::mem::take(&mut text)));
                }
                tokens.push(Token::Break(character));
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
            Token::Word(text) => {
                let is_command = expects_command && !is_redirected;
                // Variables, flags and numbers stand between `env` or `timeout` and the command.
                let leads_on = BEFORE_A_COMMAND.contains(&text.as_str())
                    || text.contains('=')
                    || text.starts_with(|first: char| first == '-' || first.is_ascii_digit());
                expects_command &= is_redirected || leads_on;
                is_redirected = false;
                add(&mut words, text, is_command && !leads_on);
            }
            Token::Break('<' | '>') => is_redirected = true,
            // As in `2>&1`.
            Token::Break('&') if is_redirected => {}
            Token::Break(';' | '|' | '&' | '(' | '`' | '\n') => {
                (expects_command, is_redirected) = (true, false)
            }
            Token::Break(_) => {}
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
    let (mut tokens, mut is_redirected) = (tokens(line).into_iter().peekable(), false);
    while let Some(token) = tokens.next() {
        let precedes_redirection = matches!(tokens.peek(), Some(Token::Break('<' | '>')));
        let outer = commands[current].outer;
        if matches!(token, Token::Word(_) | Token::Break('('))
            && !commands[current].operator.is_empty()
        {
            current = commands.len();
            commands.push(ShellCommand { outer, ..ShellCommand::default() });
        }
        let command = &mut commands[current];
        match token {
            Token::Word(_) if is_redirected => is_redirected = false,
            // As in `2>&1` and `&>file`.
            Token::Word(text) if precedes_redirection && text.parse::<u8>().is_ok() => {}
            Token::Break('&') if is_redirected || precedes_redirection => {}
            Token::Word(text) => command.words.push(text),
            Token::Break('<' | '>') => is_redirected = true,
            Token::Break('(') => {
                command.words.push("$".to_owned());
                commands.push(ShellCommand { outer: Some(current), ..ShellCommand::default() });
                (current, is_redirected) = (commands.len() - 1, false);
            }
            Token::Break(')') if outer.is_some() => current = outer.unwrap_or(current),
            Token::Break(end @ (';' | '|' | '&' | ')' | '\n')) => command.operator.push(end),
            Token::Break(_) => {}
        }
    }
    commands
}

fn add(words: &mut Vec<Word>, text: String, is_command: bool) {
    let parts = text.split(|it: char| it.is_whitespace() || "=;|&()<>`".contains(it));
    let parts = parts.filter(|part| !part.is_empty() && *part != text);
    words.extend(parts.map(|part| Word { text: part.to_owned(), is_command: false }));
    words.push(Word { text, is_command });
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
