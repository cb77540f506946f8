//! Assertions as values, and the tables that write them for each library.
//!
//! To add a library, write its [`Table`] in a file beside `assertj.rs`, and add it to
//! [`Assertions`](super::Assertions) and to [`table`].

mod assertj;
mod choice;
pub(super) mod junit;
mod testng;
mod tolerance;

pub(super) use choice::{of_outcome, of_value};

use super::tree::{Expr, Stmt, Type};
use super::{Assertions, Framework, Style};

/// The statements with which one library makes a check.
pub(super) type Table = fn(Check) -> Vec<Stmt>;

/// A claim about a value, in no library's terms.
#[derive(Clone)]
pub(super) struct Check {
    /// For a claim about exceptions, a lambda that makes the call.
    pub actual: Expr,
    /// The compiler refuses to use `actual` without a check for null.
    pub is_nullable: bool,
    pub claim: Claim,
}

/// An `Expr` is the expected value unless its variant says otherwise.
#[derive(Clone)]
pub(super) enum Claim {
    Null,
    NotNull,
    True,
    False,
    Same(Expr),
    Equal(Expr),
    /// The actual value is boxed in this class, and the expected one is a primitive.
    EqualBoxed(Expr, Type),
    EqualFloat(Expr, Tolerance),
    EqualArray(Expr),
    EqualFloatArray(Expr, Tolerance),
    /// A list of a known element type. The expected value comes both whole and in its elements.
    Elements {
        list: Expr,
        elements: Vec<Expr>,
    },
    /// `read` reads the size of the actual value.
    Size {
        expected: usize,
        read: Expr,
    },
    Ends {
        start: Option<Expr>,
        end: Option<Expr>,
    },
    Throws(Thrown),
    DoesNotThrow,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Tolerance {
    /// None is needed. This is the zero of the value's type.
    Zero(Expr),
    Within(Expr),
}

#[derive(Clone)]
pub(super) struct Thrown {
    pub class: Type,
    /// A subclass is to fail the test.
    pub is_exact: bool,
    pub message: Option<Expr>,
    /// It is the cause of what is thrown, since MockMvc wraps a handler's exceptions.
    pub is_cause: bool,
}

pub(super) fn table(library: Assertions, style: &Style) -> Table {
    match (library, style.framework) {
        (Assertions::Assertj, _) => assertj::table,
        (Assertions::Junit, Framework::Junit5) => junit::five,
        (Assertions::Junit, Framework::Junit4) if style.is_before_4_13 => junit::before_4_13,
        (Assertions::Junit, Framework::Junit4) => junit::four,
        (Assertions::Junit, Framework::TestNg) => testng::table,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::java::PRINTER;

    fn written(table: Table, claim: &Claim) -> String {
        let check = Check {
            actual: Expr::variable("x"),
            is_nullable: false,
            claim: claim.clone(),
        };
        PRINTER.text_of(&table(check))
    }

    #[test]
    fn each_library_has_its_own_words_for_a_claim() {
        let number = Expr::literal;
        let size = Claim::Size {
            expected: 0,
            read: Expr::variable("x").call("size", []),
        };
        for (claim, five, four, assertj) in [
            (
                Claim::Null,
                "assertNull(x);",
                "assertNull(x);",
                "assertThat(x).isNull();",
            ),
            (
                size,
                "assertEquals(0, x.size());",
                "assertEquals(0, x.size());",
                "assertThat(x).isEmpty();",
            ),
            (
                Claim::EqualBoxed(number("1"), Type::named("java.lang.Integer")),
                "assertEquals(1, x);",
                "assertEquals(Integer.valueOf(1), x);",
                "assertThat(x).isEqualTo(1);",
            ),
            (
                Claim::EqualFloat(number("0.5"), Tolerance::Zero(number("0.0"))),
                "assertEquals(0.5, x);",
                "assertEquals(0.5, x, 0.0);",
                "assertThat(x).isEqualTo(0.5);",
            ),
            (
                Claim::EqualFloat(number("0.5"), Tolerance::Within(number("1e-9"))),
                "assertEquals(0.5, x, 1e-9);",
                "assertEquals(0.5, x, 1e-9);",
                "assertThat(x).isCloseTo(0.5, within(1e-9));",
            ),
            (
                Claim::Ends {
                    start: Some(number("a")),
                    end: Some(number("z")),
                },
                "assertTrue(x.startsWith(a));\nassertTrue(x.endsWith(z));",
                "assertTrue(x.startsWith(a));\nassertTrue(x.endsWith(z));",
                "assertThat(x).startsWith(a).endsWith(z);",
            ),
        ] {
            assert_eq!(written(junit::five, &claim), five);
            assert_eq!(written(junit::four, &claim), four);
            assert_eq!(written(assertj::table, &claim), assertj);
        }
    }

    #[test]
    fn testng_takes_the_actual_value_first_and_compares_sets_as_objects() {
        let [one, two] = [1, 2].map(Expr::literal);
        let thrown = |message| Thrown {
            class: Type::named("java.lang.Error"),
            is_exact: false,
            is_cause: false,
            message,
        };
        let set = Expr::class("java.util.Set").call("of", [one.clone(), two.clone()]);
        for (claim, text) in [
            (Claim::Equal(one.clone()), "assertEquals(x, 1);"),
            (Claim::EqualArray(one.clone()), "assertEquals(x, 1);"),
            (
                Claim::EqualFloat(one.clone(), Tolerance::Within(two)),
                "assertEquals(x, 1, 2);",
            ),
            (Claim::Equal(set), "assertEquals((Object) x, Set.of(1, 2));"),
            (Claim::Throws(thrown(None)), "assertThrows(Error.class, x);"),
            (
                Claim::Throws(thrown(Some(one))),
                "Error thrown = expectThrows(Error.class, x);\n\nassertEquals(thrown.getMessage(), 1);",
            ),
        ] {
            assert_eq!(written(testng::table, &claim), text);
        }
    }

    #[test]
    fn a_message_is_checked_where_the_library_gives_the_exception() {
        let claim = Claim::Throws(Thrown {
            class: Type::named("java.lang.Error"),
            is_exact: false,
            is_cause: false,
            message: Some(Expr::literal("\"no\"")),
        });

        assert_eq!(
            written(junit::five, &claim),
            "Error thrown = assertThrows(Error.class, x);\n\nassertEquals(\"no\", thrown.getMessage());"
        );
        assert_eq!(
            written(junit::before_4_13, &claim),
            "assertThrows(Error.class, x);"
        );
        assert_eq!(
            written(assertj::table, &claim),
            "assertThatThrownBy(x)\n        .isInstanceOf(Error.class)\n        .hasMessage(\"no\");"
        );
    }
}
