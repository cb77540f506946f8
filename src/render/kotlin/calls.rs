//! Spells one call, with only the casts that choosing among overloads needs.

use super::Writer;
use super::frame::SUSPENDING;
use super::names::identifier;
use crate::catalog::spelling::{CLOSE, OPEN};
use crate::catalog::{Kind, KotlinCall, Operation};
use crate::java::types::{Primitive, Type};
use crate::render::Junit;
use crate::render::calls::TEMP_DIR;
use crate::render::imports::TOP_LEVEL;
use crate::subject::class::Recipe;
use crate::subject::kotlin::Form;
use crate::testcase::Literal;

const OPERATORS: [(&str, char); 5] = [
    ("plus", '+'),
    ("minus", '-'),
    ("times", '*'),
    ("div", '/'),
    ("rem", '%'),
];

impl Writer<'_> {
    pub fn call(self, position: usize, operation: &Operation) -> String {
        let Some(call) = operation.kotlin.as_deref() else {
            return String::new();
        };
        let given: Vec<usize> = self.statements[position].uses().collect();
        match &operation.kind {
            Kind::ClassLiteral => self.class_literal(operation, call),
            Kind::Array => match &self.type_of(position).java {
                Type::Array(element) if !element.is_reference() => {
                    format!("{element}ArrayOf({})", self.elements(position))
                }
                _ => format!(
                    "arrayOf{}({})",
                    self.type_arguments(position, operation),
                    self.elements(position)
                ),
            },
            Kind::Cast => format!(
                "{} as {}",
                operand(&self.expressions[given[0]]),
                call.result
            ),
            Kind::Element => format!(
                "{}[{}]",
                operand(&self.expressions[given[0]]),
                self.expressions[given[1]]
            ),
            Kind::Recipe(recipe) => self.fill(position, recipe, operation),
            Kind::StandIn => self.stub(position, operation, operation.stub()),
            // Only the catalog of tests in Java has these.
            Kind::Injection(_) | Kind::DataObject(_) | Kind::Getters(_) => String::new(),
            _ if call.is_block => self.block(position),
            _ if call.is_suspend => format!(
                "{SUSPENDING}runSuspending {{ {} }}",
                self.member(position, operation, call)
            ),
            _ => self.member(position, operation, call),
        }
    }

    fn member(self, position: usize, operation: &Operation, call: &KotlinCall) -> String {
        if call.form == Form::Instance {
            return operation.owner.clone();
        }
        let given: Vec<usize> = self.statements[position].uses().collect();
        let object = match &call.package {
            _ if operation.has_receiver => Some(operand(&self.argument(operation, &given, 0))),
            None if call.form != Form::Constructor => Some(operation.owner.clone()),
            _ => None,
        };
        self.member_of(object, position, operation, call)
    }

    /// `object` is what the member belongs to, unless that goes without saying.
    pub fn member_of(
        self,
        object: Option<String>,
        position: usize,
        operation: &Operation,
        call: &KotlinCall,
    ) -> String {
        let given: Vec<usize> = self.statements[position].uses().collect();
        let value = |slot: usize| self.argument(operation, &given, slot);
        let first = usize::from(operation.has_receiver);
        let (scope, target) = match call.is_extension {
            true => (object, Some(operand(&value(first)))),
            false => (None, object),
        };
        let first = first + usize::from(call.is_extension);
        let name = match call.form {
            Form::Constructor if operation.has_receiver => {
                identifier(&self.type_of(position).simple_name)
            }
            Form::Constructor => operation.owner.clone(),
            _ => name_of(call),
        };
        let reference = target
            .as_ref()
            .map_or(name.clone(), |target| format!("{target}.{name}"));
        let text = match call.form {
            Form::Getter => reference,
            Form::Setter => format!("{reference} = {}", value(first)),
            _ => {
                let types = self.type_arguments(position, operation);
                let arguments = self.arguments(operation, &given, first);
                let operator = target
                    .filter(|_| types.is_empty())
                    .and_then(|it| self.operator(operation, &given, &it, &arguments));
                operator.unwrap_or_else(|| format!("{reference}{types}{arguments}"))
            }
        };
        // An extension that is a member of another class needs an instance of that in scope.
        match scope {
            Some(scope) => format!("with({scope}) {{ {text} }}"),
            None => text,
        }
    }

    /// The call as an operator, if it is declared as one and its arguments allow it.
    fn operator(
        self,
        operation: &Operation,
        given: &[usize],
        target: &str,
        arguments: &str,
    ) -> Option<String> {
        let call = operation.kotlin.as_ref().filter(|it| {
            it.is_operator && !it.is_extension && !it.is_block && operation.has_receiver
        })?;
        let inside = arguments.strip_prefix('(')?.strip_suffix(')')?;
        let is_plain = call.inputs.iter().all(|it| !it.is_named && !it.is_vararg)
            && !inside.is_empty()
            && !inside.starts_with('{');
        match OPERATORS.iter().find(|it| it.0 == call.name) {
            // Anything but a variable might be taken for the name of a function.
            _ if call.name == "invoke"
                && call.inputs[0].ty.is_function
                && target.chars().all(char::is_alphanumeric) =>
            {
                Some(format!("{target}{arguments}"))
            }
            _ if call.name == "get" && is_plain => Some(format!("{target}[{inside}]")),
            Some((_, sign)) if is_plain && given.len() == 2 => Some(format!(
                "{target} {sign} {}",
                if inside.starts_with('-') && !inside.contains(' ') {
                    inside.to_owned()
                } else {
                    operand(inside)
                }
            )),
            _ => None,
        }
    }

    /// Those from the slot `first` on, in brackets, and then any trailing lambda.
    pub fn arguments(self, operation: &Operation, given: &[usize], first: usize) -> String {
        let (mut spelled, mut trailing) = (Vec::new(), None);
        for (slot, &at) in given.iter().enumerate().skip(first) {
            let Some(input) = operation.kotlin_input(slot) else {
                continue;
            };
            let value = self.argument(operation, given, slot);
            if input.is_last && value.starts_with('{') {
                trailing = Some(value);
            } else if input.is_named {
                spelled.push(format!("{} = {value}", identifier(&input.name)));
            } else if input.is_vararg {
                spelled.push(self.varargs(at, &value));
            } else {
                spelled.push(value);
            }
        }
        spelled.retain(|it| !it.is_empty());
        match trailing {
            Some(lambda) if spelled.is_empty() => format!(" {lambda}"),
            Some(lambda) => format!("({}) {lambda}", spelled.join(", ")),
            None => format!("({})", spelled.join(", ")),
        }
    }

    fn varargs(self, array: usize, value: &str) -> String {
        match self.spread[array] {
            true => self.elements(array),
            false => format!("*{}", operand(value)),
        }
    }

    fn elements(self, array: usize) -> String {
        let given: Vec<usize> = self.statements[array].uses().collect();
        let spelled = (0..given.len())
            .filter_map(|slot| Some(self.argument(self.operation(array)?, &given, slot)));
        spelled.collect::<Vec<_>>().join(", ")
    }

    /// A value as one input takes it.
    fn argument(self, operation: &Operation, given: &[usize], slot: usize) -> String {
        let at = given[slot];
        let (statement, expression) = (&self.statements[at], &self.expressions[at]);
        let Some(input) = operation.kotlin_input(slot) else {
            return expression.clone();
        };
        let (actual, wanted) = (
            &self.type_of(at).java,
            &self.catalog[operation.input_type(slot)].java,
        );
        let first = usize::from(operation.has_receiver);
        let is_contested = slot >= first
            && operation
                .rivals
                .iter()
                .any(|(rival, _)| self.could_take(rival, &given[first..]));
        let is_extended =
            slot == first && operation.kotlin.as_ref().is_some_and(|it| it.is_extension);
        let is_read_only = self.operation(at).is_some_and(|it| {
            !matches!(it.kind, Kind::Recipe(_))
                && it
                    .kotlin
                    .as_ref()
                    .is_some_and(|it| it.result.is_mutable == Some(false))
        });
        // Only type arguments and what a call gives can differ from what the catalog has.
        let is_doubtful = (!input.ty.arguments.is_empty() && slot >= first)
            || self.operation(at).is_some_and(|it| {
                matches!(it.kind, Kind::Method | Kind::Read { is_constant: false })
            });
        let needs_cast = match statement.literal() {
            Some(Literal::Null) => is_contested || is_extended || self.explicit,
            // Where nothing else could be meant, a small number takes the type that is wanted.
            Some(Literal::Integer(value))
                if matches!(wanted, Type::Primitive(Primitive::Byte | Primitive::Short))
                    && operation.rivals.is_empty()
                    && !is_extended =>
            {
                return value.to_string();
            }
            Some(_) => is_contested && actual != wanted,
            None if self.is_lambda_argument(at) => false,
            None => {
                (self.explicit && is_doubtful)
                    || (is_contested && actual.erased() != wanted.erased())
                    || (is_read_only && input.ty.is_mutable == Some(true))
            }
        };
        match needs_cast {
            true => format!("{} as {}", operand(expression), input.ty),
            false => expression.clone(),
        }
    }

    fn class_literal(self, operation: &Operation, call: &KotlinCall) -> String {
        let (Some(ty), Some(java)) = (
            call.result.arguments.first(),
            self.catalog[operation.result].java.arguments().first(),
        ) else {
            return String::new();
        };
        match java.unboxed() {
            Some(primitive) if operation.owner != primitive.keyword() => {
                format!("{ty}::class.javaObjectType")
            }
            _ if java.is_array() => format!("{ty}::class.java"),
            _ => format!("{}::class.java", ty.name),
        }
    }

    fn fill(self, position: usize, recipe: &Recipe, operation: &Operation) -> String {
        let read_only = recipe
            .read_only
            .as_ref()
            .filter(|_| self.is_only_read(position) && !self.explicit);
        let template = match read_only.or(recipe.kotlin.as_ref()) {
            Some(own) => own.clone(),
            None => recipe.template.replace("new ", "").replace("<>", "$T"),
        };
        let marked = template
            .replace('{', &OPEN.to_string())
            .replace('}', &CLOSE.to_string());
        let given: Vec<usize> = self.statements[position].uses().collect();
        let mut parts = marked.split('$');
        let mut text = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let (code, rest) = part.split_at(if part.starts_with("dir") { 3 } else { 1 });
            let slot = code.parse().unwrap_or(given.len().saturating_sub(1));
            let value = || self.argument(operation, &given, slot);
            text += &match code {
                "dir" if self.junit == Junit::Five => format!("{TEMP_DIR}tempDir"),
                "dir" => format!("{TEMP_DIR}tempDir.root.toPath()"),
                "T" => self.type_arguments(position, operation),
                "*" => self.varargs(given[slot], &value()),
                _ if rest.starts_with('.') => operand(&value()),
                _ => value(),
            };
            text += rest;
        }
        text
    }
}

fn name_of(call: &KotlinCall) -> String {
    match call.package.as_deref() {
        Some("") => format!("{TOP_LEVEL}{}{CLOSE}", call.name),
        Some(package) => format!("{TOP_LEVEL}{package}.{}{CLOSE}", call.name),
        None => identifier(&call.name),
    }
}

/// A call that reads or writes a static setting, with one argument or none.
pub(super) fn of_setting(operation: &Operation, value: &str) -> String {
    let Some(call) = operation.kotlin.as_deref() else {
        return String::new();
    };
    let owner = operation
        .owner
        .strip_suffix(".Companion")
        .unwrap_or(&operation.owner);
    let reference = match call.package {
        Some(_) => name_of(call),
        None => format!("{owner}.{}", name_of(call)),
    };
    match (call.form, call.inputs.last()) {
        (Form::Getter, _) => reference,
        (Form::Setter, _) => format!("{reference} = {value}"),
        (_, Some(last)) if last.is_named => {
            format!("{reference}({} = {value})", identifier(&last.name))
        }
        _ => format!("{reference}({value})"),
    }
}

/// An expression that a suffix or an operator applies to as a whole.
pub(super) fn operand(expression: &str) -> String {
    let bytes = expression.as_bytes();
    let (mut depth, mut quote, mut at, mut is_compound) = (0, None, 0, expression.starts_with('-'));
    while let Some(&byte) = bytes.get(at) {
        match (quote, byte) {
            (Some(_), b'\\') => at += 1,
            (Some(open), _) => quote = (byte != open).then_some(open),
            (None, b'"' | b'\'' | b'`') => quote = Some(byte),
            (None, b'(' | b'[' | b'{') => depth += 1,
            (None, b')' | b']' | b'}') => depth -= 1,
            // The other spaces are between type arguments, or before a lambda.
            (None, b' ') if depth == 0 => {
                is_compound |= !bytes[..at].ends_with(b",") && bytes.get(at + 1) != Some(&b'{')
            }
            _ => {}
        }
        at += 1;
    }
    if is_compound {
        format!("({expression})")
    } else {
        expression.to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_expression_with_an_operator_gets_brackets() {
        for whole in [
            "a.f(1 + 2)",
            "\"a \\\" + b\"",
            "mapOf<A, B>()",
            "a.map { it + 1 }",
            "a.`b c`",
        ] {
            assert_eq!(operand(whole), whole);
        }
        for compound in ["-1", "a + b", "null as String?"] {
            assert_eq!(operand(compound), format!("({compound})"));
        }
    }
}
