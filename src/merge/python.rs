//! Merging in Python, where a module is the test class, and one statement may import many names.

use std::ops::Range;

use super::checksum::python_checksum;
use super::language::LanguageRules;
use super::layout::{Layout, Member};
use crate::source::python::{Import, Module, Statement};

/// Its imports are handled here, and not through the layout.
pub(super) const RULES: LanguageRules = LanguageRules {
    layout,
    importable_names: |_| Vec::new(),
    tested_name: |module| module,
    static_import: "import",
    terminator: "",
};
const WIDTH: usize = 88;

fn layout(source: &str, _: &str) -> Option<Layout> {
    let module = Module::parse(source);
    let statements = module.statements();
    let start = head(&statements).last().map_or(0, |it| it.range.end);
    let mut layout = Layout {
        after_package: 0,
        imports: Vec::new(),
        body: start..source.len(),
        members: Vec::new(),
    };
    for statement in &statements[head(&statements).len()..] {
        let Range { start, end } = statement.range;
        let name = statement.name.clone().unwrap_or(start..start);
        layout.members.push(Member {
            range: layout.after_members().min(end)..end,
            is_test: statement.is_definition
                && ["test", "Test"]
                    .iter()
                    .any(|it| source[name.clone()].starts_with(it)),
            is_field: false,
            checksum: python_checksum(&format!(
                "{}_{}",
                &source[start..name.start],
                &source[name.end..end]
            )),
            name_at: name.start,
            name: source[name].into(),
        });
    }
    (!module.has_error()).then_some(layout)
}

/// The docstring and the imports that open a module.
fn head(statements: &[Statement]) -> &[Statement] {
    &statements[..statements
        .iter()
        .take_while(|it| it.is_docstring || !it.imports.is_empty())
        .count()]
}

/// Where the imports that open a module are.
pub(super) fn import_block(source: &str) -> Range<usize> {
    let statements = Module::parse(source).statements();
    let end = head(&statements).last().map_or(0, |it| it.range.end);
    head(&statements)
        .iter()
        .find(|it| !it.imports.is_empty())
        .map_or(end, |it| it.range.start)..end
}

fn imports(source: &str) -> Vec<Import> {
    Module::parse(source)
        .statements()
        .into_iter()
        .flat_map(|it| it.imports)
        .collect()
}

/// The lines that a host must gain for a donor's imports.
pub(super) fn missing_imports(host: &str, donor: &str) -> Vec<String> {
    let (known, wanted) = (imports(host), imports(donor));
    let statements = Import::statements(wanted.iter().filter(|it| !known.contains(it)), WIDTH);
    statements
        .iter()
        .flat_map(|it| it.lines())
        .map(String::from)
        .collect()
}

/// A module without the imports whose names `is_unwanted` picks.
pub(super) fn without_imports(source: &str, is_unwanted: impl Fn(&Import) -> bool) -> String {
    let (mut text, ending) = (
        source.to_owned(),
        if source.contains("\r\n") {
            "\r\n"
        } else {
            "\n"
        },
    );
    for Statement { range, imports, .. } in Module::parse(source).statements().into_iter().rev() {
        if imports.iter().any(&is_unwanted) {
            let left = Import::statements(imports.iter().filter(|it| !is_unwanted(it)), WIDTH);
            let lines: String = left
                .iter()
                .flat_map(|it| it.lines())
                .map(|it| format!("{it}{ending}"))
                .collect();
            // A section that has lost its last import loses the blank line above it too.
            let is_last = lines.is_empty()
                && text[..range.start].ends_with(&ending.repeat(2))
                && text[range.end..].starts_with(ending);
            text.replace_range(
                range.start - ending.len() * usize::from(is_last)..range.end,
                &lines,
            );
        }
    }
    text
}

/// A module without the imports and the helpers that only an earlier version of it used.
pub(super) fn without_newly_unused(source: &str, earlier: &str) -> String {
    let (before, mut text) = (Module::parse(earlier).used_names(), source.to_owned());
    let used = Module::parse(source).used_names();
    let is_unused = |name: &str| before.contains(name) && !used.contains(name);
    let members = layout(source, "").map_or(Vec::new(), |it| it.members);
    for helper in members
        .iter()
        .rev()
        .filter(|it| !it.is_test && is_unused(&it.name) && !source[it.range.clone()].contains('@'))
    {
        text.replace_range(helper.range.clone(), "");
    }
    without_imports(&text, |it| is_unused(it.bound_name()))
}

#[cfg(test)]
mod tests {
    use super::*;

    const SUITE: &str = "\"\"\"Doc.\"\"\"\n\nimport pytest\n\nfrom shop import a, b\n\n\n# Why.\n@pytest.mark.slow\ndef test_a():\n    a()\n\n\ndef test_b():\n    b()\n";

    #[test]
    fn a_test_goes_with_its_comment_its_decorator_and_the_imports_that_only_it_used() {
        let first = layout(SUITE, "").unwrap().members.remove(0).range;
        let left = format!("{}{}", &SUITE[..first.start], &SUITE[first.end..]);
        assert_eq!(
            without_newly_unused(&left, SUITE),
            "\"\"\"Doc.\"\"\"\n\nfrom shop import b\n\n\ndef test_b():\n    b()\n"
        );
    }

    #[test]
    fn a_module_that_does_not_parse_has_no_layout() {
        assert!(layout("def test_a(:\n", "").is_none());
    }
}
