//! Answers that were copied from a terminal, which shows what was typed beside what was printed.

/// Whether the answer is the output with each line of the input in it, after a prompt.
pub(crate) fn holds_typed_input(answer: &str, output: &str, input: &str) -> bool {
    let squeezed = |text: &str| String::from_iter(text.split_whitespace());
    let mut typed = input.lines().map(squeezed).filter(|line| !line.is_empty()).peekable();
    let output = squeezed(output);
    let (mut rest, mut was_prompted) = (output.as_str(), false);
    for line in answer.lines().map(squeezed) {
        let prompt = typed.peek().and_then(|typed| line.strip_suffix(typed.as_str()));
        let after_prompt = prompt.and_then(|prompt| rest.strip_prefix(prompt));
        let Some(after) = after_prompt.or(rest.strip_prefix(&line)) else { return false };
        rest = after;
        if after_prompt.is_some() {
            typed.next();
            was_prompted |= output[..output.len() - rest.len()].contains(char::is_alphabetic);
        }
    }
    was_prompted && rest.is_empty() && typed.next().is_none()
}
