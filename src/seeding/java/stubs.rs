//! Lambdas and the source's own classes. The reader runs them itself, and gives the subject a stub.

use super::names::Qualifier;
use super::reader::{Frame, Reader};
use super::value::{Exit, Flow, Form, FrameId, ObjectId, Value};
use crate::catalog::{OperationId, TypeId};
use crate::java::types::{OBJECT, Type};
use crate::source::syntax::Node;
use crate::source::tokens::words;
use crate::testcase::Input;

/// The names of the parameters of a lambda or a method.
fn parameters(node: Node<'_>) -> Vec<&str> {
    match node.field("parameters") {
        Some(only) if only.kind() == "identifier" => vec![only.text()],
        _ => node
            .list("parameters")
            .into_iter()
            .map(|it| it.child("variable_declarator").unwrap_or(it))
            .map(|it| it.field("name").unwrap_or(it).text())
            .collect(),
    }
}

impl<'s> Reader<'s, '_> {
    pub fn takes_function(&self, ty: &Type, function: Node<'s>) -> bool {
        self.lab.extension.function_of(ty).is_some_and(|it| {
            function.kind() == "method_reference"
                || it.erased_parameters().len() == parameters(function).len()
        })
    }

    /// Calls a method that the source itself implements. None if it does not.
    pub fn call_own(
        &mut self,
        receiver: &Value<'s>,
        name: &str,
        arguments: &[Value<'s>],
    ) -> Flow<'s, Option<Value<'s>>> {
        match receiver.form {
            Form::Object(object) => {
                self.call_declared(self.objects[object].class, Some(object), name, arguments)
            }
            Form::Function(node, frame) => {
                let function = receiver
                    .ty
                    .as_ref()
                    .and_then(|it| self.lab.extension.function_of(it));
                let is_own = function.is_none_or(|it| it.member().name == name);
                is_own
                    .then(|| self.call_function(node, frame, arguments.to_vec()))
                    .transpose()
            }
            _ => Ok(None),
        }
    }

    fn frame_in(&self, parent: FrameId) -> Frame<'s> {
        Frame {
            parent: Some(parent),
            locals: Default::default(),
            method: None,
            ..self.frames[parent]
        }
    }

    pub fn call_function(
        &mut self,
        node: Node<'s>,
        frame: FrameId,
        arguments: Vec<Value<'s>>,
    ) -> Flow<'s> {
        self.within(self.frame_in(frame), |this| {
            let Some(body) = node.field("body") else {
                return this.call_reference(node, arguments);
            };
            for (name, argument) in parameters(node).into_iter().zip(arguments) {
                let value = this.settle(argument, None)?;
                this.here().locals.insert(name, value);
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
        let name = words(node.text()).last().unwrap_or_default();
        let owner = match node.first() {
            Some(ty) if ty.kind().contains("type") => {
                self.ty(ty).map_or(Qualifier::Nothing, Qualifier::Class)
            }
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
        let result = result.unwrap_or_else(|| self.unread(None));
        self.settle(result, None)
    }

    pub fn make_lambda(
        &mut self,
        node: Node<'s>,
        frame: FrameId,
        ty: &Type,
    ) -> Flow<'s, Option<usize>> {
        if let Some(&known) = self.stubs.get(&(node.id(), frame)) {
            return Ok(Some(known));
        }
        let is_direct = ty.is("java.util.concurrent.Executor") && node.text().ends_with("::run");
        let operation = if is_direct {
            self.lab.extension.recipe("direct")
        } else {
            self.lab.extension.stub(ty)
        };
        let Some(operation) = operation else {
            return Ok(None);
        };
        let mut inputs = Vec::new();
        for slot in 0..self.catalog()[operation].slots().len() {
            inputs.push(self.within(self.frame_in(frame), |this| {
                this.answer(operation, slot, node)
            })?);
        }
        let made = self.run_stub(operation, &inputs)?;
        self.stubs.extend(made.map(|it| ((node.id(), frame), it)));
        Ok(made)
    }

    pub fn make_stub(&mut self, object: ObjectId, wanted: &Type) -> Flow<'s, Option<usize>> {
        if let known @ Some(_) = self.objects[object].made {
            return Ok(known);
        }
        let fits = |it: &Type| self.classes.is_assignable(&it.erased(), &wanted.erased());
        let ty = self
            .supertypes(object)
            .into_iter()
            .find(fits)
            .unwrap_or_else(|| Type::named(OBJECT));
        let ty = if ty.arguments().is_empty() && ty.class_name() == wanted.class_name() {
            wanted.clone()
        } else {
            ty
        };
        let (class, arguments) = (
            self.objects[object].class,
            self.objects[object].super_arguments.clone(),
        );
        let mut methods = self.outline.methods(class);
        let made = match self.lab.extension.stub(&ty) {
            Some(operation) => {
                let types = self.inputs_of(operation);
                let slots = self.catalog()[operation].slots().len();
                let mut inputs = Vec::new();
                for (at, ty) in types[..types.len() - slots].iter().enumerate() {
                    inputs.extend(
                        self.supply(arguments.get(at).unwrap_or(&Value::UNKNOWN), ty)?
                            .map(Input::of),
                    );
                }
                for slot in 0..slots {
                    let own = methods
                        .iter()
                        .position(|it| self.implements(it.1, operation, slot));
                    inputs.push(match own.map(|at| methods.remove(at)) {
                        Some((class, method)) => self
                            .within(self.frame_for(class, Some(object), Some(method)), |this| {
                                this.answer(operation, slot, method)
                            })?,
                        None => Input::Default,
                    });
                }
                self.run_stub(operation, &inputs)?
            }
            None => {
                let plain = self.construct(&ty, None, arguments)?;
                match self.settle(plain, Some(wanted))?.form {
                    Form::Made(entry) => Some(entry),
                    _ => None,
                }
            }
        };
        if !methods.is_empty() {
            self.spoil("takes an object with methods that no stub can have");
        }
        self.objects[object].made = made;
        Ok(made)
    }

    fn implements(&self, method: Node<'s>, stub: OperationId, slot: usize) -> bool {
        let catalog = self.catalog();
        let slot = &catalog[stub].slots()[slot];
        let own = self.parameter_types(method);
        let is_alike = |(own, &ty): (&Option<Type>, &TypeId)| {
            own.as_ref()
                .is_none_or(|it| it.is(OBJECT) || it.erased() == catalog[ty].java.erased())
        };
        method.name() == slot.name
            && own.len() == slot.parameters.len()
            && own.iter().zip(&slot.parameters).all(is_alike)
    }

    fn run_stub(&mut self, operation: OperationId, inputs: &[Input]) -> Flow<'s, Option<usize>> {
        if inputs.len() != self.catalog()[operation].inputs.len() {
            return Ok(None);
        }
        Ok(self.run(operation, inputs)?.map(|it| it.0))
    }

    /// The one answer that is nearest to what a lambda or a method does.
    fn answer(&mut self, stub: OperationId, slot: usize, code: Node<'s>) -> Flow<'s, Input> {
        let body = code.field("body");
        let statements = body.map(|it| {
            if it.kind() == "block" {
                it.children()
            } else {
                vec![it]
            }
        });
        let last = statements.as_ref().and_then(|it| it.last()).copied();
        let result = last.and_then(|it| match it.kind() {
            "return_statement" => it.first(),
            kind => Some(it).filter(|_| !kind.ends_with("_statement")),
        });
        let (catalog, names) = (self.catalog(), parameters(code));
        let is_lambda = catalog[stub].is_lambda();
        let slot = catalog[stub].slots()[slot].clone();
        let ty = catalog[slot.result].java.clone();
        let can_echo = slot
            .parameters
            .first()
            .is_some_and(|&it| self.classes.is_assignable(&catalog[it].java, &ty));
        let can_be_this = !is_lambda
            && self
                .classes
                .is_assignable(&catalog[catalog[stub].result].java, &ty);
        let is_throw = last.is_some_and(|it| it.kind() == "throw_statement");
        if statements.is_none_or(|it| it.len() > usize::from(ty != Type::Void || is_throw)) {
            self.spoil("has a lambda or a method that does more than a stub can");
        }
        let value = match result {
            _ if is_throw => return Ok(Input::Throw),
            _ if ty == Type::Void => return Ok(Input::Default),
            Some(it) if can_echo && names.first() == Some(&it.text()) => return Ok(Input::Echo),
            Some(it) if can_be_this && it.kind() == "this" => return Ok(Input::This),
            Some(it) if it.kind() == "null_literal" && slot.is_abstract => {
                return Ok(Input::Default);
            }
            Some(it) if !words(it.text()).any(|word| word == "this" || names.contains(&word)) => {
                self.value(it, Some(&ty))
            }
            _ => Ok(Value::UNKNOWN),
        };
        match value {
            Err(Exit::Threw(_)) => Ok(Input::Throw),
            value => Ok(self.supply(&value?, &ty)?.map_or(Input::Default, Input::of)),
        }
    }
}
