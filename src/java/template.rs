//! Expressions with placeholders, in the syntax of the agent's `Source` annotation.

use super::source::ClassName;

/// The source of a recipe or a preset, split into plain text and placeholders.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Template {
    pub pieces: Vec<Piece>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Piece {
    Text(String),
    /// `{java.util.List}`: a class to import.
    Class(ClassName),
    /// `$0`: the argument at this position.
    Argument(usize),
    /// `$*`: the last argument, which is an array, or its elements.
    Spread,
    /// `$T`: in Java the type argument, and in Kotlin all of them in their brackets.
    TypeArguments,
    /// `$dir`: the test's temporary folder, as a `Path`.
    TempDir,
}

impl Template {
    /// A `$` or a brace that starts no placeholder is plain text.
    pub fn parse(source: &str) -> Self {
        let mut pieces = Vec::new();
        let mut rest = source;
        while let Some(first) = rest.chars().next() {
            if let Some((piece, after)) = placeholder(rest) {
                pieces.push(piece);
                rest = after;
                continue;
            }
            match pieces.last_mut() {
                Some(Piece::Text(text)) => text.push(first),
                _ => pieces.push(Piece::Text(first.into())),
            }
            rest = &rest[first.len_utf8()..];
        }
        Self { pieces }
    }

    /// Source with no placeholders, whatever characters it holds.
    pub fn text(source: String) -> Self {
        Self {
            pieces: vec![Piece::Text(source)],
        }
    }

    pub fn mentions(&self, class: &ClassName) -> bool {
        let is_class = |piece: &Piece| matches!(piece, Piece::Class(name) if name == class);
        self.pieces.iter().any(is_class)
    }

    /// The length of the text that it was parsed from, which tells the plainer of two recipes.
    pub fn source_length(&self) -> usize {
        let length = |piece: &Piece| match piece {
            Piece::Text(text) => text.len(),
            Piece::Class(name) => name.to_string().len() + "{}".len(),
            Piece::TempDir => "$dir".len(),
            Piece::Argument(_) | Piece::Spread | Piece::TypeArguments => "$0".len(),
        };
        self.pieces.iter().map(length).sum()
    }
}

/// The placeholder that `source` starts with, and the text after it.
fn placeholder(source: &str) -> Option<(Piece, &str)> {
    if let Some(braced) = source.strip_prefix('{') {
        let (class, rest) = braced.split_once('}')?;
        return Some((Piece::Class(ClassName::top_level(class)), rest));
    }
    if let Some(rest) = source.strip_prefix("$dir") {
        return Some((Piece::TempDir, rest));
    }
    let (code, rest) = source.strip_prefix('$')?.split_at_checked(1)?;
    let piece = match code {
        "*" => Piece::Spread,
        "T" => Piece::TypeArguments,
        digit => Piece::Argument(digit.parse().ok()?),
    };
    Some((piece, rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn placeholders_are_split_from_the_text_around_them() {
        let source = "{java.nio.file.Files}.write($dir, $1)$T$*";
        let text = |text: &str| Piece::Text(text.into());

        let template = Template::parse(source);

        assert_eq!(
            template.pieces,
            [
                Piece::Class(ClassName::new("java.nio.file", "Files")),
                text(".write("),
                Piece::TempDir,
                text(", "),
                Piece::Argument(1),
                text(")"),
                Piece::TypeArguments,
                Piece::Spread
            ]
        );
        assert_eq!(template.source_length(), source.len());
    }

    #[test]
    fn a_stray_dollar_or_brace_is_text() {
        assert_eq!(Template::parse("a$b{"), Template::text("a$b{".into()));
    }
}
