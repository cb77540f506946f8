//! The members of Java's classes, as Kotlin sees them.

use super::types::is_mapped;
use crate::java::types::{OBJECT, Type};
use crate::subject::class::{Class, Member};
use crate::subject::classes::Classes;
use crate::subject::kotlin::{Declaration, DeclaredParameter, Form};

const COLLECTION: &str = "java.util.Collection";
const MAP: &str = "java.util.Map";
const NUMBER: &str = "java.lang.Number";

/// Methods that have another name in Kotlin, in a class and all below it.
const RENAMED: [(&str, &str, &str, Form); 15] = [
    (COLLECTION, "size", "size", Form::Getter),
    (MAP, "size", "size", Form::Getter),
    (MAP, "keySet", "keys", Form::Getter),
    (MAP, "values", "values", Form::Getter),
    (MAP, "entrySet", "entries", Form::Getter),
    ("java.lang.CharSequence", "length", "length", Form::Getter),
    ("java.lang.CharSequence", "charAt", "get", Form::Function),
    ("java.lang.Enum", "name", "name", Form::Getter),
    ("java.lang.Enum", "ordinal", "ordinal", Form::Getter),
    (NUMBER, "byteValue", "toByte", Form::Function),
    (NUMBER, "shortValue", "toShort", Form::Function),
    (NUMBER, "intValue", "toInt", Form::Function),
    (NUMBER, "longValue", "toLong", Form::Function),
    (NUMBER, "floatValue", "toFloat", Form::Function),
    (NUMBER, "doubleValue", "toDouble", Form::Function),
];

/// What else the types that Kotlin maps have, read-only or not.
const KEPT: [&str; 23] = [
    "equals",
    "hashCode",
    "toString",
    "compareTo",
    "subSequence",
    "getMessage",
    "getCause",
    "iterator",
    "hasNext",
    "next",
    "hasPrevious",
    "previous",
    "isEmpty",
    "contains",
    "get",
    "indexOf",
    "lastIndexOf",
    "listIterator",
    "subList",
    "containsKey",
    "containsValue",
    "getKey",
    "getValue",
];

/// None if Kotlin hides the member. A parameter counts as not nullable, since annotations may say so.
pub(super) fn declaration(
    classes: &Classes,
    class: &Class,
    member: &Member,
) -> Option<Declaration> {
    let name = member.name.as_str();
    let is_below = |ancestor: &str| classes.is_subclass(&class.name, ancestor);
    let count = member.erased.parameters.len();
    let mut declaration = Declaration {
        name: name.to_owned(),
        is_operator: name == "get" || name == "charAt",
        is_deprecated: member.access.is_deprecated() || class.access.is_deprecated(),
        parameters: vec![DeclaredParameter::default(); count],
        ..Declaration::default()
    };
    let is_method = member.needs_receiver() && !member.is_field();
    let renamed = RENAMED.iter().find(|entry| {
        is_method && entry.1 == name && count == usize::from(name == "charAt") && is_below(entry.0)
    });
    if let Some(&(.., name, form)) = renamed {
        (declaration.name, declaration.form) = (name.into(), form);
    } else if is_mapped(&class.name) && !(is_method && KEPT.contains(&name)) {
        return None;
    } else if member.is_constructor() {
        declaration.form = Form::Constructor;
    } else if member.is_field() {
        declaration.form = Form::Getter;
    } else if member.descriptor.starts_with("(I)") && name == "remove" && is_below("java.util.List")
    {
        declaration.name = "removeAt".into();
    } else if is_method
        && class.platform
        && count == 0
        && member.erased.result != Type::Void
        && let Some(property) = property(name)
    {
        (declaration.name, declaration.form) = (property, Form::Getter);
    }
    if let Some(last) = declaration.parameters.last_mut() {
        last.is_vararg = member.access.is_varargs();
        last.qualifiers.is_nullable = name == "equals" && count == 1 && is_method;
    }
    declaration.result.is_nullable = match name {
        "getMessage" | "getCause" => is_below("java.lang.Throwable"),
        "get" | "put" | "remove" => is_below(MAP) && member.erased.result.is_reference(),
        _ => false,
    };
    Some(declaration)
}

/// A stub overrides a method under its own name, unless Kotlin has a member in its place.
pub(super) fn overridden(classes: &Classes, class: &Class, member: &Member) -> Option<Declaration> {
    let is_renamed = RENAMED
        .iter()
        .any(|it| it.1 == member.name && classes.is_subclass(&class.name, it.0));
    let mut declaration = declaration(classes, class, member).filter(|_| !is_renamed)?;
    if !is_mapped(&class.name) {
        (declaration.name, declaration.form) = (member.name.clone(), Form::Function);
    }
    Some(declaration)
}

/// Where Java looks up any object in a collection, Kotlin takes only an element.
pub(super) fn looked_up(classes: &Classes, receiver: &Type, member: &Member) -> Option<Type> {
    let at = match member.name.as_str() {
        _ if !matches!(&member.generic.parameters[..], [only] if only.is(OBJECT)) => return None,
        "get" | "remove" | "contains" | "containsKey" | "indexOf" | "lastIndexOf" => 0,
        "containsValue" => 1,
        _ => return None,
    };
    let container = [COLLECTION, MAP]
        .iter()
        .find_map(|it| classes.as_supertype(receiver, it))?;
    Some(container.arguments().get(at)?.without_wildcard().clone())
}

/// The property that Kotlin makes of a getter, where its name is beyond doubt.
fn property(getter: &str) -> Option<String> {
    let is_capitalised = |word: &&str| {
        let mut letters = word.chars();
        letters.next().is_some_and(|it| it.is_ascii_uppercase())
            && letters.next().is_some_and(|it| it.is_ascii_lowercase())
    };
    match getter.strip_prefix("get").filter(is_capitalised) {
        Some(word) => Some(word[..1].to_lowercase() + &word[1..]),
        None => getter
            .strip_prefix("is")
            .filter(is_capitalised)
            .filter(|it| *it != "Empty")
            .map(|_| getter.to_owned()),
    }
}
