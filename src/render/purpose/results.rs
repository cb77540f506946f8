//! Puts what the call under test returned into words.

use super::Outcome;
use super::conditions::method;
use super::literals::number;
use super::terms::{self, MAX_DIGITS, plural, singular, spaced};
use crate::catalog::{InputPurpose, OperationKind, ValueType};
use crate::java::types::{Primitive, Type};
use crate::render::words::{noun, words};
use crate::runner::Value;
use crate::search::Problem;
use crate::subject::decision::Term;
use crate::suite::{Assertion, Scenario, TextPattern, name_of_plain_text};
use crate::testcase::{Input, Literal};

const MAX_WORDS: usize = 5;
const COUNTS: [&str; 4] = ["no", "one", "two", "three"];

pub(super) fn of_result(check: &Assertion, scenario: &Scenario, problem: &Problem) -> Outcome {
    let value = |word: &str| Outcome::ReturnsValue(word.into());
    let named = || Outcome::Returns(returned_noun(scenario, problem));
    let call = scenario.test.operation_at(scenario.focus);
    let is_to_string = call.is_some_and(|id| problem.catalog[id].is_to_string());
    match &check.value {
        Value::Response(facts) => super::web::outcome(facts),
        _ if check.variation.pattern.is_some() && !is_to_string => {
            ending(check).unwrap_or_else(named)
        }
        Value::Null => value("null"),
        Value::Primitive(Primitive::Boolean, Literal::Integer(flag)) => {
            value(&(*flag != 0).to_string())
        }
        Value::Primitive(Primitive::Char, Literal::Integer(unit)) => {
            Outcome::Returns(super::literals::tokens(&[*unit as u16]).join(" "))
        }
        Value::Primitive(_, Literal::Integer(whole)) => {
            of_number(&whole.to_string(), scenario, problem)
        }
        Value::Primitive(_, Literal::Float(real)) if real.is_nan() => value("NaN"),
        Value::Primitive(_, Literal::Float(real)) if real.is_infinite() => value("infinity"),
        Value::Primitive(Primitive::Float, Literal::Float(real)) => {
            of_number(&(*real as f32).to_string(), scenario, problem)
        }
        Value::Primitive(_, Literal::Float(real)) => {
            of_number(&real.to_string(), scenario, problem)
        }
        Value::Parsed(_, text) if text.parse::<f64>().is_ok() => of_number(text, scenario, problem),
        Value::Text(text) | Value::Bytes(text) if text.is_empty() => Outcome::ReturnsEmpty,
        Value::Array(0, _) | Value::List(0, _) => Outcome::ReturnsEmpty,
        Value::Map(elements) | Value::Set(elements) | Value::Composite(_, elements)
            if elements.is_empty() =>
        {
            Outcome::ReturnsEmpty
        }
        Value::Text(text) => of_text(text, scenario, problem).unwrap_or_else(|| {
            let (catalog, statements) = (&problem.catalog, &scenario.test.statements);
            let receiver = statements[scenario.focus].uses().next();
            match receiver.filter(|_| is_to_string) {
                Some(at) => {
                    Outcome::Effect("describes", type_noun(&catalog[statements[at].ty(catalog)]))
                }
                None => named(),
            }
        }),
        Value::Enum(_, constant) => Outcome::Returns(spaced(constant)),
        Value::Same(earlier) => of_own_object(*earlier, scenario, problem),
        Value::Array(count, _) | Value::List(count, _) if (*count as usize) < COUNTS.len() => {
            let elements = returned_noun(scenario, problem);
            Outcome::Returns(match (count, singular(&elements)) {
                (_, one) if one == elements => elements,
                (1, one) => format!("one {one}"),
                _ => format!("{} {elements}", COUNTS[*count as usize]),
            })
        }
        _ => named(),
    }
}

/// The last words of a text of which only the ends are asserted.
pub(super) fn ending(check: &Assertion) -> Option<Outcome> {
    let Some(TextPattern::Ends { end, .. }) = &check.variation.pattern else {
        return None;
    };
    let words = words(&String::from_utf16_lossy(end));
    (!words.is_empty()).then(|| {
        Outcome::State(
            "ends with",
            words[words.len().saturating_sub(2)..].join(" "),
        )
    })
}

/// A result that one short text or number sums up, such as `money 5` for `Money(5.0)`.
pub(super) fn summed_up(value: &Value, scenario: &Scenario, problem: &Problem) -> Option<String> {
    let noun = returned_noun(scenario, problem);
    let text = match value {
        Value::Text(text) => String::from_utf16_lossy(text).replace('/', " over "),
        Value::Primitive(Primitive::Int | Primitive::Long, Literal::Integer(whole)) => {
            whole.to_string()
        }
        _ => return None,
    };
    let parts = text.split(|it: char| !it.is_ascii_alphanumeric() && !".-".contains(it));
    let mut own: Vec<_> = parts
        .flat_map(|part| match part.parse::<f64>() {
            Ok(_) => vec![number(part)],
            Err(_) => words(part),
        })
        .collect();
    own.retain(|word| noun.split(' ').all(|it| it != word));
    let is_short = (1..MAX_WORDS - 1).contains(&own.len()) && own.iter().all(|it| it.len() <= 12);
    is_short.then(|| format!("{noun} {}", own.join(" ")))
}

/// What the source calls the result, or else its class.
pub(super) fn returned_noun(scenario: &Scenario, problem: &Problem) -> String {
    let catalog = &problem.catalog;
    let ty = &catalog[scenario.test.statements[scenario.focus].ty(catalog)];
    let is_general = ty.java.is_standard();
    let own = type_noun(ty);
    match (&scenario.path.returned, name_in_source(scenario)) {
        (Some(Term::Constant(_)), Some(name)) => name,
        _ if !is_general || element_of(ty).is_some() => own,
        (_, Some(name)) => name,
        _ => {
            let method = method(scenario, problem);
            let named = terms::property(&method);
            Some(named)
                .filter(|it| !it.is_empty() && *it != spaced(&method))
                .unwrap_or(own)
        }
    }
}

/// The name of the variable, the field or the constant that the method returned.
fn name_in_source(scenario: &Scenario) -> Option<String> {
    let returned = scenario.path.returned.as_ref()?;
    let is_named = match returned {
        Term::Member {
            name,
            receiver,
            arguments,
        } => receiver.is_some() && arguments.is_empty() && !name.starts_with("to"),
        Term::Variable { name, .. } => name.len() > 2 && name != "builder" && name != "buffer",
        other => matches!(other, Term::Constant(_)),
    };
    terms::noun(returned).filter(|it| is_named && it.len() > 2 && it.split(' ').count() < MAX_WORDS)
}

/// The last words of a class's name. A collection is named by its elements.
pub(super) fn type_noun(ty: &ValueType) -> String {
    let last_words = |name: &str| {
        let mut words = words(name.rsplit(['.', '$']).next().unwrap_or(name));
        words.pop_if(|it| it == "impl");
        // A `ProblemDetailWithCause` is a problem detail.
        let link = words
            .iter()
            .skip(1)
            .position(|it| ["with", "for", "of"].contains(&&**it));
        words.truncate(link.map_or(words.len(), |it| it + 1));
        words[words.len().saturating_sub(2)..].join(" ")
    };
    match element_of(ty) {
        Some(element) if ty.java.is("java.util.Optional") => last_words(element),
        Some(element) => plural(&last_words(element)),
        None if !ty.java.is_standard() => last_words(&ty.simple_name),
        None => spaced(&noun(ty)),
    }
}

/// The class of the project's that one of the JDK's containers holds.
pub(super) fn element_of(ty: &ValueType) -> Option<&str> {
    let element = match (&ty.java, ty.java.arguments()) {
        (Type::Array(element), _) => element,
        (_, [element]) if ty.java.class_name()?.starts_with("java.util.") => element,
        _ => return None,
    };
    let class = element.without_wildcard().class_name()?;
    Some(&**class).filter(|it| !it.starts_with("java."))
}

fn of_number(digits: &str, scenario: &Scenario, problem: &Problem) -> Outcome {
    let is_zero = digits.parse() == Ok(0.0);
    let is_short = digits.len() <= MAX_DIGITS;
    match (&scenario.path.returned, name_in_source(scenario)) {
        (Some(Term::Constant(_)), Some(name)) => Outcome::Returns(name),
        (Some(Term::Variable { .. }), Some(name)) if is_zero => {
            Outcome::Returns(format!("zero {name}"))
        }
        (Some(Term::Variable { .. }), Some(name)) if is_short => {
            Outcome::Returns(format!("{name} of {}", number(digits)))
        }
        _ if is_zero => Outcome::ReturnsValue("zero".into()),
        _ if is_short => Outcome::Returns(number(digits)),
        _ if digits.starts_with('-') => Outcome::Returns("negative".into()),
        _ => Outcome::Returns(returned_noun(scenario, problem)),
    }
}

/// The test's own texts that it holds, or else its words if they are few.
fn of_text(text: &[u16], scenario: &Scenario, problem: &Problem) -> Option<Outcome> {
    let whole = String::from_utf16_lossy(text);
    if whole.parse::<i32>().is_ok() {
        return Some(of_number(&whole, scenario, problem));
    }
    let mut included = Vec::new();
    for at in 0..scenario.focus {
        if let Some(Literal::Text(own)) = scenario.test.statements[at].literal()
            && let Some(name) = name_of_plain_text(&scenario.test, &problem.catalog, at)
            && name != "text"
        {
            let name = spaced(&name);
            if **own == *text {
                return Some(Outcome::Returns(name));
            }
            included.extend(
                whole
                    .contains(&String::from_utf16_lossy(own))
                    .then_some(name),
            );
        }
    }
    included.dedup();
    if !included.is_empty() {
        included.truncate(2);
        return Some(Outcome::Effect("includes", included.join(" and ")));
    }
    // A view or a path is told by its last part.
    let last = whole
        .rsplit('/')
        .find(|it| it.starts_with(char::is_alphabetic));
    let last = last.filter(|_| !whole.contains(' ')).unwrap_or(&whole);
    let words = words(last);
    let is_word = |it: &String| it.len() > 1 && it.bytes().all(|it| it.is_ascii_lowercase());
    match whole.starts_with("redirect:") {
        true => Some(Outcome::Redirects),
        false => ((1..=MAX_WORDS).contains(&words.len())
            && words.iter().all(is_word)
            && last.len() > 2
            && !last.contains('='))
        .then(|| Outcome::Returns(words.join(" "))),
    }
}

/// The result is the very object that the statement at `earlier` gave.
fn of_own_object(earlier: usize, scenario: &Scenario, problem: &Problem) -> Outcome {
    let (catalog, statements) = (&problem.catalog, &scenario.test.statements);
    let (call, noun) = (
        &statements[scenario.focus],
        returned_noun(scenario, problem),
    );
    let has_receiver = call.operation().is_some_and(|id| catalog[id].has_receiver);
    let maker = statements[earlier].operation().map(|id| &catalog[id]);
    let constant = maker.filter(|it| matches!(it.kind, OperationKind::Read { is_constant: true }));
    let giver = statements.iter().find_map(|statement| {
        let operation = &catalog[statement.operation()?];
        let mut inputs = statement.filled(catalog);
        let (_, purpose, _) = inputs.find(|it| it.2 == Input::of(earlier))?;
        let InputPurpose::Answer(number) = purpose else {
            return None;
        };
        let mock = &operation.stand_ins[operation.scripted_methods.get(number)?.stand_in];
        words(&catalog[mock.ty].simple_name).pop()
    });
    match (call.uses().position(|it| it == earlier), giver) {
        _ if call
            .operation()
            .is_some_and(|id| catalog[id].is_hash_code()) =>
        {
            Outcome::State("is", "same for equal object".into())
        }
        (Some(0), _) if has_receiver => Outcome::ReturnsValue("itself".into()),
        _ if statements[earlier].operation() == call.operation() => {
            Outcome::Returns(format!("same {noun}"))
        }
        (Some(_), _) => Outcome::Returns(format!("given {noun}")),
        (None, Some(giver)) => Outcome::Returns(format!("{noun} from {giver}")),
        _ => Outcome::Returns(constant.map_or(noun, |it| spaced(&it.name))),
    }
}

/// Whether a property of a result says that the call failed, as many APIs do in place of throwing.
pub(super) fn reports_failure(name: &str, value: &Value) -> bool {
    match (words(name).pop().as_deref(), value) {
        (Some("code" | "status"), Value::Primitive(_, Literal::Integer(code))) => {
            (400..600).contains(code)
        }
        (Some("success"), Value::Primitive(Primitive::Boolean, Literal::Integer(0))) => true,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_status_in_a_result_can_report_a_failure() {
        let int = |code| Value::Primitive(Primitive::Int, Literal::Integer(code));

        assert!(reports_failure("$.resultCode", &int(500)));
        assert!(!reports_failure("$.resultCode", &int(200)));
        assert!(!reports_failure("price", &int(500)));
    }
}
