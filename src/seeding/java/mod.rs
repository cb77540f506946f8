//! Turns JUnit source into tests.
//!
//! The reader interprets a test method. It computes with constants itself, follows the source's
//! own helpers, and runs each call of the class path in a worker as it comes to it. So it takes the
//! branches and turns of a loop that JUnit would, and it leaves plain statements behind.

mod arrays;
mod assertions;
mod calls;
mod constants;
mod expressions;
mod inference;
mod lifecycle;
mod log;
mod names;
mod objects;
pub(crate) mod outline;
mod overloads;
mod reader;
mod statements;
mod stubs;
#[cfg(test)]
mod tests;
mod value;

use serde::{Deserialize, Serialize};

pub(crate) use constants::{harvest, text};

use self::outline::{ClassId, Outline, is_test};
use self::reader::Reader;
use crate::Result;
use crate::catalog::{Catalog, Extension, Hints, TypeId};
use crate::runner::Trace;
use crate::source::MAX_NESTING;
use crate::source::syntax::Node;
use crate::testcase::{Breeder, Guide, Random, Techniques, Test};

/// The stack that reading needs at that depth, with room to spare.
pub(crate) const STACK_BYTES: usize = 32 << 20;

/// Runs a test with its values observed.
pub(crate) type Run<'l> = dyn FnMut(&Catalog, &Test) -> Result<Trace> + 'l;

/// What the reader works with.
pub(crate) struct Lab<'l> {
    pub extension: Extension<'l>,
    /// The start of the resource file with a name.
    pub resources: &'l dyn Fn(&str) -> Option<Vec<u16>>,
    run: &'l mut Run<'l>,
    /// The catalog before it was extended, from which missing values are made up.
    base: (&'l Catalog, &'l Hints, Guide),
    seed: u64,
    inventions: u64,
    /// Nothing in the test being read has depended on chance or on the machine, or failed.
    is_steady: bool,
}

/// A test method, as one class has it.
#[derive(Clone, Copy)]
pub(crate) struct Case<'s> {
    pub class: ClassId,
    /// The class that declares it.
    pub owner: ClassId,
    /// None for the statements that stand outside any method.
    pub method: Option<Node<'s>>,
}

/// What became of a test method.
pub(crate) struct Reading {
    /// The first is as much of the method as one test can hold.
    pub tests: Vec<Test>,
    /// The first thing that had to be guessed or left out.
    pub flaw: Option<String>,
    pub disagreements: Vec<Disagreement>,
}

/// A test expected one thing, and the code did another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Disagreement {
    pub expected: String,
    pub actual: String,
}

impl<'l> Lab<'l> {
    pub fn new(
        extension: Extension<'l>,
        base: (&'l Catalog, &'l Hints),
        seed: u64,
        run: &'l mut Run<'l>,
    ) -> Self {
        Self {
            base: (base.0, base.1, Guide::new(base.0, Techniques::default())),
            inventions: 0,
            is_steady: true,
            resources: &|_| None,
            extension,
            run,
            seed,
        }
    }

    pub fn read<'s>(&'s mut self, outline: &'s Outline<'s>, case: Case<'s>) -> Result<Reading> {
        self.is_steady = true;
        let mut reader = Reader::new(outline, self, case.class);
        // However it ended, the statements so far are of use.
        drop(match case.method {
            Some(method) => reader.test(case.owner, method),
            None => reader.leniently(&outline.classes[case.class].members),
        });
        reader.failure.take().map_or(Ok(()), Err)?;
        Ok(Reading {
            tests: reader.log.tests(reader.catalog()),
            flaw: reader.flaw,
            disagreements: reader.disagreements,
        })
    }

    fn run(&mut self, test: &Test) -> Result<Trace> {
        (self.run)(self.extension.catalog(), test)
    }

    /// Statements that make a value, and the position of the one that gives it.
    fn invent(&mut self, ty: TypeId) -> Option<(Test, usize)> {
        let (catalog, hints, guide) = &self.base;
        self.inventions += 1;
        let random = Random::new(self.seed.rotate_left(16) ^ 2, self.inventions);
        catalog.type_ids().find(|&it| it == ty)?;
        Breeder::new(catalog, hints, guide, random).making(ty)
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
    let is_loose = |it: &Node| {
        it.kind().ends_with("_statement")
            || it.kind() == "method_invocation"
            || (found.is_empty() && it.kind() == "local_variable_declaration")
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
