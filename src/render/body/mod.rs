//! Builds the body of one test: its statements in order, each followed by its assertion.

mod block;
mod injected;
mod inlining;
mod objects;

pub(super) use block::Block;

use self::inlining::is_inline;
use super::dialect::Dialect;
use super::mockito::{self, Mocks};
use super::scope::Scope;
use super::tree::{Expr, Stmt, Type, Variable};
use super::usage::Usage;
use super::{assertions, literals, web};
use crate::catalog::{Getters, Operation, OperationKind};
use crate::runner::Value;
use crate::suite::Assertion;

pub(super) fn body(usage: &Usage, dialect: &'static dyn Dialect) -> Vec<Stmt> {
    let mut scope = Scope::new(usage, dialect);
    let mut builder = Builder {
        mocks: Mocks::new(usage.catalog, &mut scope.variables),
        block: Block::new(dialect.assertion_table(usage)),
        scope,
    };
    builder.save_settings();
    for position in 0..usage.statements.len() {
        builder.add_recorder(position);
        let value = match builder.add_composite(position) {
            Some(variable) => variable,
            None => builder.add_simple(position),
        };
        if let Some(closer) = usage.operation(position).and_then(Operation::closer)
            && matches!(value, Expr::Variable(_))
        {
            let closing = Stmt::Expr(value.clone().call(closer, []));
            builder.block.enclose_rest(Vec::new(), vec![closing]);
        }
        builder.scope.values.push(value);
        if usage.scenario.posting_events.contains(&position) {
            builder.block.run(super::java::await_events());
        }
    }
    builder.add_final_assertions();
    if !usage.catalog.policy.separates_act {
        builder.block.separate_final_assertions();
    }
    builder.block.finish()
}

struct Builder<'a> {
    scope: Scope<'a>,
    block: Block,
    mocks: Mocks,
}

impl Builder<'_> {
    /// Reads the static settings that the test will change, and has them put back at its end.
    fn save_settings(&mut self) {
        let (usage, dialect) = (self.scope.usage, self.scope.dialect);
        let mut restoring = Vec::new();
        for restorer in &usage.scenario.restorers {
            let saved = restorer.getter().map(|getter| {
                let name = self.scope.variables.claim(&["original".into()]);
                let ty = Type::or_object(&usage.catalog[usage.catalog[getter].result].source_type);
                let value = dialect.read_setting(&self.scope, restorer, getter);
                self.block
                    .push(Stmt::Declare(Variable::new(ty, &name, value)));
                Expr::Variable(name)
            });
            restoring.push(Stmt::Expr(dialect.write_setting(
                &self.scope,
                restorer,
                saved,
            )));
        }
        self.block.enclose_rest(Vec::new(), restoring);
    }

    /// Declares the list in which a stub records its calls, if an assertion is about them.
    fn add_recorder(&mut self, position: usize) {
        let mut assertions = self.scope.usage.scenario.checks.iter();
        if assertions.any(|it| it.statement == position && matches!(it.value, Value::Calls(..))) {
            let name = self.scope.variables.claim(&["calls".into()]);
            self.block
                .push(Stmt::Declare(self.scope.dialect.recorder(&name)));
            self.scope.recorders[position] = Some(Expr::Variable(name));
        }
    }

    /// Writes a statement that takes several of the source's, and gives its variable. None for any other.
    fn add_composite(&mut self, position: usize) -> Option<Expr> {
        let Self {
            scope,
            block,
            mocks,
        } = self;
        let operation = scope.usage.operation(position)?;
        match &operation.kind {
            OperationKind::Injection(injection) => {
                injected::add(scope, block, mocks, position, injection)
            }
            OperationKind::DataObject(object) => {
                objects::add_with_setters(scope, block, position, object)
            }
            _ if operation.is_mock() => Some(mockito::add_mock(scope, block, position)),
            _ => None,
        }
    }

    /// Writes a statement that is one expression, with its assertion. Gives what refers to its value.
    fn add_simple(&mut self, position: usize) -> Expr {
        let (usage, scenario) = (self.scope.usage, self.scope.usage.scenario);
        if let Some(mock_mvc) = web::own_mock_mvc(&self.scope, position) {
            self.block.push(Stmt::Declare(mock_mvc));
        }
        let expression = self.expression(position);
        let is_act = position == scenario.focus && usage.catalog.policy.separates_act;
        if is_act {
            self.block.end_paragraph();
        }
        let mut assertions = scenario.checks.iter().enumerate();
        let assertion = assertions.find(|(_, it)| it.statement == position && !it.at_end);
        let value = self.evaluate(position, expression, assertion.is_some());
        if is_act && !self.block.ends_with_assertion() {
            self.block.end_paragraph();
        }
        if let Some((number, assertion)) = assertion {
            self.add_assertion(number, assertion, value.clone());
        }
        value
    }

    fn expression(&mut self, position: usize) -> Expr {
        let usage = self.scope.usage;
        if let Some(request) = usage.operation(position).and_then(|it| it.request.as_ref()) {
            return web::perform(usage, position, request);
        }
        let expression = match usage.operation(position).map(|it| &it.kind) {
            Some(OperationKind::Getters(getters)) => {
                objects::read(self.read_object(position, getters), getters)
            }
            Some(OperationKind::DataObject(object)) => {
                objects::creation(&self.scope, position, object)
            }
            _ => self.scope.dialect.expression(&self.scope, position),
        };
        match usage.scenario.details.values.get(&position) {
            Some(Value::Parsed(class, text)) => literals::parsed(class, text),
            _ => expression,
        }
    }

    /// The object that a chain of getters starts from: an earlier value, or an argument of a mock's.
    fn read_object(&mut self, position: usize, getters: &Getters) -> Expr {
        let Self {
            scope,
            block,
            mocks,
        } = self;
        let source = scope.usage.statements[position].uses().next();
        let object = source.and_then(|source| match getters.captured {
            Some((method, argument, _)) => {
                mocks.capture(scope, block, source, method, argument, getters.call)
            }
            None => Some(scope.value(source)),
        });
        object.unwrap_or_else(Expr::null)
    }

    /// Gives the expression a variable, runs it for its effect, or leaves it for its user to write.
    fn evaluate(&mut self, position: usize, expression: Expr, is_asserted: bool) -> Expr {
        let Self { scope, block, .. } = self;
        let usage = scope.usage;
        let is_closed = usage
            .operation(position)
            .and_then(Operation::closer)
            .is_some();
        if usage.scenario.resources.contains(&position) {
            let name = scope.name(position);
            let ty = scope.dialect.variable_type(usage, position);
            block.enclose_rest(vec![Variable::new(ty, &name, expression)], Vec::new());
            if position == usage.scenario.focus && usage.asserts_outcome() {
                block.assert(assertions::of_outcome(scope, Expr::variable(&name)), None);
            }
            return Expr::Variable(name);
        } else if position == usage.scenario.focus && usage.asserts_outcome() {
            block.assert(assertions::of_outcome(scope, expression.clone()), None);
        } else if !is_asserted
            && !is_closed
            && !usage.scenario.posting_events.contains(&position)
            && is_inline(scope, position, &expression)
        {
            // Its user writes it.
        } else if usage.counts[position] > 0
            || is_closed
            || (is_asserted && scope.dialect.needs_variable(scope, position))
        {
            let (variable, declaration) = scope.declare(position, expression);
            block.push(declaration);
            return variable;
        } else if !is_asserted && usage.operation(position).is_some_and(|it| it.has_effect()) {
            block.run(expression.clone());
        }
        expression
    }

    /// The assertions about what values hold when the test ends.
    fn add_final_assertions(&mut self) {
        let assertions = self.scope.usage.scenario.checks.iter().enumerate();
        for (number, assertion) in assertions.filter(|(_, it)| it.at_end) {
            let recorder = self.scope.recorders[assertion.statement].clone();
            let actual = recorder.unwrap_or_else(|| self.scope.value(assertion.statement));
            self.add_assertion(number, assertion, actual);
        }
    }

    fn add_assertion(&mut self, number: usize, assertion: &Assertion, actual: Expr) {
        if let Value::Verified(method) = assertion.value {
            let verifications = self
                .mocks
                .verifications(&self.scope, assertion.statement, method);
            if !verifications.is_empty() {
                self.block.push(Stmt::Assertion(
                    number,
                    verifications.into_iter().map(Stmt::Expr).collect(),
                ));
            }
        } else if let Value::Response(facts) = &assertion.value {
            let expectation = Stmt::Expr(web::expecting(&self.scope, actual, facts));
            self.block.push(Stmt::Assertion(number, vec![expectation]));
            self.block.end_paragraph();
        } else if let Some(check) = assertions::of_value(&self.scope, assertion, actual) {
            self.block.assert(check, Some(number));
        }
    }
}
