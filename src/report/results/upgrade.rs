//! Filling in the fields that results of the first release lack.

use crate::model::CaseResult;

/// That release kept advice for the operator in the message alone. Its wording is fixed for good.
const ADVICE: [&str; 3] = [", or pass --", "; --", "the sandbox may be the cause: "];

pub(crate) fn upgrade_case(case: &mut CaseResult) {
    let is_secret = case.name.starts_with("data/secret/");
    case.hidden |= case.group.is_none() && is_secret;
    // Saved results name no protocol. A package's case that failed without a diff met its checker.
    if (is_secret || case.name.starts_with("data/sample/"))
        && case.detail.as_ref().is_some_and(|detail| detail.diff.is_none())
    {
        case.screen();
    }
    if case.student_message.is_none()
        && case.hints().any(|hint| ADVICE.iter().any(|advice| hint.contains(advice)))
    {
        let advice_at = |hint: &str| ADVICE.iter().filter_map(|start| hint.find(start)).min();
        let hints = case.hints().map(|hint| &hint[..advice_at(hint).unwrap_or(hint.len())]);
        let lines = [case.headline()].into_iter().chain(hints.filter(|hint| !hint.is_empty()));
        case.student_message = Some(Vec::from_iter(lines).join("\n").into());
    }
}
