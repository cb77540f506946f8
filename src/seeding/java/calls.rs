//! Calls of what is on the class path: finds the members that one may mean.

use super::constants::Number;
use super::names::Qualifier;
use super::outline::type_name;

use super::reader::Reader;
use super::value::{Exit, Flow, Form, Value};
use crate::catalog::{Callee, MAX_TEXT};
use crate::java::types::{Bindings, Primitive, Type};
use crate::source::syntax::Node;

impl<'s> Reader<'s, '_> {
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
                None => self.static_sources(name),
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
                    .and_then(|&it| self.ty(it));
                return self.witnessed(result, witness);
            }
        }
        self.foreign_call(name, arguments)
    }

    /// `Arrays.<Object>asList(1)`.
    fn witnessed(&mut self, result: Value<'s>, witness: Option<Type>) -> Flow<'s> {
        let (Form::Awaiting(call), Some(witness)) = (&result.form, witness) else {
            return Ok(result);
        };
        let variables = call.callee.member().generic.variables.first();
        let bindings = variables
            .map(|it| (it.name.clone(), witness))
            .into_iter()
            .collect();
        let wanted = call.callee.patterns().1.substitute(&bindings);
        self.settle(result, Some(&wanted).filter(|it| !it.has_variables()))
    }

    pub fn creation(&mut self, node: Node<'s>) -> Flow<'s> {
        let Some(named) = node.field("type") else {
            return Ok(self.unread(None));
        };
        let outer = node.first().filter(|_| {
            !node.text().starts_with("new")
                || node.first().is_some_and(|it| {
                    it.kind().ends_with("expression") || it.kind() == "identifier"
                })
        });
        let outer = outer.map(|it| self.value(it, None)).transpose()?;
        let arguments = self.arguments(node)?;
        let ty = match outer.as_ref().and_then(|it| it.ty.as_ref()) {
            Some(outer) => self
                .class_named(
                    &format!("{}.{}", outer.erased(), type_name(named)),
                    self.class(),
                )
                .map(|it| Type::named(&it)),
            None => self.ty(named),
        };
        let anonymous = self.outline.by_node.get(&node.id()).copied();
        match (
            anonymous.or_else(|| {
                self.outline
                    .find(&type_name(named), self.class())
                    .filter(|_| ty.is_none())
            }),
            ty,
        ) {
            (Some(class), _) => {
                // Such a class exists to be looked at by reflection, which a stub does not bear.
                if self.outline.classes[class].members.is_empty() && anonymous.is_some() {
                    self.spoil("makes an empty anonymous class");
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
        let callees = self.lab.extension.statics(ty, "<init>");
        match self.call_among(callees, outer, &arguments)? {
            Some(made) if ty.arguments().is_empty() => Ok(made),
            Some(made) => self.settle(made, Some(ty)),
            None => self.unresolved(arguments, Some(ty.clone())),
        }
    }

    pub fn call_static(
        &mut self,
        owner: &Type,
        name: &str,
        arguments: Vec<Value<'s>>,
    ) -> Flow<'s, Option<Value<'s>>> {
        let mut callees = self.lab.extension.statics(owner, name);
        callees.retain(|it| !it.member().is_field());
        self.call_among(callees, None, &arguments)
    }

    pub fn read_static(&mut self, owner: &Type, name: &str) -> Flow<'s, Option<Value<'s>>> {
        let mut callees = self.lab.extension.statics(owner, name);
        callees.retain(|it| it.member().is_field());
        self.call_among(callees, None, &[])
    }

    /// Reads a field of an object or, given a value, assigns it.
    pub fn access_field(
        &mut self,
        owner: &Value<'s>,
        name: &str,
        value: Option<Value<'s>>,
    ) -> Flow<'s> {
        let mut callees = self.members_of(owner, name).into_iter().flatten();
        let Some(callee) = callees.find(|it| it.member().is_field()) else {
            return Ok(self.unread(None));
        };
        let read = self.lab.extension.operation(&callee, Bindings::new());
        let operation = if value.is_some() {
            read.and_then(|it| self.lab.extension.write(it))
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
        let receiver = self.settle(receiver, None)?;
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
                return Ok(self.new_array(Type::Primitive(Primitive::Char), characters.collect()));
            }
            (_, "getResourceAsStream", [name]) => return self.resource(name),
            (Form::Array(array), "clone", []) => return Ok(self.copy_array(*array)),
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
                .members_of(&receiver, "iterator")
                .iter()
                .any(|it| !it.is_empty()) =>
            {
                self.for_each(receiver, |this, it| {
                    this.call_function(*node, *frame, vec![it]).map(drop)
                })?;
                return Ok(Value::UNKNOWN);
            }
            _ => {}
        }
        // The subject's own objects are worth making up, but those of a library that failed are not.
        let is_callable = !receiver.is_unknown()
            || receiver
                .ty
                .as_ref()
                .is_some_and(|it| self.lab.extension.is_view(it));
        for mut callees in self
            .members_of(&receiver, name)
            .into_iter()
            .filter(|_| is_callable)
        {
            callees.retain(|it| !it.member().is_field());
            if let Some(result) = self.call_among(callees, Some(receiver.clone()), &arguments)? {
                return Ok(result);
            }
        }
        if let Some(ty) = receiver.ty.as_ref().filter(|_| is_callable)
            && let Some(result) = self.call_static(ty, name, arguments.clone())?
        {
            return Ok(result);
        }
        match receiver.is_unknown() {
            true => self.foreign_call(name, arguments),
            false => self.unresolved(arguments, None),
        }
    }

    /// A written test cannot count on the project's resources, so it gets the content as a literal.
    fn resource(&mut self, name: &Value<'s>) -> Flow<'s> {
        let stream = Type::named("java.io.ByteArrayInputStream");
        let Some(content) = name.string().and_then(|it| (self.lab.resources)(&it)) else {
            return Ok(self.unread(Some(stream)));
        };
        if content.len() >= MAX_TEXT {
            self.spoil("reads too long a resource");
        }
        let bytes = content
            .iter()
            .map(|&it| Number::int(it.into()).to(Primitive::Byte).into());
        let bytes = self.new_array(Type::Primitive(Primitive::Byte), bytes.collect());
        self.construct(&stream, None, vec![bytes])
    }

    /// The members of a name, as the source sees the receiver and then as its statement gives it.
    fn members_of(&self, receiver: &Value<'s>, name: &str) -> Vec<Vec<Callee>> {
        let members = |ty: &Type| self.lab.extension.members(&ty.boxed(), name);
        let declared = match (&receiver.ty, &receiver.form) {
            (_, Form::Object(object)) => {
                self.supertypes(*object).iter().flat_map(members).collect()
            }
            (ty, _) => ty.as_ref().map(members).unwrap_or_default(),
        };
        let actual = match &receiver.form {
            Form::Made(entry) => members(&self.type_at(*entry)),
            Form::Number(number) => members(&Type::Primitive(number.0)),
            Form::Text(_) => Value::text(&[])
                .ty
                .as_ref()
                .map(members)
                .unwrap_or_default(),
            _ => Vec::new(),
        };
        // The search knows the subject's own class, so a call is made through that where it can be.
        let narrowed = declared.into_iter().map(|it| {
            actual
                .iter()
                .find(|own| own.overrides(&it))
                .cloned()
                .unwrap_or(it)
        });
        vec![narrowed.collect(), actual]
    }

    pub fn unresolved(&mut self, arguments: Vec<Value<'s>>, ty: Option<Type>) -> Flow<'s> {
        for argument in arguments {
            self.settle(argument, None)?;
        }
        Ok(self.unread(ty))
    }
}
