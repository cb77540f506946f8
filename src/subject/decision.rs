//! The subject's conditions and results as expressions, with the names that its source gives them.

use serde::Deserialize;

use super::code::{EdgeId, MethodId};

/// What holds when an edge is taken.
#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Decision {
    pub edge: EdgeId,
    pub left: Term,
    pub relation: Relation,
    pub right: Term,
    /// It is one of a switch's. Any other edge has an opposite.
    pub is_case: bool,
    /// The code after the edge does nothing but throw.
    pub throws: bool,
    /// The code after the edge runs straight to a return, and the decision could have led to another.
    pub returns: bool,
    /// A number on the right stands for a character.
    pub is_character: bool,
}

/// One of the subject's return statements.
#[derive(Debug, Deserialize)]
pub(crate) struct Return {
    pub method: MethodId,
    pub probe: usize,
    pub value: Term,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Relation {
    Equal,
    Unequal,
    Below,
    AtLeast,
    Above,
    AtMost,
    /// These three have no term on the right.
    True,
    False,
    /// No case of a switch applies.
    Other,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(tag = "kind", content = "value", rename_all = "snake_case")]
pub(crate) enum Term {
    Unknown,
    This,
    Null,
    Number(String),
    Text(String),
    /// The name of a static field, or of the class in a class literal.
    Constant(String),
    Variable {
        /// Empty if the class was compiled without debugging information.
        name: String,
        is_parameter: bool,
        /// A loop counts in it.
        is_counter: bool,
        /// The one value that it can have been assigned.
        origin: Box<Term>,
    },
    /// A field or a call. A static call has no receiver.
    Member {
        name: String,
        receiver: Option<Box<Term>>,
        arguments: Vec<Term>,
    },
    /// The value, and the simple name of the class.
    InstanceOf(Box<Term>, String),
    /// The operator is a word, such as `plus`.
    Operation(Box<Term>, String, Box<Term>),
}

impl Decision {
    pub fn opposite(&self) -> Option<EdgeId> {
        (!self.is_case).then_some(self.edge ^ 1)
    }
}

impl Relation {
    /// The same relation with its sides swapped.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Below => Self::Above,
            Self::Above => Self::Below,
            Self::AtLeast => Self::AtMost,
            Self::AtMost => Self::AtLeast,
            symmetric => symmetric,
        }
    }
}
