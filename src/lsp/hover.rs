//! Says which tests run a line, or why none does.

use std::collections::{BTreeMap, BTreeSet};

use gen_lsp_types::{Hover, MarkupContent, MarkupKind};

use super::documents::{Document, Documents};
use super::uri;
use crate::report::summary::counted;
use crate::report::{ClassReport, TestReport};

const MAX_LISTED: usize = 8;

/// The text of a hover. Whatever comes from the subject is escaped, so it is never read as markup.
struct HoverText {
    is_markdown: bool,
    blocks: Vec<String>,
}

pub(super) fn at(
    document: &Document,
    row: u32,
    documents: &Documents,
    is_markdown: bool,
) -> Option<Hover> {
    let run = document.results.as_ref()?.runs.first()?;
    let line = run.line_at(row)?;
    let mut hover = HoverText {
        is_markdown,
        blocks: Vec::new(),
    };
    for class in run.classes() {
        hover.describe(class, line, &covering(class, line, documents));
    }
    let kind = if is_markdown {
        MarkupKind::Markdown
    } else {
        MarkupKind::PlainText
    };
    let content = MarkupContent::new(kind, hover.blocks.join("\n\n"));
    (!hover.blocks.is_empty()).then(|| Hover::new(content.into(), None))
}

/// The tests that run a line and that their files still have, each with its own line there.
fn covering<'a>(
    class: &'a ClassReport,
    line: u32,
    documents: &Documents,
) -> Vec<(&'a TestReport, usize)> {
    let mut texts = BTreeMap::new();
    let tests = class
        .suite
        .tests
        .iter()
        .filter(|it| it.lines.contains(&line));
    let placed = tests.filter_map(|test| {
        let text = texts
            .entry(&test.file)
            .or_insert_with(|| documents.text_of(&test.file, class.encoding));
        let heads = [format!(" {}(", test.name), format!("`{}`(", test.name)];
        let row = text
            .as_ref()?
            .lines()
            .position(|it| heads.iter().any(|head| it.contains(head)))?;
        Some((test, row + 1))
    });
    placed.collect()
}

impl HoverText {
    fn describe(&mut self, class: &ClassReport, line: u32, tests: &[(&TestReport, usize)]) {
        let lines = &class.suite.branch_lines;
        let taken = tests.iter().flat_map(|it| &it.0.branches);
        let taken: BTreeSet<_> = taken.filter(|&&it| lines.get(it) == Some(&line)).collect();
        let branches = match lines.iter().filter(|&&it| it == line).count() {
            0 => String::new(),
            total => format!(", taking {} of its {total} branches", taken.len()),
        };
        let listed = tests.iter().map(|(test, row)| {
            let name = match self.is_markdown {
                true => format!(
                    "[{}]({}#L{row})",
                    self.escape(&test.name),
                    uri::from_path(&test.file)
                ),
                false => test.name.clone(),
            };
            format!("{name} {}", self.escape(&test.rationale))
                .trim_end()
                .to_owned()
        });
        self.list(
            &format!("Run by {}{branches}:", counted(tests.len(), "test")),
            listed.collect(),
        );

        let missed = class
            .missed_lines
            .iter()
            .filter(|it| it.lines.contains(&line));
        let missed: Vec<_> = missed.map(|it| self.escape(&it.reason)).collect();
        let untaken = class
            .uncovered
            .iter()
            .filter(|it| it.line == line && missed.is_empty());
        let untaken: BTreeSet<_> = untaken.map(|it| self.escape(&it.reason)).collect();
        self.list("No generated test runs this line:", missed);
        self.list("A branch is missed:", untaken.into_iter().collect());

        let survivors = class.mutation.iter().flat_map(|it| &it.survivors);
        let survivors = survivors.filter(|it| it.line == line && !tests.is_empty());
        self.list(
            "No test notices these mutants:",
            survivors.map(|it| self.escape(&it.description)).collect(),
        );
    }

    /// Adds nothing if there are no items.
    fn list(&mut self, heading: &str, mut items: Vec<String>) {
        if items.len() > MAX_LISTED + 1 {
            let more = format!("and {} more", items.len() - MAX_LISTED);
            items.splice(MAX_LISTED.., [more]);
        }
        if !items.is_empty() {
            self.blocks
                .push(format!("{heading}\n- {}", items.join("\n- ")));
        }
    }

    fn escape(&self, text: &str) -> String {
        let mut plain = String::new();
        for (at, letter) in text.char_indices() {
            let is_word = |it: Option<char>| it.is_some_and(char::is_alphanumeric);
            // Markdown reads no emphasis inside a word.
            let is_inner =
                || is_word(text[..at].chars().last()) && is_word(text[at + 1..].chars().next());
            let is_markup = "\\`*[]<>&~|#$".contains(letter) || (letter == '_' && !is_inner());
            plain.extend((self.is_markdown && is_markup).then_some('\\'));
            plain.push(if letter.is_control() { ' ' } else { letter });
        }
        plain
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_subjects_text_is_never_markup() {
        let hover = HoverText {
            is_markdown: true,
            blocks: Vec::new(),
        };

        assert_eq!(
            hover.escape("f_счёт \"</script>\" _a_\n![x](y)"),
            r#"f_счёт "\</script\>" \_a\_ !\[x\](y)"#
        );
    }
}
