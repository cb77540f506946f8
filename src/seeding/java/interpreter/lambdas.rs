//! Calls of lambdas and method references by the test itself.

use super::Interpreter;
use crate::seeding::java::outline::parameter_names;
use crate::seeding::java::types::Qualifier;
use crate::seeding::java::value::{Exit, Flow, Form, FrameId, Value};
use crate::source::syntax::Node;

impl<'s> Interpreter<'s, '_> {
    /// Calls a method that the source itself implements. None if it does not.
    pub fn call_own(
        &mut self,
        receiver: &Value<'s>,
        name: &str,
        arguments: &[Value<'s>],
    ) -> Flow<'s, Option<Value<'s>>> {
        match receiver.form {
            Form::Object(object) => self.call_declared(
                self.scopes.objects[object].class,
                Some(object),
                name,
                arguments,
            ),
            Form::Function(node, frame) => {
                let function = receiver
                    .ty
                    .as_ref()
                    .and_then(|it| self.recorder.extension.function_of(it));
                let is_own = function.is_none_or(|it| it.member().name == name);
                is_own
                    .then(|| self.call_function(node, frame, arguments.to_vec()))
                    .transpose()
            }
            _ => Ok(None),
        }
    }

    pub fn call_function(
        &mut self,
        node: Node<'s>,
        frame: FrameId,
        arguments: Vec<Value<'s>>,
    ) -> Flow<'s> {
        self.within(self.scopes.frame_in(frame), |this| {
            let Some(body) = node.field("body") else {
                return this.call_reference(node, arguments);
            };
            for (name, argument) in parameter_names(node).into_iter().zip(arguments) {
                let value = this.complete(argument, None)?;
                this.scopes.here().locals.insert(name, value);
            }
            match body.kind() {
                "block" => match this.statement(body) {
                    Err(Exit::Return(value)) => Ok(value),
                    other => other.map(|()| Value::UNKNOWN),
                },
                _ => this.value(body, None),
            }
        })
    }

    fn call_reference(&mut self, node: Node<'s>, mut arguments: Vec<Value<'s>>) -> Flow<'s> {
        let name = if node.has_token("new") {
            "new"
        } else {
            node.children().pop().map_or("", Node::text)
        };
        let owner = match node.first() {
            Some(ty) if ty.kind().contains("type") => self
                .types()
                .ty(ty)
                .map_or(Qualifier::Nothing, Qualifier::Class),
            Some(owner) => self.qualifier(owner)?,
            None => Qualifier::Nothing,
        };
        let result = match owner {
            Qualifier::Value(receiver) => Some(self.call_method(receiver, name, arguments)?),
            Qualifier::Class(ty) if name == "new" => Some(self.construct(&ty, None, arguments)?),
            Qualifier::Class(ty) => match self.call_static(&ty, name, arguments.clone())? {
                None if !arguments.is_empty() => {
                    Some(self.call_method(arguments.remove(0), name, arguments)?)
                }
                result => result,
            },
            Qualifier::Declared(class) => self.call_declared(class, None, name, &arguments)?,
            Qualifier::Nothing => None,
        };
        let result = result.unwrap_or_else(|| self.recorder.notes.unread(None));
        self.complete(result, None)
    }
}
