//! What some files declare: their imports, classes and members.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::source::MAX_NESTING;
use crate::source::syntax::{Node, SourceFile, last_part};

pub(crate) type ClassId = usize;

const TEST_ANNOTATIONS: [&str; 3] = ["Test", "ParameterizedTest", "RepeatedTest"];
const CLASS_KINDS: [&str; 4] = [
    "class_declaration",
    "interface_declaration",
    "enum_declaration",
    "record_declaration",
];

#[derive(Default)]
pub(crate) struct Outline<'s> {
    pub files: Vec<File>,
    pub classes: Vec<Declared<'s>>,
    /// By the node that declares it.
    pub(super) by_node: FxHashMap<usize, ClassId>,
    by_name: FxHashMap<&'s str, Vec<ClassId>>,
}

#[derive(Default)]
pub(crate) struct File {
    pub package: String,
    pub imports: Vec<Import>,
}

pub(crate) struct Import {
    /// Without the `.*` of a wildcard.
    pub path: String,
    pub is_static: bool,
    pub is_wildcard: bool,
}

/// A class, an anonymous one, or a whole file, which holds whatever stands outside any class.
pub(crate) struct Declared<'s> {
    pub name: &'s str,
    pub file: usize,
    pub node: Node<'s>,
    pub outer: Option<ClassId>,
    /// The types that it extends and implements, its superclass first.
    pub parents: Vec<Node<'s>>,
    pub members: Vec<Node<'s>>,
    /// By name: the declaration, and its declarator.
    pub fields: FxHashMap<&'s str, (Node<'s>, Node<'s>)>,
    /// Itself, then the declared classes that it inherits from.
    lineage: Vec<ClassId>,
}

impl<'s> Outline<'s> {
    pub fn new(files: impl IntoIterator<Item = &'s SourceFile>) -> Self {
        let mut outline = Self::default();
        for file in files {
            outline.files.push(File::default());
            outline.visit(file.root(), None, 0);
        }
        for class in 0..outline.classes.len() {
            outline.classes[class].lineage = outline.trace_lineage(class);
        }
        outline
    }

    fn visit(&mut self, node: Node<'s>, mut outer: Option<ClassId>, depth: usize) {
        let file = self.files.len() - 1;
        let body = match node.kind() {
            _ if depth > MAX_NESTING => return,
            _ if outer.is_none() => Some(node),
            "package_declaration" => return self.files[file].package = node.dotted_name(),
            "import_declaration" => {
                return self.files[file].imports.push(Import {
                    path: node.dotted_name(),
                    is_static: node.has_token("static"),
                    is_wildcard: node.child("asterisk").is_some(),
                });
            }
            "object_creation_expression" => node.child("class_body"),
            kind => node.field("body").filter(|_| CLASS_KINDS.contains(&kind)),
        };
        if let Some(body) = body {
            let id = self.classes.len();
            self.by_node.insert(node.id(), id);
            self.by_name.entry(node.name()).or_default().push(id);
            self.classes.push(Declared {
                name: node.name(),
                parents: parents(node),
                fields: fields(&members(body)),
                members: members(body),
                lineage: Vec::new(),
                file,
                node,
                outer,
            });
            outer = Some(id);
        }
        for child in node.children() {
            self.visit(child, outer, depth + 1);
        }
    }

    /// A class, then those around it.
    pub fn enclosing(&self, class: ClassId) -> impl Iterator<Item = ClassId> + Clone {
        std::iter::successors(Some(class), |&it| self.classes[it].outer)
    }

    /// The declared class that a name means inside another.
    pub fn find(&self, dotted: &str, within: ClassId) -> Option<ClassId> {
        let named = self
            .by_name
            .get(last_part(dotted))
            .filter(|_| !dotted.is_empty())?;
        let own = self.classes[within].file;
        let (file, first) = (&self.files[own], dotted.split('.').next()?);
        let imported = file
            .imports
            .iter()
            .find(|it| !it.is_wildcard && last_part(&it.path) == first);
        let is_meant = |&&class: &&ClassId| {
            let full = self.qualified(class);
            let prefix = full
                .strip_suffix(dotted)
                .filter(|it| it.is_empty() || it.ends_with('.'));
            let Some(prefix) = prefix.map(|it| it.trim_end_matches('.')) else {
                return false;
            };
            match imported {
                Some(import) => import.path == format!("{prefix}.{first}"),
                None => {
                    self.classes[class].file == own
                        || prefix.is_empty()
                        || prefix == file.package
                        || file
                            .imports
                            .iter()
                            .any(|it| it.is_wildcard && it.path == prefix)
                }
            }
        };
        let meant = named.iter().filter(is_meant).copied();
        meant.min_by_key(|&it| self.classes[it].file != own)
    }

    pub fn qualified(&self, class: ClassId) -> String {
        let mut parts: Vec<_> = self
            .enclosing(class)
            .map(|it| self.classes[it].name)
            .collect();
        parts.push(&self.files[self.classes[class].file].package);
        parts.retain(|it| !it.is_empty());
        parts.reverse();
        parts.join(".")
    }

    pub fn lineage(&self, class: ClassId) -> &[ClassId] {
        &self.classes[class].lineage
    }

    fn trace_lineage(&self, class: ClassId) -> Vec<ClassId> {
        let mut found = vec![class];
        let mut next = 0;
        while let Some(&current) = found.get(next).filter(|_| next < MAX_NESTING) {
            next += 1;
            for parent in &self.classes[current].parents {
                let parent = self.find(&type_name(*parent), current);
                found.extend(parent.filter(|it| !found.contains(it)));
            }
        }
        found
    }

    /// The methods of a class that are not overridden, each with the class that declares it.
    pub fn methods(&self, class: ClassId) -> Vec<(ClassId, Node<'s>)> {
        self.methods_where(class, |_| true)
    }

    pub fn named_methods(&self, class: ClassId, name: &str) -> Vec<(ClassId, Node<'s>)> {
        self.methods_where(class, |it| it == name)
    }

    fn methods_where(
        &self,
        class: ClassId,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Vec<(ClassId, Node<'s>)> {
        let all = self.lineage(class).iter().flat_map(|&owner| {
            self.classes[owner]
                .members
                .iter()
                .map(move |&it| (owner, it))
        });
        let types = |method: Node<'s>| {
            method
                .list("parameters")
                .into_iter()
                .map(|it| it.field("type").unwrap_or(it).text())
                .collect::<Vec<_>>()
        };
        let mut seen = FxHashSet::default();
        all.filter(|(_, member)| {
            member.kind() == "method_declaration"
                && is_wanted(member.name())
                && seen.insert((member.name(), types(*member)))
        })
        .collect()
    }
}

pub(crate) fn is_test(method: Node) -> bool {
    method.kind() == "method_declaration"
        && (method.annotation(&TEST_ANNOTATIONS).is_some()
            || crate::source::testng::is_test_by_class(method)
            || (method.name().starts_with("test")
                && method.list("parameters").is_empty()
                && method.field("type").is_some_and(|it| it.text() == "void")
                && !method.has_modifier("private")))
}

/// A type's dotted name, without its arguments.
pub(crate) fn type_name(node: Node) -> String {
    let mut depth = 0;
    let is_outside = |&letter: &char| {
        depth += i32::from(letter == '<') - i32::from(letter == '>');
        depth == 0 && letter != '>' && !letter.is_whitespace()
    };
    node.text().chars().filter(is_outside).collect()
}

/// The names of the parameters of a lambda or a method.
pub(super) fn parameter_names(node: Node<'_>) -> Vec<&str> {
    match node.field("parameters") {
        Some(only) if only.kind() == "identifier" => vec![only.text()],
        _ => node
            .list("parameters")
            .into_iter()
            .map(|it| it.child("variable_declarator").unwrap_or(it))
            .map(|it| it.field("name").unwrap_or(it).text())
            .collect(),
    }
}

fn parents(node: Node) -> Vec<Node> {
    let interfaces = node
        .field("interfaces")
        .or(node.child("extends_interfaces"));
    let lists = interfaces.and_then(Node::first).map(Node::children);
    let created = node.field("type").into_iter();
    created
        .chain(node.list("superclass"))
        .chain(lists.unwrap_or_default())
        .collect()
}

/// What the parser could not place may still be a member.
fn members(body: Node) -> Vec<Node> {
    let flattened = body
        .children()
        .into_iter()
        .flat_map(|child| match child.kind() {
            "ERROR" | "enum_body_declarations" => child.children(),
            _ => vec![child],
        });
    flattened.collect()
}

/// Outside any class, a field looks like a local variable.
fn fields<'s>(members: &[Node<'s>]) -> FxHashMap<&'s str, (Node<'s>, Node<'s>)> {
    let declarators = members.iter().flat_map(|&member| {
        member
            .fields("declarator")
            .into_iter()
            .map(move |it| (it.name(), (member, it)))
    });
    declarators.collect()
}
