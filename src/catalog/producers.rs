//! Finds the ways to make a value: recipes, constructors, factories, subtypes and other methods.

use std::rc::Rc;

use super::resolver::{CROWDED, FLAVOURS, Resolver, Task};
use super::{Kind, LiteralKind, Member, Operation, OperationId, Role, TypeId};
use crate::java::signature;
use crate::java::types::{OBJECT, Primitive, STRING, Type};
use crate::subject::class::{self, Class, is_local, package_of};

pub(super) const RECIPES: [&str; 3] = [
    "testsmith.runtime.CollectionRecipes",
    "testsmith.runtime.IoRecipes",
    "testsmith.runtime.ValueRecipes",
];

/// Class literals for any subject, besides the types that it tests for: a mix of the kinds there are.
const CLASS_LITERALS: [&str; 15] = [
    "Ljava/lang/Object;",
    "Ljava/lang/String;",
    "Ljava/lang/Integer;",
    "Ljava/lang/Number;",
    "Ljava/lang/Comparable;",
    "Ljava/util/List;",
    "Ljava/util/ArrayList;",
    "Ljava/util/Map;",
    "Ljava/util/Map$Entry;",
    "Ljava/util/Properties;",
    "Ljava/lang/Enum;",
    "Ljava/util/concurrent/TimeUnit;",
    "I",
    "[I",
    "[Ljava/lang/String;",
];

/// How many subclasses and other classes are searched, and how many makers kept, by depth.
const BREADTH: [usize; 6] = [40, 40, 20, 8, 3, 1];

/// Types that a literal satisfies. Searching the class path for these would find everything.
pub(super) fn is_open(ty: &Type) -> bool {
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

impl Resolver<'_> {
    pub(super) fn produce(&mut self, id: TypeId, depth: usize) {
        let ty = self.catalog[id].java.clone();
        if LiteralKind::of(&ty).is_some() || ty.unboxed().is_some() {
            return;
        }
        if let Type::Array(element) = &ty {
            self.add_array(id, element, depth);
            return;
        }
        let Some(class) = self.classes.of(&ty) else {
            return;
        };
        if ty.is("java.lang.Class") {
            return self.add_class_literals(&ty);
        }
        if self.add_application_makers(&class, &ty, depth) {
            return;
        }
        let has_recipes = class.platform && self.add_recipes(&ty, depth);
        // A lambda reads better than a mock.
        if !has_recipes && class.package() != "java.util.function" && self.add_mock(&ty).is_some() {
            return;
        }
        let breadth = BREADTH.get(depth).copied().unwrap_or(0);
        let breadth = if self.catalog.operations.len() > CROWDED {
            breadth.min(2)
        } else {
            breadth
        };
        if is_open(&ty) || breadth == 0 {
            return;
        }
        if !has_recipes && !self.add_kotlin_makers(&class, &ty, depth) {
            self.add_declared_makers(&class, &ty, breadth, depth);
        }
        self.add_stubs(&class, &ty, has_recipes, depth);
    }

    pub(super) fn add_array(
        &mut self,
        id: TypeId,
        element: &Type,
        depth: usize,
    ) -> Option<OperationId> {
        if !self.classes.can_name(element) {
            return None;
        }
        let operation = Operation::plain(Kind::Array, None, vec![self.intern(element)], id);
        let member = Member::plain("array", OBJECT, "", &self.catalog[id].java.descriptor());
        self.add(operation, member, depth.saturating_sub(1))
    }

    fn add_class_literals(&mut self, wanted: &Type) {
        let tested = self
            .catalog
            .ledger
            .tested
            .iter()
            .map(|&id| self.catalog[id].java.erased());
        let mut candidates: Vec<_> = CLASS_LITERALS
            .into_iter()
            .filter_map(signature::field)
            .chain(tested)
            .collect();
        if let Some(argument) = wanted
            .arguments()
            .first()
            .map(|it| it.without_wildcard().erased())
        {
            let subclasses = argument
                .class_name()
                .filter(|_| !is_open(&argument))
                .map(|name| self.subclasses(name));
            candidates.extend(
                subclasses
                    .iter()
                    .flatten()
                    .take(4)
                    .map(|class| Type::named(&class.name)),
            );
            candidates.push(argument);
        }
        for candidate in candidates {
            if self.classes.is_assignable(&class_of(&candidate), wanted) {
                self.add_class_literal(&candidate);
            }
        }
    }

    pub(super) fn add_class_literal(&mut self, ty: &Type) -> Option<OperationId> {
        let result = class_of(ty);
        let source = self
            .classes
            .source_type(ty)
            .filter(|_| self.is_usable(&result))?;
        let operation = Operation::plain(
            Kind::ClassLiteral,
            Some(source),
            Vec::new(),
            self.intern(&result),
        );
        self.add(
            operation,
            Member::plain("class", OBJECT, "", &ty.descriptor()),
            BREADTH.len(),
        )
    }

    fn add_recipes(&mut self, wanted: &Type, depth: usize) -> bool {
        let Some(name) = wanted.class_name() else {
            return false;
        };
        let mut found = false;
        for class in RECIPES.iter().filter_map(|name| self.classes.get(name)) {
            for member in class.members.iter().filter(|member| {
                member
                    .recipe
                    .as_ref()
                    .is_some_and(|it| it.only.is_none_or(|only| only == self.subject.language))
            }) {
                let Some(result) = member.erased.result.class_name() else {
                    continue;
                };
                let fits = if is_open(wanted) && !wanted.is("java.lang.CharSequence") {
                    result == name
                } else {
                    self.may_extend(result, name)
                };
                // The elements of a collection are no further from the subject than it is.
                for flavour in FLAVOURS[..2].iter().filter(|_| fits) {
                    let depth = depth.saturating_sub(1).max(depth.min(1));
                    found |= self
                        .add_unbound(&class, member, Some(wanted), flavour, Role::Maker, depth)
                        .is_some();
                }
            }
        }
        found
    }

    /// Describing every recipe's result would cost more than all else, so rule most out by package.
    fn may_extend(&self, class: &str, ancestor: &str) -> bool {
        let family = |name: &str| name.split('.').nth(1).map(String::from);
        let general = ancestor.starts_with("java.lang.") || ancestor.starts_with("java.io.");
        (general || family(class) == family(ancestor)) && self.classes.is_subclass(class, ancestor)
    }

    fn add_declared_makers(
        &mut self,
        class: &Rc<Class>,
        wanted: &Type,
        breadth: usize,
        depth: usize,
    ) {
        let mut family = vec![class.clone()];
        family.extend(self.subclasses(&class.name).into_iter().take(breadth));
        let mut owners = family.clone();
        let mut others: Vec<&str> = family
            .iter()
            .flat_map(|class| self.index.returning(&class.name))
            .collect();
        others.sort_by_key(|other| (self.remoteness(other, &class.name), *other));
        others.dedup();
        others.retain(|other| family.iter().all(|class| &*class.name != *other));
        owners.extend(
            others
                .into_iter()
                .take(breadth)
                .filter_map(|name| self.classes.get(name)),
        );

        let mut candidates: Vec<(usize, &Class, &class::Member)> = Vec::new();
        for (position, owner) in owners
            .iter()
            .enumerate()
            .filter(|(_, it)| self.classes.can_name_class(it))
        {
            let makes = |member: &&class::Member| match member.erased.result.class_name() {
                Some(result) => family.iter().any(|class| class.name == *result),
                None => member.is_constructor() && position < family.len(),
            };
            let mut own: Vec<_> = owner.members.iter().filter(makes).collect();
            // A class's own instance methods need an instance first, and are found as its modifiers.
            own.retain(|member| !(member.needs_receiver() && position < family.len()));
            own.sort_by_key(|member| awkwardness(member));
            // Interleaved, so that one class with many overloads does not crowd out the others.
            let spacing = if position == 0 { 1 } else { 4 };
            let ranked = own.into_iter().enumerate();
            candidates.extend(ranked.map(|(rank, it)| {
                (
                    spacing * rank + awkwardness(it) + position / 2,
                    &**owner,
                    it,
                )
            }));
        }
        candidates.sort_by_key(|(rank, ..)| *rank);
        let mut room = breadth + 2;
        for (_, owner, member) in candidates {
            let is_constant =
                member.is_field() && owner.access.is_enum() && owner.name == class.name;
            let is_lookup = owner.access.is_enum() && member.name == "valueOf";
            if (room > 0 || is_constant) && !is_lookup {
                let added =
                    self.add_unbound(owner, member, Some(wanted), FLAVOURS[0], Role::Maker, depth);
                room -= usize::from(added.is_some() && !is_constant);
            }
        }
    }

    /// The class path's subclasses of a class, the nearest to the subject first.
    pub(super) fn subclasses(&self, name: &str) -> Vec<Rc<Class>> {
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
            .take(BREADTH[0])
            .filter_map(|name| self.classes.get(name))
            .collect()
    }

    fn remoteness(&self, class: &str, wanted: &str) -> usize {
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

    /// Adds the library's counterpart of a reader: a class that writes to a stream or a `Writer`.
    pub(super) fn add_writers(&mut self) {
        let sinks = [
            "java.io.OutputStream",
            "java.io.Writer",
            "java.lang.Appendable",
        ];
        let sources = ["java.io.InputStream", "java.io.Reader"];
        let takes = |member: &class::Member, any: &[&str]| {
            member
                .erased
                .parameters
                .first()
                .is_some_and(|first| any.iter().any(|name| first.is(name)))
        };
        let Some(subject) = self.classes.get(&self.subject.name) else {
            return;
        };
        if !subject.members.iter().any(|member| takes(member, &sources)) {
            return;
        }
        let common = |name: &str| {
            name.bytes()
                .zip(subject.name.bytes())
                .take_while(|(a, b)| a == b)
                .count()
        };
        let mut neighbours = self.index.in_package(subject.package());
        neighbours.retain(|name| {
            common(name) >= subject.package().len() + 3 && !self.subject.contains(name)
        });
        neighbours.sort_by_key(|name| std::cmp::Reverse(common(name)));
        for class in neighbours
            .into_iter()
            .take(12)
            .filter_map(|name| self.classes.get(name))
        {
            let constructors = class
                .members
                .iter()
                .filter(|it| it.is_constructor() && takes(it, &sinks));
            let Some(simplest) = constructors.min_by_key(|it| awkwardness(it)) else {
                continue;
            };
            if let Some(id) = self.add_unbound(&class, simplest, None, FLAVOURS[0], Role::Maker, 0)
            {
                self.catalog.writers.push(id);
                self.queue(Task::Explore(self.catalog[id].result, Role::Modifier), 0);
                return;
            }
        }
    }
}

fn class_of(ty: &Type) -> Type {
    let argument = if *ty == Type::Void {
        Type::named("java.lang.Void")
    } else {
        ty.boxed()
    };
    Type::Class("java.lang.Class".into(), vec![argument])
}

/// Roughly how hard a member is to call with sensible arguments.
fn awkwardness(member: &class::Member) -> usize {
    let cost = |ty: &Type| match ty {
        Type::Primitive(_) => 1,
        Type::Array(element) if **element == Type::Primitive(Primitive::Byte) => 1,
        _ if ty.is(STRING) => 1,
        _ => 3,
    };
    3 * usize::from(member.needs_receiver())
        + member.erased.parameters.iter().map(cost).sum::<usize>()
}
