//! Writes calls of `verify`, and the captors through which a test looks into their arguments.

use super::{
    MockedMethod, Mocks, class_literal, is_static, matchers, mockito, toolkit, unchecked_if_generic,
};
use crate::catalog::InputPurpose;
use crate::render::Junit;
use crate::render::body::Block;
use crate::render::scope::Scope;
use crate::render::tree::{Expr, Stmt, Type, Variable};
use crate::render::usage::Usage;
use crate::render::words::{camel_case, noun, words};
use crate::suite::Need;

const CAPTOR: &str = "org.mockito.ArgumentCaptor";

impl Mocks {
    /// Says how often a method was called, and with what. None if its captors or a strict stub say so.
    pub fn verification(&self, scope: &Scope, position: usize, number: usize) -> Option<Expr> {
        let mocked = MockedMethod::new(scope.usage, position, number)?;
        let is_said = scope.usage.is_subject(position)
            && (self.has_captors(number) || is_implied_by_stub(scope.usage, mocked));
        (!is_said).then(|| self.verify(scope, mocked, &[]))
    }

    /// Gives an argument of one of the subject's mocked methods. The first time for a method, it
    /// writes the verification that captures every argument that the test looks into.
    pub fn capture(
        &mut self,
        scope: &mut Scope,
        block: &mut Block,
        subject: usize,
        number: usize,
        argument: usize,
    ) -> Option<Expr> {
        if !self.has_captors(number) {
            let mocked = MockedMethod::new(scope.usage, subject, number)?;
            let captors = declare_captors(scope, block, mocked);
            block.run(self.verify(scope, mocked, &captors));
            self.captors
                .extend(captors.into_iter().map(|(at, name)| ((number, at), name)));
        }
        Some(Expr::variable(self.captors.get(&(number, argument))?).call("getValue", []))
    }

    fn has_captors(&self, number: usize) -> bool {
        self.captors.keys().any(|it| it.0 == number)
    }

    fn verify(&self, scope: &Scope, mocked: MockedMethod, captors: &[(usize, String)]) -> Expr {
        let times = match mocked.count(scope.usage) {
            None => Some(mockito("never", [])),
            Some(0) => Some(mockito("atLeastOnce", [])),
            Some(1) => None,
            Some(count) => Some(mockito("times", [Expr::literal(count)])),
        };
        let mock = match scope.usage.is_subject(mocked.position) {
            true => Expr::variable(&self.names[mocked.method().stand_in]),
            false => scope.value(mocked.position),
        };
        let with_times = |first: Expr| Vec::from_iter([first].into_iter().chain(times));
        match mocked.static_owner(scope.usage.catalog) {
            Some(class) => mock.call(
                "verify",
                with_times(matchers::call(scope, mocked, class, captors).deferred()),
            ),
            None => matchers::call(scope, mocked, mockito("verify", with_times(mock)), captors),
        }
    }
}

/// Gives the position of each captured argument, with its captor.
fn declare_captors(
    scope: &mut Scope,
    block: &mut Block,
    mocked: MockedMethod,
) -> Vec<(usize, String)> {
    let catalog = scope.usage.catalog;
    let captured = scope
        .usage
        .scenario
        .test
        .operations()
        .filter_map(|id| catalog[id].getters()?.captured);
    let mut captured: Vec<_> = captured.filter(|it| it.0 == mocked.number).collect();
    captured.sort_unstable();
    captured.dedup_by_key(|it| it.1);
    let verb = words(&mocked.method().name).into_iter().next();
    let mut captors = Vec::new();
    for (_, argument, ty) in captured {
        let ty = &catalog[ty];
        let named = |first: Option<String>| {
            camel_case(&Vec::from_iter(
                first.into_iter().chain([noun(ty), "captor".into()]),
            ))
        };
        let name = scope.variables.claim(&[named(None), named(verb.clone())]);
        let captor_type =
            Type::named(CAPTOR).with_arguments(vec![Type::or_object(&ty.source_type)]);
        let variable = Variable::new(
            captor_type,
            &name,
            Expr::class(CAPTOR).call("forClass", [class_literal(ty)]),
        );
        block.push(Stmt::Declare(Variable {
            annotations: unchecked_if_generic(ty),
            ..variable
        }));
        captors.push((argument, name));
    }
    captors
}

/// A strict stub fails a test that does not make the query, or makes it with other arguments.
fn is_implied_by_stub(usage: &Usage, mocked: MockedMethod) -> bool {
    let is_strict = usage.options.has_fixture
        && (usage.options.style.junit == Junit::Four
            || toolkit(usage.catalog).is_some_and(|it| it.has_extension));
    let mut inputs = usage.statements[mocked.position].filled(usage.catalog);
    let is_stubbed = inputs.any(|(_, purpose, _)| purpose == InputPurpose::Answer(mocked.number));
    let is_query = !mocked.method().is_command && !is_static(mocked.mock());
    let asserts_more = usage.scenario.thrown.is_some()
        || usage
            .scenario
            .checks
            .iter()
            .any(|it| it.need == Need::Always);
    is_strict && is_stubbed && is_query && asserts_more && mocked.count(usage) == Some(1)
}
