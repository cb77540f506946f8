//! Finds the imports and members of a test class, in Java or Kotlin, so that some can be added or
//! removed while every other byte stays.

use std::ops::Range;

use super::header::checksum;
use crate::source::Language;
use crate::source::tokens::{Token, TokenKind, tokens};

const KOTLIN_DECLARATIONS: [&str; 7] =
    ["fun", "val", "var", "class", "interface", "object", "init"];
const KOTLIN_MODIFIERS: [&str; 12] = [
    "@",
    "private",
    "internal",
    "protected",
    "public",
    "override",
    "lateinit",
    "inner",
    "companion",
    "data",
    "enum",
    "inline",
];

pub(crate) struct Layout {
    /// Where a first import would go.
    pub after_package: usize,
    pub imports: Vec<Import>,
    /// From just after the line of the class's opening brace, to its closing brace.
    pub body: Range<usize>,
    pub members: Vec<Member>,
}

pub(crate) struct Import {
    pub range: Range<usize>,
    pub path: String,
    pub is_static: bool,
}

pub(crate) struct Member {
    /// With the blank lines and comments before it, and the rest of its last line.
    pub range: Range<usize>,
    pub name: String,
    pub name_at: usize,
    pub is_test: bool,
    pub is_field: bool,
    /// Of what follows its name.
    pub checksum: u32,
}

impl Import {
    /// The package or class, and the name that it brings in.
    pub fn parts(&self) -> (&str, &str) {
        self.path.rsplit_once('.').unwrap_or(("", &self.path))
    }
}

impl Layout {
    /// None if the source has no such top-level class, or its braces do not match.
    pub fn of(source: &str, class: &str, language: Language) -> Option<Self> {
        let masked = if language == Language::Kotlin {
            without_backticks(source)
        } else {
            source.to_owned()
        };
        let all: Vec<Token> = tokens(&masked)
            .filter(|it| it.kind != TokenKind::Comment)
            .collect();
        let depths = depths(&all);
        let name = (1..all.len()).find(|&at| {
            depths[at] == 0
                && all[at - 1].text == "class"
                && (all[at].text == class
                    || all[at].text == crate::render::file::ascii(class)
                    || !class.is_ascii())
        })?;
        let open = (name..all.len()).find(|&at| depths[at] == 0 && all[at].text == "{")?;
        let close = (open + 1..all.len()).find(|&at| depths[at] == 0)?;
        let mut layout = Self {
            after_package: 0,
            imports: Vec::new(),
            body: line_end(source, all[open].range.end)..all[close].range.start,
            members: Vec::new(),
        };
        for (at, token) in all[..name]
            .iter()
            .enumerate()
            .filter(|it| depths[it.0] == 0 && matches!(it.1.text, "package" | "import"))
        {
            let line = token.range.start + source[token.range.start..].find('\n').unwrap_or(0);
            let last = match language {
                Language::Java => at + all[at..].iter().position(|it| it.text == ";")?,
                Language::Kotlin => all.iter().rposition(|it| it.range.start < line)?.max(at),
            };
            let range = token.range.start..line_end(source, all[last].range.end);
            let words = all[at + 1..=last]
                .iter()
                .map(|it| &source[it.range.clone()]);
            match token.text {
                "package" => layout.after_package = range.end,
                _ => layout.imports.push(Import {
                    range,
                    is_static: all.get(at + 1)?.text == "static",
                    path: words.filter(|it| !matches!(*it, "static" | ";")).collect(),
                }),
            }
        }
        let mut first = open + 1;
        while first < close {
            let length = length_of(source, &all[first..close], &depths[first..close], language);
            let start = layout
                .members
                .last()
                .map_or(layout.body.start, |it| it.range.end);
            layout.members.push(Member::new(
                source,
                start,
                &all[first..first + length],
                &depths[first..],
            ));
            first += length;
        }
        Some(layout)
    }

    pub fn tests(&self) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(|it| it.is_test)
    }
}

impl Member {
    fn new(source: &str, start: usize, own: &[Token], depths: &[usize]) -> Self {
        let (mut at, mut is_test, mut name, mut is_field) = (0, false, 0, true);
        while let Some(token) = own.get(at) {
            match token.text {
                _ if depths[at] > 1 => {}
                "@" => {
                    at += 1;
                    while own
                        .get(at + 1)
                        .is_some_and(|it| matches!(it.text, "." | ":"))
                    {
                        at += 2;
                    }
                    is_test |= own.get(at).is_some_and(|it| it.text == "Test");
                    at += usize::from(own.get(at + 1).is_some_and(|it| it.text == "("));
                }
                "(" | "{" | "=" | ";" | ":" => {
                    is_field = !matches!(token.text, "(" | "{");
                    break;
                }
                _ if token.kind == TokenKind::Word => name = at,
                _ => {}
            }
            at += 1;
        }
        let (name, end) = (own[name].range.clone(), own[own.len() - 1].range.end);
        Self {
            range: start..line_end(source, end),
            name: source[name.clone()].trim_matches('`').to_owned(),
            name_at: name.start,
            checksum: checksum(&source[name.end..end]),
            is_test,
            is_field,
        }
    }
}

/// A bracket has the depth of what surrounds it.
fn depths(all: &[Token]) -> Vec<usize> {
    let mut depth = 0_usize;
    all.iter()
        .map(|token| {
            depth = depth.saturating_sub(matches!(token.text, "}" | ")").into());
            let own = depth;
            depth += usize::from(matches!(token.text, "{" | "("));
            own
        })
        .collect()
}

/// How many of these tokens make the first member.
fn length_of(source: &str, rest: &[Token], depths: &[usize], language: Language) -> usize {
    let mut own = (0..rest.len()).filter(|&at| depths[at] == 1);
    let mut has_seen = false;
    let found = match language {
        Language::Java => own
            .find(|&at| {
                has_seen |= rest[at].text == "=";
                rest[at].text == ";" || (rest[at].text == "}" && !has_seen)
            })
            .map(|at| at + 1),
        // Nothing ends a Kotlin declaration but the start of the next.
        Language::Kotlin => own.find(|&at| {
            let declares = KOTLIN_DECLARATIONS.contains(&rest[at].text);
            let starts = has_seen
                && (declares || KOTLIN_MODIFIERS.contains(&rest[at].text))
                && source[rest[at - 1].range.end..rest[at].range.start].contains('\n');
            has_seen |= declares;
            starts
        }),
    };
    found.unwrap_or(rest.len())
}

/// The start of the next line, unless code follows on this one.
fn line_end(source: &str, at: usize) -> usize {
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

/// A name in backticks may hold a quote, so it becomes one word of the same length.
fn without_backticks(source: &str) -> String {
    let mask = |line: &str| match line
        .split_once("fun `")
        .and_then(|(before, rest)| Some((before, rest.split_once('`')?)))
    {
        Some((before, (name, after))) => {
            format!("{before}fun {}{after}", "x".repeat(name.len() + 2))
        }
        None => line.to_owned(),
    };
    source.split_inclusive('\n').map(mask).collect()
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
                ("C".into(), false, false)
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
