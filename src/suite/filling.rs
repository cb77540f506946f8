//! Plain values for the arguments, properties and answers that a test left empty. A subject that copies a null
//! or a zero looks the same as one that copies nothing, so a test is stronger with them filled.

use smallvec::smallvec;

use super::edits::Edit;
use crate::catalog::{Catalog, InputPurpose, LiteralKind, TypeId};
use crate::java::types::{OBJECT, Primitive, Type};
use crate::testcase::{Input, Literal, MAX_LENGTH, Statement, Test, units};

/// The position and the slot of each empty property or answer that has a plain value.
pub(super) fn empty_inputs(test: &Test, catalog: &Catalog) -> Vec<(usize, usize)> {
    let mut found = Vec::new();
    for (position, statement) in test.statements.iter().enumerate() {
        let operation = statement
            .operation()
            .map(|id| &catalog[id])
            .filter(|it| !it.is_stub());
        for (slot, optional) in operation.iter().flat_map(|it| it.optional_positions()) {
            let is_value = matches!(
                optional.purpose,
                InputPurpose::Property | InputPurpose::Answer(_)
            );
            if is_value
                && statement.inputs()[slot] == Input::Default
                && operation.is_some_and(|it| !plain_value(it.inputs[slot], catalog).is_empty())
            {
                found.push((position, slot));
            }
        }
    }
    found
}

/// Edits that give one of the last call's numbers the identifier of one of the test's entities, so that
/// a mock finds the entity that it is asked for.
pub(super) fn alignments(test: &Test, catalog: &Catalog) -> Vec<Edit> {
    let identifiers = test.statements.iter().flat_map(|statement| {
        let is_id = |slot: usize| {
            statement
                .operation()
                .and_then(|id| catalog.name_of_input(id, slot))
                == Some("id")
        };
        let inputs = statement
            .inputs()
            .iter()
            .enumerate()
            .filter(move |it| is_id(it.0));
        inputs.filter_map(|it| it.1.position())
    });
    let numbers = |at: &usize| matches!(test.statements[*at].literal(), Some(Literal::Integer(_)));
    let mut edits = Vec::new();
    for identifier in identifiers.filter(numbers) {
        let arguments = test.statements.last().into_iter().flat_map(Statement::uses);
        let alike = arguments.filter(numbers).filter(|&at| {
            test.statements[at].ty(catalog) == test.statements[identifier].ty(catalog)
        });
        edits.extend(alike.filter_map(|at| {
            Some(Edit::Align(
                at,
                test.statements[identifier].literal()?.clone(),
            ))
        }));
    }
    edits
}

pub(super) fn filled(original: &Test, position: usize, slot: usize, catalog: &Catalog) -> Test {
    let mut test = original.clone();
    let Some(id) = test.statements[position].operation() else {
        return test;
    };
    let value = plain_value(catalog[id].inputs[slot], catalog);
    let added = value.len();
    test.statements
        .iter_mut()
        .for_each(|it| it.renumber(|used| used + added));
    test.statements[position].set_input(slot, Input::of(added - 1));
    test.statements.splice(..0, value);
    test
}

/// None if the statement at a position has no plain value to stand in for it.
pub(super) fn making_plain(test: &Test, position: usize, catalog: &Catalog) -> Option<Edit> {
    let added = plain_value(test.statements[position].ty(catalog), catalog).len();
    (added > 0 && test.len() + added <= MAX_LENGTH).then_some(Edit::MakePlain(position))
}

pub(super) fn made_plain(original: &Test, position: usize, catalog: &Catalog) -> Test {
    let mut test = original.clone();
    let mut value = plain_value(test.statements[position].ty(catalog), catalog);
    for statement in &mut test.statements {
        statement.renumber(|used| used + (value.len() - 1) * usize::from(used >= position));
    }
    for statement in &mut value {
        statement.renumber(|used| used + position);
    }
    test.statements.splice(position..=position, value);
    test
}

/// Statements of which the last gives a value of the type. Empty if that takes more than literals.
fn plain_value(ty: TypeId, catalog: &Catalog) -> Vec<Statement> {
    let substitutes = catalog[ty]
        .substitutes
        .iter()
        .copied()
        .filter(|_| catalog[ty].java.unboxed().is_some() || catalog[ty].java.is(OBJECT));
    if let Some(literal) = [ty]
        .into_iter()
        .chain(substitutes)
        .find_map(|it| plain_literal(it, catalog))
    {
        return vec![literal];
    }
    let made = catalog[ty].makers.iter().filter_map(|&(id, _)| {
        let maker = &catalog[id];
        let literals = maker.inputs[..maker.required()]
            .iter()
            .map(|&it| plain_literal(it, catalog));
        let mut statements: Vec<_> = literals
            .collect::<Option<_>>()
            .filter(|_| !maker.is_stub() && !maker.has_receiver && maker.injection().is_none())?;
        let mut inputs = smallvec![Input::Default; maker.inputs.len()];
        (0..statements.len()).for_each(|at| inputs[at] = Input::of(at));
        statements.push(Statement::Call(id, inputs));
        Some((catalog.awkwardness(id), statements))
    });
    // A value that is made from one literal can differ from the test's others, and a constant cannot.
    made.min_by_key(|(awkwardness, it)| awkwardness + it.len().abs_diff(2))
        .map_or_else(Vec::new, |it| it.1)
}

fn plain_literal(ty: TypeId, catalog: &Catalog) -> Option<Statement> {
    let literal = match (catalog[ty].literal?, &catalog[ty].java) {
        (LiteralKind::Text, _) => Literal::Text(units("a").into()),
        (_, Type::Primitive(Primitive::Int | Primitive::Long)) => Literal::Integer(1),
        (_, Type::Primitive(Primitive::Float | Primitive::Double)) => Literal::Float(1.5),
        _ => return None,
    };
    Some(Statement::Literal(ty, literal))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::tests::till_catalog;
    use crate::testcase::Answer;

    #[test]
    fn an_empty_answer_is_filled_and_a_setting_keeps_its_preset() {
        let (catalog, _) = till_catalog(true);
        let till = Statement::Call(catalog.injection().unwrap(), smallvec![Input::Default; 2]);
        let test = Test {
            statements: vec![till],
        };

        assert_eq!(empty_inputs(&test, &catalog), [(0, 0)]);
        assert_eq!(
            filled(&test, 0, 0, &catalog).answers(1, 0, &catalog),
            [Answer::Value(0)]
        );
    }
}
