//! Finds the type on the class path that a name in the source means.

use super::outline::{ClassId, Outline, type_name};
use super::value::Value;
use crate::catalog::Extension;
use crate::java::types::{OBJECT, Primitive, Type};
use crate::source::syntax::{Node, last_part};

/// A model often leaves out imports, so names are looked for in these packages too.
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
const TEST_LIBRARIES: [&str; 8] = [
    "org.junit.",
    "org.testng.",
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

/// Resolves names as they are seen from one class, and perhaps one method of it.
#[derive(Clone, Copy)]
pub(super) struct TypeResolver<'a, 's, 'l> {
    pub outline: &'s Outline<'s>,
    pub extension: &'a Extension<'l>,
    pub class: ClassId,
    pub method: Option<Node<'s>>,
}

impl<'s> TypeResolver<'_, 's, '_> {
    /// None for a type that is not on the class path, and for `var`.
    pub fn ty(&self, node: Node<'s>) -> Option<Type> {
        self.type_within(node, self.class, 0)
    }

    /// The type that a declaration gives to one of its names, which may have brackets of its own.
    pub fn declared_type(&self, declaration: Node<'s>, declarator: Node<'s>) -> Option<Type> {
        with_dimensions(
            self.ty(declaration.field("type")?)?,
            declarator.field("dimensions"),
        )
    }

    fn type_within(&self, node: Node<'s>, class: ClassId, depth: usize) -> Option<Type> {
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
                let fits = self.extension.classes().get(&name)?.variables.len() == arguments.len();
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

    fn type_variable(&self, name: &str, class: ClassId) -> Option<Node<'s>> {
        let classes = self
            .outline
            .enclosing(class)
            .map(|it| self.outline.classes[it].node);
        let owners = self.method.into_iter().chain(classes);
        let mut variables = owners.flat_map(|it| it.list("type_parameters"));
        variables.find(|variable| {
            variable
                .child("type_identifier")
                .is_some_and(|it| it.text() == name)
        })
    }

    /// The binary name of the class on the class path that a dotted name means.
    pub fn class_named(&self, dotted: &str, within: ClassId) -> Option<String> {
        let file = &self.outline.files[self.outline.classes[within].file];
        let first = dotted.split('.').next()?;
        let declared = self.outline.find(dotted, within);
        if declared.is_some_and(|it| !self.is_copy_of_subject(it)) {
            return None;
        }
        let (wildcards, single): (Vec<_>, Vec<_>) =
            file.imports.iter().partition(|it| it.is_wildcard);
        let imported = single.iter().filter(|it| last_part(&it.path) == first);
        let subject = self.extension.subject();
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
            .or_else(|| self.extension.only_class_called(dotted))?;
        (!TEST_LIBRARIES.iter().any(|it| found.starts_with(it))).then_some(found)
    }

    /// A model may write out the subject beside its tests. The real class is the one to call.
    fn is_copy_of_subject(&self, class: ClassId) -> bool {
        let subject = self.extension.subject();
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
        let class = names.find(|it| self.extension.has_class(it));
        class.or_else(|| {
            // A nested class can be named through a subclass of its owner.
            let (owner, name) = dotted
                .rsplit_once('.')
                .filter(|_| parts.len() <= MAX_NAME_PARTS)?;
            let owner = self.binary_name(
                Some(owner).filter(|it| last_part(it).starts_with(char::is_uppercase))?,
            )?;
            let ancestry = self.extension.classes().ancestry(&Type::named(&owner));
            let mut names = ancestry
                .iter()
                .filter_map(|it| Some(format!("{}${name}", it.class_name()?)));
            names.find(|it| self.extension.has_class(it))
        })
    }

    pub fn class_qualifier(&self, dotted: &str, within: ClassId) -> Qualifier<'s> {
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
        let class = self.class;
        let imports = &self.outline.files[self.outline.classes[class].file].imports;
        let owners = imports
            .iter()
            .filter(|it| it.is_static)
            .filter_map(|import| match import.is_wildcard {
                true => Some(import.path.as_str()),
                false => import.path.strip_suffix(name)?.strip_suffix('.'),
            });
        let subject = Qualifier::Class(Type::named(&self.extension.subject().name));
        owners
            .map(|it| self.class_qualifier(it, class))
            .chain([subject])
            .collect()
    }

    /// None for a type that mentions the method's own type variables. The argument's type is used then.
    fn concrete_type(&self, method: Node<'s>, node: Node<'s>) -> Option<Type> {
        let variables: Vec<_> = method
            .list("type_parameters")
            .into_iter()
            .filter_map(|it| it.child("type_identifier"))
            .map(Node::text)
            .collect();
        let is_generic = variables.iter().any(|name| node.mentions(name));
        self.ty(node).filter(|it| !is_generic || it.is_array())
    }

    pub fn parameter_types(&self, method: Node<'s>) -> Vec<Option<Type>> {
        let ty = |parameter: Node<'s>| match parameter.field("type") {
            Some(ty) => with_dimensions(
                self.concrete_type(method, ty)?,
                parameter.field("dimensions"),
            ),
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
        self.concrete_type(method, method.field("type")?)
            .filter(|it| *it != Type::Void)
    }

    /// The types on the class path that a declared class extends or implements.
    pub fn supertypes(&self, class: ClassId) -> Vec<Type> {
        let own = |class: ClassId| {
            self.outline.classes[class]
                .parents
                .iter()
                .filter_map(move |&it| self.type_within(it, class, 0))
        };
        self.outline
            .lineage(class)
            .iter()
            .copied()
            .flat_map(own)
            .collect()
    }
}

/// The array type that some pairs of brackets make of a type.
pub(super) fn with_dimensions(element: Type, brackets: Option<Node>) -> Option<Type> {
    let count = brackets.map_or(0, |it| it.text().matches('[').count());
    (count <= MAX_TYPE_DEPTH).then(|| (0..count).fold(element, |ty, _| ty.array()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::seeding::java::tests::with_types;

    fn parameters(source: &str) -> Vec<Option<String>> {
        with_types(source, |types| {
            let parameters = types.parameter_types(types.method.unwrap());
            parameters
                .iter()
                .map(|ty| ty.as_ref().map(Type::to_string))
                .collect()
        })
    }

    #[test]
    fn a_name_is_found_beside_the_subject_and_in_usual_packages_without_an_import() {
        let found = parameters("class T { void f(Crate a, Path b[], int... c) {} }");

        let expected = ["shop.Crate", "java.nio.file.Path[]", "int[]"];
        assert_eq!(found, expected.map(|name| Some(name.into())));
    }

    #[test]
    fn a_declared_class_hides_one_on_the_class_path_unless_it_copies_the_subject() {
        let found =
            parameters("class T { void f(Path a, Crate b) {} } class Path {} class Crate {}");

        assert_eq!(found, [None, Some("shop.Crate".into())]);
    }

    #[test]
    fn a_type_variable_of_a_class_is_its_bound_and_one_of_a_method_is_left_open() {
        let found = parameters("class T<A extends Crate> { <B> void f(A a, B b) {} }");

        assert_eq!(found, [Some("shop.Crate".into()), None]);
    }
}
