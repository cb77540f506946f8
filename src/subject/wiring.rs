//! What a container would do to a class, and what its tests have to do the same with.

use serde::{Deserialize, Serialize};

use super::class::Access;
use crate::java::signature::{self, Signature};

/// Of a class and its superclasses.
#[derive(Clone, Debug, Default, Deserialize)]
pub(crate) struct Wiring {
    /// Otherwise no container manages the class, and it is only shaped like a service.
    pub is_annotated: bool,
    /// Those of the topmost class come first.
    pub points: Vec<InjectionPoint>,
    /// The descriptors of the fields that are neither injected nor final.
    pub other_fields: Vec<String>,
}

/// A member that a container assigns or calls.
#[derive(Clone, Debug, Deserialize)]
pub(crate) struct InjectionPoint {
    pub kind: InjectionPointKind,
    pub owner: String,
    pub name: String,
    pub access: Access,
    pub descriptor: String,
    pub signature: Option<String>,
    /// For the field or for each parameter, the default that its annotation gives.
    pub defaults: Vec<Option<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum InjectionPointKind {
    MarkedConstructor,
    Constructor,
    Field,
    Setter,
    Initialiser,
}

impl InjectionPoint {
    pub fn signature(&self) -> Option<Signature> {
        signature::member(self.signature.as_deref().unwrap_or(&self.descriptor))
    }
}

/// What kind of code the subject is, and the test libraries that its module has.
#[derive(Clone, Debug, Default, Deserialize)]
pub(crate) struct Toolkit {
    /// The subject is injected, or talks to a database or a container.
    pub is_application: bool,
    pub is_injected: bool,
    pub has_mockito: bool,
    /// Mockito 5 matches varargs otherwise than earlier versions.
    pub is_five: bool,
    pub mocks_finals: bool,
    pub mocks_statics: bool,
    /// The JDK's timers and thread pools whose construction every test mocks.
    pub schedulers: Vec<String>,
    /// Mockito's extension for JUnit 5.
    pub has_extension: bool,
    pub has_spring_test: bool,
}

/// What a method expects of a call that it makes.
#[derive(Debug, Deserialize)]
pub(crate) struct Expectation {
    pub callee: String,
    pub key: Option<Key>,
    #[serde(rename = "way")]
    pub kind: ExpectationKind,
    pub descriptor: String,
}

/// A constant that a call passes as its first argument, such as a column's name or a query.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Key {
    Text(String),
    Number(i32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ExpectationKind {
    /// It makes a call that could have a key. The type is the callee's owner.
    Called,
    /// It ignores the result.
    Dropped,
    /// It passes a lambda or a mapper that gives the type.
    Produced,
    /// It passes the type's class literal.
    Literal,
    /// It casts the result to the type, or assigns it to a variable of that generic type.
    Cast,
    Caught,
    /// It passes a lambda or an anonymous class, and the callee has a parameter of the type.
    Function,
    /// It may make the call several times. The type is the callee's owner.
    Repeated,
}
