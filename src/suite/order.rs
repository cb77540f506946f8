//! One order for a test's statements, whichever order they came in.

use crate::testcase::{Input, Statement, Test};

/// Each statement comes just before the first that takes it, and an object's setters straight after
/// the object.
pub(super) struct Order<'a> {
    statements: &'a [Statement],
    setters: &'a [usize],
    is_begun: Vec<bool>,
    /// The positions of the statements, in their new order.
    pub positions: Vec<usize>,
}

impl<'a> Order<'a> {
    /// Orders the `steps` and all that they need. None if a statement is among its own inputs, as
    /// when two objects are each other's properties.
    pub fn of(statements: &'a [Statement], steps: &[usize], setters: &'a [usize]) -> Option<Self> {
        let mut order = Self {
            statements,
            setters,
            is_begun: vec![false; statements.len()],
            positions: Vec::new(),
        };
        steps.iter().try_for_each(|&it| order.add(it))?;
        Some(order)
    }

    fn add(&mut self, position: usize) -> Option<()> {
        if std::mem::replace(&mut self.is_begun[position], true) {
            return self.positions.contains(&position).then_some(());
        }
        let statements = self.statements;
        for used in statements[position].uses() {
            self.add(used)?;
        }
        self.positions.push(position);
        let is_own = |setter: &&usize| statements[**setter].inputs()[0] == Input::of(position);
        let mut setters = self.setters.iter().filter(is_own);
        setters.try_for_each(|&it| self.add(it))
    }

    pub fn test(&self) -> Test {
        let statement = |&position: &usize| {
            let mut statement = self.statements[position].clone();
            statement.renumber(|used| self.positions.iter().take_while(|&&it| it != used).count());
            statement
        };
        Test {
            statements: self.positions.iter().map(statement).collect(),
        }
    }
}
