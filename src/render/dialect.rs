//! What each language must supply for a scenario to become a syntax tree.

use std::collections::BTreeSet;

use super::Style;
use super::assertions::Table;
use super::print::Printer;
use super::scope::Scope;
use super::tree::{Annotation, Expr, Helper, Member, Type, Variable};
use super::usage::Usage;
use crate::catalog::{LiteralKind, OperationId, ValueType};
use crate::java::types::{Primitive, Type as JavaType};
use crate::runner::Value;
use crate::suite::{Piece, Restorer, format_of};
use crate::testcase::{Literal, narrow};

/// What has a size that an assertion can state.
#[derive(Clone, Copy)]
pub(super) enum Container {
    Text,
    List,
    Array,
}

/// How a language writes values.
pub(super) trait Literals {
    fn string(&self, text: &[u16]) -> Expr;
    fn primitive(&self, primitive: Primitive, value: &Literal) -> Expr;
    fn bytes(&self, bytes: &[u16]) -> Expr;
    /// A read-only list.
    fn list(&self, elements: Vec<Expr>) -> Expr;
    /// None if the value cannot be written as an array of this type.
    fn array(&self, value: &Value, ty: &ValueType) -> Option<Expr>;
    /// A string in which `numbers` replace the specifiers of `format`.
    fn formatted(&self, format: Expr, numbers: Vec<Expr>) -> Expr;
    fn size(&self, value: Expr, of: Container, is_nullable: bool) -> Expr;
    /// Whether a primitive and its box are different types.
    fn has_boxes(&self) -> bool;

    /// An expression of exactly the literal's type.
    fn literal(&self, ty: &ValueType, literal: &Literal) -> Expr {
        match (ty.literal, literal) {
            (Some(LiteralKind::Primitive(primitive)), _) => self.primitive(primitive, literal),
            (Some(LiteralKind::Bytes), Literal::Text(text)) => self.bytes(text),
            (Some(LiteralKind::Chars), Literal::Text(text)) => {
                self.string(text).call("toCharArray", [])
            }
            (_, Literal::Text(text)) => self.string(text),
            _ => Expr::null(),
        }
    }

    /// An expression that equals an observed value. None for an array, which needs its type.
    fn value(&self, value: &Value) -> Option<Expr> {
        Some(match value {
            Value::Null => Expr::null(),
            Value::Primitive(primitive, value) => self.primitive(*primitive, value),
            Value::Text(text) => self.string(text),
            Value::Enum(class, constant) => Expr::Type(class.into()).field(constant),
            Value::Class(class) => Expr::ClassLiteral(class.into()),
            Value::Parsed(class, text) => super::literals::parsed(class, text),
            Value::List(..) | Value::Calls(..) | Value::Map(_) | Value::Set(_) => {
                self.container(value, self.values(value.elements())?)
            }
            _ => return None,
        })
    }

    /// A map, a set or a list, as `kind` is.
    fn container(&self, kind: &Value, elements: Vec<Expr>) -> Expr {
        let (class, factory) = match (kind, elements.len()) {
            (Value::Map(_), 0) => ("java.util.Collections", "emptyMap"),
            (Value::Map(_), 2) => ("java.util.Collections", "singletonMap"),
            (Value::Map(_), _) => ("java.util.Map", "of"),
            (Value::Set(_), 0) => ("java.util.Collections", "emptySet"),
            (Value::Set(_), 1) => ("java.util.Collections", "singleton"),
            (Value::Set(_), _) => ("java.util.Set", "of"),
            _ => return self.list(elements),
        };
        Expr::class(class).call(factory, elements)
    }

    /// What a field of the type holds before it is assigned.
    fn default_value(&self, ty: &JavaType) -> Expr {
        match *ty {
            JavaType::Primitive(primitive) => {
                self.primitive(primitive, &narrow(primitive, Literal::Integer(0)))
            }
            _ => Expr::null(),
        }
    }

    fn values(&self, values: &[Value]) -> Option<Vec<Expr>> {
        values.iter().map(|it| self.value(it)).collect()
    }

    /// A string that follows the line separator or the locale of the machine that runs the test.
    fn portable_string(&self, pieces: &[Piece]) -> Expr {
        if let Some((format, numbers)) = format_of(pieces) {
            return self.formatted(
                self.string(&format),
                numbers.into_iter().map(Expr::literal).collect(),
            );
        }
        Expr::concatenation(pieces.iter().map(|piece| match piece {
            Piece::Text(text) => self.string(text),
            _ => Expr::class("java.lang.System").call("lineSeparator", []),
        }))
    }
}

/// How a language writes statements. A `position` is that of one of the scenario's statements.
pub(super) trait Dialect: Literals {
    fn printer(&self) -> &'static dyn Printer;
    fn assertion_table(&self, usage: &Usage) -> Table;

    /// The names that a local variable of this test may not have, beyond Java's keywords.
    fn reserved_names(&self, usage: &Usage) -> Vec<String>;
    /// What a statement does, in terms of the statements before it.
    fn expression(&self, scope: &Scope, position: usize) -> Expr;
    /// Whether the compiler would accept a recipe, an array, a stub or a block without a variable.
    fn can_inline(&self, usage: &Usage, position: usize) -> bool;
    /// Whether a result needs a variable even if only one assertion uses it.
    fn needs_variable(&self, scope: &Scope, position: usize) -> bool;
    fn variable_type(&self, usage: &Usage, position: usize) -> Type;
    /// Whether the compiler refuses to use the value without a check for null.
    fn is_nullable(&self, usage: &Usage, position: usize) -> bool;

    /// Declares the list in which a stub records the calls that it receives.
    fn recorder(&self, name: &str) -> Variable;
    /// A lambda that makes the call under test, for an assertion about what it throws.
    fn action(&self, usage: &Usage, call: Expr) -> Expr;
    /// Reads a static setting that the test will change.
    fn read_setting(&self, scope: &Scope, restorer: &Restorer, getter: OperationId) -> Expr;
    /// Puts a setting back, from the variable that saved it if there is one.
    fn write_setting(&self, scope: &Scope, restorer: &Restorer, saved: Option<Expr>) -> Expr;

    /// The annotations that a test needs in order to compile.
    fn test_annotations(&self, usage: &Usage) -> Vec<Annotation>;
    /// The array of one value, as an argument of an annotation.
    fn annotation_array(&self, value: Expr) -> Expr;
    /// The field for the temporary folder.
    fn temp_dir(&self, style: &Style) -> Member;
    /// The helper methods among those that the tests use.
    fn helper_methods(&self, used: &BTreeSet<Helper>, style: &Style) -> Vec<Member>;
}
