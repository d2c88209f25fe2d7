//! Runs work in parallel, within the limit of cargo's `-j`.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{LazyLock, mpsc};
use std::thread;
use std::time::Duration;

use jobserver::{Acquired, Client};

use crate::error::Result;

// SAFETY: the descriptors are those that cargo opened for the build script, which nothing closes.
static CARGO: LazyLock<Option<Client>> = LazyLock::new(|| unsafe { Client::from_env() });

/// How many inputs have no job yet.
static WAITING: AtomicUsize = AtomicUsize::new(0);

/// The results come in the order of the inputs. After a failure, no further input is started.
pub fn map<T: Send, R: Send>(
    inputs: Vec<T>,
    work: impl Fn(T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    // `None` is the job that the build script holds by running at all.
    let (sender, jobs) = mpsc::channel::<Option<Acquired>>();
    let _ = sender.send(None);
    let granted = sender.clone();
    let cargo = if inputs.len() > 1 { CARGO.clone() } else { None };
    let helper = cargo.and_then(|cargo| {
        cargo.into_helper_thread(move |job| drop(job.map(|job| granted.send(Some(job))))).ok()
    });

    let has_failed = AtomicBool::new(false);
    WAITING.store(inputs.len(), SeqCst);
    thread::scope(|scope| {
        let mut workers = Vec::new();
        for input in inputs {
            let job = jobs.try_recv().unwrap_or_else(|_| {
                helper.iter().for_each(|helper| helper.request_token());
                jobs.recv().expect("this thread holds a sender")
            });
            if has_failed.load(SeqCst) {
                break;
            }
            WAITING.fetch_sub(1, SeqCst);
            let (work, has_failed, job) = (&work, &has_failed, Job(job, sender.clone()));
            // libclang recurses as deeply as the C++ nests.
            let worker =
                thread::Builder::new().stack_size(16 << 20).spawn_scoped(scope, move || {
                    let _job = job;
                    work(input).inspect_err(|_| has_failed.store(true, SeqCst))
                });
            workers.push(worker.expect("a thread starts"));
        }
        // From here on, each job goes back to cargo.
        drop((jobs, helper));
        let joined = workers.into_iter().map(|worker| worker.join());
        joined
            .map(|result| result.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}

/// Passes its job on to the next input when it is dropped.
struct Job(Option<Acquired>, mpsc::Sender<Option<Acquired>>);

impl Drop for Job {
    fn drop(&mut self) {
        let _ = self.1.send(self.0.take());
    }
}

/// Up to `most` jobs that nothing else wants now, for a compiler's own threads.
pub fn spare(most: usize) -> Vec<Acquired> {
    let free = |cargo: &Client| cargo.available().unwrap_or(0).min(most);
    let Some(cargo) = CARGO.as_ref().filter(|cargo| WAITING.load(SeqCst) == 0 && free(cargo) > 0)
    else {
        return Vec::new();
    };
    // Another process may take them first, and `try_acquire` does not work on every kernel.
    let (sender, jobs) = mpsc::channel();
    let Ok(helper) = cargo.clone().into_helper_thread(move |job| drop(sender.send(job))) else {
        return Vec::new();
    };
    let next = |_| {
        helper.request_token();
        jobs.recv_timeout(Duration::from_millis(20)).ok()?.ok()
    };
    (0..free(cargo)).map_while(next).collect()
}

/// One such job, if `reserved` more are left for others.
pub fn beyond(reserved: usize) -> Option<Acquired> {
    spare(reserved + 1).into_iter().nth(reserved)
}
