//! Reads a test as its framework would run it: the constructor, then for each row the set-up and the body.

use super::parameters;
use crate::seeding::java::interpreter::Interpreter;
use crate::seeding::java::outline::ClassId;
use crate::seeding::java::value::{Exit, Flow};
use crate::source::syntax::{Node, last_part};

const SET_UP_ANNOTATIONS: [&str; 7] = [
    "BeforeAll",
    "BeforeClass",
    "BeforeEach",
    "Before",
    "BeforeMethod",
    "BeforeSuite",
    "BeforeTest",
];
/// In TestNG these need not be static, and still come before the others.
const ONCE: [&str; 3] = ["BeforeSuite", "BeforeTest", "BeforeClass"];

/// Reads a test method of the current class. `owner` is the class that declares it.
pub(in crate::seeding::java) fn test<'s>(
    interpreter: &mut Interpreter<'s, '_>,
    owner: ClassId,
    method: Node<'s>,
) -> Flow<'s, ()> {
    let class = interpreter.scopes.class();
    let constructed = interpreter.initialise(0, class, Vec::new());
    continue_after_throw(interpreter, constructed)?;
    if method.has_error() {
        interpreter.recorder.notes.add_flaw("has a syntax error");
    }
    let expected = method
        .annotation(&["Test"])
        .and_then(|it| it.element("expected").or(it.element("expectedExceptions")));
    for row in parameters::rows(interpreter, owner, method)? {
        set_up(interpreter, class)?;
        interpreter.enter(owner, Some(0), method, row, |this, body| match expected {
            Some(class) => expecting(this, body, class),
            None => statements_past_throws(this, &body.children()),
        })?;
    }
    Ok(())
}

/// Reads statements, and goes on after one that throws: the others are still of use as seeds.
pub(in crate::seeding::java) fn statements_past_throws<'s>(
    interpreter: &mut Interpreter<'s, '_>,
    statements: &[Node<'s>],
) -> Flow<'s, ()> {
    statements.iter().try_for_each(|&statement| {
        let result = interpreter.statement(statement);
        continue_after_throw(interpreter, result)
    })
}

fn continue_after_throw<'s>(
    interpreter: &mut Interpreter<'s, '_>,
    result: Flow<'s, ()>,
) -> Flow<'s, ()> {
    let Err(Exit::Threw(lineage)) = result else {
        return result;
    };
    interpreter.recorder.notes.threw(&lineage);
    interpreter.recorder.notes.is_deterministic = false;
    Ok(())
}

/// JUnit 4's `@Test(expected = ...)`, and TestNG's `expectedExceptions`, which may list several.
fn expecting<'s>(
    interpreter: &mut Interpreter<'s, '_>,
    body: Node<'s>,
    class: Node<'s>,
) -> Flow<'s, ()> {
    let literals = class
        .descendants()
        .filter(|it| it.kind() == "class_literal");
    let names = Vec::from_iter(
        literals
            .filter_map(Node::first)
            .map(|it| last_part(it.text())),
    );
    match interpreter.statement(body) {
        Err(Exit::Threw(lineage)) if lineage.iter().any(|it| names.contains(&it.as_str())) => {
            Ok(())
        }
        Ok(()) => {
            interpreter
                .recorder
                .notes
                .disagree(format!("{} was not thrown", names.join(" or ")));
            Ok(())
        }
        other => continue_after_throw(interpreter, other),
    }
}

fn set_up<'s>(interpreter: &mut Interpreter<'s, '_>, class: ClassId) -> Flow<'s, ()> {
    let mut methods: Vec<_> = interpreter
        .outline
        .enclosing(class)
        .flat_map(|it| interpreter.outline.methods(it))
        .collect();
    methods.retain(|it| it.1.annotation(&SET_UP_ANNOTATIONS).is_some() || it.1.name() == "setUp");
    // Outer classes and superclasses come first, and methods of one class in their order.
    let ranks: Vec<_> = methods.iter().map(|it| it.0).collect();
    methods.sort_by_key(|method| {
        (
            !method.1.has_modifier("static") && method.1.annotation(&ONCE).is_none(),
            std::cmp::Reverse(ranks.iter().position(|&own| own == method.0)),
        )
    });
    for (owner, method) in methods {
        interpreter.enter(owner, Some(0), method, Vec::new(), |this, body| {
            statements_past_throws(this, &body.children())
        })?;
    }
    Ok(())
}
