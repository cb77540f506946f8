//! The binary, on real JVMs. Searches fix the seed and the number of evaluations, never the time.

mod compare;
mod errors;
mod findings;
mod jacoco;
mod mutants;
mod reproducibility;
mod safety;
mod search;
mod suites;
mod workspace;
