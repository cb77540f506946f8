//! The JVM's types as Kotlin has them: renamed, nullable or not, and read-only or mutable.

use crate::java::source::ClassName;
use crate::java::types::{OBJECT, Primitive, Type};
use crate::subject::classes::Classes;
use crate::subject::kotlin::Qualifiers;

const FUNCTION: &str = "kotlin.jvm.functions.Function";

/// The JDK's classes that Kotlin knows by another name, besides boxes and collections.
const RENAMED: [(&str, &str); 10] = [
    (OBJECT, "Any"),
    ("java.lang.String", "String"),
    ("java.lang.CharSequence", "CharSequence"),
    ("java.lang.Throwable", "Throwable"),
    ("java.lang.Cloneable", "Cloneable"),
    ("java.lang.Number", "Number"),
    ("java.lang.Comparable", "Comparable"),
    ("java.lang.Enum", "Enum"),
    ("java.lang.annotation.Annotation", "Annotation"),
    ("java.lang.Void", "Nothing"),
];

/// Each is two types in Kotlin, of which one is read-only.
const COLLECTIONS: [&str; 8] = [
    "java.lang.Iterable",
    "java.util.Iterator",
    "java.util.ListIterator",
    "java.util.Collection",
    "java.util.List",
    "java.util.Set",
    "java.util.Map",
    "java.util.Map$Entry",
];

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct KotlinType {
    /// None for a star.
    pub class: Option<ClassName>,
    /// The enclosing type, only where it has type arguments.
    pub outer: Option<Box<KotlinType>>,

    pub arguments: Vec<KotlinType>,
    pub is_nullable: bool,
    /// None unless it is one of the collections that are read-only or mutable.
    pub is_mutable: Option<bool>,
    pub is_function: bool,
    /// It is a function type whose first parameter is `this`.
    pub has_receiver: bool,
    pub projection: Projection,
}

/// The variance that a type has where it is an argument.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Projection {
    #[default]
    None,
    In,
    Out,
}

/// Whether Kotlin puts a type of its own, with other members, in the place of this class.
pub(super) fn is_mapped(class: &str) -> bool {
    RENAMED.iter().any(|it| it.0 == class)
        || COLLECTIONS.contains(&class)
        || Type::named(class).unboxed().is_some()
}

pub(super) fn is_function(class: &str) -> bool {
    class
        .strip_prefix(FUNCTION)
        .is_some_and(|arity| arity.parse::<u8>().is_ok())
}

/// Without qualifiers, a type is read-only and not nullable. None if a test cannot name it.
pub(in crate::catalog) fn kotlin_type(
    classes: &Classes,
    ty: &Type,
    qualifiers: Option<&Qualifiers>,
) -> Option<KotlinType> {
    let of_argument = |at: usize| qualifiers.and_then(|it| it.arguments.get(at));
    let mut converted = KotlinType {
        is_nullable: qualifiers.is_some_and(|it| it.is_nullable),
        has_receiver: qualifiers.is_some_and(|it| it.has_receiver),
        ..KotlinType::default()
    };
    let built_in = |name: &str| Some(ClassName::new("kotlin", name));
    match (ty, ty.unboxed()) {
        (_, Some(primitive)) => converted.class = built_in(&primitive_name(primitive)),
        (Type::Void, _) => converted.class = built_in("Unit"),
        (Type::Array(element), _) => match **element {
            Type::Primitive(primitive) => {
                converted.class = built_in(&(primitive_name(primitive) + "Array"))
            }
            _ => {
                converted.class = built_in("Array");
                converted
                    .arguments
                    .push(kotlin_type(classes, element, of_argument(0))?);
            }
        },
        (Type::Class(name, arguments), _) => {
            let class = classes.get(name).filter(|it| classes.can_name_class(it))?;
            if class.is_kotlin_file() {
                return None;
            }
            converted.is_function = is_function(name);
            converted.is_mutable = COLLECTIONS
                .contains(&&**name)
                .then(|| qualifiers.is_some_and(|it| it.is_mutable));
            let (inherited, own) =
                arguments.split_at(class.inherited_variables.min(arguments.len()));
            converted.class = match (
                RENAMED.iter().find(|it| it.0 == &**name),
                converted.is_mutable,
                &class.outer,
            ) {
                (Some((_, renamed)), ..) => built_in(renamed),
                (_, Some(is_mutable), _) => Some(collection_name(name, is_mutable)),
                (.., Some(outer)) if class.inherited_variables > 0 => {
                    let outer = kotlin_type(
                        classes,
                        &Type::Class(outer.clone(), inherited.to_vec()),
                        None,
                    )?;
                    converted.outer = Some(Box::new(outer));
                    classes.source_name(name)
                }
                _ => classes.source_name(name),
            };
            for at in 0..class.variables.len() - class.inherited_variables {
                let is_variant = match &class.kotlin {
                    Some(kotlin) => kotlin.variant.get(at) == Some(&true),
                    None if ty.is("java.util.Map") && at == 0 => false,
                    None => converted.is_mutable == Some(false) || ty.is("java.lang.Comparable"),
                };
                converted.arguments.push(argument(
                    classes,
                    own.get(at),
                    of_argument(at),
                    is_variant,
                )?);
            }
        }
        _ => return None,
    }
    Some(converted)
}

/// The JVM's signatures repeat a class's variance as wildcards, which Kotlin leaves unsaid.
fn argument(
    classes: &Classes,
    ty: Option<&Type>,
    qualifiers: Option<&Qualifiers>,
    is_variant: bool,
) -> Option<KotlinType> {
    let is_star =
        |it: &&Type| **it == Type::wildcard() && qualifiers.is_none_or(|it| it.is_nullable);
    let Some(ty) = ty.filter(|it| !is_star(it)) else {
        return Some(KotlinType::default());
    };
    let projection = match ty {
        Type::Extends(_) if !is_variant => Projection::Out,
        Type::Super(_) if !is_variant => Projection::In,
        _ => Projection::None,
    };
    Some(KotlinType {
        projection,
        ..kotlin_type(classes, ty.without_wildcard(), qualifiers)?
    })
}

fn primitive_name(primitive: Primitive) -> String {
    let (first, rest) = primitive.keyword().split_at(1);
    first.to_uppercase() + rest
}

fn collection_name(class: &str, is_mutable: bool) -> ClassName {
    let prefix = if is_mutable { "Mutable" } else { "" };
    let simple = class.rsplit('.').next().unwrap_or(class);
    let path: Vec<_> = simple
        .split('$')
        .map(|name| format!("{prefix}{name}"))
        .collect();
    ClassName::new("kotlin.collections", &path.join("."))
}

impl KotlinType {
    pub fn primitive_class(primitive: Primitive) -> ClassName {
        ClassName::new("kotlin", &primitive_name(primitive))
    }

    pub fn has_nullable_argument(&self) -> bool {
        self.arguments
            .iter()
            .any(|it| it.is_nullable || it.has_nullable_argument())
    }

    /// This type with the nullability and mutability that `wanted` has for the same arguments.
    pub fn fitted_to(&self, wanted: &Self) -> Self {
        let mut fitted = self.clone();
        if self.arguments.len() == wanted.arguments.len() {
            for (own, other) in fitted.arguments.iter_mut().zip(&wanted.arguments) {
                if own.class == other.class || own.is_read_only_form_of(other) {
                    *own = own.fitted_to(other);
                    own.class = other.class.clone();
                    own.outer = other.outer.clone();
                    own.is_nullable = other.is_nullable;
                }
            }
        }
        fitted
    }

    fn is_read_only_form_of(&self, other: &Self) -> bool {
        let read_only = |class: &ClassName| {
            ClassName::new(class.package(), &class.path().replace("Mutable", ""))
        };
        other.is_mutable == Some(true) && self.class == other.class.as_ref().map(read_only)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::java::signature;
    use crate::subject::sample;

    fn converted(signature: &str, qualifiers: serde_json::Value) -> KotlinType {
        let classes = Classes::new(&sample::describe, "shop");
        let qualifiers = serde_json::from_value(qualifiers).unwrap();
        kotlin_type(
            &classes,
            &signature::field(signature).unwrap(),
            Some(&qualifiers),
        )
        .unwrap()
    }

    /// The simple names of a type and its arguments, each after its projection.
    fn outline(ty: &KotlinType) -> String {
        let name = ty.class.as_ref().map_or("*", ClassName::simple_name);
        let projection = match ty.projection {
            Projection::None => "",
            Projection::In => "in ",
            Projection::Out => "out ",
        };
        let arguments = ty.arguments.iter().map(|it| format!(" {}", outline(it)));
        format!("{projection}{name}{}", String::from_iter(arguments))
    }

    #[test]
    fn the_jdks_types_get_kotlins_names() {
        let all = [
            "[I",
            "[Ljava/lang/Integer;",
            "Lshop/Rule<-Ljava/lang/Object;>;",
            "Lshop/Rule;",
            "Ljava/lang/Comparable<-Ljava/lang/String;>;",
        ];

        assert_eq!(
            all.map(|it| outline(&converted(it, json!({})))),
            [
                "IntArray",
                "Array Int",
                "Rule in Any",
                "Rule *",
                "Comparable String"
            ]
        );
    }

    #[test]
    fn a_new_value_takes_the_nullability_that_its_parameter_wants() {
        let rule = "Lshop/Rule<Ljava/lang/String;>;";
        let wanted = converted(
            rule,
            json!({"is_nullable": true, "arguments": [{"is_nullable": true}]}),
        );

        let fitted = converted(rule, json!({})).fitted_to(&wanted);

        assert!(fitted.arguments[0].is_nullable && !fitted.is_nullable);
    }
}
