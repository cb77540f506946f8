//! How far a run has come, for another thread to show. That thread may also stop it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use parking_lot::Mutex;
use serde::Serialize;

use crate::generate::{Progress, SearchProgress};
use crate::java::names::simple_name;
use crate::report::ClassReport;
use crate::search::{Budget, Search};

/// How much of a class's time is taken to be its search.
const SEARCH_SHARE: f64 = 0.8;

#[derive(Default)]
pub(crate) struct Watch {
    /// Ends the search. The best tests so far are still checked and proposed.
    pub is_stopped: AtomicBool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// None while the project is built.
    classes: Option<usize>,
    done: usize,
    /// For each class in hand: what is going on, and how much of its budget is spent.
    busy: BTreeMap<String, (String, f64)>,
}

#[derive(Clone, PartialEq, Serialize)]
pub(crate) struct Standing {
    pub percent: u8,
    pub text: String,
}

pub(super) struct ThreadProgress {
    watch: Arc<Watch>,
    class: RefCell<String>,
}

impl Watch {
    pub(super) fn begin(&self, classes: usize) {
        *self.state.lock() = State {
            classes: Some(classes),
            ..State::default()
        };
    }

    pub(super) fn for_thread(self: &Arc<Self>) -> ThreadProgress {
        ThreadProgress {
            watch: self.clone(),
            class: RefCell::default(),
        }
    }

    pub fn standing(&self) -> Standing {
        let state = self.state.lock();

        let count = state.classes.filter(|&it| it > 1);
        let count = count.map(|all| format!("{} of {all} classes done", state.done));
        let busy = state
            .busy
            .iter()
            .map(|(class, it)| format!("{}: {}", simple_name(class), it.0));
        let parts: Vec<_> = count.into_iter().chain(busy).collect();
        let done =
            state.done as f64 + SEARCH_SHARE * state.busy.values().map(|it| it.1).sum::<f64>();
        Standing {
            percent: (100.0 * done / state.classes.unwrap_or(1).max(1) as f64).min(100.0) as u8,
            text: match state.classes {
                None => "Building the project".into(),
                _ if !parts.is_empty() => parts.join(" · "),
                _ if state.done == 0 => "Starting".into(),
                _ => "Finishing".into(),
            },
        }
    }
}

impl Progress for ThreadProgress {
    fn phase(&self, class: &str, phase: &str) {
        self.class.replace(class.into());
        self.watch
            .state
            .lock()
            .busy
            .entry(class.into())
            .or_default()
            .0 = phase.into();
    }

    fn searching(&self, search: &Search, budget: Budget) {
        let progress = SearchProgress::of(search, budget);
        let (class, status) = (
            self.class.borrow().clone(),
            (progress.to_string(), progress.spent),
        );
        self.watch.state.lock().busy.insert(class, status);
    }

    fn finished(&self, report: &ClassReport) {
        let mut state = self.watch.state.lock();
        state.busy.remove(&report.class);
        state.done += 1;
    }
}

impl Drop for ThreadProgress {
    fn drop(&mut self) {
        self.watch.state.lock().busy.remove(&*self.class.borrow());
    }
}
