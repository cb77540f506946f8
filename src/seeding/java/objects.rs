//! The classes that only the source declares. Their methods are read in place of calls.

use rustc_hash::FxHashMap;

use super::names::with_dimensions;
use super::outline::ClassId;
use super::overloads::Overload;
use super::reader::{Frame, Reader};
use super::value::{Exit, Flow, Form, FrameId, ObjectId, Value};
use crate::java::types::{OBJECT, Type};
use crate::source::syntax::Node;
use crate::source::tokens::words;

pub(super) struct Object<'s> {
    pub class: ClassId,
    /// Where it was made, whose variables an inner class sees.
    pub frame: Option<FrameId>,
    /// What its constructor passed to a superclass on the class path.
    pub super_arguments: Vec<Value<'s>>,
    /// Its stand-in in the log.
    pub made: Option<usize>,
}

impl Object<'_> {
    pub fn new(class: ClassId, frame: Option<FrameId>) -> Self {
        Self {
            class,
            frame,
            super_arguments: Vec::new(),
            made: None,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Field<'s> {
    class: ClassId,
    owner: Option<ObjectId>,
    declaration: Node<'s>,
    declarator: Node<'s>,
}

impl<'s> Reader<'s, '_> {
    pub fn frame_for(
        &self,
        class: ClassId,
        this: Option<ObjectId>,
        method: Option<Node<'s>>,
    ) -> Frame<'s> {
        let is_inner = self.outline.classes[class].name.is_empty();
        let parent = this
            .and_then(|it| self.objects[it].frame)
            .filter(|_| is_inner);
        Frame {
            class,
            this,
            parent: parent.or(Some(0)),
            locals: FxHashMap::default(),
            method,
        }
    }

    /// The classes whose members a bare name may mean, each with the object that they belong to.
    fn scopes(&self) -> Vec<(ClassId, Option<ObjectId>)> {
        let Frame { class, this, .. } = self.frames[self.frame];
        let objects = std::iter::successors(this, |&it| {
            self.frames[self.objects[it].frame?]
                .this
                .filter(|&outer| outer < it)
        });
        let owner = |class: ClassId| {
            let is_owner = |&it: &ObjectId| {
                self.outline
                    .lineage(self.objects[it].class)
                    .contains(&class)
            };
            objects
                .clone()
                .chain([0])
                .find(is_owner)
                .map_or((class, Some(0)), |it| (self.objects[it].class, Some(it)))
        };
        self.outline.enclosing(class).map(owner).collect()
    }

    pub fn visible_field(&self, name: &str) -> Option<Field<'s>> {
        let own = (self.class(), self.frames[self.frame].this);
        let mut scopes = [own].into_iter().chain(self.scopes().into_iter().skip(1));
        scopes.find_map(|(class, owner)| self.declared_field(class, owner.or(Some(0)), name))
    }

    pub fn declared_field(
        &self,
        class: ClassId,
        owner: Option<ObjectId>,
        name: &str,
    ) -> Option<Field<'s>> {
        self.outline.lineage(class).iter().find_map(|&class| {
            let &(declaration, declarator) = self.outline.classes[class].fields.get(name)?;
            let owner = owner.filter(|_| !declaration.has_modifier("static"));
            Some(Field {
                class,
                owner,
                declaration,
                declarator,
            })
        })
    }

    /// A field is initialised when it is first read, so that a test pays only for those that it uses.
    pub fn load(&mut self, field: Field<'s>) -> Flow<'s> {
        let Field {
            class,
            owner,
            declaration,
            declarator,
        } = field;
        let key = (owner, declarator.id());
        if let Some(known) = self.fields.get(&key) {
            return Ok(known.clone());
        }
        self.within(self.frame_for(class, owner, None), |this| {
            let ty = this.declared_type(declaration, declarator);
            this.fields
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
            for &block in blocks.filter(|it| words(it.text()).any(|word| word == declarator.name()))
            {
                if this
                    .fields
                    .insert((None, block.id()), Value::UNKNOWN)
                    .is_none()
                {
                    this.statement(block)?;
                }
            }
            Ok(this.fields[&key].clone())
        })
    }

    pub fn save(&mut self, field: Field<'s>, value: Value<'s>) -> Flow<'s> {
        let ty = self.within(self.frame_for(field.class, field.owner, None), |this| {
            Ok(this.declared_type(field.declaration, field.declarator))
        })?;
        let value = self.assigned(value, ty)?;
        self.fields
            .insert((field.owner, field.declarator.id()), value.clone());
        Ok(value)
    }

    /// JUnit's temporary folder, as a `Path` or a `File`.
    pub fn temporary_folder(&mut self, ty: Option<&Type>) -> Flow<'s> {
        let recipe = self.lab.extension.recipe("folder");
        let folder = self.perform(recipe, &[])?;
        match ty.is_some_and(|it| it.is("java.io.File")) {
            true => self.call_method(folder, "toFile", Vec::new()),
            false => Ok(folder),
        }
    }

    pub fn call_visible(
        &mut self,
        name: &str,
        arguments: &[Value<'s>],
    ) -> Flow<'s, Option<Value<'s>>> {
        for (class, this) in self.scopes() {
            if let Some(result) = self.call_declared(class, this, name, arguments)? {
                return Ok(Some(result));
            }
        }
        // As in `new ArrayList<>() {{ add(1); }}`.
        let this = self
            .here()
            .this
            .filter(|&it| it > 0 && self.inherits(it, name));
        this.map(|it| {
            self.call_method(Value::new(Form::Object(it), None), name, arguments.to_vec())
        })
        .transpose()
    }

    fn inherits(&self, object: ObjectId, name: &str) -> bool {
        self.supertypes(object)
            .iter()
            .any(|it| !self.lab.extension.members(it, name).is_empty())
    }

    pub fn call_super(&mut self, name: &str, arguments: Vec<Value<'s>>) -> Flow<'s> {
        let (parent, this) = (
            self.outline.lineage(self.class()).get(1).copied(),
            self.here().this,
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
        self.enter_one(&methods, this, arguments)
    }

    fn enter_one(
        &mut self,
        methods: &[(ClassId, Node<'s>)],
        this: Option<ObjectId>,
        arguments: &[Value<'s>],
    ) -> Flow<'s, Option<Value<'s>>> {
        let mut overloads = Vec::new();
        for &(class, method) in methods {
            let parameters = self.within(self.frame_for(class, this, Some(method)), |this| {
                Ok(this.parameter_types(method))
            })?;
            let is_varargs = method
                .list("parameters")
                .last()
                .is_some_and(|it| it.kind() == "spread_parameter");
            overloads.push(Overload {
                parameters,
                is_varargs,
            });
        }
        let Some((chosen, is_spread)) = self.choose(&overloads, arguments) else {
            return Ok(None);
        };
        let (mut arguments, parameters) = (arguments.to_vec(), &overloads[chosen].parameters);
        if let (Some(Some(Type::Array(element))), true) = (parameters.last(), is_spread) {
            let mut rest = Vec::new();
            for argument in arguments.split_off(parameters.len() - 1) {
                rest.push(self.assigned(argument, Some((**element).clone()))?);
            }
            arguments.push(self.new_array((**element).clone(), rest));
        }
        let (class, method) = methods[chosen];
        let result = self.enter(class, this, method, arguments, |this, body| {
            this.statement(body)
        })?;
        Ok(Some(result))
    }

    /// A type that mentions the method's own variables is left to the argument.
    fn specific(&self, method: Node<'s>, node: Node<'s>) -> Option<Type> {
        let variables: Vec<_> = method
            .list("type_parameters")
            .into_iter()
            .filter_map(|it| it.child("type_identifier"))
            .map(Node::text)
            .collect();
        let is_generic = words(node.text()).any(|it| variables.contains(&it));
        self.ty(node).filter(|it| !is_generic || it.is_array())
    }

    pub fn parameter_types(&self, method: Node<'s>) -> Vec<Option<Type>> {
        let ty = |parameter: Node<'s>| match parameter.field("type") {
            Some(ty) => with_dimensions(self.specific(method, ty)?, parameter.field("dimensions")),
            None => {
                let element = parameter
                    .children()
                    .into_iter()
                    .find(|it| it.kind() != "modifiers")?;
                Some(
                    self.ty(element)
                        .unwrap_or_else(|| Type::named(OBJECT))
                        .array(),
                )
            }
        };
        method.list("parameters").into_iter().map(ty).collect()
    }

    pub fn result_type(&self, method: Node<'s>) -> Option<Type> {
        self.specific(method, method.field("type")?)
            .filter(|it| *it != Type::Void)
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
        self.within(self.frame_for(class, this, Some(method)), |this| {
            let mut arguments = arguments.into_iter();
            for (parameter, ty) in method
                .list("parameters")
                .into_iter()
                .zip(this.parameter_types(method))
            {
                let argument = match parameter.annotation(&["TempDir"]) {
                    Some(_) => this.temporary_folder(ty.as_ref())?,
                    None => arguments.next().unwrap_or(Value::UNKNOWN),
                };
                let value = this.assigned(argument, ty)?;
                this.here().locals.insert(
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
        self.objects.push(Object::new(class, Some(self.frame)));
        let object = self.objects.len() - 1;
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
        let delegates = |it: &(ClassId, Node)| {
            it.1.field("body")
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
        self.within(self.frame_for(class, Some(object), None), |this| {
            this.statements(&blocks)
        })?;
        if self
            .enter_one(&constructors, Some(object), &arguments)?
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
                self.objects[object].super_arguments = arguments
                    .into_iter()
                    .map(|it| self.settle(it, None))
                    .collect::<Flow<_>>()?;
                Ok(())
            }
        }
    }

    /// `this(...)` or `super(...)`.
    pub fn delegation(&mut self, node: Node<'s>) -> Flow<'s, ()> {
        let (arguments, class) = (self.arguments(node)?, self.class());
        match (self.here().this, node.field("constructor").map(Node::kind)) {
            (Some(object), Some("this")) => self.initialise(object, class, arguments),
            (Some(object), _) => self.initialise_parent(object, class, arguments),
            (None, _) => Ok(()),
        }
    }

    /// The types on the class path that an object's class extends or implements.
    pub fn supertypes(&self, object: ObjectId) -> Vec<Type> {
        let own = |class: ClassId| {
            self.outline.classes[class]
                .parents
                .iter()
                .filter_map(move |&it| self.type_within(it, class, 0))
        };
        self.outline
            .lineage(self.objects[object].class)
            .iter()
            .copied()
            .flat_map(own)
            .collect()
    }
}
