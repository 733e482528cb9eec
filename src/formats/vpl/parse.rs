//! The syntax of `vpl_evaluate.cases`, as VPL's older evaluator reads it.

use anyhow::{Result, bail, ensure};

use crate::files::visible;
use crate::formats::settings_file::MOST_CASES;

/// One case, with its values as they are written.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct VplEntry {
    pub line: usize,
    pub title: String,
    pub input: String,
    /// Any of them is right.
    pub outputs: Vec<String>,
    pub reduction: Option<String>,
    pub exit_code: Option<String>,
    pub fail_message: String,
    pub program: String,
    pub arguments: String,
    pub variation: String,
    /// Only GIOTES has these. The second is true where both the exit code and the output must fit.
    pub time_limit: Option<String>,
    pub needs_both: bool,
}

impl VplEntry {
    /// Returns about as many bytes as it takes.
    pub(super) fn size(&self) -> usize {
        let texts =
            [&self.input, &self.fail_message, &self.program, &self.arguments, &self.variation];
        let others = [&self.reduction, &self.exit_code, &self.time_limit].into_iter().flatten();
        texts.into_iter().chain(others).chain(&self.outputs).map(|text| text.len() + 24).sum()
    }
}

/// Keys that do not end a value of several lines, though their writer will have thought so.
#[rustfmt::skip]
const SWALLOWED: &[&str] = &[
    "input", "expectedexitcode", "failmessage", "programtorun", "programarguments", "variation",
    "inputend", "outputend", "timelimit", "passmessage", "multilineend",
];

/// Returns a line's key, of which only the letters count, and its value.
pub(super) fn key_and_value(line: &str) -> Option<(String, &str)> {
    let (key, value) = line.split_once('=')?;
    let letters = key.chars().filter(char::is_ascii_alphabetic);
    Some((String::from_iter(letters).to_ascii_lowercase(), value))
}

/// Whether the file has a key that only this evaluator has.
pub(super) fn has_own_key(text: &str) -> bool {
    let mut keys = text.lines().filter_map(key_and_value);
    keys.any(|(key, _)| key == "inputend" || key == "outputend")
}

pub(super) fn check_count(entries: &[VplEntry], shown: &str) -> Result<()> {
    ensure!(entries.len() < MOST_CASES, "{shown} has more than the limit of {MOST_CASES} cases");
    Ok(())
}

pub(super) fn parse(text: &str, shown: &str) -> Result<Vec<VplEntry>> {
    // A file that fits both evaluators has the space of `input = 5` for looks.
    let keeps_space = has_own_key(text);
    let (mut entries, mut entry) = (Vec::new(), VplEntry { line: 1, ..VplEntry::default() });
    let (mut input_end, mut output_end, mut is_in_case) = ("", "", false);
    let mut lines = (1..).zip(text.lines()).peekable();
    while let Some((number, line)) = lines.next() {
        let Some((key, value)) = key_and_value(line) else { continue };
        match key.as_str() {
            "input" | "output" => {
                let is_input = key == "input";
                let end = if is_input { input_end } else { output_end };
                let is_part = |(_, line): &(usize, &str)| {
                    let next = key_and_value(line).unwrap_or_default().0;
                    let ends = ["case", "output", "gradereduction"].contains(&&*next)
                        || (next == "input" && !is_input);
                    !(ends && end.is_empty())
                };
                let value = value.strip_prefix(' ').filter(|_| !keeps_space).unwrap_or(value);
                let (mut whole, mut part) = (String::new(), value);
                loop {
                    if let Some((last, _)) = part.split_once(end).filter(|_| !end.is_empty()) {
                        whole.push_str(last);
                        break;
                    }
                    whole.extend([part, "\n"]);
                    let Some((number, line)) = lines.next_if(is_part) else {
                        whole.truncate(whole.len() - usize::from(!is_input));
                        break;
                    };
                    let next = key_and_value(line).unwrap_or_default().0;
                    if end.is_empty() && SWALLOWED.contains(&&*next) {
                        bail!(
                            "{shown}:{number}: VPL takes this line for part of the {key} above it; \
                             if it is meant as a key, move it to just below `case =`, and if not, \
                             end the value with an `{key} end`"
                        );
                    }
                    part = line;
                }
                if is_input {
                    entry.input.push_str(&whole)
                } else {
                    entry.outputs.push(whole)
                }
                is_in_case = true;
            }
            "case" => {
                if std::mem::replace(&mut is_in_case, true) {
                    entries.push(std::mem::take(&mut entry));
                    check_count(&entries, shown)?;
                }
                (entry.line, entry.title) = (number, value.trim().to_owned());
            }
            "gradereduction" => (entry.reduction, is_in_case) = (Some(value.trim().into()), true),
            "expectedexitcode" => entry.exit_code = Some(value.trim().to_owned()),
            "failmessage" => entry.fail_message = value.trim().to_owned(),
            "programtorun" => entry.program = value.trim().to_owned(),
            "programarguments" => entry.arguments = value.trim().to_owned(),
            "variation" => entry.variation = value.trim().to_ascii_lowercase(),
            "inputend" => input_end = value.trim(),
            "outputend" => output_end = value.trim(),
            _ => bail!(
                "{shown}:{number}: `{}` is no key of VPL's; mend or remove the line",
                visible(line[..line.len() - value.len()].trim())
            ),
        }
    }
    entries.extend(is_in_case.then_some(entry));
    Ok(entries)
}

/// Splits at spaces. A quote counts only at the start of a word, and nothing escapes one.
pub(super) fn split_arguments(mut text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    loop {
        text = text.trim_start_matches(' ');
        let Some(first) = text.chars().next() else { return words };
        let (end, rest) = if "'\"".contains(first) { (first, &text[1..]) } else { (' ', text) };
        let (word, rest) = rest.split_once(end).unwrap_or((rest, ""));
        words.push(word);
        text = rest;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(200))]

        #[test]
        fn values_of_several_lines_come_back_as_written(
            cases in prop::collection::vec(("[a-z0-9 \n]{0,12}", "[a-z0-9 \n]{0,12}"), 1..5),
            has_ends: bool,
        ) {
            let end = if has_ends { "END" } else { "" };
            let mut text = format!("input end = {end}\nOUTPUT_END={end}\n");
            for (input, output) in &cases {
                text += &format!("Case = x\nInput ={input}{end}\noutput={output}{end}\n");
            }
            let entries = parse(&text, "").unwrap();
            prop_assert_eq!(entries.len(), cases.len());
            for (entry, (input, output)) in entries.into_iter().zip(cases) {
                prop_assert_eq!(entry.input, input + if has_ends { "" } else { "\n" });
                prop_assert_eq!(entry.outputs, [output]);
            }
        }
    }
}
