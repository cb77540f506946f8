//! Follows statements: blocks, declarations, branches, loops and handlers.

use super::Interpreter;
use crate::seeding::java::number::Number;
use crate::seeding::java::outline::type_name;
use crate::seeding::java::value::{Exit, Flow, Form, Value};
use crate::source::syntax::{Node, last_part};

/// A loop is left once it has logged this many entries without reaching new code.
const IDLE_ENTRIES: usize = 400;
const MAX_TURNS: usize = 5000;

impl<'s> Interpreter<'s, '_> {
    pub fn statement(&mut self, node: Node<'s>) -> Flow<'s, ()> {
        self.recorder.notes.current = Some(node);
        self.nested(|this| this.follow(node))
    }

    pub fn statements(&mut self, nodes: &[Node<'s>]) -> Flow<'s, ()> {
        nodes.iter().try_for_each(|&it| self.statement(it))
    }

    fn follow(&mut self, node: Node<'s>) -> Flow<'s, ()> {
        match node.kind() {
            "block" | "constructor_body" | "static_initializer" => {
                self.statements(&node.children())
            }
            "ERROR" => {
                self.recorder.notes.unread(None);
                self.statements(&node.children())
            }
            "local_variable_declaration" => node
                .fields("declarator")
                .into_iter()
                .try_for_each(|it| self.declare(node, it)),
            "resource" if node.field("name").is_some() => self.declare(node, node),
            "expression_statement" | "assert_statement" | "resource" => node
                .first()
                .map_or(Ok(()), |it| self.value(it, None).map(drop)),
            "labeled_statement" | "synchronized_statement" => node
                .children()
                .last()
                .map_or(Ok(()), |&it| self.statement(it)),
            "if_statement" => self.if_statement(node),
            "while_statement" | "do_statement" | "for_statement" => self.loop_statement(node),
            "enhanced_for_statement" => {
                let (ty, values) = (
                    self.types().declared_type(node, node),
                    self.child_value(node, "value")?,
                );
                self.for_each(values, |this, value| {
                    let value = this.assigned(value, ty.clone())?;
                    this.scopes.here().locals.insert(node.name(), value);
                    this.statements(&node.fields("body"))
                })
            }
            "try_statement" | "try_with_resources_statement" => self.try_statement(node),
            "explicit_constructor_invocation" => self.constructor_invocation(node),
            "return_statement" | "yield_statement" => {
                let ty = self.scopes.frames[self.scopes.frame]
                    .method
                    .and_then(|it| self.types().result_type(it));
                let value = node
                    .first()
                    .map_or(Ok(Value::UNKNOWN), |it| self.expression(it))?;
                Err(Exit::Return(self.assigned(value, ty)?))
            }
            "throw_statement" => {
                let class = node.first().and_then(|it| it.field("type"));
                Err(Exit::Threw(
                    class
                        .map(|it| last_part(&type_name(it)).to_owned())
                        .into_iter()
                        .collect(),
                ))
            }
            "break_statement" => Err(Exit::Break),
            "continue_statement" => Err(Exit::Continue),
            "method_invocation" | "object_creation_expression" => self.value(node, None).map(drop),
            kind if kind.ends_with("_expression") => self.value(node, None).map(drop),
            _ => Ok(()),
        }
    }

    fn declare(&mut self, declaration: Node<'s>, declarator: Node<'s>) -> Flow<'s, ()> {
        let ty = self.types().declared_type(declaration, declarator);
        // Entered first, so that it has a type even if its value throws.
        self.scopes
            .here()
            .locals
            .insert(declarator.name(), Value::new(Form::Unknown, ty.clone()));
        if let Some(initialiser) = declarator.field("value") {
            let value = self.value(initialiser, ty.as_ref())?;
            let value = self.assigned(value, ty)?;
            self.scopes.here().locals.insert(declarator.name(), value);
        }
        Ok(())
    }

    fn if_statement(&mut self, node: Node<'s>) -> Flow<'s, ()> {
        let gives_up = |branch: Node| {
            branch.descendants().take(8).any(|statement| {
                matches!(
                    statement.kind(),
                    "return_statement"
                        | "throw_statement"
                        | "continue_statement"
                        | "break_statement"
                )
            })
        };
        let is_first = self
            .condition(node)?
            .unwrap_or_else(|| !node.field("consequence").is_some_and(gives_up));
        self.statements(&node.fields(if is_first {
            "consequence"
        } else {
            "alternative"
        }))
    }

    pub fn switch(&mut self, node: Node<'s>) -> Flow<'s> {
        let (selector, arms) = (self.child_value(node, "condition")?, node.list("body"));
        let is_label = |it: &Node| it.kind() == "switch_label";
        let mut chosen = None;
        'search: for (number, arm) in arms.iter().enumerate() {
            for label in arm.children().into_iter().filter(is_label) {
                chosen = chosen.or(label.children().is_empty().then_some(number));
                for case in label.children() {
                    let value = self.value(case, None)?;
                    let is_named = selector.constant_name(&self.recorder.log) == Some(case.text());
                    if is_named || selector.same_constant(&value, &self.recorder.log) == Some(true)
                    {
                        chosen = Some(number);
                        break 'search;
                    }
                }
            }
        }
        if selector.is_unknown() {
            self.recorder.notes.unread(None);
        }
        for arm in &arms[chosen.unwrap_or(arms.len())..] {
            let body: Vec<_> = arm
                .children()
                .into_iter()
                .filter(|it| !is_label(it))
                .collect();
            match (arm.kind(), &body[..]) {
                ("switch_rule", [only]) if only.kind() == "expression_statement" => {
                    return only
                        .first()
                        .map_or(Ok(Value::UNKNOWN), |it| self.value(it, None));
                }
                (kind, _) => match self.statements(&body) {
                    Err(Exit::Break) => break,
                    Ok(()) if kind == "switch_rule" => break,
                    other => other?,
                },
            }
        }
        Ok(Value::UNKNOWN)
    }

    fn loop_statement(&mut self, node: Node<'s>) -> Flow<'s, ()> {
        self.statements(&node.fields("init"))?;
        self.repeat(|this, turn| {
            if turn > 0 {
                this.statements(&node.fields("update"))?;
            }
            this.recorder.notes.current = Some(node);
            let is_due =
                node.field("condition").is_none() || (turn == 0 && node.kind() == "do_statement");
            if !is_due && !this.condition(node)?.unwrap_or(turn == 0) {
                return Err(Exit::Break);
            }
            this.statements(&node.fields("body"))
        })
    }

    /// Runs the turns of a loop until it ends, or stops reaching new code.
    pub fn repeat(
        &mut self,
        mut turn: impl FnMut(&mut Self, usize) -> Flow<'s, ()>,
    ) -> Flow<'s, ()> {
        let mut progress = (self.recorder.log.gain(), self.recorder.log.entries.len());
        for number in 0..MAX_TURNS {
            match turn(self, number) {
                Ok(()) | Err(Exit::Continue) => {}
                Err(Exit::Break) => return Ok(()),
                Err(other) => return Err(other),
            }
            if self.recorder.log.gain() > progress.0 {
                progress = (self.recorder.log.gain(), self.recorder.log.entries.len());
            } else if self.recorder.log.entries.len() > progress.1 + IDLE_ENTRIES {
                break;
            }
        }
        self.recorder
            .notes
            .add_flaw("is in a loop that was cut short");
        Ok(())
    }

    pub fn for_each(
        &mut self,
        values: Value<'s>,
        mut body: impl FnMut(&mut Self, Value<'s>) -> Flow<'s, ()>,
    ) -> Flow<'s, ()> {
        let iterator = match values.form {
            Form::Array(_) => Value::UNKNOWN,
            _ => self.call_method(values.clone(), "iterator", Vec::new())?,
        };
        self.repeat(|this, turn| {
            let next = match (&values.form, &iterator.form) {
                (Form::Array(array), _) if turn < this.arrays.all[*array].values.len() => {
                    this.element(&values, &Number::int(turn as i64).into())?
                }
                (Form::Array(_), _) => return Err(Exit::Break),
                (_, Form::Unknown) if turn == 0 => this.recorder.notes.unread(None),
                _ if this
                    .call_method(iterator.clone(), "hasNext", Vec::new())?
                    .truth()
                    == Some(true) =>
                {
                    this.call_method(iterator.clone(), "next", Vec::new())?
                }
                _ => return Err(Exit::Break),
            };
            body(this, next)
        })
    }

    fn try_statement(&mut self, node: Node<'s>) -> Flow<'s, ()> {
        let resources = node.list("resources");
        let mut result = self
            .statements(&resources)
            .and_then(|()| self.statements(&node.fields("body")));
        for resource in resources.iter().rev() {
            let name = resource.field("name").unwrap_or(*resource).text();
            if let Some(open) = self
                .scopes
                .local(name)
                .filter(|it| matches!(it.form, Form::Logged(_)))
                .cloned()
            {
                result = result.and(self.call_method(open, "close", Vec::new()).map(drop));
            }
        }
        if let Err(Exit::Threw(lineage)) = &result {
            let catches = |clause: &Node| {
                let types = clause.descendants().find(|it| it.kind() == "catch_type");
                let mut names = types.into_iter().flat_map(Node::children);
                names.any(|caught| {
                    lineage.is_empty() || lineage.iter().any(|own| own == last_part(caught.text()))
                })
            };
            let mut clauses = node
                .children()
                .into_iter()
                .filter(|it| it.kind() == "catch_clause");
            if let Some(clause) = clauses.find(catches) {
                self.scopes
                    .here()
                    .locals
                    .insert(clause.first().map_or("", Node::name), Value::UNKNOWN);
                result = self.statements(&clause.fields("body"));
            }
        }
        let cleanup = node.child("finally_clause").map(Node::children);
        self.statements(&cleanup.unwrap_or_default()).and(result)
    }
}
