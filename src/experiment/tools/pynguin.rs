//! Pynguin, from its command line. It has no sandbox of its own, and runs in the experiment's.

use super::{Invocation, Outcome};
use crate::Result;
use crate::experiment::workspace::words;
use crate::paths::text;

pub(super) fn generate(invocation: &Invocation) -> Result<Outcome> {
    let subject = invocation.subject;
    let root = subject
        .class_path
        .iter()
        .find(|it| subject.home.0.starts_with(it));
    let mut task = invocation.task(words([
        &text(invocation.path),
        "--project-path",
        &root.map(|it| text(it)).unwrap_or_default(),
        "--module-name",
        &subject.class,
        "--output-path",
        "tests",
        "--maximum-search-time",
        &invocation.seconds().to_string(),
        "--seed",
        &invocation.seed.to_string(),
    ]));
    task.environment
        .push(("PYNGUIN_DANGER_AWARE".into(), "1".into()));
    let outcome = invocation.run(task)?;
    invocation.collect("tests").map(|()| outcome)
}
