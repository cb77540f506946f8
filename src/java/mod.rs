//! The JVM's names, types, descriptors and class files.

pub(crate) mod classfile;
pub(crate) mod names;
pub(crate) mod signature;
pub(crate) mod source;
pub(crate) mod template;
pub(crate) mod types;
