//! Operations that involve the JDK as well as the subject, and that a test writes in a form of their own.

use super::{OperationId, TypeId};
use crate::subject::code::MethodId;

pub(crate) struct Indirect {
    pub form: IndirectForm,
    /// The subject's methods that the JDK may call. Empty if the test calls the subject itself.
    pub runs: Vec<MethodId>,
}

pub(crate) enum IndirectForm {
    /// Makes a call that gives a future, and then these calls, which wait for its result.
    Joined {
        call: OperationId,
        waits: &'static [&'static str],
    },
    /// Calls a constructor, and at the end of the test this method of the object.
    Closed { call: OperationId, closer: String },
    /// Makes a call on Swing's event thread, and waits for it.
    OnEventThread { call: OperationId },
    /// Serialises the first input and reads it back.
    RoundTrip,
    /// Compiles a sample of Java, or takes something from the task that compiled one.
    Compiler(CompilerStep),
    /// Calls methods of one of the first input's Swing controls, each on the result of the one before.
    Control {
        locator: Locator,
        calls: &'static [&'static str],
        /// How many arguments the call has.
        arguments: usize,
        /// Each argument is the operation's last input. Otherwise it is zero.
        takes_value: bool,
    },
}

/// All but the first take the task as their first input.
#[derive(Clone, Copy)]
pub(crate) enum CompilerStep {
    Compile(&'static str),
    /// Gives one of the trees, elements or types of the result's class. The second input says which.
    Find,
    /// Gives the path to the tree that is the second input.
    PathTo,
    Context,
}

/// How a test gets at a control.
#[derive(Clone)]
pub(crate) enum Locator {
    /// The first input is a control itself.
    Itself,
    Field(String),
    Getter(String),
    /// One of the children of this type. Without an index, the operation's second input is that.
    Child(TypeId, Option<usize>),
}
