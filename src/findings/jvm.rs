//! What the JDK's exceptions say about a failure.

use super::Category;
use crate::catalog::Catalog;
use crate::runner::{Diagnosis, Frame};
use crate::testcase::Test;

/// The kind of an exception that the code did not mean to throw.
pub(super) fn accident(diagnosis: &Diagnosis) -> Option<Category> {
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

/// `equals` must answer, even for null and for an object of another class.
pub(super) fn equals_throws(
    test: &Test,
    kind: Category,
    place: &Frame,
    catalog: &Catalog,
) -> Option<&'static str> {
    let call = test.statements.last()?;
    let argument = &test.statements[call.uses().nth(1)?];
    let is_equals = place.method == "equals"
        && catalog.members[catalog[call.operation()?].member].descriptor == "(Ljava/lang/Object;)Z";
    match kind {
        Category::NullDereference if is_equals && argument.is_null() => Some("a crash on null"),
        Category::Cast if is_equals => Some("a crash on another class"),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
