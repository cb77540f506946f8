//! Collects a test's statements, with the blank lines and the `try` blocks among them.

use crate::render::assertions::{Check, Table};
use crate::render::tree::{Expr, Stmt, Variable};

pub(in crate::render) struct Block {
    table: Table,
    statements: Vec<Stmt>,
    /// How many of the last statements are assertions.
    final_assertions: usize,
    /// The `try` blocks that enclose the next statement, the outermost first.
    enclosing: Vec<OpenTry>,
}

struct OpenTry {
    /// The statements before the block.
    before: Vec<Stmt>,
    resources: Vec<Variable>,
    finally: Vec<Stmt>,
}

impl Block {
    pub fn new(table: Table) -> Self {
        Self {
            table,
            statements: Vec::new(),
            final_assertions: 0,
            enclosing: Vec::new(),
        }
    }

    pub fn push(&mut self, statement: Stmt) {
        self.statements.push(statement);
        self.final_assertions = 0;
    }

    pub fn run(&mut self, expression: Expr) {
        self.push(Stmt::Expr(expression));
    }

    /// `number` is that of the scenario's assertion, if the check is one of those.
    pub fn assert(&mut self, check: Check, number: Option<usize>) {
        let mut statements = (self.table)(check);
        // A check that starts by declaring a variable reads as a step of the test.
        let is_step = matches!(statements.first(), Some(Stmt::Declare(_)));
        if let Some(number) = number {
            statements = vec![Stmt::Assertion(number, statements)];
        }
        self.final_assertions = if is_step {
            0
        } else {
            self.final_assertions + statements.len()
        };
        self.statements.extend(statements);
    }

    /// Adds a blank line, unless the block is empty or ends with one.
    pub fn end_paragraph(&mut self) {
        if self.statements.last().is_some_and(|it| *it != Stmt::Blank) {
            self.push(Stmt::Blank);
        }
    }

    pub fn ends_with_assertion(&self) -> bool {
        self.final_assertions > 0
    }

    /// Puts a blank line between the set-up and the assertions that end the test.
    pub fn separate_final_assertions(&mut self) {
        if (1..self.statements.len()).contains(&self.final_assertions) {
            self.statements
                .insert(self.statements.len() - self.final_assertions, Stmt::Blank);
        }
    }

    /// Puts the rest of the test in a `try` block, if there is anything to close or to run after it.
    pub fn enclose_rest(&mut self, resources: Vec<Variable>, finally: Vec<Stmt>) {
        if !resources.is_empty() || !finally.is_empty() {
            let before = std::mem::take(&mut self.statements);
            self.enclosing.push(OpenTry {
                before,
                resources,
                finally,
            });
        }
    }

    pub fn finish(mut self) -> Vec<Stmt> {
        self.statements.pop_if(|it| *it == Stmt::Blank);
        self.enclosing
            .into_iter()
            .rev()
            .fold(self.statements, |body, open| {
                let OpenTry {
                    mut before,
                    resources,
                    finally,
                } = open;
                before.push(Stmt::Try {
                    resources,
                    body,
                    finally,
                });
                before
            })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::assertions::{Claim, junit};
    use crate::render::java::PRINTER;

    fn step(name: &str) -> Expr {
        Expr::function(name, [])
    }

    fn check(name: &str) -> Check {
        Check {
            actual: step(name),
            is_nullable: false,
            claim: Claim::True,
        }
    }

    #[test]
    fn only_the_assertions_at_the_end_are_set_apart() {
        let mut block = Block::new(junit::five);
        block.assert(check("a"), Some(0));
        block.run(step("b"));
        block.assert(check("c"), Some(1));
        block.assert(check("d"), None);

        block.separate_final_assertions();

        assert_eq!(
            PRINTER.text_of(&block.finish()),
            "assertTrue(a());\nb();\n\nassertTrue(c());\nassertTrue(d());"
        );
    }

    #[test]
    fn a_try_block_neither_starts_nor_ends_with_a_blank_line() {
        let mut block = Block::new(junit::five);
        block.run(step("save"));
        block.enclose_rest(vec![], vec![Stmt::Expr(step("restore"))]);
        block.end_paragraph();
        block.run(step("change"));
        block.end_paragraph();

        assert_eq!(
            PRINTER.text_of(&block.finish()),
            "save();\ntry {\n    change();\n} finally {\n    restore();\n}"
        );
    }
}
