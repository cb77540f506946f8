//! Members as the agent links them. These types are sent to it as JSON.

use serde::Serialize;

use super::kotlin::Linkage;

/// An erased member, as the agent links it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub(crate) struct LinkedMember {
    pub kind: &'static str,
    pub owner: String,
    pub name: String,
    pub descriptor: String,
    pub has_receiver: bool,
    pub on_interface: bool,
    /// A seed calls the JDK directly, so the call is guarded as one in the subject would be.
    pub is_guarded: bool,
    #[serde(rename = "slots", skip_serializing_if = "Vec::is_empty")]
    pub scripted_methods: Vec<LinkedMethod>,
    /// How the agent runs a mock, an injection, a data object or a chain of getters.
    #[serde(skip_serializing_if = "serde_json::Value::is_null")]
    pub(super) plan: serde_json::Value,
    #[serde(flatten)]
    pub(super) kotlin: Linkage,
}

/// A method of a lambda or a subclass, as the agent generates it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub(crate) struct LinkedMethod {
    pub(super) name: String,
    pub(super) descriptors: Vec<String>,
    pub(super) shown: Vec<usize>,
    pub(super) is_abstract: bool,
    pub(super) failure: String,
    /// Kotlin forbids it to answer null.
    pub(super) is_non_null: bool,
    /// It has no result in Kotlin, where the JVM expects `Unit`.
    pub(super) gives_unit: bool,
}

impl LinkedMember {
    pub(super) fn plain(kind: &'static str, owner: &str, name: &str, descriptor: &str) -> Self {
        Self {
            kind,
            owner: owner.into(),
            name: name.into(),
            descriptor: descriptor.into(),
            has_receiver: false,
            on_interface: false,
            is_guarded: false,
            scripted_methods: Vec::new(),
            plan: serde_json::Value::Null,
            kotlin: Default::default(),
        }
    }
}
