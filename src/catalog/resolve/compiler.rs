//! Makes javac's trees, symbols and types, for subjects such as its plugins and annotation
//! processors. They refer to each other too much to be built by hand, so a test compiles a sample.

use std::sync::Arc;

use super::builder::Builder;
use super::members;
use super::program::{DEFAULT_TYPES, Program};
use crate::catalog::{
    CompilerStep, Indirect, IndirectForm, LinkedMember, Operation, OperationKind, Role, Throws,
};
use crate::java::types::{Primitive, Type};
use crate::subject::class::Member;

/// One source on each line. Together they show the constructs of Java 8, used well and badly.
const SAMPLES: &str = include_str!("java_samples.txt");

const TASK: &str = "com.sun.source.util.JavacTask";
const TREE: &str = "com.sun.source.tree.Tree";
const PATH: &str = "com.sun.source.util.TreePath";
const CONTEXT: &str = "com.sun.tools.javac.util.Context";
/// What a compiled sample consists of.
const PARTS: [&str; 3] = [
    TREE,
    "javax.lang.model.element.Element",
    "javax.lang.model.type.TypeMirror",
];

/// Adds the makers of a type if it is javac's, and tells whether it is.
pub(super) fn add_makers(builder: &mut Builder, ty: &Type, depth: usize) -> bool {
    if !is_compilers(builder.program, ty) {
        return false;
    }
    let (task, tree) = (Type::named(TASK), Type::named(TREE));
    if ty.is(TASK) {
        for source in SAMPLES.lines() {
            add_step(builder, CompilerStep::Compile(source), &[], ty, depth);
        }
    } else if ty.is(PATH) {
        add_step(builder, CompilerStep::PathTo, &[task, tree], ty, depth);
    } else if ty.is(CONTEXT) {
        add_step(builder, CompilerStep::Context, &[task], ty, depth);
    } else if is_part(builder.program, ty) {
        let index = Type::Primitive(Primitive::Int);
        add_step(builder, CompilerStep::Find, &[task, index], ty, depth);
    } else {
        for class in [TASK, ty.class_name().map_or("", |name| name)] {
            let Some(class) = builder.program.classes.get(class) else {
                continue;
            };
            for member in class.members.iter().filter(|it| gives_service(it, ty)) {
                let (default_type, role) = (DEFAULT_TYPES[0], Role::Maker);
                members::add_declared(builder, &class, member, None, default_type, role, depth);
            }
        }
    }
    true
}

/// Whether values of the type come from a compiled sample. Tests share those, and never change them.
pub(super) fn is_compilers(program: Program, ty: &Type) -> bool {
    let classes = program.classes;
    let may_be = |name: &str| name.starts_with("com.sun.") || name.starts_with("javax.lang.model.");
    let Some(class) = classes.of(ty).filter(|it| it.platform && may_be(&it.name)) else {
        return false;
    };
    let Some(task) = classes.get(TASK).filter(|it| classes.can_name_class(it)) else {
        return false;
    };
    let mut members = class.members.iter().chain(&task.members);
    !program.is_kotlin()
        && classes.can_name_class(&class)
        && ([TASK, PATH, CONTEXT].contains(&&*class.name)
            || is_part(program, ty)
            || members.any(|it| gives_service(it, ty)))
}

fn is_part(program: Program, ty: &Type) -> bool {
    let is = |ancestor: &&str| program.classes.as_supertype(ty, ancestor).is_some();
    ty.arguments().is_empty() && PARTS.iter().any(is)
}

/// A task has one of each service, such as the table of names.
fn gives_service(member: &Member, ty: &Type) -> bool {
    let takes_owner = matches!(&member.erased.parameters[..], [only] if only.is(CONTEXT) || only.is("javax.tools.JavaCompiler$CompilationTask"));
    member.erased.result == *ty
        && match &*member.name {
            "instance" => takes_owner,
            name => {
                ["getElements", "getTypes"].contains(&name)
                    && ty.class_name().is_some_and(|it| it.starts_with("javax."))
            }
        }
}

fn add_step(
    builder: &mut Builder,
    step: CompilerStep,
    inputs: &[Type],
    result: &Type,
    depth: usize,
) {
    let (name, argument) = match step {
        CompilerStep::Compile(source) => ("compile", source),
        CompilerStep::Find => ("find", result.class_name().map_or("", |name| name)),
        CompilerStep::PathTo => ("pathTo", ""),
        CompilerStep::Context => ("getContext", ""),
    };
    let member = LinkedMember {
        plan: serde_json::json!({ "step": name, "argument": argument }),
        ..LinkedMember::plain("compiler", "", "", "")
    };
    let inputs = inputs.iter().map(|ty| builder.intern(ty)).collect();
    let operation = Operation {
        name: name.into(),
        throws: match step {
            CompilerStep::Compile(_) => Throws::Exception,
            _ => Throws::Nothing,
        },
        indirect: Some(Arc::new(Indirect {
            form: IndirectForm::Compiler(step),
            runs: Vec::new(),
        })),
        ..Operation::plain(OperationKind::Method, None, inputs, builder.intern(result))
    };
    builder.add(operation, member, depth);
}
