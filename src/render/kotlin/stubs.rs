//! Spells a stub as a lambda or an object expression.

use super::Writer;
use super::literals::{escape, primitive_value};
use super::names::identifier;
use crate::catalog::{KotlinCall, KotlinType, Operation, Slot, Stub};
use crate::java::types::Type;
use crate::render::stubs::parameter;
use crate::subject::kotlin::Form;
use crate::testcase::{Input, Literal, narrow, units};

impl Writer<'_> {
    pub fn stub(self, position: usize, operation: &Operation, stub: &Stub) -> String {
        let inputs = self.statements[position].inputs();
        let (arguments, answers) = inputs.split_at(inputs.len() - stub.slots.len());
        if let ([slot], &[answer], true) = (&stub.slots[..], answers, stub.is_lambda) {
            return self.lambda(position, slot, answer);
        }
        let given: Vec<_> = arguments.iter().filter_map(|it| it.position()).collect();
        let arguments = match self.catalog.members[operation.member].on_interface {
            true => String::new(),
            false => self.arguments(operation, &given, 0),
        };
        let written = stub
            .slots
            .iter()
            .zip(answers)
            .filter(|(slot, answer)| slot.is_abstract || **answer != Input::Default);
        let written: Vec<_> = written
            .filter_map(|(slot, &answer)| Some((slot, slot.kotlin.as_ref()?, answer)))
            .collect();
        let mut body = String::new();
        for &(slot, call, answer) in written.iter().filter(|it| it.1.form != Form::Setter) {
            let setter = written
                .iter()
                .find(|it| it.1.form == Form::Setter && it.1.name == call.name);
            let name = identifier(&call.name);
            let code = self.code(slot, call, answer);
            body += &match (call.form, setter) {
                (Form::Getter, Some(&(slot, setter, answer))) => format!(
                    "\n    override var {name}: {}\n        get(){code}\n        set(value){}",
                    call.result,
                    self.code(slot, setter, answer)
                ),
                (Form::Getter, None) => {
                    format!("\n    override val {name}: {} get(){code}", call.result)
                }
                _ if self.catalog[slot.result].java == Type::Void => {
                    format!("\n    override fun {name}({}){code}", parameters(call))
                }
                _ => format!(
                    "\n    override fun {name}({}): {}{code}",
                    parameters(call),
                    call.result
                ),
            };
        }
        let end = if body.is_empty() { "" } else { "\n" };
        format!(
            "object : {}{arguments} {{{body}{end}}}",
            self.own_type(position)
        )
    }

    /// A method's or an accessor's body, on one line.
    fn code(self, slot: &Slot, call: &KotlinCall, answer: Input) -> String {
        let first_is_nullable = call.inputs.first().is_some_and(|it| it.ty.is_nullable);
        let names = names(call);
        let value = self.answer(
            slot,
            answer,
            &names,
            first_is_nullable && !call.result.is_nullable,
        );
        let is_void = self.catalog[slot.result].java == Type::Void;
        match (self.record(slot, answer, &names), value) {
            (None, None) => " {}".into(),
            (None, Some(value)) if !is_void => format!(" = {value}"),
            (None, Some(only)) | (Some(only), None) => format!(" {{ {only} }}"),
            (Some(record), Some(value)) if value.starts_with("throw ") => {
                format!(" {{ {record}; {value} }}")
            }
            (Some(record), Some(value)) => format!(" {{ {record}; return {value} }}"),
        }
    }

    fn lambda(self, position: usize, slot: &Slot, answer: Input) -> String {
        let own = self.own_type(position);
        let wanted = self
            .destination(position)
            .filter(|_| self.is_lambda_argument(position));
        let has_receiver = wanted.is_some_and(|it| it.ty.has_receiver);
        let count = slot.parameters.len().saturating_sub(has_receiver.into());
        let mut names: Vec<_> = if count == 1 {
            vec!["it".to_owned()]
        } else {
            (0..count).map(parameter).collect()
        };
        names.splice(..0, has_receiver.then(|| "this".to_owned()));
        let ty = wanted
            .map(|it| &it.ty)
            .filter(|it| it.is_function)
            .unwrap_or(&own);
        let declared = slot
            .kotlin
            .iter()
            .flat_map(|it| it.inputs.first())
            .map(|it| &it.ty);
        let narrows = declared
            .chain(ty.arguments.first())
            .any(|it| it.is_nullable)
            && !(ty.is_function && ty.arguments.last().is_some_and(|it| it.is_nullable));
        let record = self.record(slot, answer, &names);
        let is_used = |at: usize| {
            (at == 0 && answer == Input::Echo) || (record.is_some() && slot.shown.contains(&at))
        };
        let listed = (usize::from(has_receiver)..names.len())
            .map(|at| if is_used(at) { &names[at] } else { "_" });
        let head = if count > 1 {
            format!(" {} ->", listed.collect::<Vec<_>>().join(", "))
        } else {
            String::new()
        };
        let statements: Vec<_> = record
            .iter()
            .cloned()
            .chain(self.answer(slot, answer, &names, narrows))
            .collect();
        let lambda = match statements.is_empty() {
            true if head.is_empty() => "{}".to_owned(),
            true => format!("{{{head} }}"),
            false => format!("{{{head} {} }}", statements.join("; ")),
        };
        match own.is_function {
            true => lambda,
            false => format!(
                "{}{} {lambda}",
                own.name,
                KotlinType::bracketed(&own.arguments)
            ),
        }
    }

    /// The statement with which the stub being written notes a call, as the agent's `Answers` does.
    fn record(self, slot: &Slot, answer: Input, names: &[String]) -> Option<String> {
        let recorder = self
            .recorders
            .last()?
            .as_ref()
            .filter(|_| answer != Input::Throw)?;
        let template = |name: &String| {
            if name.is_ascii() && !name.starts_with('`') {
                format!("${name}")
            } else {
                format!("${{{name}}}")
            }
        };
        let shown: Vec<_> = slot
            .shown
            .iter()
            .filter_map(|&at| names.get(at))
            .map(template)
            .collect();
        Some(format!(
            "{recorder}.add(\"{}({})\")",
            escape(&units(&slot.name), '"'),
            shown.join(", ")
        ))
    }

    /// None if the method returns nothing. `narrows` says that only its first parameter is nullable.
    fn answer(self, slot: &Slot, answer: Input, names: &[String], narrows: bool) -> Option<String> {
        Some(match (answer, &self.catalog[slot.result].java) {
            (Input::Throw, _) => format!("throw {}()", slot.failure),
            (_, Type::Void) => return None,
            (Input::Value(position), _) => self.expressions[usize::from(position)].clone(),
            (Input::Echo, _) => names.first()?.clone() + if narrows { "!!" } else { "" },
            (Input::This, _) => "this".into(),
            (_, Type::Primitive(primitive)) => {
                primitive_value(*primitive, &narrow(*primitive, Literal::Integer(0)))
            }
            _ if slot.kotlin.as_ref().is_some_and(|it| it.result.is_nullable) => "null".into(),
            // No test that the search kept has called it.
            _ => "throw AssertionError(\"unexpected call\")".into(),
        })
    }
}

/// The compiler warns of an override that renames a parameter.
fn names(call: &KotlinCall) -> Vec<String> {
    let inputs = call.inputs.iter().enumerate();
    inputs
        .map(|(at, it)| {
            if it.name.is_empty() {
                parameter(at)
            } else {
                identifier(&it.name)
            }
        })
        .collect()
}

fn parameters(call: &KotlinCall) -> String {
    let spelled = names(call)
        .into_iter()
        .zip(&call.inputs)
        .map(|(name, input)| match input.ty.arguments.first() {
            _ if !input.is_vararg => format!("{name}: {}", input.ty),
            Some(element) => format!("vararg {name}: {element}"),
            None => format!("vararg {name}: {}", input.ty.name.replace("Array", "")),
        });
    spelled.collect::<Vec<_>>().join(", ")
}
