//! Dependencies that nothing can make, and the methods that therefore get no test.

use crate::catalog::resolve::builder::Builder;
use crate::catalog::{Catalog, Hints, OperationId, OperationKind, Role, TypeId};
use crate::subject::code::MethodId;

impl Catalog {
    /// The dependency for lack of which no test may run a method.
    pub fn missing_dependency_of(&self, method: MethodId, hints: &Hints) -> Option<TypeId> {
        let runs_it = |id: &OperationId| {
            hints.reach[self[*id].member]
                .iter()
                .any(|it| it.0 == method)
        };
        let is_lost = self.withdrawn.iter().any(runs_it) && !self.targets.iter().any(runs_it);
        self.missing_dependencies()
            .first()
            .copied()
            .filter(|_| is_lost)
    }

    /// The dependencies of the subject that nothing can make.
    fn missing_dependencies(&self) -> Vec<TypeId> {
        let injection = self.injection().map(|it| &self[it]);
        let required = injection.iter().flat_map(|it| &it.inputs[..it.required()]);
        required
            .copied()
            .filter(|&it| self[it].height.is_none())
            .collect()
    }
}

/// Withdraws the targets that would use a dependency which stays null. Returns true if there were any.
pub(in crate::catalog) fn withdraw_uninjected(builder: &mut Builder) -> bool {
    let code = builder.program.code;
    let missing = builder.catalog.missing_dependencies();
    let is_missing = |owner: &str| missing.iter().any(|&it| builder.catalog[it].java.is(owner));
    let usage = &builder.catalog.build_state.usage;
    let uses = |id: &&MethodId| {
        code.methods[**id]
            .calls
            .iter()
            .any(|call| is_missing(&call.0))
    };
    let users: Vec<_> = usage.live.iter().filter(uses).copied().collect();
    let is_affected = |id: &&OperationId| {
        let (operation, member) = (
            &builder.catalog[**id],
            &builder.catalog.members[builder.catalog[**id].member],
        );
        let is_callee = |id: &&MethodId| {
            let method = &code.methods[**id];
            method.name == member.name && method.descriptor == member.descriptor
        };
        matches!(operation.kind, OperationKind::Method)
            && operation.has_receiver
            && usage
                .live
                .iter()
                .filter(is_callee)
                .any(|&it| usage.leads_to(it, &users))
    };
    let withdrawn: Vec<_> = builder
        .catalog
        .targets
        .iter()
        .filter(is_affected)
        .copied()
        .collect();
    for id in &withdrawn {
        builder.catalog.operations[id.index()].role = Role::Auxiliary;
    }
    builder.catalog.withdrawn.extend(&withdrawn);
    !withdrawn.is_empty()
}
