//! Where the imports and members of a test class are, so that some can be added or removed while
//! every other byte stays.

use std::ops::Range;

use super::language::LanguageRules;
use crate::render::literals::ascii;
use crate::source::Language;
use crate::source::tokens::{TokenKind, tokens};

/// What the final check runs as one test. That includes a nested class with all its tests.
pub(super) const TEST_ANNOTATIONS: [&str; 4] =
    ["Test", "ParameterizedTest", "RepeatedTest", "Nested"];

pub(super) struct Layout {
    /// Where a first import would go.
    pub after_package: usize,
    pub imports: Vec<Import>,
    /// From just after the line of the class's opening brace, to its closing brace.
    pub body: Range<usize>,
    pub members: Vec<Member>,
}

pub(super) struct Import {
    pub range: Range<usize>,
    pub path: String,
    pub is_static: bool,
}

pub(super) struct Member {
    /// Includes the blank lines and comments before the member, and the rest of its last line.
    pub range: Range<usize>,
    pub name: String,
    pub name_at: usize,
    pub is_test: bool,
    pub is_field: bool,
    /// The checksum of its rows and of what follows the name, by which a renamed test is recognised.
    pub checksum: u32,
}

impl Member {
    /// The layout of a nested class, with the offsets of the whole source. None for any other member.
    pub fn inside(&self, source: &str, language: Language) -> Option<Layout> {
        let alone = " ".repeat(self.range.start) + &source[self.range.clone()];
        Layout::of(&alone, &self.name, language)
    }
}

impl Import {
    /// The package or class that is imported from.
    pub fn owner(&self) -> &str {
        self.path.rsplit_once('.').map_or("", |(owner, _)| owner)
    }

    /// The imported name, or `*`.
    pub fn name(&self) -> &str {
        self.path.rsplit('.').next().unwrap_or_default()
    }

    /// Whether this is a wildcard that makes another import needless.
    pub fn covers(&self, other: &Self) -> bool {
        self.name() == "*" && self.owner() == other.owner()
    }
}

impl Layout {
    /// None if the source has no such top-level class, or its braces do not match.
    pub fn of(source: &str, class: &str, language: Language) -> Option<Self> {
        (LanguageRules::of(language).layout)(source, class)
    }

    pub fn tests(&self) -> impl DoubleEndedIterator<Item = &Member> {
        self.members.iter().filter(|member| member.is_test)
    }

    pub fn declares(&self, name: &str) -> bool {
        self.members.iter().any(|member| member.name == name)
    }

    pub fn after_imports(&self) -> usize {
        self.imports.last().map_or(0, |last| last.range.end)
    }

    /// Where a further member would start.
    pub fn after_members(&self) -> usize {
        self.members
            .last()
            .map_or(self.body.start, |last| last.range.end)
    }

    /// Where a new import goes: in alphabetical order among the imports that are as static as it
    /// is, and start with the same word if any does.
    pub fn place_for(&self, new: &Import) -> usize {
        let is_related =
            |other: &&Import| other.path.split('.').next() == new.path.split('.').next();
        let mut group: Vec<_> = self
            .imports
            .iter()
            .filter(|it| it.is_static == new.is_static)
            .collect();
        if group.iter().any(is_related) {
            group.retain(is_related);
        }
        if let Some(next) = group.iter().find(|it| it.path > new.path) {
            return next.range.start;
        }
        let last = group.pop().or(self.imports.last());
        last.map_or(self.after_package, |last| last.range.end)
    }

    /// One level of the class's indentation.
    pub fn indentation<'s>(&self, source: &'s str) -> &'s str {
        let first = self.members.first();
        let line = first
            .and_then(|member| source[..member.name_at].rsplit('\n').next())
            .unwrap_or_default();
        match line.len() - line.trim_start().len() {
            0 => "    ",
            width => &line[..width],
        }
    }
}

/// Whether a declared name is the wanted class's. A name outside ASCII can be escaped or quoted in
/// several ways, so the first class is taken for it.
pub(super) fn is_class_name(declared: &str, wanted: &str) -> bool {
    declared == wanted || declared == ascii(wanted) || !wanted.is_ascii()
}

/// The start of the next line, or `at` itself if code follows on this line.
pub(super) fn line_end(source: &str, at: usize) -> usize {
    let line = source[at..]
        .split_inclusive('\n')
        .next()
        .unwrap_or_default();
    if line.trim().is_empty() || line.trim_start().starts_with("//") {
        at + line.len()
    } else {
        at
    }
}

/// The words that do not follow a dot, each with its offset.
pub(super) fn unqualified_names(source: &str) -> Vec<(usize, &str)> {
    let mut names = Vec::new();
    let mut previous = "";
    for token in tokens(source).filter(|it| it.kind != TokenKind::Comment) {
        if token.kind == TokenKind::Word && previous != "." {
            names.push((token.range.start, token.text));
        }
        previous = token.text;
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    fn members(source: &str, language: Language) -> Vec<(String, bool, bool)> {
        let layout = Layout::of(source, "T", language).unwrap();
        layout
            .members
            .into_iter()
            .map(|it| (it.name, it.is_test, it.is_field))
            .collect()
    }

    #[test]
    fn java_members_end_at_their_own_brace_or_semicolon() {
        let source = "import a.B;\n@Tag({\"x\"}) class T extends U { int[] a = {1}; // }\n @org.junit.Test(timeout = 1) void b() { f(\"}\", () -> {}); }\n @Nested class C { @Test void d() {} } }";

        assert_eq!(
            members(source, Language::Java),
            [
                ("a".into(), false, true),
                ("b".into(), true, false),
                ("C".into(), true, false)
            ]
        );
    }

    #[test]
    fn kotlin_members_end_where_the_next_begins() {
        let source = "class T {\n @get:Rule\n val dir = Folder()\n\n @Test\n fun `it's fine`() {\n val a = 1\n }\n private fun h() = A::class\n}";

        assert_eq!(
            members(source, Language::Kotlin),
            [
                ("dir".into(), false, true),
                ("it's fine".into(), true, false),
                ("h".into(), false, false)
            ]
        );
    }

    #[test]
    fn a_syntax_error_in_one_java_test_hides_no_other() {
        let source = "class T {\n @Test void a() { f() }\n @Test void b() { int = ; }\n @Test void c() {};\n}";

        let layout = Layout::of(source, "T", Language::Java).unwrap();

        let names: Vec<_> = layout.tests().map(|test| &test.name).collect();
        assert_eq!(names, ["a", "b", "c"]);
        assert_eq!(layout.after_members(), layout.body.end);
    }

    #[test]
    fn java_names_and_imports_keep_their_escapes() {
        let source = "package a; // b\r\nimport static c.D.*;\r\nimport c.\\u00e9;\r\nclass T { @Test void caf\\u00e9() {} }";

        let layout = Layout::of(source, "T", Language::Java).unwrap();

        let imports: Vec<_> = layout
            .imports
            .iter()
            .map(|it| (&*it.path, it.is_static))
            .collect();
        assert_eq!(imports, [("c.D.*", true), ("c.\\u00e9", false)]);
        assert_eq!(&source[..layout.after_package], "package a; // b\r\n");
        assert_eq!(layout.members[0].name, "caf\\u00e9");
    }

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn members_follow_one_another_in_any_text(text in "(class T|import|package|static|fun `|[@{}();=.:`\"'é\n ]|Test|//|val){0,30}", is_java: bool) {
            let source = format!("{text}\nclass T {{{text}\n}}");
            let layout = Layout::of(&source, "T", if is_java { Language::Java } else { Language::Kotlin });

            for pair in layout.iter().flat_map(|it| it.members.windows(2)) {
                proptest::prop_assert_eq!(pair[0].range.end, pair[1].range.start);
            }
        }
    }
}
