//! The values that a test produced, as far as an assertion could state them.

use super::{Fact, Marks};
use crate::java::source::ClassName;
use crate::java::types::Primitive;
use crate::testcase::Literal;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    Null,
    Primitive(Primitive, Literal),
    Text(Vec<u16>),
    /// A string of this length, too long to send.
    LongText(u32),
    Bytes(Vec<u16>),
    /// An enum's class, and the name of the constant.
    Enum(ClassName, String),
    /// A length, and the elements unless there are too many.
    Array(u32, Vec<Value>),
    List(u32, Vec<Value>),
    /// The very object that the statement at this position gave.
    Same(usize),
    /// As a result or an argument of a mock: a small map, with each key before its value.
    Map(Vec<Value>),
    /// Likewise, a small set.
    Set(Vec<Value>),
    Class(ClassName),
    /// The nearest class that a test can name.
    Object(ClassName),
    /// The number of calls that a stub received, and their texts unless there are too many.
    Calls(u32, Vec<Value>),
    /// The class and the text of a number, a date or the like.
    Parsed(String, String),
    /// A chain of getters broke off, or an argument differed between calls.
    Unknown,
    /// The methods of a statement's mocks that were called.
    Journal(Vec<Received>),
    /// In an assertion: the mocked method of this number is called as the scenario's journal says.
    Verified(usize),
    /// In an assertion: the exception has the message that the scenario's details hold.
    Message,
    /// A container or an object that a test writes out whole, or one call of a stand-in. It has
    /// its class or its method, and for each part a keyword, which may be empty.
    Composite(Box<(ClassName, Vec<String>)>, Vec<Value>),
    /// What a request through MockMvc got.
    Response(Vec<Fact>),
}

/// What a written test must do so that it neither feels its surroundings nor disturbs them.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Isolation {
    /// Gives an attribute of a class or a module its first value for the length of the test.
    Attribute(ClassName, String, Value),
    /// Unsets a variable.
    Variable(String),
    /// Works in its temporary folder.
    WorkingFolder,
    /// Ignores a class of warning.
    Warning(ClassName),
}

/// The calls of one mocked method.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Received {
    pub method: usize,
    pub count: u32,
    /// The arguments of each call. If there are many calls, the last row stands for all the rest.
    pub calls: Vec<Vec<Value>>,
}

impl Isolation {
    /// Whether both are about the same thing.
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Attribute(owner, name, _), Self::Attribute(others, other, _)) => {
                (owner, name) == (others, other)
            }
            _ => self == other,
        }
    }
}

impl Received {
    /// Whether each call has its own row.
    pub fn is_complete(&self) -> bool {
        self.count as usize == self.calls.len()
    }

    /// How many of the calls a stub or a verification with these arguments would match.
    pub fn matches_of(&self, arguments: &[Value]) -> usize {
        let is_match = |call: &&Vec<Value>| {
            arguments
                .iter()
                .zip(*call)
                .all(|(stated, given)| stated == given || !stated.is_argument())
        };
        self.calls.iter().filter(is_match).count()
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Observation {
    /// For each statement that ran: what it depended on, and its result at that moment.
    pub results: Vec<(Marks, Value)>,
    /// The same values when the test ended.
    pub finals: Vec<Value>,
    /// If the test threw: the classes that it could expect, the nearest first.
    pub thrown: Vec<ClassName>,
    /// The exception's message, if reading it runs no code.
    pub message: Option<Vec<u16>>,
    pub ending: Ending,
    pub isolation: Vec<Isolation>,
}

/// How a test ended, as far as a written one would show it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Returned,
    Threw,
    NullReceiver,
    RanAway,
    /// It was refused something, or missed a class.
    Unknown,
}

impl Observation {
    /// What the mocks of a statement received.
    pub fn journal(&self, statement: usize) -> &[Received] {
        match self.finals.get(statement) {
            Some(Value::Journal(journal)) => journal,
            _ => &[],
        }
    }

    /// How many statements completed.
    pub fn completed(&self) -> usize {
        self.finals.len()
    }
}

impl Value {
    pub const MAX_LITERAL_TEXT: usize = 320;
    const MAX_ARGUMENT_TEXT: usize = 1000;

    pub fn mentions(&self, part: &str) -> bool {
        match self {
            Self::Text(text) => String::from_utf16_lossy(text).contains(part),
            Self::Parsed(_, text) => text.contains(part),
            Self::Response(facts) => facts.iter().any(|it| it.value.mentions(part)),
            _ => self.elements().iter().any(|it| it.mentions(part)),
        }
    }

    /// Whether it is a text of which an assertion can state only the length.
    pub fn is_long_text(&self) -> bool {
        matches!(self, Self::Text(_) | Self::LongText(_)) && !self.is_literal()
    }

    /// Whether one of its parts, at any depth, is an object of the test's.
    pub fn has_own_object(&self) -> bool {
        let is_own = |it: &Self| matches!(it, Self::Same(_)) || it.has_own_object();
        self.elements().iter().any(is_own)
    }

    /// Whether it is a list of the test's own objects.
    pub fn holds_own_objects(&self) -> bool {
        matches!(self, Self::List(_, elements) if !elements.is_empty() && elements.iter().all(|it| matches!(it, Self::Same(_))))
    }

    /// What an array or a collection holds, as far as that is known.
    pub fn elements(&self) -> &[Self] {
        match self {
            Self::Array(_, elements)
            | Self::List(_, elements)
            | Self::Calls(_, elements)
            | Self::Composite(_, elements)
            | Self::Map(elements)
            | Self::Set(elements) => elements,
            _ => &[],
        }
    }

    /// Whether a stub or a verification can state it exactly. A query is stated however long it is.
    pub fn is_argument(&self) -> bool {
        match self {
            Self::Same(_) => true,
            Self::Map(elements) | Self::Set(elements) => elements.iter().all(Self::is_argument),
            Self::Text(text) => text.len() <= Self::MAX_ARGUMENT_TEXT,
            Self::Array(length, elements) | Self::List(length, elements) => {
                *length as usize == elements.len() && elements.iter().all(Self::is_argument)
            }
            _ => self.is_literal(),
        }
    }

    /// Containers compare their elements by `equals`, which arrays lack.
    fn is_plain_element(&self) -> bool {
        self.is_literal()
            && !matches!(
                self,
                Self::Array(..) | Self::Bytes(_) | Self::Map(_) | Self::Set(_)
            )
    }

    /// Whether it is short and plain enough to be written out in a test.
    pub fn is_literal(&self) -> bool {
        match self {
            Self::Null | Self::Primitive(..) | Self::Enum(..) | Self::Parsed(..) => true,
            Self::Class(_) | Self::Composite(..) => true,
            Self::Text(text) => text.len() <= Self::MAX_LITERAL_TEXT,
            Self::Bytes(bytes) => bytes.len() <= 32,
            Self::Array(length, elements) => {
                *length as usize == elements.len() && elements.iter().all(Self::is_literal)
            }
            Self::Map(elements) | Self::Set(elements) => {
                elements.iter().all(Self::is_plain_element)
            }
            Self::List(length, elements) | Self::Calls(length, elements) => {
                *length as usize == elements.len() && elements.iter().all(Self::is_plain_element)
            }
            Self::LongText(_)
            | Self::Same(_)
            | Self::Object(_)
            | Self::Unknown
            | Self::Journal(_)
            | Self::Response(_)
            | Self::Message
            | Self::Verified(_) => false,
        }
    }
}
