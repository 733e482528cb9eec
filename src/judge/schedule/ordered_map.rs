//! Workers that do one kind of task in parallel, and hand back the results in order.

use std::collections::VecDeque;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, bail};

use super::job_pool::guarded;
use super::{ExclusiveGate, Options, Worker};
use crate::run::{Cancel, Runner};

/// Its workers, and so their sandboxes, last from one batch of tasks to the next.
pub(crate) struct OrderedMap<'a, T, R> {
    orders: Sender<Order<T, R>>,
    pub options: &'a Options,
}

struct Order<T, R> {
    task: T,
    abandoned: Cancel,
    reply: Sender<Result<R>>,
}

/// Dropping it stops the tasks that were started ahead.
struct Batch<'a, I, T, R> {
    crew: &'a OrderedMap<'a, T, R>,
    tasks: I,
    replies: VecDeque<Receiver<Result<R>>>,
    abandoned: Cancel,
}

impl<T: Send, R: Send> OrderedMap<'_, T, R> {
    /// Gives `direct` a crew that does `work`.
    pub(crate) fn hire<V>(
        options: &Options,
        work: impl Fn(&Worker<'_>, T) -> Result<R> + Sync,
        direct: impl FnOnce(&OrderedMap<'_, T, R>) -> Result<V>,
    ) -> Result<V> {
        let (orders, queue) = mpsc::channel::<Order<T, R>>();
        let (queue, gate) = (Mutex::new(queue), ExclusiveGate::default());
        let next_order = || queue.lock().unwrap_or_else(PoisonError::into_inner).recv();
        let serve = || {
            let runner = Runner::new(Cancel::default());
            let mut worker = Worker { runner, gate: &gate, jobs: options.jobs };
            while let Ok(Order { task, abandoned, reply }) = next_order() {
                if !abandoned.is_set() {
                    worker.runner.cancel = abandoned;
                    let _ = reply.send(guarded(|| work(&worker, task)));
                }
            }
        };
        std::thread::scope(|scope| {
            let start = || std::thread::Builder::new().spawn_scoped(scope, serve);
            start().context("cannot start a thread")?;
            // With fewer threads than asked for, the work only takes longer.
            let _ = (1..options.jobs).try_for_each(|_| start().map(drop));
            direct(&OrderedMap { orders, options })
        })
    }

    /// Takes tasks only a little ahead of the results, so the two may be endless.
    pub(crate) fn map(&self, tasks: impl Iterator<Item = T>) -> impl Iterator<Item = Result<R>> {
        let (replies, abandoned) = (VecDeque::new(), Cancel::default());
        Batch { crew: self, tasks: tasks.fuse(), replies, abandoned }
    }
}

impl<I: Iterator<Item = T>, T, R> Iterator for Batch<'_, I, T, R> {
    type Item = Result<R>;

    fn next(&mut self) -> Option<Result<R>> {
        while self.replies.len() < 2 * self.crew.options.jobs
            && let Some(task) = self.tasks.next()
        {
            let (reply, receiver) = mpsc::channel();
            let _ = self.crew.orders.send(Order { task, abandoned: self.abandoned.clone(), reply });
            self.replies.push_back(receiver);
        }
        Some(wait_for(&self.replies.pop_front()?, &self.crew.options.cancel))
    }
}

fn wait_for<R>(reply: &Receiver<Result<R>>, cancel: &Cancel) -> Result<R> {
    loop {
        let received = reply.recv_timeout(Cancel::PERIOD);
        // Ctrl-C may have reached the program too, so a result from after it counts for nothing.
        cancel.check()?;
        match received {
            Ok(result) => return result,
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => bail!("a worker was lost; please report this"),
        }
    }
}

impl<I, T, R> Drop for Batch<'_, I, T, R> {
    fn drop(&mut self) {
        self.abandoned.0.store(true, Ordering::Relaxed);
    }
}
