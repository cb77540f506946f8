//! Says whether a failing test shows a likely bug, and how severe it is. Each language has a file
//! that tells its accidental exceptions from deliberate ones.

use super::{Category, Cause, Severity, jvm, python};
use crate::catalog::{Catalog, OperationId};
use crate::goals::is_artefact;
use crate::runner::{NullSource, Outcome, Trace, Value};
use crate::source::Language;
use crate::subject::Subject;
use crate::testcase::{Input, Test};

/// What a test that was observed and diagnosed shows, if it shows a likely bug.
pub(super) fn classify(
    test: &Test,
    trace: &Trace,
    subject: &Subject,
    catalog: &Catalog,
) -> Option<(Cause, Severity)> {
    let diagnosis = trace
        .diagnosis
        .as_deref()
        .filter(|_| !is_artefact(trace, catalog))?;
    let accident = match subject.language {
        Language::Java | Language::Kotlin => jvm::accident,
        Language::Python => python::accident,
    };
    let kind = match &trace.outcome {
        Outcome::Threw { .. } => accident(diagnosis, trace.crashed())?,
        Outcome::Refused(action) if action.starts_with("exits") => Category::Exit,
        _ => return None,
    };
    let frames = &diagnosis.frames;
    let place = frames.iter().find(|it| it.on_class_path)?.clone();
    if !frames.iter().any(|it| subject.contains(&it.class)) {
        return None;
    }
    let test = test.prefix(trace.completed + 1);
    let is_unfilled = diagnosis.null_source == NullSource::Unfilled;
    if let Some(law) = jvm::equals_throws(&test, kind, &frames[0], catalog).filter(|_| !is_unfilled)
    {
        let cause = Cause {
            kind: Category::Contract,
            place,
            law,
        };
        return Some((cause, max_severity(&test, catalog)));
    }
    let has_document = || {
        test.statements
            .iter()
            .any(|it| it.document(catalog).is_some())
    };
    let severity = match kind {
        Category::NullDereference | Category::Assertion if passes_null(&test, trace, catalog) => {
            Severity::Info
        }
        Category::Conversion | Category::Exception => Severity::Low,
        _ if is_unfilled || !place.in_project => Severity::Low,
        // With a document, the null may stand for a key that it lacks.
        Category::NullDereference
            if diagnosis.null_source == NullSource::Own && !has_document() =>
        {
            Severity::High
        }
        Category::Assertion | Category::Name => Severity::High,
        _ => Severity::Medium,
    };
    // A mock may have given an answer that the real thing never would.
    let finals = trace.observation.iter().flat_map(|it| &it.finals);
    let asked_mock = finals
        .into_iter()
        .any(|it| matches!(it, Value::Journal(calls) if !calls.is_empty()));
    let severity = if asked_mock {
        severity.min(Severity::Low)
    } else {
        severity
    };
    Some((
        Cause {
            kind,
            place,
            law: "",
        },
        severity.min(max_severity(&test, catalog)),
    ))
}

/// The highest severity that a test's failure can have. It is lower if the test does what real
/// callers cannot or would not do.
pub(super) fn max_severity(test: &Test, catalog: &Catalog) -> Severity {
    let is_unusual = |id: OperationId| {
        let operation = &catalog[id];
        // Without annotations, nothing says that the function was meant for such an argument.
        let is_guess = operation.python.as_ref().is_some_and(|it| !it.is_typed);
        is_guess || operation.is_stub() || operation.is_internal || !operation.is_public
    };
    if test.operations().any(is_unusual) {
        Severity::Low
    } else {
        Severity::High
    }
}

/// Whether a test passes null as an argument, or as a stub's answer.
pub(super) fn passes_null(test: &Test, trace: &Trace, catalog: &Catalog) -> bool {
    let results = trace
        .observation
        .as_deref()
        .map_or(&[][..], |it| &it.results);
    test.statements.iter().any(|statement| {
        statement
            .inputs()
            .iter()
            .enumerate()
            .any(|(slot, input)| match *input {
                Input::Value(at) => matches!(results.get(usize::from(at)), Some((_, Value::Null))),
                Input::Default => statement
                    .operation()
                    .and_then(|id| catalog[id].scripted_method_at(slot))
                    .is_some_and(|it| it.is_abstract && catalog[it.result].java.is_reference()),
                _ => false,
            })
    })
}
