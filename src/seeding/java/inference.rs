//! Makes a call whose candidates are known: infers its type arguments, fits its inputs and runs it.

use std::rc::Rc;

use super::overloads::Overload;
use super::reader::Reader;
use super::value::{Flow, Form, Value};
use crate::catalog::{Callee, OperationId};
use crate::java::types::{Bindings, STRING, Type};

pub(super) struct Invocation<'s> {
    pub callee: Callee,
    /// The receiver comes first.
    arguments: Vec<Value<'s>>,
    is_spread: bool,
}

impl Invocation<'_> {
    /// Its result is a type variable that no argument decides.
    pub fn gives_anything(&self) -> bool {
        let (parameters, result) = self.callee.patterns();
        matches!(result, Type::Variable(_))
            && !parameters.iter().any(|it| it.any(&|part| *part == result))
    }
}

impl<'s> Reader<'s, '_> {
    pub fn call_among(
        &mut self,
        mut callees: Vec<Callee>,
        receiver: Option<Value<'s>>,
        arguments: &[Value<'s>],
    ) -> Flow<'s, Option<Value<'s>>> {
        callees.retain(|it| it.has_receiver() == receiver.is_some());
        let overload = |it: &Callee| Overload {
            parameters: it.erased_parameters().into_iter().map(Some).collect(),
            is_varargs: !it.member().is_field() && it.member().access.is_varargs(),
        };
        let overloads: Vec<_> = callees.iter().map(overload).collect();
        let Some((chosen, is_spread)) = self.choose(&overloads, arguments) else {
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
        let likely = pattern.substitute(&self.infer(&call, None));
        let likely = if likely.has_variables() {
            call.callee.erased_result()
        } else {
            likely
        };
        Ok(Some(Value::new(
            Form::Awaiting(Rc::new(call)),
            Some(likely),
        )))
    }

    /// Makes the call that a value awaits, if it does.
    pub fn settle(&mut self, value: Value<'s>, wanted: Option<&Type>) -> Flow<'s> {
        match &value.form {
            Form::Awaiting(call) => self.nested(|this| this.invoke(call, wanted)),
            _ => Ok(value),
        }
    }

    /// Each argument with the type that it is passed as.
    fn paired<'c>(call: &'c Invocation<'s>, parameters: &[Type]) -> Vec<(&'c Value<'s>, Type)> {
        let parameter =
            |at: usize| match parameters.get(at.min(parameters.len().saturating_sub(1)))? {
                Type::Array(element) if call.is_spread && at + 1 >= parameters.len() => {
                    Some((**element).clone())
                }
                ty => Some(ty.clone()),
            };
        call.arguments
            .iter()
            .enumerate()
            .filter_map(|(at, it)| Some((it, parameter(at)?)))
            .collect()
    }

    fn infer(&self, call: &Invocation<'s>, wanted: Option<&Type>) -> Bindings {
        let (parameters, result) = call.callee.patterns();
        let mut bindings = Bindings::new();
        if let Some(wanted) = wanted {
            self.classes.unify(&result, wanted, &mut bindings);
        }
        for (argument, pattern) in Self::paired(call, &parameters) {
            let given = match (&argument.form, &argument.ty) {
                (Form::Made(entry), Some(ty))
                    if !self.classes.is_assignable(&self.type_at(*entry), ty)
                        || ty.arguments().is_empty() && !matches!(pattern, Type::Variable(_)) =>
                {
                    self.type_at(*entry)
                }
                (_, Some(ty)) => ty.boxed(),
                _ => continue,
            };
            let view = pattern
                .class_name()
                .and_then(|it| self.classes.as_supertype(&given, it));
            self.classes
                .unify(&pattern, &view.unwrap_or(given), &mut bindings);
        }
        bindings
    }

    fn invoke(&mut self, call: &Invocation<'s>, wanted: Option<&Type>) -> Flow<'s> {
        let mut best: Option<(usize, OperationId)> = None;
        for bindings in [
            self.infer(call, wanted),
            self.infer(call, None),
            Bindings::new(),
        ] {
            let Some(operation) = self.lab.extension.operation(&call.callee, bindings) else {
                continue;
            };
            let pairs = Self::paired(call, &self.inputs_of(operation));
            let misfits: usize = pairs.iter().map(|(it, ty)| self.misfit(it, ty)).sum();
            best = best
                .filter(|it| it.0 <= misfits)
                .or(Some((misfits, operation)));
            if misfits == 0 {
                break;
            }
        }
        let Some((_, operation)) = best else {
            return self.unresolved(call.arguments.clone(), Some(call.callee.erased_result()));
        };
        let mut arguments = call.arguments.clone();
        let inputs = self.inputs_of(operation);
        if let (Some(Type::Array(element)), true) = (inputs.last(), call.is_spread) {
            let mut rest = Vec::new();
            for argument in arguments.split_off(inputs.len() - 1) {
                rest.push(self.settle(argument, Some(element))?);
            }
            arguments.push(self.new_array((**element).clone(), rest));
        }
        self.apply(Some(operation), arguments)
    }

    /// 1 if passing a value takes a cast that cannot fail, and more if it may.
    fn misfit(&self, value: &Value<'s>, wanted: &Type) -> usize {
        let given = match (&value.form, &value.ty) {
            _ if !wanted.is_reference() => return 0,
            (Form::Made(entry), _) => self.type_at(*entry),
            (Form::Number(number), _) => Type::Primitive(number.0),
            (Form::Text(_), _) => Type::named(STRING),
            (Form::Array(_), Some(ty)) => ty.clone(),
            _ => return 0,
        };
        usize::from(!self.classes.is_assignable(&given, wanted))
            + 8 * usize::from(
                !self
                    .classes
                    .is_assignable(&given.erased(), &wanted.erased()),
            )
    }

    pub fn inputs_of(&self, operation: OperationId) -> Vec<Type> {
        let catalog = self.catalog();
        catalog[operation]
            .inputs
            .iter()
            .map(|&it| catalog[it].java.clone())
            .collect()
    }

    pub fn apply(&mut self, operation: Option<OperationId>, arguments: Vec<Value<'s>>) -> Flow<'s> {
        let Some(operation) = operation else {
            return self.unresolved(arguments, None);
        };
        let mut inputs = Vec::new();
        for (argument, ty) in arguments.iter().zip(self.inputs_of(operation)) {
            inputs.extend(self.supply(argument, &ty)?);
        }
        let catalog = self.catalog();
        let is_whole = inputs.len() == catalog[operation].inputs.len();
        let on_literal = is_whole
            && catalog[operation].has_receiver
            && self.log.entries[inputs[0]].statement.literal().is_some();
        let result = self.perform(Some(operation).filter(|_| is_whole), &inputs)?;
        // A literal is never a receiver in a written test, so only a constant may come of one.
        if on_literal {
            self.log.forget_last();
            if !self.is_plain(&result) {
                return Ok(self.unread(result.ty));
            }
        }
        Ok(result)
    }
}
