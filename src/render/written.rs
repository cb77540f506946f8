//! A test method of a suite, with what it takes to rewrite it together with the others.

use super::dialect::Dialect;
use super::tree::{Body, Expr, Method, Stmt, Type};
use super::usage::Usage;
use super::variables::Variables;
use super::walk::{declarations, expressions};
use super::words::noun;
use crate::catalog::{OperationKind, Throws};
use crate::runner::{Marks, Value};
use crate::subject::classes::is_identifier;

#[derive(Clone)]
pub(super) struct Written {
    /// The numbers of the draft's tests that it stands for.
    pub entries: Vec<usize>,
    /// Its body is in `statements`.
    pub method: Method,
    pub statements: Vec<Stmt>,
    /// The method that gives the rows of a parameterised test in TestNG.
    pub provider: Option<Method>,
    /// The name of the method under test.
    pub tested: String,
    /// The literals that the test passes in.
    pub inputs: Vec<Input>,
    /// The enums whose constants it may mention.
    pub enums: Vec<Type>,
    /// The types of the objects that it gets from calls with checked exceptions.
    pub throwing: Vec<Type>,
    /// It neither reads nor changes anything beyond its own objects.
    pub is_self_contained: bool,
    /// It might pass as the search ran it, and fail as it is written now.
    pub is_rewritten: bool,
}

#[derive(Clone)]
pub(super) struct Input {
    pub value: Expr,
    /// That of the parameter or the property which takes it, or else a noun for its type.
    pub name: String,
}

impl Written {
    pub fn new(entry: usize, mut method: Method, usage: &Usage, dialect: &dyn Dialect) -> Self {
        let Body::Lines(statements) = std::mem::replace(&mut method.body, Body::Lines(Vec::new()))
        else {
            unreachable!("a test has a block")
        };
        let scenario = usage.scenario;
        let positions = 0..usage.statements.len();
        let enums = usage.catalog.enums.iter().map(|&it| &usage.catalog[it]);
        let expected = scenario
            .checks
            .iter()
            .filter_map(|check| match &check.value {
                Value::Enum(class, _) => Some(class.into()),
                _ => None,
            });
        let operations = positions.clone().filter_map(|at| usage.operation(at));
        let throwing = operations.filter(|it| it.throws > Throws::Nothing);
        Self {
            throwing: throwing
                .map(|it| Type::or_object(&usage.catalog[it.result].source_type))
                .collect(),
            entries: vec![entry],
            tested: super::purpose::method(scenario, usage.problem),
            inputs: positions
                .flat_map(|at| inputs(usage, at, dialect))
                .collect(),
            enums: enums
                .map(|it| Type::or_object(&it.source_type))
                .chain(expected)
                .collect(),
            is_self_contained: !scenario.marks.has_any(
                Marks::SCHEDULE | Marks::ENVIRONMENT | Marks::READ_SETTING | Marks::LEFT_CHANGED,
            ) && !scenario.changes_shared_state(),
            is_rewritten: false,
            provider: None,
            method,
            statements,
        }
    }

    pub fn into_method(self) -> Method {
        Method {
            body: Body::Lines(self.statements),
            ..self.method
        }
    }

    /// The names that the test has given to variables and parameters, or uses as fields.
    pub fn names(&self) -> Vec<String> {
        let mut names = Vec::from_iter(self.method.parameters.iter().map(|it| it.name.clone()));
        let mut statements = self.statements.clone();
        names.extend(
            declarations(&mut statements)
                .iter()
                .map(|it| it.name.clone()),
        );
        for expression in expressions(&self.statements) {
            match expression {
                Expr::Variable(name) => names.push(name),
                Expr::Lambda(parameters, _) => names.extend(parameters),
                _ => {}
            }
        }
        names
    }
}

/// Takes a name, or a variant of it if it is among those that are taken.
pub(super) fn claim(name: &str, taken: &mut Vec<String>) -> String {
    let mut free = name.to_owned();
    if taken.contains(&free) || !is_identifier(name) {
        free = Variables::reserving(taken.clone()).claim(&[free]);
    }
    taken.push(free.clone());
    free
}

/// One for each use of a statement that is a literal or an enum's constant.
fn inputs(usage: &Usage, position: usize, dialect: &dyn Dialect) -> Vec<Input> {
    let ty = usage.type_of(position);
    let is_enum = usage.catalog.enums.contains(&usage.type_id(position));
    let value = match (
        usage.operation(position),
        usage.statements[position].literal(),
    ) {
        (None, Some(literal)) => dialect.literal(ty, literal),
        (Some(read), _) if is_enum && matches!(read.kind, OperationKind::Read { .. }) => {
            Expr::Type(Type::or_object(&ty.source_type)).field(&read.name)
        }
        _ => return Vec::new(),
    };
    let (hints, code) = (&usage.problem.hints, &usage.problem.code);
    let input = |(at, user, slot): (usize, _, _)| {
        let name = hints
            .parameter_name(user, slot, code)
            .or_else(|| {
                usage
                    .catalog
                    .name_of_input(usage.statements[at].operation()?, slot)
                    .map(String::from)
            })
            .filter(|it| !it.contains('$'));
        Input {
            value: value.clone(),
            name: name.unwrap_or_else(|| noun(ty)),
        }
    };
    usage.users(position).map(input).collect()
}

#[cfg(test)]
impl Written {
    /// A self-contained test, whose name starts with that of the method under test.
    pub fn sample(name: &str, statements: Vec<Stmt>, inputs: &[(&str, Expr)]) -> Self {
        let input = |(name, value): &(&str, Expr)| Input {
            name: (*name).into(),
            value: value.clone(),
        };
        let mut method = Method::new(name, Body::Lines(Vec::new()));
        method.annotations = super::class::test_annotations(super::Framework::Junit5, None);
        Self {
            entries: Vec::new(),
            throwing: Vec::new(),
            tested: name.split('_').next().unwrap().into(),
            inputs: inputs.iter().map(input).collect(),
            enums: vec![Type::named("a.Size")],
            is_self_contained: true,
            is_rewritten: false,
            provider: None,
            method,
            statements,
        }
    }

    pub fn text(&self) -> String {
        super::java::PRINTER
            .text_of_member(&super::tree::Member::Method(self.clone().into_method()))
    }
}
