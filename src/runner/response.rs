//! What was observed of the response to a request.

use super::Value;

/// One thing that holds of a response, and that one of MockMvc's matchers can state.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Fact {
    pub aspect: Aspect,
    /// Which header, attribute or JSON path it is about.
    pub name: String,
    pub value: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Aspect {
    Status,
    Redirect,
    Header,
    View,
    /// Its name is the form's and the field's, with a space between. Its value is the error's code,
    /// or null if the field has several errors.
    FieldError,
    ObjectError,
    Model,
    ModelSize,
    /// An attribute of the request that is not in the model.
    Attribute,
    Flash,
    Json,
    Content,
}

impl Aspect {
    /// In the order of the agent's `Response.Aspect`.
    pub const ALL: [Self; 12] = [
        Self::Status,
        Self::Redirect,
        Self::Header,
        Self::View,
        Self::FieldError,
        Self::ObjectError,
        Self::Model,
        Self::ModelSize,
        Self::Attribute,
        Self::Flash,
        Self::Json,
        Self::Content,
    ];
}

impl Fact {
    /// Whether a matcher can state its value, and not only that there is one.
    pub fn is_exact(&self) -> bool {
        self.value != Value::Null
            && (self.value.is_literal() || matches!(self.value, Value::Same(_)))
    }

    /// Whether the matcher that states it passes on a response with these facts.
    pub fn holds_among(&self, others: &[Self]) -> bool {
        others.iter().any(|other| {
            (other.aspect, &other.name) == (self.aspect, &self.name)
                && (!self.is_exact() || other.value == self.value)
        })
    }

    pub fn text(&self) -> Option<String> {
        match &self.value {
            Value::Text(text) => Some(String::from_utf16_lossy(text)),
            _ => None,
        }
    }
}
