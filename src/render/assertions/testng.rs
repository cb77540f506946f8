//! The table for TestNG's own assertions. It lists only where they differ from JUnit's.

use super::junit::{assert_throws, common, does_not_throw, examine_thrown};
use super::{Check, Claim};
use crate::render::Framework::TestNg;
use crate::render::tree::{Expr, Helper, Name, Stmt, Type};

pub(super) fn table(mut check: Check) -> Vec<Stmt> {
    check.claim = match check.claim {
        // Before TestNG 7 there is no overload for a primitive and its box.
        Claim::EqualBoxed(expected, class) => {
            Claim::Equal(Expr::Type(class).call("valueOf", [expected]))
        }
        // The overload for collections compares in order, and in TestNG 7.5 so does that for sets.
        Claim::Equal(expected) if is_unordered(&expected) => {
            check.actual = check.actual.cast(Type::named("java.lang.Object"));
            Claim::Equal(expected)
        }
        // `assertThrows` gives nothing back.
        Claim::Throws(thrown) if thrown.is_cause || thrown.is_exact || thrown.message.is_some() => {
            let name = Name::of_static(TestNg.assertions(), "expectThrows");
            return examine_thrown(TestNg, assert_throws(name, &thrown, check.actual), thrown);
        }
        Claim::DoesNotThrow => {
            return does_not_throw(Helper::AssertDoesNotThrow.into(), check.actual);
        }
        claim => claim,
    };
    common(TestNg, check)
}

fn is_unordered(expected: &Expr) -> bool {
    matches!(expected, Expr::Call(call) if call.target == Some(Expr::class("java.util.Set")))
}
