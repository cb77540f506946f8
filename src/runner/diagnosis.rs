//! Why and where a test ended.

use std::fmt;

#[derive(Clone, Debug, Default)]
pub(crate) struct Diagnosis {
    /// The exception's class. Empty if the runner stopped the test, and the message says why.
    pub exception: String,
    pub message: String,
    /// The line at the top of the stack creates the exception itself.
    pub is_constructed: bool,
    /// It is checked, or a method on the stack names it in `throws` or in its Javadoc.
    pub is_declared: bool,
    pub null_source: NullSource,
    /// The field or the method that the null came from. Empty if there is none.
    pub null_source_name: String,
    /// The innermost first, down to the test's call.
    pub frames: Vec<Frame>,
}

/// Where a dereferenced null may have come from, according to the code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum NullSource {
    /// The code assigns, passes or returns the constant itself.
    Own,
    /// A property or a dependency that a caller or a container was meant to fill.
    Unfilled,
    #[default]
    Unknown,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Frame {
    pub class: String,
    pub method: String,
    pub file: String,
    pub line: u32,
    /// It is neither the standard library's nor a stub's.
    pub on_class_path: bool,
    /// It is the subject's or its project's, and no library's.
    pub in_project: bool,
}

impl fmt::Display for Frame {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self {
            class,
            method,
            file,
            line,
            ..
        } = self;
        match (file.is_empty(), line) {
            (true, _) => write!(out, "{class}.{method}(Unknown Source)"),
            (false, 0) => write!(out, "{class}.{method}({file})"),
            (false, _) => write!(out, "{class}.{method}({file}:{line})"),
        }
    }
}
