//! Infers the type arguments of a generic call.

use super::log::Log;
use super::value::{Form, Value};
use crate::catalog::{Callee, Catalog};
use crate::java::types::{Bindings, Type};
use crate::subject::classes::Classes;

/// A call whose overload is chosen, and whose type arguments may not be.
pub(super) struct Invocation<'s> {
    pub callee: Callee,
    /// The receiver comes first.
    pub arguments: Vec<Value<'s>>,
    /// The last arguments make up the array of a varargs method.
    pub is_spread: bool,
}

impl<'s> Invocation<'s> {
    /// Whether the result is a type variable that no argument decides.
    pub fn returns_any_type(&self) -> bool {
        let (parameters, result) = self.callee.patterns();
        matches!(result, Type::Variable(_))
            && !parameters.iter().any(|it| it.any(&|part| *part == result))
    }

    /// Each argument with the type that it is passed as.
    pub fn paired(&self, parameters: &[Type]) -> Vec<(&Value<'s>, Type)> {
        let parameter =
            |at: usize| match parameters.get(at.min(parameters.len().saturating_sub(1)))? {
                Type::Array(element) if self.is_spread && at + 1 >= parameters.len() => {
                    Some((**element).clone())
                }
                ty => Some(ty.clone()),
            };
        self.arguments
            .iter()
            .enumerate()
            .filter_map(|(at, it)| Some((it, parameter(at)?)))
            .collect()
    }
}

pub(super) struct Inference<'a, 'l> {
    pub classes: &'l Classes<'l>,
    pub catalog: &'a Catalog,
    pub log: &'a Log,
}

impl Inference<'_, '_> {
    /// Binds the type variables of a call, from the wanted result and then from the arguments.
    pub fn infer(&self, call: &Invocation, wanted: Option<&Type>) -> Bindings {
        let (parameters, result) = call.callee.patterns();
        let mut bindings = Bindings::new();
        if let Some(wanted) = wanted {
            self.classes.unify(&result, wanted, &mut bindings);
        }
        for (argument, pattern) in call.paired(&parameters) {
            let given = match (&argument.form, &argument.ty) {
                (Form::Logged(entry), Some(ty))
                    if !self
                        .classes
                        .is_assignable(&self.log.type_at(*entry, self.catalog), ty)
                        || ty.arguments().is_empty() && !matches!(pattern, Type::Variable(_)) =>
                {
                    self.log.type_at(*entry, self.catalog)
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

    /// Zero if a value can be passed as it is, 1 if it needs an unchecked cast, and more if the cast may fail.
    pub fn cast_cost(&self, value: &Value, wanted: &Type) -> usize {
        let given = match value.form {
            Form::Array(_) => value.ty.clone(),
            _ => value.actual_type(self.log, self.catalog),
        };
        let Some(given) = given.filter(|_| wanted.is_reference()) else {
            return 0;
        };
        usize::from(!self.classes.is_assignable(&given, wanted))
            + 8 * usize::from(
                !self
                    .classes
                    .is_assignable(&given.erased(), &wanted.erased()),
            )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::java::types::STRING;
    use crate::seeding::java::tests::with_types;

    #[test]
    fn a_constructors_type_argument_comes_from_the_wanted_type() {
        with_types("class T {}", |types| {
            let (classes, catalog) = (types.extension.classes(), types.extension.catalog());
            let inference = Inference {
                classes,
                catalog,
                log: &Log::default(),
            };
            let callee = types
                .extension
                .statics(&Type::named("shop.Crate"), "<init>")
                .remove(0);
            let call = Invocation {
                callee,
                arguments: Vec::new(),
                is_spread: false,
            };
            let wanted = Type::Class("shop.Crate".into(), vec![Type::named(STRING)]);

            let bindings = inference.infer(&call, Some(&wanted));

            assert_eq!(call.callee.patterns().1.substitute(&bindings), wanted);
            assert_eq!(
                inference.cast_cost(&Value::text(&[]), &Type::named(STRING)),
                0
            );
            assert!(inference.cast_cost(&Value::text(&[]), &wanted) > 1);
        });
    }
}
