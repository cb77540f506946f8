//! Java types, with their generic arguments.

use std::fmt;
use std::sync::Arc;

/// A binary name, such as `java.util.Map$Entry`, or the name of a type variable.
pub(crate) type Name = Arc<str>;

pub(crate) const OBJECT: &str = "java.lang.Object";
pub(crate) const STRING: &str = "java.lang.String";

/// In the order of their tags on the wire.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Primitive {
    Boolean,
    Byte,
    Char,
    Short,
    Int,
    Long,
    Float,
    Double,
}

impl Primitive {
    pub const ALL: [Self; 8] = [
        Self::Boolean,
        Self::Byte,
        Self::Char,
        Self::Short,
        Self::Int,
        Self::Long,
        Self::Float,
        Self::Double,
    ];

    pub fn keyword(self) -> &'static str {
        [
            "boolean", "byte", "char", "short", "int", "long", "float", "double",
        ][self as usize]
    }

    pub fn code(self) -> char {
        b"ZBCSIJFD"[self as usize].into()
    }

    pub fn box_name(self) -> &'static str {
        [
            "java.lang.Boolean",
            "java.lang.Byte",
            "java.lang.Character",
            "java.lang.Short",
            "java.lang.Integer",
            "java.lang.Long",
            "java.lang.Float",
            "java.lang.Double",
        ][self as usize]
    }

    pub fn is_float(self) -> bool {
        self >= Self::Float
    }

    /// Narrows as a Java cast would.
    pub fn wrap(self, value: i64) -> i64 {
        match self {
            Self::Boolean => value & 1,
            Self::Byte => (value as i8).into(),
            Self::Char => (value as u16).into(),
            Self::Short => (value as i16).into(),
            Self::Int => (value as i32).into(),
            _ => value,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    Void,
    Primitive(Primitive),
    /// The arguments of an inner class follow those of its outer classes. A raw type has none.
    Class(Name, Vec<Type>),
    Array(Box<Type>),
    Variable(Name),
    /// `? extends T`. A plain `?` extends `Object`.
    Extends(Box<Type>),
    Super(Box<Type>),
}

/// The values of type variables. A later entry shadows an earlier one.
pub(crate) type Bindings = Vec<(Name, Type)>;

pub(crate) fn bound<'a>(bindings: &'a Bindings, name: &str) -> Option<&'a Type> {
    let found = bindings
        .iter()
        .rev()
        .find(|(variable, _)| &**variable == name);
    found.map(|(_, value)| value)
}

impl Type {
    pub fn named(name: &str) -> Self {
        Self::Class(name.into(), Vec::new())
    }

    pub fn wildcard() -> Self {
        Self::Extends(Box::new(Self::named(OBJECT)))
    }

    pub fn array(self) -> Self {
        Self::Array(Box::new(self))
    }

    pub fn class_name(&self) -> Option<&Name> {
        match self {
            Self::Class(name, _) => Some(name),
            _ => None,
        }
    }

    pub fn is(&self, class: &str) -> bool {
        self.class_name().is_some_and(|name| &**name == class)
    }

    pub fn arguments(&self) -> &[Type] {
        match self {
            Self::Class(_, arguments) => arguments,
            _ => &[],
        }
    }

    /// Whether it is no class, or one that comes with the language.
    pub fn is_standard(&self) -> bool {
        self.class_name()
            .is_none_or(|it| it.starts_with("java.") || it.starts_with("builtins."))
    }

    /// Whether it is one of the JDK's collections or maps.
    pub fn is_container(&self) -> bool {
        let kinds = ["Collection", "List", "Set", "Queue", "Deque", "Map"];
        self.class_name().is_some_and(|name| {
            name.starts_with("java.util.")
                && !name.ends_with("BitSet")
                && kinds.iter().any(|it| name.ends_with(it))
        })
    }

    pub fn is_array(&self) -> bool {
        matches!(self, Self::Array(_))
    }

    pub fn is_wildcard(&self) -> bool {
        matches!(self, Self::Extends(_) | Self::Super(_))
    }

    pub fn is_reference(&self) -> bool {
        !matches!(self, Self::Void | Self::Primitive(_))
    }

    pub fn boxed(&self) -> Self {
        match self {
            Self::Primitive(primitive) => Self::named(primitive.box_name()),
            other => other.clone(),
        }
    }

    /// The primitive that this type is, or boxes.
    pub fn unboxed(&self) -> Option<Primitive> {
        match self {
            Self::Primitive(primitive) => Some(*primitive),
            _ => Primitive::ALL
                .into_iter()
                .find(|primitive| self.is(primitive.box_name())),
        }
    }

    /// A wildcard's bound, or the type itself.
    pub fn without_wildcard(&self) -> &Self {
        match self {
            Self::Extends(limit) | Self::Super(limit) => limit,
            other => other,
        }
    }

    pub fn erased(&self) -> Self {
        match self {
            Self::Class(name, _) => Self::Class(name.clone(), Vec::new()),
            Self::Array(element) => element.erased().array(),
            Self::Extends(limit) => limit.erased(),
            Self::Variable(_) | Self::Super(_) => Self::named(OBJECT),
            other => other.clone(),
        }
    }

    /// Whether this type, or any within it, passes a test.
    pub fn any(&self, test: &impl Fn(&Type) -> bool) -> bool {
        test(self)
            || match self {
                Self::Class(_, arguments) => arguments.iter().any(|argument| argument.any(test)),
                Self::Array(inner) | Self::Extends(inner) | Self::Super(inner) => inner.any(test),
                _ => false,
            }
    }

    pub fn has_variables(&self) -> bool {
        self.any(&|part| matches!(part, Self::Variable(_)))
    }

    pub fn nesting(&self) -> usize {
        match self {
            Self::Class(_, arguments) => 1 + arguments.iter().map(Self::nesting).max().unwrap_or(0),
            Self::Array(element) => 1 + element.nesting(),
            Self::Extends(limit) | Self::Super(limit) => limit.nesting(),
            _ => 1,
        }
    }

    /// Whether the type mentions a variable that is bound to a wildcard, and so has no name.
    pub fn captures(&self, bindings: &Bindings) -> bool {
        self.any(&|part| {
            matches!(part, Self::Variable(name) if bound(bindings, name).is_some_and(Self::is_wildcard))
        })
    }

    /// Replaces variables. Where one is bound to a wildcard, the result is the nearest supertype
    /// that can be written down.
    pub fn substitute(&self, bindings: &Bindings) -> Self {
        match self {
            Self::Variable(name) => match bound(bindings, name) {
                Some(Self::Extends(limit)) => (**limit).clone(),
                Some(Self::Super(_)) => Self::named(OBJECT),
                Some(value) => value.clone(),
                None => self.clone(),
            },
            Self::Class(name, arguments) => {
                let arguments = arguments
                    .iter()
                    .map(|argument| argument.substitute_argument(bindings));
                Self::Class(name.clone(), arguments.collect())
            }
            Self::Array(element) => element.substitute(bindings).array(),
            Self::Extends(limit) => Self::Extends(Box::new(limit.substitute(bindings))),
            Self::Super(limit) if limit.captures(bindings) => Self::wildcard(),
            Self::Super(limit) => Self::Super(Box::new(limit.substitute(bindings))),
            _ => self.clone(),
        }
    }

    fn substitute_argument(&self, bindings: &Bindings) -> Self {
        match self {
            Self::Variable(name) => bound(bindings, name).unwrap_or(self).clone(),
            _ if !self.is_wildcard() && self.captures(bindings) => {
                Self::Extends(Box::new(self.substitute(bindings)))
            }
            _ => self.substitute(bindings),
        }
    }

    pub fn descriptor(&self) -> String {
        match self {
            Self::Void => "V".into(),
            Self::Primitive(primitive) => primitive.code().into(),
            Self::Class(name, _) => format!("L{};", name.replace('.', "/")),
            Self::Array(element) => format!("[{}", element.descriptor()),
            other => other.erased().descriptor(),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Void => write!(out, "void"),
            Self::Primitive(primitive) => write!(out, "{}", primitive.keyword()),
            Self::Class(name, arguments) if arguments.is_empty() => write!(out, "{name}"),
            Self::Class(name, arguments) => {
                let arguments: Vec<_> = arguments.iter().map(Self::to_string).collect();
                write!(out, "{name}<{}>", arguments.join(", "))
            }
            Self::Array(element) => write!(out, "{element}[]"),
            Self::Variable(name) => write!(out, "{name}"),
            Self::Extends(limit) if limit.is(OBJECT) => write!(out, "?"),
            Self::Extends(limit) => write!(out, "? extends {limit}"),
            Self::Super(limit) => write!(out, "? super {limit}"),
        }
    }
}
