//! What a value's variable is called.

use super::Body;
use crate::catalog::Kind;
use crate::render::variables::{camel_case, noun, words};
use crate::subject::kotlin::Form;
use crate::testcase::{Input, Statement};

impl Body<'_> {
    pub fn claim(&mut self, position: usize) -> String {
        self.is_named[position] = true;
        self.variables.claim(&self.suggestions(position))
    }

    pub fn declare(&mut self, position: usize, expression: String) -> String {
        let name = self.claim(position);
        self.push(self.syntax.declaration(self, position, &name, &expression));
        name
    }

    fn suggestions(&self, position: usize) -> Vec<String> {
        let statement = &self.statements[position];
        let operation = statement.operation().map(|id| &self.catalog[id]);
        let mut suggestions = Vec::new();
        if let Some(getter) = operation
            .and_then(|it| match &it.kotlin {
                Some(call) if call.form == Form::Getter => Some(it.name.as_str()),
                _ => it.name.strip_prefix("get"),
            })
            .filter(|it| it.len() > 2)
        {
            suggestions.push(camel_case(&words(getter)));
        }
        if position == self.scenario.focus
            && operation.is_some_and(|it| matches!(it.kind, Kind::Method))
        {
            suggestions.push("result".into());
        }
        let is_receiver = |user: &Statement| {
            user.operation()
                .is_some_and(|id| self.catalog[id].has_receiver)
                && user.uses().next() == Some(position)
        };
        let ty = &self.catalog[statement.ty(self.catalog)];
        let is_general = ty
            .java
            .class_name()
            .is_none_or(|name| name.starts_with("java."))
            || ty.kotlin.as_ref().is_some_and(|it| it.is_function);
        if is_general || !self.statements.iter().any(is_receiver) {
            let users = self.statements.iter().filter_map(|user| {
                let slot = user
                    .inputs()
                    .iter()
                    .position(|it| *it == Input::of(position))?;
                self.problem.hints.parameter_name(
                    &self.catalog[user.operation()?],
                    slot,
                    &self.problem.code,
                )
            });
            suggestions.extend(
                users
                    .filter(|name| name.len() > 3 && !name.contains('$'))
                    .take(1),
            );
        }
        suggestions.push(noun(ty));
        suggestions
    }
}
