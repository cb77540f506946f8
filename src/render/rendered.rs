//! A suite's source, with the test and the assertion that each line comes from.

use super::print::Origin;

#[derive(Clone)]
pub(crate) struct Rendered {
    pub text: String,
    /// The names of the tests.
    pub names: Vec<String>,
    /// Tests in the same class that are not being checked, and are not run.
    pub others: Vec<String>,
    /// By line.
    origins: Vec<Origin>,
}

impl Rendered {
    pub(crate) fn new(
        lines: impl IntoIterator<Item = (String, Origin)>,
        names: Vec<String>,
    ) -> Self {
        let mut origins = Vec::new();
        let mut text = String::new();
        for (line, origin) in lines {
            text = text + &line + "\n";
            origins.push(origin);
        }
        Self {
            text,
            names,
            others: Vec::new(),
            origins,
        }
    }

    /// Counted from 1.
    pub fn line(&self, number: usize) -> &str {
        self.text
            .lines()
            .nth(number.wrapping_sub(1))
            .unwrap_or_default()
    }

    pub fn source_of(&self, test: usize) -> String {
        let lines = self.text.lines().zip(&self.origins);
        lines
            .filter(|(_, origin)| origin.is_some_and(|(own, _)| own == test))
            .map(|(line, _)| line)
            .collect()
    }

    /// Each test's lines, without the indentation of its first.
    pub(crate) fn sources(&self) -> Vec<String> {
        let mut tests = vec![(None, String::new()); self.names.len()];
        for (line, origin) in self.text.lines().zip(&self.origins) {
            let Some((indent, text)) = origin.and_then(|it| tests.get_mut(it.0)) else {
                continue;
            };
            if indent.is_some() || !line.trim().is_empty() {
                let indent = indent.get_or_insert(&line[..line.len() - line.trim_start().len()]);
                *text += line.strip_prefix(*indent).unwrap_or(line);
                text.push('\n');
            }
        }
        tests.into_iter().map(|it| it.1).collect()
    }

    pub fn origin(&self, line: usize) -> Origin {
        *self.origins.get(line.checked_sub(1)?)?
    }
}
