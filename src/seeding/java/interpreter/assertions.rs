//! Compares what a test expects with what happened. An expectation never becomes an assertion of ours.

use super::Interpreter;
use crate::java::types::{Primitive, STRING, Type};
use crate::seeding::java::number::Number;
use crate::seeding::java::value::{Exit, Flow, Form, Value};
use crate::source::syntax::last_part;
use crate::testcase::Literal;

/// Reads a call of a method that is neither declared nor on the class path, as JUnit's are.
pub(super) fn call_test_library<'s>(
    interpreter: &mut Interpreter<'s, '_>,
    name: &str,
    given: Vec<Value<'s>>,
) -> Flow<'s> {
    let is_assertion = ["assert", "fail", "verify", "assume", "catchThrowable"]
        .iter()
        .any(|it| name.starts_with(it));
    let mut arguments = Vec::new();
    for argument in given {
        arguments.push(interpreter.complete(argument, None)?);
    }
    let functions = arguments
        .iter()
        .filter(|it| matches!(it.form, Form::Function(..) | Form::Object(_)));
    let functions: Vec<_> = functions.collect();
    if name.contains("Throw") || name.starts_with("isThrownBy") {
        return functions.first().map_or(Ok(Value::UNKNOWN), |action| {
            expect_throw(interpreter, name, action, &arguments)
        });
    }
    if name == "assertAll" || name.starts_with("assertTimeout") {
        return functions
            .iter()
            .try_fold(Value::UNKNOWN, |_, it| run_action(interpreter, it));
    }
    if !is_assertion {
        let is_harmless = arguments
            .iter()
            .all(|it| it.is_constant() || it.is_unknown())
            || name.starts_with("print")
            || name.starts_with("is");
        return Ok(if is_harmless {
            Value::UNKNOWN
        } else {
            interpreter.recorder.notes.unread(None)
        });
    }
    let arity = if name.ends_with("Equals") || name.ends_with("Same") {
        2
    } else {
        1
    };
    let is_testng = imports(interpreter, "org.testng.Assert.")
        || (imports(interpreter, "org.testng.") && !imports(interpreter, "org.testng.AssertJUnit"));
    if is_testng && arity == 2 && arguments.len() >= 2 {
        arguments.swap(0, 1);
    }
    let has_message =
        !is_testng && arguments.len() > arity && starts_with_message(interpreter, &arguments);
    match (name, &arguments[usize::from(has_message)..]) {
        ("fail", _) => interpreter
            .recorder
            .notes
            .disagree("this line was reached".into()),
        ("assertTrue" | "assertFalse", [actual, ..])
            if actual.truth() == Some(name == "assertFalse") =>
        {
            gave(interpreter, actual)
        }
        ("assertNull", [actual, ..])
            if !actual.is_unknown() && !matches!(actual.form, Form::Null) =>
        {
            gave(interpreter, actual)
        }
        (
            "assertNotNull",
            [
                actual @ Value {
                    form: Form::Null, ..
                },
                ..,
            ],
        ) => gave(interpreter, actual),
        (
            "assertEquals" | "assertArrayEquals" | "assertNotEquals",
            [expected, actual, rest @ ..],
        ) => {
            let tolerance = rest.first().and_then(Value::number);
            if are_equal(interpreter, expected, actual, tolerance)?
                == Some(name == "assertNotEquals")
            {
                gave(interpreter, actual);
            }
        }
        _ => {}
    }
    Ok(Value::UNKNOWN)
}

fn imports(interpreter: &Interpreter, prefix: &str) -> bool {
    let outline = &interpreter.outline;
    let file = &outline.files[outline.classes[interpreter.scopes.class()].file];
    file.imports.iter().any(|it| it.path.starts_with(prefix))
}

/// JUnit 5 takes a message last, and its predecessors first.
fn starts_with_message<'s>(interpreter: &Interpreter<'s, '_>, arguments: &[Value<'s>]) -> bool {
    let is_text = |it: &Value| it.ty.as_ref().is_some_and(|it| it.is(STRING));
    let class = interpreter.scopes.class();
    let imports = |prefix| imports(interpreter, prefix);
    let is_older = imports("org.junit.Assert")
        || imports("org.testng.AssertJUnit")
        || (!imports("org.junit.jupiter")
            && (imports("junit.") || !interpreter.outline.classes[class].parents.is_empty()));
    let could_end_with_one = arguments
        .last()
        .is_some_and(|it| is_text(it) || it.is_unknown() || matches!(it.form, Form::Function(..)));
    arguments.first().is_some_and(is_text) && (is_older || !could_end_with_one)
}

fn run_action<'s>(interpreter: &mut Interpreter<'s, '_>, action: &Value<'s>) -> Flow<'s> {
    match action.form {
        Form::Function(node, frame) => interpreter.call_function(node, frame, Vec::new()),
        _ => {
            for name in ["execute", "run"] {
                if let Some(result) = interpreter.call_own(action, name, &[])? {
                    return Ok(result);
                }
            }
            Ok(Value::UNKNOWN)
        }
    }
}

fn expect_throw<'s>(
    interpreter: &mut Interpreter<'s, '_>,
    name: &str,
    action: &Value<'s>,
    arguments: &[Value<'s>],
) -> Flow<'s> {
    if name.contains("Not") {
        return run_action(interpreter, action);
    }
    let class = arguments
        .iter()
        .filter_map(|it| it.ty.as_ref())
        .find(|it| it.is("java.lang.Class"));
    let expected = class
        .and_then(|it| it.arguments().first())
        .and_then(Type::class_name);
    let expected = expected.map(|it| last_part(it).to_owned());
    match run_action(interpreter, action) {
        Err(Exit::Threw(lineage))
            if lineage.is_empty() || expected.is_none_or(|it| lineage.contains(&it)) => {}
        Err(Exit::Threw(lineage)) => interpreter.recorder.notes.threw(&lineage),
        Err(Exit::Stop) => return Err(Exit::Stop),
        _ => interpreter
            .recorder
            .notes
            .disagree("nothing was thrown".into()),
    }
    Ok(Value::UNKNOWN)
}

/// Objects are compared by their own `equals`, as JUnit would, since that may be the subject's code.
fn are_equal<'s>(
    interpreter: &mut Interpreter<'s, '_>,
    expected: &Value<'s>,
    actual: &Value<'s>,
    tolerance: Option<&Number>,
) -> Flow<'s, Option<bool>> {
    Ok(match (&expected.form, &actual.form) {
        (Form::Unknown, _) | (_, Form::Unknown) => None,
        (Form::Number(left), Form::Number(right)) if left.0.is_float() || right.0.is_float() => {
            let wide = |number: &Number| match number.to(Primitive::Double).1 {
                Literal::Float(value) => value,
                _ => f64::NAN,
            };
            let (left, right) = (wide(left), wide(right));
            Some(
                left.total_cmp(&right).is_eq()
                    || (left.is_nan() && right.is_nan())
                    || (left - right).abs() <= tolerance.map_or(0.0, wide),
            )
        }
        (Form::Array(left), Form::Array(right)) => {
            let (arrays, log) = (&mut interpreter.arrays, &interpreter.recorder.log);
            match arrays
                .contents(*left, log)
                .zip(arrays.contents(*right, log))
            {
                Some((left, right)) if left.len() == right.len() => {
                    let mut verdict = Some(true);
                    for (left, right) in left.iter().zip(&right) {
                        verdict = verdict
                            .zip(
                                interpreter
                                    .nested(|this| are_equal(this, left, right, tolerance))?,
                            )
                            .map(|it| it.0 && it.1);
                    }
                    verdict
                }
                both => both.map(|_| false),
            }
        }
        (Form::Logged(_), _) if expected.constant_name(&interpreter.recorder.log).is_none() => {
            interpreter
                .call_method(expected.clone(), "equals", vec![actual.clone()])?
                .truth()
        }
        _ => expected.same_constant(actual, &interpreter.recorder.log),
    })
}

fn gave<'s>(interpreter: &mut Interpreter<'s, '_>, actual: &Value<'s>) {
    let shown = actual.describe(&interpreter.recorder.log);
    interpreter
        .recorder
        .notes
        .disagree(format!("the value was {shown}"));
}
