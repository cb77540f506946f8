//! The classes that a test can see, described on demand, and what it may name among them.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::class::{Access, Class, Description, Member};

use crate::java::signature::Signature;
use crate::java::source::{ClassName, SourceType};
use crate::java::types::{Bindings, Name, OBJECT, Type};

/// The packages of the JDK that code on the class path may use.
const EXPORTED: [&str; 4] = ["java.", "javax.", "org.w3c.", "org.xml."];

const KEYWORDS: &str = "_ abstract assert boolean break byte case catch char class const continue \
    default do double else enum extends false final finally float for goto if implements import \
    instanceof int interface long native new null package private protected public return short \
    static strictfp super switch synchronized this throw throws transient true try void volatile while";

pub(crate) struct Classes<'a> {
    describe: &'a dyn Fn(&str) -> Option<Description>,
    known: RefCell<FxHashMap<Name, Option<Rc<Class>>>>,
    ancestries: RefCell<FxHashMap<Type, Rc<[Type]>>>,
    pub test_package: String,
    /// Further packages of the JDK that tests may use.
    pub exports: Vec<String>,
}

/// A member as one type has it, declared there or inherited.
#[derive(Clone)]
pub(crate) struct Inherited {
    pub class: Rc<Class>,
    pub index: usize,
    /// None if the member is reached through a raw type, and so is erased.
    pub bindings: Option<Bindings>,
    /// Its own, and those of the declarations that it overrides.
    pub descriptors: Vec<String>,
}

impl Inherited {
    pub fn member(&self) -> &Member {
        &self.class.members[self.index]
    }

    /// Its signature as its receiver has it, and the values of the variables that are not its own.
    pub fn signature(&self) -> (&Signature, Bindings) {
        let Some(mut bindings) = self.bindings.clone() else {
            return (&self.member().erased, Bindings::new());
        };
        let signature = &self.member().generic;
        bindings.retain(|(name, _)| signature.variables.iter().all(|own| own.name != *name));
        (signature, bindings)
    }
}

impl<'a> Classes<'a> {
    pub fn new(describe: &'a dyn Fn(&str) -> Option<Description>, test_package: &str) -> Self {
        let test_package = test_package.to_owned();
        Self {
            describe,
            known: RefCell::default(),
            ancestries: RefCell::default(),
            test_package,
            exports: Vec::new(),
        }
    }

    pub fn get(&self, name: &str) -> Option<Rc<Class>> {
        if let Some(known) = self.known.borrow().get(name) {
            return known.clone();
        }
        // Entered first, so that a class which claims to enclose itself ends the recursion.
        self.known.borrow_mut().insert(name.into(), None);
        let description = (self.describe)(name)?;
        let outer = description
            .outer
            .as_deref()
            .and_then(|outer| self.get(outer));
        let variables = outer.as_ref().map_or(&[][..], |outer| &outer.variables);
        let class = Rc::new(Class::new(name.into(), description, variables)?);
        self.known
            .borrow_mut()
            .insert(name.into(), Some(class.clone()));
        Some(class)
    }

    pub fn of(&self, ty: &Type) -> Option<Rc<Class>> {
        self.get(ty.class_name()?)
    }

    /// A class type and all its supertypes: superclasses in order, then interfaces, then `Object`.
    pub fn ancestry(&self, ty: &Type) -> Rc<[Type]> {
        if let Some(known) = self.ancestries.borrow().get(ty) {
            return known.clone();
        }
        let mut found = vec![ty.clone()];
        let mut next = 0;
        while let Some(current) = found.get(next).cloned() {
            next += 1;
            let Some(class) = self.of(&current) else {
                continue;
            };
            let bindings = class.bindings(&current);
            for parent in &class.supertypes {
                if !found
                    .iter()
                    .any(|known| known.class_name() == parent.class_name())
                {
                    found.push(
                        bindings
                            .as_ref()
                            .map_or_else(|| parent.erased(), |it| parent.substitute(it)),
                    );
                }
            }
        }
        let is_interface = |ty: &Type| self.of(ty).is_some_and(|class| class.access.is_interface());
        found[1..].sort_by_cached_key(|ty| (ty.is(OBJECT), is_interface(ty)));
        let found: Rc<[Type]> = found.into();
        self.ancestries
            .borrow_mut()
            .insert(ty.clone(), found.clone());
        found
    }

    pub fn as_supertype(&self, ty: &Type, class: &str) -> Option<Type> {
        self.ancestry(ty)
            .iter()
            .find(|ancestor| ancestor.is(class))
            .cloned()
    }

    pub fn is_subclass(&self, class: &str, of: &str) -> bool {
        self.as_supertype(&Type::named(class), of).is_some()
    }

    /// The instance fields and methods of a type, without those that are overridden or hidden.
    pub fn instance_members(&self, ty: &Type) -> Vec<Inherited> {
        let mut found: Vec<Inherited> = Vec::new();
        let mut positions: FxHashMap<(String, bool, Vec<Type>), usize> = FxHashMap::default();
        for ancestor in self.ancestry(ty).iter() {
            let Some(class) = self.of(ancestor) else {
                continue;
            };
            let bindings = class.bindings(ancestor);
            for (index, member) in class
                .members
                .iter()
                .enumerate()
                .filter(|(_, it)| it.needs_receiver())
            {
                // In Kotlin, a function may have the name and the parameter of a property's setter.
                let is_property = member.is_field() || member.is_setter();
                let key = |parameters| (member.name.clone(), is_property, parameters);
                let keys = [
                    key(erased_parameters(member, bindings.as_ref())),
                    key(member.erased.parameters.clone()),
                ];
                let entry = Inherited {
                    class: class.clone(),
                    index,
                    bindings: bindings.clone(),
                    descriptors: vec![member.descriptor.clone()],
                };
                let position = match keys.iter().find_map(|key| positions.get(key)) {
                    Some(&position) => {
                        self.merge(&mut found[position], entry);
                        position
                    }
                    None => {
                        found.push(entry);
                        found.len() - 1
                    }
                };
                positions.extend(keys.map(|key| (key, position)));
            }
        }
        found
    }

    /// Keeps the declaration that wins. Among interfaces, a nearer one need not be more specific.
    fn merge(&self, kept: &mut Inherited, mut other: Inherited) {
        let implements = other.class.name.as_ref() == OBJECT && other.member().access.is_public();
        let replaces = kept.class.access.is_interface()
            && (implements
                || (other.class.access.is_interface()
                    && other.class.name != kept.class.name
                    && self.is_subclass(&other.class.name, &kept.class.name)));
        if replaces {
            std::mem::swap(kept, &mut other);
        }
        for descriptor in other.descriptors {
            if !kept.descriptors.contains(&descriptor) {
                kept.descriptors.push(descriptor);
            }
        }
    }

    pub fn may_access(&self, owner: &Class, access: Access) -> bool {
        access.is_public() || (!access.is_private() && owner.package() == self.test_package)
    }

    pub fn can_name_class(&self, class: &Class) -> bool {
        let exported = !class.platform
            || EXPORTED.iter().any(|prefix| class.name.starts_with(prefix))
            || self.exports.iter().any(|it| it == class.package());
        let reachable = !class.package().is_empty() || self.test_package.is_empty();
        let outer_is_named =
            |outer: &Name| self.get(outer).is_some_and(|it| self.can_name_class(&it));
        // Kotlin never names the class of a file, and some libraries hide it from Java by its name.
        let is_file = class.is_kotlin_file();
        exported
            && reachable
            && !class.is_hidden
            && !class.access.is_synthetic()
            && (is_file || class.simple_name.as_deref().is_some_and(is_identifier))
            && self.may_access(class, class.access)
            && class.outer.as_ref().is_none_or(outer_is_named)
    }

    pub fn can_name(&self, ty: &Type) -> bool {
        !ty.any(&|part| match part {
            Type::Class(name, _) => !self
                .get(name)
                .is_some_and(|class| self.can_name_class(&class)),
            Type::Variable(_) => true,
            _ => false,
        })
    }

    /// None if a test cannot name the class.
    pub fn source_name(&self, binary_name: &str) -> Option<ClassName> {
        let ty = self.source_type(&Type::named(binary_name))?;
        ty.class_name().cloned()
    }

    /// The type as Java source has it. None if a test cannot name it.
    pub fn source_type(&self, ty: &Type) -> Option<SourceType> {
        let boxed = |inner: &Type| self.source_type(inner).map(Box::new);
        Some(match ty {
            Type::Void => SourceType::Void,
            Type::Primitive(primitive) => SourceType::Primitive(*primitive),
            Type::Array(element) => SourceType::Array(boxed(element)?),
            Type::Variable(_) => return None,
            Type::Extends(bound) if bound.is(OBJECT) => SourceType::Wildcard,
            Type::Extends(bound) => SourceType::Extends(boxed(bound)?),
            Type::Super(bound) => SourceType::Super(boxed(bound)?),
            Type::Class(name, arguments) => {
                let class = self.get(name).filter(|it| self.can_name_class(it))?;
                let (inherited, own) =
                    arguments.split_at(class.inherited_variables.min(arguments.len()));
                let (name, outer) = match &class.outer {
                    Some(outer) => {
                        let outer = boxed(&Type::Class(outer.clone(), inherited.to_vec()))?;
                        let name = outer.class_name()?.member(class.simple_name.as_ref()?);
                        (name, (!inherited.is_empty()).then_some(outer))
                    }
                    None => (ClassName::top_level(name), None),
                };
                let arguments = own.iter().map(|argument| self.source_type(argument));
                SourceType::Class {
                    name,
                    outer,
                    arguments: arguments.collect::<Option<_>>()?,
                }
            }
        })
    }

    /// Whether the compiler can find every class that it needs in order to use the type.
    pub fn is_complete(&self, ty: &Type) -> bool {
        !ty.any(&|part| {
            part.class_name().is_some()
                && self
                    .ancestry(&part.erased())
                    .iter()
                    .any(|ancestor| self.of(ancestor).is_none())
        })
    }
}

/// The parameters by which one method overrides another, as members of the same type.
pub(crate) fn erased_parameters(member: &Member, bindings: Option<&Bindings>) -> Vec<Type> {
    let pairs = member
        .generic
        .parameters
        .iter()
        .zip(&member.erased.parameters);
    pairs
        .map(|(generic, erased)| erasure_as_member(member, generic, erased, bindings))
        .collect()
}

/// Erases one of a member's types after binding its class's variables, though not its own.
pub(crate) fn erasure_as_member(
    member: &Member,
    generic: &Type,
    erased: &Type,
    bindings: Option<&Bindings>,
) -> Type {
    let Some(bindings) = bindings else {
        return erased.clone();
    };
    let mut bindings = bindings.clone();
    for variable in &member.generic.variables {
        let limit = variable.bounds[0].substitute(&bindings).erased();
        bindings.push((variable.name.clone(), limit));
    }
    generic.substitute(&bindings).erased()
}

/// Other compilers for the JVM allow names that Java source cannot spell.
pub(crate) fn is_identifier(name: &str) -> bool {
    let is_part = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    name.starts_with(|c: char| !c.is_numeric())
        && name.chars().all(is_part)
        && (name.len() > 12 || !KEYWORDS.split(' ').any(|keyword| keyword == name))
}
