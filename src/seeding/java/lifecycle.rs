//! Reads a test as JUnit would run it: its set-up, its rows of arguments and its body.

use super::constants::Number;
use super::outline::ClassId;
use super::reader::Reader;
use super::value::{Exit, Flow, Form, Value};
use crate::java::types::{Primitive, STRING, Type};
use crate::source::syntax::{Node, last_part};
use crate::testcase::units;

const SET_UPS: [&str; 4] = ["BeforeAll", "BeforeClass", "BeforeEach", "Before"];
const VALUE_KINDS: [&str; 10] = [
    "strings", "ints", "longs", "doubles", "floats", "chars", "shorts", "bytes", "booleans",
    "classes",
];
const MAX_ROWS: usize = 64;

impl<'s> Reader<'s, '_> {
    /// Reads a test method of the test's class, which `owner` declares.
    pub fn test(&mut self, owner: ClassId, method: Node<'s>) -> Flow<'s, ()> {
        let class = self.class();
        let constructed = self.initialise(0, class, Vec::new());
        self.survive(constructed)?;
        if method.has_error() {
            self.spoil("has a syntax error");
        }
        let expected = method
            .annotation(&["Test"])
            .and_then(|it| it.element("expected"));
        for row in self.rows(owner, method)? {
            self.set_up(class)?;
            self.enter(owner, Some(0), method, row, |this, body| match expected {
                Some(class) => this.expecting(body, class),
                None => this.leniently(&body.children()),
            })?;
        }
        Ok(())
    }

    /// After a statement that throws, the others are still of use.
    pub fn leniently(&mut self, statements: &[Node<'s>]) -> Flow<'s, ()> {
        statements.iter().try_for_each(|&it| {
            let result = self.statement(it);
            self.survive(result)
        })
    }

    fn survive(&mut self, result: Flow<'s, ()>) -> Flow<'s, ()> {
        let Err(Exit::Threw(lineage)) = result else {
            return result;
        };
        self.threw(&lineage);
        self.lab.is_steady = false;
        Ok(())
    }

    /// JUnit 4's `@Test(expected = ...)`.
    fn expecting(&mut self, body: Node<'s>, class: Node<'s>) -> Flow<'s, ()> {
        let name = last_part(class.first().map_or("", Node::text));
        match self.statement(body) {
            Err(Exit::Threw(lineage)) if lineage.iter().any(|it| it == name) => Ok(()),
            Ok(()) => {
                self.disagree(format!("{name} was not thrown"));
                Ok(())
            }
            other => self.survive(other),
        }
    }

    fn set_up(&mut self, class: ClassId) -> Flow<'s, ()> {
        let mut methods: Vec<_> = self
            .outline
            .enclosing(class)
            .flat_map(|it| self.outline.methods(it))
            .collect();
        methods.retain(|it| it.1.annotation(&SET_UPS).is_some() || it.1.name() == "setUp");
        // Outer classes and superclasses come first, and methods of one class in their order.
        let ranks: Vec<_> = methods.iter().map(|it| it.0).collect();
        methods.sort_by_key(|it| {
            (
                !it.1.has_modifier("static"),
                std::cmp::Reverse(ranks.iter().position(|&own| own == it.0)),
            )
        });
        for (owner, method) in methods {
            self.enter(owner, Some(0), method, Vec::new(), |this, body| {
                this.leniently(&body.children())
            })?;
        }
        Ok(())
    }

    /// The arguments of each run. A plain test has one run, with none.
    fn rows(&mut self, owner: ClassId, method: Node<'s>) -> Flow<'s, Vec<Vec<Value<'s>>>> {
        let rows = self.within(self.frame_for(owner, Some(0), Some(method)), |this| {
            let types = this.parameter_types(method);
            let mut rows = Vec::new();
            for source in method.annotations() {
                for row in this.rows_from(source, method)?.into_iter().take(MAX_ROWS) {
                    rows.push(
                        row.into_iter()
                            .zip(&types)
                            .map(|(it, ty)| this.argument(it, ty.as_ref()))
                            .collect::<Flow<_>>()?,
                    );
                }
            }
            Ok(rows)
        });
        match rows {
            Err(Exit::Stop) => Err(Exit::Stop),
            Ok(rows) if !rows.is_empty() => Ok(rows),
            _ => Ok(vec![Vec::new()]),
        }
    }

    fn listed(&mut self, source: Node<'s>, key: &str) -> Flow<'s, Vec<Value<'s>>> {
        let nodes = source.element(key).map(|it| {
            if it.kind().ends_with("array_initializer") {
                it.children()
            } else {
                vec![it]
            }
        });
        nodes
            .into_iter()
            .flatten()
            .map(|it| self.value(it, None))
            .collect()
    }

    fn rows_from(&mut self, source: Node<'s>, method: Node<'s>) -> Flow<'s, Vec<Vec<Value<'s>>>> {
        let single = |values: Vec<Value<'s>>| values.into_iter().map(|it| vec![it]).collect();
        Ok(match last_part(source.name()) {
            "NullSource" => single(vec![Value::NULL]),
            "EmptySource" => single(vec![Value::text(&[])]),
            "NullAndEmptySource" => single(vec![Value::NULL, Value::text(&[])]),
            "ValueSource" => single(
                VALUE_KINDS
                    .iter()
                    .map(|it| self.listed(source, it))
                    .collect::<Flow<Vec<_>>>()?
                    .concat(),
            ),
            "CsvSource" => {
                let texts = [
                    self.listed(source, "value")?,
                    self.listed(source, "textBlock")?,
                ]
                .concat();
                let delimiter = self
                    .listed(source, "delimiter")?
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
                let ty = self.parameter_types(method).into_iter().next().flatten();
                let all = ty
                    .map(|it| self.call_static(&it, "values", Vec::new()))
                    .transpose()?
                    .flatten();
                let (mut values, names) = (Vec::new(), self.listed(source, "names")?);
                match all.filter(|_| names.is_empty()) {
                    Some(all) => self.for_each(all, |_, it| {
                        values.push(it);
                        Ok(())
                    })?,
                    None => values = names,
                }
                single(values)
            }
            "MethodSource" => {
                let name = self
                    .listed(source, "value")?
                    .first()
                    .and_then(Value::string);
                self.provided(name.as_deref().unwrap_or(method.name()))?
            }
            _ => Vec::new(),
        })
    }

    /// The rows that a method lists with `Arguments.of`, or else with `Stream.of`.
    fn provided(&mut self, name: &str) -> Flow<'s, Vec<Vec<Value<'s>>>> {
        let providers = self.outline.named_methods(self.class(), name);
        let provider = providers
            .iter()
            .find(|it| it.1.list("parameters").is_empty());
        let calls = provider
            .into_iter()
            .flat_map(|it| it.1.descendants())
            .filter(|it| ["of", "arguments"].contains(&it.name()));
        let calls: Vec<_> = calls.collect();
        let is_row = |it: &&Node| {
            it.field("object")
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
            .map(|row| row.into_iter().map(|it| self.expression(it)).collect())
            .collect()
    }

    /// JUnit converts text to the type of its parameter.
    fn argument(&mut self, value: Value<'s>, ty: Option<&Type>) -> Flow<'s> {
        let (Form::Text(text), Some(ty)) = (&value.form, ty) else {
            return Ok(value);
        };
        if self.classes.is_assignable(&Type::named(STRING), ty) {
            return Ok(value);
        }
        if let (Some(Primitive::Char), [unit]) = (ty.unboxed(), &text[..]) {
            return Ok(Number::int((*unit).into()).into());
        }
        for factory in ["valueOf", "parse", "of", "fromString"] {
            if let Some(made) = self.call_static(&ty.boxed(), factory, vec![value.clone()])? {
                return Ok(made);
            }
        }
        self.construct(ty, None, vec![value])
    }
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
