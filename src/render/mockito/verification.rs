//! Writes calls of `verify`, and the captors through which a test looks into their arguments.

use super::calls::{self, Argument, CallPattern};
use super::{
    MockedMethod, Mocks, class_literal, has_mockito, is_strict, matchers, mockito,
    unchecked_if_generic,
};
use crate::catalog::{TypeId, ValueType};
use crate::render::body::Block;
use crate::render::scope::Scope;
use crate::render::tree::{Expr, Stmt, Type, Variable};
use crate::render::usage::Usage;
use crate::render::words::{camel_case, capitalised, noun, words};
use crate::suite::Need;

const CAPTOR: &str = "org.mockito.ArgumentCaptor";

/// A captured argument that so many assertions read gets a variable.
const MIN_READS: usize = 3;

impl Mocks {
    /// Says how often a method was called with each set of arguments, unless its captors or a strict
    /// stub say so.
    pub fn verifications(&self, scope: &Scope, position: usize, number: usize) -> Vec<Expr> {
        let Some(mocked) = MockedMethod::new(scope.usage, position, number) else {
            return Vec::new();
        };
        let patterns = calls::patterns(scope, mocked, true);
        if (self.has_captors(mocked) && patterns.len() == 1)
            || is_implied_by_stub(scope.usage, mocked)
        {
            return Vec::new();
        }
        patterns
            .iter()
            .map(|it| self.verify(scope, mocked, it))
            .collect()
    }

    /// Gives an argument of one call of a mocked method. The first time for a method, it writes the
    /// verification that captures every argument that the test looks into.
    pub fn capture(
        &mut self,
        scope: &mut Scope,
        block: &mut Block,
        position: usize,
        number: usize,
        argument: usize,
        call: usize,
    ) -> Option<Expr> {
        let mocked = MockedMethod::new(scope.usage, position, number)?;
        if !self.has_captors(mocked) {
            let mut pattern = calls::common_pattern(scope, mocked);
            for (at, ty, name) in name_captors(scope, mocked) {
                if has_mockito(scope.usage.catalog) {
                    block.push(declare_captor(ty, &name));
                    pattern.arguments[at] =
                        Argument::Matcher(Expr::variable(&name).call("capture", []));
                } else {
                    let received =
                        matchers::call(scope, mocked, self.mock(scope, mocked), &pattern);
                    let list = Type::named("java.util.List")
                        .with_arguments(vec![Type::or_object(&ty.source_type)]);
                    block.push(Stmt::Declare(Variable::new(
                        list,
                        &name,
                        received.call("arguments", [Expr::literal(at)]),
                    )));
                }
                self.captors.insert((position, number, at), name);
            }
            block.run(self.verify(scope, mocked, &pattern));
        }
        let captor = Expr::variable(self.captors.get(&(position, number, argument))?);
        let value = match (has_mockito(scope.usage.catalog), mocked.count(scope.usage)) {
            (true, Some(1)) => captor.call("getValue", []),
            (true, _) => captor
                .call("getAllValues", [])
                .call("get", [Expr::literal(call)]),
            (false, _) => captor.call("get", [Expr::literal(call)]),
        };
        Some(self.named_if_often_read(scope, block, value, [position, number, argument, call]))
    }

    /// Gives a captured argument a variable if many assertions are about it.
    fn named_if_often_read(
        &mut self,
        scope: &mut Scope,
        block: &mut Block,
        value: Expr,
        key: [usize; 4],
    ) -> Expr {
        let usage = scope.usage;
        let read_type = |at: usize| {
            let getters = usage.operation(at)?.getters()?;
            let (number, argument, ty) = getters.captured?;
            let source = usage.statements[at].uses().next()?;
            ([source, number, argument, getters.call] == key).then_some(&usage.catalog[ty])
        };
        let mut reads = usage
            .scenario
            .checks
            .iter()
            .filter_map(|it| read_type(it.statement));
        let Some(ty) = reads.nth(MIN_READS - 1) else {
            return value;
        };
        let name = self.captured.entry(key).or_insert_with(|| {
            let name = scope
                .variables
                .claim(&[format!("captured{}", capitalised(&noun(ty)))]);
            block.push(Stmt::Declare(Variable::new(
                Type::or_object(&ty.source_type),
                &name,
                value,
            )));
            name
        });
        Expr::variable(name)
    }

    fn has_captors(&self, mocked: MockedMethod) -> bool {
        self.captors
            .keys()
            .any(|it| (it.0, it.1) == (mocked.position, mocked.number))
    }

    fn mock(&self, scope: &Scope, mocked: MockedMethod) -> Expr {
        match scope.usage.is_subject(mocked.position) {
            true => Expr::variable(&self.names[mocked.method().stand_in]),
            false => scope.value(mocked.position),
        }
    }

    /// How often a query is made is the subject's own affair.
    fn verify(&self, scope: &Scope, mocked: MockedMethod, pattern: &CallPattern) -> Expr {
        let mock = self.mock(scope, mocked);
        let count = match mocked.count(scope.usage) {
            None => Some(0),
            Some(count) => (count > 0 && mocked.method().is_command).then_some(pattern.count),
        };
        if !has_mockito(scope.usage.catalog) {
            let call = matchers::call(scope, mocked, mock, pattern);
            return match count {
                Some(count) => call.call("verifyTimes", [Expr::literal(count)]),
                None => call.call("verifyCalled", []),
            };
        }
        let times = match count {
            None => Some(mockito("atLeastOnce", [])),
            Some(0) => Some(mockito("never", [])),
            Some(1) => None,
            Some(count) => Some(mockito("times", [Expr::literal(count)])),
        };
        let with_times = |first: Expr| Vec::from_iter([first].into_iter().chain(times));
        match mocked.static_owner(scope.usage.catalog) {
            Some(class) => mock.call(
                "verify",
                with_times(matchers::call(scope, mocked, class, pattern).deferred()),
            ),
            None => matchers::call(scope, mocked, mockito("verify", with_times(mock)), pattern),
        }
    }
}

/// Gives the position and the type of each captured argument, with a name for its captor.
fn name_captors<'a>(
    scope: &mut Scope<'a>,
    mocked: MockedMethod,
) -> Vec<(usize, &'a ValueType, String)> {
    let catalog = scope.usage.catalog;
    let readers = scope
        .usage
        .statements
        .iter()
        .filter(|it| it.uses().next() == Some(mocked.position));
    let captured = readers.filter_map(|it| catalog[it.operation()?].getters()?.captured);
    let mut captured: Vec<_> = captured.filter(|it| it.0 == mocked.number).collect();
    captured.sort_unstable();
    captured.dedup_by_key(|it| it.1);
    let verb = words(&mocked.method().name).into_iter().next();
    let suffix = if has_mockito(catalog) {
        "captor"
    } else {
        "arguments"
    };
    let name = |(_, argument, ty): (usize, usize, TypeId)| {
        let named = |first: Option<String>| {
            camel_case(&Vec::from_iter(
                first.into_iter().chain([noun(&catalog[ty]), suffix.into()]),
            ))
        };
        (
            argument,
            &catalog[ty],
            scope.variables.claim(&[named(None), named(verb.clone())]),
        )
    };
    captured.into_iter().map(name).collect()
}

fn declare_captor(ty: &ValueType, name: &str) -> Stmt {
    let captor_type = Type::named(CAPTOR).with_arguments(vec![Type::or_object(&ty.source_type)]);
    Stmt::Declare(Variable {
        annotations: unchecked_if_generic(ty),
        ..Variable::new(
            captor_type,
            name,
            Expr::class(CAPTOR).call("forClass", [class_literal(ty)]),
        )
    })
}

/// A strict stub fails a test that does not make the query, or makes it with other arguments.
fn is_implied_by_stub(usage: &Usage, mocked: MockedMethod) -> bool {
    let asserts_more = usage.scenario.thrown.is_some()
        || usage
            .scenario
            .checks
            .iter()
            .any(|it| it.need == Need::Always);
    usage.options.has_fixture
        && is_strict(usage.catalog, usage.options.style.framework)
        && !mocked.method().is_command
        && super::stubbing::can_be_strict(usage, mocked)
        && asserts_more
}
