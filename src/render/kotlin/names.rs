//! Kotlin's keywords and default imports, and the names that a test's variables must avoid.

use crate::render::usage::Usage;
use crate::subject::kotlin::Form;

const KEYWORDS: [&str; 28] = [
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

pub(super) fn is_imported_by_default(package: &str, name: &str) -> bool {
    package == "java.lang"
        || DEFAULT_PACKAGES.contains(&package)
        || (package == "java.util" && ALIASED.contains(&name))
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

/// Besides the keywords: the names of stubs' parameters and properties, which keep the names that they
/// were declared with, and of the properties that are written with no receiver.
pub(super) fn reserved(usage: &Usage) -> Vec<String> {
    let mut names = Vec::from_iter(KEYWORDS.into_iter().chain(["it", "kotlin"]));
    for operation in usage
        .scenario
        .test
        .operations()
        .map(|id| &usage.catalog[id])
    {
        for method in operation.scripted_methods.iter().flat_map(|it| &it.kotlin) {
            names.extend(method.inputs.iter().map(|it| it.name.as_str()));
            names.extend((method.form == Form::Getter).then_some(method.name.as_str()));
        }
        if let Some(call) = &operation.kotlin
            && (call.package.is_some() || call.is_block)
            && call.form != Form::Function
            && !call.is_extension
        {
            names.push(&call.name);
        }
    }
    names.into_iter().map(String::from).collect()
}

#[cfg(test)]
mod tests {
    use crate::render::kotlin::PRINTER;

    #[test]
    fn keywords_and_odd_names_go_in_backticks() {
        assert_eq!(
            PRINTER.path("in.acme.two words.größe"),
            "`in`.acme.`two words`.größe"
        );
        assert_eq!(PRINTER.path("_.1st.a$b"), "`_`.`1st`.`a$b`");
    }
}
