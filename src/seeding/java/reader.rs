//! The state of reading one test method, and the running of each call that it comes to.

use rustc_hash::FxHashMap;

use super::arrays::Array;
use super::log::Log;
use super::objects::Object;
use super::outline::{ClassId, Outline};
use super::value::{Exit, Flow, Form, FrameId, ObjectId, Value};
use super::{Disagreement, Lab, MAX_NESTING};
use crate::Error;
use crate::catalog::MAX_TEXT;
use crate::catalog::{Catalog, LiteralKind, OperationId, TypeId};
use crate::java::source::ClassName;
use crate::java::types::{STRING, Type};
use crate::runner::{self, Marks, Outcome};
use crate::source::syntax::Node;
use crate::subject::classes::Classes;
use crate::testcase::{Input, Literal, Statement};

/// The most nodes that one test method may evaluate, and entries that it may log.
const FUEL: usize = 400_000;
const MAX_ENTRIES: usize = 4000;
/// The most steps that its runs may take together.
const MAX_EFFORT: u64 = 20_000_000;
const INVENTION_TRIES: usize = 4;

/// The variables of one call of a method or a lambda.
pub(super) struct Frame<'s> {
    /// The class whose code is being read.
    pub class: ClassId,
    pub this: Option<ObjectId>,
    /// The frame whose variables this one sees too.
    pub parent: Option<FrameId>,
    pub locals: FxHashMap<&'s str, Value<'s>>,
    pub method: Option<Node<'s>>,
}

pub(super) struct Reader<'s, 'l> {
    pub outline: &'s Outline<'s>,
    pub classes: &'l Classes<'l>,
    pub lab: &'s mut Lab<'l>,
    pub log: Log,
    pub frames: Vec<Frame<'s>>,
    pub frame: FrameId,
    /// The first is the test's own.
    pub objects: Vec<Object<'s>>,
    /// By owner, which a static field lacks, and by the node that declares it.
    pub fields: FxHashMap<(Option<ObjectId>, usize), Value<'s>>,
    pub arrays: Vec<Array<'s>>,
    /// The stub for each lambda, by its node and its frame.
    pub stubs: FxHashMap<(usize, FrameId), usize>,
    /// The first thing that was guessed or left out. After it, the values may not be the source's.
    pub flaw: Option<String>,
    pub disagreements: Vec<Disagreement>,
    pub failure: Option<Error>,
    /// The statement being read.
    pub current: Option<Node<'s>>,
    fuel: usize,
    depth: usize,
    effort: u64,
}

impl<'s, 'l> Reader<'s, 'l> {
    pub fn new(outline: &'s Outline<'s>, lab: &'s mut Lab<'l>, class: ClassId) -> Self {
        Self {
            classes: lab.extension.classes(),
            log: Log::default(),
            frames: vec![Frame {
                class,
                this: Some(0),
                parent: None,
                locals: FxHashMap::default(),
                method: None,
            }],
            frame: 0,
            objects: vec![Object::new(class, None)],
            fields: FxHashMap::default(),
            arrays: Vec::new(),
            stubs: FxHashMap::default(),
            flaw: None,
            disagreements: Vec::new(),
            failure: None,
            current: None,
            fuel: FUEL,
            depth: 0,
            effort: 0,
            outline,
            lab,
        }
    }

    pub fn catalog(&self) -> &Catalog {
        self.lab.extension.catalog()
    }

    pub fn here(&mut self) -> &mut Frame<'s> {
        &mut self.frames[self.frame]
    }

    pub fn class(&self) -> ClassId {
        self.frames[self.frame].class
    }

    pub fn spend(&mut self, fuel: usize) -> Flow<'s, ()> {
        self.fuel = self.fuel.saturating_sub(fuel);
        if self.fuel > 0
            && self.depth < MAX_NESTING
            && self.log.entries.len() < MAX_ENTRIES
            && self.effort < MAX_EFFORT
        {
            return Ok(());
        }
        self.spoil("is too long or too deeply nested");
        Err(Exit::Stop)
    }

    /// Every recursion passes through here, which bounds it.
    pub fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Flow<'s, T>) -> Flow<'s, T> {
        self.spend(1)?;
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    pub fn within<T>(
        &mut self,
        frame: Frame<'s>,
        work: impl FnOnce(&mut Self) -> Flow<'s, T>,
    ) -> Flow<'s, T> {
        self.frames.push(frame);
        let outer = (
            std::mem::replace(&mut self.frame, self.frames.len() - 1),
            self.current,
        );
        let result = self.nested(work);
        (self.frame, self.current) = outer;
        result
    }

    /// Notes that the statements are no longer all that the source says.
    pub fn spoil(&mut self, why: &str) {
        if self.flaw.is_none() {
            let place = self
                .current
                .map_or("the test".into(), |it| format!("`{}`", it.excerpt()));
            self.flaw = Some(format!("{place} {why}"));
        }
    }

    pub fn unread(&mut self, ty: Option<Type>) -> Value<'s> {
        self.spoil("could not be read");
        Value::new(Form::Unknown, ty)
    }

    pub fn type_at(&self, entry: usize) -> Type {
        let catalog = self.catalog();
        catalog[self.log.entries[entry].statement.ty(catalog)]
            .java
            .clone()
    }

    pub fn literal(&mut self, ty: &Type, literal: Literal) -> Option<usize> {
        let ty = self.lab.extension.type_id(ty)?;
        Some(self.log.push(
            Statement::Literal(ty, literal),
            self.lab.extension.catalog(),
        ))
    }

    /// Logs a call and runs it. None if it cannot be part of a test.
    pub fn run(
        &mut self,
        operation: OperationId,
        inputs: &[Input],
    ) -> Flow<'s, Option<(usize, Marks)>> {
        let entry = self.log.push(
            Statement::Call(operation, inputs.into()),
            self.lab.extension.catalog(),
        );
        self.run_entry(entry)
    }

    fn run_entry(&mut self, entry: usize) -> Flow<'s, Option<(usize, Marks)>> {
        self.spend(1)?;
        let Some(cut) = self.log.cut(entry, self.catalog()) else {
            self.spoil("needs too many statements");
            return Ok(None);
        };
        let trace = self.lab.run(&cut.test).map_err(|error| {
            self.failure = Some(error);
            Exit::Stop
        })?;
        self.effort += trace.whole_effort();
        if !trace.is_usable() || trace.length() < cut.test.len() {
            self.spoil(&match &trace.outcome {
                Outcome::Refused(deed) => deed.clone(),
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
        let is_target = operation.is_some_and(|id| self.lab.extension.is_target(id));
        self.log
            .record(entry, &cut, &trace, is_target, self.lab.extension.catalog());
        if trace
            .marks
            .has_any(Marks::SHAKY | Marks::MACHINE | Marks::CLOCK | Marks::RANDOM)
        {
            self.lab.is_steady = false;
        }
        if trace.threw() {
            let lineage = trace.observation.iter().flat_map(|it| &it.thrown);
            let simple = |class: &ClassName| class.simple_name().to_owned();
            return Err(Exit::Threw(lineage.map(simple).collect()));
        }
        Ok(Some((entry, trace.marks)))
    }

    /// Runs a call whose inputs are all values, and gives its result.
    pub fn perform(&mut self, operation: Option<OperationId>, inputs: &[usize]) -> Flow<'s> {
        let Some(operation) = operation else {
            return Ok(self.unread(None));
        };
        let ty = self.catalog()[self.catalog()[operation].result]
            .java
            .clone();
        let inputs: Vec<_> = inputs.iter().map(|&it| Input::of(it)).collect();
        let Some((entry, marks)) = self.run(operation, &inputs)? else {
            return Ok(Value::new(Form::Unknown, Some(ty)));
        };
        // A constant is written out where it is used, unless it may be a fact about this machine.
        let is_portable = !marks.has_any(Marks::SHAKY | Marks::MACHINE | Marks::FILES);
        let state = self.log.entries[entry].state.as_ref();
        let form = match state.and_then(Value::observed).map(|it| it.form) {
            Some(Form::Text(_)) if !is_portable => Form::Made(entry),
            Some(constant) => constant,
            None if matches!(
                state,
                Some(runner::Value::Array(..) | runner::Value::Bytes(_))
            ) && ty.is_array() =>
            {
                let is_plain = is_portable && !self.lab.extension.is_target(operation);
                self.adopt_array(entry, is_plain)
            }
            None => Form::Made(entry),
        };
        Ok(Value::new(form, Some(ty)))
    }

    /// The entry to pass where a type is wanted. It is made up if the value cannot be had.
    pub fn supply(&mut self, value: &Value<'s>, wanted: &Type) -> Flow<'s, Option<usize>> {
        if let Some(entry) = self.nested(|this| this.convert(value, wanted))? {
            return Ok(Some(entry));
        }
        self.spoil("takes a value that could not be read");
        self.invent(wanted)
    }

    fn convert(&mut self, value: &Value<'s>, wanted: &Type) -> Flow<'s, Option<usize>> {
        let entry = match &value.form {
            Form::Unknown => None,
            Form::Null if wanted.is_reference() => return Ok(self.literal(wanted, Literal::Null)),
            Form::Null => None,
            Form::Number(number) => {
                let number = number.to(wanted.unboxed().unwrap_or(number.0));
                self.literal(&Type::Primitive(number.0), number.1)
            }
            Form::Text(units) => {
                if units.len() > MAX_TEXT {
                    self.spoil("takes too long a text");
                }
                self.literal(
                    &Type::named(STRING),
                    Literal::Text(units[..units.len().min(MAX_TEXT)].into()),
                )
            }
            Form::Array(array) => self.make_array(*array)?,
            Form::Made(entry) => Some(*entry),
            Form::Function(node, frame) => {
                self.make_lambda(*node, *frame, value.ty.as_ref().unwrap_or(wanted))?
            }
            Form::Object(object) => self.make_stub(*object, wanted)?,
            Form::Awaiting(_) => {
                let settled = self.settle(value.clone(), Some(wanted))?;
                return self.convert(&settled, wanted);
            }
        };
        let Some(entry) = entry else { return Ok(None) };
        let actual = self.type_at(entry);
        if self.classes.is_assignable(&actual, wanted) {
            return Ok(Some(entry));
        }
        let cast = self.lab.extension.cast(&actual, wanted);
        let Some(cast) = cast else { return Ok(None) };
        Ok(self.run(cast, &[Input::of(entry)])?.map(|it| it.0))
    }

    /// A value as the search would make it.
    fn invent(&mut self, wanted: &Type) -> Flow<'s, Option<usize>> {
        let Some(id) = self.lab.extension.type_id(wanted) else {
            return Ok(None);
        };
        for _ in 0..INVENTION_TRIES {
            if let Some(entry) = self.try_inventing(id)? {
                return Ok(Some(entry));
            }
        }
        Ok(match self.catalog()[id].literal {
            Some(LiteralKind::Primitive(_)) => None,
            _ => self.literal(wanted, Literal::Null),
        })
    }

    fn try_inventing(&mut self, ty: TypeId) -> Flow<'s, Option<usize>> {
        let Some((test, made)) = self.lab.invent(ty) else {
            return Ok(None);
        };
        let entries = self.log.append(&test, self.lab.extension.catalog());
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
