//! Lines of tokens, between the syntax tree and the text. Their symbols are not resolved yet.

use crate::render::tree::Symbol;

/// For a line of a suite: the number of the test that it belongs to, and of the assertion that it makes.
pub(crate) type Origin = Option<(usize, Option<usize>)>;

pub(super) enum Token {
    /// Keywords and punctuation. A long line may be broken at the punctuation.
    Code(String),
    /// A name, a literal or a comment, which is never broken.
    Atom(String),
    Symbol(Symbol),
}

#[derive(Default)]
pub(super) struct Line {
    pub indent: usize,
    pub tokens: Vec<Token>,
    pub origin: Origin,
}

#[derive(Default)]
pub(in crate::render) struct Document {
    pub(super) lines: Vec<Line>,
    /// The indentation and the origin that the next line gets.
    pub indent: usize,
    pub origin: Origin,
}

/// The room that some code takes, if all its classes are imported.
pub(in crate::render) struct Extent {
    pub width: usize,
    pub is_multiline: bool,
    pub has_braces: bool,
}

impl Document {
    pub fn new_line(&mut self) {
        self.lines.push(Line {
            indent: self.indent,
            tokens: Vec::new(),
            origin: self.origin,
        });
    }

    pub fn code(&mut self, code: &str) {
        self.push(Token::Code(code.into()));
    }

    pub fn atom(&mut self, atom: &str) {
        self.push(Token::Atom(atom.into()));
    }

    pub fn symbol(&mut self, symbol: Symbol) {
        self.push(Token::Symbol(symbol));
    }

    fn push(&mut self, token: Token) {
        match self.lines.last_mut() {
            Some(line) => line.tokens.push(token),
            None => {
                self.new_line();
                self.push(token);
            }
        }
    }

    /// Adds source that was written by hand. It may span lines, and its strings stay whole.
    pub fn source(&mut self, source: &str) {
        for (number, line) in source.split('\n').enumerate() {
            if number > 0 {
                self.new_line();
            }
            for (at, part) in line.split('"').enumerate() {
                if at > 0 {
                    self.atom("\"");
                }
                if at % 2 == 0 {
                    self.code(part)
                } else {
                    self.atom(part)
                }
            }
        }
    }

    /// Indents the lines that `print` starts.
    pub fn indented(&mut self, by: usize, print: impl FnOnce(&mut Self)) {
        self.indent += by;
        print(self);
        self.indent -= by;
    }

    pub fn separated<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        separator: &str,
        mut print: impl FnMut(&mut Self, T),
    ) {
        for (at, item) in items.into_iter().enumerate() {
            if at > 0 {
                self.code(separator);
            }
            print(self, item);
        }
    }

    /// In the order of their use.
    pub fn symbols(&self) -> impl Iterator<Item = &Symbol> {
        self.tokens().filter_map(|token| match token {
            Token::Symbol(symbol) => Some(symbol),
            _ => None,
        })
    }

    /// Whether some name or literal is exactly this.
    pub fn has_word(&self, word: &str) -> bool {
        self.tokens()
            .any(|it| matches!(it, Token::Atom(atom) if atom == word))
    }

    pub fn extent(&self) -> Extent {
        let width = |token: &Token| match token {
            Token::Code(text) | Token::Atom(text) => text.chars().count(),
            Token::Symbol(symbol) => super::imports::simple_name(symbol).chars().count(),
        };
        Extent {
            width: self.tokens().map(width).sum(),
            is_multiline: self.lines.len() > 1,
            has_braces: self
                .tokens()
                .any(|it| matches!(it, Token::Code(code) if code.contains('{'))),
        }
    }

    fn tokens(&self) -> impl Iterator<Item = &Token> {
        self.lines.iter().flat_map(|line| &line.tokens)
    }
}
