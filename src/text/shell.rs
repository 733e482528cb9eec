//! The words of a shell line, as far as they can be told without running it.

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Word {
    pub text: String,
    /// It stands where the shell expects a command.
    pub is_command: bool,
}

/// After one of these, a command follows.
const BEFORE_A_COMMAND: [&str; 14] = [
    "if", "then", "else", "elif", "do", "while", "until", "!", "{", "time", "exec", "env",
    "timeout", "valgrind",
];

/// Returns the words, and also the parts of those that hold spaces or `=`, since any may be a path.
pub(crate) fn shell_words(line: &str) -> Vec<Word> {
    let (mut words, mut text, mut quote) = (Vec::new(), String::new(), None);
    let (mut expects_command, mut is_redirected) = (true, false);
    let mut characters = line.chars().chain(['\n']);
    while let Some(character) = characters.next() {
        match (quote, character) {
            (None | Some('"'), '\\') => text.extend(characters.next().filter(|&it| it != '\n')),
            (None, '\'' | '"') => quote = Some(character),
            (Some(open), _) if character == open => quote = None,
            (None, '#') if text.is_empty() => {
                characters.by_ref().find(|&it| it == '\n');
                expects_command = true;
            }
            (None, _) if character.is_whitespace() || ";|&()<>`".contains(character) => {
                if !text.is_empty() {
                    let is_command = expects_command && !is_redirected;
                    // Variables, flags and numbers stand between `env` or `timeout` and the command.
                    let leads_on = BEFORE_A_COMMAND.contains(&text.as_str())
                        || text.contains('=')
                        || text.starts_with(|it: char| it == '-' || it.is_ascii_digit());
                    expects_command &= is_redirected || leads_on;
                    is_redirected = false;
                    add(&mut words, std::mem::take(&mut text), is_command && !leads_on);
                }
                match character {
                    '<' | '>' => is_redirected = true,
                    // As in `2>&1`.
                    '&' if is_redirected => {}
                    ';' | '|' | '&' | '(' | '`' | '\n' => {
                        (expects_command, is_redirected) = (true, false)
                    }
                    _ => {}
                }
            }
            _ => text.push(character),
        }
    }
    words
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

    proptest! {
        #![proptest_config(crate::seeded(300))]

        #[test]
        fn every_quoted_word_is_found(given in prop::collection::vec("[ -~]{1,8}", 0..6)) {
            let found = shell_words(&shlex::try_join(given.iter().map(String::as_str)).unwrap());
            prop_assert!(given.iter().all(|text| found.iter().any(|word| word.text == *text)));
        }
    }
}
