//! Writes stand-ins as Mockito's mocks: their declarations, their stubs and the verifying of calls.
//! Where the project has no Mockito, the same is said to the proxies of `render::proxy`.

mod calls;
mod matchers;
mod stubbing;
mod verification;

use std::collections::BTreeMap;

pub(super) use stubbing::stubs;

use super::Framework;
use super::body::Block;
use super::scope::Scope;
use super::tree::{Annotation, Expr, Helper, Name, Stmt, Type, Variable};
use super::usage::Usage;
use super::variables::Variables;
use super::words::noun;
use crate::catalog::{Catalog, Operation, ScriptedMethod, StandIn, StandInForm, Throws, ValueType};
use crate::runner::Value;
use crate::subject::wiring::Toolkit;

/// The variables through which a test reaches the subject, its mocks and their arguments.
#[derive(Default)]
pub(super) struct Mocks {
    /// These two are the same in every test of a suite, as they may be its fields.
    pub subject: String,
    pub names: Vec<String>,
    /// By a statement, the number of its mocked method, and the position of an argument.
    captors: BTreeMap<(usize, usize, usize), String>,
    /// The variables of captured values, by the same and the number of the call.
    captured: BTreeMap<[usize; 4], String>,
}

/// A method of one of a statement's mocks.
#[derive(Clone, Copy)]
struct MockedMethod<'a> {
    position: usize,
    operation: &'a Operation,
    number: usize,
}

impl Mocks {
    /// Takes its names before any other variable does.
    pub fn new(catalog: &Catalog, variables: &mut Variables) -> Self {
        let Some(injection) = catalog.injection().map(|it| &catalog[it]) else {
            return Self::default();
        };
        for taken in ["invocation", "mockito", "thrown"] {
            variables.claim(&[taken.into()]);
        }
        let mocks = injection.stand_ins.iter();
        Self {
            names: mocks
                .map(|it| variables.claim(&[it.name.clone(), noun(&catalog[it.ty])]))
                .collect(),
            subject: variables.claim(&[noun(&catalog[injection.result]), "subject".into()]),
            ..Self::default()
        }
    }
}

impl<'a> MockedMethod<'a> {
    fn new(usage: &Usage<'a>, position: usize, number: usize) -> Option<Self> {
        Some(Self {
            position,
            operation: usage.operation(position)?,
            number,
        })
    }

    fn method(self) -> &'a ScriptedMethod {
        &self.operation.scripted_methods[self.number]
    }

    fn mock(self) -> &'a StandIn {
        &self.operation.stand_ins[self.method().stand_in]
    }

    /// The class whose static method it is.
    fn static_owner(self, catalog: &Catalog) -> Option<Expr> {
        is_static(self.mock())
            .then(|| Expr::Type(Type::or_object(&catalog[self.mock().ty].erased_type)))
    }

    fn is_stubbed(self, usage: &Usage) -> bool {
        let mut inputs = usage.statements[self.position].filled(usage.catalog);
        inputs.any(|it| it.1.method() == Some(self.number))
            || (self.method().is_always_stubbed && self.count(usage).is_some_and(|it| it > 0))
    }

    /// How often it was called. None if it was not, and zero if that varies.
    fn count(self, usage: &Usage) -> Option<u32> {
        usage
            .scenario
            .details
            .received(self.position, self.number)
            .map(|it| it.count)
    }
}

/// Declares and stubs a mock that is no dependency of the subject's. Gives its variable.
pub(super) fn add_mock(scope: &mut Scope, block: &mut Block, position: usize) -> Expr {
    let name = scope.name(position);
    block.push(Stmt::Declare(declaration(
        scope.usage.catalog,
        scope.usage.type_of(position),
        &name,
    )));
    stubs(scope, position, std::slice::from_ref(&name))
        .into_iter()
        .for_each(|it| block.run(it));
    Expr::Variable(name)
}

pub(super) fn is_static(mock: &StandIn) -> bool {
    matches!(mock.form, StandInForm::StaticMock)
}

pub(super) fn declaration(catalog: &Catalog, ty: &ValueType, name: &str) -> Variable {
    let variable = |arguments: &[Expr]| {
        let value = match has_mockito(catalog) {
            true => mockito("mock", arguments),
            false => Expr::function(Helper::Stub, arguments),
        };
        Variable::new(Type::or_object(&ty.source_type), name, value)
    };
    // Mockito 5 can infer a generic type, which no class literal can state.
    if ty.source_type != ty.erased_type && toolkit(catalog).is_some_and(|it| it.is_five) {
        return variable(&[]);
    }
    Variable {
        annotations: unchecked_if_generic(ty),
        ..variable(&[class_literal(ty)])
    }
}

/// The resource that mocks a class's static methods.
pub(super) fn static_declaration(ty: &ValueType, name: &str) -> Variable {
    let resource = Type::named("org.mockito.MockedStatic")
        .with_arguments(vec![Type::or_object(&ty.erased_type)]);
    Variable::new(resource, name, mockito("mockStatic", [class_literal(ty)]))
}

/// A resource for each class whose construction is mocked.
pub(super) fn construction_declarations(catalog: &Catalog) -> Vec<Variable> {
    let declaration = |class: &String| {
        let name = format!("mocked{}s", class.rsplit('.').next().unwrap_or_default());
        let ty =
            Type::named("org.mockito.MockedConstruction").with_arguments(vec![Type::named(class)]);
        Variable::new(
            ty,
            &name,
            mockito("mockConstruction", [Expr::ClassLiteral(Type::named(class))]),
        )
    };
    toolkit(catalog)
        .iter()
        .flat_map(|it| &it.schedulers)
        .map(declaration)
        .collect()
}

/// What a test must declare for the mocked methods that it stubs or verifies.
pub(super) fn declared_exceptions(usage: &Usage) -> Throws {
    let (catalog, statements) = (usage.catalog, usage.statements);
    let mocking = (0..statements.len())
        .filter_map(|at| Some((at, usage.operation(at).filter(|it| !it.is_stub())?)));
    let methods = mocking.flat_map(|(position, it)| {
        (0..it.scripted_methods.len()).map(move |number| (position, number))
    });
    let stubbed = methods.filter(|&(position, number)| {
        MockedMethod::new(usage, position, number).is_some_and(|it| it.is_stubbed(usage))
    });
    let verified = usage
        .scenario
        .checks
        .iter()
        .filter_map(|assertion| match assertion.value {
            Value::Verified(number) => Some((assertion.statement, number)),
            _ => None,
        });
    let captured = statements.iter().filter_map(|statement| {
        let (number, ..) = catalog[statement.operation()?].getters()?.captured?;
        Some((statement.uses().next()?, number))
    });
    stubbed
        .chain(verified)
        .chain(captured)
        .filter_map(|(position, number)| MockedMethod::new(usage, position, number))
        .filter(|it| has_mockito(catalog) && !is_static(it.mock()))
        .map(|it| it.method().throws)
        .fold(Throws::Nothing, Ord::max)
}

fn has_mockito(catalog: &Catalog) -> bool {
    toolkit(catalog).is_some_and(|it| it.has_mockito)
}

/// Whether a suite's fixture has Mockito make the subject's mocks, and so makes all stubs strict.
pub(super) fn is_strict(catalog: &Catalog, framework: Framework) -> bool {
    let mut mocks = catalog
        .injection()
        .into_iter()
        .flat_map(|it| &catalog[it].stand_ins);
    let can_start_mockito = |toolkit: &Toolkit| match framework {
        Framework::Junit5 => toolkit.has_extension,
        Framework::Junit4 => true,
        Framework::TestNg => false,
    };
    mocks.any(|it| !is_static(it))
        && toolkit(catalog).is_some_and(|it| it.has_mockito && can_start_mockito(it))
}

/// The libraries that the project's tests have.
pub(super) fn toolkit(catalog: &Catalog) -> Option<&Toolkit> {
    catalog.application.as_ref().map(|it| &it.toolkit)
}

/// A class literal that stands for a generic type causes a warning, which may be an error.
fn unchecked_if_generic(ty: &ValueType) -> Vec<Annotation> {
    let annotation = || {
        Annotation::new(
            "java.lang.SuppressWarnings",
            [Expr::literal("\"unchecked\"")],
        )
    };
    Vec::from_iter((ty.source_type != ty.erased_type).then(annotation))
}

fn class_literal(ty: &ValueType) -> Expr {
    Expr::ClassLiteral(Type::or_object(&ty.erased_type))
}

fn mockito(method: &str, arguments: impl Into<Vec<Expr>>) -> Expr {
    Expr::function(Name::of_static("org.mockito.Mockito", method), arguments)
}
