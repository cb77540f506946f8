//! Calls that show the state that a test left.

use smallvec::smallvec;

use super::{Input, Random, Statement, Test};

use crate::catalog::{Accessor, Catalog, Hints, OperationId, OperationKind, Role};

/// An object of application code has many fields, and looking at one costs next to nothing.
const FIELDS_PER_CALL: usize = 6;

impl Test {
    /// The objects that the last call was given, and those that its receiver was made from.
    pub fn related(&self) -> Vec<usize> {
        let last = self.statements.last();
        let direct: Vec<usize> = last.into_iter().flat_map(Statement::uses).collect();
        let receiver = direct.first().map(|&at| &self.statements[at]);
        let sources = receiver.into_iter().flat_map(Statement::uses);
        direct.iter().copied().chain(sources).collect()
    }

    /// A call that reads each field of the test's data objects and of its result, and each field of
    /// the arguments of the mocked methods that `is_called` accepts, by statement and by number.
    pub fn fields(
        &self,
        catalog: &Catalog,
        is_called: impl Fn(usize, usize) -> bool,
    ) -> Vec<Statement> {
        let mut calls = Vec::new();
        for (at, statement) in self.statements.iter().enumerate() {
            let Some(operation) = statement.operation().map(|id| &catalog[id]) else {
                continue;
            };
            let (ty, is_result) = (&catalog[operation.result], at + 1 == self.len());
            let is_data = !operation.is_mock()
                && ty
                    .java
                    .class_name()
                    .is_none_or(|it| !it.starts_with("java.") || it.ends_with("Map"));
            if ty.source_type.is_none() {
                continue;
            }
            // What one of the test's objects holds is one of them too.
            let is_wanted = |id: &&OperationId| match catalog[**id].getters() {
                Some(getters) => match (getters.captured, &getters.steps[..]) {
                    (Some((method, ..)), _) => {
                        method < operation.scripted_methods.len() && is_called(at, method)
                    }
                    (None, [_] | [.., Accessor::Keyed(..)]) => is_result || is_data,
                    (None, _) => is_result,
                },
                None => is_result || ty.is_sink(),
            };
            let wanted = ty.inspectors.iter().filter(is_wanted);
            calls.extend(wanted.map(|&it| Statement::Call(it, smallvec![Input::of(at)])));
        }
        calls
    }

    fn with_fields(
        &self,
        catalog: &Catalog,
        hints: &Hints,
        random: &mut Random,
        count: usize,
    ) -> Self {
        let scope = hints.scope_of(self.operations(), catalog);
        let mut calls = self.fields(catalog, |at, method| {
            let callers = self.statements[at]
                .operation()
                .map(|id| &catalog[id].scripted_methods[method].callers);
            callers.into_iter().flatten().any(|&it| scope.contains(it))
        });
        while calls.len() > count {
            calls.remove(random.below(calls.len()));
        }
        Self {
            statements: [&self.statements[..], &calls].concat(),
        }
    }

    /// A call that shows which subclass the last call gave, if that is a method that can choose.
    pub fn class_of_result(&self, catalog: &Catalog) -> Option<Statement> {
        let last = self.len().checked_sub(1)?;
        let call = &catalog[self.operation_at(last)?];
        let get_class = catalog[call.result].contract.get_class?;
        (matches!(call.kind, OperationKind::Method) && call.role == Role::Target)
            .then(|| Statement::Call(get_class, smallvec![Input::of(last)]))
    }

    /// The test, then about `count` inspecting calls on what its last call gave or was given.
    pub fn inspected(
        &self,
        catalog: &Catalog,
        hints: &Hints,
        random: &mut Random,
        count: usize,
    ) -> Self {
        if catalog.policy.inspects_result_fields {
            return self.with_fields(catalog, hints, random, FIELDS_PER_CALL * count);
        }
        let mut objects = self.related();
        objects.extend(
            (0..self.len()).filter(|&at| catalog[self.statements[at].ty(catalog)].is_sink()),
        );
        objects.extend(self.len().checked_sub(1));
        objects.retain(|&at| {
            let statement = &self.statements[at];
            statement.operation().is_some() && !catalog[statement.ty(catalog)].inspectors.is_empty()
        });
        let mut longer = self.clone();
        longer.statements.extend(self.class_of_result(catalog));
        for _ in 0..count {
            let Some(&object) = random.pick(&objects) else {
                break;
            };
            let all = &catalog[self.statements[object].ty(catalog)].inspectors;
            // The first are those that sum up the whole state, such as `toString`.
            let among = if random.chance(0.4) {
                all.len().min(2)
            } else {
                all.len()
            };
            let call = Statement::Call(all[random.below(among)], smallvec![Input::of(object)]);
            if !longer.statements[self.len() - 1..].contains(&call) {
                longer.statements.push(call);
            }
        }
        longer
    }
}
