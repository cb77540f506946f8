//! The reasons why a failure may be the fault of its test, and so is not to fail a build.

use super::{Category, Finding, Severity};
use crate::catalog::{Catalog, Operation, OperationKind, Throws};
use crate::java::types::{Primitive, Type};
use crate::project::Javadoc;
use crate::runner::{Marks, Value};
use crate::testcase::{Input, Literal, Statement, Test};

/// A failure that takes more calls than this is more often a misuse than a bug.
const MAX_CALLS: usize = 6;
const MAX_NUMBER: u64 = 100;

/// The search makes all of these up.
const MADE_UP: Marks = Marks(
    Marks::ENVIRONMENT.0
        | Marks::INHERITED_ENVIRONMENT.0
        | Marks::FILES.0
        | Marks::CLOCK.0
        | Marks::SCHEDULE.0,
);

const PRECONDITIONS: &str = "must |should be|should not|should only|assum|undefined|unspecified|\
    positive|negative|greater than|at least|infinite|forever|endless|cycl|circular|precondition|\
    no check|not check|before calling|only be called|only be used|not be called|internal use";
const BREACHES: &str = "violat|inconsistent with|not consistent|not symmetric|break";
const BAD_INPUT: &str = "IllegalArgument|Format|Parse|Syntax|Malformed|Invalid|Decod";
const ENDINGS: [&str; 7] = [
    "dispose", "destroy", "release", "shutdown", "stop", "free", "recycle",
];

/// Settles which findings are of high severity, now that their reproducers are minimal.
pub(crate) fn weigh(
    findings: &mut [Finding],
    catalog: &Catalog,
    javadoc_of: impl Fn(&str) -> Javadoc,
) {
    for finding in findings {
        if finding.severity == Severity::Medium && breaks_promise(finding, catalog, &javadoc_of) {
            finding.severity = Severity::High;
        }
        if finding.severity == Severity::High
            && (is_doubtful(finding, catalog) || is_excused(finding, catalog, &javadoc_of))
        {
            finding.severity = Severity::Medium;
        }
    }
}

/// Whether a call that says how it rejects bad input runs out of bounds on a text or on bytes.
fn breaks_promise(
    finding: &Finding,
    catalog: &Catalog,
    javadoc_of: impl Fn(&str) -> Javadoc,
) -> bool {
    let test = &finding.reproducer.test;
    let Some(call) = test.operations().last().map(|id| &catalog[id]) else {
        return false;
    };
    let names_rejection = || {
        let documented = javadoc_of(&catalog.members[call.member].owner).exceptions();
        let method = format!("#{}", catalog.members[call.member].name);
        let own = documented.iter().filter(|it| it.0.ends_with(&method));
        own.flat_map(|it| it.1).any(|it| has_any(it, BAD_INPUT))
    };
    let is_text = |statement: &Statement| matches!(statement.literal(), Some(Literal::Text(_)));
    // With texts in two calls, one of them may have set the object up wrongly.
    let given_text = test.statements.iter();
    let given_text = given_text.filter(|it| it.uses().any(|at| is_text(&test.statements[at])));
    let is_text_or_flag = |statement: &Statement| {
        is_text(statement)
            || statement.literal().is_none()
            || catalog[statement.ty(catalog)].java == Type::Primitive(Primitive::Boolean)
    };
    finding.cause.kind == Category::Bounds
        && given_text.count() == 1
        && test.statements.iter().all(is_text_or_flag)
        && (call.throws == Throws::Exception || names_rejection())
}

fn is_doubtful(finding: &Finding, catalog: &Catalog) -> bool {
    let (test, kind) = (&finding.reproducer.test, finding.cause.kind);
    let operations = || test.operations().map(|id| &catalog[id]);
    if kind == Category::Contract {
        let is_odd = |it: &Literal| matches!(it, Literal::Float(value) if value.is_nan());
        return literals(test).any(is_odd);
    }
    let is_misuse = operations().count() > MAX_CALLS
        || operations().any(|it| matches!(it.kind, OperationKind::Write))
        || operations()
            .take(operations().count() - 1)
            .any(|it| ends_life(it, catalog))
        || finding.cause.place.class.contains(".internal.")
        || links_twice(test, catalog);
    is_misuse
        || finding.trace.marks.has_any(MADE_UP)
        || match kind {
            Category::Hang | Category::Recursion => may_be_long(finding, catalog),
            // Its authors have tried such input, so the assertion is there to rule it out.
            Category::Assertion => literals(test).all(is_plain),
            _ => false,
        }
}

fn ends_life(call: &Operation, catalog: &Catalog) -> bool {
    call.has_receiver
        && (ENDINGS.contains(&call.name.as_str())
            || (call.name == "close" && catalog[call.inputs[0]].is_closeable))
}

fn literals(test: &Test) -> impl Iterator<Item = &Literal> {
    test.statements.iter().filter_map(Statement::literal)
}

fn is_plain(literal: &Literal) -> bool {
    match literal {
        Literal::Null => true,
        Literal::Integer(value) => value.unsigned_abs() <= 2,
        Literal::Float(value) => !value.is_finite() || value.abs() <= 2.0,
        Literal::Text(text) => text.len() <= 1,
    }
}

/// Whether some input could ask for a great deal of work: a large number, a tiny step or a date.
fn may_be_long(finding: &Finding, catalog: &Catalog) -> bool {
    let is_extreme = |literal: &Literal| match literal {
        Literal::Null => false,
        Literal::Integer(value) => value.unsigned_abs() > MAX_NUMBER,
        Literal::Float(value) => {
            *value != 0.0 && !(0.01..=MAX_NUMBER as f64).contains(&value.abs())
        }
        Literal::Text(text) => text.iter().filter(|it| matches!(it, 0x30..=0x39)).count() > 2,
    };
    let test = &finding.reproducer.test;
    let results = finding.trace.observation.iter().flat_map(|it| &it.results);
    let mut inputs = results.zip(test.use_counts()).filter(|it| it.1 > 0);
    let is_unbounded = |statement: &Statement| {
        let class = catalog[statement.ty(catalog)].java.class_name();
        class.is_some_and(|it| has_any(it, "java.math.|Date|Time|Calendar|Instant|Duration|Period"))
    };
    test.statements.iter().any(is_unbounded)
        || inputs.any(|((_, value), _)| match value {
            Value::Primitive(Primitive::Char, _) => false,
            Value::Primitive(_, number) => is_extreme(number),
            Value::Text(text) => is_extreme(&Literal::Text(text[..].into())),
            _ => false,
        })
}

/// Whether a call joins two objects that are joined already, or an object with itself. Only then
/// can a test have built a structure that contains itself.
pub(super) fn links_twice(test: &Test, catalog: &Catalog) -> bool {
    let is_object = |at: usize| {
        let ty = &catalog[test.statements[at].ty(catalog)];
        let is_constant = |id| {
            let operation: &Operation = &catalog[id];
            operation.inputs.is_empty() && matches!(operation.kind, OperationKind::Read { .. })
        };
        ty.literal.is_none()
            && ty.java.is_reference()
            && test.operation_at(at).is_some_and(|id| !is_constant(id))
    };
    let mut groups: Vec<usize> = (0..test.len()).collect();
    for (at, statement) in test.statements.iter().enumerate() {
        for used in statement.uses().filter(|&used| is_object(used)) {
            let joined = groups[used];
            if joined == at {
                return true;
            }
            groups
                .iter_mut()
                .filter(|it| **it == joined)
                .for_each(|it| *it = at);
        }
        if statement.inputs().contains(&Input::This) {
            return true;
        }
    }
    false
}

/// Whether the Javadoc of a method that the test calls sets a condition, or admits the breach.
fn is_excused(finding: &Finding, catalog: &Catalog, javadoc_of: impl Fn(&str) -> Javadoc) -> bool {
    let place = &finding.cause.place;
    if finding.cause.kind == Category::Contract {
        let javadoc = javadoc_of(&place.class);
        let mut comments = javadoc.about("").chain(javadoc.about(&place.method));
        return comments.any(|it| has_any(&it.to_lowercase(), BREACHES));
    }
    let calls = finding.reproducer.test.operations();
    let mut members = calls.map(|id| &catalog.members[catalog[id].member]);
    members.any(|member| {
        let javadoc = javadoc_of(&member.owner);
        let is_internal =
            |comment: &str| has_any(&comment.to_lowercase(), "internal use|used internally");
        javadoc.about("").any(is_internal)
            || (!member.name.is_empty() && javadoc.about(&member.name).any(sets_condition))
    })
}

/// What a comment says of null, of its result or of its exceptions is no such condition.
fn sets_condition(comment: &str) -> bool {
    let comment = comment.to_lowercase();
    let blocks = comment.split(" @");
    blocks
        .filter(|it| {
            !["throws", "exception", "return"]
                .iter()
                .any(|tag| it.starts_with(tag))
        })
        .flat_map(|block| block.split(". "))
        .any(|sentence| !sentence.contains("null") && has_any(sentence, PRECONDITIONS))
}

fn has_any(text: &str, parts: &str) -> bool {
    parts.split('|').any(|it| text.contains(it))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_condition_on_an_argument_counts_and_one_about_null_or_the_result_does_not() {
        assert!(sets_condition(
            "/** Counts. @param step Must be above zero */"
        ));
        assert!(!sets_condition(
            "/** Counts. @param text must not be {@code null} */"
        ));
        assert!(!sets_condition("/** Counts. @return a positive number */"));
        assert!(!sets_condition(
            "/** @throws IllegalArgumentException if negative */"
        ));
    }
}
