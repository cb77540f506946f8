//! Finds what a name stands for: a type, a variable or a field.

use super::outline::{ClassId, type_name};
use super::reader::Reader;
use super::value::{Flow, Form, Value};
use crate::java::types::{OBJECT, Primitive, Type};
use crate::source::syntax::{Node, last_part};

/// A snippet often leaves out its imports.
const USUAL_PACKAGES: [&str; 12] = [
    "java.util",
    "java.io",
    "java.math",
    "java.time",
    "java.nio",
    "java.nio.charset",
    "java.nio.file",
    "java.util.function",
    "java.util.stream",
    "java.util.regex",
    "java.util.concurrent",
    "java.text",
];

/// A written suite must not depend on these, even where the class path has them.
const TEST_LIBRARIES: [&str; 7] = [
    "org.junit.",
    "junit.",
    "org.opentest4j.",
    "org.mockito.",
    "org.easymock.",
    "org.assertj.",
    "org.hamcrest.",
];

const MAX_TYPE_DEPTH: usize = 8;
const MAX_NAME_PARTS: usize = 16;

/// What stands before a dot.
pub(super) enum Qualifier<'s> {
    Value(Value<'s>),
    Class(Type),
    Declared(ClassId),
    /// A package, or a class that is not known.
    Nothing,
}

impl<'s> Reader<'s, '_> {
    /// None for a type that is not on the class path, and for `var`.
    pub fn ty(&self, node: Node<'s>) -> Option<Type> {
        self.type_within(node, self.class(), 0)
    }

    /// The type that a declaration gives to one of its names, which may have brackets of its own.
    pub fn declared_type(&self, declaration: Node<'s>, declarator: Node<'s>) -> Option<Type> {
        with_dimensions(
            self.ty(declaration.field("type")?)?,
            declarator.field("dimensions"),
        )
    }

    pub fn type_within(&self, node: Node<'s>, class: ClassId, depth: usize) -> Option<Type> {
        let inner = |node: Node<'s>| self.type_within(node, class, depth + 1);
        // A class that only the source declares can be held as an object.
        let part = |node: Node<'s>| inner(node).unwrap_or_else(|| Type::named(OBJECT));
        match node.kind() {
            _ if depth > MAX_TYPE_DEPTH => None,
            "void_type" => Some(Type::Void),
            "integral_type" | "floating_point_type" | "boolean_type" => {
                let mut all = Primitive::ALL.into_iter();
                all.find(|it| it.keyword() == node.text())
                    .map(Type::Primitive)
            }
            "array_type" => with_dimensions(part(node.field("element")?), node.field("dimensions")),
            "annotated_type" => inner(*node.children().last()?),
            "wildcard" => Some(match node.children().last() {
                Some(&limit) if node.child("super").is_some() => Type::Super(part(limit).into()),
                Some(&limit) => Type::Extends(part(limit).into()),
                None => Type::wildcard(),
            }),
            "generic_type" => {
                let name = self.class_named(&type_name(node), class)?;
                let lists = node
                    .descendants()
                    .filter(|it| it.kind() == "type_arguments")
                    .take(1);
                let own = node.child("type_arguments")?;
                let lists = lists.filter(|it| it.id() != own.id()).chain([own]);
                let arguments: Vec<_> = lists
                    .flat_map(Node::children)
                    .map(|it| part(it).boxed())
                    .collect();
                let fits = self.classes.get(&name)?.variables.len() == arguments.len();
                Some(Type::Class(
                    name.into(),
                    if fits { arguments } else { Vec::new() },
                ))
            }
            _ => match self.type_variable(node.text(), class) {
                Some(variable) => Some(match variable.child("type_bound").and_then(Node::first) {
                    Some(limit) => part(limit).erased(),
                    None => Type::named(OBJECT),
                }),
                None => self
                    .class_named(&type_name(node), class)
                    .map(|it| Type::named(&it)),
            },
        }
    }

    pub fn type_variable(&self, name: &str, class: ClassId) -> Option<Node<'s>> {
        let classes = self
            .outline
            .enclosing(class)
            .map(|it| self.outline.classes[it].node);
        let owners = self.frames[self.frame].method.into_iter().chain(classes);
        let mut variables = owners.flat_map(|it| it.list("type_parameters"));
        variables.find(|it| {
            it.child("type_identifier")
                .is_some_and(|it| it.text() == name)
        })
    }

    /// The binary name of the class on the class path that a dotted name means.
    pub fn class_named(&self, dotted: &str, within: ClassId) -> Option<String> {
        let file = &self.outline.files[self.outline.classes[within].file];
        let first = dotted.split('.').next()?;
        let declared = self.outline.find(dotted, within);
        if declared.is_some_and(|it| !self.is_stand_in(it)) {
            return None;
        }
        let (wildcards, single): (Vec<_>, Vec<_>) =
            file.imports.iter().partition(|it| it.is_wildcard);
        let imported = single.iter().filter(|it| last_part(&it.path) == first);
        let subject = self.lab.extension.subject();
        let places = [file.package.as_str(), "java.lang"]
            .into_iter()
            .chain(wildcards.iter().map(|it| it.path.as_str()))
            .chain([
                "",
                crate::subject::class::package_of(&subject.name),
                &subject.name,
            ])
            .chain(USUAL_PACKAGES);
        let found = imported
            .map(|it| format!("{}{}", it.path, &dotted[first.len()..]))
            .chain(places.map(|it| format!("{it}.{dotted}")))
            .find_map(|it| self.binary_name(it.trim_start_matches('.')))
            .or_else(|| self.lab.extension.only_class_called(dotted))?;
        (!TEST_LIBRARIES.iter().any(|it| found.starts_with(it))).then_some(found)
    }

    /// A model may write out the subject beside its tests. The real class is the one to call.
    pub fn is_stand_in(&self, class: ClassId) -> bool {
        let subject = self.lab.extension.subject();
        let mut names = self
            .outline
            .enclosing(class)
            .map(|it| self.outline.classes[it].name);
        names.any(|it| it == last_part(&subject.name))
    }

    fn binary_name(&self, dotted: &str) -> Option<String> {
        let parts: Vec<_> = dotted.split('.').collect();
        let nested = |top: usize| {
            format!(
                "{}{}",
                parts[..top]
                    .iter()
                    .map(|it| format!("{it}."))
                    .collect::<String>(),
                parts[top..].join("$")
            )
        };
        let mut names = (0..parts.len())
            .rev()
            .filter(|_| parts.len() <= MAX_NAME_PARTS)
            .map(nested);
        let class = names.find(|it| self.lab.extension.has_class(it));
        class.or_else(|| {
            // A nested class can be named through a subclass of its owner.
            let (owner, name) = dotted
                .rsplit_once('.')
                .filter(|_| parts.len() <= MAX_NAME_PARTS)?;
            let owner = self.binary_name(
                Some(owner).filter(|it| last_part(it).starts_with(char::is_uppercase))?,
            )?;
            let ancestry = self.classes.ancestry(&Type::named(&owner));
            let mut names = ancestry
                .iter()
                .filter_map(|it| Some(format!("{}${name}", it.class_name()?)));
            names.find(|it| self.lab.extension.has_class(it))
        })
    }

    fn class_qualifier(&self, dotted: &str, within: ClassId) -> Qualifier<'s> {
        match (
            self.class_named(dotted, within),
            self.outline.find(dotted, within),
        ) {
            (Some(name), _) => Qualifier::Class(Type::named(&name)),
            (None, Some(class)) => Qualifier::Declared(class),
            (None, None) => Qualifier::Nothing,
        }
    }

    /// The classes from which a file imports a static member of this name, or may.
    pub fn static_sources(&self, name: &str) -> Vec<Qualifier<'s>> {
        let class = self.class();
        let imports = &self.outline.files[self.outline.classes[class].file].imports;
        let owners =
            imports
                .iter()
                .filter(|it| it.is_static)
                .filter_map(|it| match it.is_wildcard {
                    true => Some(it.path.as_str()),
                    false => it.path.strip_suffix(name)?.strip_suffix('.'),
                });
        let subject = Qualifier::Class(Type::named(&self.lab.extension.subject().name));
        owners
            .map(|it| self.class_qualifier(it, class))
            .chain([subject])
            .collect()
    }

    pub fn qualifier(&mut self, node: Node<'s>) -> Flow<'s, Qualifier<'s>> {
        let found = match (node.kind(), node.field("object"), node.field("field")) {
            ("identifier", ..) => self.variable(node.text())?,
            ("field_access", Some(object), Some(field)) if field.kind() == "identifier" => {
                match self.nested(|this| this.qualifier(object))? {
                    Qualifier::Value(value) => Some(self.field_of(value, field.text())?),
                    owner => self.static_field(&owner, field.text())?,
                }
            }
            ("field_access", ..) => Some(Value::new(Form::Object(0), None)),
            _ => Some(self.value(node, None)?),
        };
        Ok(found.map_or_else(
            || self.class_qualifier(&type_name(node), self.class()),
            Qualifier::Value,
        ))
    }

    pub fn local(&mut self, name: &str) -> Option<&mut Value<'s>> {
        let mut frames = std::iter::successors(Some(self.frame), |&it| self.frames[it].parent);
        let frame = frames.find(|&it| self.frames[it].locals.contains_key(name))?;
        self.frames[frame].locals.get_mut(name)
    }

    fn variable(&mut self, name: &str) -> Flow<'s, Option<Value<'s>>> {
        if let Some(value) = self.local(name) {
            return Ok(Some(value.clone()));
        }
        if let Some(field) = self.visible_field(name) {
            return self.load(field).map(Some);
        }
        for owner in self.static_sources(name) {
            if let Some(value) = self.static_field(&owner, name)? {
                return Ok(Some(value));
            }
        }
        Ok(None)
    }

    fn static_field(&mut self, owner: &Qualifier<'s>, name: &str) -> Flow<'s, Option<Value<'s>>> {
        match owner {
            Qualifier::Class(ty) => self.read_static(ty, name),
            Qualifier::Declared(class) => self
                .declared_field(*class, None, name)
                .map(|it| self.load(it))
                .transpose(),
            _ => Ok(None),
        }
    }

    fn field_of(&mut self, owner: Value<'s>, name: &str) -> Flow<'s> {
        match owner.form {
            Form::Array(array) => Ok(self.length(array)),
            Form::Object(object) => {
                match self.declared_field(self.objects[object].class, Some(object), name) {
                    Some(field) => self.load(field),
                    None => Ok(Value::UNKNOWN),
                }
            }
            Form::Made(_) => self.access_field(&owner, name, None),
            _ => Ok(Value::UNKNOWN),
        }
    }
}

pub(super) fn with_dimensions(element: Type, brackets: Option<Node>) -> Option<Type> {
    let count = brackets.map_or(0, |it| it.text().matches('[').count());
    (count <= MAX_TYPE_DEPTH).then(|| (0..count).fold(element, |ty, _| ty.array()))
}
