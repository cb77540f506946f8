//! What the interpreter knows of an expression's value.

use std::rc::Rc;

use super::inference::Invocation;
use super::log::Log;
use super::number::Number;
use crate::catalog::Catalog;
use crate::java::source::ClassName;
use crate::java::types::{Primitive, STRING, Type};
use crate::runner;
use crate::source::syntax::Node;
use crate::testcase::{Literal, Text};

pub(super) type FrameId = usize;
pub(super) type ObjectId = usize;

#[derive(Clone)]
pub(super) enum Form<'s> {
    /// It could not be read. Where one is needed, a value of its type is made up.
    Unknown,
    Null,
    Number(Number),
    Text(Text),
    /// A position in the list of arrays.
    Array(usize),
    /// The result of the statement at this position of the log.
    Logged(usize),
    /// A lambda or a method reference, and the variables that it sees.
    Function(Node<'s>, FrameId),
    /// An instance of a class that only the source declares.
    Object(ObjectId),
    /// A generic call, which is made once it is known what type is wanted of it.
    PendingCall(Rc<Invocation<'s>>),
}

#[derive(Clone)]
pub(super) struct Value<'s> {
    pub form: Form<'s>,
    /// The static type, by which overloads are chosen.
    pub ty: Option<Type>,
}

/// Why evaluation does not go on with what comes next.
pub(super) enum Exit<'s> {
    /// The simple names of the exception's class and its superclasses. Empty if they are unknown.
    Threw(Vec<String>),
    Return(Value<'s>),
    Break,
    Continue,
    /// A limit was reached, or a worker failed.
    Stop,
}

/// The result of evaluating something, or the reason why evaluation left it early.
pub(super) type Flow<'s, T = Value<'s>> = Result<T, Exit<'s>>;

impl<'s> Value<'s> {
    pub const UNKNOWN: Self = Self::new(Form::Unknown, None);
    pub const NULL: Self = Self::new(Form::Null, None);

    pub const fn new(form: Form<'s>, ty: Option<Type>) -> Self {
        Self { form, ty }
    }

    pub fn text(units: &[u16]) -> Self {
        Self::new(Form::Text(units.into()), Some(Type::named(STRING)))
    }

    /// What a field or an array's element holds before it is assigned.
    pub fn blank(ty: Option<Type>) -> Self {
        match ty {
            Some(Type::Primitive(primitive)) => Number::int(0).to(primitive).into(),
            _ => Self::new(Form::Null, ty),
        }
    }

    /// The constant that a run showed, if it showed one.
    pub fn observed(seen: &runner::Value) -> Option<Self> {
        match seen {
            runner::Value::Null => Some(Self::NULL),
            runner::Value::Primitive(ty, literal) => Some(Number(*ty, literal.clone()).into()),
            runner::Value::Text(units) => Some(Self::text(units)),
            _ => None,
        }
    }

    /// The type that it really has, which may be narrower than the one declared.
    pub fn actual_type(&self, log: &Log, catalog: &Catalog) -> Option<Type> {
        match &self.form {
            Form::Logged(entry) => Some(log.type_at(*entry, catalog)),
            Form::Number(number) => Some(Type::Primitive(number.0)),
            Form::Text(_) => Some(Type::named(STRING)),
            _ => None,
        }
    }

    pub fn number(&self) -> Option<&Number> {
        match &self.form {
            Form::Number(number) => Some(number),
            _ => None,
        }
    }

    pub fn integer(&self) -> Option<i64> {
        self.number()?.integer()
    }

    pub fn truth(&self) -> Option<bool> {
        self.integer().map(|it| it != 0)
    }

    pub fn string(&self) -> Option<String> {
        match &self.form {
            Form::Text(units) => Some(String::from_utf16_lossy(units)),
            _ => None,
        }
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self.form, Form::Unknown)
    }

    pub fn is_constant(&self) -> bool {
        matches!(self.form, Form::Null | Form::Number(_) | Form::Text(_))
    }

    fn enum_constant<'l>(&self, log: &'l Log) -> Option<(&'l ClassName, &'l str)> {
        let Form::Logged(entry) = self.form else {
            return None;
        };
        match &log.entries[entry].state {
            Some(runner::Value::Enum(class, name)) => Some((class, name)),
            _ => None,
        }
    }

    /// The name of the enum constant that the value is, if it is one.
    pub fn constant_name<'l>(&self, log: &'l Log) -> Option<&'l str> {
        self.enum_constant(log).map(|(_, name)| name)
    }

    /// Whether two values are the same literal or enum constant. None if that is not known.
    pub fn same_constant(&self, other: &Self, log: &Log) -> Option<bool> {
        match (&self.form, &other.form) {
            (Form::Number(left), Form::Number(right)) => {
                Some(left.binary("==", right)? == Number::boolean(true))
            }
            (Form::Text(left), Form::Text(right)) => Some(left == right),
            (Form::Null, Form::Null) => Some(true),
            _ if self.is_constant() && other.is_constant() => Some(false),
            _ => Some(self.enum_constant(log)? == other.enum_constant(log)?),
        }
    }

    /// The value as a report shows it.
    pub fn describe(&self, log: &Log) -> String {
        match &self.form {
            Form::Null => "null".into(),
            Form::Text(_) => format!("{:.200?}", self.string().unwrap_or_default()),
            Form::Number(Number(Primitive::Boolean, _)) => {
                self.truth().unwrap_or_default().to_string()
            }
            Form::Number(Number(_, Literal::Float(value))) => value.to_string(),
            Form::Number(number) => number.integer().unwrap_or_default().to_string(),
            _ => self
                .constant_name(log)
                .unwrap_or("something else")
                .to_owned(),
        }
    }
}

impl From<Number> for Value<'_> {
    fn from(number: Number) -> Self {
        let ty = Type::Primitive(number.0);
        Self::new(Form::Number(number), Some(ty))
    }
}
