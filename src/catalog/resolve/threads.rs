//! Adds the calls with which a person deals with threads in a test: joining a future that the subject
//! gives, closing a subject that has a pool of its own, and calling it on Swing's event thread.

use std::sync::Arc;

use serde_json::json;

use super::builder::Builder;
use super::program::Program;
use crate::catalog::{
    Indirect, IndirectForm, LinkedMember, Operation, OperationId, OperationKind, Role, Throws,
    TypeId,
};
use crate::java::types::Type;

/// The methods that end an object's threads, the likeliest first.
const CLOSERS: [&str; 6] = [
    "close",
    "shutdown",
    "stop",
    "dispose",
    "destroy",
    "shutdownNow",
];

/// The types of futures, each with the calls that wait for its result.
const FUTURES: [(&str, &[&str], Throws); 3] = [
    (
        "java.util.concurrent.CompletableFuture",
        &["join"],
        Throws::Nothing,
    ),
    (
        "java.util.concurrent.CompletionStage",
        &["toCompletableFuture", "join"],
        Throws::Nothing,
    ),
    ("java.util.concurrent.Future", &["get"], Throws::Exception),
];

pub(super) fn add_waiting_calls(builder: &mut Builder) {
    if builder.program.is_kotlin() {
        return;
    }
    for id in builder.catalog.operation_ids() {
        let operation = &builder.catalog[id];
        if operation.role == Role::Target && operation.is_declared_in_subject {
            match operation.kind {
                OperationKind::Method if operation.result == TypeId::VOID => {
                    add_on_event_thread(builder, id)
                }
                OperationKind::Method => add_joined(builder, id),
                OperationKind::Constructor => add_closed(builder, id),
                _ => None,
            };
        }
    }
}

fn add_joined(builder: &mut Builder, id: OperationId) -> Option<OperationId> {
    let call = builder.catalog[id].clone();
    let future = &builder.catalog[call.result].java;
    let (_, waits, throws) = FUTURES.into_iter().find(|it| future.is(it.0))?;
    let result = match future.arguments().first()? {
        Type::Super(_) => return None,
        value if value.is("java.lang.Void") => Type::Void,
        value => value.without_wildcard().clone(),
    };
    let operation = Operation {
        result: builder.nameable(&result)?,
        throws: call.throws.max(throws),
        ..call
    };
    let plan = json!({ "call": operation.member, "joins": throws == Throws::Nothing });
    let form = IndirectForm::Joined { call: id, waits };
    add_in_place_of(builder, id, operation, form, ("joined", plan))
}

fn add_closed(builder: &mut Builder, id: OperationId) -> Option<OperationId> {
    let Program { code, classes, .. } = builder.program;
    let call = builder.catalog[id].clone();
    let ty = &builder.catalog[call.result].java;
    let class = classes.of(ty)?;
    let constructors = code.methods.iter();
    let constructors = constructors.filter(|it| it.name == "<init>" && *it.class == *class.name);
    let mut calls = constructors.flat_map(|it| &it.calls);
    if !calls.any(|(owner, name, _)| makes_threads(owner, name)) {
        return None;
    }
    let members = classes.instance_members(ty);
    let closer = CLOSERS.iter().find_map(|name| {
        let inherited = members.iter().find(|inherited| {
            let member = inherited.member();
            member.name == *name
                && !member.is_field()
                && member.erased.parameters.is_empty()
                && classes.may_access(&inherited.class, member.access)
        });
        inherited.map(|it| it.member())
    })?;
    let closing = builder.number_of(LinkedMember {
        has_receiver: true,
        ..LinkedMember::plain("method", &class.name, &closer.name, &closer.descriptor)
    });
    let operation = Operation {
        throws: call.throws.max(builder.program.throws_of(closer)),
        ..call
    };
    let plan = json!({ "call": operation.member, "closer": closing });
    let form = IndirectForm::Closed {
        call: id,
        closer: closer.name.clone(),
    };
    add_in_place_of(builder, id, operation, form, ("closed", plan))
}

fn add_on_event_thread(builder: &mut Builder, id: OperationId) -> Option<OperationId> {
    let own = builder
        .program
        .code
        .methods
        .iter()
        .filter(|it| it.in_subject);
    let mut calls = own.flat_map(|it| &it.calls);
    let asks = calls.any(|call| ["isEventDispatchThread", "isDispatchThread"].contains(&&*call.1));
    // A `Runnable` cannot throw a checked exception.
    if !asks || builder.catalog[id].throws != Throws::Nothing {
        return None;
    }
    let operation = Operation {
        throws: Throws::Exception,
        ..builder.catalog[id].clone()
    };
    let plan = json!({ "call": operation.member });
    let form = IndirectForm::OnEventThread { call: id };
    add_in_place_of(builder, id, operation, form, ("on_event_thread", plan))
}

fn makes_threads(owner: &str, method: &str) -> bool {
    match owner {
        "java.util.concurrent.Executors" => method.starts_with("new"),
        "java.lang.Thread" => method == "start",
        _ => owner.ends_with("ThreadPoolExecutor") && method == "<init>",
    }
}

/// The plain call stays for what only it can reach, such as a future that never completes.
fn add_in_place_of(
    builder: &mut Builder,
    plain: OperationId,
    mut operation: Operation,
    form: IndirectForm,
    (kind, plan): (&'static str, serde_json::Value),
) -> Option<OperationId> {
    builder.catalog.operations[plain.index()].has_better_route = true;
    operation.indirect = Some(Arc::new(Indirect {
        form,
        runs: Vec::new(),
    }));
    let member = LinkedMember {
        kind,
        plan,
        ..builder.catalog.members[operation.member].clone()
    };
    builder.add(operation, member, 0)
}
