//! Evaluates literals, operators and assignments, and hands other expressions on.

use super::Interpreter;
use crate::catalog::MAX_TEXT;
use crate::java::types::{Primitive, STRING, Type};
use crate::seeding::java::literals;
use crate::seeding::java::number::Number;
use crate::seeding::java::types::Qualifier;
use crate::seeding::java::value::{Flow, Form, Value};
use crate::source::syntax::Node;
use crate::testcase::{Literal, units};

impl<'s> Interpreter<'s, '_> {
    /// Evaluates an expression. `wanted` is the type that its context expects, if any.
    pub fn value(&mut self, node: Node<'s>, wanted: Option<&Type>) -> Flow<'s> {
        let value = match node.kind() {
            "array_initializer" => {
                self.nested(|this| this.initialised_array(node, wanted.cloned()))?
            }
            _ => self.expression(node)?,
        };
        self.complete(value, wanted)
    }

    /// Evaluates the child in one of a node's fields.
    pub fn child_value(&mut self, node: Node<'s>, field: &str) -> Flow<'s> {
        node.field(field)
            .map_or(Ok(Value::UNKNOWN), |it| self.value(it, None))
    }

    /// Converts a value as assigning it to a variable of some type does.
    pub fn assigned(&mut self, value: Value<'s>, ty: Option<Type>) -> Flow<'s> {
        let value = self.complete(value, ty.as_ref())?;
        let form = match (value.form, ty.as_ref().and_then(Type::unboxed)) {
            (Form::Number(number), Some(primitive)) => Form::Number(number.to(primitive)),
            (form, _) => form,
        };
        Ok(Value::new(form, ty.or(value.ty)))
    }

    /// Evaluates an expression, but leaves a generic call pending until its type is known.
    pub fn expression(&mut self, node: Node<'s>) -> Flow<'s> {
        self.nested(|this| this.evaluate(node))
    }

    fn evaluate(&mut self, node: Node<'s>) -> Flow<'s> {
        let number = |it: Option<Number>| Ok(it.map_or(Value::UNKNOWN, Value::from));
        match node.kind() {
            "null_literal" => Ok(Value::NULL),
            "true" | "false" => Ok(Number::boolean(node.kind() == "true").into()),
            "string_literal" => Ok(Value::text(&literals::text(node.text()))),
            "character_literal" => {
                let unit = literals::text(node.text()).first().copied();
                number(unit.map(|it| Number(Primitive::Char, Literal::Integer(it.into()))))
            }
            "class_literal" => {
                let ty = node.first().and_then(|it| self.types().ty(it));
                match ty.and_then(|it| self.recorder.extension.class_literal(&it)) {
                    None => Ok(Value::new(
                        Form::Unknown,
                        Some(Type::named("java.lang.Class")),
                    )),
                    literal => self.call_operation(literal, &[]),
                }
            }
            kind if kind.ends_with("_literal") => number(Number::parse(node.text())),
            "parenthesized_expression" => node
                .first()
                .map_or(Ok(Value::UNKNOWN), |it| self.expression(it)),
            "identifier" | "field_access" => Ok(match self.qualifier(node)? {
                Qualifier::Value(value) => value,
                _ => Value::UNKNOWN,
            }),
            "this" | "super" => Ok(self
                .scopes
                .here()
                .this
                .map_or(Value::UNKNOWN, |it| Value::new(Form::Object(it), None))),
            "lambda_expression" | "method_reference" => {
                Ok(Value::new(Form::Function(node, self.scopes.frame), None))
            }
            "method_invocation" => self.invocation(node),
            "object_creation_expression" => self.creation(node),
            "array_creation_expression" => self.array_creation(node),
            "array_access" => {
                let (array, index) = (
                    self.child_value(node, "array")?,
                    self.child_value(node, "index")?,
                );
                self.element(&array, &index)
            }
            "cast_expression" => self.cast(node),
            "unary_expression" => {
                let operand = self.child_value(node, "operand")?;
                number(operand.number().and_then(|it| it.unary(operator(node))))
            }
            "binary_expression" => self.binary(node),
            "ternary_expression" => {
                let is_first = self.condition(node)?.unwrap_or(true);
                let chosen = node.field(if is_first {
                    "consequence"
                } else {
                    "alternative"
                });
                chosen.map_or(Ok(Value::UNKNOWN), |it| self.expression(it))
            }
            "instanceof_expression" => self.instance_test(node),
            "assignment_expression" => self.assignment(node),
            "update_expression" => self.update(node),
            "switch_expression" => self.switch(node),
            _ => Ok(self.recorder.notes.unread(None)),
        }
    }

    /// None if it is not known which way a node's condition goes.
    pub fn condition(&mut self, node: Node<'s>) -> Flow<'s, Option<bool>> {
        let truth = self.child_value(node, "condition")?.truth();
        if truth.is_none() {
            self.recorder
                .notes
                .add_flaw("has a condition that could not be read");
        }
        Ok(truth)
    }

    fn cast(&mut self, node: Node<'s>) -> Flow<'s> {
        let ty = node.field("type").and_then(|it| self.types().ty(it));
        let value = node
            .field("value")
            .map_or(Ok(Value::UNKNOWN), |it| self.expression(it))?;
        // An object is cast only when it is used as something that its statement does not give.
        self.assigned(value, ty)
    }

    fn instance_test(&mut self, node: Node<'s>) -> Flow<'s> {
        let (value, ty) = (
            self.child_value(node, "left")?,
            node.field("right").and_then(|it| self.types().ty(it)),
        );
        let bound = self.assigned(value.clone(), ty.clone())?;
        self.scopes.here().locals.insert(node.name(), bound);
        let class = ty.and_then(|it| self.recorder.extension.class_literal(&it));
        if class.is_none() || value.is_unknown() {
            return Ok(Value::UNKNOWN);
        }
        let class = self.call_operation(class, &[])?;
        let result = self.call_method(class, "isInstance", vec![value]);
        self.recorder.log.forget_last();
        result
    }

    /// `a + b + c` nests to the left. It is read in a loop, so that a long sum does not count as deep.
    fn binary(&mut self, node: Node<'s>) -> Flow<'s> {
        let is_binary = |it: &Node| it.kind() == "binary_expression";
        let chain: Vec<_> =
            std::iter::successors(Some(node), |it| it.field("left").filter(is_binary)).collect();
        let mut left = self.child_value(chain[chain.len() - 1], "left")?;
        for &link in chain.iter().rev() {
            let is_decided = matches!(
                (operator(link), left.truth()),
                ("&&", Some(false)) | ("||", Some(true))
            );
            if !is_decided {
                let right = self.child_value(link, "right")?;
                left = self.combine(left, operator(link), right)?;
            }
        }
        Ok(left)
    }

    fn combine(&mut self, left: Value<'s>, operator: &str, right: Value<'s>) -> Flow<'s> {
        let is_text = |it: &Value| it.ty.as_ref().is_some_and(|it| it.is(STRING));
        if operator == "+" && (is_text(&left) || is_text(&right)) {
            return Ok(match (self.text_of(left)?, self.text_of(right)?) {
                (Some(left), Some(right)) => {
                    let joined = [left, right].concat();
                    self.recorder.spend(joined.len() / 64)?;
                    Value::text(&joined[..joined.len().min(4 * MAX_TEXT)])
                }
                _ => Value::new(Form::Unknown, Some(Type::named(STRING))),
            });
        }
        let is_same = match (&left.form, &right.form) {
            (Form::Number(left), Form::Number(right)) => {
                return Ok(left
                    .binary(operator, right)
                    .map_or(Value::UNKNOWN, Value::from));
            }
            _ if !matches!(operator, "==" | "!=") => None,
            (Form::Unknown, _) | (_, Form::Unknown) => None,
            (Form::Null, other) | (other, Form::Null) => Some(matches!(other, Form::Null)),
            (Form::Logged(left), Form::Logged(right)) if left == right => Some(true),
            _ => left.same_constant(&right, &self.recorder.log),
        };
        Ok(is_same.map_or(Value::UNKNOWN, |is_same| {
            Number::boolean(is_same == (operator == "==")).into()
        }))
    }

    pub fn text_of(&mut self, value: Value<'s>) -> Flow<'s, Option<Vec<u16>>> {
        Ok(match &value.form {
            Form::Text(text) => Some(text.to_vec()),
            Form::Null => Some(units("null")),
            Form::Number(Number(Primitive::Char, Literal::Integer(unit))) => {
                Some(vec![*unit as u16])
            }
            Form::Number(Number(Primitive::Boolean, _)) => {
                value.truth().map(|it| units(&it.to_string()))
            }
            Form::Number(Number(_, Literal::Integer(whole))) => Some(units(&whole.to_string())),
            Form::Number(_) | Form::Logged(_) => match self
                .call_static(&Type::named(STRING), "valueOf", vec![value])?
                .map(|it| it.form)
            {
                Some(Form::Text(text)) => Some(text.to_vec()),
                _ => None,
            },
            _ => None,
        })
    }

    fn assignment(&mut self, node: Node<'s>) -> Flow<'s> {
        let (Some(place), Some(right)) = (node.field("left"), node.field("right")) else {
            return Ok(self.recorder.notes.unread(None));
        };
        let mut value = self.expression(right)?;
        if let Some(operator) = operator(node).strip_suffix('=').filter(|it| !it.is_empty()) {
            let (old, right) = (self.value(place, None)?, self.complete(value, None)?);
            value = self.combine(old, operator, right)?;
        }
        self.store(place, value)
    }

    fn update(&mut self, node: Node<'s>) -> Flow<'s> {
        let Some(place) = node.first() else {
            return Ok(Value::UNKNOWN);
        };
        let is_prefix = node.text().starts_with(['+', '-']);
        let is_up = node.text().starts_with('+') || (!is_prefix && node.text().ends_with('+'));
        let old = self.value(place, None)?;
        let new = self.combine(
            old.clone(),
            if is_up { "+" } else { "-" },
            Number::int(1).into(),
        )?;
        let new = self.store(place, new)?;
        Ok(if is_prefix { new } else { old })
    }

    fn store(&mut self, place: Node<'s>, value: Value<'s>) -> Flow<'s> {
        let name = place.field("field").unwrap_or(place).text();
        let field = match (place.kind(), place.field("object")) {
            ("array_access", _) => {
                let (array, index) = (
                    self.child_value(place, "array")?,
                    self.child_value(place, "index")?,
                );
                return self.set_element(&array, &index, value);
            }
            (_, Some(object)) => match self.qualifier(object)? {
                Qualifier::Declared(class) => self.scopes.declared_field(class, None, name),
                Qualifier::Value(Value {
                    form: Form::Object(object),
                    ..
                }) => self.scopes.field_of(object, name),
                Qualifier::Value(owner) => return self.access_field(&owner, name, Some(value)),
                _ => return Ok(self.recorder.notes.unread(None)),
            },
            _ if self.scopes.local(name).is_some() => None,
            _ => self.scopes.visible_field(name),
        };
        if let Some(field) = field {
            return self.save(field, value);
        }
        let ty = self.scopes.local(name).and_then(|it| it.ty.clone());
        let value = self.assigned(value, ty)?;
        match self.scopes.local(name) {
            Some(local) => *local = value.clone(),
            // A snippet may assign what it never declared.
            None => drop(self.scopes.frames[0].locals.insert(name, value.clone())),
        }
        Ok(value)
    }
}

fn operator(node: Node<'_>) -> &str {
    node.field("operator").map_or("", Node::text)
}
