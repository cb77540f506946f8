//! The table for JUnit 5 in Kotlin, which has functions of its own for exceptions.

use crate::render::assertions::{self, Check, Claim, Table, junit};
use crate::render::tree::{Call, Name, Stmt, Symbol};
use crate::render::{Assertions, Framework, Style};

/// Tests in Kotlin use the framework's assertions, whichever library those in Java use.
pub(super) fn table(style: &Style) -> Table {
    match style.framework {
        Framework::Junit5 => junit_five,
        _ => assertions::table(Assertions::Junit, style),
    }
}

fn junit_five(check: Check) -> Vec<Stmt> {
    let function = |name: &str| {
        Name::Symbol(Symbol::TopLevel(
            "org.junit.jupiter.api".into(),
            name.into(),
        ))
    };
    match check.claim {
        Claim::Throws(thrown) => {
            let call = Call::new(None, function("assertThrows"), [])
                .with_types(vec![thrown.class.clone()]);
            junit::examine_thrown(Framework::Junit5, call.with_lambda(check.actual), thrown)
        }
        Claim::DoesNotThrow => junit::does_not_throw(function("assertDoesNotThrow"), check.actual),
        _ => junit::five(check),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::assertions::Thrown;
    use crate::render::kotlin::PRINTER;
    use crate::render::tree::{Expr, Type};

    #[test]
    fn an_exception_is_a_type_argument_in_junit_5_and_a_class_in_junit_4() {
        let written = |framework| {
            let style = Style {
                pytest: None,
                framework,
                is_before_4_13: false,
                has_params: false,
                tag: None,
                assertions: Assertions::Assertj,
            };
            let thrown = Thrown {
                class: Type::named("kotlin.Error"),
                is_exact: false,
                is_cause: false,
                message: None,
            };
            let actual = Expr::function("fail", []).deferred();
            PRINTER.text_of(&table(&style)(Check {
                actual,
                is_nullable: false,
                claim: Claim::Throws(thrown),
            }))
        };

        assert_eq!(written(Framework::Junit5), "assertThrows<Error> { fail() }");
        assert_eq!(
            written(Framework::Junit4),
            "assertThrows(Error::class.java) { fail() }"
        );
    }
}
