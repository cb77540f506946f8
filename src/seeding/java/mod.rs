//! Turns JUnit source into tests.
//!
//! The reader interprets a test method. It computes with constants itself, follows the source's
//! own helpers, and runs each call of the class path in a worker as it comes to it. So it takes the
//! branches and turns of a loop that JUnit would, and it leaves plain statements behind.
//!
//! `junit` drives the `interpreter`, which keeps its state in `scopes` and `arrays`. It asks `types`,
//! `overloads` and `inference` what javac would decide, and has the `recorder` run each call and
//! add it to the `log`, from which the tests are cut.

mod arrays;
mod budget;
mod inference;
mod interpreter;
mod junit;
mod literals;
mod log;
mod notes;
mod number;
pub(crate) mod outline;
mod overloads;
mod recorder;
mod scopes;
#[cfg(test)]
mod tests;
mod types;
mod value;

pub(crate) use literals::{harvest, text};

use self::interpreter::Interpreter;
use self::outline::{ClassId, Outline, is_test};
use self::recorder::{Recorder, ValueGenerator};
use super::Disagreement;
use crate::Result;
use crate::catalog::{Catalog, Extension, Hints};
use crate::runner::Trace;
use crate::source::syntax::Node;
use crate::testcase::Test;

/// Runs a test with its values observed.
pub(crate) type Run<'l> = dyn FnMut(&Catalog, &Test) -> Result<Trace> + 'l;

/// Gives the first bytes of the resource file with a name.
pub(crate) type Resources<'l> = dyn Fn(&str) -> Option<Vec<u16>> + 'l;

/// Reads the test methods of one subject.
pub(crate) struct Reader<'l> {
    /// The catalog, which grows by the members that the tests call.
    pub extension: Extension<'l>,
    pub resources: &'l Resources<'l>,
    run: &'l mut Run<'l>,
    generator: ValueGenerator<'l>,
}

/// A test method, together with the class that it runs in, which may have inherited it.
#[derive(Clone, Copy)]
pub(crate) struct Case<'s> {
    pub class: ClassId,
    /// The class that declares it.
    pub owner: ClassId,
    /// None for the statements that stand outside any method.
    pub method: Option<Node<'s>>,
}

/// The result of reading a test method.
pub(crate) struct Reading {
    /// The first is as much of the method as one test can hold.
    pub tests: Vec<Test>,
    /// The first thing that had to be guessed or left out.
    pub flaw: Option<String>,
    pub disagreements: Vec<Disagreement>,
}

impl<'l> Reader<'l> {
    /// `catalog` and `hints` are those of the search, from which missing values are made.
    pub fn new(
        extension: Extension<'l>,
        (catalog, hints): (&'l Catalog, &'l Hints),
        seed: u64,
        run: &'l mut Run<'l>,
    ) -> Self {
        Self {
            generator: ValueGenerator::new(catalog, hints, seed),
            resources: &|_| None,
            extension,
            run,
        }
    }

    pub fn read<'s>(&'s mut self, outline: &'s Outline<'s>, case: Case<'s>) -> Result<Reading> {
        let recorder = Recorder::new(&mut self.extension, self.run, &mut self.generator);
        let mut interpreter = Interpreter::new(outline, case.class, recorder, self.resources);
        // However it ended, the statements so far are of use.
        drop(match case.method {
            Some(method) => junit::test(&mut interpreter, case.owner, method),
            None => junit::statements_past_throws(
                &mut interpreter,
                &outline.classes[case.class].members,
            ),
        });
        let mut recorder = interpreter.recorder;
        recorder.failure.take().map_or(Ok(()), Err)?;
        Ok(Reading {
            tests: recorder.log.tests(recorder.catalog()),
            flaw: recorder.notes.flaw,
            disagreements: recorder.notes.disagreements,
        })
    }
}

/// The tests of a class, with those that it inherits.
pub(crate) fn cases<'s>(outline: &Outline<'s>, class: ClassId) -> Vec<Case<'s>> {
    let declared = &outline.classes[class];
    let is_file = declared.outer.is_none();
    if declared.node.has_modifier("abstract") || (declared.name.is_empty() && !is_file) {
        return Vec::new();
    }
    let methods = outline
        .methods(class)
        .into_iter()
        .filter(|it| is_test(it.1));
    let mut found: Vec<_> = methods
        .map(|(owner, method)| Case {
            class,
            owner,
            method: Some(method),
        })
        .collect();
    let is_loose = |member: &Node| {
        member.kind().ends_with("_statement")
            || member.kind() == "method_invocation"
            || (found.is_empty() && member.kind() == "local_variable_declaration")
    };
    if is_file && declared.members.iter().any(is_loose) {
        found.push(Case {
            class,
            owner: class,
            method: None,
        });
    }
    found
}
