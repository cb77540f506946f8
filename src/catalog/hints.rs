//! What the subject's code suggests about each operation: where it leads, and which values matter.

use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::{
    Catalog, Constants, IndirectForm, InputPurpose, Operation, OperationId, OperationKind, Role,
    TypeId,
};
use crate::subject::calls::CallGraph;
use crate::subject::classes::Classes;
use crate::subject::code;
use crate::subject::code::{Code, MethodId};
use crate::subject::kotlin::Form;

/// Constants and fields further than this many calls from an operation say little about it.
const NEAR: u8 = 3;

#[derive(Clone, Default)]
pub(crate) struct Hints {
    /// The constants of the subject's own code.
    pub own: Constants,
    /// The constants of the code that it calls.
    pub callees: Constants,
    /// By member: the constants near it.
    pub near: Vec<Constants>,
    /// By member: the methods that it may run, and through how many calls.
    pub reach: Vec<Vec<(MethodId, u8)>>,
    /// By method: the constants of that method alone.
    pub within: Vec<Constants>,
    /// By method: the operations that may assign a field that it reads.
    pub setters: Vec<Vec<OperationId>>,
    /// By operation: whether it is likely to change its receiver, or to give a changed copy.
    pub changes_state: Vec<bool>,
    /// By method: the targets that may run it.
    pub entrances: Vec<Vec<OperationId>>,
    /// In application code, by member: the methods that a test of it may run, injection included.
    pub scopes: Vec<FixedBitSet>,
    /// In application code: the methods that lie many calls away from the subject.
    pub remote: FixedBitSet,
}

impl Hints {
    pub fn new(catalog: &Catalog, code: &Code, classes: &Classes) -> Self {
        let graph = CallGraph::new(code, classes);
        let members = catalog.members.iter();
        let mut reach: Vec<_> = members
            .map(|linked| {
                let mut called =
                    graph.resolve(classes, &linked.owner, &linked.name, &linked.descriptor);
                // The code of Kotlin's default arguments runs on the way to the member.
                if let Some(by) = linked.kotlin.detour(&linked.descriptor) {
                    called.extend(graph.resolve(classes, &by.owner, &by.name, &by.descriptor));
                }
                let controller = code.controller.iter().filter(|_| linked.kind == "request");
                for (owner, name, descriptor) in controller.flat_map(|it| &it.preparation) {
                    called.extend(graph.resolve(classes, owner, name, descriptor));
                }
                graph.reach(&called)
            })
            .collect();
        for operation in &catalog.operations {
            if let Some(methods) = operation.called_back() {
                reach[operation.member] = graph.reach(methods);
            }
        }
        let mut scopes = Vec::new();
        if catalog.policy.fills_optional_inputs {
            let mut injection = Vec::new();
            if let Some(bean) = catalog.injection().map(|it| &catalog[it])
                && let Some(made) = bean.injection()
            {
                let runs = made
                    .runs
                    .iter()
                    .flat_map(|it| graph.resolve(classes, &it.0, &it.1, &it.2));
                injection = graph.reach(&runs.collect::<Vec<_>>());
                reach[bean.member] = injection.clone();
            }
            let scope =
                |own: &Vec<(MethodId, u8)>| own.iter().chain(&injection).map(|it| it.0).collect();
            scopes = reach.iter().map(scope).collect();
        }
        let near = |member: usize| {
            reach[member]
                .iter()
                .take_while(|(_, depth)| *depth <= NEAR)
                .map(|&(method, _)| &code.methods[method])
        };
        let mut assigning: FxHashMap<String, Vec<OperationId>> = FxHashMap::default();
        let mut entrances = vec![Vec::new(); code.methods.len()];
        for id in catalog
            .operation_ids()
            .filter(|&id| catalog[id].role > Role::Inspector)
        {
            let operation = &catalog[id];
            let mut fields: BTreeSet<String> = near(operation.member)
                .flat_map(|it| &it.fields_written)
                .map(|it| it.to_lowercase())
                .collect();
            // Code that was not measured still follows the usual naming.
            let name = operation.name.to_lowercase();
            fields.extend(
                ["set", "with", "add", ""]
                    .iter()
                    .filter_map(|prefix| name.strip_prefix(prefix))
                    .map(String::from),
            );
            if operation.has_receiver && !matches!(operation.kind, OperationKind::Read { .. }) {
                fields
                    .into_iter()
                    .for_each(|field| assigning.entry(field).or_default().push(id));
            }
        }
        for &id in &catalog.targets {
            reach[catalog[id].member]
                .iter()
                .for_each(|&(method, _)| entrances[method].push(id));
        }
        let setters = code.methods.iter().map(|method| {
            // A getter stands for its field.
            let getters = method
                .calls
                .iter()
                .filter_map(|(_, name, _)| name.strip_prefix("get").or(name.strip_prefix("is")));
            let fields = method.fields_read.iter().map(String::as_str).chain(getters);
            fields
                .filter_map(|field| assigning.get(&field.to_lowercase()))
                .flatten()
                .copied()
                .collect()
        });
        let changes_state = catalog.operation_ids().map(|id| {
            let operation = &catalog[id];
            let assigns = near(operation.member)
                .any(|it| !it.is_constructor() && !it.fields_written.is_empty());
            let is_fluent = operation.inputs.first() == Some(&operation.result);
            let is_command = operation.result == TypeId::VOID
                || ["add", "put", "set", "append"]
                    .iter()
                    .any(|it| operation.name.starts_with(it));
            operation.role == Role::Modifier || assigns || is_fluent || is_command
        });
        let mut hints = Self {
            changes_state: changes_state.collect(),
            own: Constants::of(code.methods.iter().filter(|method| method.in_subject)),
            callees: Constants::of(code.methods.iter().filter(|method| !method.in_subject)),
            near: (0..reach.len())
                .map(|member| Constants::of(near(member).take(24)))
                .collect(),
            within: code
                .methods
                .iter()
                .map(|method| Constants::of([method].into_iter()))
                .collect(),
            setters: setters.collect(),
            entrances,
            scopes,
            remote: catalog.build_state.usage.remote.clone(),
            reach,
        };
        if catalog.policy.seeds_amounts {
            hints.own.add_amounts();
        }
        hints
    }

    /// In application code, the methods that a test of these operations may run.
    pub fn scope_of(
        &self,
        operations: impl Iterator<Item = OperationId>,
        catalog: &Catalog,
    ) -> FixedBitSet {
        let mut scope = FixedBitSet::new();
        for id in operations.filter(|&it| catalog[it].role == Role::Target) {
            scope.union_with(&self.scopes[catalog[id].member]);
        }
        scope
    }

    /// The method that an operation calls directly, if it was measured.
    pub fn callee<'a>(
        &self,
        operation: &Operation,
        code: &'a Code,
    ) -> Option<(MethodId, &'a code::Method)> {
        self.reach[operation.member]
            .first()
            .filter(|_| operation.called_back().is_none())
            .map(|&(id, _)| (id, &code.methods[id]))
    }

    /// The declared parameter that an input is passed to. In Kotlin, the JVM's are not the source's.
    pub fn parameter<'a>(
        &self,
        operation: &Operation,
        slot: usize,
        code: &'a Code,
    ) -> Option<&'a code::Parameter> {
        let parameters = &self.callee(operation, code)?.1.parameters;
        // Counted from the end, since a receiver or an enclosing instance may come first.
        parameters
            .get((parameters.len() + slot).checked_sub(operation.inputs.len())?)
            .filter(|_| operation.kotlin.is_none() && !operation.is_composite())
    }

    pub fn parameter_name(
        &self,
        operation: &Operation,
        slot: usize,
        code: &Code,
    ) -> Option<String> {
        if let Some(plan) = &operation.python {
            return Some(plan.parameters.get(slot)?.name.clone()).filter(|it| !it.is_empty());
        }
        if let Some(optional) = operation
            .optional_input(slot)
            .filter(|_| !operation.is_stub())
        {
            return matches!(
                optional.purpose,
                InputPurpose::Property | InputPurpose::Setting
            )
            .then(|| optional.name.clone());
        }
        if let Some(IndirectForm::Control { takes_value, .. }) =
            operation.indirect.as_ref().map(|it| &it.form)
        {
            let is_value = *takes_value && slot + 1 == operation.inputs.len();
            return (slot > 0).then(|| if is_value { "input" } else { "index" }.into());
        }
        match operation.kotlin.as_ref().zip(operation.kotlin_input(slot)) {
            Some((call, input)) if call.form == Form::Setter && input.is_last => {
                Some(call.name.clone())
            }
            Some((_, input)) => Some(input.name.clone()).filter(|it| !it.is_empty()),
            None => self.parameter(operation, slot, code)?.name.clone(),
        }
    }
}
