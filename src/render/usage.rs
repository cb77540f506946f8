//! How the values of one scenario are used. It is worked out before any of the test is written.

use super::Style;
use crate::catalog::{Catalog, Operation, OperationKind, TypeId, ValueType};
use crate::java::types::Type;
use crate::runner::Value;
use crate::search::Problem;
use crate::suite::{Scenario, TextPattern};
use crate::testcase::{Input, Statement};

/// Counting a mention as two uses gives the value a variable.
const MENTION: usize = 2;

/// How one test is to be written.
#[derive(Clone, Copy)]
pub(super) struct Options<'a> {
    pub style: &'a Style,
    /// Write out type arguments and casts, because the compiler could not infer them.
    pub explicit: bool,
    /// The suite has the subject and its mocks as fields.
    pub has_fixture: bool,
}

impl<'a> Options<'a> {
    /// For a test that is shown outside any suite.
    pub fn alone(style: &'a Style) -> Self {
        Self {
            style,
            explicit: false,
            has_fixture: false,
        }
    }
}

/// A `position` is that of a statement, and a `slot` that of one of its inputs.
pub(super) struct Usage<'a> {
    pub scenario: &'a Scenario,
    pub problem: &'a Problem,
    pub catalog: &'a Catalog,
    pub statements: &'a [Statement],
    pub options: Options<'a>,
    /// By statement: how often the test refers to its value.
    pub counts: Vec<usize>,
}

impl<'a> Usage<'a> {
    pub fn new(scenario: &'a Scenario, problem: &'a Problem, options: Options<'a>) -> Self {
        Self {
            scenario,
            problem,
            catalog: &problem.catalog,
            statements: &scenario.test.statements,
            options,
            counts: counts(scenario),
        }
    }

    pub fn operation(&self, position: usize) -> Option<&'a Operation> {
        self.statements[position]
            .operation()
            .map(|id| &self.catalog[id])
    }

    pub fn type_id(&self, position: usize) -> TypeId {
        self.statements[position].ty(self.catalog)
    }

    pub fn type_of(&self, position: usize) -> &'a ValueType {
        &self.catalog[self.type_id(position)]
    }

    /// Whether the statement constructs and injects the subject.
    pub fn is_subject(&self, position: usize) -> bool {
        self.statements[position].operation() == self.catalog.injection()
    }

    /// Each statement that takes a value, with its operation and the slot.
    pub fn users(&self, position: usize) -> impl Iterator<Item = (usize, &'a Operation, usize)> {
        (position..self.statements.len()).flat_map(move |user| {
            let inputs = self.statements[user].inputs().iter().enumerate();
            let slots = inputs.filter(move |it| *it.1 == Input::of(position));
            slots.filter_map(move |(slot, _)| Some((user, self.operation(user)?, slot)))
        })
    }

    /// None unless the test refers to the value just once.
    pub fn sole_user(&self, position: usize) -> Option<(usize, &'a Operation, usize)> {
        self.users(position)
            .next()
            .filter(|_| self.counts[position] == 1)
    }

    /// Whether the test asserts how the call under test ends, as it has no values to assert.
    pub fn asserts_outcome(&self) -> bool {
        let Scenario {
            thrown,
            focus,
            checks,
            ..
        } = self.scenario;
        thrown.is_some() || checks.iter().all(|it| it.statement < *focus && !it.at_end)
    }

    /// Whether the call under test is made inside a lambda.
    pub fn defers_focus(&self) -> bool {
        self.scenario.thrown.is_some() || (self.asserts_outcome() && !self.scenario.returns_object)
    }

    /// Whether an overload might accept these arguments, by subtyping, boxing or widening.
    pub fn could_take(&self, parameters: &[TypeId], arguments: &[usize]) -> bool {
        let fits = |(&parameter, &argument): (&TypeId, &usize)| {
            let wanted = &self.catalog[parameter].java;
            let widens = match (wanted, self.type_of(argument).java.unboxed()) {
                (Type::Primitive(to), Some(from)) => from <= *to,
                _ => false,
            };
            self.catalog.accepts(parameter, self.type_id(argument))
                || widens
                || (wanted.is_reference() && self.statements[argument].is_null())
        };
        parameters.len() == arguments.len() && parameters.iter().zip(arguments).all(fits)
    }

    /// Whether an array is written as the separate arguments of a varargs call.
    pub fn is_spread(&self, position: usize) -> bool {
        let is_array = self
            .operation(position)
            .is_some_and(|it| matches!(it.kind, OperationKind::Array));
        let Some((user, call, slot)) = self.sole_user(position).filter(|_| is_array) else {
            return false;
        };
        let elements: Vec<_> = self.statements[position].uses().collect();
        let receivers = usize::from(call.has_receiver);
        let before = self.statements[user].uses().take(slot).skip(receivers);
        let arguments: Vec<_> = before.chain(elements.iter().copied()).collect();
        // Kotlin widens no argument, so there the types of the arguments can rule an overload out.
        let is_strict = call.kotlin.is_some();
        let has_exact_elements = !elements.is_empty()
            && elements
                .iter()
                .all(|&at| self.type_of(at).java.clone().array() == self.type_of(position).java);
        let is_ruled_out = |(overload, is_varargs): &(Vec<TypeId>, bool)| match is_varargs {
            true => {
                is_strict && has_exact_elements && overload.len() == call.inputs.len() - receivers
            }
            false => {
                overload.len() != arguments.len()
                    || (is_strict && !self.could_take(overload, &arguments))
            }
        };
        call.is_varargs
            && slot + 1 == call.inputs.len()
            && self.type_id(position) == call.inputs[slot]
            && !self.options.explicit
            && call.overloads.iter().all(is_ruled_out)
            && !matches!(elements[..], [only] if self.type_of(only).java.is_array())
    }
}

/// Counts the statements that take each value, and the assertions and stubs that mention it later.
fn counts(scenario: &Scenario) -> Vec<usize> {
    let mut counts = scenario.test.use_counts();
    for assertion in &scenario.checks {
        let checks_both_ends = matches!(
            &assertion.variation.pattern,
            Some(TextPattern::Ends { start, end }) if !start.is_empty() && !end.is_empty()
        );
        if assertion.at_end || checks_both_ends {
            counts[assertion.statement] += MENTION;
        }
        let elements = assertion
            .value
            .elements()
            .iter()
            .filter(|_| assertion.value.holds_own_objects());
        for value in elements.chain([&assertion.value]) {
            if let Value::Same(earlier) = *value {
                counts[earlier] += MENTION;
            }
        }
        if let Value::Response(facts) = &assertion.value {
            for fact in facts {
                if let Value::Same(earlier) = fact.value {
                    counts[earlier] += MENTION;
                }
            }
        }
    }
    for received in scenario.details.journals.values().flatten() {
        let is_verified = scenario
            .checks
            .iter()
            .any(|it| it.value == Value::Verified(received.method));
        let arguments = received
            .calls
            .iter()
            .flatten()
            .flat_map(|it| it.elements().iter().chain([it]));
        for argument in arguments {
            // The result of the call under test gets a variable only for the sake of a verification.
            if let &Value::Same(earlier) = argument
                && earlier < counts.len()
                && (earlier < scenario.focus || is_verified)
            {
                counts[earlier] += MENTION;
            }
        }
    }
    counts
}

/// Whether the operation is one whose inputs are properties, dependencies or a mock's answers.
pub(super) fn is_composite(operation: &Operation) -> bool {
    operation.is_mock()
        || matches!(
            operation.kind,
            OperationKind::Injection(_) | OperationKind::DataObject(_) | OperationKind::Getters(_)
        )
}
