//! Tells an accidental exception from a deliberate one by its class and its stack, and gives it a
//! severity. This is the part of `findings` that knows the JDK's exceptions.

use super::contracts::equals_throws;
use super::{Category, Cause, Severity};
use crate::catalog::{Catalog, OperationId};
use crate::goals::is_artefact;
use crate::runner::{Diagnosis, Outcome, Trace, Value};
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
    let kind = match &trace.outcome {
        Outcome::Threw { .. } => accident(diagnosis)?,
        Outcome::Refused(action) if action.starts_with("exits") => Category::Exit,
        _ => return None,
    };
    let frames = &diagnosis.frames;
    let place = frames.iter().find(|it| it.on_class_path)?.clone();
    if !frames.iter().any(|it| subject.contains(&it.class)) {
        return None;
    }
    let test = test.prefix(trace.completed + 1);
    if let Some(law) = equals_throws(&test, kind, &frames[0], catalog) {
        let cause = Cause {
            kind: Category::Contract,
            place,
            law,
        };
        return Some((cause, Severity::High.min(max_severity(&test, catalog))));
    }
    let severity = match kind {
        Category::NullDereference | Category::Assertion if passes_null(&test, trace, catalog) => {
            Severity::Info
        }
        Category::NullDereference | Category::Assertion => Severity::High,
        Category::Conversion | Category::Exception => Severity::Low,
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
        operation.is_stub() || operation.is_internal || !operation.is_public
    };
    if test.operations().any(is_unusual) {
        Severity::Low
    } else {
        Severity::High
    }
}

fn accident(diagnosis: &Diagnosis) -> Option<Category> {
    let name = diagnosis.exception.rsplit('.').next()?;
    let mut inside = diagnosis.frames.iter().take_while(|it| !it.on_class_path);
    if inside.clone().any(|it| it.class.contains("$Testsmith")) {
        return None;
    }
    if name == "AssertionError" {
        return Some(Category::Assertion);
    }
    // The code asked the JDK to check: `Objects.requireNonNull`, `Math.addExact` and the like.
    let is_asked = inside.by_ref().last().is_some_and(|frame| {
        frame.class == "java.util.Objects"
            || frame.method.ends_with("Exact")
            || frame.method == "orElseThrow"
    });
    if diagnosis.is_constructed || diagnosis.is_declared || is_asked {
        return None;
    }
    Some(match name {
        "NullPointerException" => Category::NullDereference,
        "NegativeArraySizeException" | "BufferUnderflowException" => Category::Bounds,
        _ if name.ends_with("IndexOutOfBoundsException") => Category::Bounds,
        "ArithmeticException" => Category::Arithmetic,
        "ClassCastException" | "ArrayStoreException" => Category::Cast,
        "NoSuchElementException" | "EmptyStackException" | "ConcurrentModificationException" => {
            Category::Iteration
        }
        "NumberFormatException" => Category::Conversion,
        // The JDK's own argument checks are as deliberate as the subject's.
        "IllegalArgumentException" => return None,
        _ if diagnosis.frames.first()?.on_class_path => return None,
        _ => Category::Exception,
    })
}

/// Whether a test passes null as an argument, or as a stub's answer.
fn passes_null(test: &Test, trace: &Trace, catalog: &Catalog) -> bool {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runner::Frame;

    fn thrown(exception: &str, frames: &[(&str, &str)]) -> Diagnosis {
        let frame = |&(class, method): &(&str, &str)| Frame {
            class: class.into(),
            method: method.into(),
            on_class_path: !class.starts_with("java."),
            ..Frame::default()
        };
        Diagnosis {
            exception: exception.into(),
            frames: frames.iter().map(frame).collect(),
            ..Diagnosis::default()
        }
    }

    #[test]
    fn a_null_dereference_is_an_accident_unless_the_code_checked_for_it() {
        let (null, own) = ("java.lang.NullPointerException", ("a.Ledger", "add"));
        assert_eq!(
            accident(&thrown(null, &[own])),
            Some(Category::NullDereference)
        );
        let check = ("java.util.Objects", "requireNonNull");
        assert_eq!(accident(&thrown(null, &[check, own])), None);
        assert_eq!(
            accident(&thrown(null, &[check, ("java.util.TreeMap", "get"), own])),
            Some(Category::NullDereference)
        );
        assert_eq!(
            accident(&Diagnosis {
                is_constructed: true,
                ..thrown(null, &[own])
            }),
            None
        );
    }

    #[test]
    fn a_failed_assert_counts_although_the_code_throws_it() {
        let failed = thrown("java.lang.AssertionError", &[("a.Ledger", "add")]);
        assert_eq!(
            accident(&Diagnosis {
                is_constructed: true,
                ..failed
            }),
            Some(Category::Assertion)
        );
    }
}
