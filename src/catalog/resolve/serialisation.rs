//! Adds the round trip that reaches a class's serialisation hooks.

use std::sync::Arc;

use super::builder::Builder;
use super::program::{DEFAULT_TYPES, Program};
use crate::catalog::{
    Indirect, IndirectForm, LinkedMember, Operation, OperationKind, Role, Throws,
};
use crate::subject::code::Method;

/// Each with the start of its descriptor.
const HOOKS: [(&str, &str); 6] = [
    ("writeObject", "(Ljava/io/ObjectOutputStream;)"),
    ("readObject", "(Ljava/io/ObjectInputStream;)"),
    ("writeExternal", "(Ljava/io/ObjectOutput;)"),
    ("readExternal", "(Ljava/io/ObjectInput;)"),
    ("writeReplace", "()"),
    ("readResolve", "()"),
];

pub(super) fn add_round_trips(builder: &mut Builder) {
    let Program {
        subject,
        code,
        classes,
        ..
    } = builder.program;
    let runs = Vec::from_iter((0..code.methods.len()).filter(|&id| is_hook(&code.methods[id])));
    if runs.is_empty() || builder.program.is_kotlin() {
        return;
    }
    // A stand-in for a stream is long, and need not hold what any object would write.
    for operation in &mut builder.catalog.operations {
        operation.has_better_route |=
            operation.is_declared_in_subject && HOOKS.iter().any(|hook| hook.0 == operation.name);
    }
    let indirect = Arc::new(Indirect {
        form: IndirectForm::RoundTrip,
        runs,
    });
    let own = subject.classes.iter();
    for name in own.filter(|name| classes.is_subclass(name, "java.io.Serializable")) {
        for default_type in &DEFAULT_TYPES[..2] {
            let ty = builder.program.instantiate(name, default_type);
            let Some(ty) = ty.and_then(|ty| builder.nameable(&ty)) else {
                continue;
            };
            let operation = Operation {
                name: "roundTrip".into(),
                has_receiver: true,
                throws: Throws::Exception,
                role: Role::Target,
                indirect: Some(indirect.clone()),
                ..Operation::plain(OperationKind::Method, None, vec![ty], ty)
            };
            let member = LinkedMember {
                has_receiver: true,
                plan: serde_json::json!({ "type": name }),
                ..LinkedMember::plain("round_trip", "", "", "")
            };
            builder.add(operation, member, 0);
        }
    }
}

fn is_hook(method: &Method) -> bool {
    let matches = |(name, start)| method.name == name && method.descriptor.starts_with(start);
    method.in_subject && HOOKS.into_iter().any(matches)
}
