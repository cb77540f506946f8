//! Names as Kotlin source must spell them.

use crate::subject::class::package_of;

pub(in crate::render) const KEYWORDS: [&str; 28] = [
    "as",
    "break",
    "class",
    "continue",
    "do",
    "else",
    "false",
    "for",
    "fun",
    "if",
    "in",
    "interface",
    "is",
    "null",
    "object",
    "package",
    "return",
    "super",
    "this",
    "throw",
    "true",
    "try",
    "typealias",
    "typeof",
    "val",
    "var",
    "when",
    "while",
];

const DEFAULT_PACKAGES: [&str; 9] = [
    "kotlin",
    "kotlin.annotation",
    "kotlin.collections",
    "kotlin.comparisons",
    "kotlin.io",
    "kotlin.jvm",
    "kotlin.ranges",
    "kotlin.sequences",
    "kotlin.text",
];

/// The classes of `java.util` that those packages have aliases for.
const ALIASED: [&str; 8] = [
    "ArrayList",
    "Comparator",
    "ConcurrentModificationException",
    "HashMap",
    "HashSet",
    "LinkedHashMap",
    "LinkedHashSet",
    "NoSuchElementException",
];

pub(in crate::render) fn is_imported_by_default(class: &str) -> bool {
    DEFAULT_PACKAGES.contains(&package_of(class))
        || class
            .strip_prefix("java.util.")
            .is_some_and(|it| ALIASED.contains(&it))
}

/// In backticks, if it is a keyword or no identifier.
pub(super) fn identifier(name: &str) -> String {
    let is_plain = name.starts_with(|it: char| !it.is_numeric())
        && name.chars().all(|it| it.is_alphanumeric() || it == '_')
        && name.contains(|it| it != '_')
        && !KEYWORDS.contains(&name);
    if is_plain {
        name.to_owned()
    } else {
        format!("`{name}`")
    }
}

/// Names with dots between them.
pub(in crate::render) fn path(names: &str) -> String {
    names
        .split('.')
        .map(identifier)
        .collect::<Vec<_>>()
        .join(".")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keywords_and_odd_names_go_in_backticks() {
        assert_eq!(
            path("in.acme.two words.größe"),
            "`in`.acme.`two words`.größe"
        );
        assert_eq!(path("_.1st.a$b"), "`_`.`1st`.`a$b`");
    }
}
