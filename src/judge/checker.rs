//! Running a checker or an interactor, in a sandbox and under limits of its own.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::attempt::CaseRun;
use super::{LoadedCase, Tool};
use crate::check::protocol::{self, ANSWER, FEEDBACK, INPUT, NEXT_PASS, OUTPUT, Reply};
use crate::check::{NextPass, Role, Ruling, execution_failure};
use crate::exec::{
    Connection, Executable, Execution, Interaction, Runnable, Runner, Session, interact,
};
use crate::files::Content;
use crate::files::text::excerpt;
use crate::formats::read_text;
use crate::model::units::GIB;
use crate::model::{Diagnostic, Ending, ExitRule, Limits, Mode, Verdict};
use crate::program::Program;
use crate::settings::{ProgramSpec, Protocol, Settings};
use crate::suite::Procedure;

const MOST_LINES_OF_MESSAGE: usize = 8;

pub(super) struct Checker {
    pub role: Role,
    pub protocol: Protocol,
    pub program: Program,
    executable: Arc<Executable>,
    pub limits: Limits,
    /// It is a manager that does not rule, but prints what the checker judges.
    reports_to_checker: bool,
    /// It is a manager that takes its FIFOs in the other order.
    swaps_fifos: bool,
}

/// What came of one run of a checker or an interactor.
pub(super) struct Response {
    pub ruling: Ruling,
    /// The start of it.
    pub stdout: String,
    /// The start and the end of it.
    pub stderr: String,
    /// Its runtime seems to have been refused memory.
    pub lacked_memory: bool,
    /// The end of its standard error.
    pub last_words: String,
}

impl Checker {
    /// `tool` is what was built of `spec`.
    pub(super) fn new(tool: Tool, spec: &ProgramSpec, settings: &Settings) -> Result<Self> {
        let Tool { role, program, .. } = tool;
        let Runnable::Process(executable) = program.runnable.clone() else {
            bail!("{spec} is a solver, and cannot be the {role}")
        };
        let uses_testlib =
            program.recipe.sources().is_some_and(|sources| sources.includes("testlib.h"));
        let Some(protocol) = settings.protocol.or(uses_testlib.then_some(Protocol::Testlib)) else {
            bail!(
                "the protocol of the {role} {spec} is unknown; pass --protocol testlib, \
                 kattis, cms or simple, or set `protocol` in problem.toml"
            )
        };
        // Its folder holds copies of the case and the output, whatever their size.
        let limits = Limits { disk: 16 * GIB, ..program.recipe.limits };
        let is_manager = role == Role::Interactor && protocol.talks_through_fifos();
        let reports_to_checker = is_manager && settings.checker.is_some();
        let swaps_fifos = is_manager
            && spec
                .path()
                .and_then(|path| read_text(path, "").ok())
                .is_some_and(|source| crate::check::protocol::writes_to_first_argument(&source));
        Ok(Self { role, protocol, program, executable, limits, reports_to_checker, swaps_fifos })
    }

    pub(super) fn check(
        &self,
        runner: &Runner,
        case: &LoadedCase<'_>,
        output: &Content,
    ) -> Result<Ruling> {
        let response = self.respond(runner, case, output, self.limits)?;
        self.confirm(runner, case, output, response)
    }

    /// Runs it once on `output`. An interactor reads that as all that the program says.
    pub(super) fn respond(
        &self,
        runner: &Runner,
        case: &LoadedCase<'_>,
        output: &Content,
        limits: Limits,
    ) -> Result<Response> {
        let (mut session, arguments) = self.open(runner, case, limits)?;
        let execution = if self.protocol == Protocol::Kattis || self.role == Role::Interactor {
            session.run(&arguments, output.reader())?
        } else {
            session.put(OUTPUT, output.reader())?;
            session.run(&arguments, io::empty())?
        };
        let response = self.response(&session, &execution, case);
        self.with_next_pass(&session, case, response)
    }

    /// Returns the interaction, the interactor's ruling, and the file that it wrote for a checker.
    pub(super) fn interact(
        &self,
        runner: &Runner,
        executable: &Arc<Executable>,
        CaseRun { problem, case, limits: of_program, .. }: CaseRun<'_>,
    ) -> Result<(Interaction, Ruling, Content)> {
        let (count, fifo_arguments) = match problem.suite.procedure {
            Procedure::Managed { processes, fifo_arguments } => (processes, fifo_arguments),
            _ => (1, false),
        };
        let open = |_| {
            let mut process = runner.open(executable, of_program)?;
            process.prepare(&case.invocation).map(|()| process)
        };
        let mut processes = (0..count).map(open).collect::<Result<Vec<_>>>()?;
        // It must outwait the program, so that a deadlock is the program's time-out.
        let (wall, output) = (self.limits.wall + of_program.wall, of_program.output.max(GIB));
        let limits = Limits { wall, output, ..self.limits };
        let (mut session, arguments) = self.open(runner, case, limits)?;
        let connection = if self.protocol.talks_through_fifos() {
            let swapped = fifo_arguments && self.swaps_fifos;
            Connection::Fifos { input: &case.input, fifo_arguments, swapped }
        } else {
            Connection::Streams
        };
        let rejects = |session: &Session<'_>, execution: &Execution| {
            self.response(session, execution, case).ruling.is_rejection()
        };
        let mut interaction =
            interact(&mut processes, &mut session, &arguments, connection, rejects)?;
        for process in &mut interaction.processes {
            processes[process.index].collect(&case.channels(), &mut process.execution);
        }
        let transcript = &interaction.transcript;
        let response = self.response(&session, &interaction.interactor, case);
        let response = self.with_next_pass(&session, case, response)?;
        let for_checker = match self.reports_to_checker {
            true => Content::from_stream(interaction.interactor.stdout.reader())?,
            false => session.take(OUTPUT).unwrap_or(Content::EMPTY),
        };
        drop(session);
        let ruling = self.confirm(runner, case, transcript, response)?;
        Ok((interaction, ruling, for_checker))
    }

    fn open<'a>(
        &'a self,
        runner: &'a Runner,
        case: &LoadedCase<'_>,
        limits: Limits,
    ) -> Result<(Session<'a>, Vec<OsString>)> {
        let session = runner.open(&self.executable, limits)?;
        session.put(INPUT, case.input.reader())?;
        match case.answer() {
            Some(answer) => session.put(ANSWER, as_given(case, answer))?,
            None => session.put(ANSWER, io::empty())?,
        }
        if self.protocol == Protocol::Kattis {
            session.make_folder(FEEDBACK)?;
        }
        for (name, file) in case.pass.iter().flat_map(|pass| &pass.feedback) {
            session.put(Path::new(FEEDBACK).join(name), file.reader())?;
        }
        let files = protocol::arguments(self.protocol, self.role)
            .iter()
            .filter(|_| !case.rules.only_checker_arguments)
            .map(|name| session.path().join(name).into());
        let arguments =
            files.chain(case.rules.checker_arguments.iter().map(OsString::from)).collect();
        Ok((session, arguments))
    }

    /// Reads its ruling by its protocol alone. `judge/control.rs` examines that.
    fn response(
        &self,
        session: &Session<'_>,
        execution: &Execution,
        case: &LoadedCase<'_>,
    ) -> Response {
        let feedback = |name: &str| {
            session.take(format!("{FEEDBACK}{name}")).map(|file| first_lines(file.reader()))
        };
        let stdout = first_lines(execution.stdout.reader());
        let stderr = excerpt::head(execution.stderr.reader(), usize::MAX).text;
        let last_words = excerpt::tail(execution.stderr.reader(), MOST_LINES_OF_MESSAGE).text;
        let last_words = self.program.restore_paths(&last_words);
        let read = exit_code(execution, &session.limits).and_then(|code| {
            // Only the last pass is scored.
            let is_last = case.most_passes == 1 || feedback(NEXT_PASS).is_none();
            let full_score = case.rules.full_score.filter(|_| is_last);
            let gives_points = case.rules.checker_gives_points && is_last;
            let (stdout, stderr, feedback) = (stdout.as_str(), stderr.as_str(), &feedback);
            let reply = Reply { code, stdout, stderr, feedback, full_score, gives_points };
            match code {
                0 if self.reports_to_checker => Ok(Ruling::ACCEPTED),
                _ => protocol::read(self.protocol, &reply),
            }
        });
        let shorten = |text: &str| first_lines(self.program.restore_paths(text).as_bytes());
        let said = || feedback("judgeerror.txt").unwrap_or(last_words.clone());
        let ruling = match read {
            Ok(ruling) => Ruling {
                message: ruling.message.map(|diagnostic| diagnostic.map(shorten)),
                ..ruling
            },
            Err(fault) => self.error(&fault, &said()),
        };
        let errors = format!("{stderr}\n{last_words}");
        let shortage =
            execution_failure(&execution.facts, &session.limits, ExitRule::Any, || errors.clone());
        let lacked_memory = shortage.is_some_and(|failure| failure.verdict == Verdict::Mle);
        Response { ruling, stdout, stderr: errors, last_words, lacked_memory }
    }

    /// Adds to the ruling the further pass that it asks for, if any.
    fn with_next_pass(
        &self,
        session: &Session<'_>,
        case: &LoadedCase<'_>,
        mut response: Response,
    ) -> Result<Response> {
        let folder = Path::new(FEEDBACK);
        let input =
            (self.protocol == Protocol::Kattis).then(|| session.take(folder.join(NEXT_PASS)));
        let Some(input) = input.flatten() else { return Ok(response) };
        match response.ruling.verdict {
            Verdict::Je => {}
            Verdict::Ac if case.most_passes > 1 => {
                let mut feedback = Vec::new();
                // They are copied, since the folder is wiped.
                for name in session.list(folder)?.into_iter().filter(|name| name != NEXT_PASS) {
                    let file = session.take(folder.join(&name));
                    let file = file.context("cannot read the checker's feedback")?;
                    feedback.push((name, Content::from_stream(file.reader())?));
                }
                let input = Arc::new(Content::from_stream(input.reader())?);
                response.ruling.next_pass = Some(Arc::new(NextPass { input, feedback }));
            }
            // To accept here would pass a program that has done only half the work.
            Verdict::Ac => {
                response.ruling =
                    self.error("wrote nextpass.in, but the problem is not multi-pass", "")
            }
            _ => response.ruling = self.error("wrote nextpass.in, and yet rejected the output", ""),
        }
        Ok(response)
    }

    /// Returns the `JE` for a `fault` of its own, with what it `said`.
    pub(super) fn error(&self, fault: &str, said: &str) -> Ruling {
        let message = Diagnostic::from(format!("the {} {fault}", self.role).trim_end());
        Ruling::new(Verdict::Je, message.advice(format!("\n{said}").trim_end()))
    }
}

/// Reads the answer as a checker gets it.
pub(super) fn as_given<'a>(case: &LoadedCase<'_>, answer: &'a Content) -> Box<dyn io::Read + 'a> {
    if case.rules.raw_answer || case.comparison.mode == Mode::Exact {
        Box::new(answer.reader())
    } else {
        Box::new(answer.cleaned_reader())
    }
}

/// An exit code is the protocol's business; limits and signals are not.
fn exit_code(execution: &Execution, limits: &Limits) -> Result<i32, String> {
    let facts = &execution.facts;
    let fault = execution_failure(facts, limits, ExitRule::SUCCESS, String::new);
    let is_only_the_code = |fault: &Ruling| fault.verdict == Verdict::Re && facts.breach.is_none();
    match facts.ending {
        Ending::Exited(code) if fault.as_ref().is_none_or(is_only_the_code) => Ok(code),
        _ => Err(fault.map(|fault| fault.headline()).unwrap_or_default()),
    }
}

/// Whether a checker may have taken `text` from the files that it was given. It is looked for word
/// by word, since checkers often quote tokens.
pub(super) fn may_quote(text: &str, case: &LoadedCase<'_>, output: &Content) -> bool {
    let given = [output, &*case.input].into_iter().chain(case.answer().map(|content| &**content));
    let words = || {
        text.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty())
    };
    given.into_iter().any(|file| words().all(|word| file.contains(word)))
}

fn first_lines(text: impl io::Read) -> String {
    excerpt::head(text, MOST_LINES_OF_MESSAGE).text.trim_end().to_owned()
}
