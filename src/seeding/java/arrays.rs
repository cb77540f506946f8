//! The arrays of the source. Each is a list of values, and becomes a statement only when a call takes it.

use super::log::Log;
use super::number::Number;
use super::value::{Form, Value};
use crate::catalog::MAX_TEXT;
use crate::java::types::{Primitive, Type};
use crate::runner;

pub(super) struct Array<'s> {
    pub element: Type,
    pub values: Vec<Value<'s>>,
    /// Its entry in the log, unless it has changed since.
    pub made: Option<usize>,
}

/// `Form::Array` holds a position in this list, so that variables can share an array.
#[derive(Default)]
pub(super) struct Arrays<'s> {
    pub all: Vec<Array<'s>>,
}

impl<'s> Arrays<'s> {
    pub fn new_array(&mut self, element: Type, values: Vec<Value<'s>>) -> Value<'s> {
        let ty = element.clone().array();
        self.all.push(Array {
            element,
            values,
            made: None,
        });
        Value::new(Form::Array(self.all.len() - 1), Some(ty))
    }

    /// Takes in an array that a call returned. If `is_plain`, and all its elements are constants, it is
    /// logged afresh when it is used, so that the search can vary them.
    pub fn adopt_array(
        &mut self,
        element: Type,
        entry: usize,
        is_plain: bool,
        log: &Log,
    ) -> Form<'s> {
        let form = self.new_array(element, Vec::new()).form;
        let array = self.all.len() - 1;
        self.all[array].made = Some(entry);
        self.refresh(array, log);
        if is_plain && self.all[array].values.iter().all(Value::is_constant) {
            self.all[array].made = None;
        }
        form
    }

    /// Updates an array with what calls have written to it.
    pub fn refresh(&mut self, array: usize, log: &Log) {
        let Array { values, made, .. } = &mut self.all[array];
        match made.and_then(|it| log.entries[it].state.as_ref()) {
            Some(runner::Value::Bytes(bytes)) => {
                let byte = |&it: &u16| Number::int(it.into()).to(Primitive::Byte).into();
                *values = bytes.iter().map(byte).collect();
            }
            Some(runner::Value::Array(length, seen)) => {
                values.resize((*length as usize).min(MAX_TEXT), Value::UNKNOWN);
                for (value, seen) in values.iter_mut().zip(seen) {
                    match Value::observed(seen) {
                        Some(constant) => *value = constant,
                        None if value.is_constant() => *value = Value::UNKNOWN,
                        None => {}
                    }
                }
            }
            _ => {}
        }
    }

    /// Whether a value can be written without any statement that has run.
    pub fn is_plain(&self, value: &Value<'s>) -> bool {
        match value.form {
            Form::Array(array) => self.all[array].made.is_none(),
            ref other => !matches!(other, Form::Logged(_)),
        }
    }

    pub fn copy_array(&mut self, array: usize, log: &Log) -> Value<'s> {
        self.refresh(array, log);
        let Array {
            element, values, ..
        } = &self.all[array];
        self.new_array(element.clone(), values.clone())
    }

    pub fn length(&self, array: usize, log: &Log) -> Value<'s> {
        let length = match self.all[array]
            .made
            .and_then(|it| log.entries[it].state.as_ref())
        {
            Some(runner::Value::Array(length, _)) => *length as usize,
            _ => self.all[array].values.len(),
        };
        Number::int(length as i64).into()
    }

    /// The elements of an array. None if the worker showed only some of them.
    pub fn contents(&mut self, array: usize, log: &Log) -> Option<Vec<Value<'s>>> {
        self.refresh(array, log);
        let Array { values, made, .. } = &self.all[array];
        let state = made.and_then(|it| log.entries[it].state.as_ref());
        let is_hidden = matches!(state, Some(runner::Value::Array(length, seen)) if *length as usize > seen.len());
        (!is_hidden).then(|| values.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_does_not_see_later_changes() {
        let (mut arrays, log) = (Arrays::default(), Log::default());
        arrays.new_array(Type::Primitive(Primitive::Int), vec![Number::int(1).into()]);

        let copy = arrays.copy_array(0, &log);
        arrays.all[0].values[0] = Number::int(2).into();

        assert_eq!(arrays.contents(1, &log).unwrap()[0].integer(), Some(1));
        assert_eq!(arrays.length(1, &log).integer(), Some(1));
        assert!(arrays.is_plain(&copy));
    }
}
