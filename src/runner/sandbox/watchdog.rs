//! Owns a worker's process, and kills it when its heartbeat stops or the run's time ends during a call.

use std::io;
use std::process::{Child, ExitStatus};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::marker::{Marker, Slot};
use crate::runner::Cutoff;

const TICK: Duration = Duration::from_millis(20);

/// However busy the machine, a silent worker gets no more than this many times its patience.
const LENIENCE: u32 = 5;

pub(in crate::runner) struct Watchdog {
    state: Arc<Mutex<State>>,
    thread: Option<JoinHandle<()>>,
}

struct State {
    child: Child,
    /// Set once the process is reaped, after which its number may belong to another.
    status: Option<ExitStatus>,
    watch: Option<Watch>,
    hung: bool,
}

/// The wait for one reply.
struct Watch {
    patience: Duration,
    heartbeat: Option<i32>,
    silent: Duration,
    /// The total of `time_starved` when the silence was first noticed.
    starved_before: Option<Duration>,
}

impl Watch {
    fn new(patience: Duration, heartbeat: Option<i32>) -> Self {
        Self {
            patience,
            heartbeat,
            silent: Duration::ZERO,
            starved_before: None,
        }
    }

    fn has_run_out(
        &mut self,
        heartbeat: i32,
        elapsed: Duration,
        starved: impl FnOnce() -> Duration,
    ) -> bool {
        if self.heartbeat != Some(heartbeat) {
            *self = Self::new(self.patience, Some(heartbeat));
            return false;
        }
        self.silent += elapsed;
        let starved = starved();
        let excused = starved.saturating_sub(*self.starved_before.get_or_insert(starved));
        self.silent.saturating_sub(excused) > self.patience
            || self.silent > self.patience.saturating_mul(LENIENCE)
    }
}

impl Watchdog {
    pub(in crate::runner) fn start(
        child: Child,
        marker: Arc<Marker>,
        cutoff: Cutoff,
    ) -> io::Result<Self> {
        let state = Arc::new(Mutex::new(State {
            child,
            status: None,
            watch: None,
            hung: false,
        }));
        let mut watchdog = Self {
            state: Arc::clone(&state),
            thread: None,
        };
        watchdog.thread = Some(
            thread::Builder::new()
                .name("watchdog".to_owned())
                .spawn(move || patrol(&state, &marker, &cutoff))?,
        );
        Ok(watchdog)
    }

    /// From now until `disarm`, the heartbeat may stay unchanged for `patience` at most.
    pub(in crate::runner) fn arm(&self, patience: Duration) {
        self.state.lock().watch = Some(Watch::new(patience, None));
    }

    /// Ends the wait, and says whether the worker was killed for hanging.
    pub(in crate::runner) fn disarm(&self) -> bool {
        let mut state = self.state.lock();
        state.watch = None;
        state.hung
    }

    /// How long the thread that runs the tests has waited for a core, where the system tells.
    pub(in crate::runner) fn time_starved(&self, marker: &Marker) -> Duration {
        time_starved(self.state.lock().child.id(), marker.get(Slot::Thread)).unwrap_or_default()
    }

    /// Ends the process unless it has ended, and says how it went.
    pub(in crate::runner) fn kill(&self) -> ExitStatus {
        self.state.lock().kill()
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        self.kill();
        if let Some(thread) = self.thread.take() {
            thread.thread().unpark();
            let _ = thread.join();
        }
    }
}

impl State {
    fn kill(&mut self) -> ExitStatus {
        *self.status.get_or_insert_with(|| {
            // SAFETY: the worker leads this process group and is not yet reaped, so the group is ours.
            #[cfg(unix)]
            unsafe {
                libc::killpg(self.child.id() as libc::pid_t, libc::SIGKILL);
            }
            let _ = self.child.kill();
            self.child.wait().unwrap_or_default()
        })
    }
}

fn patrol(state: &Mutex<State>, marker: &Marker, cutoff: &Cutoff) {
    loop {
        let before = Instant::now();
        thread::park_timeout(TICK);
        // A long gap means that we were suspended, and says nothing about the worker.
        let elapsed = before.elapsed().min(2 * TICK);
        let mut state = state.lock();
        if state.status.is_some() {
            return;
        }
        let process = state.child.id();
        let starved = || time_starved(process, marker.get(Slot::Thread)).unwrap_or_default();
        if let Some(watch) = &mut state.watch
            && (cutoff.has_passed()
                || watch.has_run_out(marker.get(Slot::Heartbeat), elapsed, starved))
        {
            state.hung = true;
            state.kill();
        }
    }
}

/// How long a thread has been ready to run with no core to run on. Only Linux tells.
fn time_starved(process: u32, thread: i32) -> Option<Duration> {
    if !cfg!(target_os = "linux") {
        return None;
    }
    let times = std::fs::read_to_string(format!("/proc/{process}/task/{thread}/schedstat")).ok()?;
    Some(Duration::from_nanos(times.split(' ').nth(1)?.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The tick at which a patience of ten ticks runs out.
    fn killed_at(heartbeat: fn(u32) -> i32, starved: fn(u32) -> u32) -> Option<u32> {
        let mut watch = Watch::new(10 * TICK, None);
        (0..100).find(|&tick| watch.has_run_out(heartbeat(tick), TICK, || starved(tick) * TICK))
    }

    #[test]
    fn patience_counts_from_the_last_beat() {
        assert_eq!(killed_at(|_| 0, |_| 0), Some(11));
        assert_eq!(killed_at(|tick| tick.min(30) as i32, |_| 0), Some(41));
        assert_eq!(killed_at(|tick| tick as i32 / 10, |_| 0), None);
    }

    #[test]
    fn waiting_for_a_core_is_excused_up_to_a_limit() {
        assert_eq!(killed_at(|_| 0, |tick| tick / 2), Some(21));
        assert_eq!(killed_at(|_| 0, |tick| tick), Some(51));
    }
}
