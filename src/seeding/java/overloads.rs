//! Chooses among overloads, in the three phases of JLS 15.12.2, on erased types.

use super::reader::Reader;
use super::value::{Form, Value};
use crate::java::types::{OBJECT, Primitive, Type};

/// The parameters of one overload. None stands for a type that is not known, and takes anything.
pub(super) struct Overload {
    pub parameters: Vec<Option<Type>>,
    pub is_varargs: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Strict,
    Boxing,
    Spread,
    /// What would compile with a cast: a model's types are often slightly wrong.
    Forgiving,
}

impl Overload {
    fn parameter(&self, position: usize, is_spread: bool) -> Option<&Type> {
        match self
            .parameters
            .get(position.min(self.parameters.len().checked_sub(1)?))?
            .as_ref()?
        {
            Type::Array(element) if is_spread && position + 1 >= self.parameters.len() => {
                Some(element)
            }
            ty => Some(ty),
        }
    }
}

impl<'s> Reader<'s, '_> {
    /// The position of the overload to call, and whether the last arguments make up its array.
    pub fn choose(&self, overloads: &[Overload], arguments: &[Value<'s>]) -> Option<(usize, bool)> {
        [
            Phase::Strict,
            Phase::Boxing,
            Phase::Spread,
            Phase::Forgiving,
        ]
        .into_iter()
        .find_map(|phase| {
            let is_spread = phase == Phase::Spread;
            let applies = |&number: &usize| {
                let overload = &overloads[number];
                let count = overload.parameters.len();
                let fits = |(at, it): (usize, &Value<'s>)| {
                    overload
                        .parameter(at, is_spread)
                        .is_none_or(|ty| self.fits(it, ty, phase))
                };
                (if is_spread {
                    overload.is_varargs && arguments.len() + 1 >= count
                } else {
                    arguments.len() == count
                }) && arguments.iter().enumerate().all(fits)
            };
            let is_narrower = |own: usize, other: usize| {
                (0..arguments.len().max(overloads[own].parameters.len())).all(|at| {
                    match [own, other].map(|it| overloads[it].parameter(at, is_spread)) {
                        [Some(own), Some(other)] => self.widens(own, other),
                        [_, other] => other.is_none_or(|it| it.is(OBJECT)),
                    }
                })
            };
            let best = (0..overloads.len()).filter(applies).reduce(|best, next| {
                if is_narrower(next, best) && !is_narrower(best, next) {
                    next
                } else {
                    best
                }
            });
            best.map(|it| (it, is_spread))
        })
    }

    fn widens(&self, from: &Type, to: &Type) -> bool {
        match (from, to) {
            (Type::Primitive(from), Type::Primitive(to)) => {
                from == to
                    || (from < to && *from != Primitive::Boolean && *to >= Primitive::Int)
                    || (*from, *to) == (Primitive::Byte, Primitive::Short)
            }
            _ => from.is_reference() && self.classes.is_assignable(&from.erased(), &to.erased()),
        }
    }

    fn fits(&self, value: &Value<'s>, wanted: &Type, phase: Phase) -> bool {
        let actual = match &value.form {
            Form::Number(number) => Some(Type::Primitive(number.0)),
            Form::Text(_) => Value::text(&[]).ty,
            Form::Made(entry) => Some(self.type_at(*entry)),
            _ => None,
        };
        let converts = |given: &Type| {
            self.widens(given, wanted)
                || (phase != Phase::Strict
                    && (self.widens(&given.boxed(), wanted)
                        || given
                            .unboxed()
                            .is_some_and(|it| self.widens(&Type::Primitive(it), wanted))))
        };
        match (&value.form, &value.ty) {
            (Form::Object(object), _) => {
                wanted.is(OBJECT) || self.supertypes(*object).iter().any(converts)
            }
            (Form::Function(node, _), None) => self.takes_function(wanted, *node),
            (Form::Null, None) => wanted.is_reference(),
            (Form::Awaiting(call), _) if call.gives_anything() => {
                wanted.is_reference() || phase != Phase::Strict
            }
            (_, None) => true,
            (_, Some(given)) if phase != Phase::Forgiving => converts(given),
            (_, Some(given)) => {
                let are_numbers = [given, wanted]
                    .iter()
                    .all(|it| it.unboxed().is_some_and(|it| it != Primitive::Boolean));
                are_numbers
                    || converts(given)
                    || actual.as_ref().is_some_and(converts)
                    || (actual.is_none() || matches!(value.form, Form::Made(_)))
                        && self.widens(wanted, given)
            }
        }
    }
}
