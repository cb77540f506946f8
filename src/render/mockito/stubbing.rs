//! Writes a mock's script as calls of `when` or of `doReturn` and its like.

use super::{MockedMethod, matchers, mockito};
use crate::catalog::{ScriptedMethod, TypeId};
use crate::render::scope::Scope;
use crate::render::tree::{Body, Call, Expr, Stmt, Type};
use crate::testcase::Answer;

const INVOCATION: &str = "invocation";

/// One answer in Mockito's terms: the word after `then` or `do`, and its argument.
struct Reaction(&'static str, Expr);

/// One stubbing for each scripted method of a statement. `mocks` are the names of its mocks.
pub(in crate::render) fn stubs(scope: &Scope, position: usize, mocks: &[String]) -> Vec<Expr> {
    let usage = scope.usage;
    let count = usage
        .operation(position)
        .map_or(0, |it| it.scripted_methods.len());
    let stub = |number: usize| {
        let mocked = MockedMethod::new(usage, position, number)?;
        let mock = Expr::variable(&mocks[mocked.method().stand_in]);
        let answers = usage.statements[position].answers(number, usage.catalog);
        let reactions: Vec<_> = answers
            .iter()
            .map(|it| reaction(scope, mocked.method(), &mock, it))
            .collect();
        stubbing(scope, mocked, mock, &reactions)
    };
    (0..count).filter_map(stub).collect()
}

fn reaction(scope: &Scope, method: &ScriptedMethod, mock: &Expr, answer: &Answer) -> Reaction {
    let answering = |body| Reaction("Answer", Expr::Lambda(vec![INVOCATION.into()], body));
    let value = |answer: &Answer| match answer {
        Answer::Value(position) | Answer::Throw(position) => scope.value(*position),
        Answer::Argument(position) => argument(*position).into(),
        Answer::This => mock.clone(),
        Answer::ThrowNew => crate::render::stubs::new_exception(method),
        Answer::Callback { .. } => Expr::null(),
    };
    match (answer, &method.callback) {
        (Answer::Throw(_) | Answer::ThrowNew, _) => Reaction("Throw", value(answer)),
        (Answer::Argument(_), _) => answering(Body::Value(value(answer).into())),
        (Answer::Callback { arguments, result }, Some(callback)) => {
            let catalog = scope.usage.catalog;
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
            let call = Expr::from(function).call(&callback.name, Vec::from_iter(given));
            answering(match callback.gives_result {
                true => Body::ValueBelow(call.into()),
                false => Body::Lines(vec![
                    Stmt::Expr(call),
                    Stmt::Return(result.as_deref().map_or_else(Expr::null, value)),
                ]),
            })
        }
        _ => Reaction("Return", value(answer)),
    }
}

fn argument(position: usize) -> Call {
    Call::new(
        Some(Expr::variable(INVOCATION)),
        "getArgument",
        [Expr::literal(position)],
    )
}

/// None if there are no reactions.
fn stubbing(
    scope: &Scope,
    mocked: MockedMethod,
    mock: Expr,
    reactions: &[Reaction],
) -> Option<Expr> {
    let (Reaction(verb, value), later) = reactions.split_first()?;
    let (usage, method) = (scope.usage, mocked.method());
    let call_on = |target| matchers::call(scope, mocked, target, &[]);
    let chain = |start: Expr, prefix: &str, reactions: &[Reaction]| {
        reactions
            .iter()
            .fold(start, |chain, Reaction(verb, value)| {
                chain.call(&format!("{prefix}{verb}"), [value.clone()])
            })
    };
    if let Some(class) = mocked.static_owner(usage.catalog) {
        return Some(chain(
            mock.call("when", [call_on(class).deferred()]),
            "then",
            reactions,
        ));
    }
    let start = |name: &str, argument: Expr| match can_be_strict(scope, mocked) {
        true => mockito(name, [argument]),
        false => mockito("lenient", []).call(name, [argument]),
    };
    let is_untyped = method.result == TypeId::VOID
        || (method.is_loosely_typed && reactions.iter().any(|it| it.0 == "Return"))
        || usage.options.explicit;
    Some(match is_untyped {
        true => call_on(
            chain(start(&format!("do{verb}"), value.clone()), "do", later).call("when", [mock]),
        ),
        false => chain(start("when", call_on(mock)), "then", reactions),
    })
}

/// A strict stub fails the test if it is not used, or if an overload of its method is called.
fn can_be_strict(scope: &Scope, mocked: MockedMethod) -> bool {
    let (own, methods) = (mocked.method(), &mocked.operation.scripted_methods);
    let journal = scope.usage.scenario.details.journals.get(&mocked.position);
    let called = journal.into_iter().flatten().map(|it| &methods[it.method]);
    let overloads = called.filter(|it| it.stand_in == own.stand_in && it.name == own.name);
    overloads.count() == 1 && mocked.count(scope.usage).is_some_and(|it| it > 0)
}
