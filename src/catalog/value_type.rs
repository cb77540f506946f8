//! The types that values have, and the ways to come by a value of each.

use fixedbitset::FixedBitSet;

use super::{KotlinType, OperationId, TypeId};
use crate::java::source::SourceType;
use crate::java::types::{Primitive, STRING, Type};

/// The kinds of value that a test writes out in full.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LiteralKind {
    Primitive(Primitive),
    Text,
    Bytes,
    Chars,
}

impl LiteralKind {
    pub(super) fn of(ty: &Type) -> Option<Self> {
        match ty {
            Type::Primitive(primitive) => Some(Self::Primitive(*primitive)),
            Type::Array(element) if **element == Type::Primitive(Primitive::Byte) => {
                Some(Self::Bytes)
            }
            Type::Array(element) if **element == Type::Primitive(Primitive::Char) => {
                Some(Self::Chars)
            }
            _ => ty.is(STRING).then_some(Self::Text),
        }
    }
}

/// A type without variables, and how to come by its values.
#[derive(Clone)]
pub(crate) struct ValueType {
    pub java: Type,
    /// None if a test cannot name it.
    pub source_type: Option<SourceType>,
    /// Without type arguments, as it must be in an array creation or a class literal.
    pub erased_type: Option<SourceType>,

    /// Only for tests in Kotlin.
    pub kotlin: Option<KotlinType>,
    pub simple_name: String,
    pub(super) nesting: usize,
    pub literal: Option<LiteralKind>,
    pub is_closeable: bool,
    /// Its values are the successive answers of a mock. No other type accepts them.
    pub is_sequence: bool,
    /// It has no values but those of its substitutes.
    pub is_union: bool,
    /// Operations that give a value of this type, each with the sum of the weights so far.
    pub makers: Vec<(OperationId, f32)>,
    /// Makers that are targets, and so may give one of the subject's own implementations.
    pub subject_makers: Vec<OperationId>,
    /// Narrower types that are worth passing instead: literals, and those that the subject tests for.
    pub substitutes: Vec<TypeId>,
    /// Operations that can be called on a value of this type.
    pub methods: Vec<OperationId>,
    /// Methods without parameters that show a value's state, the most telling first.
    pub inspectors: Vec<OperationId>,
    pub contract: Contract,
    /// The least nesting of calls that makes a value. None if there is no way.
    pub height: Option<u8>,
    pub(super) accepts: FixedBitSet,
}

impl ValueType {
    /// Whether a test hands it to the subject in order to see its output.
    pub fn is_sink(&self) -> bool {
        let sinks = [
            "java.io.StringWriter",
            "java.io.ByteArrayOutputStream",
            "java.lang.StringBuilder",
        ];
        sinks.iter().any(|it| self.java.is(it))
    }
}

/// The methods of a type whose behaviour the JDK prescribes, where the type overrides them.
#[derive(Clone, Copy, Default)]
pub(crate) struct Contract {
    pub equals: Option<OperationId>,
    /// Present with `equals`, even if it is `Object`'s.
    pub hash_code: Option<OperationId>,
    pub compare_to: Option<OperationId>,
    pub to_string: Option<OperationId>,
    /// Present where the type has subclasses, so that it matters which one a method gives.
    pub get_class: Option<OperationId>,
}
