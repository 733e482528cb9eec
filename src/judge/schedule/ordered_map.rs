//! Workers that do one kind of task in parallel, and hand back the results in order.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};

use std::time::Instant;

use anyhow::{Context, Result, bail};

use super::{ExclusiveGate, Options, catch_panic};
use crate::exec::Cancel;
use crate::files::lock::lock;
use crate::judge::Worker;
use crate::program::Builder;

/// Its workers, and so their sandboxes, last from one batch of tasks to the next.
pub(crate) struct OrderedMap<'a, T, R> {
    requests: Sender<Assigned<T, R>>,
    pub options: &'a Options,
}

struct Assigned<T, R> {
    task: T,
    abandoned: Cancel,
    reply: Sender<Result<R>>,
}

/// Dropping it stops the tasks that were started ahead.
struct InOrder<'a, I, T, R> {
    workers: &'a OrderedMap<'a, T, R>,
    tasks: I,
    replies: VecDeque<Receiver<Result<R>>>,
    deadline: Option<Instant>,
    abandoned: Cancel,
}

impl<T: Send, R: Send> OrderedMap<'_, T, R> {
    /// Starts workers that do `work`, and keeps them for as long as `body` runs.
    pub(crate) fn scope<V>(
        options: &Options,
        builder: &Builder,
        work: impl Fn(&Worker<'_>, T) -> Result<R> + Sync,
        body: impl FnOnce(&OrderedMap<'_, T, R>) -> Result<V>,
    ) -> Result<V> {
        let (requests, queue) = mpsc::channel::<Assigned<T, R>>();
        let (queue, gate) = (Mutex::new(queue), ExclusiveGate::default());
        let next_request = || lock(&queue).recv();
        let serve = || {
            let mut worker = Worker::new(builder, &gate, options);
            while let Ok(Assigned { task, abandoned, reply }) = next_request() {
                if !abandoned.is_set() {
                    worker.runner.cancel = abandoned;
                    let _ = reply.send(catch_panic(|| work(&worker, task)));
                }
            }
        };
        std::thread::scope(|scope| {
            let start = || std::thread::Builder::new().spawn_scoped(scope, serve);
            start().context("cannot start a thread")?;
            // With fewer threads than asked for, the work only takes longer.
            let _ = (1..options.jobs).try_for_each(|_| start().map(drop));
            body(&OrderedMap { requests, options })
        })
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.options.cancel.is_set()
    }

    /// Takes tasks only a little ahead of the results, so the two may be endless.
    pub(crate) fn map(&self, tasks: impl Iterator<Item = T>) -> impl Iterator<Item = Result<R>> {
        self.map_until(None, tasks)
    }

    /// The results end at the deadline, even in the middle of a task.
    pub(crate) fn map_until(
        &self,
        deadline: Option<Instant>,
        tasks: impl Iterator<Item = T>,
    ) -> impl Iterator<Item = Result<R>> {
        let (replies, abandoned) = (VecDeque::new(), Cancel::default());
        InOrder { workers: self, tasks: tasks.fuse(), replies, deadline, abandoned }
    }
}

impl<I: Iterator<Item = T>, T, R> Iterator for InOrder<'_, I, T, R> {
    type Item = Result<R>;

    fn next(&mut self) -> Option<Result<R>> {
        while self.replies.len() < 2 * self.workers.options.jobs
            && let Some(task) = self.tasks.next()
        {
            let (reply, receiver) = mpsc::channel();
            let abandoned = self.abandoned.clone();
            let _ = self.workers.requests.send(Assigned { task, abandoned, reply });
            self.replies.push_back(receiver);
        }
        wait_for(&self.replies.pop_front()?, &self.workers.options.cancel, self.deadline)
            .transpose()
    }
}

fn wait_for<R>(
    reply: &Receiver<Result<R>>,
    cancel: &Cancel,
    deadline: Option<Instant>,
) -> Result<Option<R>> {
    loop {
        if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Ok(None);
        }
        let received = reply.recv_timeout(Cancel::PERIOD);
        // Ctrl-C may have reached the program too, so a result from after it counts for nothing.
        cancel.check()?;
        match received {
            Ok(result) => return result.map(Some),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => bail!("a worker was lost; please report this"),
        }
    }
}

impl<I, T, R> Drop for InOrder<'_, I, T, R> {
    fn drop(&mut self) {
        self.abandoned.give_up();
    }
}
