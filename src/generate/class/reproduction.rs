//! Runs the reproducers of the most severe findings as a person would: compiled, under JUnit, and
//! on the original classes.

use crate::Result;
use crate::check::Attempt;
use crate::findings::{Category, Finding, Severity};
use crate::generate::backend::Backend;
use crate::generate::state::ClassState;
use crate::render::Style;

const MAX_TRIED: usize = 10;
/// Each costs seconds, and a worker.
const MAX_HANGS: usize = 2;

/// Drops the findings whose reproducers pass. One stays high only if it fails as it did before.
pub(super) fn confirm(
    findings: Vec<Finding>,
    backend: &dyn Backend,
    class: &ClassState,
    style: &Style,
) -> Result<Vec<Finding>> {
    let (mut kept, mut tried, mut hangs) = (Vec::new(), 0, 0);
    for mut finding in findings {
        if finding.severity == Severity::High {
            let is_hang = finding.cause.kind == Category::Hang;
            let mut attempt = Attempt::NotRun;
            if tried < MAX_TRIED && !(is_hang && hangs == MAX_HANGS) {
                let (subject, problem) = (class.subject.clone(), class.problem.clone());
                let scenarios = vec![finding.reproducer.clone()];
                let mut draft = backend.draft(subject, problem, scenarios, style)?;
                attempt = backend.checker()?.attempt(&mut draft)?;
                tried += 1;
                hangs += usize::from(is_hang);
            }
            match attempt {
                Attempt::Passed => continue,
                Attempt::Hung if is_hang => {}
                Attempt::Failed(message) if message.contains(finding.symptom()) => {}
                _ => finding.severity = Severity::Medium,
            }
        }
        kept.push(finding);
    }
    Ok(kept)
}
