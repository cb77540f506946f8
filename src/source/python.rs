//! Reads Python with tree-sitter: its definitions, its imports and the names that it uses.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::{Range, RangeInclusive};

use tree_sitter::{Node, Parser, Tree};

pub(crate) struct Module<'s> {
    text: &'s str,
    tree: Tree,
}

/// One name that an import statement binds.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Import {
    pub module: String,
    /// None for `import module`.
    pub member: Option<String>,
    pub alias: Option<String>,
}

/// A statement at the top of a module.
pub(crate) struct Statement {
    /// With its decorators, and up to the start of the next line.
    pub range: Range<usize>,
    /// Where the function, the class or the variable that it defines is named.
    pub name: Option<Range<usize>>,
    pub is_definition: bool,
    pub is_docstring: bool,
    pub imports: Vec<Import>,
}

/// A function or a method that no other function encloses.
pub(crate) struct Function<'s> {
    pub name: &'s str,
    /// Counted from 1.
    pub lines: RangeInclusive<usize>,
    pub body: Range<usize>,
}

impl Import {
    pub fn bound_name(&self) -> &str {
        let top = self.module.split('.').next().unwrap_or_default();
        self.alias
            .as_deref()
            .or(self.member.as_deref())
            .unwrap_or(top)
    }

    /// The statements for some imports of one section, as isort orders them and ruff wraps them.
    pub fn statements<'a>(
        imports: impl IntoIterator<Item = &'a Self>,
        width: usize,
    ) -> Vec<String> {
        let mut sorted: Vec<_> = imports.into_iter().collect();
        sorted.sort_by_cached_key(|it| {
            let member = it.member.as_deref().unwrap_or_default();
            let is_constant = member.len() > 1 && !member.contains(char::is_lowercase);
            let kind = (!is_constant, !member.starts_with(char::is_uppercase));
            (
                it.member.is_some(),
                natural(&it.module),
                kind,
                natural(member),
                it.alias.clone(),
            )
        });
        let together = |left: &&Self, right: &&Self| {
            left.module == right.module
                && [left, right]
                    .iter()
                    .all(|it| it.member.is_some() && it.alias.is_none())
        };
        let statement = |group: &[&Self]| {
            let names: Vec<_> = group.iter().map(ToString::to_string).collect();
            let start = match group[0].member {
                Some(_) => format!("from {} import ", group[0].module),
                None => return format!("import {}", names[0]),
            };
            match start.clone() + &names.join(", ") {
                line if line.len() <= width => line,
                _ => format!("{start}(\n    {},\n)", names.join(",\n    ")),
            }
        };
        let mut groups: Vec<Vec<&Self>> = Vec::new();
        for import in sorted {
            match groups.iter_mut().find(|it| together(&it[0], &import)) {
                Some(group) => group.push(import),
                None => groups.push(vec![import]),
            }
        }
        groups.iter().map(|it| statement(it)).collect()
    }
}

impl fmt::Display for Import {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.member.as_ref().unwrap_or(&self.module))?;
        self.alias
            .iter()
            .try_for_each(|alias| write!(out, " as {alias}"))
    }
}

/// A key by which `item2` comes before `item10`.
fn natural(name: &str) -> String {
    let letters: Vec<_> = name.to_lowercase().chars().collect();
    let runs = letters.chunk_by(|left, right| left.is_ascii_digit() == right.is_ascii_digit());
    runs.map(|run| match String::from_iter(run) {
        digits if run[0].is_ascii_digit() => format!("{digits:0>20}"),
        other => other,
    })
    .collect()
}

impl<'s> Module<'s> {
    /// Some part of any text can be read.
    pub fn parse(text: &'s str) -> Self {
        let mut parser = Parser::new();
        let tree = parser
            .set_language(&tree_sitter_python::LANGUAGE.into())
            .ok()
            .and_then(|()| parser.parse(text, None));
        Self {
            text,
            tree: tree.expect("the grammar is built in, and parsing has no time limit"),
        }
    }

    pub fn has_error(&self) -> bool {
        self.tree.root_node().has_error()
    }

    /// Without the comments between them.
    pub fn statements(&self) -> Vec<Statement> {
        let nodes = children(self.tree.root_node())
            .into_iter()
            .filter(|it| it.kind() != "comment");
        nodes.map(|node| self.statement(node)).collect()
    }

    fn statement(&self, node: Node) -> Statement {
        let inner = node.child_by_field_name("definition").unwrap_or(node);
        let is_definition = inner.kind().ends_with("_definition");
        let first = node
            .named_child(0)
            .filter(|_| node.kind() == "expression_statement");
        let assigned = first
            .and_then(|it| it.child_by_field_name("left"))
            .filter(|it| it.kind() == "identifier");
        let rest = self.text[node.end_byte()..]
            .split_inclusive('\n')
            .next()
            .unwrap_or_default();
        Statement {
            range: node.start_byte()..node.end_byte() + rest.len(),
            name: inner
                .child_by_field_name("name")
                .filter(|_| is_definition)
                .or(assigned)
                .map(|it| it.byte_range()),
            is_docstring: first.is_some_and(|it| it.kind() == "string"),
            imports: self.imports(node),
            is_definition,
        }
    }

    fn imports(&self, node: Node) -> Vec<Import> {
        let text = |node: Node| self.text[node.byte_range()].to_owned();
        let origin = match node.kind() {
            "import_statement" => None,
            "import_from_statement" => node.child_by_field_name("module_name").map(text),
            "future_import_statement" => Some("__future__".into()),
            _ => return Vec::new(),
        };
        let import = |named: Node| {
            let (name, alias) = (
                text(named.child_by_field_name("name").unwrap_or(named)),
                named.child_by_field_name("alias").map(text),
            );
            match origin.clone() {
                Some(module) => Import {
                    module,
                    member: Some(name),
                    alias,
                },
                None => Import {
                    module: name,
                    member: None,
                    alias,
                },
            }
        };
        node.children_by_field_name("name", &mut node.walk())
            .map(import)
            .collect()
    }

    /// Calls `visit` with each node before its children, which are passed over if it returns false.
    fn walk<'t>(&'t self, mut visit: impl FnMut(Node<'t>) -> bool) {
        let mut pending = vec![self.tree.root_node()];
        while let Some(node) = pending.pop() {
            if visit(node) {
                pending.extend(children(node).into_iter().rev());
            }
        }
    }

    /// The names that its code mentions, other than in imports and after a dot.
    pub fn used_names(&self) -> BTreeSet<&'s str> {
        let mut names = BTreeSet::new();
        self.walk(|node| {
            let before = &self.text[..node.start_byte()];
            let is_keyword = node.kind() == "identifier"
                && self.text[node.end_byte()..].starts_with('=')
                && !self.text[node.end_byte()..].starts_with("==");
            if node.kind() == "identifier"
                && !before.ends_with('.')
                && !before.ends_with("def ")
                && !is_keyword
            {
                names.insert(&self.text[node.byte_range()]);
            }
            !node.kind().contains("import_")
        });
        names
    }

    pub fn functions(&self) -> Vec<Function<'s>> {
        let mut found = Vec::new();
        self.walk(|node| {
            let parts = node
                .child_by_field_name("name")
                .zip(node.child_by_field_name("body"));
            let Some((name, body)) = parts.filter(|_| node.kind() == "function_definition") else {
                return true;
            };
            found.push(Function {
                name: &self.text[name.byte_range()],
                lines: node.start_position().row + 1..=node.end_position().row + 1,
                body: body.byte_range(),
            });
            false
        });
        found
    }

    /// Its code without what formatters change: spacing, imports, quotes, the wrapping of comments
    /// and strings, needless parentheses and trailing commas. The lengths of blocks are kept.
    pub fn normalised(&self) -> String {
        let (mut text, mut skipped) = (String::new(), BTreeSet::new());
        self.walk(|node| {
            let own = &self.text[node.byte_range()];
            match node.kind() {
                "comment" => {
                    text.extend(own.chars().filter(|it| !it.is_whitespace() && *it != '#'))
                }
                "string_content" => {
                    text += &own
                        .replace("\\'", "'")
                        .replace("\\\"", "\"")
                        .replace('\r', "")
                }
                "string_start" => text += &own.trim_end_matches(['"', '\'']).to_lowercase(),
                "string_end" | "line_continuation" => {}
                "parenthesized_expression" => {
                    skipped.extend([node.start_byte(), node.end_byte() - 1]);
                    return true;
                }
                "block" => {
                    text += &format!(
                        "{{{}",
                        children(node)
                            .iter()
                            .filter(|it| it.kind() != "comment")
                            .count()
                    );
                    return true;
                }
                "," if self.text[node.end_byte()..]
                    .trim_start()
                    .starts_with([')', ']', '}']) => {}
                kind if kind.contains("import_") => {}
                _ if node.child_count() > 0 => return true,
                _ if skipped.contains(&node.start_byte()) => {}
                _ => text += own,
            }
            false
        });
        text
    }
}

fn children(node: Node) -> Vec<Node> {
    node.children(&mut node.walk()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formatting_leaves_the_normal_form_alone_and_an_edit_does_not() {
        let normal = |text: &str| Module::parse(text).normalised();
        let first = normal("import a\ndef f():\n    with a:\n        g('x', 7 // 2)\n    h()\n");
        assert_eq!(
            first,
            normal(
                "def f():\r\n  with a:\r\n    g(\r\n      \"x\",\r\n      (7 // 2),\r\n    )\r\n  h()\r\n"
            )
        );
        for edited in [
            "def f():\n    with a:\n        g('x', 7 // 2)\n        h()\n",
            "def f():\n    with a:\n        g('x', 7 // -2)\n    h()\n",
            "def f():\n    with a:\n        g('x ', 7 // 2)\n    h()\n",
            "def f():\n    with a:\n        g('x', 7 // 2)  # ???\n    h()\n",
        ] {
            assert_ne!(first, normal(edited), "{edited}");
        }
    }

    #[test]
    fn imports_are_written_in_isorts_order() {
        let module =
            Module::parse("from b import f10, f9, Big, MAX, g as h\nimport z\nfrom a import x\n");
        let imports: Vec<_> = module
            .statements()
            .into_iter()
            .flat_map(|it| it.imports)
            .collect();
        assert_eq!(
            Import::statements(&imports, 88),
            [
                "import z",
                "from a import x",
                "from b import MAX, Big, f9, f10",
                "from b import g as h"
            ]
        );
    }
}
