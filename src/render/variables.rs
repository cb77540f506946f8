//! Names a test's variables for their roles.

use super::usage::Usage;
use super::words::{capitalised, lower_camel, noun};
use crate::catalog::OperationKind;
use crate::subject::classes::is_identifier;
use crate::subject::kotlin::Form;

/// The parameters of lambdas and stubs, which may not shadow a local.
const PARAMETERS: [&str; 4] = ["x", "y", "z", "w"];

/// A local of one of these names would hide a field of the suite, or a package.
const RESERVED: [&str; 8] = [
    "tempDir", "java", "javax", "org", "com", "net", "io", "jakarta",
];

const ORDINALS: [&str; 4] = ["other", "third", "fourth", "fifth"];

/// The names that are taken.
#[derive(Default)]
pub(super) struct Variables(Vec<String>);

impl Variables {
    pub fn reserving(names: Vec<String>) -> Self {
        Self(names)
    }

    /// Takes the first free name of those suggested, or else a variant of the last.
    pub fn claim(&mut self, suggestions: &[String]) -> String {
        let base = suggestions.last().map_or("value", String::as_str);
        let ordinals = ORDINALS
            .iter()
            .map(|ordinal| format!("{ordinal}{}", capitalised(base)));
        let numbered = (ORDINALS.len() + 2..).map(|number| format!("{base}{number}"));
        let is_free = |name: &String| {
            is_identifier(name)
                && !self.0.contains(name)
                && !PARAMETERS.contains(&&**name)
                && !RESERVED.contains(&&**name)
        };
        let mut candidates = suggestions.iter().cloned().chain(ordinals).chain(numbered);
        let name = candidates.find(is_free).unwrap_or_default();
        self.0.push(name.clone());
        name
    }
}

/// Names for a statement's value, the best first: after its getter, the parameter that takes it, or its type.
pub(super) fn suggestions(usage: &Usage, position: usize) -> Vec<String> {
    let mut suggestions = Vec::new();
    if let Some(operation) = usage.operation(position) {
        let property = match &operation.kotlin {
            Some(call) if call.form == Form::Getter => Some(operation.name.as_str()),
            _ => operation.name.strip_prefix("get"),
        };
        suggestions.extend(property.filter(|it| it.len() > 2).map(lower_camel));
        suggestions.extend((operation.name == "hashCode").then(|| "hash".into()));
        if position == usage.scenario.focus && matches!(operation.kind, OperationKind::Method) {
            suggestions.push("result".into());
        }
    }
    let ty = usage.type_of(position);
    let has_general_type = ty
        .java
        .class_name()
        .is_none_or(|name| name.starts_with("java."))
        || ty.kotlin.as_ref().is_some_and(|it| it.is_function);
    let is_receiver = usage
        .users(position)
        .any(|(_, user, slot)| user.is_receiver(slot));
    if has_general_type || !is_receiver {
        let (hints, code) = (&usage.problem.hints, &usage.problem.code);
        let mut users: Vec<_> = usage.users(position).collect();
        users.dedup_by_key(|it| it.0);
        let mut parameters = users
            .into_iter()
            .filter_map(|(_, user, slot)| hints.parameter_name(user, slot, code));
        suggestions.extend(parameters.find(|name| name.len() > 3 && !name.contains('$')));
    }
    suggestions.push(noun(ty));
    suggestions
}

/// The name of a lambda's or a stub's parameter.
pub(super) fn parameter(position: usize) -> String {
    PARAMETERS
        .get(position)
        .map_or_else(|| format!("x{position}"), |name| (*name).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_taken_or_illegal_name_gives_way_to_the_next() {
        let mut variables = Variables::default();
        let suggestions = ["default".to_owned(), "list".to_owned()];

        assert_eq!(
            [(); 3].map(|()| variables.claim(&suggestions)),
            ["list", "otherList", "thirdList"]
        );
    }
}
