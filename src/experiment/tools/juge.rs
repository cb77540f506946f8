//! Any tool that speaks JUGE's `runtool` protocol. Here we are the harness.

use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::Child;

use super::{Invocation, Outcome};
use crate::Result;
use crate::experiment::record::Claims;
use crate::experiment::supervise::Ending;
use crate::experiment::workspace::{self};
use crate::paths::text;

pub(super) fn generate(invocation: &Invocation) -> Result<Outcome> {
    let folder = &invocation.workspace.folder;
    ["temp/data", "temp/testcases", "src", "bin"]
        .iter()
        .try_for_each(|it| workspace::make(&folder.join(it)))?;
    // The protocol expects a folder of classes, but the subject may be in a jar.
    let classes = match &invocation.subject.home.0 {
        home if home.is_dir() => home.clone(),
        jar => crate::project::extract(jar, &folder.join("bin"), |_| true)
            .map(|()| folder.join("bin"))?,
    };
    let mut task = invocation.task(vec![text(invocation.path)]);
    // The protocol has no seed, so the seed goes in the environment.
    task.environment
        .push(("TESTSMITH_SEED".into(), invocation.seed.to_string()));
    let mut running = task.start(&invocation.log(), true)?;
    let answer = run_protocol(invocation, classes, &mut running.child);
    running.finish_early();
    let mut usage = running.wait()?;
    usage.ending = match (&answer, usage.ending) {
        (Ok(_), _) => Ending::Finished,
        (Err(error), Ending::Finished) => Ending::Failed(error.to_string()),
        (Err(_), ending) => ending,
    };
    invocation.collect("temp/testcases")?;
    let runtime = answer
        .unwrap_or_default()
        .into_iter()
        .map(|it| folder.join(it))
        .collect();
    Ok(Outcome {
        command: task.words,
        usage,
        version: None,
        claims: Claims {
            runtime,
            ..Claims::default()
        },
    })
}

/// Speaks the protocol with the tool, and returns what the tool adds to the class path.
fn run_protocol(
    invocation: &Invocation,
    classes: PathBuf,
    child: &mut Child,
) -> io::Result<Vec<PathBuf>> {
    let (Some(input), Some(output)) = (&mut child.stdin, &mut child.stdout) else {
        return Err(io::ErrorKind::BrokenPipe.into());
    };
    let mut lines = BufReader::new(output).lines();
    let mut next = || {
        lines
            .next()
            .unwrap_or_else(|| Err(io::Error::other("ended before it said READY")))
            .map(|it| it.trim().to_owned())
    };
    let unexpected = |line: &str| {
        io::Error::other(format!(
            "broke the protocol with `{}`",
            line.chars().take(80).collect::<String>()
        ))
    };
    let (subject, sources) = (invocation.subject, invocation.workspace.folder.join("src"));
    let entries: String = subject
        .class_path
        .iter()
        .map(|it| text(it) + "\n")
        .collect();
    write!(
        input,
        "BENCHMARK\n{}\n{}\n{}\n{entries}1\n",
        subject.sources.as_ref().unwrap_or(&sources).display(),
        classes.display(),
        subject.class_path.len()
    )?;
    let (mut line, mut runtime) = (next()?, Vec::new());
    if line == "CLASSPATH" {
        line = next()?;
        for _ in 0..line.parse::<u16>().map_err(|_| unexpected(&line))? {
            runtime.push(next()?.into());
        }
        line = next()?;
    }
    if line == "READY" {
        write!(input, "{}\n{}\n", invocation.seconds(), subject.class)?;
        line = next()?;
    }
    if line == "READY" {
        Ok(runtime)
    } else {
        Err(unexpected(&line))
    }
}
