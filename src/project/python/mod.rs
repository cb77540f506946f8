//! A Python project: its interpreter, its modules and its conventions.

pub(crate) mod agent;
mod interpreter;
mod layout;
mod outline;

pub(crate) use interpreter::Interpreter;
pub(crate) use layout::{Layout, MARKERS, is_module_name, modules_in, path_of};
pub(crate) use outline::outline;
