//! Java's literals, and its expressions for the values that assertions expect.

use super::Java;
use crate::catalog::ValueType;
use crate::java::source::ClassName;
use crate::java::types::{Primitive, Type as JavaType};
use crate::render::dialect::{Container, Literals};
use crate::render::literals::{Bytes, escape_for_java, number, string, with_runs};
use crate::render::tree::{Expr, Helper, Type};
use crate::runner::Value;
use crate::testcase::Literal;

impl Literals for Java {
    fn string(&self, text: &[u16]) -> Expr {
        with_runs(text, string, |unit, times| {
            Expr::function(Helper::Repeat, [unit, times])
        })
    }

    fn primitive(&self, primitive: Primitive, value: &Literal) -> Expr {
        match (primitive, value) {
            (Primitive::Char, Literal::Integer(unit)) => {
                Expr::Literal(format!("'{}'", escape_for_java(&[*unit as u16], '\'')))
            }
            (Primitive::Byte | Primitive::Short, Literal::Integer(value)) => {
                Expr::literal(value).cast(Type::Plain(primitive.keyword().into()))
            }
            _ => number(
                primitive,
                value,
                &ClassName::top_level(primitive.box_name()),
            ),
        }
    }

    fn bytes(&self, bytes: &[u16]) -> Expr {
        let ty = Type::Array(Type::Plain("byte".into()).into());
        let encoded = |charset| {
            self.string(bytes).call(
                "getBytes",
                [Expr::class("java.nio.charset.StandardCharsets").field(charset)],
            )
        };
        match Bytes::of(bytes) {
            Bytes::Zeros => Expr::SizedArray(ty, bytes.len()),
            Bytes::Ascii => encoded("UTF_8"),
            Bytes::Latin1 => encoded("ISO_8859_1"),
            Bytes::Listed(values) => Expr::Array(ty, values),
        }
    }

    fn list(&self, elements: Vec<Expr>) -> Expr {
        let (class, method) = match elements.len() {
            0 => ("java.util.Collections", "emptyList"),
            1 => ("java.util.Collections", "singletonList"),
            _ => ("java.util.Arrays", "asList"),
        };
        Expr::class(class).call(method, elements)
    }

    fn array(&self, value: &Value, ty: &ValueType) -> Option<Expr> {
        match element(value, &ty.java)? {
            Expr::Initializer(elements) => {
                Some(Expr::Array(ty.erased_type.as_ref()?.into(), elements))
            }
            _ => None,
        }
    }

    fn formatted(&self, format: Expr, numbers: Vec<Expr>) -> Expr {
        Expr::class("java.lang.String").call("format", [vec![format], numbers].concat())
    }

    fn size(&self, value: Expr, of: Container, _: bool) -> Expr {
        match of {
            Container::Text => value.call("length", []),
            Container::List => value.call("size", []),
            Container::Array => value.field("length"),
        }
    }

    fn has_boxes(&self) -> bool {
        true
    }
}

/// A value as it is written inside an array's initializer.
fn element(value: &Value, ty: &JavaType) -> Option<Expr> {
    match (value, ty) {
        _ if !value.is_literal() => None,
        (Value::Array(_, elements), JavaType::Array(inner)) => elements
            .iter()
            .map(|it| element(it, inner))
            .collect::<Option<_>>()
            .map(Expr::Initializer),
        (Value::Bytes(bytes), _) => Some(Java.bytes(bytes)),
        _ => Java.value(value),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::java::PRINTER;
    use crate::testcase::units;

    #[test]
    fn numbers_carry_their_exact_type() {
        for (primitive, value, source) in [
            (Primitive::Byte, Literal::Integer(-3), "(byte) -3"),
            (Primitive::Char, Literal::Integer(0x27), r"'\''"),
            (
                Primitive::Int,
                Literal::Integer(i32::MIN.into()),
                "Integer.MIN_VALUE",
            ),
            (Primitive::Long, Literal::Integer(1), "1L"),
            (Primitive::Float, Literal::Float(0.1_f32.into()), "0.1f"),
            (Primitive::Double, Literal::Float(-0.0), "-0.0"),
            (Primitive::Double, Literal::Float(5e-324), "5e-324"),
        ] {
            assert_eq!(
                PRINTER.text_of_value(Java.primitive(primitive, &value)),
                source
            );
        }
    }

    #[test]
    fn padding_is_written_as_a_repeat() {
        let text = [units("id"), vec![0; 98], units("x")].concat();

        assert_eq!(
            PRINTER.text_of_value(Java.string(&text)),
            r#""id" + repeat("\0", 98) + "x""#
        );
        assert_eq!(
            PRINTER.text_of_value(Java.bytes(&[0; 512])),
            "new byte[512]"
        );
    }
}
