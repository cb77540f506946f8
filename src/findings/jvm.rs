//! What the JDK's exceptions say about a failure.

use super::Category;
use crate::catalog::Catalog;
use crate::runner::{Diagnosis, Frame};
use crate::testcase::Test;

/// The kind of bug that an exception shows. `is_crash` says that the code did not choose it.
pub(super) fn accident(diagnosis: &Diagnosis, is_crash: bool) -> Option<Category> {
    let name = diagnosis.exception.rsplit('.').next()?;
    let mut inside = diagnosis.frames.iter().take_while(|it| !it.on_class_path);
    if inside.any(|it| it.class.contains("$Testsmith")) {
        return None;
    }
    if name == "AssertionError" {
        return Some(Category::Assertion);
    }
    // Some other class may have refused its input on purpose, which is no bug either.
    if diagnosis.is_constructed || diagnosis.is_declared {
        return None;
    }
    Some(match name {
        "NumberFormatException" => Category::Conversion,
        _ if !is_crash => return None,
        "IllegalArgumentException" => return None,
        "NullPointerException" => Category::NullDereference,
        "NegativeArraySizeException" | "BufferUnderflowException" => Category::Bounds,
        _ if name.ends_with("IndexOutOfBoundsException") => Category::Bounds,
        "ArithmeticException" => Category::Arithmetic,
        "ClassCastException" | "ArrayStoreException" => Category::Cast,
        "NoSuchElementException" | "EmptyStackException" | "ConcurrentModificationException" => {
            Category::Iteration
        }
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
    fn only_an_exception_that_nobody_chose_shows_a_bug() {
        let null = thrown("java.lang.NullPointerException", &[("a.Ledger", "add")]);
        assert_eq!(accident(&null, true), Some(Category::NullDereference));
        assert_eq!(accident(&null, false), None);
        let checked = Diagnosis {
            is_constructed: true,
            ..null
        };
        assert_eq!(accident(&checked, true), None);
    }

    #[test]
    fn a_failed_assert_counts_although_the_code_throws_it() {
        let failed = Diagnosis {
            is_constructed: true,
            ..thrown("java.lang.AssertionError", &[("a.Ledger", "add")])
        };
        assert_eq!(accident(&failed, true), Some(Category::Assertion));
    }
}
