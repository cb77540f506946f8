//! The user's project: its JDK, its class path and the classes on it, its build, its sources and
//! its git history.

pub(crate) mod build;
pub(crate) mod bytecode;
pub(crate) mod classpath;
pub(crate) mod contents;
pub(crate) mod git;
pub(crate) mod index;
mod jar;
mod javadoc;
pub(crate) mod jdk;
pub(crate) mod jvm_options;
mod kotlin;
pub(crate) mod lock;
mod missing;
pub(crate) mod python;
mod removed;
#[cfg(test)]
pub(crate) mod samples;
pub(crate) mod select;
pub(crate) mod text;

pub(crate) use classpath::ClassPath;
pub(crate) use index::Index;
pub(crate) use jar::extract;
pub(crate) use javadoc::Javadoc;
pub(crate) use jdk::{Jdk, jvm_command};
pub(crate) use kotlin::Kotlin;
pub(crate) use missing::missing_class;
