//! The subject's code as the agent measured it: methods, edges and goals.

use std::sync::Arc;

use serde::{Deserialize, Deserializer};

use super::decision::{Decision, Return};
use super::shape::Shape;
use super::web::Controller;
use super::wiring::{Expectation, Toolkit};

/// One way out of a decision, in the subject or in a method that it calls.
pub(crate) type EdgeId = usize;
pub(crate) type MethodId = usize;
/// The number of the edge that stands for a mutant, in the mutants' build.
pub(crate) type MutantId = EdgeId;

#[derive(Debug, Default, Deserialize)]
pub(crate) struct Code {
    pub probes: usize,
    pub methods: Vec<Method>,
    pub goals: Vec<Goal>,
    /// Goals that the search leaves alone: other tests cover them, or the run is not about them.
    #[serde(skip)]
    pub spared: Vec<Goal>,
    pub edges: Vec<Edge>,
    /// Those of the subject's own methods, in the order of their edges.
    pub decisions: Vec<Decision>,
    pub returns: Vec<Return>,
    pub mutants: Vec<Mutant>,
    /// None if tests may have no mocks.
    pub toolkit: Option<Toolkit>,
    /// Present if tests send the subject requests.
    pub controller: Option<Controller>,
    /// Why they do not, if the subject is a controller that MockMvc rejected.
    pub mock_mvc_failure: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
pub(crate) struct Method {
    pub class: String,
    pub name: String,
    pub descriptor: String,
    pub in_subject: bool,
    /// It is one of Kotlin's inline functions, which a caller in Kotlin has a copy of.
    pub is_inline: bool,
    /// It only reads a field, or only assigns its parameters to fields.
    pub is_accessor: bool,
    /// A hash of its instructions.
    pub digest: i32,
    pub integers: Vec<i64>,
    pub float_bits: Vec<i64>,
    pub texts: Vec<Vec<u16>>,
    /// Regular expressions that it uses, where the agent can tell them from other texts.
    #[serde(default)]
    pub patterns: Vec<String>,
    /// Descriptors of the types in `instanceof`, class literals and patterns.
    pub tested_types: Vec<String>,
    pub cast_types: Vec<String>,
    pub fields_read: Vec<String>,
    pub fields_written: Vec<String>,
    pub parameters: Vec<Parameter>,
    /// Owner, name and descriptor.
    pub calls: Vec<(String, String, String)>,
    /// The documents that a call of it reads.
    #[serde(default, deserialize_with = "shared")]
    pub shapes: Vec<Arc<Shape>>,
    /// Only for application code, and for the subject's own methods.
    #[serde(default)]
    pub expectations: Vec<Expectation>,
}

#[derive(Debug, Deserialize)]
pub(crate) struct Parameter {
    /// None if the class was compiled without debugging information.
    pub name: Option<String>,
    pub is_read: bool,
}

#[derive(Debug, Deserialize)]
pub(crate) struct Edge {
    /// None for a number that no decision uses.
    pub method: Option<MethodId>,
    /// The edges that this one's decision is control dependent on.
    pub parents: Vec<EdgeId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum GoalKind {
    Branch,
    Line,
}

/// A branch or a line, as JaCoCo counts it.
#[derive(Debug, Deserialize)]
pub(crate) struct Goal {
    pub kind: GoalKind,
    pub method: MethodId,
    pub line: u32,
    /// A hit on any of these covers the goal.
    pub probes: Vec<usize>,
    /// Where distances to the goal are measured. Empty for a line.
    pub edges: Vec<EdgeId>,
}

/// A small fault, which can be switched on.
#[derive(Debug, Deserialize)]
pub(crate) struct Mutant {
    pub id: MutantId,
    pub method: MethodId,
    pub line: u32,
    pub operator: String,
    pub description: String,
}

fn shared<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Arc<Shape>>, D::Error> {
    Ok(Vec::deserialize(from)?.into_iter().map(Arc::new).collect())
}

impl Mutant {
    /// Whether its operator imitates what fixes of real bugs change, as the basic ones do not.
    pub fn undoes_a_fix(&self) -> bool {
        let others = [
            "logical",
            "compound_assignment",
            "variable",
            "named_constant",
            "string",
            "sibling_method",
        ];
        self.operator.starts_with("removed_") || others.contains(&&*self.operator)
    }
}

impl Goal {
    pub fn is_covered(&self, is_hit: impl Fn(usize) -> bool) -> bool {
        self.probes.iter().any(|&it| is_hit(it))
    }
}

impl Code {
    pub fn is_application(&self) -> bool {
        self.toolkit.as_ref().is_some_and(|it| it.is_application)
    }

    /// Stays the same while the subject's instructions do, wherever its lines move.
    pub fn fingerprint(&self) -> u32 {
        let own = self.methods.iter().filter(|it| it.in_subject);
        let text: String = own.map(|it| format!("{}{}", it.key(), it.digest)).collect();
        xxhash_rust::xxh3::xxh3_64(text.as_bytes()) as u32
    }
}

impl Method {
    pub fn key(&self) -> String {
        format!("{}.{}{}", self.class, self.name, self.descriptor)
    }

    pub fn is_initialiser(&self) -> bool {
        matches!(&*self.name, "<clinit>" | "<module>")
    }

    pub fn is_constructor(&self) -> bool {
        matches!(&*self.name, "<init>" | "__init__" | "__post_init__")
    }
}
