//! Control runs: trying a checker on outputs whose verdict is known, to see whether it really rules.

use std::time::Duration;

use anyhow::Result;

use super::checker::{Checker, Response, as_given, may_quote};
use super::{LoadedCase, Problem};
use crate::check::phrases::broken_tool::{
    ToolFault, gives_a_score, names_a_line_of, words_a_rejection,
};
use crate::check::{Role, Ruling};
use crate::exec::Runner;
use crate::files::Content;
use crate::model::Verdict;
use crate::settings::Protocol;

const NONSENSE: &str = "@nonsense -987654321 that answers nothing\n";

/// Some interactors spin for ever at the end of their input, which a control run reaches at once.
const INTERACTOR_TIME: Duration = Duration::from_secs(1);

/// Tries the checker, or else the interactor, on one case. Returns a warning for each wrong ruling.
pub(crate) fn try_checker(problem: &Problem, runner: &Runner) -> Result<Vec<String>> {
    let Some(checker) = problem.checker.as_ref().or(problem.interactor.as_ref()) else {
        return Ok(Vec::new());
    };
    let mut cases = problem.suite.cases.iter();
    let case = cases.find(|case| case.answer().is_some() || problem.checker.is_none());
    // A case that cannot be read is reported when its turn comes.
    let Some(case) = case.and_then(|case| LoadedCase::load(case, problem).ok()) else {
        return Ok(Vec::new());
    };
    let subject = format!("the {} of {}", checker.role, problem.suite.name);
    let mut warnings = Vec::new();
    if checker.accepts_nonsense(runner, &case)? {
        warnings.push(format!(
            "{subject} accepts nonsense on case {}, so it may pass any program; check it, and \
             its --protocol",
            case.name
        ));
    }
    // In the `kattis` protocol an answer may hold whatever helps the checker.
    let is_output = !problem.is_interactive() && checker.protocol != Protocol::Kattis;
    let own = if is_output { checker.on_own_answer(runner, &case)? } else { None };
    if let Some(Response { ruling, .. }) = own.filter(|response| response.ruling.is_rejection()) {
        warnings.push(format!(
            "{subject} does not accept the answer of case {} as an output ({}); check it, and \
             its --protocol",
            case.name,
            ruling.headline()
        ));
    }
    Ok(warnings)
}

impl Checker {
    /// Returns the response's ruling, or `JE` if control runs show that it is none.
    pub(super) fn confirm(
        &self,
        runner: &Runner,
        case: &LoadedCase<'_>,
        output: &Content,
        response: Response,
    ) -> Result<Ruling> {
        let fault = match response.ruling.verdict {
            // It has failed already, and its words may tell why.
            Verdict::Je => self.own_fault(case, output, &response),
            _ if response.ruling.is_rejection() => {
                self.doubt_rejection(runner, case, output, &response)?
            }
            _ => self.doubt_acceptance(runner, case, output, &response)?,
        };
        Ok(fault.map_or(response.ruling, |fault| self.error(&fault, &response.last_words)))
    }

    fn doubt_acceptance(
        &self,
        runner: &Runner,
        case: &LoadedCase<'_>,
        output: &Content,
        response: &Response,
    ) -> Result<Option<String>> {
        let Response { stdout, stderr, .. } = response;
        if self.shows_an_error(response) {
            let fault = self.own_fault(case, output, response);
            if self.accepts_nonsense(runner, case)? {
                return Ok(fault.or(Some("printed an error, and accepts nonsense too".to_owned())));
            }
            if fault.is_some() && !self.rules_despite_its_errors(runner, case, output)? {
                return Ok(fault);
            }
        }
        if !self.rules_by_plain_codes() || response.ruling.verdict != Verdict::Ac {
            return Ok(None);
        }
        let rejection = [stdout, stderr].into_iter().find(|said| words_a_rejection(said));
        let Some(said) = rejection.or(gives_a_score(stdout).then_some(stdout)) else {
            return Ok(None);
        };
        let said = said.lines().next().unwrap_or_default();
        // It may print the same of every right output, as when it counts mistakes.
        let is_unusual = || {
            let own = self.on_own_answer(runner, case)?;
            let says_so = |response: &Response| {
                words_a_rejection(&response.stdout) || words_a_rejection(&response.stderr)
            };
            anyhow::Ok(own.is_some_and(|own| !says_so(&own)) && !may_quote(said, case, output))
        };
        let is_foreign =
            self.accepts_nonsense(runner, case)? || (rejection.is_some() && is_unusual()?);
        let mend = if gives_a_score(stdout) {
            "for one that prints a score, as with the testlib.h of IOI or CMS, pass --protocol cms"
        } else {
            "make it exit with 1 to reject"
        };
        Ok(is_foreign.then(|| format!("printed {said:?} and exited with 0, which accepts; {mend}")))
    }

    /// Words only start the doubt. A checker that accepts the case's answer works, whatever it says.
    fn doubt_rejection(
        &self,
        runner: &Runner,
        case: &LoadedCase<'_>,
        output: &Content,
        response: &Response,
    ) -> Result<Option<String>> {
        let fault = self.own_fault(case, output, response);
        // It could not hold this output, so a smaller answer shows nothing.
        if response.lacked_memory && fault.is_some() {
            return Ok(fault);
        }
        // A failed assertion is a ruling, also where the answer is only a hint for the checker.
        let is_assertion = response.stderr.to_ascii_lowercase().contains("assert");
        let may_be_a_crash =
            self.rules_by_plain_codes() && !is_assertion && self.shows_an_error(response);
        if fault.is_none() && !may_be_a_crash {
            return Ok(None);
        }
        let Some(own) = self.on_own_answer(runner, case)? else { return Ok(fault) };
        if !own.ruling.is_rejection() {
            return Ok(None);
        }
        // Errors hold ids and addresses that change from run to run.
        let words =
            |said: &Response| said.stderr.replace(|letter: char| letter.is_ascii_digit(), "");
        let fails_alike = own.ruling.verdict == Verdict::Je || words(&own) == words(response);
        Ok(fault
            .or(fails_alike.then(|| "fails in the same way on the case's own answer".to_owned())))
    }

    /// Returns the fault that its words tell of, unless it may have quoted them from the program.
    fn own_fault(
        &self,
        case: &LoadedCase<'_>,
        output: &Content,
        response: &Response,
    ) -> Option<String> {
        if response.lacked_memory && !may_quote("emory", case, output) {
            return Some("asked for more memory than it could get".to_owned());
        }
        let gives_credit = !response.ruling.is_rejection();
        let mut signs = ToolFault::signs_in(&response.stderr);
        let counts = |&(fault, sign): &(ToolFault, &str)| {
            (gives_credit || fault != ToolFault::Exception) && !may_quote(sign, case, output)
        };
        signs.find(counts).map(|(fault, _)| fault.describe())
    }

    /// Whether it prints errors when it accepts the answer too, and yet rejects a slip in `output`.
    fn rules_despite_its_errors(
        &self,
        runner: &Runner,
        case: &LoadedCase<'_>,
        output: &Content,
    ) -> Result<bool> {
        let is_usual = |own: Response| !own.ruling.is_rejection() && self.shows_an_error(&own);
        if !self.on_own_answer(runner, case)?.is_some_and(is_usual) {
            return Ok(false);
        }
        let mut slipped = output.to_vec()?;
        let Some(last) = slipped.iter_mut().rfind(|byte| byte.is_ascii_alphanumeric()) else {
            return Ok(false);
        };
        *last ^= 1;
        let ruling = self.respond(runner, case, &Content::Memory(slipped), self.limits)?.ruling;
        Ok(ruling.verdict == Verdict::Wa && ruling.is_rejection())
    }

    /// Whether its exit codes are those that any program gives when it ends or crashes.
    fn rules_by_plain_codes(&self) -> bool {
        matches!(self.protocol, Protocol::Testlib | Protocol::Hydro | Protocol::Simple)
    }

    fn shows_an_error(&self, Response { stderr, .. }: &Response) -> bool {
        names_a_line_of(stderr, self.program.recipe.files())
            || ToolFault::signs_in(stderr).next().is_some()
    }

    fn accepts_nonsense(&self, runner: &Runner, case: &LoadedCase<'_>) -> Result<bool> {
        let limits = match (self.role, self.protocol) {
            // A manager cannot run without a program at the other end of its FIFOs.
            (Role::Interactor, Protocol::Cms) => return Ok(false),
            (Role::Interactor, _) => self.limits.with_time(INTERACTOR_TIME.min(self.limits.time)),
            _ => self.limits,
        };
        let nonsense = Content::Memory(NONSENSE.into());
        let ruling = self.respond(runner, case, &nonsense, limits)?.ruling;
        // Nothing is won by passing on to a further pass, or with no points.
        Ok(ruling.verdict == Verdict::Ac
            && ruling.next_pass.is_none()
            && ruling.points != Some(0.0))
    }

    /// Returns nothing for an interactor, which takes no answer for an output.
    fn on_own_answer(&self, runner: &Runner, case: &LoadedCase<'_>) -> Result<Option<Response>> {
        let is_output = self.role == Role::Checker;
        let Some(answer) = case.answer().filter(|_| is_output) else { return Ok(None) };
        let output = Content::from_stream(as_given(case, answer))?;
        self.respond(runner, case, &output, self.limits).map(Some)
    }
}
