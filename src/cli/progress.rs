//! A progress bar with live coverage or, where there is no terminal, a line for each phase.

use std::cell::Cell;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::generate::Progress;
use crate::search::{Budget, Search};
use crate::subject::code::GoalKind;

const LENGTH: u64 = 1000;
const REDRAW: Duration = Duration::from_millis(80);

pub(super) struct Bar {
    bar: ProgressBar,
    started: Cell<Instant>,
    drawn: Cell<Instant>,
}

impl Bar {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{prefix} {bar:24} {wide_msg}")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::new(LENGTH)
            .with_style(style)
            .with_finish(ProgressFinish::AndClear);
        Self {
            bar,
            started: Cell::new(Instant::now()),
            drawn: Cell::new(Instant::now()),
        }
    }
}

impl Progress for Bar {
    fn phase(&self, class: &str, phase: &str) {
        self.started.set(Instant::now());
        if self.bar.is_hidden() {
            eprintln!("{class}: {phase}");
        }
        self.bar
            .set_prefix(class.rsplit('.').next().unwrap_or(class).to_owned());
        self.bar.set_message(phase.to_owned());
    }

    fn searching(&self, search: &Search, budget: Budget) {
        if self.bar.is_hidden() || self.drawn.get().elapsed() < REDRAW {
            return;
        }
        self.drawn.set(Instant::now());
        let done = match (budget, budget.time()) {
            (Budget::Evaluations(limit), _) => search.evaluations as f64 / limit.max(1) as f64,
            (_, time) => self
                .started
                .get()
                .elapsed()
                .div_duration_f64(time.unwrap_or(Duration::MAX)),
        };
        let total = search
            .problem
            .code
            .goals
            .iter()
            .filter(|goal| goal.kind == GoalKind::Branch)
            .count();
        self.bar
            .set_position((done.min(1.0) * LENGTH as f64) as u64);
        self.bar.set_message(format!(
            "{}/{total} branches, {} tests tried",
            search.archive.covered_branches(),
            search.evaluations
        ));
    }
}
