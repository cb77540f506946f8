//! Foresees the types that the compiler will infer, so that a test says only what it must.

use super::Writer;
use crate::catalog::{Kind, KotlinCall, KotlinInput, KotlinType, Operation, TypeId};
use crate::java::types::Type;
use crate::testcase::Input;

impl<'a> Writer<'a> {
    fn declared(self, position: usize) -> Option<&'a KotlinCall> {
        self.0.operation(position)?.kotlin.as_deref()
    }

    /// The calls that take a value, each with the slot that does.
    fn users(self, position: usize) -> impl Iterator<Item = (&'a Operation, usize)> {
        (position..self.statements.len()).flat_map(move |user| {
            let inputs = self.0.statements[user].inputs().iter().enumerate();
            let slots = inputs.filter(move |it| *it.1 == Input::of(position));
            slots.filter_map(move |(slot, _)| Some((self.0.operation(user)?, slot)))
        })
    }

    /// The only parameter that a value is passed to.
    pub fn destination(self, position: usize) -> Option<&'a KotlinInput> {
        let (user, slot) = self.sole_user(position)?;
        self.0.operation(user)?.kotlin_input(slot)
    }

    /// Whether the value goes where null may not. The search has seen that it was not null.
    pub fn must_be_present(self, position: usize) -> bool {
        self.users(position)
            .any(|(user, slot)| !user.accepts_null(slot))
    }

    pub fn is_only_read(self, position: usize) -> bool {
        self.users(position).all(|(user, slot)| {
            user.kotlin_input(slot)
                .is_some_and(|it| it.ty.is_mutable == Some(false))
        })
    }

    pub fn is_declared_nullable(self, position: usize) -> bool {
        self.declared(position).is_some_and(|call| {
            let mut inputs = self.statements[position].uses();
            call.result.is_nullable
                || (call.gives_variable && inputs.any(|it| self.holds_nulls(it)))
        })
    }

    /// Whether the expression that refers to a value has a nullable type.
    pub fn is_nullable(self, position: usize) -> bool {
        self.is_declared_nullable(position) && !self.must_be_present(position)
    }

    /// Whether a type argument may be nullable, as declared or as taken from another value's.
    fn holds_nulls(self, position: usize) -> bool {
        let mut holds = vec![false; position + 1];
        for at in 0..=position {
            holds[at] = self.declared(at).is_some_and(|call| {
                self.own_type(at).has_nullable_argument()
                    || (!call.result.arguments.is_empty()
                        && self.statements[at].uses().any(|it| holds[it]))
            });
        }
        holds[position]
    }

    /// A new value gets the very type arguments that a parameter has, if it is passed to one.
    pub fn own_type(self, position: usize) -> KotlinType {
        let own = self
            .declared(position)
            .map(|it| it.result.clone())
            .unwrap_or_default();
        let is_new = self.operation(position).is_some_and(|it| match &it.kind {
            Kind::StandIn => it.is_lambda(),
            kind => matches!(kind, Kind::Constructor | Kind::Array | Kind::Recipe(_)),
        });
        // A read-only collection of strings is a collection of nullable strings as it stands.
        let wanted = self
            .users(position)
            .filter_map(|(user, slot)| user.kotlin_input(slot))
            .filter(|it| it.ty.is_mutable != Some(false));
        let mut fitted = wanted
            .map(|it| own.fitted_to(&it.ty))
            .filter(|_| is_new && !self.explicit);
        fitted.find(|it| *it != own).unwrap_or_else(|| own.clone())
    }

    /// In their brackets, or nothing if there are none or the arguments settle them.
    pub fn type_arguments(self, position: usize, operation: &Operation) -> String {
        let own = self.own_type(position);
        let is_fitted = self.declared(position).is_some_and(|it| it.result != own);
        let arguments = match operation.kind {
            Kind::Method => operation
                .type_arguments
                .iter()
                .filter_map(|&ty| self.catalog[ty].kotlin.clone())
                .collect(),
            _ => own.arguments,
        };
        match self.explicit || is_fitted || !self.is_inferable(position, operation, arguments.len())
        {
            true => KotlinType::bracketed(&arguments),
            false => String::new(),
        }
    }

    fn is_inferable(self, position: usize, operation: &Operation, count: usize) -> bool {
        if matches!(operation.kind, Kind::Array) {
            return self.has_exact_elements(position);
        }
        let mut settled = vec![false; count];
        for (slot, at) in self.statements[position].uses().enumerate() {
            let Some(input) = operation
                .kotlin_input(slot)
                .filter(|it| !it.variables.is_empty() && !self.is_lambda_argument(at))
            else {
                continue;
            };
            let (given, wanted) = (
                self.type_of(at).java.boxed(),
                &self.catalog[operation.inputs[slot]].java,
            );
            let has_same_arguments = !input.is_variable
                && !wanted.arguments().is_empty()
                && given
                    .arguments()
                    .iter()
                    .eq(wanted.arguments().iter().map(Type::without_wildcard));
            let is_exact = (given == *wanted || has_same_arguments)
                && (!self.spread[at] || self.has_exact_elements(at));
            if !is_exact || self.statements[at].is_null() {
                return false;
            }
            for (variable, is_settled) in settled.iter_mut().enumerate() {
                *is_settled |= input.variables.contains(&variable);
            }
        }
        !settled.contains(&false)
    }

    fn has_exact_elements(self, array: usize) -> bool {
        let mut elements = self.statements[array].uses().peekable();
        let ty = &self.type_of(array).java;
        elements.peek().is_some() && elements.all(|at| self.type_of(at).java.boxed().array() == *ty)
    }

    /// Whether a lambda is written where it is passed, and takes its type from there.
    pub fn is_lambda_argument(self, position: usize) -> bool {
        let is_lambda = self.operation(position).is_some_and(|it| it.is_lambda());
        let user = self
            .sole_user(position)
            .and_then(|(user, slot)| Some((self.operation(user)?, slot)));
        (is_lambda || self.is_block(position))
            && !self.explicit
            && user.is_some_and(|(user, slot)| {
                let is_extension = user.kotlin.as_ref().is_some_and(|it| it.is_extension);
                let first = usize::from(user.has_receiver);
                // Another overload might take the lambda, and give it another type.
                let is_wide = |ty: TypeId| {
                    self.catalog[ty].literal.is_none() && !self.catalog[ty].java.is_array()
                };
                let is_function = self.own_type(position).is_function;
                matches!(user.kind, Kind::Method | Kind::Constructor | Kind::Write)
                    && slot >= first + usize::from(is_extension)
                    && !user.rivals.iter().any(|(rival, _)| {
                        rival.len() == user.inputs.len() - first && is_wide(rival[slot - first])
                    })
                    && self
                        .destination(position)
                        .is_some_and(|it| it.ty.is_function == is_function)
            })
    }
}
