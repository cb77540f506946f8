//! Puts the decisions that a test's call took into words, such as `amountAboveBalance`.

use std::cmp::Ordering;

use super::Condition;
use super::conditions::{DECISIVE, MANY_PROPERTIES, NOTABLE, ORDINARY, Ranked, SLIGHT};
use super::terms::{is_collaborator, joined, measured, noun, singular, spaced};
use crate::java::types::Primitive;
use crate::render::words::words;
use crate::runner::Value;
use crate::search::Problem;
use crate::subject::decision::{Decision, Relation, Term};
use crate::suite::{Scenario, Step};
use crate::testcase::Literal;

/// A longer phrase is used only where no shorter one will do.
const SHORT: usize = 4;
const MAX_WORDS: usize = 7;
const VERBS: &str = "contain start end match exist equal support accept allow require prohibit need \
    include overlap belong intersect";
const QUESTIONS: [&str; 8] = [
    "can", "may", "must", "should", "before", "after", "greater", "less",
];
const ADVANCES: [&str; 4] = ["hasNext", "next", "hasMoreElements", "hasMoreTokens"];
const EQUALITIES: &str = "equals equalsIgnoreCase contentEquals areEqual isEqual equal deepEquals \
    sameValueAs sameIdentityAs";

/// What holds at an edge.
#[derive(Debug, PartialEq)]
struct Phrase {
    text: String,
    interest: Interest,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Interest {
    /// Something is missing, empty, zero or negative.
    EdgeCase,
    Notable,
    /// What holds for most inputs, such as that a value is not null.
    Usual,
}

/// The last decision comes first, since the earlier ones only led to it.
pub(super) fn conditions(scenario: &Scenario, problem: &Problem) -> Vec<Ranked> {
    let code = &problem.code;
    // What Spring calls before a handler decides nothing of it, unless it throws.
    let is_preparation = |step: &Step| {
        let method = code.edges[step.decision.edge]
            .method
            .map(|it| &code.methods[it]);
        let mut preparation = code.controller.iter().flat_map(|it| &it.preparation);
        !step.decision.throws && preparation.any(|own| method.is_some_and(|it| it.name == own.1))
    };
    let mut steps: Vec<_> = scenario.path.steps.iter().rev().collect();
    steps.retain(|it| !is_preparation(it));
    let call = scenario.test.operation_at(scenario.focus);
    let callee = call.and_then(|id| problem.hints.callee(&problem.catalog[id], code));
    let is_own = |step: &Step| code.edges[step.decision.edge].method == callee.map(|it| it.0);
    let refusal = steps
        .first()
        .filter(|it| is_own(it) && !it.went_both_ways && result(scenario) == Some(false));
    let refusal = refusal.map(|it| it.decision.edge);
    steps.sort_by_key(|it| (!is_at_boundary(it), !is_own(it)));
    let all = &scenario.path.steps;
    let is_in_check = |step: &Step| {
        let method = code.edges[step.decision.edge].method;
        let name = method.map_or("", |it| &code.methods[it].name);
        all.iter()
            .any(|it| it.passes_check && is_call_of(&it.decision.left, &[name]))
    };
    // Another public method has tests of its own, and was often called on another object.
    let has_own_steps = all.iter().any(is_own);
    let operations = problem
        .catalog
        .operation_ids()
        .map(|id| &problem.catalog[id]);
    let public = operations.filter(|it| it.is_public && it.is_declared_in_subject);
    let public = Vec::from_iter(public.filter_map(|it| Some(problem.hints.callee(it, code)?.0)));
    let is_public = |step: &Step| {
        let method = code.edges[step.decision.edge].method;
        method.is_some_and(|it| public.contains(&it))
    };
    let ranked = |step: &Step| {
        let (rank, condition) = condition(step, scenario.thrown.is_some(), is_own(step))?;
        let is_routine = (is_in_check(step) && !is_at_boundary(step))
            || is_one_of_many(step, all)
            || (!is_own(step) && has_own_steps && is_public(step));
        let rank = if is_routine && rank != DECISIVE {
            rank.max(SLIGHT)
        } else {
            rank
        };
        // A method that answers no does so for the last thing that it looked at.
        let is_reason = refusal == Some(step.decision.edge) && rank <= ORDINARY;
        Some((if is_reason { DECISIVE } else { rank }, condition))
    };
    // That a method asks a delegate its own question explains nothing.
    let verb = |name: &str| words(name).into_iter().next();
    let is_delegated = matches!(
        (&scenario.path.returned, callee),
        (Some(Term::Member { name, receiver: Some(_), .. }), Some((_, own))) if verb(name) == verb(&own.name) && !["equals", "is", "has", "can"].contains(&&*verb(name).unwrap_or_default())
    );
    let asked = of_result(scenario).filter(|_| !is_delegated);
    let is_asked_last = asked.is_some();
    let steps = steps.into_iter().filter_map(ranked);
    let steps = steps.map(|(rank, it)| (rank.max(u8::from(is_asked_last)), it));
    asked.into_iter().chain(steps).collect()
}

/// Whether it asks if a property is null, as the call does for many others of that object.
fn is_one_of_many(step: &Step, steps: &[Step]) -> bool {
    fn owner(step: &Step) -> Option<&Term> {
        let is_null_check = step.decision.right == Term::Null;
        operands(&step.decision.left)
            .first()
            .copied()
            .filter(|_| is_null_check)
    }
    let is_alike = |other: &&Step| {
        owner(other) == owner(step) && other.decision.relation == step.decision.relation
    };
    owner(step).is_some() && steps.iter().filter(is_alike).count() >= MANY_PROPERTIES
}

/// None unless the test asserts that its call gives a boolean.
fn result(scenario: &Scenario) -> Option<bool> {
    let mut checks = scenario.checks.iter();
    match checks.find(|it| it.statement == scenario.focus)?.value {
        Value::Primitive(Primitive::Boolean, Literal::Integer(flag)) => Some(flag != 0),
        _ => None,
    }
}

/// A method that returns what another call answers has no branch there, but that call decides.
fn of_result(scenario: &Scenario) -> Option<Ranked> {
    let returned = scenario.path.returned.as_ref();
    let is_question = |it: &&Term| matches!(it, Term::InstanceOf(..)) || !operands(it).is_empty();
    let Phrase { text, interest } = predicate(returned.filter(is_question)?, result(scenario)?)?;
    let is_edge_case = interest == Interest::EdgeCase;
    (text.split(' ').count() <= MAX_WORDS)
        .then_some((NOTABLE, Condition::Decided { text, is_edge_case }))
}

/// Whether the operands were equal, and would have gone the other way with one more.
fn is_at_boundary(step: &Step) -> bool {
    matches!(step.decision.relation, Relation::AtLeast | Relation::AtMost)
        && step.order == Some(Ordering::Equal)
}

/// As exact as the operands allow: `Equal` or `Below` in place of `AtMost`.
fn exact_relation(step: &Step) -> Relation {
    let Decision { left, relation, .. } = &step.decision;
    let is_inexact = matches!(relation, Relation::AtLeast | Relation::AtMost)
        || (*relation == Relation::Unequal && measured(left).is_some());
    match step.order.filter(|_| is_inexact) {
        Some(Ordering::Less) => Relation::Below,
        Some(Ordering::Equal) => Relation::Equal,
        Some(Ordering::Greater) => Relation::Above,
        None => *relation,
    }
}

/// `is_own` says that the decision is in the very method that the test calls.
fn condition(step: &Step, has_thrown: bool, is_own: bool) -> Option<Ranked> {
    let decision = &step.decision;
    let right = match &decision.right {
        number if decision.is_character => &as_character(number),
        right => right,
    };
    let Phrase { mut text, interest } = phrase(&decision.left, exact_relation(step), right)?;
    // A loop that compares until it succeeds is a look-up.
    if let Some(key) = text.strip_prefix("same ").filter(|_| step.went_both_ways) {
        text = format!("matching {key}");
    }
    // Every loop ends, so that says something only if it never began.
    let is_loop = is_counter(&decision.left) || is_call_of(&decision.left, &ADVANCES);
    let length = text.split(' ').count();
    if length > MAX_WORDS || (is_loop && step.went_both_ways && interest != Interest::Usual) {
        return None;
    }
    let is_internal = is_working_value(&decision.left) || is_working_value(right);
    let chooses_result =
        is_own && decision.returns && !step.went_both_ways && !step.passes_check && !is_loop;
    let rank = match interest {
        _ if decision.throws && has_thrown => DECISIVE,
        // The exception came from elsewhere, so this decision was not the reason for it.
        _ if has_thrown && is_internal => return None,
        _ if has_thrown => SLIGHT,
        Interest::EdgeCase | Interest::Notable if chooses_result => DECISIVE,
        _ if is_internal => SLIGHT,
        Interest::Usual
            if decision.returns
                && decision.relation == Relation::False
                && !step.went_both_ways
                && !step.passes_check
                && !is_loop =>
        {
            NOTABLE
        }
        // What was empty or missing only at first, as in a loop that fills it, is no case.
        Interest::EdgeCase
            if step.went_both_ways && !is_parameter(&decision.left) && *right != Term::Null =>
        {
            SLIGHT
        }
        _ if is_at_boundary(step) && !is_loop && !step.went_both_ways => NOTABLE,
        _ if step.passes_check => SLIGHT,
        Interest::Usual => ORDINARY + u8::from(step.went_both_ways),
        _ => NOTABLE + u8::from(step.went_both_ways),
    };
    let is_long = length > SHORT || matches!(decision.left, Term::Operation(..));
    let is_edge_case = interest == Interest::EdgeCase || is_at_boundary(step);
    Some((
        rank + u8::from(is_long),
        Condition::Decided { text, is_edge_case },
    ))
}

fn phrase(left: &Term, relation: Relation, right: &Term) -> Option<Phrase> {
    use Relation::{Above, AtLeast, AtMost, Below, Equal, Unequal};
    let is_fixed = |it: &Term| matches!(it, Term::Constant(_) | Term::Number(_) | Term::Text(_));
    let is_zero = matches!(right, Term::Number(it) if it == "0")
        || matches!(right, Term::Constant(it) if it == "ZERO");
    if let Term::Number(limit) = right
        && let Some(size) = of_size(left, relation, limit)
    {
        return Some(size);
    }
    match (relation, right) {
        (Relation::True | Relation::False, _) => predicate(left, relation == Relation::True),
        (Relation::Other, _) => notable(format!("other {}", noun(left)?)),
        _ if (is_fixed(left) || *left == Term::Null) && !is_fixed(right) => {
            phrase(right, relation.mirrored(), left)
        }
        (Equal, Term::Null)
            if is_parameter(left) || is_call_of(left, &["next"]) || is_element(left) =>
        {
            edge_case(format!("null {}", noun(left)?))
        }
        (Equal, Term::Null) => edge_case(format!("no {}", noun(left)?)),
        (_, Term::Null) => usual(format!("with {}", noun(left)?)),
        _ if *left == Term::This || *right == Term::This => match relation {
            Equal => edge_case("same instance".into()),
            _ => usual("other instance".into()),
        },
        _ if is_counter(left) => match relation {
            Below | Unequal => usual(format!("with {}", noun(measured(right)?)?)),
            _ => edge_case(format!("empty {}", noun(measured(right)?)?)),
        },
        (_, Term::Number(sign)) if !is_zero && is_call_of(left, &["compareTo", "compare"]) => {
            let relation = match (relation, &**sign) {
                (Equal | AtLeast, "1") => Above,
                (Unequal | Below, "1") => AtMost,
                (Equal | AtMost, "-1") => Below,
                (Unequal | Above, "-1") => AtLeast,
                _ => return None,
            };
            phrase(left, relation, &Term::Number("0".into()))
        }
        _ if is_zero && is_call_of(left, &["compareTo", "compare"]) => match operands(left)[..] {
            [.., first, second] => phrase(first, relation, second),
            _ => None,
        },
        _ if is_zero && is_call_of(left, &["signum"]) => {
            phrase(operands(left).first()?, relation, right)
        }
        (_, Term::Number(limit)) if is_call_of(left, &["indexOf", "lastIndexOf"]) => {
            let (text, part) = (
                noun(operands(left).first()?)?,
                noun(&as_character(operands(left).get(1)?))?,
            );
            match (relation, &**limit) {
                (Below, "0") | (Equal, "-1") => notable(format!("{text} without {part}")),
                (AtLeast | Above | Equal, "0") | (Above | Unequal, "-1") => {
                    notable(format!("{text} with {part}"))
                }
                _ => None,
            }
        }
        // A collaborator's command gives the number of rows that it changed.
        (Equal | AtMost | Unequal | Above, _) if is_zero && is_command(left) => match relation {
            Equal | AtMost => edge_case(format!("{} changes nothing", noun(left)?)),
            _ => usual(format!("{} succeeds", noun(left)?)),
        },
        _ if is_zero => {
            let name = noun(left)?;
            match relation {
                Equal => edge_case(format!("zero {name}")),
                Below => edge_case(format!("negative {name}")),
                AtMost => edge_case(format!("non positive {name}")),
                Above => usual(format!("positive {name}")),
                Unequal => usual(format!("non zero {name}")),
                _ => usual(format!("non negative {name}")),
            }
        }
        _ => {
            let (name, other) = (noun(left)?, noun(right)?);
            let is_alike = name.ends_with(&other) || other.ends_with(&name);
            match relation {
                Equal if is_fixed(right) => notable(format!("{name} is {other}")),
                Unequal if is_fixed(right) => usual(format!("{name} not {other}")),
                Equal if is_alike => notable(format!("same {name}")),
                Unequal if is_alike => notable(format!("different {name}")),
                _ => {
                    let other = if name == other { "other" } else { &other };
                    let word = match relation {
                        Equal => "equals",
                        Unequal => "differs from",
                        Below => "below",
                        Above => "above",
                        AtLeast => "at least",
                        _ => "at most",
                    };
                    notable(format!("{name} {word} {other}"))
                }
            }
        }
    }
}

fn of_size(size: &Term, relation: Relation, limit: &str) -> Option<Phrase> {
    use Relation::{Above, AtLeast, AtMost, Below, Equal, Unequal};
    let whole = measured(size)?;
    let name = noun(whole).unwrap_or_default();
    let is_plural = singular(&name) != name;
    match (relation, limit) {
        (Equal | AtMost, "0") | (Below, "1") => edge_case(joined([Some("empty"), Some(&name)])),
        (Unequal | Above, "0") | (AtLeast, "1") => usual(joined([Some("non empty"), Some(&name)])),
        (Equal, "1") if is_plural => notable(format!("one {}", singular(&name))),
        (Above, "1") | (AtLeast, "2") if is_plural => notable(format!("several {name}")),
        _ => None,
    }
}

fn predicate(term: &Term, holds: bool) -> Option<Phrase> {
    let name = match term {
        Term::InstanceOf(value, class) => {
            let verb = if holds { "is" } else { "is not" };
            let value = noun(value)?;
            let text = format!("{value} {verb} {}", spaced(class));
            // Nearly every object that is compared is of the right class.
            return if holds && value == "other" {
                usual(text)
            } else {
                notable(text)
            };
        }
        Term::Member { name, .. } => name,
        Term::Variable { name, origin, .. } if name.len() <= 2 || name == "result" => {
            return predicate(origin, holds);
        }
        _ => return statement(None, &noun(term)?, None, holds),
    };
    let operands = operands(term);
    let first = operands.first().and_then(|it| noun(it));
    let lacks = |word: &str, is_lacking: bool| match is_lacking {
        true => edge_case(joined([Some(word), first.as_deref()])),
        false if word == "no" => usual(format!("with {}", first.as_deref()?)),
        false => usual(joined([Some("non"), Some(word), first.as_deref()])),
    };
    match &**name {
        "isEmpty" | "isNullOrEmpty" => lacks("empty", holds),
        _ if ADVANCES.contains(&&**name) => lacks("empty", !holds),
        "isNotEmpty" | "hasLength" => lacks("empty", !holds),
        "isBlank" | "isNullOrBlank" => lacks("blank", holds),
        "isNotBlank" | "hasText" => lacks("blank", !holds),
        "find" | "lookingAt" if operands.len() == 1 => {
            statement(first.as_deref(), "matches", None, holds)
        }
        "isNull" => lacks("no", holds),
        "isPresent" | "nonNull" => lacks("no", !holds),
        _ if EQUALITIES.split_whitespace().any(|it| it == name) => match (&operands[..], holds) {
            ([left, right], true) => phrase(left, Relation::Equal, right),
            ([left, right], false) => phrase(left, Relation::Unequal, right),
            _ if holds => notable("equal object".into()),
            _ => notable("different object".into()),
        },
        _ => {
            let second = operands.get(1).and_then(|it| noun(it));
            let is_own = matches!(term, Term::Member { receiver, .. } if receiver.as_deref().is_none_or(|it| *it == Term::This));
            let is_question =
                ["is", "has", "can"].contains(&spaced(name).split(' ').next().unwrap_or_default());
            match first {
                // The subject or a utility is asked about its argument, as in `contains(item)`.
                Some(object) if is_own && second.is_none() && !is_question => {
                    statement(None, &spaced(name), Some(&object), holds)
                }
                // A utility relates its two arguments, as in `near(left, right)`.
                Some(left) if is_own && second.is_some() && !is_question => {
                    let not = (!holds).then_some("not");
                    let text = joined([Some(&*left), not, Some(&spaced(name)), second.as_deref()]);
                    if holds { notable(text) } else { usual(text) }
                }
                Some(owner) if is_collaborator(&owner) => {
                    statement(None, &spaced(name), None, holds)
                }
                _ => statement(first.as_deref(), &spaced(name), second.as_deref(), holds),
            }
        }
    }
}

/// A flag or a call as a sentence: `pet is new`, `text does not start with dash`, `not frozen`.
fn statement(
    subject: Option<&str>,
    claim: &str,
    object: Option<&str>,
    holds: bool,
) -> Option<Phrase> {
    let claim = claim.strip_prefix("get ").unwrap_or(claim);
    let (verb, rest) = claim.split_once(' ').unwrap_or((claim, ""));
    let stem = VERBS
        .split_whitespace()
        .find(|stem| matches!(verb.strip_prefix(stem), Some("s" | "es")));
    // Any other verb with an object is a command, which tells whether it succeeded.
    let is_question =
        stem.is_some() || verb.len() < 3 || verb.ends_with('s') || QUESTIONS.contains(&verb);
    if let (Some(subject), Some(_), false) = (subject, object, is_question) {
        return match holds {
            true => usual(format!("{subject} {claim} succeeds")),
            false => notable(format!("{subject} {claim} fails")),
        };
    }
    let verb = match (verb, holds) {
        ("is", _) if subject.is_none() => if holds { "" } else { "not" }.into(),
        (_, true) => verb.to_owned(),
        ("is", _) => "is not".into(),
        ("has", _) => "has no".into(),
        ("can", _) => "cannot".into(),
        ("may" | "must" | "should", _) => format!("{verb} not"),
        _ => stem.map_or_else(|| format!("not {verb}"), |it| format!("does not {it}")),
    };
    let object = object.filter(|it| !claim.ends_with(it));
    let text = joined([subject, Some(&verb), Some(rest), object]);
    match holds {
        true => notable(text),
        false => usual(text),
    }
}

/// The receiver of a call unless that is the subject itself, and then its arguments.
fn operands(term: &Term) -> Vec<&Term> {
    match term {
        Term::Member {
            receiver,
            arguments,
            ..
        } => {
            let receiver = receiver.as_deref().filter(|it| **it != Term::This);
            receiver.into_iter().chain(arguments).collect()
        }
        Term::Variable { origin, .. } => operands(origin),
        _ => Vec::new(),
    }
}

fn is_call_of(term: &Term, names: &[&str]) -> bool {
    match term {
        Term::Member { name, .. } => names.contains(&&**name),
        Term::Variable { origin, .. } => is_call_of(origin, names),
        _ => false,
    }
}

fn as_character(term: &Term) -> Term {
    let Term::Number(code) = term else {
        return term.clone();
    };
    let letter = code.parse().ok().and_then(char::from_u32);
    letter.map_or(Term::Unknown, |it| Term::Text(it.into()))
}

fn is_element(term: &Term) -> bool {
    is_call_of(term, &["get"]) && operands(term).get(1).is_some_and(|it| is_counter(it))
}

/// A local variable that the method computes or assigns repeatedly, and that no caller knows of.
fn is_working_value(term: &Term) -> bool {
    match term {
        Term::Variable { origin, .. } if !is_parameter(term) && !is_counter(term) => {
            matches!(
                **origin,
                Term::Unknown | Term::Null | Term::Number(_) | Term::Operation(..)
            )
        }
        _ => false,
    }
}

fn is_command(term: &Term) -> bool {
    let Term::Member {
        name,
        receiver: Some(receiver),
        ..
    } = term
    else {
        return false;
    };
    let is_query = |verb: &String| ["get", "find", "count", "select", "size"].contains(&&**verb);
    noun(receiver).is_some_and(|it| is_collaborator(&it)) && !words(name).iter().any(is_query)
}

fn is_parameter(term: &Term) -> bool {
    matches!(term, Term::Variable { is_parameter, .. } if *is_parameter)
}

fn is_counter(term: &Term) -> bool {
    matches!(term, Term::Variable { is_counter, name, .. } if *is_counter || name == "i")
}

fn edge_case(text: String) -> Option<Phrase> {
    let interest = Interest::EdgeCase;
    Some(Phrase { text, interest })
}

fn notable(text: String) -> Option<Phrase> {
    let interest = Interest::Notable;
    Some(Phrase { text, interest })
}

fn usual(text: String) -> Option<Phrase> {
    let interest = Interest::Usual;
    Some(Phrase { text, interest })
}

#[cfg(test)]
mod tests {
    use super::*;
    use Relation::*;

    fn variable(name: &str) -> Term {
        Term::Variable {
            name: name.into(),
            is_parameter: true,
            is_counter: false,
            origin: Term::Unknown.into(),
        }
    }

    fn call(receiver: Term, name: &str, arguments: &[Term]) -> Term {
        Term::Member {
            name: name.into(),
            receiver: Some(receiver.into()),
            arguments: arguments.to_vec(),
        }
    }

    #[test]
    fn a_comparison_is_told_in_the_words_of_the_source() {
        let number = |digits: &str| Term::Number(digits.into());
        let balance = call(Term::This, "balance", &[]);
        let order = call(
            variable("price"),
            "compareTo",
            std::slice::from_ref(&balance),
        );
        let size = call(variable("entries"), "size", &[]);
        let found = call(variable("ownerRepository"), "findById", &[variable("id")]);
        let status = call(variable("order"), "getStatus", &[]);
        let closed = Term::Constant("CLOSED".into());
        for (left, relation, right, text) in [
            (&variable("amount"), Above, &balance, "amount above balance"),
            (&order, Below, &number("0"), "price below balance"),
            (&order, AtLeast, &number("1"), "price above balance"),
            (&number("0"), Above, &balance, "negative balance"),
            (&size, Equal, &number("1"), "one entry"),
            (&found, Equal, &Term::Null, "no owner"),
            (&closed, Equal, &status, "status is closed"),
            (&Term::This, Equal, &variable("o"), "same instance"),
        ] {
            assert_eq!(phrase(left, relation, right).unwrap().text, text);
        }
    }

    #[test]
    fn a_call_that_gave_false_is_negated_as_english_would() {
        let dash = [Term::Text("-".into())];
        let ids = ["pet", "other"].map(|it| call(variable(it), "getId", &[]));
        for (term, text) in [
            (call(variable("pet"), "isNew", &[]), "pet is not new"),
            (call(Term::This, "frozen", &[]), "not frozen"),
            (
                call(variable("source"), "withdraw", &[variable("money")]),
                "source withdraw fails",
            ),
            (call(variable("name"), "hasText", &[]), "blank name"),
            (call(ids[0].clone(), "equals", &ids[1..]), "different id"),
            (
                call(variable("flag"), "startsWith", &dash),
                "flag does not start with minus",
            ),
        ] {
            assert_eq!(predicate(&term, false).unwrap().text, text);
        }
    }

    #[test]
    fn a_value_without_a_name_gives_no_phrase() {
        assert_eq!(phrase(&variable(""), Equal, &Term::Null), None);
    }
}
