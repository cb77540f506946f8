//! Method calls, `new` and field accesses: finds the members that each may mean.

use super::{Interpreter, assertions};
use crate::catalog::MAX_TEXT;
use crate::java::types::{Bindings, Primitive, Type};
use crate::seeding::java::number::Number;
use crate::seeding::java::outline::type_name;
use crate::seeding::java::types::Qualifier;
use crate::seeding::java::value::{Exit, Flow, Form, Value};
use crate::source::syntax::Node;

impl<'s> Interpreter<'s, '_> {
    pub fn arguments(&mut self, call: Node<'s>) -> Flow<'s, Vec<Value<'s>>> {
        call.list("arguments")
            .into_iter()
            .map(|it| self.expression(it))
            .collect()
    }

    pub fn invocation(&mut self, node: Node<'s>) -> Flow<'s> {
        let (name, object) = (node.name(), node.field("object"));
        let owner = object.map(|it| self.qualifier(it)).transpose()?;
        let arguments = self.arguments(node)?;
        let is_super = object.is_some_and(|it| it.kind() == "super");
        let owners = match owner {
            Some(Qualifier::Value(_)) if is_super => return self.call_super(name, arguments),
            Some(Qualifier::Value(receiver)) => return self.call_method(receiver, name, arguments),
            Some(owner) => vec![owner],
            None => match self.call_visible(name, &arguments)? {
                Some(result) => return Ok(result),
                None => self.types().static_sources(name),
            },
        };
        for owner in owners {
            let result = match owner {
                Qualifier::Class(ty) => self.call_static(&ty, name, arguments.clone())?,
                Qualifier::Declared(class) => self.call_declared(class, None, name, &arguments)?,
                _ => None,
            };
            if let Some(result) = result {
                let witness = node
                    .list("type_arguments")
                    .first()
                    .and_then(|&it| self.types().ty(it));
                return self.with_type_argument(result, witness);
            }
        }
        assertions::call_test_library(self, name, arguments)
    }

    /// Completes a call that names its type argument, as `Arrays.<Object>asList(1)` does.
    fn with_type_argument(&mut self, result: Value<'s>, witness: Option<Type>) -> Flow<'s> {
        let (Form::PendingCall(call), Some(witness)) = (&result.form, witness) else {
            return Ok(result);
        };
        let variables = call.callee.member().generic.variables.first();
        let bindings = variables
            .map(|it| (it.name.clone(), witness))
            .into_iter()
            .collect();
        let wanted = call.callee.patterns().1.substitute(&bindings);
        self.complete(result, Some(&wanted).filter(|it| !it.has_variables()))
    }

    pub fn creation(&mut self, node: Node<'s>) -> Flow<'s> {
        let Some(named) = node.field("type") else {
            return Ok(self.recorder.notes.unread(None));
        };
        let outer = node.first().filter(|_| {
            !node.text().starts_with("new")
                || node.first().is_some_and(|first| {
                    first.kind().ends_with("expression") || first.kind() == "identifier"
                })
        });
        let outer = outer.map(|it| self.value(it, None)).transpose()?;
        let arguments = self.arguments(node)?;
        let ty = match outer.as_ref().and_then(|it| it.ty.as_ref()) {
            Some(outer) => self
                .types()
                .class_named(
                    &format!("{}.{}", outer.erased(), type_name(named)),
                    self.scopes.class(),
                )
                .map(|it| Type::named(&it)),
            None => self.types().ty(named),
        };
        let anonymous = self.outline.by_node.get(&node.id()).copied();
        match (
            anonymous.or_else(|| {
                self.outline
                    .find(&type_name(named), self.scopes.class())
                    .filter(|_| ty.is_none())
            }),
            ty,
        ) {
            (Some(class), _) => {
                // Such a class exists for reflection to look at, as a type token does. A stub cannot replace it.
                if self.outline.classes[class].members.is_empty() && anonymous.is_some() {
                    self.recorder
                        .notes
                        .add_flaw("makes an empty anonymous class");
                }
                self.instantiate(class, arguments)
            }
            (None, Some(ty)) => self.construct(&ty, outer, arguments),
            (None, None) => self.unresolved(arguments, None),
        }
    }

    pub fn construct(
        &mut self,
        ty: &Type,
        outer: Option<Value<'s>>,
        arguments: Vec<Value<'s>>,
    ) -> Flow<'s> {
        let callees = self.recorder.extension.statics(ty, "<init>");
        match self.call_best_overload(callees, outer, &arguments)? {
            Some(made) if ty.arguments().is_empty() => Ok(made),
            Some(made) => self.complete(made, Some(ty)),
            None => self.unresolved(arguments, Some(ty.clone())),
        }
    }

    pub fn call_static(
        &mut self,
        owner: &Type,
        name: &str,
        arguments: Vec<Value<'s>>,
    ) -> Flow<'s, Option<Value<'s>>> {
        let mut callees = self.recorder.extension.statics(owner, name);
        callees.retain(|it| !it.member().is_field());
        self.call_best_overload(callees, None, &arguments)
    }

    pub fn read_static(&mut self, owner: &Type, name: &str) -> Flow<'s, Option<Value<'s>>> {
        let mut callees = self.recorder.extension.statics(owner, name);
        callees.retain(|it| it.member().is_field());
        self.call_best_overload(callees, None, &[])
    }

    /// Reads a field of an object or, given a value, assigns it.
    pub fn access_field(
        &mut self,
        owner: &Value<'s>,
        name: &str,
        value: Option<Value<'s>>,
    ) -> Flow<'s> {
        let mut callees = self
            .overloads()
            .members_of(owner, name)
            .into_iter()
            .flatten();
        let Some(callee) = callees.find(|it| it.member().is_field()) else {
            return Ok(self.recorder.notes.unread(None));
        };
        let read = self.recorder.extension.operation(&callee, Bindings::new());
        let operation = if value.is_some() {
            read.and_then(|it| self.recorder.extension.write(it))
        } else {
            read
        };
        self.apply(
            operation,
            [owner.clone()].into_iter().chain(value).collect(),
        )
    }

    pub fn call_method(
        &mut self,
        receiver: Value<'s>,
        name: &str,
        arguments: Vec<Value<'s>>,
    ) -> Flow<'s> {
        let receiver = self.complete(receiver, None)?;
        if let Some(result) = self.call_own(&receiver, name, &arguments)? {
            return Ok(result);
        }
        match (&receiver.form, name, &arguments[..]) {
            (Form::Null, ..) => {
                return Err(Exit::Threw(
                    [
                        "NullPointerException",
                        "RuntimeException",
                        "Exception",
                        "Throwable",
                    ]
                    .map(String::from)
                    .into(),
                ));
            }
            (Form::Text(text), "toCharArray", []) => {
                let characters = text
                    .iter()
                    .map(|&it| Number::int(it.into()).to(Primitive::Char).into());
                return Ok(self
                    .arrays
                    .new_array(Type::Primitive(Primitive::Char), characters.collect()));
            }
            (_, "getResourceAsStream", [name]) => return self.resource(name),
            (Form::Array(array), "clone", []) => {
                return Ok(self.arrays.copy_array(*array, &self.recorder.log));
            }
            (
                _,
                "forEach",
                [
                    Value {
                        form: Form::Function(node, frame),
                        ..
                    },
                ],
            ) if self
                .overloads()
                .members_of(&receiver, "iterator")
                .iter()
                .any(|it| !it.is_empty()) =>
            {
                self.for_each(receiver, |this, element| {
                    this.call_function(*node, *frame, vec![element]).map(drop)
                })?;
                return Ok(Value::UNKNOWN);
            }
            _ => {}
        }
        // An unknown receiver is replaced by a random one only if it is of the subject's own type.
        let is_callable = !receiver.is_unknown()
            || receiver
                .ty
                .as_ref()
                .is_some_and(|it| self.recorder.extension.is_view(it));
        for mut callees in self
            .overloads()
            .members_of(&receiver, name)
            .into_iter()
            .filter(|_| is_callable)
        {
            callees.retain(|it| !it.member().is_field());
            if let Some(result) =
                self.call_best_overload(callees, Some(receiver.clone()), &arguments)?
            {
                return Ok(result);
            }
        }
        if let Some(ty) = receiver.ty.as_ref().filter(|_| is_callable)
            && let Some(result) = self.call_static(ty, name, arguments.clone())?
        {
            return Ok(result);
        }
        match receiver.is_unknown() {
            true => assertions::call_test_library(self, name, arguments),
            false => self.unresolved(arguments, None),
        }
    }

    /// A written test cannot count on the project's resources, so it gets the content as a literal.
    fn resource(&mut self, name: &Value<'s>) -> Flow<'s> {
        let stream = Type::named("java.io.ByteArrayInputStream");
        let Some(content) = name.string().and_then(|it| (self.resources)(&it)) else {
            return Ok(self.recorder.notes.unread(Some(stream)));
        };
        if content.len() >= MAX_TEXT {
            self.recorder.notes.add_flaw("reads too long a resource");
        }
        let bytes = content
            .iter()
            .map(|&it| Number::int(it.into()).to(Primitive::Byte).into());
        let bytes = self
            .arrays
            .new_array(Type::Primitive(Primitive::Byte), bytes.collect());
        self.construct(&stream, None, vec![bytes])
    }

    /// Gives up on a call. Its arguments are still evaluated, since they may call the subject.
    pub fn unresolved(&mut self, arguments: Vec<Value<'s>>, ty: Option<Type>) -> Flow<'s> {
        for argument in arguments {
            self.complete(argument, None)?;
        }
        Ok(self.recorder.notes.unread(ty))
    }
}
