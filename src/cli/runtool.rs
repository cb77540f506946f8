//! `testsmith runtool`: the tool's side of JUGE's protocol, one item a line.

use std::io::BufRead;
use std::time::Duration;

use super::args::Runtool;
use crate::plan::{Against, Options, plan};
use crate::render::Framework;
use crate::report::summary;
use crate::{Error, Result};

struct Harness<Input>(std::io::Lines<Input>);

impl<Input: BufRead> Harness<Input> {
    fn line(&mut self, what: &str) -> Result<String> {
        let line = self
            .0
            .next()
            .and_then(|it| it.ok())
            .ok_or_else(|| Error::Usage(format!("the harness ended before it sent {what}")))?;
        Ok(line.trim().trim_start_matches('\u{feff}').into())
    }

    fn count(&mut self, what: &str) -> Result<usize> {
        let line = self.line(what)?;
        line.parse()
            .map_err(|_| Error::Usage(format!("the harness sent `{line}` for {what}")))
    }
}

pub(super) fn serve(options: &Runtool) -> Result<()> {
    let mut harness = Harness(std::io::stdin().lock().lines());
    if harness.line("BENCHMARK")? != "BENCHMARK" {
        return Err(Error::Usage(
            "expected BENCHMARK\n  this command is for JUGE's harness to start".into(),
        ));
    }
    harness.line("the source folder")?;
    let mut class_path = harness.line("the class folder")?;
    for _ in 0..harness.count("the length of the class path")? {
        class_path += &format!("\n{}", harness.line("a class path entry")?);
    }
    let classes = harness.count("the number of classes")?;
    super::print("READY\n");
    let mut flags = Options {
        classpath: Some(class_path),
        out: Some("temp/testcases".into()),
        report: Some("temp/data/report.json".into()),
        framework: Some(Framework::Junit4),
        is_before_4_13: true,
        seed: options
            .seed
            .or_else(|| std::env::var("TESTSMITH_SEED").ok()?.parse().ok()),
        jobs: options.jobs,
        config: options.config.clone(),
        ..Options::default()
    };
    for _ in 0..classes {
        // The harness sends one budget in all, though its documentation has one for each class.
        let mut class = harness.line("a class")?;
        if let Ok(seconds) = class.parse::<u32>() {
            flags.budget = Some(search_time(seconds.into()));
            class = harness.line("a class")?;
        }
        flags.classes = vec![class];
        match plan(&flags, Against::Nothing).and_then(super::carry_out) {
            Ok(report) => report
                .classes
                .iter()
                .for_each(|it| eprint!("{}", summary::printable(vec![summary::headline(it)]))),
            Err(error) => eprintln!("error: {error}"),
        }
        super::print("READY\n");
    }
    Ok(())
}

/// The harness counts all of our time, so some is kept for minimising and checking.
fn search_time(budget: f64) -> Duration {
    Duration::from_secs_f64((budget - (8.0 + 0.1 * budget).min(0.6 * budget)).max(0.1))
}
