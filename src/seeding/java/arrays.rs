//! Arrays. One is kept as a list of values until a call takes it, and only then becomes a statement.

use super::constants::Number;
use super::names::with_dimensions;
use super::reader::Reader;
use super::value::{Flow, Form, Value};
use crate::catalog::MAX_TEXT;
use crate::java::types::{OBJECT, Primitive, Type};
use crate::runner;
use crate::source::syntax::Node;
use crate::testcase::{Input, Literal};

/// The most elements of an array that is not a literal. The wire counts them in one byte.
const MAX_ELEMENTS: usize = 250;

pub(super) struct Array<'s> {
    element: Type,
    values: Vec<Value<'s>>,
    /// Its entry in the log, unless it has changed since.
    made: Option<usize>,
}

impl Array<'_> {
    pub fn len(&self) -> usize {
        self.values.len()
    }
}

impl<'s> Reader<'s, '_> {
    pub fn new_array(&mut self, element: Type, values: Vec<Value<'s>>) -> Value<'s> {
        let ty = element.clone().array();
        self.arrays.push(Array {
            element,
            values,
            made: None,
        });
        Value::new(Form::Array(self.arrays.len() - 1), Some(ty))
    }

    pub fn array_creation(&mut self, node: Node<'s>) -> Flow<'s> {
        let base = node.field("type").and_then(|it| self.ty(it));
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
            self.spoil("makes too long an array");
        }
        self.spend(length.min(MAX_TEXT))?;
        let values =
            (0..length.min(MAX_TEXT)).map(|_| self.blank_array(Some((**element).clone()), rest));
        let values = values.collect::<Flow<_>>()?;
        Ok(self.new_array((**element).clone(), values))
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
        Ok(self.new_array(element, values))
    }

    /// Takes an array that a call gave. A plain one is copied, so that the search can vary its elements.
    pub fn adopt_array(&mut self, entry: usize, is_plain: bool) -> Form<'s> {
        let Type::Array(element) = self.type_at(entry) else {
            return Form::Made(entry);
        };
        let form = self.new_array(*element, Vec::new()).form;
        let array = self.arrays.len() - 1;
        self.arrays[array].made = Some(entry);
        self.refresh(array);
        if is_plain && self.arrays[array].values.iter().all(Value::is_constant) {
            self.arrays[array].made = None;
        }
        form
    }

    /// Takes in what calls have written to an array.
    fn refresh(&mut self, array: usize) {
        let Array { values, made, .. } = &mut self.arrays[array];
        match made.and_then(|it| self.log.entries[it].state.as_ref()) {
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
            Form::Array(array) => self.arrays[array].made.is_none(),
            ref other => !matches!(other, Form::Made(_)),
        }
    }

    pub fn copy_array(&mut self, array: usize) -> Value<'s> {
        self.refresh(array);
        let Array {
            element, values, ..
        } = &self.arrays[array];
        self.new_array(element.clone(), values.clone())
    }

    pub fn length(&self, array: usize) -> Value<'s> {
        let length = match self.arrays[array]
            .made
            .and_then(|it| self.log.entries[it].state.as_ref())
        {
            Some(runner::Value::Array(length, _)) => *length as usize,
            _ => self.arrays[array].len(),
        };
        Number::int(length as i64).into()
    }

    /// The elements of an array, as far as they are sure.
    pub fn contents(&mut self, array: usize) -> Option<Vec<Value<'s>>> {
        self.refresh(array);
        let Array { values, made, .. } = &self.arrays[array];
        let state = made.and_then(|it| self.log.entries[it].state.as_ref());
        let is_hidden = matches!(state, Some(runner::Value::Array(length, seen)) if *length as usize > seen.len());
        (!is_hidden).then(|| values.clone())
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
            self.refresh(id);
            let Array { values, made, .. } = &self.arrays[id];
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
            self.supply(array, &ty)?,
            self.supply(index, &Type::Primitive(Primitive::Int))?,
        ];
        let operation = self.lab.extension.element(&ty);
        match inputs {
            [Some(array), Some(index)] => self.perform(operation, &[array, index]),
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
            return Ok(self.unread(None));
        };
        let value = self.assigned(value, Some(self.arrays[*id].element.clone()))?;
        self.refresh(*id);
        // Whoever was given the array has the old one.
        if self.arrays[*id].made.take().is_some() {
            self.spoil("changes an array that a call has taken");
        }
        if let Some(slot) = self.arrays[*id].values.get_mut(at as usize) {
            *slot = value.clone();
        }
        Ok(value)
    }

    pub fn make_array(&mut self, id: usize) -> Flow<'s, Option<usize>> {
        let Array {
            element,
            values,
            made,
        } = &self.arrays[id];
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
            self.spoil("takes an array that could not be read in full");
            values.truncate(limit);
        }
        let made = if let Some(mask) = mask {
            let units = values
                .iter()
                .map(|it| (it.integer().unwrap_or(0) & mask) as u16);
            self.literal(&ty, Literal::Text(units.collect()))
        } else {
            let mut inputs = Vec::new();
            for value in &values {
                inputs.extend(self.supply(value, &element)?.map(Input::of));
            }
            match self.lab.extension.array(&ty) {
                Some(operation) => self.run(operation, &inputs)?.map(|it| it.0),
                None => None,
            }
        };
        self.arrays[id].made = made;
        Ok(made)
    }
}
