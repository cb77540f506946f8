//! What a container would do to a class, and what its tests have to do the same with.

use serde::Deserialize;

use super::class::Access;
use crate::java::signature::{self, Signature};

/// Of a class and its superclasses.
#[derive(Clone, Debug, Default, Deserialize)]
pub(crate) struct Wiring {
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

/// The test libraries that a module has.
#[derive(Clone, Debug, Default, Deserialize)]
pub(crate) struct Toolkit {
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
    #[serde(rename = "way")]
    pub kind: ExpectationKind,
    pub descriptor: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ExpectationKind {
    /// It passes the type's class literal.
    Literal,
    /// It casts the result to the type.
    Cast,
    Caught,
    /// It passes a lambda or an anonymous class, and the callee has a parameter of the type.
    Function,
    /// It may make the call several times. The type is the callee's owner.
    Repeated,
}
