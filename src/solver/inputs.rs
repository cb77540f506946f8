//! Gives a test the values of a solution.

use super::{Number, Solution};
use crate::catalog::{Catalog, LiteralKind, OperationKind, TypeId};
use crate::runner::Part;
use crate::testcase::{Input, Literal, MAX_LENGTH, Statement, Test, narrow, units};

const MAX_TEXT: i64 = 4096;
const MAX_ELEMENTS: i64 = 64;
const MAX_SCALE: i64 = 64;

/// The test with a value of its own for each use of a number, a string or an object that is only
/// constructed and passed on, so that each can be chosen freely.
pub(crate) fn with_own_values(test: &Test, catalog: &Catalog) -> Test {
    let mut test = test.clone();
    let mut at = test.len();
    while at > 0 {
        at -= 1;
        for slot in 0..test.statements[at].inputs().len() {
            let used = test.statements[at].inputs()[slot].position();
            if let Some(used) =
                used.filter(|&it| test.len() < MAX_LENGTH && is_shared_value(&test, it, catalog))
            {
                let original = test.statements[used].clone();
                let copy = insert(&mut test, &mut at, original);
                test.statements[at].set_input(slot, copy);
            }
        }
    }
    test
}

fn is_shared_value(test: &Test, position: usize, catalog: &Catalog) -> bool {
    let is_called = |user: &Statement| {
        user.operation().is_some_and(|id| catalog[id].has_receiver)
            && user.inputs()[0] == Input::of(position)
    };
    let can_be_copied = match &test.statements[position] {
        Statement::Literal(_, Literal::Null) => false,
        Statement::Literal(ty, _) => !matches!(
            catalog[*ty].literal,
            Some(LiteralKind::Bytes | LiteralKind::Chars)
        ),
        Statement::Call(id, _) => match &catalog[*id].kind {
            OperationKind::Recipe(recipe) => recipe.inline,
            OperationKind::Constructor | OperationKind::DataObject(_) => {
                !test.statements.iter().any(is_called)
            }
            _ => false,
        },
    };
    can_be_copied && test.use_counts()[position] > 1
}

/// None if a test cannot hold the values.
pub(crate) fn with_solution(test: &Test, solution: &Solution, catalog: &Catalog) -> Option<Test> {
    let mut test = test.clone();
    // From the end, since a statement may need new ones before it.
    for at in (0..test.len()).rev() {
        let values = solution
            .iter()
            .filter(|(variable, _)| variable.statement == at);
        let values: Vec<_> = values
            .map(|(variable, value)| (variable.part, value))
            .collect();
        let Some(&(part, first)) = values.first() else {
            continue;
        };
        match (&test.statements[at], first) {
            (Statement::Literal(ty, old), _) => {
                test.statements[at] =
                    Statement::Literal(*ty, literal(catalog[*ty].literal?, old, &values)?);
            }
            (_, &Number::Integer(length)) if part == Part::Length => {
                resize(&mut test, at, length, catalog)?
            }
            _ => respell(&mut test, at, &values, catalog)?,
        }
    }
    test.prune(catalog);
    (test.len() <= MAX_LENGTH).then_some(test)
}

fn integer(values: &[(Part, &Number)], wanted: Part) -> Option<i64> {
    values.iter().find_map(|&(part, value)| match value {
        Number::Integer(value) if part == wanted => Some(*value),
        _ => None,
    })
}

fn literal(kind: LiteralKind, old: &Literal, values: &[(Part, &Number)]) -> Option<Literal> {
    match (kind, old, values[0].1) {
        (LiteralKind::Primitive(_), _, Number::Integer(value)) => Some(Literal::Integer(*value)),
        (LiteralKind::Primitive(primitive), _, Number::Float(value)) => {
            Some(narrow(primitive, Literal::Float(*value)))
        }
        (_, Literal::Text(old), _) => {
            let length = integer(values, Part::Length).unwrap_or(old.len() as i64);
            let (filler, mask) = if kind == LiteralKind::Bytes {
                (0, 0xff)
            } else {
                (b'a'.into(), 0xffff)
            };
            let unit = |at| {
                let solved = integer(values, Part::Element(at)).map(|it| it as u16 & mask);
                solved.or(old.get(at).copied()).unwrap_or(filler)
            };
            (length <= MAX_TEXT).then(|| Literal::Text((0..length as usize).map(unit).collect()))
        }
        _ => None,
    }
}

/// Cuts an array short, or repeats its last element.
fn resize(test: &mut Test, mut at: usize, length: i64, catalog: &Catalog) -> Option<()> {
    let operation = test.operation_at(at).filter(|_| length <= MAX_ELEMENTS)?;
    while test.statements[at].inputs().len() < length as usize {
        let last = test.statements[at]
            .uses()
            .last()
            .map(|it| (it, test.statements[it].clone()));
        let element = match last {
            Some((shared, Statement::Call(..))) => Input::of(shared),
            Some((_, literal)) => insert(test, &mut at, literal),
            None => insert(
                test,
                &mut at,
                first_element(catalog[operation].inputs[0], catalog),
            ),
        };
        let inputs = test.statements[at]
            .inputs()
            .iter()
            .copied()
            .chain([element]);
        test.statements[at] = Statement::Call(operation, inputs.collect());
    }
    test.statements[at] = Statement::Call(
        operation,
        test.statements[at].inputs()[..length as usize].into(),
    );
    Some(())
}

fn first_element(ty: TypeId, catalog: &Catalog) -> Statement {
    let literal = match catalog[ty].literal {
        Some(LiteralKind::Primitive(primitive)) => narrow(primitive, Literal::Integer(1)),
        Some(_) => Literal::Text(units("a").into()),
        None => Literal::Null,
    };
    Statement::Literal(ty, literal)
}

/// Makes a big number from its digits, however the test made it before.
fn respell(
    test: &mut Test,
    mut at: usize,
    values: &[(Part, &Number)],
    catalog: &Catalog,
) -> Option<()> {
    let digits = values.iter().find_map(|(_, value)| match value {
        Number::Digits(digits) => Some(&**digits),
        _ => None,
    });
    let text = with_scale(digits.unwrap_or("1"), integer(values, Part::Scale))?;
    let ty = test.statements[at].ty(catalog);
    let maker = catalog.operation_ids().find(|&id| {
        catalog[id].result == ty
            && matches!(&catalog[id].kind, OperationKind::Recipe(it) if it.from_digits)
    })?;
    let text = Statement::Literal(catalog[maker].inputs[0], Literal::Text(units(&text).into()));
    let text = insert(test, &mut at, text);
    test.statements[at] = Statement::Call(maker, [text][..].into());
    Some(())
}

/// With just that many digits after the point or, without a scale, with as few as it takes.
fn with_scale(digits: &str, scale: Option<i64>) -> Option<String> {
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let scale = match scale {
        Some(scale) => usize::try_from(scale).ok().filter(|_| scale <= MAX_SCALE)?,
        None => fraction.trim_end_matches('0').len(),
    };
    Some(match scale {
        0 => whole.into(),
        _ => format!("{whole}.{fraction:0<scale$.scale$}"),
    })
}

/// Puts a statement before the one at `at`, which moves on by one.
fn insert(test: &mut Test, at: &mut usize, statement: Statement) -> Input {
    for later in &mut test.statements[*at..] {
        later.renumber(|old| old + usize::from(old >= *at));
    }
    test.statements.insert(*at, statement);
    *at += 1;
    Input::of(*at - 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_decimal_has_as_many_digits_as_its_scale_or_as_few_as_it_needs() {
        let spelled = |digits, scale| with_scale(digits, scale).unwrap();

        assert_eq!(spelled("-12.5", Some(3)), "-12.500");
        assert_eq!(spelled("12.0", Some(0)), "12");
        assert_eq!(spelled("1200.0", None), "1200");
        assert_eq!(spelled("0.250", None), "0.25");
        assert_eq!(with_scale("1", Some(-1)), None);
    }
}
