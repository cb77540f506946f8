//! The tables for JUnit's own assertions. Each of the older versions lists only where it differs.

use super::{Check, Claim, Thrown, Tolerance};
use crate::render::Framework;
use crate::render::tree::{Call, Expr, Helper, Name, Stmt, Type, Variable};

/// What MockMvc throws has another name in each generation of Spring.
const WRAPPER: &str = "java.lang.Exception";

pub(in crate::render) fn five(check: Check) -> Vec<Stmt> {
    common(Framework::Junit5, check)
}

pub(super) fn four(check: Check) -> Vec<Stmt> {
    let claim = match check.claim {
        // There is no overload for a primitive and its box, and none for floats without a delta.
        Claim::EqualBoxed(expected, class) => {
            Claim::Equal(Expr::Type(class).call("valueOf", [expected]))
        }
        Claim::EqualFloat(expected, Tolerance::Zero(zero)) => {
            Claim::EqualFloat(expected, Tolerance::Within(zero))
        }
        Claim::EqualFloatArray(expected, Tolerance::Zero(zero)) => {
            Claim::EqualFloatArray(expected, Tolerance::Within(zero))
        }
        Claim::DoesNotThrow => {
            return does_not_throw(Helper::AssertDoesNotThrow.into(), check.actual);
        }
        claim => claim,
    };
    common(Framework::Junit4, Check { claim, ..check })
}

pub(super) fn before_4_13(check: Check) -> Vec<Stmt> {
    match check.claim {
        Claim::Throws(thrown) => {
            let call = assert_throws(Helper::AssertThrows.into(), &thrown, check.actual);
            examine_thrown(
                Framework::Junit4,
                call,
                Thrown {
                    message: None,
                    ..thrown
                },
            )
        }
        _ => four(check),
    }
}

/// Calls an assertion that compares two values, which TestNG takes in the other order.
fn comparison(framework: Framework, method: &str, mut arguments: Vec<Expr>) -> Stmt {
    if framework == Framework::TestNg {
        arguments.swap(0, 1);
    }
    let name = Name::of_static(framework.assertions(), method);
    Stmt::Expr(Expr::function(name, arguments))
}

pub(super) fn common(
    framework: Framework,
    Check {
        actual,
        is_nullable,
        claim,
    }: Check,
) -> Vec<Stmt> {
    let name = |method: &str| Name::of_static(framework.assertions(), method);
    let compare =
        |method, arguments: &[Expr]| vec![comparison(framework, method, arguments.into())];
    let for_arrays = match framework {
        Framework::TestNg => "assertEquals",
        _ => "assertArrayEquals",
    };
    let assert = |method: &str, arguments: &[Expr]| {
        vec![Stmt::Expr(Expr::function(name(method), arguments))]
    };
    let non_null = actual.clone().non_null_if(is_nullable);
    match claim {
        Claim::Null => assert("assertNull", &[actual]),
        Claim::NotNull => assert("assertNotNull", &[actual]),
        Claim::True => assert("assertTrue", &[actual]),
        Claim::False => assert("assertFalse", &[actual]),
        Claim::Same(expected) => compare("assertSame", &[expected, actual]),
        Claim::Equal(expected)
        | Claim::EqualBoxed(expected, _)
        | Claim::EqualFloat(expected, Tolerance::Zero(_))
        | Claim::Elements { list: expected, .. } => compare("assertEquals", &[expected, actual]),
        Claim::EqualFloat(expected, Tolerance::Within(delta)) => {
            compare("assertEquals", &[expected, non_null, delta])
        }
        Claim::EqualArray(expected) | Claim::EqualFloatArray(expected, Tolerance::Zero(_)) => {
            compare(for_arrays, &[expected, actual])
        }
        Claim::EqualFloatArray(expected, Tolerance::Within(delta)) => {
            compare(for_arrays, &[expected, actual, delta])
        }
        Claim::Size { expected, read } => compare("assertEquals", &[Expr::literal(expected), read]),
        Claim::Ends { start, end } => [("startsWith", start), ("endsWith", end)]
            .into_iter()
            .filter_map(|(method, part)| Some(non_null.clone().call(method, [part?])))
            .flat_map(|holds| assert("assertTrue", &[holds]))
            .collect(),
        Claim::Throws(thrown) => examine_thrown(
            framework,
            assert_throws(name("assertThrows"), &thrown, actual),
            thrown,
        ),
        Claim::DoesNotThrow => does_not_throw(name("assertDoesNotThrow"), actual),
    }
}

pub(super) fn assert_throws(name: Name, thrown: &Thrown, action: Expr) -> Call {
    let class = match thrown.is_cause {
        true => Type::named(WRAPPER),
        false => thrown.class.clone(),
    };
    Call::new(None, name, [Expr::ClassLiteral(class)]).with_lambda(action)
}

pub(in crate::render) fn does_not_throw(name: Name, action: Expr) -> Vec<Stmt> {
    vec![Stmt::Expr(
        Call::new(None, name, []).with_lambda(action).into(),
    )]
}

/// Makes a call of `assertThrows`, and checks the exact class or the message of what it gives.
pub(in crate::render) fn examine_thrown(
    framework: Framework,
    call: Call,
    thrown: Thrown,
) -> Vec<Stmt> {
    let mut exception = Expr::variable("thrown");
    if thrown.is_cause {
        exception = exception.call("getCause", []);
    }
    let same_class = [
        Expr::ClassLiteral(thrown.class.clone()),
        Expr::ClassOf(exception.clone().into()),
    ];
    let same_message = thrown
        .message
        .map(|message| [message, exception.call("getMessage", [])]);
    let (ty, compared) = match same_message {
        _ if thrown.is_cause => (
            Type::named(WRAPPER),
            Vec::from_iter([same_class].into_iter().chain(same_message)),
        ),
        _ if thrown.is_exact => (Type::named("java.lang.Throwable"), vec![same_class]),
        Some(same_message) => (thrown.class, vec![same_message]),
        None => return vec![Stmt::Expr(call.into())],
    };
    let equal = |pair: [Expr; 2]| comparison(framework, "assertEquals", pair.into());
    let declaration = Stmt::Declare(Variable::new(ty, "thrown", Expr::from(call)));
    [declaration, Stmt::Blank]
        .into_iter()
        .chain(compared.into_iter().map(equal))
        .collect()
}
