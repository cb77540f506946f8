//! The classes that only the source declares: their fields, constructors and methods, which are read
//! in place of a call.

use super::Interpreter;
use crate::java::types::Type;
use crate::seeding::java::outline::ClassId;
use crate::seeding::java::overloads::Overload;
use crate::seeding::java::scopes::{Field, Object};
use crate::seeding::java::value::{Exit, Flow, Form, ObjectId, Value};
use crate::source::syntax::Node;

impl<'s> Interpreter<'s, '_> {
    /// A field is initialised when it is first read, so that a test pays only for those that it uses.
    pub fn load(&mut self, field: Field<'s>) -> Flow<'s> {
        let Field {
            class,
            owner,
            declaration,
            declarator,
        } = field;
        let key = (owner, declarator.id());
        if let Some(known) = self.scopes.fields.get(&key) {
            return Ok(known.clone());
        }
        self.within(self.scopes.frame_for(class, owner, None), |this| {
            let ty = this.types().declared_type(declaration, declarator);
            this.scopes
                .fields
                .insert(key, Value::new(Form::Unknown, ty.clone()));
            let value = match declarator.field("value") {
                _ if declaration.annotation(&["TempDir"]).is_some() => {
                    this.temporary_folder(ty.as_ref())?
                }
                Some(initialiser) => this.value(initialiser, ty.as_ref())?,
                // A framework fills what is annotated, as Mockito does its mocks.
                None if ty.as_ref().is_none_or(Type::is_reference)
                    || !declaration.annotations().is_empty() =>
                {
                    Value::UNKNOWN
                }
                None => Value::blank(ty),
            };
            this.save(field, value)?;
            let blocks = this.outline.classes[class]
                .members
                .iter()
                .filter(|it| owner.is_none() && it.kind() == "static_initializer");
            for &block in blocks.filter(|it| it.mentions(declarator.name())) {
                if this
                    .scopes
                    .fields
                    .insert((None, block.id()), Value::UNKNOWN)
                    .is_none()
                {
                    this.statement(block)?;
                }
            }
            Ok(this.scopes.fields[&key].clone())
        })
    }

    pub fn save(&mut self, field: Field<'s>, value: Value<'s>) -> Flow<'s> {
        let ty = self.within(
            self.scopes.frame_for(field.class, field.owner, None),
            |this| {
                Ok(this
                    .types()
                    .declared_type(field.declaration, field.declarator))
            },
        )?;
        let value = self.assigned(value, ty)?;
        self.scopes
            .fields
            .insert((field.owner, field.declarator.id()), value.clone());
        Ok(value)
    }

    /// JUnit's temporary folder, as a `Path` or a `File`.
    pub fn temporary_folder(&mut self, ty: Option<&Type>) -> Flow<'s> {
        let recipe = self.recorder.extension.recipe("folder");
        let folder = self.call_operation(recipe, &[])?;
        match ty.is_some_and(|it| it.is("java.io.File")) {
            true => self.call_method(folder, "toFile", Vec::new()),
            false => Ok(folder),
        }
    }

    /// Calls a method by an unqualified name. None if no enclosing class has it.
    pub fn call_visible(
        &mut self,
        name: &str,
        arguments: &[Value<'s>],
    ) -> Flow<'s, Option<Value<'s>>> {
        for (class, this) in self.scopes.enclosing() {
            if let Some(result) = self.call_declared(class, this, name, arguments)? {
                return Ok(Some(result));
            }
        }
        // As in `new ArrayList<>() {{ add(1); }}`.
        let this = self
            .scopes
            .here()
            .this
            .filter(|&it| it > 0 && self.inherits(it, name));
        this.map(|object| {
            self.call_method(
                Value::new(Form::Object(object), None),
                name,
                arguments.to_vec(),
            )
        })
        .transpose()
    }

    fn inherits(&self, object: ObjectId, name: &str) -> bool {
        self.types()
            .supertypes(self.scopes.objects[object].class)
            .iter()
            .any(|it| !self.recorder.extension.members(it, name).is_empty())
    }

    pub fn call_super(&mut self, name: &str, arguments: Vec<Value<'s>>) -> Flow<'s> {
        let (parent, this) = (
            self.outline.lineage(self.scopes.class()).get(1).copied(),
            self.scopes.here().this,
        );
        let result = parent
            .map(|it| self.call_declared(it, this, name, &arguments))
            .transpose()?;
        Ok(result.flatten().unwrap_or(Value::UNKNOWN))
    }

    pub fn call_declared(
        &mut self,
        class: ClassId,
        this: Option<ObjectId>,
        name: &str,
        arguments: &[Value<'s>],
    ) -> Flow<'s, Option<Value<'s>>> {
        let methods = self.outline.named_methods(class, name);
        let methods: Vec<_> = methods
            .into_iter()
            .filter(|it| it.1.field("body").is_some())
            .collect();
        self.enter_best_overload(&methods, this, arguments)
    }

    fn enter_best_overload(
        &mut self,
        methods: &[(ClassId, Node<'s>)],
        this: Option<ObjectId>,
        arguments: &[Value<'s>],
    ) -> Flow<'s, Option<Value<'s>>> {
        let mut overloads = Vec::new();
        for &(class, method) in methods {
            let parameters = self
                .within(self.scopes.frame_for(class, this, Some(method)), |this| {
                    Ok(this.types().parameter_types(method))
                })?;
            overloads.push(Overload::declared(method, parameters));
        }
        let Some((chosen, is_spread)) = self.overloads().choose(&overloads, arguments) else {
            return Ok(None);
        };
        let (mut arguments, parameters) = (arguments.to_vec(), &overloads[chosen].parameters);
        if let (Some(Some(Type::Array(element))), true) = (parameters.last(), is_spread) {
            let mut rest = Vec::new();
            for argument in arguments.split_off(parameters.len() - 1) {
                rest.push(self.assigned(argument, Some((**element).clone()))?);
            }
            arguments.push(self.arrays.new_array((**element).clone(), rest));
        }
        let (class, method) = methods[chosen];
        let result = self.enter(class, this, method, arguments, |this, body| {
            this.statement(body)
        })?;
        Ok(Some(result))
    }

    /// Reads a method's body with its parameters bound. Those without an argument are unknown.
    pub fn enter(
        &mut self,
        class: ClassId,
        this: Option<ObjectId>,
        method: Node<'s>,
        arguments: Vec<Value<'s>>,
        read: impl FnOnce(&mut Self, Node<'s>) -> Flow<'s, ()>,
    ) -> Flow<'s> {
        self.within(self.scopes.frame_for(class, this, Some(method)), |this| {
            let mut arguments = arguments.into_iter();
            for (parameter, ty) in method
                .list("parameters")
                .into_iter()
                .zip(this.types().parameter_types(method))
            {
                let argument = match parameter.annotation(&["TempDir"]) {
                    Some(_) => this.temporary_folder(ty.as_ref())?,
                    None => arguments.next().unwrap_or(Value::UNKNOWN),
                };
                let value = this.assigned(argument, ty)?;
                this.scopes.here().locals.insert(
                    parameter
                        .child("variable_declarator")
                        .unwrap_or(parameter)
                        .name(),
                    value,
                );
            }
            match method.field("body").map_or(Ok(()), |body| read(this, body)) {
                Err(Exit::Return(value)) => Ok(value),
                Ok(()) | Err(Exit::Break | Exit::Continue) => Ok(Value::UNKNOWN),
                Err(other) => Err(other),
            }
        })
    }

    pub fn instantiate(&mut self, class: ClassId, arguments: Vec<Value<'s>>) -> Flow<'s> {
        self.scopes
            .objects
            .push(Object::new(class, Some(self.scopes.frame)));
        let object = self.scopes.objects.len() - 1;
        self.initialise(object, class, arguments)?;
        Ok(Value::new(Form::Object(object), None))
    }

    pub fn initialise(
        &mut self,
        object: ObjectId,
        class: ClassId,
        arguments: Vec<Value<'s>>,
    ) -> Flow<'s, ()> {
        let members = &self.outline.classes[class].members;
        let of_kind = |kind| members.iter().copied().filter(move |it| it.kind() == kind);
        let constructors: Vec<_> = of_kind("constructor_declaration")
            .map(|it| (class, it))
            .collect();
        let delegates = |constructor: &(ClassId, Node)| {
            constructor
                .1
                .field("body")
                .and_then(|it| it.child("explicit_constructor_invocation"))
                .is_some()
        };
        if !constructors.iter().any(delegates) {
            let passed = if constructors.is_empty() {
                arguments.clone()
            } else {
                Vec::new()
            };
            self.nested(|this| this.initialise_parent(object, class, passed))?;
        }
        let blocks: Vec<_> = of_kind("block").collect();
        self.within(self.scopes.frame_for(class, Some(object), None), |this| {
            this.statements(&blocks)
        })?;
        if self
            .enter_best_overload(&constructors, Some(object), &arguments)?
            .is_none()
            && let Some(&(_, first)) = constructors.first()
        {
            self.enter(class, Some(object), first, Vec::new(), Self::statement)?;
        }
        Ok(())
    }

    fn initialise_parent(
        &mut self,
        object: ObjectId,
        class: ClassId,
        arguments: Vec<Value<'s>>,
    ) -> Flow<'s, ()> {
        let parent = self.outline.lineage(class).get(1).copied();
        match parent.filter(|&it| self.outline.classes[it].node.kind() == "class_declaration") {
            Some(parent) => self.initialise(object, parent, arguments),
            None => {
                self.scopes.objects[object].super_arguments = arguments
                    .into_iter()
                    .map(|it| self.complete(it, None))
                    .collect::<Flow<_>>()?;
                Ok(())
            }
        }
    }

    /// `this(...)` or `super(...)`.
    pub fn constructor_invocation(&mut self, node: Node<'s>) -> Flow<'s, ()> {
        let (arguments, class) = (self.arguments(node)?, self.scopes.class());
        match (
            self.scopes.here().this,
            node.field("constructor").map(Node::kind),
        ) {
            (Some(object), Some("this")) => self.initialise(object, class, arguments),
            (Some(object), _) => self.initialise_parent(object, class, arguments),
            (None, _) => Ok(()),
        }
    }
}
