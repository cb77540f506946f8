//! Creating arrays, reading and writing their elements, and passing them to calls.

use super::Interpreter;
use crate::catalog::MAX_TEXT;
use crate::java::types::{OBJECT, Primitive, Type};
use crate::seeding::java::arrays::Array;
use crate::seeding::java::types::with_dimensions;
use crate::seeding::java::value::{Flow, Form, Value};
use crate::source::syntax::Node;
use crate::testcase::{Input, Literal};

/// The most elements of an array that is not a literal. The wire counts them in one byte.
const MAX_ELEMENTS: usize = 250;

impl<'s> Interpreter<'s, '_> {
    pub fn array_creation(&mut self, node: Node<'s>) -> Flow<'s> {
        let base = node.field("type").and_then(|it| self.types().ty(it));
        let (mut ty, mut lengths) = (
            Some(base.unwrap_or_else(|| Type::named(OBJECT))),
            Vec::new(),
        );
        for dimension in node.fields("dimensions").into_iter().take(8) {
            ty = match dimension
                .first()
                .filter(|_| dimension.kind() == "dimensions_expr")
            {
                Some(length) => {
                    lengths.push(self.value(length, None)?.integer());
                    ty.map(Type::array)
                }
                None => ty.and_then(|it| with_dimensions(it, Some(dimension))),
            };
        }
        match node.field("value") {
            Some(initialiser) => self.initialised_array(initialiser, ty),
            None => self.blank_array(ty, &lengths),
        }
    }

    fn blank_array(&mut self, ty: Option<Type>, lengths: &[Option<i64>]) -> Flow<'s> {
        let (Some(Type::Array(element)), [length, rest @ ..]) = (&ty, lengths) else {
            return Ok(Value::blank(ty));
        };
        let Some(length) = length.and_then(|it| usize::try_from(it).ok()) else {
            return Ok(Value::new(Form::Unknown, ty));
        };
        if length > MAX_TEXT {
            self.recorder.notes.add_flaw("makes too long an array");
        }
        self.recorder.spend(length.min(MAX_TEXT))?;
        let values =
            (0..length.min(MAX_TEXT)).map(|_| self.blank_array(Some((**element).clone()), rest));
        let values = values.collect::<Flow<_>>()?;
        Ok(self.arrays.new_array((**element).clone(), values))
    }

    pub fn initialised_array(&mut self, node: Node<'s>, ty: Option<Type>) -> Flow<'s> {
        let element = match ty {
            Some(Type::Array(element)) => *element,
            _ => Type::named(OBJECT),
        };
        let mut values = Vec::new();
        for child in node.children() {
            let value = self.value(child, Some(&element))?;
            values.push(self.assigned(value, Some(element.clone()))?);
        }
        Ok(self.arrays.new_array(element, values))
    }

    pub fn element(&mut self, array: &Value<'s>, index: &Value<'s>) -> Flow<'s> {
        let declared = match &array.ty {
            Some(Type::Array(element)) => Some((**element).clone()),
            _ => None,
        };
        let Some(at) = index.integer().and_then(|it| usize::try_from(it).ok()) else {
            return Ok(Value::new(Form::Unknown, declared));
        };
        if let Form::Array(id) = array.form {
            self.arrays.refresh(id, &self.recorder.log);
            let Array { values, made, .. } = &self.arrays.all[id];
            match values.get(at) {
                Some(known) if !known.is_unknown() || made.is_none() => {
                    return self.assigned(known.clone(), declared);
                }
                Some(_) => {}
                None => return Ok(Value::new(Form::Unknown, declared)),
            }
        }
        let (Some(ty), false) = (array.ty.clone().filter(Type::is_array), array.is_unknown())
        else {
            return Ok(Value::new(Form::Unknown, declared));
        };
        let inputs = [
            self.pass_as(array, &ty)?,
            self.pass_as(index, &Type::Primitive(Primitive::Int))?,
        ];
        let operation = self.recorder.extension.element(&ty);
        match inputs {
            [Some(array), Some(index)] => self.call_operation(operation, &[array, index]),
            _ => Ok(Value::new(Form::Unknown, declared)),
        }
    }

    pub fn set_element(
        &mut self,
        array: &Value<'s>,
        index: &Value<'s>,
        value: Value<'s>,
    ) -> Flow<'s> {
        let (Form::Array(id), Some(at)) = (&array.form, index.integer()) else {
            return Ok(self.recorder.notes.unread(None));
        };
        let value = self.assigned(value, Some(self.arrays.all[*id].element.clone()))?;
        self.arrays.refresh(*id, &self.recorder.log);
        // The calls that took the array keep the logged one, and will not see this change.
        if self.arrays.all[*id].made.take().is_some() {
            self.recorder
                .notes
                .add_flaw("changes an array that a call has taken");
        }
        if let Some(slot) = self.arrays.all[*id].values.get_mut(at as usize) {
            *slot = value.clone();
        }
        Ok(value)
    }

    /// Logs an array, unless it is in the log already, and gives its entry.
    pub fn make_array(&mut self, id: usize) -> Flow<'s, Option<usize>> {
        let Array {
            element,
            values,
            made,
        } = &self.arrays.all[id];
        if made.is_some() {
            return Ok(*made);
        }
        let (element, mut values) = (element.clone(), values.clone());
        let ty = element.clone().array();
        let mask = match element {
            Type::Primitive(Primitive::Byte) => Some(0xff),
            Type::Primitive(Primitive::Char) => Some(0xffff),
            _ => None,
        };
        let limit = if mask.is_some() {
            MAX_TEXT
        } else {
            MAX_ELEMENTS
        };
        if values.len() > limit || values.iter().any(Value::is_unknown) {
            self.recorder
                .notes
                .add_flaw("takes an array that could not be read in full");
            values.truncate(limit);
        }
        let made = if let Some(mask) = mask {
            let units = values
                .iter()
                .map(|it| (it.integer().unwrap_or(0) & mask) as u16);
            self.recorder.literal(&ty, Literal::Text(units.collect()))
        } else {
            let mut inputs = Vec::new();
            for value in &values {
                inputs.extend(self.pass_as(value, &element)?.map(Input::of));
            }
            match self.recorder.extension.array(&ty) {
                Some(operation) => self.recorder.run(operation, &inputs)?.map(|it| it.0),
                None => None,
            }
        };
        self.arrays.all[id].made = made;
        Ok(made)
    }
}
