//! The table for AssertJ.

use super::{Check, Claim, Tolerance};
use crate::render::tree::{Expr, Name, Stmt};

pub(super) fn table(Check { actual, claim, .. }: Check) -> Vec<Stmt> {
    let that = call("assertThat", actual.clone());
    vec![Stmt::Expr(match claim {
        Claim::Null => that.call("isNull", []),
        Claim::NotNull => that.call("isNotNull", []),
        Claim::True => that.call("isTrue", []),
        Claim::False => that.call("isFalse", []),
        Claim::Same(expected) => that.call("isSameAs", [expected]),
        Claim::Equal(expected) | Claim::EqualFloat(expected, _) if is_nan(&expected) => {
            that.call("isNaN", [])
        }
        Claim::EqualFloat(expected, Tolerance::Within(delta)) => {
            that.call("isCloseTo", [expected, call("within", delta)])
        }
        Claim::EqualFloatArray(expected, Tolerance::Within(delta)) => {
            that.call("containsExactly", [expected, call("within", delta)])
        }
        Claim::Equal(expected)
        | Claim::EqualBoxed(expected, _)
        | Claim::EqualFloat(expected, Tolerance::Zero(_))
        | Claim::EqualArray(expected)
        | Claim::EqualFloatArray(expected, Tolerance::Zero(_)) => {
            that.call("isEqualTo", [expected])
        }
        Claim::Elements { elements, .. } if elements.is_empty() => that.call("isEmpty", []),
        Claim::Elements { elements, .. } => that.call("containsExactly", elements),
        Claim::Size { expected: 0, .. } => that.call("isEmpty", []),
        Claim::Size { expected, .. } => that.call("hasSize", [Expr::literal(expected)]),
        Claim::Ends { start, end } => {
            let that = start
                .into_iter()
                .fold(that, |that, it| that.call("startsWith", [it]));
            end.into_iter()
                .fold(that, |that, it| that.call("endsWith", [it]))
        }
        Claim::Throws(thrown) if thrown.is_cause => {
            let that = call("assertThatThrownBy", actual)
                .call_below("hasCauseInstanceOf", [Expr::ClassLiteral(thrown.class)]);
            thrown.message.into_iter().fold(that, |that, message| {
                that.call_below("hasMessageContaining", [message])
            })
        }
        Claim::Throws(thrown) => {
            let is_instance = if thrown.is_exact {
                "isExactlyInstanceOf"
            } else {
                "isInstanceOf"
            };
            let that = call("assertThatThrownBy", actual)
                .call_below(is_instance, [Expr::ClassLiteral(thrown.class)]);
            thrown
                .message
                .into_iter()
                .fold(that, |that, it| that.call_below("hasMessage", [it]))
        }
        Claim::DoesNotThrow => call("assertThatCode", actual).call("doesNotThrowAnyException", []),
    })]
}

fn call(method: &str, argument: Expr) -> Expr {
    Expr::function(
        Name::of_static("org.assertj.core.api.Assertions", method),
        [argument],
    )
}

fn is_nan(value: &Expr) -> bool {
    matches!(value, Expr::Field(_, Name::Plain(name)) if name == "NaN")
}
