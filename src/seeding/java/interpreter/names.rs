//! Evaluates simple and qualified names: variables, fields and classes.

use super::Interpreter;
use crate::seeding::java::outline::type_name;
use crate::seeding::java::types::Qualifier;
use crate::seeding::java::value::{Flow, Form, Value};
use crate::source::syntax::Node;

impl<'s> Interpreter<'s, '_> {
    /// Evaluates a name, or whatever else stands before a dot.
    pub fn qualifier(&mut self, node: Node<'s>) -> Flow<'s, Qualifier<'s>> {
        let found = match (node.kind(), node.field("object"), node.field("field")) {
            ("identifier", ..) => self.variable(node.text())?,
            ("field_access", Some(object), Some(field)) if field.kind() == "identifier" => {
                match self.nested(|this| this.qualifier(object))? {
                    Qualifier::Value(value) => Some(self.field_of(value, field.text())?),
                    owner => self.static_field(&owner, field.text())?,
                }
            }
            ("field_access", ..) => Some(Value::new(Form::Object(0), None)),
            _ => Some(self.value(node, None)?),
        };
        Ok(found.map_or_else(
            || {
                self.types()
                    .class_qualifier(&type_name(node), self.scopes.class())
            },
            Qualifier::Value,
        ))
    }

    fn variable(&mut self, name: &str) -> Flow<'s, Option<Value<'s>>> {
        if let Some(value) = self.scopes.local(name) {
            return Ok(Some(value.clone()));
        }
        if let Some(field) = self.scopes.visible_field(name) {
            return self.load(field).map(Some);
        }
        for owner in self.types().static_sources(name) {
            if let Some(value) = self.static_field(&owner, name)? {
                return Ok(Some(value));
            }
        }
        Ok(None)
    }

    fn static_field(&mut self, owner: &Qualifier<'s>, name: &str) -> Flow<'s, Option<Value<'s>>> {
        match owner {
            Qualifier::Class(ty) => self.read_static(ty, name),
            Qualifier::Declared(class) => self
                .scopes
                .declared_field(*class, None, name)
                .map(|it| self.load(it))
                .transpose(),
            _ => Ok(None),
        }
    }

    fn field_of(&mut self, owner: Value<'s>, name: &str) -> Flow<'s> {
        match owner.form {
            Form::Array(array) => Ok(self.arrays.length(array, &self.recorder.log)),
            Form::Object(object) => match self.scopes.field_of(object, name) {
                Some(field) => self.load(field),
                None => Ok(Value::UNKNOWN),
            },
            Form::Logged(_) => self.access_field(&owner, name, None),
            _ => Ok(Value::UNKNOWN),
        }
    }
}
