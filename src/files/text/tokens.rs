//! A source as tokens, which is enough to find its tests or its operators.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Token<'a> {
    /// A word, a mark of punctuation, or a literal with its quotes.
    pub text: &'a str,
    /// Where it starts in the source.
    pub at: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Comments {
    Slashes,
    Hash,
}

/// Reads Java, C or C++.
pub(crate) fn tokens(source: &str) -> Vec<Token<'_>> {
    tokens_with(source, Comments::Slashes)
}

pub(crate) fn tokens_with(source: &str, comments: Comments) -> Vec<Token<'_>> {
    let has_slashes = comments == Comments::Slashes;
    let (mut tokens, mut at) = (Vec::new(), 0);
    while let Some(first) = source[at..].chars().next() {
        let rest = &source[at..];
        let through = |from: usize, end: &str| {
            rest[from..].find(end).map_or(rest.len(), |length| from + length + end.len())
        };
        let (length, is_token) = match first {
            '/' if has_slashes && rest.starts_with("//") => (through(2, "\n"), false),
            '/' if has_slashes && rest.starts_with("/*") => (through(2, "*/"), false),
            '#' if !has_slashes => (through(1, "\n"), false),
            '\'' if rest.starts_with("'''") => (quoted(rest, "'''"), true),
            '"' if rest.starts_with("\"\"\"") => (quoted(rest, "\"\"\""), true),
            '"' => (quoted(rest, "\""), true),
            '\'' => (quoted(rest, "'"), true),
            'R' if has_slashes && rest.starts_with("R\"") => {
                let open = through(2, "(");
                let delimiter = rest[2..open].trim_end_matches('(');
                (through(open, &format!("){delimiter}\"")), true)
            }
            _ if is_word(first) => {
                // C++ groups digits as in 1'000.
                let goes_on = |next| is_word(next) || (next == '\'' && first.is_ascii_digit());
                (rest.find(|next| !goes_on(next)).unwrap_or(rest.len()), true)
            }
            _ => (first.len_utf8(), !first.is_whitespace()),
        };
        tokens.extend(is_token.then(|| Token { text: &rest[..length], at }));
        at += length;
    }
    tokens
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '$'
}

/// Returns the length of the literal that `text` starts with.
fn quoted(text: &str, quote: &str) -> usize {
    let mut inside = text[quote.len()..].chars();
    while !inside.as_str().starts_with(quote) {
        match inside.next() {
            Some('\\') => drop(inside.next()),
            Some('\n') if quote.len() == 1 => return text.len() - inside.as_str().len(),
            Some(_) => {}
            None => return text.len(),
        }
    }
    text.len() - inside.as_str().len() + quote.len()
}

/// Returns the index of the bracket that closes the one at `open`, or else that of the last token.
pub(crate) fn closing(tokens: &[Token<'_>], open: usize) -> usize {
    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate().skip(open) {
        match token.text {
            "(" | "{" => depth += 1,
            ")" | "}" if depth <= 1 => return index,
            ")" | "}" => depth -= 1,
            _ => {}
        }
    }
    tokens.len().saturating_sub(1)
}

impl Token<'_> {
    /// Returns the text of a string literal.
    pub(crate) fn string(&self) -> Option<String> {
        if let Some(raw) = self.text.strip_prefix("R\"") {
            return Some(raw.split_once('(')?.1.rsplit_once(')')?.0.to_owned());
        }
        let mut inside = self.text.strip_prefix('"')?.strip_suffix('"')?.chars();
        let mut text = String::new();
        while let Some(character) = inside.next() {
            text.push(match (character == '\\').then(|| inside.next()).flatten() {
                Some('n' | 't' | 'r') => ' ',
                escaped => escaped.unwrap_or(character),
            });
        }
        Some(text)
    }
}
