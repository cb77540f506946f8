//! Search-based generation of JUnit tests.
