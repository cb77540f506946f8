//! Keeps the tests of an injected subject in shape: the subject is made once, just before its first
//! use, and only the optional inputs that the test's calls can read are filled.

use smallvec::SmallVec;

use super::{Breeder, Input, Statement};
use crate::catalog::{InputPurpose, OperationId, Role, StandInForm};

/// Most injected classes keep no state, so most tests keep only their last call.
const ONE_CALL: f32 = 0.75;

impl Breeder<'_> {
    /// Sets `scope` to the methods that the test's calls may run.
    pub(super) fn rescope(&mut self) {
        if self.catalog.policy.fills_optional_inputs {
            self.scope = self.hints.scope_of(self.test.operations(), self.catalog);
        }
    }

    /// Widens the scope for a call that is about to be built. If the call would inject the subject a
    /// second time, returns the position of the first.
    pub(super) fn prepare_call(&mut self, id: OperationId) -> Option<usize> {
        let (catalog, operation) = (self.catalog, &self.catalog[id]);
        if operation.role != Role::Target {
            return None;
        }
        let (own, made) = (&self.hints.scopes[operation.member], self.subject());
        self.is_widened |= made.is_some() && !own.is_subset(&self.scope);
        self.scope.union_with(own);
        let injection = catalog.injection()?;
        // The subject's statement is where mocks of static methods and of constructors begin.
        let mocks_statics = catalog[injection]
            .stand_ins
            .iter()
            .any(|it| it.form == StandInForm::StaticMock)
            || !catalog.application.as_ref()?.toolkit.schedulers.is_empty();
        if made.is_none() && id != injection && mocks_statics {
            self.call(injection, None, 1);
        }
        made.filter(|_| id == injection)
    }

    fn subject(&self) -> Option<usize> {
        let injection = self.catalog.injection()?;
        self.test
            .statements
            .iter()
            .rposition(|it| it.operation() == Some(injection))
    }

    /// Leaves a test one subject, made just before its first use, and no value that goes unread.
    pub(super) fn tidy(&mut self) {
        let (catalog, subject) = (self.catalog, self.subject());
        let last = self
            .test
            .statements
            .iter()
            .rposition(|it| self.is_target(it));
        let (uses, is_single) = (
            self.test.use_counts(),
            catalog.policy.prefers_one_call && self.random.chance(ONE_CALL),
        );
        let is_unwanted = |(at, statement): (usize, &Statement)| match statement.operation()
            == catalog.injection()
        {
            true => statement.operation().is_some() && Some(at) != subject,
            false => {
                is_single
                    && self.is_target(statement)
                    && uses[at] == 0
                    && Some(at) != last
                    && !statement
                        .operation()
                        .is_some_and(|id| catalog[id].name.starts_with("set"))
            }
        };
        let unwanted: SmallVec<[bool; 64]> = self
            .test
            .statements
            .iter()
            .enumerate()
            .map(is_unwanted)
            .collect();
        self.test.remove(|at| unwanted[at]);
        self.rescope();
        if let Some(subject) = self.subject().filter(|_| self.is_widened) {
            self.fill_up(subject);
        }
        self.empty_unread_inputs();
        self.delay_subject();
    }

    /// Empties the optional inputs that no call can read, and those that hold null to no purpose.
    fn empty_unread_inputs(&mut self) {
        let catalog = self.catalog;
        for position in 0..self.test.len() {
            for (slot, optional) in self.test.statements[position].optional_inputs(catalog) {
                let statement = &self.test.statements[position];
                let input = statement.inputs()[slot];
                if input == Input::Default {
                    continue;
                }
                let is_idle = match optional.purpose {
                    InputPurpose::Later(method) => statement
                        .first_filled(InputPurpose::Answer(method), catalog)
                        .is_none(),
                    _ => input
                        .position()
                        .is_some_and(|at| self.test.statements[at].is_null()),
                };
                if is_idle || !self.is_relevant(optional) {
                    self.test.statements[position].set_input(slot, Input::Default);
                }
            }
        }
    }

    /// Moves the subject's statement to just before the first call that needs it.
    fn delay_subject(&mut self) {
        let Some(old) = self.subject() else {
            return;
        };
        let needs_it = |statement: &Statement| {
            self.is_target(statement) || statement.uses().any(|used| used == old)
        };
        let new = old
            + self.test.statements[old + 1..]
                .iter()
                .position(needs_it)
                .unwrap_or(0);
        self.test.statements[old..=new].rotate_left(1);
        for statement in &mut self.test.statements[old..] {
            statement.renumber(|used| match used {
                _ if used == old => new,
                _ => used - usize::from((old..=new).contains(&used)),
            });
        }
    }

    fn is_target(&self, statement: &Statement) -> bool {
        statement
            .operation()
            .is_some_and(|id| self.catalog[id].role == Role::Target)
    }
}
