//! Questions about the subject and the classes around it. None of them depends on the catalog.

use std::rc::Rc;

use crate::catalog::Throws;
use crate::catalog::application::decapitalised;
use crate::java::signature;
use crate::java::types::{Bindings, OBJECT, STRING, Type};
use crate::project::Index;
use crate::source::Language;
use crate::subject::Subject;
use crate::subject::class::{Class, Member, is_local, package_of};
use crate::subject::classes::Classes;
use crate::subject::code::{Code, MethodId};

/// The classes that type variables are bound to. Binding early keeps breeding a table look-up.
pub(in crate::catalog) const DEFAULT_TYPES: [&str; 3] = ["java.lang.Integer", STRING, OBJECT];

const MAX_SUBCLASSES: usize = 40;

/// The subject, its measured code and its class path.
#[derive(Clone, Copy)]
pub(in crate::catalog) struct Program<'a> {
    pub subject: &'a Subject,
    pub code: &'a Code,
    pub classes: &'a Classes<'a>,
    pub index: &'a Index,
}

impl Program<'_> {
    pub fn is_kotlin(self) -> bool {
        self.subject.language == Language::Kotlin
    }

    /// Whether the subject's code calls a method of this name and descriptor.
    pub fn is_called(self, member: &Member) -> bool {
        let own = self.code.methods.iter().filter(|method| method.in_subject);
        own.flat_map(|method| &method.calls)
            .any(|(_, name, descriptor)| *name == member.name && *descriptor == member.descriptor)
    }

    /// Whether bytecode in the test's package may name the class. The JVM sees a private nested
    /// class as package-private.
    pub fn can_cast_to(self, ty: &Type) -> bool {
        !ty.any(&|part| {
            self.classes.of(part).is_some_and(|class| {
                !class.access.is_public()
                    && !class.access.is_protected()
                    && class.package() != self.classes.test_package
            })
        })
    }

    pub fn throws_of(self, member: &Member) -> Throws {
        member
            .erased
            .throws
            .iter()
            .map(|thrown| self.throws_for(thrown))
            .max()
            .unwrap_or(Throws::Nothing)
    }

    pub fn throws_for(self, thrown: &Type) -> Throws {
        let is = |class| self.classes.as_supertype(thrown, class).is_some();
        if is("java.lang.RuntimeException") || is("java.lang.Error") {
            Throws::Nothing
        } else if is("java.lang.Exception") {
            Throws::Exception
        } else {
            Throws::Throwable
        }
    }

    /// Whether it is a library's interface for values that hold others, such as Vavr's `Option`. A test
    /// makes those with their factories, and never implements or mocks them.
    pub fn is_library_container(self, class: &Class) -> bool {
        let entry = |name: &str| self.index.get(name).map(|it| it.entry);
        let is_factory = |it: &Member| {
            it.access.is_static() && !it.is_field() && it.erased.result.is(&class.name)
        };
        !class.platform
            && class.access.is_interface()
            && entry(&class.name) != entry(&self.subject.name)
            && self.classes.is_subclass(&class.name, "java.lang.Iterable")
            && class.members.iter().any(is_factory)
    }

    /// The class path's subclasses of a class, the nearest to the subject first.
    pub fn subclasses(self, name: &str) -> Vec<Rc<Class>> {
        const MAX_SEARCHED: usize = 400;
        let mut names = self.index.subtypes(name);
        let mut next = 0;
        while next < names.len() && names.len() < MAX_SEARCHED {
            let more = self.index.subtypes(names[next]);
            let more: Vec<_> = more.into_iter().filter(|it| !names.contains(it)).collect();
            names.extend(more);
            next += 1;
        }
        names.retain(|name| {
            let is_public = self.index.get(name).is_some_and(|entry| entry.is_public);
            !is_local(name) && (is_public || package_of(name) == self.classes.test_package)
        });
        names.sort_by_key(|other| self.remoteness(other, name));
        names
            .into_iter()
            .take(MAX_SUBCLASSES)
            .filter_map(|name| self.classes.get(name))
            .collect()
    }

    /// How far a class is from the subject and from a wanted class, judged by their packages.
    pub fn remoteness(self, class: &str, wanted: &str) -> usize {
        let shared = |other: &str| {
            class
                .split('.')
                .zip(package_of(other).split('.'))
                .take_while(|(a, b)| a == b)
                .count()
        };
        let is_nested = class
            .strip_prefix(wanted)
            .is_some_and(|rest| rest.starts_with('$'));
        let is_hidden = self.index.get(class).is_some_and(|it| !it.is_public)
            && package_of(class) != self.classes.test_package;
        if is_nested || self.subject.contains(class) {
            return 0;
        }
        20 - shared(wanted).max(shared(&self.subject.name)).min(19) + 20 * usize::from(is_hidden)
    }

    /// A class with its type variables bound, to `default_type` where their bounds allow.
    pub fn instantiate(self, name: &str, default_type: &str) -> Option<Type> {
        let class = self.classes.get(name)?;
        let mut bindings = Bindings::new();
        if self.bind_rest(&class.variables, &mut bindings, default_type) {
            Some(class.own_type().substitute(&bindings))
        } else {
            Some(Type::Class(
                class.name.clone(),
                vec![Type::wildcard(); class.variables.len()],
            ))
        }
    }

    /// Binds the variables that `bindings` lacks. Returns false if some bound cannot be met.
    pub fn bind_rest(
        self,
        variables: &[signature::Parameter],
        bindings: &mut Bindings,
        default_type: &str,
    ) -> bool {
        let subtypes = |bound: &str| {
            let classes = self.subclasses(bound).into_iter();
            let named = classes
                .filter(|class| class.variables.is_empty() && self.classes.can_name_class(class));
            named.map(|class| class.own_type()).collect()
        };
        self.classes
            .bind_rest(variables, bindings, default_type, &subtypes)
    }

    /// Whether the type has exactly one abstract method.
    pub fn is_functional(self, ty: &Type) -> bool {
        self.classes
            .instance_members(ty)
            .iter()
            .filter(|it| it.member().access.is_abstract())
            .count()
            == 1
    }

    /// The class itself or, if it is abstract, its nearest subclass that is not.
    pub fn concrete(self, ty: &Type) -> Option<Type> {
        let class = self.classes.of(ty)?;
        if !class.access.is_abstract() {
            return Some(ty.clone());
        }
        let mut subclasses = self.subclasses(&class.name).into_iter();
        let found = subclasses.find(|subclass| {
            !subclass.access.is_abstract()
                && subclass.variables.is_empty()
                && self.classes.can_name_class(subclass)
        });
        found.map(|it| it.own_type())
    }

    pub fn method_id(self, class: &str, name: &str, descriptor: &str) -> Option<MethodId> {
        let mut methods = self.code.methods.iter();
        methods.position(|it| it.class == class && it.name == name && it.descriptor == descriptor)
    }

    pub fn parameter_names(self, class: &str, name: &str, descriptor: &str) -> Vec<Option<String>> {
        let method = self
            .method_id(class, name, descriptor)
            .map(|id| &self.code.methods[id]);
        match method {
            None if name == "<init>" => self.names_by_fields(class, descriptor).unwrap_or_default(),
            None => vec![
                name.strip_prefix("set")
                    .filter(|it| !it.is_empty())
                    .map(decapitalised),
            ],
            Some(method) => method.parameters.iter().map(|it| it.name.clone()).collect(),
        }
    }

    /// Guesses that a constructor takes its class's fields in their order. A parameter gets no name if
    /// the fields of its type are more or fewer than the parameters.
    fn names_by_fields(self, class: &str, descriptor: &str) -> Option<Vec<Option<String>>> {
        let (class, parameters) = (
            self.classes.get(class)?,
            signature::member(descriptor)?.parameters,
        );
        let name = |(at, ty): (usize, &Type)| {
            let fields: Vec<_> = class
                .fields
                .iter()
                .filter(|it| it.ty().is_some_and(|it| it.erased() == *ty))
                .collect();
            let count = |before: usize| parameters[..before].iter().filter(|it| *it == ty).count();
            match (&fields[..], count(parameters.len())) {
                // The value of a `Phone` is a phone.
                ([only], 1) if only.name == "value" => {
                    class.simple_name.as_deref().map(decapitalised)
                }
                (_, wanted) => (fields.len() == wanted).then(|| fields[count(at)].name.clone()),
            }
        };
        Some(parameters.iter().enumerate().map(name).collect())
    }
}

/// Types that a literal satisfies. Searching the class path for these would find everything.
pub(in crate::catalog) fn takes_literal(ty: &Type) -> bool {
    let open = [
        OBJECT,
        "java.lang.Comparable",
        "java.io.Serializable",
        "java.lang.Cloneable",
        "java.lang.Number",
        "java.lang.CharSequence",
    ];
    open.iter().any(|name| ty.is(name))
}
