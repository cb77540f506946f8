//! Classes and types as a test's source names them. The renderer chooses the imports later.

use std::fmt;
use std::sync::Arc;

use super::types::Primitive;

/// A class's name in source: its package, and the path to it from its top-level class.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct ClassName {
    package: Arc<str>,
    path: Arc<str>,
}

impl ClassName {
    /// `path` has a dot before each nested class, as `Map.Entry` has.
    pub fn new(package: &str, path: &str) -> Self {
        Self {
            package: package.into(),
            path: path.into(),
        }
    }

    /// A class that no other encloses, from its qualified name.
    pub fn top_level(qualified: &str) -> Self {
        let (package, name) = qualified.rsplit_once('.').unwrap_or(("", qualified));
        Self::new(package, name)
    }

    /// A class that is declared inside this one.
    pub fn member(&self, name: &str) -> Self {
        Self::new(&self.package, &format!("{}.{name}", self.path))
    }

    /// Empty for the default package.
    pub fn package(&self) -> &str {
        &self.package
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    pub fn simple_name(&self) -> &str {
        self.path.rsplit('.').next().unwrap_or_default()
    }

    /// The top-level class that this one is, or is nested in.
    pub fn outermost(&self) -> Self {
        Self::new(
            &self.package,
            self.path.split('.').next().unwrap_or_default(),
        )
    }

    /// The names that follow the top-level class's.
    pub fn nested(&self) -> impl Iterator<Item = &str> {
        self.path.split('.').skip(1)
    }
}

impl fmt::Display for ClassName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.package() {
            "" => write!(out, "{}", self.path),
            package => write!(out, "{package}.{}", self.path),
        }
    }
}

/// A type that a test can write down in Java.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum SourceType {
    Void,
    Primitive(Primitive),
    Class {
        name: ClassName,
        /// The enclosing type, only where it has type arguments, as in `Outer<String>.Inner`.
        outer: Option<Box<SourceType>>,
        arguments: Vec<SourceType>,
    },
    Array(Box<SourceType>),
    /// A plain `?`.
    Wildcard,
    Extends(Box<SourceType>),
    Super(Box<SourceType>),
}

impl SourceType {
    /// Java source, with each class named as `name_of` says.
    pub fn to_java(&self, name_of: &dyn Fn(&ClassName) -> String) -> String {
        match self {
            Self::Void => "void".into(),
            Self::Primitive(primitive) => primitive.keyword().into(),
            Self::Class {
                name,
                outer,
                arguments,
            } => {
                let class = match outer {
                    Some(outer) => format!("{}.{}", outer.to_java(name_of), name.simple_name()),
                    None => name_of(name),
                };
                if arguments.is_empty() {
                    return class;
                }
                let arguments: Vec<_> = arguments.iter().map(|it| it.to_java(name_of)).collect();
                format!("{class}<{}>", arguments.join(", "))
            }
            Self::Array(element) => element.to_java(name_of) + "[]",
            Self::Wildcard => "?".into(),
            Self::Extends(bound) => format!("? extends {}", bound.to_java(name_of)),
            Self::Super(bound) => format!("? super {}", bound.to_java(name_of)),
        }
    }

    pub fn class_name(&self) -> Option<&ClassName> {
        match self {
            Self::Class { name, .. } => Some(name),
            _ => None,
        }
    }

    pub fn arguments(&self) -> &[SourceType] {
        match self {
            Self::Class { arguments, .. } => arguments,
            _ => &[],
        }
    }
}

impl From<ClassName> for SourceType {
    fn from(name: ClassName) -> Self {
        Self::Class {
            name,
            outer: None,
            arguments: Vec::new(),
        }
    }
}

/// Java source, with every class qualified.
impl fmt::Display for SourceType {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.to_java(&ClassName::to_string))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_nested_class_knows_the_top_level_class_to_import() {
        let entry = ClassName::top_level("java.util.Map").member("Entry");

        assert_eq!(entry.to_string(), "java.util.Map.Entry");
        assert_eq!(entry.outermost(), ClassName::new("java.util", "Map"));
        assert_eq!(Vec::from_iter(entry.nested()), [entry.simple_name()]);
    }

    #[test]
    fn a_class_in_the_default_package_has_no_leading_dot() {
        assert_eq!(ClassName::top_level("Main").to_string(), "Main");
    }
}
