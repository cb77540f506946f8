//! Merging in Kotlin, whose classes are laid out from their tokens.
//!
//! tree-sitter's Kotlin grammar is not used: it would add megabytes to the binary, and it rejects
//! valid code such as `object : A { override fun f() = 1 }`.

use super::checksum::checksum;
use super::language::LanguageRules;
use super::layout::{Import, Layout, Member, TEST_ANNOTATIONS, is_class_name, line_end};
use crate::source::tokens::{Token, TokenKind, tokens};

pub(super) const RULES: LanguageRules = LanguageRules {
    layout,
    // An extension is imported although it follows a dot.
    importable_names: |code| tokens(code).map(|token| token.text).collect(),
    // The functions at the top of `Text.kt` are compiled into the class `TextKt`.
    tested_name: |class| class.strip_suffix("Kt").unwrap_or(class),
    static_import: "import",
    terminator: "",
};

const DECLARATIONS: [&str; 7] = ["fun", "val", "var", "class", "interface", "object", "init"];
const MODIFIERS: [&str; 12] = [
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

fn layout(source: &str, class: &str) -> Option<Layout> {
    let masked = with_backticks_masked(source);
    let all = outer_tokens(&masked);
    let top_level = |from: usize| (from..all.len()).filter(|&at| all[at].0 == 0);
    let text = |at: usize| all[at].1.text;
    let name =
        top_level(1).find(|&at| text(at - 1) == "class" && is_class_name(text(at), class))?;
    let open = top_level(name).find(|&at| text(at) == "{")?;
    let close = top_level(open + 1).next()?;
    let mut layout = Layout {
        after_package: 0,
        imports: Vec::new(),
        body: line_end(source, all[open].1.range.end)..all[close].1.range.start,
        members: Vec::new(),
    };
    for at in top_level(0).filter(|&at| at < name && matches!(text(at), "package" | "import")) {
        let start = all[at].1.range.start;
        let newline = start + source[start..].find('\n').unwrap_or(0);
        let rest = all[at + 1..].iter().map(|(_, token)| token);
        let rest: Vec<_> = rest
            .take_while(|token| token.range.start < newline)
            .collect();
        let range = start..line_end(source, rest.last().unwrap_or(&&all[at].1).range.end);
        let parts = rest.iter().map(|token| &source[token.range.clone()]);
        match text(at) {
            "package" => layout.after_package = range.end,
            _ => layout.imports.push(Import {
                range,
                path: parts.filter(|&part| part != ";").collect(),
                is_static: false,
            }),
        }
    }
    let inside: Vec<_> = all[open + 1..close]
        .iter()
        .map(|(_, token)| token)
        .collect();
    let mut rest = &inside[..];
    while !rest.is_empty() {
        let (own, others) = rest.split_at(member_length(source, rest));
        layout
            .members
            .push(member(source, layout.after_members(), own));
        rest = others;
    }
    Some(layout)
}

/// The tokens at the top level and directly inside a class, each with its depth in brackets.
/// A bracket has the depth of what surrounds it.
fn outer_tokens(source: &str) -> Vec<(usize, Token<'_>)> {
    let (mut depth, mut outer) = (0_usize, Vec::new());
    for token in tokens(source).filter(|it| it.kind != TokenKind::Comment) {
        depth = depth.saturating_sub(matches!(token.text, "}" | ")").into());
        let opens = matches!(token.text, "{" | "(");
        if depth <= 1 {
            outer.push((depth, token));
        }
        depth += usize::from(opens);
    }
    outer
}

/// How many of these tokens make the first member. Nothing ends a declaration but the next one.
fn member_length(source: &str, tokens: &[&Token]) -> usize {
    let keyword = tokens.iter().position(|it| DECLARATIONS.contains(&it.text));
    let starts_member = |&at: &usize| {
        let (previous, token) = (tokens[at - 1], tokens[at]);
        (DECLARATIONS.contains(&token.text) || MODIFIERS.contains(&token.text))
            && source[previous.range.end..token.range.start].contains('\n')
    };
    keyword
        .and_then(|keyword| (keyword + 1..tokens.len()).find(starts_member))
        .unwrap_or(tokens.len())
}

fn member(source: &str, start: usize, tokens: &[&Token]) -> Member {
    let text = |at: usize| tokens.get(at).map_or("", |token| token.text);
    let (mut at, mut name, mut is_test) = (0, 0, false);
    while at < tokens.len() && !matches!(text(at), "(" | "{" | "=" | ";" | ":") {
        if text(at) == "@" {
            // As in `@org.junit.Test(timeout = 1)` or `@get:Rule`.
            at += 1;
            while matches!(text(at + 1), "." | ":") {
                at += 2;
            }
            is_test |= TEST_ANNOTATIONS.contains(&text(at));
            at += usize::from(text(at + 1) == "(");
        } else if tokens[at].kind == TokenKind::Word {
            name = at;
        }
        at += 1;
    }
    let (name, end) = (
        tokens[name].range.clone(),
        tokens[tokens.len() - 1].range.end,
    );
    Member {
        range: start..line_end(source, end),
        name: source[name.clone()].trim_matches('`').to_owned(),
        name_at: name.start,
        checksum: checksum(&source[name.end..end]),
        is_field: !matches!(text(at), "(" | "{"),
        is_test,
    }
}

/// A name in backticks may hold a quote, so it is replaced by one word of the same length.
fn with_backticks_masked(source: &str) -> String {
    let masked = |line: &str| {
        let (before, rest) = line.split_once("fun `")?;
        let (name, after) = rest.split_once('`')?;
        Some(format!("{before}fun {}{after}", "x".repeat(name.len() + 2)))
    };
    let lines = source.split_inclusive('\n');
    lines
        .map(|line| masked(line).unwrap_or_else(|| line.into()))
        .collect()
}
