//! Chooses among overloads, in the three phases of JLS 15.12.2, on erased types.

use super::log::Log;
use super::outline::parameter_names;
use super::scopes::Object;
use super::types::TypeResolver;
use super::value::{Form, Value};
use crate::catalog::Callee;
use crate::java::types::{OBJECT, Primitive, Type};
use crate::source::syntax::Node;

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
    /// The overload that a method of the source is.
    pub fn declared(method: Node, parameters: Vec<Option<Type>>) -> Self {
        let last = method.list("parameters").pop();
        Self {
            parameters,
            is_varargs: last.is_some_and(|it| it.kind() == "spread_parameter"),
        }
    }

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

pub(super) struct OverloadResolver<'a, 's, 'l> {
    pub types: TypeResolver<'a, 's, 'l>,
    /// With `objects`, this gives the actual types of arguments.
    pub log: &'a Log,
    pub objects: &'a [Object<'s>],
}

impl<'s> OverloadResolver<'_, 's, '_> {
    /// The receiver's members of a name: first those of its declared type, then those of its logged type.
    pub fn members_of(&self, receiver: &Value<'s>, name: &str) -> Vec<Vec<Callee>> {
        let members = |ty: &Type| self.types.extension.members(&ty.boxed(), name);
        let declared = match (&receiver.ty, &receiver.form) {
            (_, Form::Object(object)) => self
                .types
                .supertypes(self.objects[*object].class)
                .iter()
                .flat_map(members)
                .collect(),
            (ty, _) => ty.as_ref().map(members).unwrap_or_default(),
        };
        let actual = self.actual_type(receiver);
        let actual = actual.as_ref().map(members).unwrap_or_default();
        // The search knows the subject's own class, so a call is made through that where it can be.
        let narrowed = declared.into_iter().map(|inherited| {
            actual
                .iter()
                .find(|own| own.overrides(&inherited))
                .cloned()
                .unwrap_or(inherited)
        });
        vec![narrowed.collect(), actual]
    }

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
                let fits = |(at, argument): (usize, &Value<'s>)| {
                    overload
                        .parameter(at, is_spread)
                        .is_none_or(|ty| self.fits(argument, ty, phase))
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
            _ => {
                from.is_reference()
                    && self
                        .types
                        .extension
                        .classes()
                        .is_assignable(&from.erased(), &to.erased())
            }
        }
    }

    fn fits(&self, value: &Value<'s>, wanted: &Type, phase: Phase) -> bool {
        let actual = self.actual_type(value);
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
                wanted.is(OBJECT)
                    || self
                        .types
                        .supertypes(self.objects[*object].class)
                        .iter()
                        .any(converts)
            }
            (Form::Function(node, _), None) => self.takes_function(wanted, *node),
            (Form::Null, None) => wanted.is_reference(),
            (Form::PendingCall(call), _) if call.returns_any_type() => {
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
                    || (actual.is_none() || matches!(value.form, Form::Logged(_)))
                        && self.widens(wanted, given)
            }
        }
    }

    fn takes_function(&self, ty: &Type, function: Node<'s>) -> bool {
        self.types.extension.function_of(ty).is_some_and(|callee| {
            function.kind() == "method_reference"
                || callee.erased_parameters().len() == parameter_names(function).len()
        })
    }

    fn actual_type(&self, value: &Value) -> Option<Type> {
        value.actual_type(self.log, self.types.extension.catalog())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::seeding::java::number::Number;
    use crate::seeding::java::tests::with_types;

    /// The choice among the methods of a class, for one `int` or for a text.
    fn choice(methods: &str, is_text: bool) -> Option<(usize, bool)> {
        with_types(&format!("class T {{ {methods} }}"), |types| {
            let overload = |(_, method)| Overload::declared(method, types.parameter_types(method));
            let overloads: Vec<_> = types
                .outline
                .methods(types.class)
                .into_iter()
                .map(overload)
                .collect();
            let argument = if is_text {
                Value::text(&[])
            } else {
                Number::int(1).into()
            };
            let resolver = OverloadResolver {
                types,
                log: &Log::default(),
                objects: &[],
            };
            resolver.choose(&overloads, &[argument])
        })
    }

    #[test]
    fn widening_comes_before_boxing_and_boxing_before_varargs() {
        let boxing = "void f(int... a) {} void f(Integer a) {}";

        assert_eq!(
            choice(&format!("{boxing} void f(long a) {{}}"), false),
            Some((2, false))
        );
        assert_eq!(choice(boxing, false), Some((1, false)));
        assert_eq!(choice("void f(int... a) {}", false), Some((0, true)));
    }

    #[test]
    fn the_most_specific_overload_wins() {
        assert_eq!(
            choice("void f(Object a) {} void f(String a) {}", true),
            Some((1, false))
        );
    }

    #[test]
    fn a_number_of_the_wrong_type_is_forgiven_but_a_text_is_not() {
        assert_eq!(choice("void f(byte a) {}", false), Some((0, false)));
        assert_eq!(choice("void f(byte a) {}", true), None);
    }
}
