//! Spells a chain of blocks as one lambda, with a line for each call.

use super::Writer;
use super::calls::operand;
use crate::testcase::Input;

impl Writer<'_> {
    pub fn is_block(self, position: usize) -> bool {
        self.operation(position).is_some_and(|it| it.is_block())
    }

    /// Whether a lambda is only there for a block to extend, and so is written as part of that.
    pub fn is_absorbed(self, position: usize) -> bool {
        let is_empty = self.operation(position).is_some_and(|it| it.is_lambda())
            && self.statements[position].inputs() == [Input::Default];
        (is_empty || self.is_block(position))
            && self
                .sole_user(position)
                .is_some_and(|(user, slot)| slot == 0 && self.is_block(user))
    }

    pub fn block(self, position: usize) -> String {
        let wanted = self
            .destination(position)
            .filter(|_| self.is_lambda_argument(position));
        let has_receiver = wanted.is_none_or(|it| it.ty.has_receiver);
        let (mut lines, mut at) = (Vec::new(), position);
        while let Some((operation, before)) = self
            .operation(at)
            .filter(|it| it.is_block())
            .zip(self.statements[at].uses().next())
        {
            let receiver = (!has_receiver).then(|| "it".to_owned());
            lines.extend(
                operation
                    .kotlin
                    .as_deref()
                    .map(|call| self.member_of(receiver, at, operation, call)),
            );
            if !self.is_absorbed(before) {
                let function = operand(&self.expressions[before]);
                // Anything but a variable might be taken for the name of a function.
                let invoke = if function.chars().all(char::is_alphanumeric) {
                    ""
                } else {
                    ".invoke"
                };
                lines.push(format!(
                    "{function}{invoke}({})",
                    if has_receiver { "this" } else { "it" }
                ));
                break;
            }
            at = before;
        }
        lines.reverse();
        match &lines[..] {
            [only] if !only.contains('{') => format!("{{ {only} }}"),
            _ => format!("{{\n    {}\n}}", lines.join("\n").replace('\n', "\n    ")),
        }
    }
}
