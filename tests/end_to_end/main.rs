//! The binary, on real JVMs. Searches fix the seed and the number of evaluations, never the time.

mod applications;
mod browser;
mod compare;
mod demanding_builds;
mod editors;
mod endpoint;
mod errors;
mod experiments;
mod findings;
mod jacoco;
mod kotlin;
mod machine;
mod model;
mod mutants;
mod projects;
mod regenerating;
mod reports;
mod reproducibility;
mod review;
mod safety;
mod scale;
mod search;
mod seeds;
mod snapshots;
mod suites;
mod workspace;
