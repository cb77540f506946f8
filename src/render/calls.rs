//! Spells one call, with only the casts that choosing among overloads needs.

use super::Junit;
use super::body::Body;
use crate::catalog::spelling::{CLOSE, OPEN, mark};
use crate::catalog::{Kind, Operation, TypeId};
use crate::java::types::{OBJECT, Type};
use crate::subject::class::package_of;
use crate::testcase::Input;

/// Comes before each use of the temporary folder, so that a file can tell whether it needs one.
pub(super) const TEMP_DIR: &str = "\u{4}";

impl Body<'_> {
    pub(super) fn call(&self, operation: &Operation, inputs: &[Input]) -> String {
        let values: Vec<usize> = inputs
            .iter()
            .take(inputs.len() - operation.slots().len())
            .filter_map(|it| it.position())
            .collect();
        let (receiver, given) = values.split_at(usize::from(operation.has_receiver));
        let target = receiver.first().map_or_else(
            || operation.owner.clone(),
            |&at| self.receiver(at, operation),
        );
        let result = &self.catalog[operation.result];
        match &operation.kind {
            Kind::Read { .. } => format!("{target}.{}", operation.name),
            Kind::Write => format!(
                "{target}.{} = {}",
                operation.name, self.expressions[given[0]]
            ),
            Kind::ClassLiteral => format!("{}.class", operation.owner),
            Kind::Array => {
                let elements: Vec<_> = given
                    .iter()
                    .map(|&at| self.element(at, operation.inputs[0]))
                    .collect();
                let source = result.erased_source.as_deref().unwrap_or_default();
                match source.split_once("[]") {
                    Some((base, rest)) if given.is_empty() => format!("new {base}[0]{rest}"),
                    _ => format!("new {source} {{{}}}", elements.join(", ")),
                }
            }
            Kind::Cast => {
                let (from, value) = (
                    self.statements[given[0]].ty(self.catalog),
                    self.operand(given[0]),
                );
                // Java refuses a cast between types that it can tell are unrelated.
                match self.catalog.accepts(from, operation.result) {
                    true => format!("({}) {value}", operation.owner),
                    false => format!("({}) ({}) {value}", operation.owner, mark(OBJECT)),
                }
            }
            Kind::Element => format!("{}[{}]", self.operand(given[0]), self.expressions[given[1]]),

            Kind::Recipe(recipe) => self.fill(&recipe.template, operation, given),
            Kind::StandIn | Kind::Injection(_) | Kind::DataObject(_) | Kind::Getters(_) => {
                match operation.shape() {
                    Some(shape) => self.part(shape, inputs),
                    None => self.stub(
                        operation,
                        operation.stub(),
                        &inputs[given.len()..],
                        &self.arguments(operation, given),
                    ),
                }
            }
            Kind::Constructor => {
                let source = result.source.as_deref().unwrap_or(&operation.owner);
                let own = source
                    .ends_with('>')
                    .then(|| own_arguments(source))
                    .map_or("", |it| if self.explicit { it } else { "<>" });
                match receiver {
                    [] => format!(
                        "new {}{own}({})",
                        operation.owner,
                        self.arguments(operation, given)
                    ),
                    _ => format!(
                        "{target}.new {}{own}({})",
                        result.simple_name,
                        self.arguments(operation, given)
                    ),
                }
            }
            Kind::Method => {
                let sources: Option<Vec<_>> = operation
                    .type_arguments
                    .iter()
                    .map(|&ty| self.catalog[ty].source.as_deref())
                    .collect();
                let witness = sources
                    .filter(|it| self.explicit && !it.is_empty())
                    .map(|it| format!("<{}>", it.join(", ")));
                format!(
                    "{target}.{}{}({})",
                    witness.unwrap_or_default(),
                    operation.name,
                    self.arguments(operation, given)
                )
            }
        }
    }

    /// An expression that a cast or an index applies to as a whole.
    fn operand(&self, position: usize) -> String {
        let expression = &self.expressions[position];
        match expression.starts_with(['-', '('])
            || expression.starts_with("new ")
            || expression.contains(" + ")
        {
            true => format!("({expression})"),
            false => expression.clone(),
        }
    }

    /// Through a subclass in another package, a member that is not public cannot be reached.
    fn receiver(&self, position: usize, operation: &Operation) -> String {
        let package = |ty: TypeId| {
            self.catalog[ty]
                .java
                .class_name()
                .map(|name| package_of(name))
        };
        let is_foreign =
            package(self.statements[position].ty(self.catalog)) != package(operation.inputs[0]);
        let (plain, cast) = (
            &self.expressions[position],
            self.cast(position, operation.inputs[0]),
        );
        if cast != *plain && (self.explicit || (is_foreign && !operation.is_public)) {
            format!("({cast})")
        } else {
            plain.clone()
        }
    }

    /// Inside an initialiser of its own type, an array needs no `new`.
    fn element(&self, position: usize, ty: TypeId) -> &str {
        let expression = &self.expressions[position];
        let prefix = format!(
            "new {} ",
            self.catalog[ty]
                .erased_source
                .as_deref()
                .unwrap_or_default()
        );
        expression
            .strip_prefix(&prefix)
            .filter(|rest| rest.starts_with('{'))
            .unwrap_or(expression)
    }

    fn arguments(&self, operation: &Operation, given: &[usize]) -> String {
        let types = &operation.inputs[usize::from(operation.has_receiver)..];
        let is_contested = self.explicit
            || operation
                .rivals
                .iter()
                .any(|(rival, _)| self.could_take(rival, given));
        let spelled = given
            .iter()
            .zip(types)
            .enumerate()
            .map(|(slot, (&at, &ty))| {
                let is_last = operation.is_varargs && slot + 1 == given.len();
                match self.spread[at] {
                    true => self.spread_elements(at),
                    false if is_contested || (is_last && self.is_inexact(at, ty)) => {
                        self.cast(at, ty)
                    }
                    false => self.expressions[at].clone(),
                }
            });
        spelled
            .filter(|text| !text.is_empty())
            .collect::<Vec<_>>()
            .join(", ")
    }

    /// javac warns of such a varargs argument, which might be the array or its only element.
    fn is_inexact(&self, position: usize, array: TypeId) -> bool {
        self.statements[position].is_null()
            || self.type_of(position).java.erased() != self.catalog[array].java.erased()
    }

    /// Whether another overload might accept these arguments, by subtyping, boxing or widening.
    pub(super) fn could_take(&self, parameters: &[TypeId], given: &[usize]) -> bool {
        let fits = |(&ty, &at): (&TypeId, &usize)| {
            let (wanted, actual) = (&self.catalog[ty].java, self.statements[at].ty(self.catalog));
            let widens = matches!((wanted, self.catalog[actual].java.unboxed()), (Type::Primitive(to), Some(from)) if from <= *to);
            self.catalog.accepts(ty, actual)
                || widens
                || (wanted.is_reference() && self.statements[at].is_null())
        };
        parameters.len() == given.len() && parameters.iter().zip(given).all(fits)
    }

    fn cast(&self, position: usize, ty: TypeId) -> String {
        let (statement, expression) = (&self.statements[position], &self.expressions[position]);
        let (actual, wanted) = (&self.catalog[statement.ty(self.catalog)], &self.catalog[ty]);
        let is_exact = !statement.is_null()
            && if self.explicit {
                actual.java == wanted.java
            } else {
                actual.java.erased() == wanted.java.erased()
            };
        match &wanted.source {
            Some(source)
                if !is_exact && (expression.starts_with('-') || expression.contains(" + ")) =>
            {
                format!("({source}) ({expression})")
            }
            Some(source) if !is_exact => format!("({source}) {expression}"),
            _ => expression.clone(),
        }
    }

    /// Whether an array is only there to carry the arguments of a varargs call.
    pub(super) fn can_spread(&self, position: usize) -> bool {
        let array = &self.statements[position];
        let user = self.sole_user(position).and_then(|(user, slot)| {
            Some((&self.catalog[self.statements[user].operation()?], slot))
        });
        let Some((user, slot)) = user.filter(|_| {
            array
                .operation()
                .is_some_and(|id| matches!(self.catalog[id].kind, Kind::Array))
        }) else {
            return false;
        };
        let count = slot - usize::from(user.has_receiver && slot > 0) + array.inputs().len();
        let is_array = |at: usize| {
            matches!(
                self.catalog[self.statements[at].ty(self.catalog)].java,
                Type::Array(_)
            )
        };
        let before = self
            .sole_user(position)
            .into_iter()
            .flat_map(|(at, _)| self.statements[at].uses().take(slot));
        let spread: Vec<_> = before
            .skip(user.has_receiver.into())
            .chain(array.uses())
            .collect();
        // Kotlin widens no argument, so elements of just the wanted type choose among varargs.
        let is_decisive = user.kotlin.is_some()
            && !array.inputs().is_empty()
            && array
                .uses()
                .all(|at| self.type_of(at).java.clone().array() == self.type_of(position).java);
        user.is_varargs
            && slot + 1 == user.inputs.len()
            && array.ty(self.catalog) == user.inputs[slot]
            && !self.explicit
            && user
                .rivals
                .iter()
                .all(|(rival, is_varargs)| match is_varargs {
                    true => {
                        is_decisive
                            && rival.len() == user.inputs.len() - usize::from(user.has_receiver)
                    }
                    false => {
                        rival.len() != count
                            || (user.kotlin.is_some() && !self.could_take(rival, &spread))
                    }
                })
            && !(array.inputs().len() == 1 && array.uses().all(is_array))
    }

    fn spread_elements(&self, array: usize) -> String {
        let statement = &self.statements[array];
        let elements: Vec<_> = statement.uses().collect();
        match (&elements[..], statement.operation()) {
            // A lone null would be taken for the array.
            (&[only], Some(id)) if self.statements[only].is_null() => {
                self.cast(only, self.catalog[id].inputs[0])
            }
            _ => elements
                .iter()
                .map(|&at| self.expressions[at].as_str())
                .collect::<Vec<_>>()
                .join(", "),
        }
    }

    fn needs_cast_in_recipe(&self, recipe: &Operation, slot: usize, position: usize) -> bool {
        match recipe.is_varargs && slot + 1 == recipe.inputs.len() {
            true => self.is_inexact(position, recipe.inputs[slot]),
            false => self.statements[position].is_null() && recipe.type_arguments.is_empty(),
        }
    }

    fn fill(&self, template: &str, operation: &Operation, given: &[usize]) -> String {
        let marked = template
            .replace('{', &OPEN.to_string())
            .replace('}', &CLOSE.to_string());
        let mut parts = marked.split('$');
        let mut text = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let slot = part
                .chars()
                .next()
                .and_then(|it| it.to_digit(10))
                .map_or(given.len().saturating_sub(1), |it| it as usize);
            let (value, rest) = match part.strip_prefix("dir") {
                Some(rest) if self.junit == Junit::Five => (format!("{TEMP_DIR}tempDir"), rest),
                Some(rest) => (format!("{TEMP_DIR}tempDir.getRoot().toPath()"), rest),
                None if part.starts_with('T') => (
                    self.catalog[operation.type_arguments[0]]
                        .source
                        .clone()
                        .unwrap_or_default(),
                    &part[1..],
                ),
                None if self.spread[given[slot]] => (self.spread_elements(given[slot]), &part[1..]),
                None if self.needs_cast_in_recipe(operation, slot, given[slot]) => {
                    (self.cast(given[slot], operation.inputs[slot]), &part[1..])
                }
                None => (self.expressions[given[slot]].clone(), &part[1..]),
            };
            text = text + &value + rest;
        }
        // An empty list reads better without the empty list that it is copied from.
        text.replace(
            &format!("<>({}.asList())", mark("java.util.Arrays")),
            "<>()",
        )
    }
}

/// The last list of type arguments in a type's spelling, with its brackets.
fn own_arguments(source: &str) -> &str {
    let mut depth = 0;
    let opens = |&(_, letter): &(usize, char)| {
        depth += i32::from(letter == '>') - i32::from(letter == '<');
        depth == 0
    };
    &source[source
        .char_indices()
        .rev()
        .find(opens)
        .map_or(0, |(at, _)| at)..]
}
