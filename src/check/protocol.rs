//! What checkers and interactors are given, and what their answers mean.

use super::phrases::broken_tool::ToolFault;
use super::{Role, Ruling};
use crate::model::{CaseResult, Diagnostic, Ending, Outcome, Verdict};
use crate::settings::Protocol;

// The files in a checker's working folder.
pub(crate) const INPUT: &str = "input.txt";
pub(crate) const OUTPUT: &str = "output.txt";
pub(crate) const ANSWER: &str = "answer.txt";
pub(crate) const FEEDBACK: &str = "feedback/";

pub(crate) const NEXT_PASS: &str = "nextpass.in";
const TEAM_MESSAGE: &str = "teammessage.txt";

const GRADER_CODES: [(&str, Verdict); 6] = [
    ("AC", Verdict::Ac),
    ("WA", Verdict::Wa),
    ("TLE", Verdict::Tle),
    ("RTE", Verdict::Re),
    ("MLE", Verdict::Mle),
    ("OLE", Verdict::Ole),
];

/// The files that the arguments name, in order.
pub(crate) fn arguments(protocol: Protocol, role: Role) -> &'static [&'static str] {
    match protocol {
        Protocol::Testlib | Protocol::Hydro | Protocol::Simple => &[INPUT, OUTPUT, ANSWER],
        Protocol::Kattis => &[INPUT, ANSWER, FEEDBACK],
        // A manager gets only FIFOs, two for each process.
        Protocol::Cms if role == Role::Interactor => &[],
        Protocol::Cms => &[INPUT, ANSWER, OUTPUT],
        Protocol::Peg => &[ANSWER, OUTPUT, INPUT],
    }
}

/// What a checker or interactor left, having kept to its limits.
pub(crate) struct Reply<'a> {
    pub code: i32,
    pub stdout: &'a str,
    pub stderr: &'a str,
    /// Reads a file in the feedback folder.
    pub feedback: &'a dyn Fn(&str) -> Option<String>,
    /// The score that means full credit. Without one, Kattis's `score.txt` is not read, and any
    /// points from testlib are full credit.
    pub full_score: Option<f64>,
    /// An accepted output must be given points, which are kept as they are.
    pub gives_points: bool,
}

/// The ruling, or how the reply breaks the protocol.
pub(crate) fn read(protocol: Protocol, reply: &Reply<'_>) -> Result<Ruling, String> {
    let code = reply.code;
    if protocol == Protocol::Simple {
        // These are the codes that a shell gives for a command of its own.
        if matches!(code, 126 | 127) {
            return Err(ToolFault::MissingPart.describe());
        }
        if crate::exec::signals::signal_in(Ending::Exited(code))
            .is_some_and(crate::model::Signal::may_come_from_outside)
        {
            return Err(format!("exited with code {code}, as after a signal"));
        }
    }
    let (credit, message) = match protocol {
        Protocol::Testlib => {
            // Where no score is the full one, any is.
            let share = |points: f64| match reply.full_score {
                Some(full_score) => points / full_score,
                None if points > 0.0 => 1.0,
                None => points,
            };
            (testlib(code, reply.stderr, share)?, reply.stderr.into())
        }
        Protocol::Hydro => (hydro(code, reply)?, reply.stderr.into()),
        Protocol::Kattis => {
            let files = ["judgemessage.txt", TEAM_MESSAGE].into_iter().filter_map(reply.feedback);
            let message = files.chain([reply.stderr.into()]).find(|text| !text.trim().is_empty());
            (kattis(code, reply)?, message.unwrap_or_default())
        }
        Protocol::Cms => (cms(code, reply.stdout)?, translate(reply.stderr)),
        Protocol::Peg => (peg(code, reply.stdout)?, reply.stderr.into()),
        Protocol::Simple => {
            (if code == 0 { 1.0 } else { 0.0 }, format!("{}\n{}", reply.stdout, reply.stderr))
        }
    };
    if !(0.0..=1.0).contains(&credit) {
        return Err(format!("gave the score {credit}, but a score must lie between 0 and 1"));
    }
    if credit == 1.0 {
        let points = match protocol {
            _ if !reply.gives_points => None,
            Protocol::Kattis => Some(points(reply)?),
            _ => testlib_points(reply.stderr).filter(|_| code == 7).flatten().reduce(f64::min),
        };
        return Ok(Ruling { points, ..Ruling::ACCEPTED });
    }
    let message = or_else(&message, "rejected without a message");
    let message = if protocol == Protocol::Kattis {
        // What it writes for the judges often gives the answer away.
        let for_team = (reply.feedback)(TEAM_MESSAGE).unwrap_or_default();
        Diagnostic::split(message, or_else(&for_team, CaseResult::NOT_ACCEPTED))
    } else {
        message.into()
    };
    Ok(Ruling { score: (credit > 0.0).then_some(credit), ..Ruling::new(Verdict::Wa, message) })
}

fn or_else<'a>(message: &'a str, otherwise: &'a str) -> &'a str {
    Some(message.trim()).filter(|message| !message.is_empty()).unwrap_or(otherwise)
}

/// Any line may be a quotation of the program's output, so a line can lower the credit that the exit
/// code allows but never raise it.
fn testlib(code: i32, stderr: &str, share: impl Fn(f64) -> f64) -> Result<f64, String> {
    let after =
        |start: &'static str| stderr.lines().filter_map(move |line| line.strip_prefix(start));
    // `_pc(N)` exits with N itself, or 0 or N + 50 in some builds, so it can look like any result.
    let percents =
        after("partially correct (").filter_map(|rest| rest.split(')').next()?.parse::<u16>().ok());
    let fits_code =
        |percent: &u16| [0, i32::from(*percent), i32::from(*percent) + 50].contains(&code);
    let is_rejected = after("wrong ").chain(after("FAIL ")).next().is_some();
    if let Some(percent) = percents.filter(fits_code).min().filter(|_| code == 0 || !is_rejected) {
        return Ok(f64::from(percent) / 100.0);
    }
    match code {
        0 => Ok(1.0),
        // Wrong answer, wrong format, text after the end, and an early end.
        1 | 2 | 4 | 8 => Ok(0.0),
        3 => Err("reported a fault in the suite".to_owned()),
        7 => {
            let points = testlib_points(stderr);
            // COCI's checkers give a fraction, like `partial 1/3`.
            let fractions = after("partial ").filter_map(|rest| rest.split_once('/'));
            let fractions =
                fractions.map(|(part, whole)| Ok(number(Some(part))? / number(Some(whole))?));
            let credits = points.map(|points| points.map(&share)).chain(fractions);
            credits.reduce(|one, other| Ok(one?.min(other?))).unwrap_or_else(|| number(None))
        }
        _ => Err(format!("exited with code {code}, which means nothing in the testlib protocol")),
    }
}

fn testlib_points(stderr: &str) -> impl Iterator<Item = Result<f64, String>> {
    let rests = stderr.lines().filter_map(|line| line.strip_prefix("points "));
    rests.map(|rest| number(rest.split_whitespace().next()))
}

/// Points above 1 are a percentage. A message may start with `score(N)`, which gives N of the case's
/// points, and with `status(N)`, in which 1 is accepted. Further on, they may be a quotation.
fn hydro(code: i32, reply: &Reply<'_>) -> Result<f64, String> {
    let share = |points: f64| if points > 1.0 { points / 100.0 } else { points };
    let usual = testlib(code, reply.stderr, share)?;
    let starts = ["ok ", "wrong answer ", "wrong output format "];
    let mut rest = starts.iter().find_map(|start| reply.stderr.strip_prefix(start)).unwrap_or("");
    let (mut score, mut status) = (None, None);
    while let Some((call, after)) = rest.split_once(')') {
        match call.trim_start().split_once('(').map(|(name, value)| (name, value.parse::<u32>())) {
            Some(("score", Ok(value))) => score = Some(f64::from(value)),
            Some(("status", Ok(value))) => status = Some(value),
            _ => break,
        }
        rest = after;
    }
    let of_score = score.map(|score| (score / reply.full_score.unwrap_or(1.0)).min(1.0));
    Ok(of_score.or(status.map(|status| f64::from(status == 1))).unwrap_or(usual))
}

fn kattis(code: i32, reply: &Reply<'_>) -> Result<f64, String> {
    match code {
        43 => return Ok(0.0),
        42 => {}
        _ => {
            return Err(format!(
                "exited with code {code}, but the kattis protocol allows only 42 and 43"
            ));
        }
    }
    let Some(full_score) = reply.full_score else { return Ok(1.0) };
    let read =
        |name: &str| (reply.feedback)(name).map(|text| number(text.split_whitespace().next()));
    let scaled = read("score.txt").map(|score| score.map(|score| score / full_score));
    read("score_multiplier.txt").or(scaled).unwrap_or(Ok(1.0))
}

fn points(reply: &Reply<'_>) -> Result<f64, String> {
    let text = (reply.feedback)("score.txt").ok_or("accepted an output, but wrote no score.txt")?;
    let points = number(text.split_whitespace().next())?;
    let is_amount = (0.0..1e15).contains(&points);
    is_amount.then_some(points).ok_or(format!("gave the score {points}, which is out of range"))
}

/// Returns what a grader reads: a verdict and points on each line.
pub(crate) fn grader_input(items: &[Outcome]) -> String {
    let line = |item: &Outcome| {
        let code = GRADER_CODES.iter().find(|row| row.1 == item.verdict).map_or("WA", |row| row.0);
        format!("{code} {:?}\n", item.points)
    };
    items.iter().map(line).collect()
}

/// Reads a grader's one line, which has the same form.
pub(crate) fn read_grader(output: &str) -> Option<Outcome> {
    let [code, points] = Vec::from_iter(output.split_whitespace())[..] else { return None };
    let verdict = GRADER_CODES.iter().find(|row| row.0 == code)?.1;
    Some(Outcome {
        verdict,
        points: points.parse().ok().filter(|number| (0.0..1e15).contains(number))?,
    })
}

fn cms(code: i32, stdout: &str) -> Result<f64, String> {
    if code != 0 {
        return Err(format!("exited with code {code}, but the cms protocol allows only 0"));
    }
    number(stdout.lines().next())
}

/// Two lines in a row that are numbers give a fraction, whatever the exit code.
fn peg(code: i32, stdout: &str) -> Result<f64, String> {
    if !matches!(code, 0 | 1) {
        return Err(format!("exited with code {code}, but a peg checker may give only 0 and 1"));
    }
    let numbers = Vec::from_iter(stdout.lines().map(|line| number(Some(line)).ok()));
    let mut fractions = numbers.windows(2).filter_map(|pair| Some(pair[0]? / pair[1]?));
    Ok(fractions.find(|number| number.is_finite() && *number > 0.0).unwrap_or(f64::from(code == 0)))
}

/// CMS checkers may name a stock message instead of giving one.
fn translate(stderr: &str) -> String {
    match stderr.trim() {
        "translate:wrong" => "the output is wrong",
        "translate:partial" => "the output is partly right",
        other => other,
    }
    .to_owned()
}

fn number(text: Option<&str>) -> Result<f64, String> {
    let text = text.unwrap_or_default().trim();
    text.parse().map_err(|_| format!("gave {text:?} where a score was due"))
}

/// Under CMS a manager and a stub share their FIFOs, so they may agree on the other order. Here the
/// judge stands between them, and must know.
pub(crate) fn writes_to_first_argument(source_of_manager: &str) -> bool {
    let source = String::from_iter(source_of_manager.split_whitespace());
    let signs = [r#"argv[1],"w"#, r#"argv[1],"a"#, "argv[1],'w", "argv[1],O_WRONLY"];
    signs.iter().any(|sign| source.contains(sign))
}
