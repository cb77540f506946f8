//! A Spring MVC controller's mappings, as the agent reads them from its annotations.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Present only if the project has MockMvc, and Spring accepts the controller in it.
#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Controller {
    /// Those for which a request can be built. Tests call any other directly.
    pub handlers: Vec<Handler>,
    /// The owner, name and descriptor of each method that Spring calls before a handler.
    pub preparation: Vec<(String, String, String)>,
    /// The classes with `@ControllerAdvice` that a test can construct.
    pub advice: Vec<String>,
    pub has_views: bool,
    pub takes_pageable: bool,
}

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Handler {
    pub name: String,
    pub descriptor: String,
    pub verb: String,
    /// With each variable as `{name}`.
    pub path: String,
    pub content_type: Option<String>,
    pub has_json: bool,
    pub fields: Vec<Field>,
}

/// One value that a request can carry.
#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Field {
    pub place: Place,
    /// Its name, after those of the properties that hold it. [`ELEMENT`] stands for an array.
    pub path: Vec<String>,
    pub descriptor: String,
    /// Those of its type, if that is an enum.
    pub constants: Vec<String>,
    /// Spring rejects a request without it, or without the form or the body that it is part of.
    pub is_required: bool,
    /// It is read-only, or lies deep within a property that may be left out.
    #[serde(default)]
    pub is_in_optional: bool,
    /// The regular expression in the path.
    pub pattern: Option<String>,
    /// The only value that the mapping accepts.
    pub fixed: Option<String>,
    /// By simple name, and then by attribute.
    pub annotations: BTreeMap<String, BTreeMap<String, Vec<String>>>,
}

pub(crate) const ELEMENT: &str = "[]";

/// Where in a request a field goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Place {
    Path,
    Parameter,
    /// A parameter that is bound to a property of an object.
    Form,
    Header,
    Cookie,
    /// The name of the user.
    Principal,
    Json,
    /// The whole body.
    Text,
}

impl Handler {
    /// Its name, then its descriptor.
    pub fn key(&self) -> String {
        format!("{}{}", self.name, self.descriptor)
    }
}

impl Field {
    /// The names in its path.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.path
            .iter()
            .map(String::as_str)
            .filter(|it| *it != ELEMENT)
    }

    pub fn name(&self) -> &str {
        self.names().last().unwrap_or("body")
    }

    /// Whether it stands for a whole array in JSON. The fields of the element follow it.
    pub fn is_array(&self) -> bool {
        self.descriptor == ELEMENT
    }

    pub fn has_any(&self, annotations: &[&str]) -> bool {
        annotations
            .iter()
            .any(|it| self.annotations.contains_key(*it))
    }

    pub fn attribute(&self, annotation: &str, name: &str) -> Option<&str> {
        Some(self.annotations.get(annotation)?.get(name)?.first()?)
    }
}
