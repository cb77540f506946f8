//! Kex in its concolic mode, through the `kex.py` in its home.

use super::{Invocation, Outcome};
use crate::experiment::workspace::words;
use crate::paths::{joined, text};
use crate::{Result, paths};

pub(super) fn generate(invocation: &Invocation) -> Result<Outcome> {
    let mut outcome = invocation.run(invocation.task(words([
        "python3",
        &text(&invocation.path.join("kex.py")),
        "--classpath",
        &joined(&invocation.subject.class_path),
        "--target",
        &invocation.subject.class,
        "--mode",
        "concolic",
        "--output",
        &text(&invocation.workspace.folder.join("out")),
        "--option",
        &format!("concolic:timeLimit:{}", invocation.seconds()),
        "--option",
        &format!("easy-random:seed:{}", invocation.seed),
        "--option",
        &format!("ksmt:seed:{}", invocation.seed),
    ])))?;
    invocation.collect("out/tests")?;
    // Its suites use the Mockito that it ships. What that needs in turn goes in `runtime`.
    let shipped = paths::entries(&invocation.path.join("runtime-deps/lib"));
    let is_needed = |name: &str| name.starts_with("mockito") && name.ends_with(".jar");
    outcome.claims.runtime = shipped
        .filter(|it| is_needed(&paths::file_name(it)))
        .collect();
    outcome.claims.runtime.sort();
    outcome.claims.branch_coverage = own_coverage(&invocation.logged());
    Ok(outcome)
}

/// It logs the class's figures first, and then each method's.
fn own_coverage(log: &str) -> Option<f64> {
    log.split_once("branches covered = ")?
        .1
        .split_once('%')?
        .0
        .replace(',', ".")
        .parse()
        .ok()
}
