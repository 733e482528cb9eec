//! Running a checker or an interactor, in a sandbox and under limits of its own.

use std::ffi::OsString;
use std::io;
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::{LoadedCase, Tool};
use crate::build::{Builder, Program};
use crate::check::protocol::{
    self, ANSWER, FEEDBACK, FROM_PROGRAM, INPUT, OUTPUT, Reply, TO_PROGRAM,
};
use crate::check::{Role, Ruling, execution_failure};
use crate::model::units::GIB;
use crate::model::{Ending, Limits, Mode, Verdict};
use crate::run::{Executable, Execution, Interaction, Runnable, Runner, Session, Wiring, interact};
use crate::settings::{ProgramSpec, Protocol, Settings};
use crate::text::{Cleaned, Content, excerpt};

const MOST_LINES_OF_MESSAGE: usize = 8;

pub(super) struct Checker {
    role: Role,
    pub protocol: Protocol,
    pub program: Program,
    executable: Arc<Executable>,
    limits: Limits,
}

impl Checker {
    pub(super) fn new(
        role: Role,
        spec: &ProgramSpec,
        settings: &Settings,
        builder: &Builder,
        runner: &Runner,
    ) -> Result<Self> {
        let program = Tool::new(role, spec, settings, builder, runner)?.program;
        let Runnable::Process(executable) = program.runnable.clone() else {
            bail!("{spec} is a solver, and cannot be the {role}")
        };
        let uses_testlib =
            program.recipe.sources().is_some_and(|sources| sources.includes("testlib.h"));
        let protocol =
            settings.protocol.or(uses_testlib.then_some(Protocol::Testlib)).with_context(|| {
                format!(
                    "the protocol of the {role} {spec} is unknown; pass --protocol testlib, \
                 kattis, cms or simple, or set `protocol` in problem.toml"
                )
            })?;
        // Its folder holds copies of the case and the output, whatever their size.
        let limits = Limits { disk: 16 * GIB, ..program.recipe.limits };
        Ok(Self { role, protocol, program, executable, limits })
    }

    pub(super) fn check(
        &self,
        runner: &Runner,
        case: &LoadedCase<'_>,
        output: &Content,
    ) -> Result<Ruling> {
        let (mut session, arguments) = self.open(runner, case, self.limits)?;
        let execution = if self.protocol == Protocol::Kattis {
            session.run(&arguments, output.reader())?
        } else {
            session.put(OUTPUT, output.reader())?;
            session.run(&arguments, io::empty())?
        };
        Ok(self.ruling(&session, &execution, case))
    }

    /// Returns the interaction, the interactor's ruling, and the file that it wrote for a checker.
    pub(super) fn interact(
        &self,
        runner: &Runner,
        case: &LoadedCase<'_>,
        program: &mut Session<'_>,
    ) -> Result<(Interaction, Ruling, Content)> {
        // It must outwait the program, so that a deadlock is the program's time-out.
        let limits = Limits {
            wall: self.limits.wall + program.limits.wall,
            output: program.limits.output.max(GIB),
            ..self.limits
        };
        let (mut session, arguments) = self.open(runner, case, limits)?;
        let wiring = match self.protocol {
            Protocol::Cms => Wiring::Fifos {
                from_program: FROM_PROGRAM,
                to_program: TO_PROGRAM,
                input: &case.input,
            },
            _ => Wiring::Streams,
        };
        let rejects = |session: &Session<'_>, execution: &Execution| {
            self.ruling(session, execution, case).is_rejection()
        };
        let interaction = interact(program, &mut session, &arguments, wiring, rejects)?;
        let ruling = self.ruling(&session, &interaction.interactor, case);
        Ok((interaction, ruling, session.take(OUTPUT).unwrap_or(Content::EMPTY)))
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
            Some(answer) if case.rules.raw_answer || case.comparison.mode == Mode::Exact => {
                session.put(ANSWER, answer.reader())?
            }
            Some(answer) => session.put(ANSWER, Cleaned::new(answer.reader()))?,
            None => session.put(ANSWER, io::empty())?,
        }
        if self.protocol == Protocol::Kattis {
            session.make_folder(FEEDBACK)?;
        }
        let files = protocol::arguments(self.protocol, self.role)
            .iter()
            .map(|name| session.path().join(name).into());
        let arguments =
            files.chain(case.rules.checker_arguments.iter().map(OsString::from)).collect();
        Ok((session, arguments))
    }

    fn ruling(
        &self,
        session: &Session<'_>,
        execution: &Execution,
        case: &LoadedCase<'_>,
    ) -> Ruling {
        let feedback = |name: &str| {
            session.take(format!("{FEEDBACK}{name}")).map(|file| first_lines(file.reader()))
        };
        match self.read_reply(execution, &session.limits, &feedback, case) {
            Ok(ruling) => Ruling {
                message: ruling
                    .message
                    .map(|message| first_lines(message.to_string().as_bytes()).into()),
                ..ruling
            },
            Err(fault) => {
                let stderr_excerpt =
                    || excerpt::tail(execution.stderr.reader(), MOST_LINES_OF_MESSAGE).text;
                let said = feedback("judgeerror.txt").unwrap_or_else(stderr_excerpt);
                Ruling::new(Verdict::Je, format!("the {} {fault}\n{said}", self.role).trim_end())
            }
        }
    }

    fn read_reply(
        &self,
        execution: &Execution,
        limits: &Limits,
        feedback: &dyn Fn(&str) -> Option<String>,
        case: &LoadedCase<'_>,
    ) -> Result<Ruling, String> {
        let stderr = excerpt::head(execution.stderr.reader(), usize::MAX).text;
        let code = match (
            execution_failure(&execution.facts, limits, 0, || stderr.clone()),
            execution.facts.ending,
        ) {
            // An exit code is the protocol's business; limits and signals are not.
            (None, Ending::Exited(code)) => code,
            (Some(fault), Ending::Exited(code))
                if fault.verdict == Verdict::Re && execution.facts.breach.is_none() =>
            {
                code
            }
            (fault, _) => {
                return Err(fault.map(|fault| fault.headline()).unwrap_or_default());
            }
        };
        let stdout = first_lines(execution.stdout.reader());
        protocol::read(
            self.protocol,
            &Reply { code, stdout, stderr, feedback, full_score: case.rules.full_score },
        )
    }
}

fn first_lines(text: impl io::Read) -> String {
    excerpt::head(text, MOST_LINES_OF_MESSAGE).text.trim_end().to_owned()
}
