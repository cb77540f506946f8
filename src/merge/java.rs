//! Merging in Java, whose classes are parsed with tree-sitter.

use super::checksum::checksum;
use super::language::LanguageRules;
use super::layout::{
    Import, Layout, Member, TEST_ANNOTATIONS, is_class_name, line_end, unqualified_names,
};
use crate::source::syntax::{Node, SourceFile};
use crate::source::testng;

pub(super) const RULES: LanguageRules = LanguageRules {
    layout,
    importable_names: |code| {
        unqualified_names(code)
            .into_iter()
            .map(|(_, name)| name)
            .collect()
    },
    tested_name: |class| class,
    static_import: "import static",
    terminator: ";",
};

fn layout(source: &str, class: &str) -> Option<Layout> {
    let file = SourceFile::parse_in_place(source)?;
    let top_level = file.root().children();
    let of_kind = |kind| top_level.iter().filter(move |node| node.kind() == kind);
    let declaration = of_kind("class_declaration").find(|node| {
        node.field("name")
            .is_some_and(|name| is_class_name(&source[name.range()], class))
    })?;
    let body = declaration
        .field("body")
        .filter(|body| body.has_token("{") && body.has_token("}"))?;
    let package = of_kind("package_declaration").next();
    let mut layout = Layout {
        after_package: package.map_or(0, |node| line_end(source, node.range().end)),
        imports: of_kind("import_declaration")
            .filter_map(|&node| import(source, node))
            .collect(),
        body: line_end(source, body.range().start + 1)..body.range().end - 1,
        members: Vec::new(),
    };
    let nodes = body.children();
    for &node in &nodes {
        let rows = rows(node, &nodes).map_or("", |it| &source[it.range()]);
        layout
            .members
            .push(member(source, layout.after_members(), node, rows));
    }
    Some(layout)
}

fn import(source: &str, node: Node) -> Option<Import> {
    let parts = node.children();
    let path = parts.first()?.range().start..parts.last()?.range().end;
    Some(Import {
        range: node.range().start..line_end(source, node.range().end),
        path: source[path].split_whitespace().collect(),
        is_static: node.has_token("static"),
    })
}

/// The annotation with a parameterised test's rows, or the body of its data provider.
fn rows<'s>(test: Node<'s>, members: &[Node<'s>]) -> Option<Node<'s>> {
    let provider = || testng::data_provider(test, members.iter().copied())?.field("body");
    test.annotation(&["CsvSource", "ValueSource", "EnumSource"])
        .or_else(provider)
}

fn member(source: &str, start: usize, node: Node, rows: &str) -> Member {
    let declarator = node.field("declarator");
    let whole = node.range();
    // An initialiser has no name.
    let name = declarator
        .unwrap_or(node)
        .field("name")
        .map_or(whole.start..whole.start, Node::range);
    let stray_semicolon = usize::from(source[whole.end..].starts_with(';'));
    Member {
        range: start..line_end(source, whole.end + stray_semicolon).max(start),
        name: source[name.clone()].into(),
        name_at: name.start,
        is_test: node.annotation(&TEST_ANNOTATIONS).is_some() || testng::is_test_by_class(node),
        is_field: declarator.is_some(),
        checksum: checksum(&format!("{rows}{}", &source[name.end..whole.end])),
    }
}
