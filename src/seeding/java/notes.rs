//! What reading one test method has to report: where it was inexact, and where the code disagreed
//! with the test.

use super::Disagreement;
use super::value::{Form, Value};
use crate::java::types::Type;
use crate::source::syntax::Node;

const MAX_DISAGREEMENTS: usize = 3;

pub(super) struct Notes<'s> {
    /// The statement being read.
    pub current: Option<Node<'s>>,
    /// The first thing that was guessed or left out. After it, the values may not be the source's.
    pub flaw: Option<String>,
    pub disagreements: Vec<Disagreement>,
    /// So far, nothing has depended on chance or on the machine, and nothing has failed.
    pub is_deterministic: bool,
}

impl<'s> Notes<'s> {
    pub fn new() -> Self {
        Self {
            current: None,
            flaw: None,
            disagreements: Vec::new(),
            is_deterministic: true,
        }
    }

    /// Notes that the statements no longer do all that the source does. Only the first flaw is kept.
    pub fn add_flaw(&mut self, why: &str) {
        if self.flaw.is_none() {
            let place = self
                .current
                .map_or("the test".into(), |it| format!("`{}`", it.excerpt()));
            self.flaw = Some(format!("{place} {why}"));
        }
    }

    /// Notes a flaw, and gives an unknown value in place of what could not be read.
    pub fn unread(&mut self, ty: Option<Type>) -> Value<'s> {
        self.add_flaw("could not be read");
        Value::new(Form::Unknown, ty)
    }

    /// Notes a disagreement, unless the test was read inexactly or may behave otherwise elsewhere.
    pub fn disagree(&mut self, actual: String) {
        if self.flaw.is_none()
            && self.is_deterministic
            && self.disagreements.len() < MAX_DISAGREEMENTS
        {
            let expected = self.current.map(Node::excerpt).unwrap_or_default();
            self.disagreements.push(Disagreement {
                expected,
                actual: actual.chars().take(240).collect(),
            });
        }
    }

    /// Notes that an exception was not expected. `lineage` is its class and superclasses.
    pub fn threw(&mut self, lineage: &[String]) {
        self.disagree(format!(
            "{} was thrown",
            lineage.first().map_or("an exception", String::as_str)
        ));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_first_flaw_is_kept() {
        let mut notes = Notes::new();

        notes.add_flaw("is too long");
        notes.unread(None);

        assert_eq!(notes.flaw.unwrap(), "the test is too long");
    }

    #[test]
    fn a_test_disagrees_only_while_it_is_exact_and_deterministic() {
        let [mut exact, mut flawed, mut random] = [(); 3].map(|()| Notes::new());
        flawed.add_flaw("could not be read");
        random.is_deterministic = false;

        let counts = [&mut exact, &mut flawed, &mut random].map(|notes| {
            notes.threw(&["IOException".into()]);
            notes.disagreements.len()
        });

        assert_eq!(counts, [1, 0, 0]);
        assert_eq!(exact.disagreements[0].actual, "IOException was thrown");
    }
}
