//! Takes the literals out of Java code, so that code which differs only in them compares as equal.

use super::tree::{Expr, Name, Type};
use super::written::Written;

/// The literals at one place, or at several that always have the same value, in each piece of code.
#[derive(Clone)]
pub(super) struct Column {
    pub ty: Type,
    pub values: Vec<Expr>,
    /// The numbers of those places.
    pub holes: Vec<usize>,
}

/// The type of a literal other than `null`, or of a constant of one of these enums.
pub(super) fn type_of(value: &Expr, enums: &[Type]) -> Option<Type> {
    let plain = |keyword: &str| Some(Type::Plain(keyword.into()));
    match value {
        Expr::Literal(token) => match token.chars().next()? {
            '"' => Some(Type::named("java.lang.String")),
            '\'' => plain("char"),
            _ if token.parse::<bool>().is_ok() => plain("boolean"),
            _ if token.parse::<i32>().is_ok() => plain("int"),
            '-' | '0'..='9' if token.ends_with('L') => plain("long"),
            '-' | '0'..='9' if token.ends_with('f') => plain("float"),
            _ => token.parse::<f64>().ok().and(plain("double")),
        },
        Expr::Cast(ty @ Type::Plain(_), inner) if matches!(**inner, Expr::Literal(_)) => {
            Some(ty.clone())
        }
        Expr::Field(Some(owner), Name::Plain(_)) => match &**owner {
            Expr::Type(ty) if enums.contains(ty) => Some(ty.clone()),
            _ => None,
        },
        _ => None,
    }
}

/// Leaves a hole of its type in place of each literal, and gives the literals.
pub(super) fn hollow(code: &mut Expr, enums: &[Type]) -> Vec<Expr> {
    let mut literals = Vec::new();
    code.visit(&mut |part| {
        let Some(ty) = type_of(part, enums) else {
            return true;
        };
        literals.push(std::mem::replace(part, Expr::literal("").cast(ty)));
        false
    });
    literals
}

/// Gives each hole the next of some values.
pub(super) fn fill(code: &mut Expr, values: &mut impl Iterator<Item = Expr>) {
    code.visit(&mut |part| {
        let is_hole = matches!(part, Expr::Cast(_, inner) if **inner == Expr::literal(""));
        if is_hole && let Some(value) = values.next() {
            *part = value;
        }
        !is_hole
    });
}

/// The holes whose literals differ between rows, or that `is_wanted` picks by their number.
pub(super) fn columns(
    rows: &[&[Expr]],
    enums: &[Type],
    is_wanted: impl Fn(usize) -> bool,
) -> Vec<Column> {
    let mut columns: Vec<Column> = Vec::new();
    for hole in 0..rows[0].len() {
        let values = Vec::from_iter(rows.iter().map(|row| row[hole].clone()));
        if let Some(same) = columns.iter_mut().find(|it| it.values == values) {
            same.holes.push(hole);
        } else if is_wanted(hole) || values.iter().any(|it| *it != values[0]) {
            let ty = type_of(&values[0], enums);
            columns.extend(ty.map(|ty| Column {
                ty,
                values,
                holes: vec![hole],
            }));
        }
    }
    columns
}

/// A row's literals, with a variable in place of those of each named column.
pub(super) fn with_variables(row: &[Expr], columns: &[(String, Column)]) -> Vec<Expr> {
    let mut values = row.to_vec();
    for (name, column) in columns {
        column
            .holes
            .iter()
            .for_each(|&at| values[at] = Expr::variable(name));
    }
    values
}

impl Column {
    /// What every test passes its value as. Empty for values that the tests only expect.
    pub fn roles<'t>(&self, tests: &[&'t Written]) -> Vec<&'t str> {
        let is_shared = |name: &&str| {
            let has = |(test, value): (&&Written, &Expr)| {
                test.inputs
                    .iter()
                    .any(|it| it.name == *name && it.value == *value)
            };
            tests.iter().zip(&self.values).all(has)
        };
        let own = tests[0]
            .inputs
            .iter()
            .filter(|it| it.value == self.values[0]);
        own.map(|it| it.name.as_str()).filter(is_shared).collect()
    }
}
