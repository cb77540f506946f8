//! The checksum of a suite's code. Released suites carry it, so its value must never change.

use crate::source::tokens::{Token, TokenKind, tokens};

/// Ignores what formatters change: spacing, the imports, the wrapping of comments and strings, and
/// trailing commas.
pub(crate) fn checksum(source: &str) -> u32 {
    let all: Vec<Token> = tokens(source).collect();
    let text = |at: usize| all.get(at).map_or("", |token| token.text);
    let is_string = |at: usize| text(at).len() > 1 && text(at).starts_with('"');
    let joins_strings =
        |at: usize| at > 0 && text(at) == "+" && is_string(at - 1) && is_string(at + 1);
    let (mut normal, mut import_end) = (String::new(), 0);
    for (at, token) in all.iter().enumerate() {
        let start = token.range.start;
        match token.text {
            comment if token.kind == TokenKind::Comment => {
                normal.extend(comment.chars().filter(|it| it.is_alphanumeric()));
            }
            _ if start < import_end => {}
            "import" => {
                let length = source[start..].find([';', '\n', '\r']);
                import_end = length.map_or(source.len(), |length| start + length + 1);
            }
            "," if matches!(text(at + 1), ")" | "}" | "]") => {}
            // `"a" + "b"` counts as `"ab"`.
            _ if joins_strings(at) => normal.truncate(normal.trim_end_matches('"').len()),
            string if at > 0 && joins_strings(at - 1) => normal.push_str(&string[1..]),
            other => normal.push_str(other),
        }
    }
    fnv1a(&normal)
}

pub(super) fn python_checksum(source: &str) -> u32 {
    fnv1a(&crate::source::python::Module::parse(source).normalised())
}

fn fnv1a(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| {
        (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn java_and_kotlin_are_reduced_to_the_text_that_the_first_release_hashed() {
        let java = "package a;\nimport b.C;\nclass T { // one, two\n int[] a = {f(\"x\" + \" y\"), '\"',}; }";
        let kotlin = "import b.C\nclass T {\n fun `a b`() = f(\"\\$x // y\", 1L,)\n}";

        assert_eq!(
            checksum(java),
            fnv1a("packagea;classT{onetwoint[]a={f(\"x y\"),'\"'};}")
        );
        assert_eq!(
            checksum(kotlin),
            fnv1a("classT{fun`ab`()=f(\"\\$x // y\",1L)}")
        );
        assert_eq!(fnv1a("a"), 0xe40c_292c);
    }
}
