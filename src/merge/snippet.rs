//! One test as a person or a model has written it, apart from any class.

use std::collections::BTreeSet;

use super::language::LanguageRules;
use super::layout::Layout;
use crate::render::Framework;
use crate::source::Language;
use crate::source::tokens::{TokenKind, tokens};

const MAX_BYTES: usize = 100_000;

/// The static methods that the assertions of every framework have.
const SHARED_ASSERTIONS: &str = "assertEquals assertFalse assertNotEquals \
    assertNotNull assertNotSame assertNull assertSame assertThrows assertTrue fail";
const JUPITER_ASSERTIONS: &str = "assertAll assertArrayEquals assertDoesNotThrow assertInstanceOf \
    assertIterableEquals assertLinesMatch assertThrowsExactly";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Snippet {
    pub name: String,
    /// Whole declarations, one a line.
    pub(crate) imports: Vec<String>,
    /// The test and any helper beside it, without their indentation.
    pub code: String,
}

impl Snippet {
    /// Takes imports and one test, with or without a class around it.
    pub fn parse(text: &str, language: Language) -> Result<Self, String> {
        if text.len() > MAX_BYTES {
            return Err(format!("a test may have up to {MAX_BYTES} bytes"));
        }
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        if language == Language::Python {
            return Self::in_python(&text);
        }
        let is_head = |line: &&str| {
            let line = line.trim();
            line.is_empty() || line.starts_with("import ") || line.starts_with("package ")
        };
        let head: Vec<_> = text.lines().take_while(is_head).collect();
        let rest = text.lines().skip(head.len()).collect::<Vec<_>>().join("\n");
        let (source, class) = match class_around(&rest) {
            Some(class) => (rest.clone(), class),
            None => (format!("class T {{\n{rest}\n}}"), "T"),
        };
        let is_whole = |layout: &Layout| {
            tokens(&source[layout.body.end + 1..]).all(|it| it.kind == TokenKind::Comment)
        };
        let layout = Layout::of(&source, class, language)
            .filter(is_whole)
            .ok_or("its braces or parentheses do not match")?;
        let mut tests = layout.tests();
        let (Some(test), None) = (tests.next(), tests.next()) else {
            return Err("it must have exactly one @Test method".into());
        };
        let imports = head.iter().map(|it| it.trim().trim_end_matches(';'));
        let end = LanguageRules::of(language).terminator;
        Ok(Self {
            name: test.name.clone(),
            imports: imports
                .filter(|it| it.starts_with("import "))
                .map(|it| format!("{it}{end}"))
                .collect(),
            code: dedented(&source[layout.body.clone()]),
        })
    }

    fn in_python(text: &str) -> Result<Self, String> {
        let text = dedented(text) + "\n";
        let layout = Layout::of(&text, "", Language::Python).ok_or("it has a syntax error")?;
        let mut tests = layout.tests();
        let (Some(test), None) = (tests.next(), tests.next()) else {
            return Err("it must have exactly one function whose name starts with test".into());
        };
        let imports = text[super::python::import_block(&text)].lines();
        Ok(Self {
            name: test.name.clone(),
            imports: imports
                .filter(|it| !it.is_empty())
                .map(String::from)
                .collect(),
            code: dedented(&text[layout.body.clone()]),
        })
    }

    /// The imports and the code, as a person would type them.
    pub fn text(&self) -> String {
        match self.imports.is_empty() {
            true => self.code.clone(),
            false => format!("{}\n\n{}", self.imports.join("\n"), self.code),
        }
    }

    /// Its own imports, and those of the assertions that it calls and its class does not define.
    pub(super) fn needed_imports(
        &self,
        framework: Framework,
        language: Language,
        is_defined: impl Fn(&str) -> bool,
    ) -> Vec<String> {
        let owner = framework.assertions();
        let more = match framework {
            Framework::Junit5 => JUPITER_ASSERTIONS,
            Framework::Junit4 => "assertArrayEquals",
            Framework::TestNg => "assertEqualsNoOrder expectThrows",
        };
        let rules = LanguageRules::of(language);
        let used: BTreeSet<_> = tokens(&self.code).map(|it| it.text).collect();
        let assertions = SHARED_ASSERTIONS
            .split_whitespace()
            .chain(more.split_whitespace())
            .filter(|it| used.contains(it) && !is_defined(it))
            .map(|name| format!("{} {owner}.{name}{}", rules.static_import, rules.terminator));
        self.imports.iter().cloned().chain(assertions).collect()
    }
}

/// The name of the class that the first brace opens, if it opens a class.
fn class_around(source: &str) -> Option<&str> {
    let all: Vec<_> = tokens(source).take_while(|it| it.text != "{").collect();
    let declares = |at: &usize| {
        all[*at].text == "class" && (*at == 0 || !matches!(all[at - 1].text, "." | ":"))
    };
    Some(all.get((0..all.len()).find(declares)? + 1)?.text)
}

/// Some code without blank lines at either end, and without the indentation that all its lines have.
pub(super) fn dedented(code: &str) -> String {
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let filled = code.lines().filter(|it| !it.trim().is_empty());
    let shared = filled.map(indent).min().unwrap_or(0);
    let lines = code
        .trim_end()
        .lines()
        .skip_while(|it| it.trim().is_empty());
    let lines: Vec<_> = lines.map(|it| &it[shared.min(indent(it))..]).collect();
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn java(text: &str) -> Result<Snippet, String> {
        Snippet::parse(text, Language::Java)
    }

    #[test]
    fn a_test_reads_alike_with_and_without_a_class_around_it() {
        let bare = "import a.B;\n\n@Test(expected = E.class)\nvoid t() {\n  f();\n}";
        let whole = "package a;\r\nimport a.B\r\npublic class X {\r\n\r\n  @Test(expected = E.class)\r\n  void t() {\r\n    f();\r\n  }\r\n}\r\n";

        assert_eq!(java(whole), java(bare));
        assert_eq!(java(whole).unwrap().text(), bare);
    }

    #[test]
    fn anything_but_one_whole_test_is_refused() {
        for (text, why) in [
            ("void t() {}", "exactly one"),
            ("@Test void t() {} @Test void u() {}", "exactly one"),
            ("@Test void t() {", "do not match"),
            ("@Test void t() {} } class U {", "do not match"),
            (&" ".repeat(MAX_BYTES + 1), "up to"),
        ] {
            assert!(java(text).unwrap_err().contains(why), "{text}");
        }
    }

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn what_is_taken_reads_back_the_same(text in "(class T |import |@Test void t|[{}();\"é\u{a0}\n\t ]|//){0,12}") {
            if let Ok(snippet) = java(&text) {
                proptest::prop_assert_eq!(java(&snippet.text()).map(|it| it.name), Ok(snippet.name));
            }
        }
    }
}
