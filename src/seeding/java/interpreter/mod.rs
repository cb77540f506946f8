//! Evaluates Java's syntax. Each file here handles one group of constructs, and they call one another
//! as the grammar does.

mod arrays;
mod assertions;
mod calls;
mod expressions;
mod invocation;
mod lambdas;
mod names;
mod objects;
mod stand_ins;
mod statements;

use rustc_hash::FxHashMap;

use super::Resources;
use super::arrays::Arrays;
use super::inference::Inference;
use super::outline::{ClassId, Outline};
use super::overloads::OverloadResolver;
use super::recorder::Recorder;
use super::scopes::{Frame, Scopes};
use super::types::TypeResolver;
use super::value::{Flow, FrameId};
use crate::subject::classes::Classes;

/// Evaluates the source of one test method. Its state is in its parts.
pub(super) struct Interpreter<'s, 'l> {
    pub outline: &'s Outline<'s>,
    pub classes: &'l Classes<'l>,
    pub recorder: Recorder<'s, 'l>,
    pub scopes: Scopes<'s>,
    arrays: Arrays<'s>,
    /// The log's entry for each lambda that a call has taken, by its node and its frame.
    lambdas: FxHashMap<(usize, FrameId), usize>,
    resources: &'s Resources<'l>,
}

impl<'s, 'l> Interpreter<'s, 'l> {
    pub fn new(
        outline: &'s Outline<'s>,
        class: ClassId,
        recorder: Recorder<'s, 'l>,
        resources: &'s Resources<'l>,
    ) -> Self {
        Self {
            classes: recorder.extension.classes(),
            scopes: Scopes::new(outline, class),
            arrays: Arrays::default(),
            lambdas: FxHashMap::default(),
            outline,
            recorder,
            resources,
        }
    }

    /// Resolves names as they are seen from the current frame.
    pub fn types(&self) -> TypeResolver<'_, 's, 'l> {
        let Frame { class, method, .. } = self.scopes.frames[self.scopes.frame];
        TypeResolver {
            outline: self.outline,
            extension: self.recorder.extension,
            class,
            method,
        }
    }

    fn overloads(&self) -> OverloadResolver<'_, 's, 'l> {
        OverloadResolver {
            types: self.types(),
            log: &self.recorder.log,
            objects: &self.scopes.objects,
        }
    }

    fn inference(&self) -> Inference<'_, 'l> {
        Inference {
            classes: self.classes,
            catalog: self.recorder.catalog(),
            log: &self.recorder.log,
        }
    }

    /// Does some work one level deeper. Every recursion passes through here, so the budget bounds it.
    pub fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Flow<'s, T>) -> Flow<'s, T> {
        self.recorder.spend(1)?;
        self.recorder.budget.depth += 1;
        let result = work(self);
        self.recorder.budget.depth -= 1;
        result
    }

    /// Does some work in a new frame.
    pub fn within<T>(
        &mut self,
        frame: Frame<'s>,
        work: impl FnOnce(&mut Self) -> Flow<'s, T>,
    ) -> Flow<'s, T> {
        let outer = (self.scopes.push(frame), self.recorder.notes.current);
        let result = self.nested(work);
        (self.scopes.frame, self.recorder.notes.current) = outer;
        result
    }
}
