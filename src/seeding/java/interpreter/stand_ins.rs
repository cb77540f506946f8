//! Replaces a lambda or an object of the source by a stand-in, when it is passed to the class path.

use super::Interpreter;
use crate::catalog::{OperationId, TypeId};
use crate::java::types::{OBJECT, Type};
use crate::seeding::java::outline::parameter_names;
use crate::seeding::java::value::{Exit, Flow, Form, FrameId, ObjectId, Value};
use crate::source::syntax::Node;
use crate::testcase::Input;

/// Logs a stand-in for a lambda or a method reference, and gives its entry.
pub(super) fn make_lambda<'s>(
    interpreter: &mut Interpreter<'s, '_>,
    node: Node<'s>,
    frame: FrameId,
    ty: &Type,
) -> Flow<'s, Option<usize>> {
    if let Some(&known) = interpreter.lambdas.get(&(node.id(), frame)) {
        return Ok(Some(known));
    }
    let is_direct = ty.is("java.util.concurrent.Executor") && node.text().ends_with("::run");
    let operation = if is_direct {
        interpreter.recorder.extension.recipe("direct")
    } else {
        interpreter.recorder.extension.stub(ty)
    };
    let Some(operation) = operation else {
        return Ok(None);
    };
    let mut inputs = Vec::new();
    for slot in 0..interpreter.recorder.catalog()[operation]
        .scripted_methods
        .len()
    {
        inputs.push(
            interpreter.within(interpreter.scopes.frame_in(frame), |this| {
                answer(this, operation, slot, node)
            })?,
        );
    }
    let made = run_stub(interpreter, operation, &inputs)?;
    interpreter
        .lambdas
        .extend(made.map(|it| ((node.id(), frame), it)));
    Ok(made)
}

/// Logs a stand-in for an instance of a declared class, and gives its entry.
pub(super) fn make_stub<'s>(
    interpreter: &mut Interpreter<'s, '_>,
    object: ObjectId,
    wanted: &Type,
) -> Flow<'s, Option<usize>> {
    if let known @ Some(_) = interpreter.scopes.objects[object].made {
        return Ok(known);
    }
    let fits = |candidate: &Type| {
        interpreter
            .classes
            .is_assignable(&candidate.erased(), &wanted.erased())
    };
    let ty = interpreter
        .types()
        .supertypes(interpreter.scopes.objects[object].class)
        .into_iter()
        .find(fits)
        .unwrap_or_else(|| Type::named(OBJECT));
    let ty = if ty.arguments().is_empty() && ty.class_name() == wanted.class_name() {
        wanted.clone()
    } else {
        ty
    };
    let (class, arguments) = (
        interpreter.scopes.objects[object].class,
        interpreter.scopes.objects[object].super_arguments.clone(),
    );
    let mut methods = interpreter.outline.methods(class);
    let made = match interpreter.recorder.extension.stub(&ty) {
        Some(operation) => {
            let types = interpreter.recorder.inputs_of(operation);
            let slots = interpreter.recorder.catalog()[operation]
                .scripted_methods
                .len();
            let mut inputs = Vec::new();
            for (at, ty) in types[..types.len() - slots].iter().enumerate() {
                inputs.extend(
                    interpreter
                        .pass_as(arguments.get(at).unwrap_or(&Value::UNKNOWN), ty)?
                        .map(Input::of),
                );
            }
            for slot in 0..slots {
                let own = methods
                    .iter()
                    .position(|it| implements(interpreter, it.1, operation, slot));
                inputs.push(match own.map(|at| methods.remove(at)) {
                    Some((class, method)) => interpreter.within(
                        interpreter
                            .scopes
                            .frame_for(class, Some(object), Some(method)),
                        |this| answer(this, operation, slot, method),
                    )?,
                    None => Input::Default,
                });
            }
            run_stub(interpreter, operation, &inputs)?
        }
        None => {
            let plain = interpreter.construct(&ty, None, arguments)?;
            match interpreter.complete(plain, Some(wanted))?.form {
                Form::Logged(entry) => Some(entry),
                _ => None,
            }
        }
    };
    if !methods.is_empty() {
        interpreter
            .recorder
            .notes
            .add_flaw("takes an object with methods that no stub can have");
    }
    interpreter.scopes.objects[object].made = made;
    Ok(made)
}

fn implements<'s>(
    interpreter: &Interpreter<'s, '_>,
    method: Node<'s>,
    stub: OperationId,
    slot: usize,
) -> bool {
    let catalog = interpreter.recorder.catalog();
    let slot = &catalog[stub].scripted_methods[slot];
    let own = interpreter.types().parameter_types(method);
    let is_alike = |(own, &ty): (&Option<Type>, &TypeId)| {
        own.as_ref()
            .is_none_or(|it| it.is(OBJECT) || it.erased() == catalog[ty].java.erased())
    };
    method.name() == slot.name
        && own.len() == slot.parameters.len()
        && own
            .iter()
            .zip(slot.parameters.iter().flatten())
            .all(is_alike)
}

fn run_stub<'s>(
    interpreter: &mut Interpreter<'s, '_>,
    operation: OperationId,
    inputs: &[Input],
) -> Flow<'s, Option<usize>> {
    if inputs.len() != interpreter.recorder.catalog()[operation].inputs.len() {
        return Ok(None);
    }
    Ok(interpreter.recorder.run(operation, inputs)?.map(|it| it.0))
}

/// The one scripted answer that is nearest to what a lambda or a method does.
fn answer<'s>(
    interpreter: &mut Interpreter<'s, '_>,
    stub: OperationId,
    slot: usize,
    code: Node<'s>,
) -> Flow<'s, Input> {
    let body = code.field("body");
    let statements = body.map(|body| {
        if body.kind() == "block" {
            body.children()
        } else {
            vec![body]
        }
    });
    let last = statements.as_ref().and_then(|it| it.last()).copied();
    let result = last.and_then(|last| match last.kind() {
        "return_statement" => last.first(),
        kind => Some(last).filter(|_| !kind.ends_with("_statement")),
    });
    let (catalog, names) = (interpreter.recorder.catalog(), parameter_names(code));
    let is_lambda = catalog[stub].is_lambda();
    let slot = catalog[stub].scripted_methods[slot].clone();
    let ty = catalog[slot.result].java.clone();
    let can_echo = slot
        .parameters
        .iter()
        .flatten()
        .next()
        .is_some_and(|&it| interpreter.classes.is_assignable(&catalog[it].java, &ty));
    let can_be_this = !is_lambda
        && interpreter
            .classes
            .is_assignable(&catalog[catalog[stub].result].java, &ty);
    let is_throw = last.is_some_and(|it| it.kind() == "throw_statement");
    if statements.is_none_or(|it| it.len() > usize::from(ty != Type::Void || is_throw)) {
        interpreter
            .recorder
            .notes
            .add_flaw("has a lambda or a method that does more than a stub can");
    }
    let value = match result {
        _ if is_throw => return Ok(Input::Throw),
        _ if ty == Type::Void => return Ok(Input::Default),
        Some(node) if can_echo && names.first() == Some(&node.text()) => return Ok(Input::Echo),
        Some(node) if can_be_this && node.kind() == "this" => return Ok(Input::This),
        Some(node) if node.kind() == "null_literal" && slot.is_abstract => {
            return Ok(Input::Default);
        }
        Some(node) if !node.mentions("this") && !names.iter().any(|name| node.mentions(name)) => {
            interpreter.value(node, Some(&ty))
        }
        _ => Ok(Value::UNKNOWN),
    };
    match value {
        Err(Exit::Threw(_)) => Ok(Input::Throw),
        value => Ok(interpreter
            .pass_as(&value?, &ty)?
            .map_or(Input::Default, Input::of)),
    }
}
