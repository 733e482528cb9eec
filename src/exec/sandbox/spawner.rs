//! The spawner's side: two processes that serve one [`Sandbox`](super::Sandbox).
//!
//! The outer one makes the namespaces or the working folder, and cleans up after the inner one. The
//! inner one is confined itself, and starts and watches programs until the judge hangs up or dies.

use std::borrow::Cow;
use std::ffi::{CString, OsString};
use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use rustix::io::retry_on_intr;
use rustix::process::{Signal, WaitOptions, kill_process, waitpid};

use super::folder::WorkingFolder;
use super::host::{Launch, Prepared};
use super::messages::{Greeting, Report, Socket, SpawnerReply, SpawnerRequest, SpawnerSetup};
use super::watch::{SAMPLE_PERIOD, Watcher};
use super::{Level, native, portable, sys};

/// Given as the only argument, it makes the binary a spawner.
pub(crate) const SPAWNER_ARGUMENT: &str = "--internal-spawner";

pub(crate) fn serve() -> ExitCode {
    // Whatever the judge inherited from its own parent must not reach a program.
    native::close_inherited();
    let Ok(socket) = io::stdin().as_fd().try_clone_to_owned() else { return ExitCode::FAILURE };
    let mut channel = Socket::new(socket.into());
    match outer(&mut channel) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = channel.send(&Greeting::Err(error.into()), &[]);
            ExitCode::FAILURE
        }
    }
}

fn outer(channel: &mut Socket) -> Result<()> {
    let setup = channel.receive::<SpawnerSetup>()?;
    native::enclose(setup.level)?;
    let mut outside = native::Outside::new(&setup)?;
    let on_disk = if setup.level.has_namespaces() { None } else { Some(DiskFolder::new(&setup)?) };
    let working = on_disk.as_ref().map(|folder| &*folder.path);
    // A fork also sheds the pages that start-up touched, which programs would inherit as their peak.
    let Some(inner_process) = sys::fork().context("cannot fork")? else {
        if let Err(error) = inner(channel, &setup, working, &mut outside) {
            let _ = channel.send(&Greeting::Err(error.into()), &[]);
        }
        sys::exit_now();
    };
    outside.serve(working);
    // At the lowest levels a program can stop its supervisor, which would leave it without limits.
    let wait = || retry_on_intr(|| waitpid(Some(inner_process), WaitOptions::UNTRACED));
    while wait().is_ok_and(|status| status.is_some_and(|(_, status)| status.stopped())) {
        let _ = kill_process(inner_process, Signal::CONT);
    }
    if !setup.level.has_namespaces() {
        native::kill_orphans();
    }
    Ok(())
}

fn inner(
    channel: &mut Socket,
    setup: &SpawnerSetup,
    on_disk: Option<&Path>,
    outside: &mut native::Outside,
) -> Result<()> {
    // Without a controlling terminal, no program can reach the user's.
    sys::start_session().context("cannot start a session")?;
    let mut footprint = native::Footprint::new();
    let Prepared { host, writable } = match setup.level {
        Level::Portable => portable::prepare_in(on_disk)?,
        _ => native::prepare(setup, on_disk, outside)?,
    };
    std::env::set_current_dir(&writable[0])?;
    let environment = environment(setup, &writable[0])?;
    let mut watcher = Watcher::new(host)?;

    let folders = writable.iter().map(File::open).collect::<io::Result<Vec<_>>>()?;
    let greeting = Greeting::Ok(writable[0].clone().into());
    channel.send(&greeting, &Vec::from_iter(folders.iter().map(File::as_fd)))?;
    drop(folders);
    footprint.shed();

    while let Ok(request) = channel.receive::<SpawnerRequest>() {
        let SpawnerRequest::Run { argv, variables, limits } = request else { continue };
        let has_own_variables = !variables.is_empty();
        let environment = with_variables(&environment, variables);
        let reply: SpawnerReply = match channel.take_descriptors().try_into() {
            Ok(streams) => watcher.run(
                Launch {
                    argv: &argv,
                    environment: &environment,
                    has_own_variables,
                    limits: &limits,
                    streams,
                },
                channel,
            ),
            Err(_) => Err("the program's streams were lost; too many files are open".to_owned()),
        };
        if channel.send(&reply, &[]).is_err() {
            break;
        }
        // Sampling and killing bring in code that an optimised quick run never touches.
        let was_quick = matches!(reply, Ok(Report::End(facts)) if facts.is_success() && facts.wall < SAMPLE_PERIOD);
        if !was_quick || cfg!(debug_assertions) {
            footprint.shed();
        }
    }
    Ok(())
}

fn environment(setup: &SpawnerSetup, working: &Path) -> Result<Vec<CString>> {
    let pointed_here: &[&str] =
        if setup.level.is_sandbox() { &["PWD", "TMPDIR", "HOME"] } else { &["PWD", "TMPDIR"] };
    let mut variables = setup.environment.clone();
    variables.retain(|(name, _)| !pointed_here.iter().any(|own| name == own));
    variables.extend(pointed_here.iter().map(|name| (name.into(), working.into())));
    let join =
        |(name, value): (OsString, OsString)| [name.into_vec(), value.into_vec()].join(&b'=');
    Ok(variables.into_iter().map(join).map(CString::new).collect::<Result<_, _>>()?)
}

pub(super) fn with_variables(usual: &[CString], mut own: Vec<CString>) -> Cow<'_, [CString]> {
    fn name(variable: &CString) -> Option<&[u8]> {
        variable.as_bytes().split(|&byte| byte == b'=').next()
    }
    if own.is_empty() {
        return Cow::Borrowed(usual);
    }
    let is_left = |usual: &&CString| own.iter().all(|own| name(own) != name(usual));
    let left = Vec::from_iter(usual.iter().filter(is_left).cloned());
    own.extend(left);
    Cow::Owned(own)
}

/// A working folder under the machine's temporary folder, removed on drop.
struct DiskFolder {
    path: PathBuf,
    /// The folder that was made there: the working folder itself, or the one that holds it.
    outermost: PathBuf,
    folder: WorkingFolder,
}

impl DiskFolder {
    fn new(setup: &SpawnerSetup) -> Result<Self> {
        let mode = std::os::unix::fs::PermissionsExt::from_mode;
        let (mut builder, prefix) = (tempfile::Builder::new(), crate::files::scratch_prefix());
        let made = builder.prefix(&prefix).permissions(mode(0o700)).tempdir_in(&setup.temporary);
        let mend = "cannot make a working folder; point TMPDIR at a folder that you can write to";
        let outermost = made.context(mend)?.keep();
        let folder = WorkingFolder::new(File::open(&outermost)?.into())?;
        let mut made = Self { folder, path: outermost.clone(), outermost };
        if let Some(name) = &setup.folder_name {
            made.path.push(name);
            std::fs::DirBuilder::new().mode(0o700).create(&made.path).context(mend)?;
            // A program that runs as another user must be able to pass through.
            std::fs::set_permissions(&made.outermost, mode(0o711))?;
        }
        Ok(made)
    }
}

impl Drop for DiskFolder {
    fn drop(&mut self) {
        let _ = self.folder.restore(true);
        let _ = std::fs::remove_dir(&self.outermost);
    }
}
