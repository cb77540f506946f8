//! Reads the rows of arguments of a parameterised test.

use crate::java::types::{Primitive, STRING, Type};
use crate::seeding::java::interpreter::Interpreter;
use crate::seeding::java::number::Number;
use crate::seeding::java::outline::ClassId;
use crate::seeding::java::value::{Exit, Flow, Form, Value};
use crate::source::syntax::{Node, last_part};
use crate::source::testng;
use crate::testcase::units;

const VALUE_SOURCE_ELEMENTS: [&str; 10] = [
    "strings", "ints", "longs", "doubles", "floats", "chars", "shorts", "bytes", "booleans",
    "classes",
];
const MAX_ROWS: usize = 64;

/// The arguments of each run of a test method. A plain test has one run, with none.
pub(super) fn rows<'s>(
    interpreter: &mut Interpreter<'s, '_>,
    owner: ClassId,
    method: Node<'s>,
) -> Flow<'s, Vec<Vec<Value<'s>>>> {
    let rows = interpreter.within(
        interpreter.scopes.frame_for(owner, Some(0), Some(method)),
        |this| {
            let types = this.types().parameter_types(method);
            let mut rows = Vec::new();
            for source in method.annotations() {
                for row in rows_from(this, source, method)?.into_iter().take(MAX_ROWS) {
                    rows.push(
                        row.into_iter()
                            .zip(&types)
                            .map(|(it, ty)| argument(this, it, ty.as_ref()))
                            .collect::<Flow<_>>()?,
                    );
                }
            }
            Ok(rows)
        },
    );
    match rows {
        Err(Exit::Stop) => Err(Exit::Stop),
        Ok(rows) if !rows.is_empty() => Ok(rows),
        _ => Ok(vec![Vec::new()]),
    }
}

/// The values of one element of an annotation.
fn listed<'s>(
    interpreter: &mut Interpreter<'s, '_>,
    source: Node<'s>,
    key: &str,
) -> Flow<'s, Vec<Value<'s>>> {
    let nodes = source.element(key).map(|element| {
        if element.kind().ends_with("array_initializer") {
            element.children()
        } else {
            vec![element]
        }
    });
    nodes
        .into_iter()
        .flatten()
        .map(|it| interpreter.value(it, None))
        .collect()
}

fn rows_from<'s>(
    interpreter: &mut Interpreter<'s, '_>,
    source: Node<'s>,
    method: Node<'s>,
) -> Flow<'s, Vec<Vec<Value<'s>>>> {
    let single = |values: Vec<Value<'s>>| values.into_iter().map(|it| vec![it]).collect();
    Ok(match last_part(source.name()) {
        "NullSource" => single(vec![Value::NULL]),
        "EmptySource" => single(vec![Value::text(&[])]),
        "NullAndEmptySource" => single(vec![Value::NULL, Value::text(&[])]),
        "ValueSource" => single(
            VALUE_SOURCE_ELEMENTS
                .iter()
                .map(|it| listed(interpreter, source, it))
                .collect::<Flow<Vec<_>>>()?
                .concat(),
        ),
        "CsvSource" => {
            let texts = [
                listed(interpreter, source, "value")?,
                listed(interpreter, source, "textBlock")?,
            ]
            .concat();
            let delimiter = listed(interpreter, source, "delimiter")?
                .first()
                .and_then(Value::integer);
            let delimiter = delimiter
                .and_then(|it| char::from_u32(it as u32))
                .unwrap_or(',');
            let texts: Vec<_> = texts.iter().filter_map(Value::string).collect();
            texts
                .iter()
                .flat_map(|it| it.lines())
                .map(|it| cells(it, delimiter))
                .collect()
        }
        "EnumSource" => {
            let ty = interpreter
                .types()
                .parameter_types(method)
                .into_iter()
                .next()
                .flatten();
            let all = ty
                .map(|it| interpreter.call_static(&it, "values", Vec::new()))
                .transpose()?
                .flatten();
            let (mut values, names) = (Vec::new(), listed(interpreter, source, "names")?);
            match all.filter(|_| names.is_empty()) {
                Some(all) => interpreter.for_each(all, |_, constant| {
                    values.push(constant);
                    Ok(())
                })?,
                None => values = names,
            }
            single(values)
        }
        "MethodSource" => {
            let name = listed(interpreter, source, "value")?
                .first()
                .and_then(Value::string);
            provided(interpreter, name.as_deref().unwrap_or(method.name()))?
        }
        "Test" => from_data_provider(interpreter, method)?,
        _ => Vec::new(),
    })
}

/// The rows of the array that TestNG's data provider gives.
fn from_data_provider<'s>(
    interpreter: &mut Interpreter<'s, '_>,
    test: Node<'s>,
) -> Flow<'s, Vec<Vec<Value<'s>>>> {
    let methods = interpreter.outline.methods(interpreter.scopes.class());
    let provider = testng::data_provider(test, methods.iter().map(|it| it.1));
    let mut parts = provider.into_iter().flat_map(Node::descendants);
    let table = parts.find(|it| it.kind() == "array_initializer");
    let rows = table.into_iter().flat_map(Node::children).take(MAX_ROWS);
    rows.map(|row| {
        // A row is `{1, 2}`, `new Object[] {1, 2}` or a lone value.
        let list = row
            .field("value")
            .filter(|_| row.kind() == "array_creation_expression");
        let cells = match list.unwrap_or(row) {
            list if list.kind() == "array_initializer" => list.children(),
            lone => vec![lone],
        };
        cells
            .into_iter()
            .map(|it| interpreter.expression(it))
            .collect()
    })
    .collect()
}

/// The rows that a method lists with `Arguments.of`, or else with `Stream.of`.
fn provided<'s>(
    interpreter: &mut Interpreter<'s, '_>,
    name: &str,
) -> Flow<'s, Vec<Vec<Value<'s>>>> {
    let providers = interpreter
        .outline
        .named_methods(interpreter.scopes.class(), name);
    let provider = providers
        .iter()
        .find(|it| it.1.list("parameters").is_empty());
    let calls = provider
        .into_iter()
        .flat_map(|it| it.1.descendants())
        .filter(|it| ["of", "arguments"].contains(&it.name()));
    let calls: Vec<_> = calls.collect();
    let is_row = |call: &&Node| {
        call.field("object")
            .is_none_or(|it| it.text().ends_with("Arguments"))
    };
    let mut rows: Vec<_> = calls
        .iter()
        .filter(is_row)
        .map(|it| it.list("arguments"))
        .collect();
    if rows.is_empty() {
        rows = calls
            .iter()
            .take(1)
            .flat_map(|it| it.list("arguments"))
            .map(|it| vec![it])
            .collect();
    }
    rows.into_iter()
        .take(MAX_ROWS)
        .map(|row| {
            row.into_iter()
                .map(|it| interpreter.expression(it))
                .collect()
        })
        .collect()
}

/// Converts a text to the type of its parameter, as JUnit does.
fn argument<'s>(
    interpreter: &mut Interpreter<'s, '_>,
    value: Value<'s>,
    ty: Option<&Type>,
) -> Flow<'s> {
    let (Form::Text(text), Some(ty)) = (&value.form, ty) else {
        return Ok(value);
    };
    if interpreter.classes.is_assignable(&Type::named(STRING), ty) {
        return Ok(value);
    }
    if let (Some(Primitive::Char), [unit]) = (ty.unboxed(), &text[..]) {
        return Ok(Number::int((*unit).into()).into());
    }
    for factory in ["valueOf", "parse", "of", "fromString"] {
        if let Some(made) = interpreter.call_static(&ty.boxed(), factory, vec![value.clone()])? {
            return Ok(made);
        }
    }
    interpreter.construct(ty, None, vec![value])
}

/// A row of `@CsvSource`, in which single quotes protect a cell and an empty one is null.
fn cells<'s>(row: &str, delimiter: char) -> Vec<Value<'s>> {
    let mut is_quoted = false;
    let ends_cell = |letter: char| {
        is_quoted ^= letter == '\'';
        letter == delimiter && !is_quoted
    };
    let cell = |text: &str| match text.trim() {
        "" => Value::NULL,
        text => Value::text(&units(
            &text
                .strip_prefix('\'')
                .and_then(|it| it.strip_suffix('\''))
                .unwrap_or(text)
                .replace("''", "'"),
        )),
    };
    row.split(ends_cell).map(cell).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_protect_a_cell_and_an_empty_cell_is_null() {
        let row: Vec<_> = cells("a, 'b,''c', , ''", ',')
            .iter()
            .map(Value::string)
            .collect();

        assert_eq!(
            row,
            [Some("a".into()), Some("b,'c".into()), None, Some("".into())]
        );
    }
}
