//! The syntax of `vpl_evaluate.cases`, as VPL's newer evaluator reads it.

use anyhow::{Result, bail};

use super::parse::{self, VplEntry, check_count, key_and_value};
use crate::files::visible;

/// The keys that the older evaluator has too.
const COMMON_KEYS: &str = "case input output gradereduction failmessage expectedexitcode \
    programtorun programarguments variation";
const OWN_KEYS: &str = "multilineend timelimit failoutputmessage passmessage timeoutmessage \
    failexitcodemessage finalreportmessage casetitleformat failmark passmark errormark timeoutmark";

/// The bytes that the defaults may come to in all cases together.
const MOST_REPEATED: usize = 64 << 20;

fn is_among(keys: &str, key: &str) -> bool {
    keys.split_whitespace().any(|known| known == key)
}

/// Moodle keeps the evaluator's name outside the file. Tells whether the file has something that
/// makes sense only to GIOTES.
pub(super) fn is_meant(text: &str) -> bool {
    let (mut is_in_value, mut first_keys, mut has_case) = (false, Vec::new(), false);
    let mut lines = text.lines().filter(|line| !is_comment(line)).filter_map(key_and_value);
    let has_sign = lines.any(|(key, value)| {
        let value = value.trim();
        let is_sign = match &*key {
            "case" | "gradereduction" | "input" => false,
            "output" => is_pattern(value) && (value.contains(r"\n") || value.contains(r"\t")),
            "expectedexitcode" if value.starts_with('-') => true,
            // The older one would take it for part of the value.
            _ if is_among(COMMON_KEYS, &key) => is_in_value,
            _ => is_among(OWN_KEYS, &key),
        };
        if is_among(COMMON_KEYS, &key) {
            is_in_value = key == "input" || key == "output";
            has_case |= key == "case";
            first_keys.extend((!has_case).then_some(key));
        }
        is_sign
    });
    // To the older one, they would be a case that no program passes.
    let has_defaults = has_case && !first_keys.is_empty() && !first_keys.contains(&"output".into());
    (has_sign || has_defaults) && !parse::has_own_key(text)
}

fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with('#')
}

fn is_pattern(output: &str) -> bool {
    output.trim().strip_prefix('/').is_some_and(|rest| rest.len() > 1 && rest.contains('/'))
}

/// What stands above the first case holds for every case.
pub(super) fn parse(text: &str, shown: &str) -> Result<Vec<VplEntry>> {
    let (mut entries, mut entry, mut defaults) =
        (Vec::new(), VplEntry::default(), None::<VplEntry>);
    let (mut lines, mut end) = ((1..).zip(text.lines()).peekable(), "");
    let mut size_of_defaults = 0;
    while let Some((number, line)) = lines.next() {
        let Some((key, value)) = key_and_value(line).filter(|_| !is_comment(line)) else {
            continue;
        };
        let word = value.trim().to_owned();
        let mut whole = || {
            let mut whole = value.strip_prefix(' ').unwrap_or(value).to_owned();
            let (end, mut part) = (std::mem::take(&mut end), value);
            let is_part = |(_, line): &(usize, &str)| {
                let key = key_and_value(line).filter(|_| !is_comment(line)).unwrap_or_default().0;
                !end.is_empty() || !(is_among(COMMON_KEYS, &key) || is_among(OWN_KEYS, &key))
            };
            while end.is_empty() || !part.trim_end().ends_with(end) {
                let Some((_, line)) = lines.next_if(is_part) else { return whole };
                whole.extend(["\n", line]);
                part = line;
            }
            whole.truncate(whole.rfind(end).unwrap_or(0));
            whole
        };
        match &*key {
            "input" => entry.input = whole() + "\n",
            "output" => entry.outputs.push(with_escapes(whole())),
            "failmessage" | "failoutputmessage" => entry.fail_message = whole().trim().to_owned(),
            "passmessage" | "timeoutmessage" | "failexitcodemessage" | "finalreportmessage" => {
                whole();
            }
            "case" => {
                match &defaults {
                    Some(defaults) => entries.push(std::mem::replace(&mut entry, defaults.clone())),
                    None => defaults = Some(entry.clone()),
                }
                check_count(&entries, shown)?;
                size_of_defaults += entry.size();
                if size_of_defaults > MOST_REPEATED {
                    bail!(
                        "{shown}: what stands above the first case is too long to repeat in each"
                    );
                }
                (entry.line, entry.title, end) = (number, word, "");
            }
            "expectedexitcode" => {
                // 0 has no sign, and so keeps that of the default.
                entry.needs_both = word.starts_with('-') || (word == "0" && entry.needs_both);
                entry.exit_code = Some(word.trim_start_matches('-').to_owned());
            }
            "gradereduction" => entry.reduction = Some(word),
            "programtorun" => entry.program = word,
            "programarguments" => entry.arguments = word,
            "variation" => entry.variation = word.to_ascii_lowercase(),
            "timelimit" => entry.time_limit = Some(word),
            "multilineend" => end = value.trim(),
            _ if is_among(OWN_KEYS, &key) => {}
            _ => bail!(
                "{shown}:{number}: `{}` is no key of VPL's; mend or remove the line",
                visible(line[..line.len() - value.len()].trim())
            ),
        }
    }
    entries.extend(defaults.and(Some(entry)));
    Ok(entries)
}

/// In a pattern, `\n`, `\t`, `\r` and `\\` stand for one character each.
fn with_escapes(output: String) -> String {
    if !is_pattern(&output) {
        return output;
    }
    let unescaped =
        |part: &str| part.replace(r"\n", "\n").replace(r"\t", "\t").replace(r"\r", "\r");
    Vec::from_iter(output.split(r"\\").map(unescaped)).join(r"\")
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
            let (key, end) = if has_ends { ("multiline end = END\n", "END") } else { ("", "") };
            let mut text = "time limit = 1\n".to_owned();
            for (input, output) in &cases {
                text += &format!("Case = x\n{key}Input = {input}{end}\n{key}output = {output}{end}\n");
            }
            prop_assert!(is_meant(&text));
            let entries = parse(&text, "").unwrap();
            prop_assert_eq!(entries.len(), cases.len());
            for (entry, (input, output)) in entries.into_iter().zip(cases) {
                prop_assert_eq!(entry.input, input + "\n");
                prop_assert_eq!(entry.outputs, [output]);
            }
        }
    }
}
