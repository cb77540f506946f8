//! The path condition of one execution: what had to hold of a test's inputs for it to go as it went.

use serde::Deserialize;

use crate::subject::code::EdgeId;

/// A position in [`PathCondition::terms`].
pub(crate) type TermId = usize;

#[derive(Clone, Debug, Default, Deserialize)]
pub(crate) struct PathCondition {
    /// A term's operands come before it.
    pub terms: Vec<Term>,
    /// In the order in which they were met.
    pub conditions: Vec<(ConditionKind, TermId)>,
    pub approaches: Vec<Approach>,
    /// Some of the execution is left out.
    pub is_cut: bool,
}

/// Why a condition is part of a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ConditionKind {
    /// The code would have gone another way without it.
    Decision,
    /// An operation would have failed without it.
    Requirement,
    /// The terms that follow are right only while it holds.
    Assumption,
}

/// A moment at which the execution could have taken a watched edge.
#[derive(Clone, Copy, Debug, Deserialize)]
pub(crate) struct Approach {
    pub edge: EdgeId,
    /// How many conditions had been met.
    pub after: usize,
    /// What the edge needs.
    pub term: TermId,
}

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Term {
    pub operator: Operator,
    pub sort: Sort,
    pub operands: Vec<TermId>,
    /// What a term without operands was in this execution, in decimal. A condition is 0 or 1.
    pub value: String,
    pub input: Option<Variable>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(crate) enum Sort {
    Bool,
    /// Signed integers that wrap around.
    I32,
    I64,
    /// IEEE 754, rounding to the nearest.
    F32,
    F64,
    /// An integer of any size.
    Whole,
    Real,
}

impl Sort {
    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    pub fn is_unbounded(self) -> bool {
        matches!(self, Self::Whole | Self::Real)
    }

    pub fn wraps(self) -> bool {
        matches!(self, Self::I32 | Self::I64)
    }

    /// Of a sort that wraps or is floating-point.
    pub fn bits(self) -> u32 {
        match self {
            Self::I32 | Self::F32 => 32,
            _ => 64,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Operator {
    Constant,
    Input,
    /// A value that depends on the inputs in a way that was not followed.
    Observed,
    /// Its operand, which is only close to what the code computed.
    Approximate,
    Add,
    Sub,
    Mul,
    /// Integers are rounded toward zero.
    Div,
    /// It has the dividend's sign.
    Rem,
    /// It is never negative.
    Mod,
    Neg,
    Abs,
    Sqrt,
    Floor,
    /// Of bits, or of conditions.
    And,
    Or,
    Xor,
    /// The distance of a shift is less than the width.
    Shl,
    Shr,
    Ushr,
    Not,
    Equal,
    Less,
    /// If, then, else.
    Ite,
    /// To the term's sort. Integers wrap, and a real is rounded down to a whole number. A float is
    /// rounded toward zero to the nearest integer that fits, and NaN becomes zero.
    Convert,
    /// The same bits as a float or as an integer.
    Reinterpret,
}

/// A part of a test's statement that the solver may choose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub(crate) struct Variable {
    pub statement: usize,
    pub part: Part,
    /// The range, if it is an integer that wraps.
    pub least: i64,
    pub most: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Part {
    Value,
    /// Of a text or an array.
    Length,
    /// The digits after a decimal's point.
    Scale,
    /// A character or a byte of a text.
    #[serde(untagged)]
    Element(usize),
}
