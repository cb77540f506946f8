//! Makes a call whose candidates are known: chooses one, logs its arguments and runs it.

use std::rc::Rc;

use super::{Interpreter, stand_ins};
use crate::catalog::{Callee, MAX_TEXT, OperationId};
use crate::java::types::{Bindings, STRING, Type};
use crate::runner::{self, Marks};
use crate::seeding::java::inference::Invocation;
use crate::seeding::java::overloads::Overload;
use crate::seeding::java::value::{Flow, Form, Value};
use crate::testcase::{Input, Literal};

impl<'s> Interpreter<'s, '_> {
    /// Calls the candidate that Java would choose. None if no candidate takes the arguments.
    pub fn call_best_overload(
        &mut self,
        mut callees: Vec<Callee>,
        receiver: Option<Value<'s>>,
        arguments: &[Value<'s>],
    ) -> Flow<'s, Option<Value<'s>>> {
        callees.retain(|it| it.has_receiver() == receiver.is_some());
        let overload = |callee: &Callee| Overload {
            parameters: callee.erased_parameters().into_iter().map(Some).collect(),
            is_varargs: !callee.member().is_field() && callee.member().access.is_varargs(),
        };
        let overloads: Vec<_> = callees.iter().map(overload).collect();
        let Some((chosen, is_spread)) = self.overloads().choose(&overloads, arguments) else {
            return Ok(None);
        };
        let call = Invocation {
            callee: callees.swap_remove(chosen),
            arguments: receiver
                .into_iter()
                .chain(arguments.iter().cloned())
                .collect(),
            is_spread,
        };
        let pattern = call.callee.patterns().1;
        if !pattern.has_variables() {
            return self.invoke(&call, None).map(Some);
        }
        let likely = pattern.substitute(&self.inference().infer(&call, None));
        let likely = if likely.has_variables() {
            call.callee.erased_result()
        } else {
            likely
        };
        Ok(Some(Value::new(
            Form::PendingCall(Rc::new(call)),
            Some(likely),
        )))
    }

    /// Makes a pending call, now that the wanted type is known. Any other value stays as it is.
    pub fn complete(&mut self, value: Value<'s>, wanted: Option<&Type>) -> Flow<'s> {
        match &value.form {
            Form::PendingCall(call) => self.nested(|this| this.invoke(call, wanted)),
            _ => Ok(value),
        }
    }

    fn invoke(&mut self, call: &Invocation<'s>, wanted: Option<&Type>) -> Flow<'s> {
        let mut best: Option<(usize, OperationId)> = None;
        for bindings in [
            self.inference().infer(call, wanted),
            self.inference().infer(call, None),
            Bindings::new(),
        ] {
            let Some(operation) = self.recorder.extension.operation(&call.callee, bindings) else {
                continue;
            };
            let pairs = call.paired(&self.recorder.inputs_of(operation));
            let cost: usize = pairs
                .iter()
                .map(|(it, ty)| self.inference().cast_cost(it, ty))
                .sum();
            best = best.filter(|it| it.0 <= cost).or(Some((cost, operation)));
            if cost == 0 {
                break;
            }
        }
        let Some((_, operation)) = best else {
            return self.unresolved(call.arguments.clone(), Some(call.callee.erased_result()));
        };
        let mut arguments = call.arguments.clone();
        let inputs = self.recorder.inputs_of(operation);
        if let (Some(Type::Array(element)), true) = (inputs.last(), call.is_spread) {
            let mut rest = Vec::new();
            for argument in arguments.split_off(inputs.len() - 1) {
                rest.push(self.complete(argument, Some(element))?);
            }
            arguments.push(self.arrays.new_array((**element).clone(), rest));
        }
        self.apply(Some(operation), arguments)
    }

    /// Passes arguments to an operation and runs it.
    pub fn apply(&mut self, operation: Option<OperationId>, arguments: Vec<Value<'s>>) -> Flow<'s> {
        let Some(operation) = operation else {
            return self.unresolved(arguments, None);
        };
        let mut inputs = Vec::new();
        for (argument, ty) in arguments.iter().zip(self.recorder.inputs_of(operation)) {
            inputs.extend(self.pass_as(argument, &ty)?);
        }
        let catalog = self.recorder.catalog();
        let is_whole = inputs.len() == catalog[operation].inputs.len();
        let on_literal = is_whole
            && catalog[operation].has_receiver
            && self.recorder.log.entries[inputs[0]]
                .statement
                .literal()
                .is_some();
        let result = self.call_operation(Some(operation).filter(|_| is_whole), &inputs)?;
        // A literal is never a receiver in a written test, so only a constant may come of one.
        if on_literal {
            self.recorder.log.forget_last();
            if !self.arrays.is_plain(&result) {
                return Ok(self.recorder.notes.unread(result.ty));
            }
        }
        Ok(result)
    }

    /// Runs a call whose inputs are all values, and gives its result.
    pub fn call_operation(&mut self, operation: Option<OperationId>, inputs: &[usize]) -> Flow<'s> {
        let Some(operation) = operation else {
            return Ok(self.recorder.notes.unread(None));
        };
        let ty = self.recorder.catalog()[self.recorder.catalog()[operation].result]
            .java
            .clone();
        let inputs: Vec<_> = inputs.iter().map(|&it| Input::of(it)).collect();
        let Some((entry, marks)) = self.recorder.run(operation, &inputs)? else {
            return Ok(Value::new(Form::Unknown, Some(ty)));
        };
        // A constant is written out where it is used, unless it may be a fact about this machine.
        let is_portable = !marks.has_any(Marks::SHAKY | Marks::MACHINE | Marks::FILES);
        let state = self.recorder.log.entries[entry].state.as_ref();
        let form = match state.and_then(Value::observed).map(|it| it.form) {
            Some(Form::Text(_)) if !is_portable => Form::Logged(entry),
            Some(constant) => constant,
            None if matches!(
                state,
                Some(runner::Value::Array(..) | runner::Value::Bytes(_))
            ) && ty.is_array() =>
            {
                let is_plain = is_portable && !self.recorder.extension.is_target(operation);
                match self.recorder.type_at(entry) {
                    Type::Array(element) => {
                        self.arrays
                            .adopt_array(*element, entry, is_plain, &self.recorder.log)
                    }
                    _ => Form::Logged(entry),
                }
            }
            None => Form::Logged(entry),
        };
        Ok(Value::new(form, Some(ty)))
    }

    /// Logs a value for use as an argument of some type, and gives its entry. A value that could not
    /// be read is replaced by a random one.
    pub fn pass_as(&mut self, value: &Value<'s>, wanted: &Type) -> Flow<'s, Option<usize>> {
        if let Some(entry) = self.nested(|this| this.convert(value, wanted))? {
            return Ok(Some(entry));
        }
        self.recorder
            .notes
            .add_flaw("takes a value that could not be read");
        self.recorder.generate(wanted)
    }

    fn convert(&mut self, value: &Value<'s>, wanted: &Type) -> Flow<'s, Option<usize>> {
        let entry = match &value.form {
            Form::Unknown => None,
            Form::Null if wanted.is_reference() => {
                return Ok(self.recorder.literal(wanted, Literal::Null));
            }
            Form::Null => None,
            Form::Number(number) => {
                let number = number.to(wanted.unboxed().unwrap_or(number.0));
                self.recorder.literal(&Type::Primitive(number.0), number.1)
            }
            Form::Text(units) => {
                if units.len() > MAX_TEXT {
                    self.recorder.notes.add_flaw("takes too long a text");
                }
                self.recorder.literal(
                    &Type::named(STRING),
                    Literal::Text(units[..units.len().min(MAX_TEXT)].into()),
                )
            }
            Form::Array(array) => self.make_array(*array)?,
            Form::Logged(entry) => Some(*entry),
            Form::Function(node, frame) => {
                stand_ins::make_lambda(self, *node, *frame, value.ty.as_ref().unwrap_or(wanted))?
            }
            Form::Object(object) => stand_ins::make_stub(self, *object, wanted)?,
            Form::PendingCall(_) => {
                let settled = self.complete(value.clone(), Some(wanted))?;
                return self.convert(&settled, wanted);
            }
        };
        let Some(entry) = entry else { return Ok(None) };
        let actual = self.recorder.type_at(entry);
        if self.classes.is_assignable(&actual, wanted) {
            return Ok(Some(entry));
        }
        let cast = self.recorder.extension.cast(&actual, wanted);
        let Some(cast) = cast else { return Ok(None) };
        Ok(self.recorder.run(cast, &[Input::of(entry)])?.map(|it| it.0))
    }
}
