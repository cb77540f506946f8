//! Adds statements to the log, and runs each call in a worker as it is added.

use super::Run;
use super::budget::Budget;
use super::log::Log;
use super::notes::Notes;
use super::value::{Exit, Flow};
use crate::Error;
use crate::catalog::{Catalog, Extension, Hints, LiteralKind, OperationId, TypeId};
use crate::java::source::ClassName;
use crate::java::types::Type;
use crate::runner::{Marks, Outcome};
use crate::testcase::{Breeder, Guide, Input, Literal, Random, Statement, Test};

const GENERATION_TRIES: usize = 4;

/// Makes random values, in place of those that could not be read.
pub(super) struct ValueGenerator<'l> {
    /// The catalog as it was before it was extended, which the hints describe.
    catalog: &'l Catalog,
    hints: &'l Hints,
    guide: Guide,
    seed: u64,
    count: u64,
}

impl<'l> ValueGenerator<'l> {
    pub fn new(catalog: &'l Catalog, hints: &'l Hints, seed: u64) -> Self {
        Self {
            guide: Guide::new(catalog, Default::default()),
            count: 0,
            catalog,
            hints,
            seed,
        }
    }

    /// Statements that make a value, and the position of the one that gives it.
    fn generate(&mut self, ty: TypeId) -> Option<(Test, usize)> {
        self.count += 1;
        let random = Random::new(self.seed.rotate_left(16) ^ 2, self.count);
        self.catalog.type_ids().find(|&it| it == ty)?;
        Breeder::new(self.catalog, self.hints, &self.guide, random).making(ty)
    }
}

/// The record of reading one test method.
pub(super) struct Recorder<'s, 'l> {
    pub extension: &'s mut Extension<'l>,
    pub log: Log,
    pub notes: Notes<'s>,
    pub budget: Budget,
    /// The error of a worker, which ended the reading.
    pub failure: Option<Error>,
    runner: &'s mut Run<'l>,
    generator: &'s mut ValueGenerator<'l>,
}

impl<'s, 'l> Recorder<'s, 'l> {
    pub fn new(
        extension: &'s mut Extension<'l>,
        runner: &'s mut Run<'l>,
        generator: &'s mut ValueGenerator<'l>,
    ) -> Self {
        Self {
            log: Log::default(),
            notes: Notes::new(),
            budget: Budget::default(),
            failure: None,
            extension,
            runner,
            generator,
        }
    }

    pub fn catalog(&self) -> &Catalog {
        self.extension.catalog()
    }

    pub fn type_at(&self, entry: usize) -> Type {
        self.log.type_at(entry, self.catalog())
    }

    pub fn inputs_of(&self, operation: OperationId) -> Vec<Type> {
        let catalog = self.catalog();
        catalog[operation]
            .inputs
            .iter()
            .map(|&it| catalog[it].java.clone())
            .collect()
    }

    /// Counts some evaluated nodes, and stops the reading if any limit has been reached.
    pub fn spend(&mut self, nodes: usize) -> Flow<'s, ()> {
        self.budget.nodes += nodes;
        if self.budget.is_spent(self.log.entries.len()) {
            self.notes.add_flaw("is too long or too deeply nested");
            return Err(Exit::Stop);
        }
        Ok(())
    }

    /// Logs a literal. None if no test can name its type.
    pub fn literal(&mut self, ty: &Type, literal: Literal) -> Option<usize> {
        let ty = self.extension.type_id(ty)?;
        Some(
            self.log
                .push(Statement::Literal(ty, literal), self.extension.catalog()),
        )
    }

    /// Logs a call and runs it. None if it cannot be part of a test.
    pub fn run(
        &mut self,
        operation: OperationId,
        inputs: &[Input],
    ) -> Flow<'s, Option<(usize, Marks)>> {
        let entry = self.log.push(
            Statement::Call(operation, inputs.into()),
            self.extension.catalog(),
        );
        self.run_entry(entry)
    }

    fn run_entry(&mut self, entry: usize) -> Flow<'s, Option<(usize, Marks)>> {
        self.spend(1)?;
        let Some(cut) = self.log.cut(entry, self.catalog()) else {
            self.notes.add_flaw("needs too many statements");
            return Ok(None);
        };
        let trace = (self.runner)(self.extension.catalog(), &cut.test).map_err(|error| {
            self.failure = Some(error);
            Exit::Stop
        })?;
        self.budget.effort += trace.whole_effort();
        if !trace.is_usable() || trace.length() < cut.test.len() {
            self.notes.add_flaw(&match &trace.outcome {
                Outcome::Refused(action) => action.clone(),
                Outcome::Exhausted | Outcome::Lost => "takes too long".into(),
                _ => "could not be run".into(),
            });
            return if trace.outcome == Outcome::Lost {
                Err(Exit::Stop)
            } else {
                Ok(None)
            };
        }
        let operation = self.log.entries[entry].statement.operation();
        let is_target = operation.is_some_and(|id| self.extension.is_target(id));
        self.log
            .record(entry, &cut, &trace, is_target, self.extension.catalog());
        if trace
            .marks
            .has_any(Marks::SHAKY | Marks::MACHINE | Marks::CLOCK | Marks::RANDOM)
        {
            self.notes.is_deterministic = false;
        }
        if trace.threw() {
            let lineage = trace.observation.iter().flat_map(|it| &it.thrown);
            let simple = |class: &ClassName| class.simple_name().to_owned();
            return Err(Exit::Threw(lineage.map(simple).collect()));
        }
        Ok(Some((entry, trace.marks)))
    }

    /// Logs a random value of a type, made as the search would make it.
    pub fn generate(&mut self, wanted: &Type) -> Flow<'s, Option<usize>> {
        let Some(id) = self.extension.type_id(wanted) else {
            return Ok(None);
        };
        for _ in 0..GENERATION_TRIES {
            if let Some(entry) = self.try_generating(id)? {
                return Ok(Some(entry));
            }
        }
        Ok(match self.catalog()[id].literal {
            Some(LiteralKind::Primitive(_)) => None,
            _ => self.literal(wanted, Literal::Null),
        })
    }

    fn try_generating(&mut self, ty: TypeId) -> Flow<'s, Option<usize>> {
        let Some((test, made)) = self.generator.generate(ty) else {
            return Ok(None);
        };
        let entries = self.log.append(&test, self.extension.catalog());
        for entry in entries.clone() {
            if self.log.entries[entry].statement.operation().is_some() {
                match self.run_entry(entry) {
                    Ok(Some(_)) => {}
                    Err(Exit::Stop) => return Err(Exit::Stop),
                    _ => return Ok(None),
                }
            }
        }
        Ok(Some(entries.start + made))
    }
}
