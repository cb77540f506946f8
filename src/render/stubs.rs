//! Spells a stub as a lambda or an anonymous class.

use super::body::Body;
use super::literals::primitive_value;
use super::variables::PARAMETERS;
use crate::catalog::spelling::mark;
use crate::catalog::{Operation, Slot, Stub, TypeId};
use crate::java::types::Type;
use crate::testcase::{Input, Literal, narrow};

impl Body<'_> {
    pub(super) fn stub(
        &self,
        operation: &Operation,
        stub: &Stub,
        answers: &[Input],
        arguments: &str,
    ) -> String {
        if let ([slot], &[answer], true) = (&stub.slots[..], answers, stub.is_lambda) {
            let names: Vec<_> = (0..slot.parameters.len()).map(parameter).collect();
            let names = if names.len() == 1 {
                names.concat()
            } else {
                format!("({})", names.join(", "))
            };
            return match (answer, self.answer(slot, answer)) {
                (Input::Throw, _) => {
                    format!("{names} -> {{\n    throw new {}();\n}}", slot.failure)
                }
                (_, value) if self.record(slot).is_some() => {
                    format!("{names} -> {}", self.block(slot, value))
                }
                (_, Some(value)) => format!("{names} -> {value}"),
                (_, None) => format!("{names} -> {{}}"),
            };
        }
        let written = stub
            .slots
            .iter()
            .zip(answers)
            .filter(|(slot, answer)| slot.is_abstract || **answer != Input::Default);
        let methods: Vec<_> = written
            .map(|(slot, &answer)| self.method(slot, answer))
            .collect();
        let body = if methods.is_empty() {
            String::new()
        } else {
            format!("\n{}\n", methods.join("\n"))
        };
        format!("new {}({arguments}) {{{body}}}", operation.owner)
    }

    /// On one line each, so that a stub of many methods can still be taken in at a glance.
    fn method(&self, slot: &Slot, answer: Input) -> String {
        let source = |ty: TypeId| self.catalog[ty].source.clone().unwrap_or_default();
        let mut parameters: Vec<_> = slot.parameters.iter().map(|&ty| source(ty)).collect();
        if let Some(last) = parameters
            .last_mut()
            .filter(|last| slot.is_varargs && last.ends_with("[]"))
        {
            last.replace_range(last.len() - 2.., "...");
        }
        let parameters: Vec<_> = parameters
            .iter()
            .enumerate()
            .map(|(at, ty)| format!("{ty} {}", parameter(at)))
            .collect();
        let (throws, body) = match (answer, self.answer(slot, answer)) {
            (Input::Throw, _) => {
                let throws = if slot.failure_is_checked {
                    format!(" throws {}", slot.failure)
                } else {
                    String::new()
                };
                (throws, format!("{{ throw new {}(); }}", slot.failure))
            }
            (_, value) => (String::new(), self.block(slot, value)),
        };
        let signature = format!(
            "{} {}({})",
            source(slot.result),
            slot.name,
            parameters.join(", ")
        );
        format!(
            "    @{} public {signature}{throws} {body}",
            mark("java.lang.Override")
        )
    }

    fn block(&self, slot: &Slot, answer: Option<String>) -> String {
        let result = answer.map(|value| format!("return {value};"));
        let statements: Vec<_> = self.record(slot).into_iter().chain(result).collect();
        match statements.is_empty() {
            true => "{}".into(),
            false => format!("{{ {} }}", statements.join(" ")),
        }
    }

    /// The statement with which the stub being written notes a call, as the agent's `Answers` does.
    fn record(&self, slot: &Slot) -> Option<String> {
        let recorder = self.recorders.last()?.as_ref()?;
        let shown: Vec<_> = slot
            .shown
            .iter()
            .map(|&at| format!("\" + {} + \"", parameter(at)))
            .collect();
        Some(format!(
            "{recorder}.add(\"{}({})\");",
            slot.name,
            shown.join(", ")
        ))
    }

    /// None if the method returns nothing.
    fn answer(&self, slot: &Slot, answer: Input) -> Option<String> {
        Some(match (answer, &self.catalog[slot.result].java) {
            (_, Type::Void) => return None,
            (Input::Value(position), _) => self.expressions[usize::from(position)].clone(),
            (Input::Echo, _) => parameter(0),
            (Input::This, _) => "this".into(),
            (_, ty) => zero(ty),
        })
    }
}

/// What a field of the type holds before it is assigned.
pub(super) fn zero(ty: &Type) -> String {
    match ty {
        Type::Primitive(it) => primitive_value(*it, &narrow(*it, Literal::Integer(0))),
        _ => "null".into(),
    }
}

pub(super) fn parameter(position: usize) -> String {
    PARAMETERS
        .get(position)
        .map_or_else(|| format!("x{position}"), |name| (*name).into())
}
