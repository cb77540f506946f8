//! The JVM's names, types, descriptors and class files.

pub(crate) mod classfile;
pub(crate) mod signature;
pub(crate) mod types;
