//! The `testsmith` binary.

fn main() {}
