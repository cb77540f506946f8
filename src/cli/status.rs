//! The exit status of a run. It is 0 only if the run did all that it was asked to.

use crate::findings::Severity;
use crate::report::{Note, Report};

pub(super) fn status(report: &Report, fail_on: Option<Severity>) -> u8 {
    let classes = || report.classes.iter();
    let has_failed = !report.errors.is_empty() || classes().any(|class| class.error.is_some());
    let is_unfinished = classes().any(|class| class.note == Some(Note::Postponed));
    if report.compared_with.is_some() {
        let has_blind_spot = !report.not_compared.is_empty()
            || !report.unread_resources.is_empty()
            || classes()
                .filter_map(|class| class.comparison.as_ref())
                .any(|comparison| !comparison.not_compared.is_empty());
        let differs = classes().any(|class| class.tests > 0);
        return match differs {
            _ if has_failed => 3,
            true => 1,
            false if is_unfinished || has_blind_spot => 3,
            false => 0,
        };
    }
    let is_alarming = classes()
        .flat_map(|class| &class.findings)
        .any(|finding| fail_on.is_some_and(|least| finding.severity >= least))
        || (fail_on == Some(Severity::Info) && classes().any(|it| it.null_argument_crashes > 0));
    (has_failed || is_unfinished || is_alarming || report.reached_no_class()).into()
}
