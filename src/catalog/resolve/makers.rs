//! Finds the ways to make a value: recipes, constructors, factories, subtypes and other methods.

use std::rc::Rc;

use super::builder::{Builder, Task};
use super::program::{DEFAULT_TYPES, Program, takes_literal};
use super::{compiler, members, stubs, trees};
use crate::catalog::{
    LinkedMember, LiteralKind, Operation, OperationId, OperationKind, Role, TypeId, application,
    kotlin,
};
use crate::java::signature;
use crate::java::types::{OBJECT, Primitive, STRING, Type};
use crate::subject::class::{Class, Member};

pub(in crate::catalog) const RECIPES: [&str; 3] = [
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

pub(super) fn add_makers(builder: &mut Builder, id: TypeId, depth: usize) {
    let ty = builder.catalog[id].java.clone();
    if LiteralKind::of(&ty).is_some() || ty.unboxed().is_some() {
        return;
    }
    if let Type::Array(element) = &ty {
        add_array(builder, id, element, depth);
        return;
    }
    let Some(class) = builder.program.classes.of(&ty) else {
        return;
    };
    if ty.is("java.lang.Class") {
        return add_class_literals(builder, &ty);
    }
    if builder.program.is_library_container(&class)
        && !application::has_real_object(builder.program, &ty)
    {
        return add_declared_makers(builder, &class, &ty, BREADTH[depth.min(3)], depth);
    }
    if trees::add_makers(builder, &ty, depth)
        || compiler::add_makers(builder, &ty, depth)
        || application::add_makers(builder, &class, &ty, depth)
    {
        return;
    }
    let has_recipes = class.platform && add_recipes(builder, &ty, depth);
    // A lambda reads better than a mock.
    if !has_recipes
        && builder.catalog.policy.prefers_mocks
        && class.package() != "java.util.function"
        && application::add_mock(builder, &ty).is_some()
    {
        return;
    }
    let breadth = BREADTH.get(depth).copied().unwrap_or(0);
    let breadth = if builder.is_crowded() {
        breadth.min(2)
    } else {
        breadth
    };
    if takes_literal(&ty) || breadth == 0 {
        return;
    }
    if !has_recipes && !kotlin::add_makers(builder, &class, &ty, depth) {
        add_declared_makers(builder, &class, &ty, breadth, depth);
    }
    if has_recipes
        || depth > stubs::MAX_DEPTH
        || !application::add_mock_if_wide(builder, &class, &ty)
    {
        stubs::add_stubs(builder, &class, &ty, has_recipes, depth);
    }
}

pub(in crate::catalog) fn add_array(
    builder: &mut Builder,
    id: TypeId,
    element: &Type,
    depth: usize,
) -> Option<OperationId> {
    if !builder.program.classes.can_name(element) {
        return None;
    }
    let operation = Operation::plain(
        OperationKind::Array,
        None,
        vec![builder.intern(element)],
        id,
    );
    let member = LinkedMember::plain("array", OBJECT, "", &builder.catalog[id].java.descriptor());
    builder.add(operation, member, depth.saturating_sub(1))
}

fn add_class_literals(builder: &mut Builder, wanted: &Type) {
    let tested = builder
        .catalog
        .build_state
        .tested
        .iter()
        .map(|&id| builder.catalog[id].java.erased());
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
            .filter(|_| !takes_literal(&argument))
            .map(|name| builder.program.subclasses(name));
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
        if builder
            .program
            .classes
            .is_assignable(&class_of(&candidate), wanted)
        {
            add_class_literal(builder, &candidate);
        }
    }
}

pub(in crate::catalog) fn add_class_literal(
    builder: &mut Builder,
    ty: &Type,
) -> Option<OperationId> {
    let result = class_of(ty);
    let source = builder
        .program
        .classes
        .source_type(ty)
        .filter(|_| builder.is_usable(&result))?;
    let operation = Operation::plain(
        OperationKind::ClassLiteral,
        Some(source),
        Vec::new(),
        builder.intern(&result),
    );
    builder.add(
        operation,
        LinkedMember::plain("class", OBJECT, "", &ty.descriptor()),
        BREADTH.len(),
    )
}

fn add_recipes(builder: &mut Builder, wanted: &Type, depth: usize) -> bool {
    let Program {
        subject, classes, ..
    } = builder.program;
    let Some(name) = wanted.class_name() else {
        return false;
    };
    let mut found = false;
    for class in RECIPES.iter().filter_map(|name| classes.get(name)) {
        for member in class.members.iter().filter(|member| {
            member
                .recipe
                .as_ref()
                .is_some_and(|it| it.only.is_none_or(|only| only == subject.language))
        }) {
            let Some(result) = member.erased.result.class_name() else {
                continue;
            };
            let fits = if takes_literal(wanted) && !wanted.is("java.lang.CharSequence") {
                result == name
            } else {
                may_extend(builder.program, result, name)
            };
            let role = match &member.recipe {
                Some(recipe) if recipe.from_digits => Role::Auxiliary,
                _ => Role::Maker,
            };
            // The elements of a collection are no further from the subject than it is.
            for default_type in DEFAULT_TYPES[..2].iter().filter(|_| fits) {
                let depth = depth.saturating_sub(1).max(depth.min(1));
                found |= members::add_declared(
                    builder,
                    &class,
                    member,
                    Some(wanted),
                    default_type,
                    role,
                    depth,
                )
                .is_some();
            }
        }
    }
    found
}

/// Rules most classes out by their package, since describing every recipe's result is slow.
fn may_extend(program: Program, class: &str, ancestor: &str) -> bool {
    let family = |name: &str| name.split('.').nth(1).map(String::from);
    let general = ancestor.starts_with("java.lang.") || ancestor.starts_with("java.io.");
    (general || family(class) == family(ancestor)) && program.classes.is_subclass(class, ancestor)
}

fn add_declared_makers(
    builder: &mut Builder,
    class: &Rc<Class>,
    wanted: &Type,
    breadth: usize,
    depth: usize,
) {
    let Program { classes, index, .. } = builder.program;
    let mut family = vec![class.clone()];
    family.extend(
        builder
            .program
            .subclasses(&class.name)
            .into_iter()
            .take(breadth),
    );
    let mut owners = family.clone();
    let mut others: Vec<&str> = family
        .iter()
        .flat_map(|class| index.returning(&class.name))
        .collect();
    others.sort_by_key(|other| (builder.program.remoteness(other, &class.name), *other));
    others.dedup();
    others.retain(|other| family.iter().all(|class| &*class.name != *other));
    owners.extend(
        others
            .into_iter()
            .take(breadth)
            .filter_map(|name| classes.get(name)),
    );

    let mut candidates: Vec<(usize, &Class, &Member)> = Vec::new();
    for (position, owner) in owners
        .iter()
        .enumerate()
        .filter(|(_, it)| classes.can_name_class(it))
    {
        let makes = |member: &&Member| match member.erased.result.class_name() {
            Some(result) => family.iter().any(|class| class.name == *result),
            None => member.is_constructor() && position < family.len(),
        };
        let mut own: Vec<_> = owner.members.iter().filter(makes).collect();
        // A class's own instance methods need an instance first, and are found as its modifiers.
        own.retain(|member| !(member.needs_receiver() && position < family.len()));
        // A build's checks may forbid such a constant, and the JDK has a better way to each.
        own.retain(|member| {
            !(owner.platform && member.is_field() && member.access.is_deprecated())
        });
        own.sort_by_key(|member| awkwardness(member));
        // Interleaved, so that one class with many overloads does not crowd out the others.
        let spacing = if position == 0 { 1 } else { 4 };
        let ranked = own.into_iter().enumerate();
        candidates.extend(ranked.map(|(rank, member)| {
            (
                spacing * rank + awkwardness(member) + position / 2,
                &**owner,
                member,
            )
        }));
    }
    candidates.sort_by_key(|(rank, ..)| *rank);
    let mut remaining = breadth + 2;
    for (_, owner, member) in candidates {
        let is_constant = member.is_field() && owner.access.is_enum() && owner.name == class.name;
        if (remaining > 0 || is_constant) && !owner.is_enum_lookup(member) {
            let added = members::add_declared(
                builder,
                owner,
                member,
                Some(wanted),
                DEFAULT_TYPES[0],
                Role::Maker,
                depth,
            );
            remaining -= usize::from(added.is_some() && !is_constant);
        }
    }
}

/// Adds the library's counterpart of a reader: a class that writes to a stream or a `Writer`.
pub(super) fn add_writers(builder: &mut Builder) {
    let Program {
        subject,
        classes,
        index,
        ..
    } = builder.program;
    let sinks = [
        "java.io.OutputStream",
        "java.io.Writer",
        "java.lang.Appendable",
    ];
    let sources = ["java.io.InputStream", "java.io.Reader"];
    let takes = |member: &Member, any: &[&str]| {
        member
            .erased
            .parameters
            .first()
            .is_some_and(|first| any.iter().any(|name| first.is(name)))
    };
    let Some(reader) = classes.get(&subject.name) else {
        return;
    };
    if !reader.members.iter().any(|member| takes(member, &sources)) {
        return;
    }
    let common = |name: &str| {
        name.bytes()
            .zip(reader.name.bytes())
            .take_while(|(a, b)| a == b)
            .count()
    };
    let mut neighbours = index.in_package(reader.package());
    neighbours.retain(|name| common(name) >= reader.package().len() + 3 && !subject.contains(name));
    neighbours.sort_by_key(|name| std::cmp::Reverse(common(name)));
    for class in neighbours
        .into_iter()
        .take(12)
        .filter_map(|name| classes.get(name))
    {
        let constructors = class
            .members
            .iter()
            .filter(|it| it.is_constructor() && takes(it, &sinks));
        let Some(simplest) = constructors.min_by_key(|it| awkwardness(it)) else {
            continue;
        };
        if let Some(id) = members::add_declared(
            builder,
            &class,
            simplest,
            None,
            DEFAULT_TYPES[0],
            Role::Maker,
            0,
        ) {
            builder.catalog.writers.push(id);
            builder.queue(
                Task::AddMethods(builder.catalog[id].result, Role::Modifier),
                0,
            );
            return;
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
fn awkwardness(member: &Member) -> usize {
    let cost = |ty: &Type| match ty {
        Type::Primitive(_) => 1,
        Type::Array(element) if **element == Type::Primitive(Primitive::Byte) => 1,
        _ if ty.is(STRING) => 1,
        _ => 3,
    };
    3 * usize::from(member.needs_receiver())
        + member.erased.parameters.iter().map(cost).sum::<usize>()
}
