//! Reads what the Javadoc of a class, and of those that it inherits from, tells its callers.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::text::{Encoding, find_source};
use crate::source::syntax::{Node, SourceFile};

const MAX_FILES: usize = 24;
const MAX_NESTING: usize = 8;

/// The comments of some source files. A method's overloads count as one.
#[derive(Debug, Default)]
pub(crate) struct Javadoc {
    /// By a class's binary name and a method's name, which is empty for the class's own comment.
    comments: BTreeMap<(String, String), String>,
}

impl Javadoc {
    /// It is empty if no root has the class's source.
    pub fn read(roots: &[PathBuf], class: &str, encoding: Encoding) -> Self {
        Self::from_sources(class, |name| find_source(roots, name, encoding))
    }

    pub fn from_sources(class: &str, source_of: impl Fn(&str) -> Option<String>) -> Self {
        let mut javadoc = Self::default();
        let mut waiting = vec![class.split('$').next().unwrap_or(class).to_owned()];
        let (mut tried, mut files) = (BTreeSet::new(), 0);
        while let Some(name) = waiting.pop().filter(|_| files < MAX_FILES) {
            let source = tried.insert(name.clone()).then(|| source_of(&name));
            let Some(file) = source.flatten().and_then(|it| SourceFile::parse(&it)) else {
                continue;
            };
            files += 1;
            let package = &name[..name.rfind('.').map_or(0, |dot| dot + 1)];
            let mut parents = Vec::new();
            for node in file.root().children() {
                javadoc.add_class(package, node, &mut parents, 0);
            }
            for parent in parents {
                waiting.extend(meanings(parent, package, file.root()));
            }
        }
        javadoc
    }

    fn add_class<'s>(
        &mut self,
        prefix: &str,
        node: Node<'s>,
        parents: &mut Vec<&'s str>,
        depth: usize,
    ) {
        let Some(body) = node.field("body").filter(|_| depth < MAX_NESTING) else {
            return;
        };
        let class = format!("{prefix}{}", node.name());
        self.add(&class, "", node);
        let clauses = ["superclass", "super_interfaces", "extends_interfaces"];
        let named = clauses.iter().filter_map(|it| node.child(it));
        let named = named.flat_map(Node::descendants);
        parents.extend(
            named
                .filter(|it| it.kind() == "type_identifier")
                .map(Node::text),
        );
        let body = body.child("enum_body_declarations").unwrap_or(body);
        for member in body.children() {
            match member.kind() {
                "method_declaration" => self.add(&class, member.name(), member),
                kind if kind.ends_with("constructor_declaration") => {
                    self.add(&class, "<init>", member);
                }
                _ => self.add_class(&format!("{class}$"), member, parents, depth + 1),
            }
        }
    }

    fn add(&mut self, class: &str, method: &str, declaration: Node) {
        if let Some(comment) = declaration
            .comment()
            .filter(|it| it.text().starts_with("/**"))
        {
            let words = comment.text().split_whitespace().filter(|&it| it != "*");
            let text = self
                .comments
                .entry((class.into(), method.into()))
                .or_default();
            text.extend(words.flat_map(|word| [word, " "]));
        }
    }

    /// The comments of the methods with this name, or of the classes if it is empty.
    pub fn about<'a>(&'a self, method: &'a str) -> impl Iterator<Item = &'a str> {
        let named = self.comments.iter().filter(move |it| it.0.1 == method);
        named.map(|it| it.1.as_str())
    }

    /// By `class#method`: the simple names of the exceptions that its comment mentions.
    pub fn exceptions(&self) -> BTreeMap<String, BTreeSet<String>> {
        let mut found: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for ((class, method), text) in self.comments.iter().filter(|it| !it.0.1.is_empty()) {
            let words = text.split(|it: char| !it.is_alphanumeric());
            for name in words.filter(|it| it.ends_with("Exception")) {
                let own = found.entry(format!("{class}#{method}")).or_default();
                own.insert(name.to_owned());
            }
        }
        found
    }
}

/// The classes that a simple name may stand for in a file.
fn meanings(name: &str, package: &str, file: Node) -> Vec<String> {
    let mut candidates = vec![format!("{package}{name}")];
    let children = file.children().into_iter();
    for import in children.filter(|it| it.kind() == "import_declaration") {
        let path = import.dotted_name();
        if import.child("asterisk").is_some() {
            candidates.push(format!("{path}.{name}"));
        } else if path.ends_with(&format!(".{name}")) {
            return vec![path];
        }
    }
    candidates
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exceptions_come_from_the_class_its_nested_classes_and_its_supertypes() {
        let source_of = |name: &str| {
            Some(String::from(match name {
                "shop.Cart" => {
                    "package shop; import base.Bag;
                     /** Never throws NullPointerException. */
                     class Cart implements Bag<String> {
                       /** @throws ArithmeticException if empty */ @Deprecated Cart() {}
                       // IllegalStateException
                       public String take() { return null; }
                       enum Kind { A; /** Or an {@link java.io.IOException}. */ void load() {} }
                     }"
                }
                "base.Bag" => {
                    "package base; interface Bag<T> extends Bag<T> {
                       /** @exception NoSuchElementException if empty */ T take();
                     }"
                }
                _ => return None,
            }))
        };

        let found = Javadoc::from_sources("shop.Cart$Kind", source_of).exceptions();

        let found: Vec<_> = found
            .iter()
            .map(|it| format!("{} {:?}", it.0, it.1))
            .collect();
        assert_eq!(
            found,
            [
                r#"base.Bag#take {"NoSuchElementException"}"#,
                r#"shop.Cart#<init> {"ArithmeticException"}"#,
                r#"shop.Cart$Kind#load {"IOException"}"#,
            ]
        );
    }
}
