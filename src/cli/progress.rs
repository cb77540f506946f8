//! Progress bars with live coverage or, where there is no terminal, plain lines.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

use crate::generate::{Progress, SearchProgress};
use crate::java::names::simple_name;
use crate::report::{ClassReport, Note, summary};
use crate::search::{Budget, Search};

const LENGTH: u64 = 1000;
const REDRAW: Duration = Duration::from_millis(80);

/// With more classes than this, a line tells of each one's end, and none of its phases.
const FEW: usize = 3;

/// The progress of a whole run.
#[derive(Clone)]
pub(super) struct RunProgress {
    bars: MultiProgress,
    classes: usize,
    done: Arc<AtomicUsize>,
}

/// The progress of one thread.
pub(super) struct Bar {
    run_progress: RunProgress,
    bar: ProgressBar,
    drawn: Cell<Instant>,
}

impl RunProgress {
    pub fn new(classes: usize) -> Self {
        Self {
            bars: MultiProgress::new(),
            done: Arc::default(),
            classes,
        }
    }

    pub fn bar(&self) -> Bar {
        let style = ProgressStyle::with_template("{prefix} {bar:24} {wide_msg}")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::new(LENGTH)
            .with_style(style)
            .with_finish(ProgressFinish::AndClear);
        Bar {
            run_progress: self.clone(),
            bar: self.bars.add(bar),

            drawn: Cell::new(Instant::now()),
        }
    }
}

impl Progress for Bar {
    fn phase(&self, class: &str, phase: &str) {
        if self.bar.is_hidden() && self.run_progress.classes <= FEW {
            eprintln!("{class}: {phase}");
        }
        self.bar.set_prefix(simple_name(class).to_owned());
        self.bar.set_message(phase.to_owned());
    }

    fn finished(&self, report: &ClassReport) {
        let RunProgress {
            bars,
            classes,
            done,
        } = &self.run_progress;
        let done = done.fetch_add(1, Ordering::Relaxed) + 1;
        if *classes > FEW && !matches!(report.note, Some(Note::Unchanged | Note::Postponed)) {
            let line = summary::printable(vec![format!(
                "[{done}/{classes}] {}",
                summary::headline(report)
            )]);
            bars.suspend(|| eprint!("{line}"));
        }
    }

    fn searching(&self, search: &Search, budget: Budget) {
        if self.bar.is_hidden() || self.drawn.get().elapsed() < REDRAW {
            return;
        }
        self.drawn.set(Instant::now());
        let progress = SearchProgress::of(search, budget);
        self.bar
            .set_position((progress.spent * LENGTH as f64) as u64);
        self.bar.set_message(progress.to_string());
    }
}
