//! The call that the Kotlin compiler emits, where the JVM's arguments are not the source's.

use serde::Serialize;

use crate::java::signature;
use crate::subject::class::{Class, Member};
use crate::subject::kotlin::{Declaration, Form, Target, VALUE_CONSTRUCTOR};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub(crate) struct Route {
    #[serde(flatten)]
    pub target: Target,
    /// The first input is the JVM's receiver too.
    is_virtual: bool,
    arguments: Vec<Argument>,
    /// The value class to wrap the result in.
    boxed: Option<String>,
    is_nullable: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
enum Argument {
    Input {
        position: usize,
        is_boxed: bool,
    },
    /// Stands for an argument that is left out, or only tells overloads apart.
    Zero,
    /// A bit for each argument that is left out.
    Mask(i32),
    Continuation,
}

impl Route {
    /// None if the member can be called as in Java. `omitted` are positions among its parameters.
    pub(super) fn of(
        owner: &Class,
        member: &Member,
        declaration: &Declaration,
        has_receiver: bool,
        omitted: &[usize],
    ) -> Option<Self> {
        let wraps = member.linked_name() == VALUE_CONSTRUCTOR;
        let own = || Target {
            owner: owner.name.to_string(),
            name: member.linked_name().into(),
            descriptor: member.descriptor.clone(),
            on_interface: owner.access.is_interface(),
        };
        let target = match omitted {
            [] if declaration.is_direct() && !wraps => return None,
            [] => own(),
            _ => declaration.defaults.clone()?,
        };
        let is_virtual = member.needs_receiver() && !declaration.takes_self && omitted.is_empty();
        let mut arguments = Vec::new();
        if has_receiver && !is_virtual {
            arguments.push(Argument::Input {
                position: 0,
                is_boxed: declaration.takes_self,
            });
        }
        let mut position = usize::from(has_receiver);
        for (at, parameter) in declaration.parameters.iter().enumerate() {
            arguments.push(match omitted.contains(&at) {
                true => Argument::Zero,
                false => Argument::Input {
                    position,
                    is_boxed: parameter.boxed.is_some(),
                },
            });
            position += usize::from(!omitted.contains(&at));
        }
        arguments.extend(declaration.is_suspend.then_some(Argument::Continuation));
        let bits = omitted
            .iter()
            .map(|at| 1 << (at - usize::from(declaration.is_extension)));
        arguments.extend(bits.reduce(|all, bit| all | bit).map(Argument::Mask));
        arguments.resize(
            signature::member(&target.descriptor)?.parameters.len(),
            Argument::Zero,
        );
        Some(Self {
            target,
            is_virtual,
            arguments,
            boxed: match wraps || declaration.form == Form::Conversion {
                true => Some(owner.name.to_string()),
                false => declaration.result_box.clone(),
            },
            is_nullable: declaration.result.is_nullable,
        })
    }
}
