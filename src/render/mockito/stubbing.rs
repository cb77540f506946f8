//! Writes a mock's script as calls of `when` or of `doReturn` and its like.

use super::calls::{self, CallPattern};
use super::{MockedMethod, has_mockito, is_strict, matchers, mockito};
use crate::catalog::{ScriptedMethod, TypeId};
use crate::java::types::Type as JavaType;
use crate::render::scope::Scope;
use crate::render::tree::{Body, Call, Expr, Name, Stmt, Type};
use crate::render::usage::Usage;
use crate::testcase::Answer;

const INVOCATION: &str = "invocation";

/// Answers in Mockito's terms: the word after `then` or `do`, and its arguments.
#[derive(Clone, PartialEq)]
struct Reaction(&'static str, Vec<Expr>);

/// The stubbings for the scripted methods of a statement. `mocks` are the names of its mocks.
pub(in crate::render) fn stubs(scope: &Scope, position: usize, mocks: &[String]) -> Vec<Expr> {
    let usage = scope.usage;
    let count = usage
        .operation(position)
        .map_or(0, |it| it.scripted_methods.len());
    let mut methods: Vec<_> = (0..count)
        .filter_map(|it| MockedMethod::new(usage, position, it))
        .filter(|it| it.is_stubbed(usage))
        .collect();
    // The stub for a key must come after one that takes any argument, in order to override it.
    methods.sort_by_key(|it| {
        (
            it.method().stand_in,
            it.method().key.is_some(),
            it.method().key.clone(),
        )
    });
    let mut stubbings = Vec::new();
    for mocked in methods {
        let mock = Expr::variable(&mocks[mocked.method().stand_in]);
        let answers = usage
            .scenario
            .test
            .answers(position, mocked.number, usage.catalog);
        let mut reactions: Vec<_> = answers
            .iter()
            .map(|it| reaction(scope, mocked.method(), &mock, it))
            .collect();
        if reactions.is_empty() {
            reactions.push(Reaction(
                "Return",
                vec![empty_answer(scope, mocked.method())],
            ));
        }
        for pattern in calls::patterns(scope, mocked, reactions.len() == 1) {
            let own = match &pattern.calls[..] {
                [] => reactions.clone(),
                calls => calls
                    .iter()
                    .map(|&it| reactions[it.min(reactions.len() - 1)].clone())
                    .collect(),
            };
            stubbings.push(stubbing(
                scope,
                mocked,
                mock.clone(),
                &pattern,
                &condensed(own),
            ));
        }
    }
    stubbings
}

/// The last answer repeats by itself, and a run of plain values needs only one call.
fn condensed(mut reactions: Vec<Reaction>) -> Vec<Reaction> {
    while matches!(&reactions[..], [.., before, last] if before == last) {
        reactions.pop();
    }
    let is_plain = |it: &Reaction| {
        it.0 == "Return" && matches!(&it.1[..], [Expr::Literal(token), ..] if token != "null")
    };
    reactions.dedup_by(|next, earlier| {
        let joins = is_plain(next) && is_plain(earlier);
        earlier.1.extend(next.1.iter().filter(|_| joins).cloned());
        joins
    });
    reactions
}

/// What Mockito would answer with no stub.
fn empty_answer(scope: &Scope, method: &ScriptedMethod) -> Expr {
    let result = &scope.usage.catalog[method.result].java;
    match result.unboxed() {
        Some(primitive) => scope.dialect.default_value(&JavaType::Primitive(primitive)),
        None if result.is("java.util.Optional") => {
            Expr::class("java.util.Optional").call("empty", [])
        }
        None => Call::new(
            None,
            Name::Constructor(Type::named("java.util.ArrayList")),
            [],
        )
        .with_diamond()
        .into(),
    }
}

fn reaction(scope: &Scope, method: &ScriptedMethod, mock: &Expr, answer: &Answer) -> Reaction {
    let answering = |body| Reaction("Answer", vec![Expr::Lambda(vec![INVOCATION.into()], body)]);
    let value = |answer: &Answer| match answer {
        Answer::Value(position) | Answer::Throw(position) => scope.value(*position),
        Answer::Argument(position) => argument(*position).into(),
        Answer::This => mock.clone(),
        Answer::ThrowNew => crate::render::stubs::new_exception(method),
        Answer::Callback { .. } => Expr::null(),
    };
    match answer {
        Answer::Throw(_) | Answer::ThrowNew => Reaction("Throw", vec![value(answer)]),
        Answer::Argument(_) => answering(Body::Value(value(answer).into())),
        Answer::Callback { calls, result } => {
            let mut statements = Vec::new();
            for (number, arguments) in calls {
                let (callback, call) = (
                    &method.callbacks[*number],
                    call_back(scope, method, *number, arguments),
                );
                if callback.gives_result {
                    let result = if callback.gives_list {
                        scope.dialect.list(vec![call])
                    } else {
                        call
                    };
                    return answering(match statements.is_empty() {
                        true => Body::ValueBelow(result.into()),
                        false => Body::Lines([statements, vec![Stmt::Return(result)]].concat()),
                    });
                }
                statements.push(Stmt::Expr(call));
            }
            let zero = || {
                scope
                    .dialect
                    .default_value(&scope.usage.catalog[method.result].java)
            };
            statements.push(Stmt::Return(result.as_deref().map_or_else(zero, value)));
            answering(Body::Lines(statements))
        }
        _ => Reaction("Return", vec![value(answer)]),
    }
}

fn call_back(
    scope: &Scope,
    method: &ScriptedMethod,
    number: usize,
    arguments: &[Option<usize>],
) -> Expr {
    let (catalog, callback) = (scope.usage.catalog, &method.callbacks[number]);
    let given = arguments
        .iter()
        .zip(&callback.parameters)
        .map(|(given, &ty)| {
            given.map_or_else(
                || scope.dialect.default_value(&catalog[ty].java),
                |at| scope.value(at),
            )
        });
    let function = argument(callback.position)
        .with_types(vec![Type::or_object(&catalog[callback.ty].source_type)]);
    Expr::from(function).call(&callback.name, Vec::from_iter(given))
}

fn argument(position: usize) -> Call {
    Call::new(
        Some(Expr::variable(INVOCATION)),
        "getArgument",
        [Expr::literal(position)],
    )
}

/// There is at least one reaction.
fn stubbing(
    scope: &Scope,
    mocked: MockedMethod,
    mock: Expr,
    pattern: &CallPattern,
    reactions: &[Reaction],
) -> Expr {
    let (usage, method) = (scope.usage, mocked.method());
    let call_on = |target| matchers::call(scope, mocked, target, pattern);
    let chain = |start: Expr, prefix: &str, reactions: &[Reaction]| {
        reactions
            .iter()
            .fold(start, |chain, Reaction(verb, values)| {
                chain.call(&format!("{prefix}{verb}"), values.clone())
            })
    };
    if !has_mockito(usage.catalog) {
        return chain(call_on(mock), "then", reactions);
    }
    if let Some(class) = mocked.static_owner(usage.catalog) {
        return chain(
            mock.call("when", [call_on(class).deferred()]),
            "then",
            reactions,
        );
    }
    // A test that is merged into a person's class may find itself under strict stubs.
    let may_be_strict =
        !usage.options.has_fixture || is_strict(usage.catalog, usage.options.style.framework);
    let start =
        |name: &str, arguments: Vec<Expr>| match may_be_strict && !can_be_strict(usage, mocked) {
            true => mockito("lenient", []).call(name, arguments),
            false => mockito(name, arguments),
        };
    let is_untyped = method.result == TypeId::VOID
        || (method.is_loosely_typed && reactions.iter().any(|it| it.0 == "Return"))
        || usage.options.explicit;
    match reactions {
        [Reaction(verb, values), later @ ..] if is_untyped => call_on(
            chain(start(&format!("do{verb}"), values.clone()), "do", later).call("when", [mock]),
        ),
        _ => chain(start("when", vec![call_on(mock)]), "then", reactions),
    }
}

/// A strict stub fails the test if it is not used, or if a call of the same name has no stub.
pub(super) fn can_be_strict(usage: &Usage, mocked: MockedMethod) -> bool {
    let own = mocked.method();
    let journal = usage.scenario.details.journals.get(&mocked.position);
    let called = journal.into_iter().flatten().map(|it| MockedMethod {
        number: it.method,
        ..mocked
    });
    let mut namesakes =
        called.filter(|it| it.method().stand_in == own.stand_in && it.method().name == own.name);
    namesakes.all(|it| it.is_stubbed(usage)) && mocked.count(usage).is_some_and(|it| it > 0)
}
