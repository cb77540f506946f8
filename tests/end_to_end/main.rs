//! The binary, on real JVMs. Searches fix the seed and the number of evaluations, never the time.

mod errors;
mod jacoco;
mod reproducibility;
mod safety;
mod search;
mod suites;
mod workspace;
