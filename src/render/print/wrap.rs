//! Breaks a long line where a formatter would.

const WIDTH: usize = 100;
pub(in crate::render) const CONTINUATION: usize = 8;

/// How a language likes its lines broken.
#[derive(Clone, Copy)]
pub(in crate::render) struct Wrapping {
    /// How many levels of brackets a brace counts as.
    pub brace_depth: i32,
    pub breaks_after_plus: bool,
}

/// A line that is being put together, with the places where it may be broken.
pub(super) struct LongLine {
    wrapping: Wrapping,
    text: String,
    /// Each position comes with its depth in brackets.
    breaks: Vec<(usize, i32)>,
    depth: i32,
}

impl LongLine {
    pub fn new(indent: usize, wrapping: Wrapping) -> Self {
        Self {
            wrapping,
            text: " ".repeat(indent),
            breaks: Vec::new(),
            depth: 0,
        }
    }

    pub fn push_atom(&mut self, atom: &str) {
        self.text += atom;
    }

    pub fn push_code(&mut self, code: &str) {
        for sign in code.chars() {
            let at = self.text.len();
            match (self.text.chars().next_back(), sign) {
                (_, '{') => self.depth += self.wrapping.brace_depth,
                (_, '}') => self.depth -= self.wrapping.brace_depth,
                (Some('-'), '>') => {}
                (_, '(' | '<') => self.depth += 1,
                (_, ')' | '>') => self.depth -= 1,
                (_, ',') => self.breaks.push((at + 1, self.depth)),
                (_, '=') => self.breaks.push((at + 1, self.depth + 1)),
                (Some(' '), '+') => {
                    self.breaks.push((
                        at + usize::from(self.wrapping.breaks_after_plus),
                        self.depth,
                    ));
                }
                (Some(')'), '.') => self.breaks.push((at, self.depth)),
                _ => {}
            }
            self.text.push(sign);
        }
    }

    pub fn wrap(self) -> Vec<String> {
        let text = self.text.trim_end();
        let continuation = text.len() - text.trim_start().len() + CONTINUATION;
        let mut lines = Vec::new();
        // The part of the text that is left starts at `start`, and is written after `indent` spaces.
        let (mut start, mut indent) = (0, 0);
        while indent + text.len() - start > WIDTH {
            let column = |at: usize| (indent + at).saturating_sub(start);
            let mut breaks = self
                .breaks
                .iter()
                .filter(|it| column(it.0) > continuation + 4);
            // The outermost break that fits, and of those the last. Failing that, the first that overflows.
            let fitting = breaks
                .clone()
                .rev()
                .filter(|it| (WIDTH / 4..=WIDTH).contains(&column(it.0)));
            let outermost = fitting.min_by_key(|(_, depth)| *depth);
            let Some(&(at, _)) = outermost.or_else(|| breaks.find(|it| column(it.0) > WIDTH))
            else {
                break;
            };
            lines.push(" ".repeat(indent) + text[start..at].trim_end());
            (start, indent) = (text.len() - text[at..].trim_start().len(), continuation);
        }
        lines.push(" ".repeat(indent) + &text[start..]);
        lines
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `parts` are code and atoms in turn.
    fn wrapped(parts: &[&str], breaks_after_plus: bool) -> Vec<String> {
        let mut line = LongLine::new(
            4,
            Wrapping {
                brace_depth: 1,
                breaks_after_plus,
            },
        );
        for (at, part) in parts.iter().enumerate() {
            if at % 2 == 0 {
                line.push_code(part)
            } else {
                line.push_atom(part)
            }
        }
        line.wrap()
    }

    #[test]
    fn a_line_breaks_between_outer_arguments_and_never_in_an_atom() {
        let text = "a, b + c, ".repeat(7);

        assert_eq!(
            wrapped(
                &["assertEquals(", &text, ", subject.format(first, second));"],
                false
            ),
            [
                format!("    assertEquals({text},"),
                "            subject.format(first, second));".into()
            ]
        );
    }

    #[test]
    fn the_language_decides_which_line_gets_the_plus() {
        let text = "a".repeat(70);
        let parts = ["", &text, " + ", &text];

        assert_eq!(
            wrapped(&parts, true),
            [format!("    {text} +"), format!("            {text}")]
        );
        assert_eq!(
            wrapped(&parts, false),
            [format!("    {text}"), format!("            + {text}")]
        );
    }

    #[test]
    fn a_line_with_no_place_to_break_stays_whole() {
        assert_eq!(wrapped(&["call(", &"a".repeat(200), ");"], false).len(), 1);
    }
}
