//! Calls that run the subject's code by way of the JDK, which a test writes in a form of their own.

use super::TypeId;
use crate::subject::code::MethodId;

/// The operation's first input is the object that the call is about.
pub(crate) struct Indirect {
    pub form: IndirectForm,
    /// The subject's methods that the JDK may call.
    pub runs: Vec<MethodId>,
}

pub(crate) enum IndirectForm {
    /// Serialises the object and reads it back.
    RoundTrip,
    /// Calls methods of one of the object's Swing controls, each on the result of the one before.
    Control {
        locator: Locator,
        calls: &'static [&'static str],
        /// How many arguments the call has.
        arguments: usize,
        /// Each argument is the operation's last input. Otherwise it is zero.
        takes_value: bool,
    },
}

/// How a test gets at a control.
#[derive(Clone)]
pub(crate) enum Locator {
    /// The object is a control itself.
    Itself,
    Field(String),
    Getter(String),
    /// One of the children of this type. Without an index, the operation's second input is that.
    Child(TypeId, Option<usize>),
}
