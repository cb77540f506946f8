//! Tests as typed statements, and the operators that build, mutate and cross them.

mod aim;
mod build;
mod crossover;
mod document;
mod files;
mod guide;
mod injection;
mod inspection;
mod mutate;
mod numbers;
mod operands;
mod optional;
mod random;
mod regex;
mod script;
mod statement;
mod structure;
#[cfg(test)]
pub(crate) mod tests;
mod text;

pub(crate) use aim::{Aim, Operands};
pub(crate) use build::Breeder;
pub(crate) use document::{Document, Place, Step, is_tag, scalar_text};
pub(crate) use files::{FileUse, FileWay};
pub(crate) use guide::{Guide, Techniques, Verdict};
pub(crate) use numbers::{boundaries, narrow};
pub(crate) use random::Random;
pub(crate) use regex::sample as sample_match;
pub(crate) use script::Answer;
pub(crate) use statement::{Input, Literal, MAX_LENGTH, Statement, Test, Text, units};
pub(crate) use structure::{number_in, with_number};
