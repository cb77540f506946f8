//! The shapes of the documents that the subject reads: their keys, and the types of their values.

use std::collections::BTreeMap;

use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Format {
    Json,
    Xml,
    Properties,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Scalar {
    Text,
    Integer,
    Decimal,
    Boolean,
}

/// What code reads at one place in a document. In XML, a key leads to the list of the elements of
/// that name, an attribute's key starts with `@`, and the key of the text is `#text`.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Shape {
    /// Only a document's root has one.
    pub format: Option<Format>,
    pub scalars: Vec<Scalar>,
    /// Texts that the code compares the value with, or that its type accepts.
    pub samples: Vec<String>,
    /// Texts that the code compares the value's key or tag with.
    pub names: Vec<String>,
    pub keys: BTreeMap<String, Shape>,
    pub element: Option<Box<Shape>>,
    /// Alternatives, such as the subclasses of a polymorphic type.
    pub variants: Vec<Shape>,
}

impl Shape {
    /// The key that stands for those which the code computes or iterates over.
    pub const ANY: &str = "*";
}
