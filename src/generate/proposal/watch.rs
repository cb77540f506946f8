//! How far a run has come, for another thread to show. That thread may also stop it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use parking_lot::Mutex;
use serde::Serialize;

use crate::generate::Progress;
use crate::report::ClassReport;
use crate::search::{Budget, Search};
use crate::subject::code::GoalKind;

/// How much of a class's time is taken to be its search.
const SEARCH_SHARE: f64 = 0.8;

#[derive(Default)]
pub(crate) struct Watch {
    /// Ends the search. The best tests so far are still checked and proposed.
    pub is_stopped: AtomicBool,
    board: Mutex<Board>,
}

#[derive(Default)]
struct Board {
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

pub(super) struct Lane {
    watch: Arc<Watch>,
    class: RefCell<String>,
}

impl Watch {
    pub(super) fn begin(&self, classes: usize) {
        *self.board.lock() = Board {
            classes: Some(classes),
            ..Board::default()
        };
    }

    pub(super) fn lane(self: &Arc<Self>) -> Lane {
        Lane {
            watch: self.clone(),
            class: RefCell::default(),
        }
    }

    pub fn standing(&self) -> Standing {
        let board = self.board.lock();
        let simple = |class: &str| class.rsplit('.').next().unwrap_or_default().to_owned();
        let count = board.classes.filter(|&it| it > 1);
        let count = count.map(|all| format!("{} of {all} classes done", board.done));
        let busy = board
            .busy
            .iter()
            .map(|(class, it)| format!("{}: {}", simple(class), it.0));
        let parts: Vec<_> = count.into_iter().chain(busy).collect();
        let done =
            board.done as f64 + SEARCH_SHARE * board.busy.values().map(|it| it.1).sum::<f64>();
        Standing {
            percent: (100.0 * done / board.classes.unwrap_or(1).max(1) as f64).min(100.0) as u8,
            text: match board.classes {
                None => "Building the project".into(),
                _ if !parts.is_empty() => parts.join(" · "),
                _ if board.done == 0 => "Starting".into(),
                _ => "Finishing".into(),
            },
        }
    }
}

impl Progress for Lane {
    fn phase(&self, class: &str, phase: &str) {
        self.class.replace(class.into());
        self.watch
            .board
            .lock()
            .busy
            .entry(class.into())
            .or_default()
            .0 = phase.into();
    }

    fn searching(&self, search: &Search, budget: Budget) {
        let spent = match (budget, budget.time()) {
            (Budget::Evaluations(limit), _) => search.evaluations() as f64 / limit.max(1) as f64,
            (_, time) => time.map_or(0.0, |it| search.seconds() / it.as_secs_f64()),
        };
        let goals = search.problem.code.goals.iter();
        let text = format!(
            "{}/{} branches, {} tests tried",
            search.archive.covered_branches(),
            goals.filter(|it| it.kind == GoalKind::Branch).count(),
            search.evaluations()
        );
        let class = self.class.borrow().clone();
        self.watch
            .board
            .lock()
            .busy
            .insert(class, (text, spent.min(1.0)));
    }

    fn finished(&self, report: &ClassReport) {
        let mut board = self.watch.board.lock();
        board.busy.remove(&report.class);
        board.done += 1;
    }
}

impl Drop for Lane {
    fn drop(&mut self) {
        self.watch.board.lock().busy.remove(&*self.class.borrow());
    }
}
