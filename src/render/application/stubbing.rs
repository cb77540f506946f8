//! Spells what a mock does when it is called.

use super::static_name;
use crate::catalog::TypeId;
use crate::catalog::application::{Callback, Part, Purpose};
use crate::render::body::Body;
use crate::render::stubs::zero;
use crate::testcase::Input;

const FIRST_ARGUMENT: &str = "invocation.getArgument(0)";

/// The word after Mockito's `then` or `do`, and its argument.
type Reaction = (&'static str, String);

impl Body<'_> {
    /// In the order in which the class declares the methods. `mocks` are their names.
    pub(super) fn add_stubs(&mut self, position: usize, mocks: &[String]) {
        let Some(part) = self.part_at(position) else {
            return;
        };
        for (number, method) in part.methods.iter().enumerate() {
            let mock = &mocks[method.mock];
            let reactions = self.reactions((position, part, number), mock);
            if !reactions.is_empty() {
                self.push(self.stubbing((position, part, number), mock, &reactions));
            }
        }
    }

    /// To a method's first call and, if that differs, to the later ones.
    fn reactions(
        &self,
        (position, part, number): (usize, &Part, usize),
        mock: &str,
    ) -> Vec<Reaction> {
        let stub = |purpose| self.statements[position].stub(purpose, self.catalog);
        let value = |input: Input| match input {
            Input::Value(at) => self.expressions[usize::from(at)].clone(),
            Input::This => mock.to_owned(),
            _ => FIRST_ARGUMENT.to_owned(),
        };
        if let Some(failure) = stub(Purpose::Failure(number)) {
            return vec![("Throw", value(failure))];
        }
        let answer = stub(Purpose::Answer(number));
        if let Some(callback) = &part.methods[number].callback
            && stub(Purpose::Callback(number)).is_some()
        {
            let call = self.calling_back(position, number, callback);
            let result = answer.map_or("null".into(), value);
            let body = match callback.gives_result {
                true => format!("\n        {call}"),
                false => format!(" {{\n    {call};\n    return {result};\n}}"),
            };
            return vec![("Answer", format!("invocation ->{body}"))];
        }
        let later = answer.and(stub(Purpose::Later(number)));
        let reaction = |input: Input| match input {
            Input::Echo => ("Answer", format!("invocation -> {FIRST_ARGUMENT}")),
            _ => ("Return", value(input)),
        };
        answer.into_iter().chain(later).map(reaction).collect()
    }

    fn calling_back(&self, position: usize, number: usize, callback: &Callback) -> String {
        let inputs = self.statements[position].inputs();
        let openings = self
            .operation(position)
            .into_iter()
            .flat_map(|it| it.openings());
        let mut own = openings.filter(|it| it.1.purpose == Purpose::Callback(number));
        let argument = |&ty: &TypeId| match own.next().and_then(|it| inputs[it.0].position()) {
            Some(at) => self.expressions[at].clone(),
            None => zero(&self.catalog[ty].java),
        };
        let arguments: Vec<_> = callback.parameters.iter().map(argument).collect();
        format!(
            "invocation.<{}>getArgument({}).{}({})",
            self.catalog[callback.ty]
                .source
                .as_deref()
                .unwrap_or_default(),
            callback.position,
            callback.name,
            arguments.join(", ")
        )
    }

    fn stubbing(
        &self,
        (position, part, number): (usize, &Part, usize),
        mock: &str,
        reactions: &[Reaction],
    ) -> String {
        let method = &part.methods[number];
        let call = self.mocked_call(position, number, &[]);
        let chain = |prefix: &str, reactions: &[Reaction]| -> String {
            let links = reactions.iter();
            links
                .map(|(verb, value)| format!(".{prefix}{verb}({value})"))
                .collect()
        };
        if part.mocks[method.mock].is_static {
            let class = self.catalog[part.mocks[method.mock].ty]
                .erased_source
                .as_deref()
                .unwrap_or_default();
            return format!(
                "{mock}.when(() -> {class}.{call}){};",
                chain("then", reactions)
            );
        }
        // Strict stubs take the call of an overload for a mistake in the arguments.
        let details = &self.scenario.details;
        let journal = details.journals.get(&position).into_iter().flatten();
        let namesakes = journal.filter(|it| {
            part.methods[it.method].mock == method.mock
                && part.methods[it.method].name == method.name
        });
        let is_strict = namesakes.count() == 1
            && details
                .received(position, number)
                .is_some_and(|it| it.count > 0);
        let start = |name: &str| match is_strict {
            true => static_name(name),
            false => format!("{}().{name}", static_name("lenient")),
        };
        let is_untyped = method.result == TypeId::VOID
            || (method.is_loosely_typed && reactions.iter().any(|it| it.0 == "Return"))
            || self.explicit;
        match reactions {
            [(verb, value), later @ ..] if is_untyped => format!(
                "{}({value}){}.when({mock}).{call};",
                start(&format!("do{verb}")),
                chain("do", later)
            ),
            _ => format!(
                "{}({mock}.{call}){};",
                start("when"),
                chain("then", reactions)
            ),
        }
    }
}
