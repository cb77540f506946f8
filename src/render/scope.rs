//! The expression by which a test refers to each value that it has made so far.

use super::dialect::Dialect;
use super::tree::{Expr, Stmt, Variable};
use super::usage::Usage;
use super::variables::{Variables, suggestions};

pub(super) struct Scope<'a> {
    pub usage: &'a Usage<'a>,
    pub dialect: &'static dyn Dialect,
    pub variables: Variables,
    /// By statement: its variable, or the expression itself if it is written where it is used.
    pub values: Vec<Expr>,
    /// By statement: the list in which a stub records its calls, if an assertion is about them.
    pub recorders: Vec<Option<Expr>>,
}

impl<'a> Scope<'a> {
    pub fn new(usage: &'a Usage<'a>, dialect: &'static dyn Dialect) -> Self {
        Self {
            usage,
            dialect,
            variables: Variables::reserving(dialect.reserved_names(usage)),
            values: Vec::new(),
            recorders: vec![None; usage.statements.len()],
        }
    }

    pub fn value(&self, position: usize) -> Expr {
        self.values[position].clone()
    }

    pub fn has_variable(&self, position: usize) -> bool {
        matches!(self.values.get(position), Some(Expr::Variable(_)))
    }

    /// Chooses the name of a statement's variable.
    pub fn name(&mut self, position: usize) -> String {
        self.variables.claim(&suggestions(self.usage, position))
    }

    /// A variable for a statement's value, and its declaration.
    pub fn declare(&mut self, position: usize, value: Expr) -> (Expr, Stmt) {
        let (name, ty) = (
            self.name(position),
            self.dialect.variable_type(self.usage, position),
        );
        (
            Expr::variable(&name),
            Stmt::Declare(Variable::new(ty, &name, value)),
        )
    }
}
